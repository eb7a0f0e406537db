#include "ui/views/verdict/verdict_line.h"

#include "report/alternatives.h"
#include "report/comparison.h"
#include "report/problems.h"
#include "report/text.h"
#include "settings/names.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QBoxLayout>
#include <QLabel>
#include <QToolButton>

namespace weir::ui {
namespace {

void showFigure(QToolButton* button, const QString& text, const QString& toolTip)
{
    button->setText(text);
    button->setToolTip(plainToolTip(toolTip));
    button->setVisible(!text.isEmpty());
}

} // namespace

VerdictLine::VerdictLine(Tuner& tuner)
    : m_tuner(tuner), m_row(new QHBoxLayout(this)), m_remark(plainLabel()), m_otherMode(new QToolButton)
{
    setObjectName("verdict");
    setAccessibleName("Verdict");
    setFixedHeight(fontMetrics().height() + 10);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    m_row->setContentsMargins(0, 0, 0, 0);
    m_row->setSpacing(2);
    const auto reveal = [&tuner](const char* view) { return [&tuner, view] { tuner.workspace().revealView(view); }; };
    const auto showPeak = [&tuner] {
        tuner.workspace().selection().selectPeak();
        tuner.workspace().revealView("inspector");
    };
    addFigure("sram_bytes", showPeak).button->setFont(boldFont());
    addFigure("arena_bytes", [&tuner] { tuner.workspace().selection().select(PeakRef{1, 0}); });
    addFigure("seconds", reveal("layers"));
    addFigure("flash_bytes", reveal("layers"));
    addFigure("cpu_operators", reveal("problems"));

    m_remark->setObjectName("remark");
    m_remark->setForegroundRole(QPalette::PlaceholderText);
    m_otherMode->setObjectName("otherMode");
    m_row->addStretch();
    m_row->addWidget(m_remark);
    m_row->addSpacing(4);
    m_row->addWidget(m_otherMode);
    connect(m_otherMode, &QToolButton::clicked, this, [this] {
        Document& document = m_tuner.document();
        TargetChoice choice = document.tuning().target;
        choice.memoryMode = m_fittingMode;
        m_tuner.history().beginGesture();
        m_tuner.edit([](Settings& settings) { settings.limit = settings.effectiveLimit(); });
        document.setTarget(choice);
        m_tuner.history().endGesture();
    });

    connect(&tuner.assessments(), &AssessmentCache::found, this, &VerdictLine::refresh);
    connect(&Theme::instance(), &Theme::changed, this, &VerdictLine::refresh);
    connect(&tuner.document(), &Document::statusChanged, this, [this] {
        const Document& document = m_tuner.document();
        setEnabled(!document.isStale() || (document.job().isRunning() && !document.job().isSlow()));
    });
    tuner.observe(this, [this] { refresh(); });
}

VerdictLine::Figure VerdictLine::addFigure(const char* key, const std::function<void()>& showCause)
{
    const Figure figure{new QToolButton, plainLabel()};
    figure.button->setObjectName(key);
    figure.button->setAutoRaise(true);
    figure.button->setIconSize({17, 14}); // The rest parts it from the text.
    figure.button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    figure.button->setCursor(Qt::PointingHandCursor);
    figure.difference->setObjectName(QString(key) + "_difference");
    figure.difference->setContentsMargins(0, 0, 8, 0);
    connect(figure.button, &QToolButton::clicked, this, showCause);
    m_row->addWidget(figure.button);
    m_row->addWidget(figure.difference);
    return m_figures[key] = figure;
}

void VerdictLine::refresh()
{
    const SharedCompilation& compilation = m_tuner.document().compilation();
    m_remark->clear();
    m_otherMode->setVisible(false);
    for (const auto& [key, figure] : m_figures) {
        figure.difference->hide();
        if (!compilation) {
            figure.button->hide();
        }
    }
    if (compilation) {
        showMemory(*compilation);
        showCosts(*compilation);
        showDifferences(*compilation);
        showOtherModes(*compilation);
    }
}

void VerdictLine::showMemory(const Compilation& compilation)
{
    const analyse::Analysis& analysis = compilation.analysis;
    const Bytes used = compilation.sramBytes();
    const std::optional<Bytes> limit = compilation.isInspection ? std::nullopt : compilation.settings.effectiveLimit();
    const QString memory = qString(analysis.sram().name);
    QString text = memory + ' ' + bytesText(used);
    QIcon icon = themedIcon("info-circle-fill", &Colours::featureMap);
    if (!compilation.fits) {
        text = QString("Does not fit: needs %1, %2 over").arg(bytesText(used), bytesText(used - limit.value_or(0)));
        icon = themedIcon("x-circle-fill", &Colours::error);
    } else if (report::needsQuantisation(compilation)) {
        text = "Float model: " + text;
        icon = themedIcon("exclamation-triangle-fill", &Colours::weights);
    } else if (limit) {
        text = QString("Fits: %1 of %2").arg(bytesText(used), bytesText(*limit));
        icon = themedIcon("check-circle-fill", &Colours::rolling);
    }
    m_figures["sram_bytes"].button->setIcon(icon);
    showFigure(m_figures["sram_bytes"].button, text,
               memory + ": " + exactBytesText(used) + ". Click to see what sets the peak.");

    const analyse::MemoryUse& second = analysis.memories.back();
    showFigure(m_figures["arena_bytes"].button,
               analysis.memories.size() > 1 ? qString(second.name) + ' ' + bytesText(second.size) : "",
               exactBytesText(second.size) + ", outside the limit. Click to see what sets its peak.");
}

void VerdictLine::showCosts(const Compilation& compilation)
{
    const analyse::Totals& totals = compilation.analysis.totals;
    const Target& target = compilation.settings.target;
    showFigure(m_figures["seconds"].button, qString(report::timePhrase(compilation)),
               totals.npuRegions == 0
                   ? "Time on the CPU is not estimated."
                   : QString("%1 cycles at %2 MHz: an estimate of the NPU's work alone. Click to see the layers.")
                         .arg(countText(compilation.analysis.cycles))
                         .arg(target.clockHz / 1e6));

    QString model = "model " + bytesText(totals.flashBytes) + " in " + qString(report::constantsMemory(target));
    if (target.mode() == MemoryMode::SramOnly) {
        model += ", " + bytesText(totals.flashBytes + totals.sramBytes) + " in all";
    }
    showFigure(m_figures["flash_bytes"].button, model,
               QString("NPU constants: %1\nCommands: %2\nCPU constants: %3")
                   .arg(exactBytesText(totals.constantBytes), exactBytesText(totals.streamBytes),
                        exactBytesText(totals.cpuConstantBytes)));

    QToolButton* cpu = m_figures["cpu_operators"].button;
    cpu->setIcon(totals.cpuOperators > 0 ? themedIcon("exclamation-triangle-fill", &Colours::weights) : QIcon());
    showFigure(cpu, totals.cpuOperators > 0 ? countOf(totals.cpuOperators, "CPU operator") : "all on the NPU",
               "Click to see the problems and their remedies.");
}

void VerdictLine::showDifferences(const Compilation& compilation)
{
    const Document& document = m_tuner.document();
    if (!document.baseline()) {
        return;
    }
    m_remark->setText("against " + fontMetrics().elidedText(document.baselineName(), Qt::ElideMiddle, 260));
    for (const report::TotalChange& total : report::compareTotals(*document.baseline(), compilation)) {
        const auto figure = m_figures.find(total.key);
        if (figure == m_figures.end() || figure->second.button->isHidden() || total.before == total.after) {
            continue;
        }
        QLabel* label = figure->second.difference;
        QPalette inks = palette();
        inks.setColor(QPalette::WindowText, total.after > total.before ? colours().error : colours().rolling);
        label->setPalette(inks);
        label->setText(qString(report::formatDifference(total.after - total.before, total.unit)));
        label->show();
    }
}

void VerdictLine::showOtherModes(const Compilation& compilation)
{
    if (compilation.fits || searchKeyOf(compilation.settings) != searchKeyOf(m_tuner.settings())) {
        return;
    }
    std::vector<report::ModeFit> modes;
    bool isSearching = false;
    for (const Settings& other : report::inOtherModes(m_tuner.document().tuning().target, m_tuner.settings())) {
        const auto found = m_tuner.assessments().find(other);
        isSearching = isSearching || !found;
        const std::optional<Assessment> assessment = found ? *found : std::nullopt;
        if (assessment && report::fitOn(compilation, other.target, *assessment).fits) {
            modes.push_back(report::fitOn(compilation, other.target, *assessment));
        }
    }
    m_remark->setText(isSearching && modes.empty() ? "Trying other memory modes…"
                                                   : qString(report::otherModesPhrase(modes)));
    if (!modes.empty()) {
        m_fittingMode = modes.front().target.memoryModeName;
        m_otherMode->setText("Use " + qString(m_fittingMode).replace('&', "&&"));
        m_otherMode->show();
    }
}

} // namespace weir::ui
