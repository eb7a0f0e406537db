#include "ui/views/problems/problem_rows.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/sorting.h"
#include "ui/widgets/wording.h"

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

QStandardItem* textItem(const QString& text, const QVariant& key = {})
{
    auto* item = new QStandardItem(text);
    item->setEditable(false);
    item->setData(key, BlanksLastSorter::keyRole);
    return item;
}

QStandardItem* figureItem(const QString& text, double amount)
{
    QStandardItem* item = amount > 0 ? textItem(text, amount) : textItem({});
    item->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
    return item;
}

QStandardItem* timeItem(const report::Problem& problem, const analyse::Analysis& analysis)
{
    const char* mark = problem.hasUnknownTime           ? "over "
                       : problem.costIsBound            ? "up to "
                       : problem.kind == "cpu-operator" ? "~"
                                                        : "";
    QStandardItem* item = figureItem(mark + timeText(analysis, problem.costCycles), problem.costCycles);
    if (problem.hasUnknownTime && problem.costCycles == 0) {
        item->setText("unknown");
    }
    return item;
}

QList<QStandardItem*> sentenceRow(const QString& text)
{
    QStandardItem* item = textItem(text);
    item->setData(true, BlanksLastSorter::staysFirstRole);
    return {item};
}

QList<QStandardItem*> caseRow(const report::Problem::Case& found, const Compilation& compilation)
{
    const analyse::Analysis& analysis = compilation.analysis;
    if (!exists(found.layer)) {
        return sentenceRow(qString(found.finding));
    }
    const analyse::Layer& layer = analysis.layers[found.layer];
    const QString finding = qString(found.finding);
    const bool isTypeSaid = layer.name.starts_with(layer.type) || found.finding.find(layer.type) != std::string::npos;
    QStandardItem* title = textItem(layerText(analysis, found.layer) + (isTypeSaid ? "" : " · " + qString(layer.type)) +
                                        (finding.isEmpty() ? "" : " · " + finding),
                                    indexOf(found.layer));
    title->setData(indexOf(found.layer), ProblemColumns::layerRole);
    const bool onCpu = layer.placement == analyse::Placement::Cpu;
    return {title, textItem({}),
            figureItem((onCpu ? "~" : "") + timeText(analysis, found.costCycles), found.costCycles), textItem({})};
}

} // namespace

QList<QStandardItem*> rowOf(const report::Problem& problem, const Compilation& compilation)
{
    QStandardItem* title = textItem(qString(problem.title), static_cast<int>(problem.severity));
    title->setIcon(severityIcon(problem.severity));
    title->setToolTip(plainToolTip(qString(problem.title + ".\n" + problem.rule)));
    title->setData(qString(problem.kind + problem.title), ProblemColumns::identityRole);
    title->setColumnCount(ProblemColumns::ColumnCount);
    title->appendRow(sentenceRow(qString(problem.rule)));
    if (!problem.remedy.empty()) {
        title->appendRow(sentenceRow("Remedy: " + qString(problem.remedy)));
    }
    std::vector<report::Problem::Case> cases = problem.cases;
    std::ranges::stable_sort(cases, std::greater(), &report::Problem::Case::costCycles);
    for (const report::Problem::Case& found : cases) {
        title->appendRow(caseRow(found, compilation));
    }
    // A shortfall is one fault, however many peaks show it.
    const double count = problem.kind == "does-not-fit" ? 0.0 : static_cast<double>(cases.size());
    return {title, figureItem(countText(count), count), timeItem(problem, compilation.analysis),
            figureItem((problem.costIsBound ? "up to " : "") + bytesText(problem.costBytes),
                       static_cast<double>(problem.costBytes))};
}

} // namespace weir::ui
