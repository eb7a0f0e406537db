#include "ui/views/tradeoff/tradeoff_view.h"

#include "report/headline.h"
#include "report/text.h"
#include "settings/target_choice.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/views/tradeoff/tradeoff_plot.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/elided_label.h"
#include "ui/widgets/legend.h"

#include <QBoxLayout>
#include <QMenu>
#include <QPainter>
#include <QPushButton>

namespace weir::ui {
namespace {

QColor overlayColour(std::size_t index)
{
    static constexpr std::array hues = {&Colours::weights, &Colours::mutedText, &Colours::error, &Colours::rolling,
                                        &Colours::text};
    return colours().*hues.at(index % hues.size());
}

std::vector<Legend::Entry> legendOf(const TradeoffPicture& picture)
{
    const auto dot = [](const QColor& ring, const QColor& fill) {
        return [=](QPainter& painter, const QRect& swatch) {
            painter.setRenderHint(QPainter::Antialiasing);
            painter.setPen(QPen(ring, 1.25));
            painter.setBrush(fill);
            painter.drawEllipse(QRectF(swatch).center(), 3.5, 3.5);
        };
    };
    const auto patch = [](const QColor& fill, const QColor& edge) {
        return [=](QPainter& painter, const QRect& swatch) {
            painter.fillRect(swatch, fill);
            painter.setPen(edge);
            painter.drawRect(swatch.adjusted(0, 0, -1, -1));
        };
    };
    std::vector<Legend::Entry> entries;
    bool hasOversized = false;
    for (const TradeoffPicture::Line& line : picture.lines) {
        entries.push_back({line.label, dot(line.colour, line.colour)});
        hasOversized = hasOversized || std::ranges::any_of(line.schedules, [&](const FirmwareNeeds& needs) {
                           return !isWithinMemoryBudgets(needs, {.flashBytes = picture.budgets.flashBytes});
                       });
    }
    if (picture.baseline) {
        entries.push_back({"baseline", [](QPainter& painter, const QRect& swatch) {
                               paintBaselineMark(painter, QRectF(swatch).center());
                           }});
    }
    if (picture.budgets.sramBytes || picture.budgets.seconds) {
        entries.push_back({"within budget", patch(budgetRegionColour(), colours().rolling)});
    }
    if (hasOversized) {
        entries.push_back({"over the flash budget", dot(colours().mutedText, colours().background)});
    }
    if (!picture.lines.empty() && picture.at({0, picture.chosen}).cpu.seconds > 0) {
        entries.push_back({"CPU's share", patch(cpuBandColour(), colours().cpu)});
    }
    return entries;
}

/// The least SRAM that meets the time budget, on each line.
QString timeBudgetAnswer(const TradeoffPicture& picture)
{
    QStringList answers;
    for (const TradeoffPicture::Line& line : picture.lines) {
        const auto isInTime = [&](const FirmwareNeeds& needs) { return needs.seconds() <= picture.budgets.seconds; };
        const FirmwareNeeds& least = *std::ranges::min_element(line.schedules, {}, [&](const FirmwareNeeds& needs) {
            return std::pair(!isInTime(needs), needs.sramBytes);
        });
        answers << line.label + qString(isInTime(least)
                                            ? (least.cpu.untimedOperators > 0 ? " needs at least " : " needs ") +
                                                  report::kibPhrase(least.sramBytes)
                                            : " cannot: at best " + report::inferenceTimePhrase(line.schedules.back()));
    }
    return "To meet the time budget, " + answers.join("; ") + '.';
}

} // namespace

TradeoffView::TradeoffView(Tuner& tuner)
    : View(tuner.workspace()), m_tuner(tuner), m_plot(new TradeoffPlot), m_legend(new Legend), m_note(new ElidedLabel)
{
    m_note->setObjectName("tradeoffNote");
    m_note->setContentsMargins(10, 0, 10, 4);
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
    connect(&tuner.frontiers(), &FrontierCache::found, this, refresh);
    connect(&document(), &Document::tuningChanged, this, refresh);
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
    auto* overlay = new QPushButton("Other targets");
    overlay->setObjectName("overlayButton");
    overlay->setToolTip("Draw the curves of other accelerators and systems");
    overlay->setFlat(true);
    overlay->setMenu(menu);

    QLabel* title = plainLabel("Trade-off");
    title->setFont(boldFont(1.1));
    title->setToolTip("Each point is a schedule. Click one to take it, or drag to move the limit.");
    QBoxLayout* controls = layOutView(*this, content);
    controls->setContentsMargins(10, 2, 4, 2);
    controls->setSpacing(14);
    controls->addWidget(title);
    controls->addWidget(m_legend, 1);
    controls->addWidget(overlay);
    m_tuner.observe(this, [this, overlay] { overlay->setEnabled(!m_tuner.frontier().empty()); });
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
        const std::shared_ptr<const FrontierNeeds> schedules = m_tuner.frontiers().find(settings);
        pending += schedules ? 0 : 1;
        if (schedules && !schedules->empty()) {
            picture.lines.push_back(
                {settings.target, *schedules, qString(labelBeside(settings.target, shown.target)), overlayColour(i)});
        }
    }
    return pending;
}

TradeoffPicture TradeoffView::pictureOf(const Compilation& compilation)
{
    TradeoffPicture picture;
    if (compilation.analysis.totals.npuRegions == 0) {
        picture.placeholder = "Nothing runs on the NPU, so there is no trade-off.";
        return picture;
    }
    if (!compilation.frontierIsWhole) {
        picture.placeholder = "The other schedules have not been found yet.";
        return picture;
    }
    const Target& target = compilation.settings.target;
    picture.budgets = compilation.settings.effectiveBudgets();
    if (const SharedCompilation& baseline = document().baseline()) {
        picture.baseline = TradeoffPicture::Baseline{baseline->needs, document().baselineName()};
    }
    if (compilation.isInspection) {
        picture.lines.push_back({target, {compilation.needs}, "this file", colours().featureMap});
        return picture;
    }
    std::ignore = m_tuner.frontiers().find(compilation.settings);
    picture.lines.push_back(
        {target, m_tuner.frontierNeeds(), qString(labelBeside(target, target)), colours().featureMap});
    picture.chosen = compilation.chosen;
    picture.canChoose = true;
    picture.limit = m_tuner.settings().effectiveLimit();
    if (compilation.frontier.size() > 1) {
        picture.knee = choosePoint(compilation.frontier, Strategy::Balanced, std::nullopt);
    }
    return picture;
}

void TradeoffView::showCompilation()
{
    const SharedCompilation& compilation = document().compilation();
    TradeoffPicture picture = compilation ? pictureOf(*compilation) : TradeoffPicture();
    if (!document().refusals().empty()) {
        picture.placeholder = "The NPU cannot run this graph, so there is no trade-off.";
    }
    QStringList notes;
    if (picture.canChoose) {
        if (const int pending = addOverlayLines(picture); pending > 0) {
            notes << "Searching " + countOf(pending, "more target") + "…";
        }
        if (picture.budgets.seconds) {
            notes << timeBudgetAnswer(picture);
        }
    } else if (!picture.lines.empty()) {
        notes << QString("A compiled file has one schedule. Open %1 to see the others.")
                     .arg(document().isPte() ? "a delegate's .tosa" : "its source model");
    }
    m_note->setText(notes.join(' '));
    m_note->setVisible(!notes.isEmpty());
    m_legend->setEntries(legendOf(picture));
    m_plot->setPicture(std::move(picture));
}

/// Curves may have been found while it was hidden.
void TradeoffView::showEvent(QShowEvent* event)
{
    View::showEvent(event);
    showCompilation();
}

void TradeoffView::adoptPoint(int line, int point)
{
    const TradeoffPicture::Line curve = m_plot->picture().lines[line];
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
    m_tuner.adopt(curve.schedules[point]);
    m_tuner.history().endGesture();
}

} // namespace weir::ui
