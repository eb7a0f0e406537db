#include "ui/views/problems/problems_view.h"

#include "report/problems.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/property_sheet.h"
#include "ui/widgets/wording.h"

#include <QBoxLayout>

namespace weir::ui {
namespace {

QIcon severityIcon(report::Severity severity)
{
    switch (severity) {
    case report::Severity::Error: return themedIcon("x-circle-fill", &Colours::error);
    case report::Severity::Warning: return themedIcon("exclamation-triangle-fill", &Colours::weights);
    default: return themedIcon("info-circle-fill", &Colours::featureMap);
    }
}

void addProblem(SheetRows& rows, const Compilation& compilation, const report::Problem& problem)
{
    using enum SheetRow::Style;
    constexpr int indent = 20;
    const analyse::Analysis& analysis = compilation.analysis;
    QStringList costs;
    if (problem.costBytes > 0) {
        costs << bytesText(problem.costBytes);
    }
    if (problem.costCycles > 0) {
        costs << timeText(analysis, problem.costCycles);
    }
    rows.push_back({.style = Heading,
                    .text = qString(problem.title),
                    .value = costs.isEmpty() ? QString() : "costs " + costs.join(" and "),
                    .detail = qString(problem.rule),
                    .icon = severityIcon(problem.severity)});
    if (!problem.remedy.empty()) {
        rows.push_back({.style = Paragraph, .text = "Remedy: " + qString(problem.remedy), .indent = indent});
    }
    for (const auto& [layer, finding] : problem.cases) {
        const bool isKnown = exists(layer);
        const std::string type = isKnown ? analysis.layers[layer].type : "";
        const bool isTypeSaid =
            analysis.isInferred || problem.title.starts_with(type) || finding.find(type) != std::string::npos;
        rows.push_back({.style = Case,
                        .text = isKnown ? layerText(analysis, layer) : "The model",
                        .detail = (isTypeSaid ? QString() : qString(type) + ". ") + qString(finding),
                        .link = isKnown ? Subject(layer) : Subject(),
                        .toolTip = isKnown ? describeSubject(compilation, layer) : QString(),
                        .indent = indent});
    }
}

} // namespace

ProblemsView::ProblemsView(Workspace& workspace) : View(workspace), m_sheet(new PropertySheet(workspace))
{
    m_sheet->setAccessibleName("Problems and their remedies");
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(m_sheet);

    // The tab shows the count even while the view is hidden.
    connect(&document(), &Document::compilationChanged, this, [this] {
        const std::size_t count = document().compilation() ? report::findProblems(*document().compilation()).size() : 0;
        setWindowTitle(count > 0 ? QString("Problems (%1)").arg(count) : "Problems");
    });
}

void ProblemsView::showCompilation()
{
    SheetRows rows;
    if (const SharedCompilation& compilation = document().compilation()) {
        for (const report::Problem& problem : report::findProblems(*compilation)) {
            addProblem(rows, *compilation, problem);
        }
    }
    m_sheet->setPlaceholder(document().compilation()
                                ? "No problems: every operator runs on the NPU, and the model fits."
                                : "Problems appear once the model is compiled.");
    m_sheet->content().replace(0, std::move(rows));
}

} // namespace weir::ui
