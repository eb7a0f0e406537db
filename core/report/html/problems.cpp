#include "report/problems.h"

#include "analyse/queries.h"
#include "base/text.h"
#include "report/html/sections.h"
#include "report/table.h"

namespace weir::report::html {
namespace {

constexpr std::size_t mostProblems = 24;
constexpr std::size_t mostCases = 4;

/// Findings quote the model's names.
constexpr int findingWidth = 300;

std::string costPhrase(const analyse::Analysis& analysis, const Problem& problem)
{
    const std::string bytes = problem.costBytes > 0 ? formatBytes(problem.costBytes) : "";
    const std::string time = problem.costCycles > 0 ? formatSeconds(analysis.secondsOf(problem.costCycles)) : "";
    if (bytes.empty() && time.empty()) {
        return "";
    }
    const std::string_view qualifier = problem.costIsBound ? "at most about " : time.empty() ? "" : "about ";
    return fmt::format(" Costs {}{}{}{}.", qualifier, bytes, bytes.empty() || time.empty() ? "" : " and ", time);
}

Markup caseList(const analyse::Analysis& analysis, const Problem& problem)
{
    Markup items;
    for (std::size_t i = 0; i < std::min(problem.cases.size(), mostCases); ++i) {
        const Problem::Case& found = problem.cases[i];
        const Markup layer = exists(found.layer) ? shortened(analyse::labelOf(analysis, found.layer)) + " (" +
                                                       shortened(analysis.layers[found.layer].type) + ")"
                                                 : Markup();
        const char* colon = layer.empty() || found.finding.empty() ? "" : ": ";
        items += tag("li", layer + colon + elided(printable(found.finding), findingWidth));
    }
    if (problem.cases.size() > mostCases) {
        items += tag("li", fmt::format("and {} more", problem.cases.size() - mostCases));
    }
    return items.empty() ? Markup() : styled("ul", "faint", items);
}

Markup problemBlock(const analyse::Analysis& analysis, const Problem& problem)
{
    static constexpr std::array words = {"Error", "Warning", "Note"};
    const Markup severity = styled("span", fmt::format("badge {}", nameOf(problem.severity)),
                                   words.at(static_cast<std::size_t>(problem.severity)));
    return styled("div", "problem",
                  paragraph(severity + " " + tag("b", elided(printable(problem.title), findingWidth) + '.') +
                            costPhrase(analysis, problem)) +
                      paragraph(problem.rule + ' ' + problem.remedy) + caseList(analysis, problem));
}

} // namespace

Markup problemsSection(const Subject& subject)
{
    const Compilation& c = subject.compilation;
    const std::vector<Problem> problems = findProblems(c);
    Markup content;
    for (const std::string& warning : c.warnings) {
        content += paragraph(styled("span", "badge warning", "Warning") + " " + warning, "problem");
    }
    for (std::size_t i = 0; i < std::min(problems.size(), mostProblems); ++i) {
        content += problemBlock(c.analysis, problems[i]);
    }
    if (problems.size() > mostProblems) {
        content += paragraph(fmt::format("The JSON report has {} more.", problems.size() - mostProblems));
    }
    return content.empty() ? paragraph("Weir found none.") : content;
}

} // namespace weir::report::html
