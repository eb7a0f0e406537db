#include "app/weirc/sections.h"

#include "analyse/names.h"
#include "analyse/queries.h"
#include "base/text.h"
#include "npu/disassembly.h"
#include "report/deployment.h"
#include "report/executorch.h"
#include "report/frontier.h"
#include "report/problems.h"
#include "report/table.h"
#include "report/text.h"
#include "settings/target_choice.h"
#include "settings/text.h"

#include <algorithm>

namespace weir::app {
namespace {

std::string registersText(const Compilation& compilation)
{
    std::string text;
    for (const program::Segment& segment : compilation.program.segments) {
        std::vector<report::Row> rows;
        for (const npu::Instruction& one : npu::disassemble(segment, compilation.program.accelerator)) {
            rows.push_back({std::to_string(one.word), one.rawText(), std::string(one.name), one.fieldsText()});
        }
        text += rows.empty() ? ""
                             : fmt::format("Command words of operator {}:\n", segment.fileOperator) +
                                   report::formatTable(rows, "rlll");
    }
    return text;
}

std::string valuesTable(const std::vector<ResolvedValue>& values)
{
    std::vector<report::Row> rows;
    rows.reserve(values.size());
    for (const ResolvedValue& value : values) {
        rows.push_back({value.key, printable(value.value), printable(value.origin.text())});
    }
    return report::formatTable(rows, "lll");
}

std::string sectionText(const std::string& name, const Input& input, const Compilation& compilation)
{
    static const std::map<std::string, std::string (*)(const Compilation&)> reports = {
        {"summary", report::summaryText},   {"peak", report::peakText},       {"cascades", report::cascadesText},
        {"layers", report::layersText},     {"buffers", report::buffersText}, {"commands", report::commandsText},
        {"problems", report::problemsText}, {"registers", registersText},     {"chains", report::chainsText},
        {"methods", report::methodsText},
    };
    if (name == "config") {
        return configurationText(input.project.target);
    }
    if (name == "deploy") {
        return report::deploymentText(compilation);
    }
    if (name == "interface") {
        return report::interfaceText(*compilation.model);
    }
    if (name == "frontier") {
        return compilation.isInspection ? ""
                                        : report::frontierText({{compilation.settings.target, compilation.frontier}});
    }
    return reports.at(name)(compilation);
}

} // namespace

const std::vector<std::string>& sectionNames()
{
    static const std::vector<std::string> names = {"config",   "methods",  "interface", "frontier", "layers",
                                                   "cascades", "chains",   "buffers",   "commands", "registers",
                                                   "peak",     "problems", "deploy",    "summary"};
    return names;
}

void addShowFlag(CommandLine& line, std::vector<std::string>& sections)
{
    line.addList("--show", "PART", "Print parts of the report:" + wrappedList(sectionNames()),
                 addTo(sections, oneOf("part", sectionNames())));
    line.suggestWords(sectionNames());
}

std::string sectionsText(const std::vector<std::string>& sections, const Input& input, const Compilation& compilation)
{
    std::string text;
    for (const std::string& name : sectionNames()) {
        if (std::find(sections.begin(), sections.end(), name) != sections.end()) {
            const std::string section = sectionText(name, input, compilation);
            text += (text.empty() || section.empty() ? "" : "\n") + section;
        }
    }
    return text;
}

std::string configurationText(const TargetChoice& choice)
{
    const Result<ResolvedTarget> resolved = resolveTarget(choice);
    if (!resolved) {
        return printable(resolved.error().message) + '\n';
    }
    const Result<BoardDescription> board = boardOf(choice);
    return report::targetPhrase(resolved->target) + ":\n" + valuesTable(resolved->values) +
           (board ? fmt::format("{}, before any flag:\n", board->title) + valuesTable(board->values) : "");
}

std::pair<std::string, std::vector<std::string>> splitWarnings(std::string_view summary)
{
    std::pair<std::string, std::vector<std::string>> parts;
    while (!summary.empty()) {
        const std::string_view line = summary.substr(0, summary.find('\n'));
        if (line.starts_with("warning: ") || line.starts_with("error: ")) {
            parts.second.emplace_back(line.substr(line.find(' ') + 1));
        } else {
            parts.first.append(line).push_back('\n');
        }
        summary.remove_prefix(std::min(line.size() + 1, summary.size()));
    }
    return parts;
}

std::string cpuOperatorsText(const Compilation& compilation)
{
    constexpr int mostLines = 5;
    std::string text;
    int reasons = 0;
    for (const report::Problem& problem : report::findProblems(compilation)) {
        if (problem.kind == "cpu-operator" && !problem.cases.empty() && ++reasons <= mostLines) {
            const std::size_t others = problem.cases.size() - 1;
            text += fmt::format("On the CPU: {}{}. {}\n",
                                report::elided(analyse::labelOf(compilation.analysis, problem.cases.front().layer), 48),
                                others > 0 ? fmt::format(" and {} more", others) : "", printable(problem.rule));
        }
    }
    return reasons == 0 ? "" : text + "--show problems gives each operator's reason and remedy.\n";
}

} // namespace weir::app
