#include "ui/views/tradeoff/tradeoff_view.h"

#include "report/text.h"
#include "settings/target_choice.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/views/tradeoff/tradeoff_plot.h"
#include "ui/widgets/controls.h"

#include <QBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QLocale>
#include <QMenu>
#include <QPushButton>
#include <QRegularExpression>

namespace weir::ui {
namespace {

/// Reads "15 ms", "800us", "0.5 s" or "30 fps". A bare number is in milliseconds.
std::optional<double> parseBudget(const QString& text)
{
    static const QRegularExpression pattern(R"(^\s*(\d*\.?\d+)\s*(\S*)\s*$)");
    static const std::map<QString, double> units = {{"", 1e-3},   {"ms", 1e-3}, {"us", 1e-6},
                                                    {"µs", 1e-6}, {"μs", 1e-6}, {"s", 1}};
    const QRegularExpressionMatch match = pattern.match(text.toLower().replace(QLocale().decimalPoint(), "."));
    const double number = match.captured(1).toDouble();
    const QString unit = match.captured(2);
    if (number > 0 && (unit == "fps" || unit == "hz")) {
        return 1 / number;
    }
    return number > 0 && units.contains(unit) ? std::optional(number * units.at(unit)) : std::nullopt;
}

QColor overlayColour(std::size_t index)
{
    static constexpr std::array hues = {&Colours::weights, &Colours::rolling, &Colours::modelIo, &Colours::mutedText,
                                        &Colours::error};
    return colours().*hues.at(index % hues.size());
}

} // namespace

TradeoffView::TradeoffView(Tuner& tuner)
    : View(tuner.workspace()), m_tuner(tuner), m_plot(new TradeoffPlot), m_budget(new QLineEdit), m_note(plainLabel())
{
    m_note->setObjectName("tradeoffNote");
    m_note->setWordWrap(true);
    m_note->setMargin(4);
    m_note->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* content = new QWidget;
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(0);
    column->addWidget(m_plot, 1);
    column->addWidget(m_note);
    addControls(content);

    const auto refresh = [this] {
        if (isVisible()) {
            showCompilation();
        }
    };
    connect(&tuner.otherFrontiers(), &FrontierCache::found, this, refresh);
    connect(&document(), &Document::tuningChanged, this, refresh);
    connect(m_budget, &QLineEdit::textChanged, this, refresh);
    connect(m_budget, &QLineEdit::returnPressed, this, &TradeoffView::applyBudget);
    connect(&document(), &Document::opened, m_budget, &QLineEdit::clear);
    connect(m_plot, &TradeoffPlot::pointClicked, this, &TradeoffView::adoptPoint);
    connect(m_plot, &TradeoffPlot::dragStarted, &tuner, &Tuner::beginDrag);
    connect(m_plot, &TradeoffPlot::limitDragged, &tuner, &Tuner::dragLimitTo);
    connect(m_plot, &TradeoffPlot::dragFinished, &tuner, &Tuner::endDrag);
}

void TradeoffView::addControls(QWidget* content)
{
    auto* menu = new QMenu(this);
    menu->setToolTipsVisible(true);
    connect(menu, &QMenu::aboutToShow, this, [this, menu] { fillOverlayMenu(*menu); });
    auto* overlay = new QPushButton("Overlay");
    overlay->setObjectName("overlayButton");
    overlay->setToolTip("Draw the curves of other accelerators and systems");
    overlay->setMenu(menu);

    m_budget->setObjectName("timeBudget");
    m_budget->setAccessibleName("Time budget");
    m_budget->setPlaceholderText("Time budget, such as 15 ms");
    m_budget->setToolTip("Finds the least SRAM that meets it; Enter takes that schedule. Also 800 us, or 30 fps.");
    m_budget->setClearButtonEnabled(true);
    m_budget->setMaximumWidth(240);
    QBoxLayout* controls = layOutView(*this, content);
    controls->addWidget(overlay);
    controls->addStretch();
    controls->addWidget(m_budget, 100);
    m_tuner.observe(this, [this, overlay] {
        overlay->setEnabled(!m_tuner.frontier().empty());
        m_budget->setEnabled(!m_tuner.frontier().empty());
    });
}

void TradeoffView::addOverlayAction(QMenu& menu, const QString& text, const TargetChoice& choice)
{
    const Result<ResolvedTarget> resolved = resolveTarget(choice);
    if (!resolved || resolved->target == m_tuner.settings().target) {
        return;
    }
    const auto isSame = [target = resolved->target](const Overlay& overlay) { return overlay.target == target; };
    QAction* action = menu.addAction(QString(text).replace('&', "&&"), this,
                                     [this, isSame, overlay = Overlay{choice, resolved->target}] {
                                         if (std::erase_if(m_overlays, isSame) == 0) {
                                             m_overlays.push_back(overlay);
                                         }
                                         showCompilation();
                                     });
    action->setToolTip(plainToolTip(qString(report::targetPhrase(resolved->target))));
    action->setCheckable(true);
    action->setChecked(std::any_of(m_overlays.begin(), m_overlays.end(), isSame));
}

void TradeoffView::fillOverlayMenu(QMenu& menu)
{
    menu.clear();
    const TargetChoice present = document().shownTarget();
    for (const Accelerator accelerator : allAccelerators) {
        addOverlayAction(menu, qString(specOf(accelerator).shortName), withAcceleratorInSameMode(present, accelerator));
    }
    menu.addSeparator();
    for (const std::string& system : systemsFor(present)) {
        addOverlayAction(menu, qString(system), withSystem(present, system));
    }
    menu.addSeparator();
    menu.addAction("Clear all", this,
                   [this] {
                       m_overlays.clear();
                       showCompilation();
                   })
        ->setEnabled(!m_overlays.empty());
}

/// Returns how many are still being searched.
int TradeoffView::addOverlayLines(TradeoffPicture& picture)
{
    const Settings& shown = document().compilation()->settings;
    int pending = 0;
    for (std::size_t i = 0; i < m_overlays.size(); ++i) {
        Settings settings = shown;
        settings.target = m_overlays[i].target;
        if (settings.target == shown.target) {
            continue;
        }
        const std::shared_ptr<const FrontierPoints> frontier = m_tuner.otherFrontiers().find(settings);
        pending += frontier ? 0 : 1;
        if (frontier && !frontier->empty()) {
            picture.lines.push_back(
                {{settings.target, *frontier}, qString(labelBeside(settings.target, shown.target)), overlayColour(i)});
        }
    }
    return pending;
}

void TradeoffView::showCompilation()
{
    TradeoffPicture picture;
    const FrontierPoints& frontier = m_tuner.frontier();
    QStringList notes;
    if (frontier.empty()) {
        picture.placeholder = document().isInspection()
                                  ? "A compiled file has one schedule. Open its source model to see the others."
                              : document().compilation() ? "Nothing runs on the NPU, so there is no trade-off."
                                                         : "";
    } else {
        const Compilation& compilation = *document().compilation();
        const Target& target = compilation.settings.target;
        picture.lines.push_back({{target, frontier}, qString(labelBeside(target, target)), colours().featureMap});
        picture.chosen = compilation.chosen;
        picture.knee = choosePoint(frontier, Strategy::Balanced, std::nullopt);
        picture.limit = m_tuner.settings().effectiveLimit();
        picture.budgetSeconds = parseBudget(m_budget->text());
        if (const int pending = addOverlayLines(picture); pending > 0) {
            notes << "Searching " + countOf(pending, "more target") + "…";
        }
        if (!m_budget->text().trimmed().isEmpty()) {
            notes << budgetAnswer(picture);
        }
    }
    m_note->setText(notes.join(' '));
    m_note->setVisible(!notes.isEmpty());
    m_plot->setPicture(std::move(picture));
}

QString TradeoffView::budgetAnswer(const TradeoffPicture& picture) const
{
    if (!picture.budgetSeconds) {
        return "Type a time, such as 15 ms, 800 us or 30 fps.";
    }
    QStringList answers;
    for (const TradeoffPicture::Line& line : picture.lines) {
        const std::optional<int> point = report::smallestWithin(line.curve, *picture.budgetSeconds);
        const double fastest = line.curve.secondsAt(static_cast<int>(line.curve.points.size()) - 1);
        answers << line.label + (point ? " needs " + bytesText(line.curve.points[*point].sramBytes)
                                       : " cannot: at best " + qString(formatSeconds(fastest)));
    }
    return answers.join("; ") + '.';
}

void TradeoffView::applyBudget()
{
    const TradeoffPicture& picture = m_plot->picture();
    if (const auto point = picture.budgetSeconds
                               ? report::smallestWithin(picture.lines[0].curve, *picture.budgetSeconds)
                               : std::nullopt) {
        adoptPoint(0, *point);
        m_budget->clearFocus();
    }
}

void TradeoffView::adoptPoint(int line, int point)
{
    const report::Curve curve = m_plot->picture().lines[line].curve;
    Tuning tuning = document().tuning();
    const auto overlayOf = [this](const Target& target) {
        return std::find_if(m_overlays.begin(), m_overlays.end(),
                            [&](const Overlay& overlay) { return overlay.target == target; });
    };
    m_tuner.history().beginGesture();
    if (line > 0) {
        // The curve that is left behind stays in the picture.
        if (overlayOf(tuning.settings.target) == m_overlays.end()) {
            m_overlays.push_back({tuning.target, tuning.settings.target});
        }
        tuning.target = overlayOf(curve.target)->choice;
        tuning.settings.target = curve.target;
        document().setTuning(tuning);
    }
    m_tuner.adopt(curve.points[point]);
    m_tuner.history().endGesture();
}

void TradeoffView::paintPicture(QPainter& painter)
{
    painter.translate(m_plot->mapTo(this, QPoint()));
    m_plot->paintVector(painter);
}

} // namespace weir::ui
