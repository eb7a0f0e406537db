#include "ui/window/banner.h"

#include "report/executorch.h"
#include "report/problems.h"
#include "report/text.h"
#include "ui/state/workspace.h"
#include "ui/theme/text.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>

namespace weir::ui {
namespace {

QString warningsText(const QStringList& warnings)
{
    constexpr int most = 4;
    const QString rest = warnings.size() > most ? "\nand " + countOf(warnings.size() - most, "more warning") : "";
    return warnings.mid(0, most).join('\n') + rest;
}

QString programNotice(const Compilation& compilation)
{
    const pte::Part& part = *compilation.model->ptePart;
    if (part.firstEthosDelegate() == nullptr) {
        return "There is no Ethos-U delegate in " + qString(part.phrase()) + ", so nothing of it runs on the NPU.";
    }
    const std::string recorded = report::recordedTargetPhrase(compilation);
    const std::string shown = report::targetPhrase(compilation.settings.target);
    return qString(fmt::format(
        "{} compiled for {}{}. To tune {}, open its .tosa.",
        part.soleCall ? "One delegate alone," : "An ExecuTorch program,",
        recorded.empty() ? std::string(specOf(compilation.program.accelerator).shortName) : recorded,
        report::isShownAsRecorded(compilation) ? "" : ", and shown on " + shown, part.soleCall ? "it" : "a delegate"));
}

} // namespace

Banner::Banner(Workspace& workspace)
    : m_workspace(workspace), m_text(plainLabel()), m_remedy(new QPushButton), m_dismiss(new QToolButton)
{
    setObjectName("banner");
    setAccessibleName("Notice");
    m_text->setWordWrap(true);
    m_text->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_text->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_dismiss->setIcon(themedIcon("x-lg"));
    m_dismiss->setAutoRaise(true);
    m_dismiss->setAccessibleName("Dismiss");

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(36, 6, 8, 6);
    row->addWidget(m_text, 1);
    row->addWidget(m_remedy);
    row->addWidget(m_dismiss);

    Document& document = workspace.document();
    connect(m_remedy, &QPushButton::clicked, this, [this] { std::function(m_notice.act)(); });
    connect(m_dismiss, &QToolButton::clicked, &document, &Document::dismissMessages);
    connect(&document, &Document::statusChanged, this, &Banner::showNotice);
    connect(&document, &Document::compilationChanged, this, &Banner::showNotice);
    showNotice();
}

Banner::Notice Banner::currentNotice() const
{
    Document& document = m_workspace.document();
    const SharedCompilation& compilation = document.compilation();
    if (!document.error().isEmpty()) {
        return {.colour = &Colours::error, .text = document.error(), .canDismiss = true};
    }
    if (!document.warnings().isEmpty()) {
        return {.colour = &Colours::weights, .text = warningsText(document.warnings()), .canDismiss = true};
    }
    if (!document.refusals().empty()) {
        return {&Colours::error, countOf(std::ssize(document.refusals()), "layer") +
                                     " cannot run on this NPU, and a TOSA graph has no CPU to fall back on."};
    }
    if (document.model() && document.isStale() && !document.job().isRunning()) {
        return {&Colours::weights,
                compilation ? "This result is out of date: it is not for the settings above."
                            : "The model has not been compiled.",
                "Compile", [&document] { document.recompile(); }};
    }
    if (!compilation) {
        return {};
    }
    if (report::needsQuantisation(*compilation)) {
        return {&Colours::weights, "This model computes in floating point, so nothing runs on the NPU. Convert it with "
                                   "full integer quantisation (int8 or int16)."};
    }
    if (compilation->isPte()) {
        return {&Colours::featureMap, programNotice(*compilation)};
    }
    if (compilation->isInspection) {
        return {&Colours::featureMap,
                "Already compiled for " + qString(specOf(compilation->program.accelerator).shortName) +
                    ", so it can be inspected but not tuned. " +
                    (compilation->match ? "Its layers are those of its source model."
                                        : "To see its layers' names, choose its source model on the Compare page.")};
    }
    return {};
}

void Banner::showNotice()
{
    m_notice = currentNotice();
    m_text->setText(m_notice.text);
    m_remedy->setText(m_notice.remedy);
    m_remedy->setVisible(!m_notice.remedy.isEmpty());
    m_dismiss->setVisible(m_notice.canDismiss);
    setHidden(m_notice.text.isEmpty());
    update();
}

void Banner::paintEvent(QPaintEvent* /*event*/)
{
    if (m_notice.colour == nullptr) {
        return;
    }
    const QColor colour = colours().*m_notice.colour;
    QPainter painter(this);
    painter.fillRect(rect(), tint(colour, 0.16));
    painter.fillRect(0, 0, 3, height(), colour);
    const char* icon = m_notice.colour == &Colours::error     ? "x-circle-fill"
                       : m_notice.colour == &Colours::weights ? "exclamation-triangle-fill"
                                                              : "info-circle-fill";
    themedIcon(icon, m_notice.colour).paint(&painter, QRect(12, (height() - 16) / 2, 16, 16));
}

} // namespace weir::ui
