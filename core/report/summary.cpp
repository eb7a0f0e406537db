#include "analyse/names.h"
#include "analyse/queries.h"
#include "base/text.h"
#include "report/bottlenecks.h"
#include "report/budgets.h"
#include "report/comparison.h"
#include "report/edits.h"
#include "report/executorch.h"
#include "report/problems.h"
#include "report/runtime.h"
#include "report/table.h"
#include "report/text.h"
#include "settings/names.h"

#include <fmt/ranges.h>

#include <cmath>

namespace weir::report {
namespace {

void addMemoryRows(std::vector<Row>& rows, const Compilation& c)
{
    const analyse::Totals& totals = c.analysis.totals;
    const Target& target = c.settings.target;
    for (const analyse::MemoryUse& memory : c.analysis.memories) {
        const bool isLimited = &memory == &c.analysis.sram();
        rows.push_back({memory.name, bothSizes(memory.size) + (isLimited ? verdictPhrase(c, Resource::Limit) : "")});
    }
    if (c.isForTfliteMicro()) {
        rows.push_back(
            {"Tensor arena", fmt::format("{}: {}", bothSizes(c.needs.tensorArenaBytes), arenaPartsPhrase(c))});
    }
    if (c.isPte() && !isSoleDelegate(c)) {
        rows.push_back({"Scratch", bothSizes(c.program.arenaBytes) + ": the largest of the delegates'"});
        rows.push_back({"Planned memory", bothSizes(c.model->ptePart->method().plannedBytes())});
    } else if (c.isForExecuTorch() && !c.program.separateIo) {
        rows.push_back({"Scratch", fmt::format("{}: {}", bothSizes(c.needs.tensorArenaBytes), arenaPartsPhrase(c))});
    }
    const bool holdsModel = isInSram(target, target.constantsPort);
    rows.push_back(
        {"SRAM in all", bothSizes(c.needs.sramBytes) + (holdsModel ? ", with the model" : "") +
                            verdictPhrase(c, Resource::Sram) +
                            (isOverLimitInAll(c) ? ": more than the limit, which is only for the plan" : "")});
    std::string parts = fmt::format("{} NPU constants, {} commands", formatBytes(totals.constantBytes),
                                    formatBytes(totals.streamBytes));
    if (totals.cpuConstantBytes > 0) {
        parts += fmt::format(", {} CPU constants", formatBytes(totals.cpuConstantBytes));
    }
    rows.push_back(
        {"Model", fmt::format("{} in {}: {}", formatBytes(totals.flashBytes), constantsMemory(target), parts)});
    rows.push_back({isSoleDelegate(c) ? "In the file" : "File",
                    bothSizes(c.needs.flashBytes) + verdictPhrase(c, Resource::Flash)});
}

void addTimeRows(std::vector<Row>& rows, const Compilation& c)
{
    const analyse::Totals& totals = c.analysis.totals;
    const std::string verdict = verdictPhrase(c, Resource::Time);
    if (totals.npuRegions > 0) {
        rows.push_back({"Time", fmt::format("{}: {} cycles at {:g} MHz, {:.0f}% of the MACs busy", timePhrase(c),
                                            formatCount(std::llround(c.analysis.cycles)), totals.clockHz / 1e6,
                                            100 * totals.macUtilisation)});
    }
    if (totals.cpuOperators > 0) {
        rows.push_back({"CPU time", cpuTimePhrase(c)});
    }
    if (totals.cpuOperators > 0 || !verdict.empty()) {
        rows.push_back({"Inference", inferenceTimePhrase(c.needs) + verdict});
    }
}

std::string operatorsPhrase(const Compilation& c)
{
    const analyse::Totals& totals = c.analysis.totals;
    const std::string regions = totals.npuRegions > 1 ? fmt::format(" in {} regions", totals.npuRegions) : "";
    return fmt::format("{} on the NPU{}, {} on the CPU", totals.npuOperators, regions, totals.cpuOperators);
}

void addSubgraphRows(std::vector<Row>& rows, const Compilation& c)
{
    constexpr int mostRows = 12;
    const int count = static_cast<int>(c.analysis.subgraphs.size());
    for (int index = 0; count > 1 && index < std::min(count, mostRows); ++index) {
        rows.push_back({fmt::format("Subgraph {}", index), subgraphPhrase(c, index)});
    }
    if (count > mostRows) {
        rows.push_back({"", fmt::format("and {} more", count - mostRows)});
    }
}

std::string sumText(const analyse::Analysis& analysis, const analyse::Peak& peak)
{
    std::vector<Row> rows;
    for (const analyse::LiveBuffer& term : peak.terms) {
        const analyse::Buffer& buffer = analysis.buffers[term.buffer];
        std::string remark = term.reason;
        if (term.rows < std::ssize(buffer.rows)) {
            remark += fmt::format("; {} of {} rows", term.rows, buffer.rows.size());
        }
        if (term.paddingBytes >= alignment) {
            remark += fmt::format("; {} of it padding", formatBytes(term.paddingBytes));
        }
        if (term.sharedBytes > 0) {
            remark += fmt::format("; {} shared in place", formatBytes(term.sharedBytes));
        }
        rows.push_back({rows.empty() ? " " : "+", formatCount(term.bytes), elided(buffer.name, 48), remark});
    }
    if (peak.unusedBytes > 0) {
        rows.push_back({"+", formatCount(peak.unusedBytes), "unused", "fragmentation, and empty slots"});
    }
    rows.push_back({"=", formatCount(peak.liveBytes + peak.unusedBytes), "bytes"});
    return formatTable(rows, "lrll");
}

std::string placeOf(const analyse::Analysis& analysis, const analyse::Peak& peak)
{
    const analyse::Step& step = analysis.steps[peak.step];
    const std::string layer = elided(analyse::labelOf(analysis, step.layer), 48);
    return exists(step.cascade) ? fmt::format("{} in cascade {}", layer, analysis.cascades[step.cascade].name) : layer;
}

} // namespace

std::string targetPhrase(const Target& target)
{
    return printable(fmt::format("{}{}, {}, {}", target.board ? target.board->name + ", " : "",
                                 specOf(target.accelerator).shortName, target.systemName, target.memoryModeName));
}

std::string_view constantsMemory(const Target& target)
{
    const MemoryKind kind = target.ports[target.constantsPort].kind;
    return target.mode() == MemoryMode::SramOnly || kind == MemoryKind::Sram ? "SRAM"
           : kind == MemoryKind::Dram                                        ? "DRAM"
                                                                             : "flash";
}

std::string timePhrase(const Compilation& compilation)
{
    const analyse::Totals& totals = compilation.analysis.totals;
    if (totals.npuRegions == 0) {
        return "no NPU work";
    }
    std::vector<std::string_view> caveats;
    if (totals.cpuOperators > 0) {
        caveats.emplace_back("NPU only");
    }
    if (timesFurtherSubgraphs(compilation)) {
        caveats.emplace_back(compilation.isPte() ? "each call once" : "each subgraph once");
    }
    return "est. " + formatSeconds(totals.seconds) +
           (caveats.empty() ? "" : fmt::format(" ({})", fmt::join(caveats, ", ")));
}

std::string cpuTimePhrase(const Compilation& compilation)
{
    const cpu::CpuTime& time = compilation.needs.cpu;
    const CpuSpec cpu = compilation.settings.effectiveCpu();
    if (compilation.isPte()) {
        return "unknown: Weir has no figures for ExecuTorch's kernels";
    }
    if (!cpu.core) {
        return "unknown: Weir has no figures for this board's CPU";
    }
    if (time.isUnknown()) {
        return "unknown: there is no formula for " + counted(time.untimedOperators, "operator");
    }
    return fmt::format("roughly {} on a {} at {:g} MHz, within a factor of two{}", formatSeconds(time.seconds),
                       weir::labelOf(*cpu.core), cpu.clockHz / 1e6,
                       time.untimedOperators > 0 ? "; unknown for " + counted(time.untimedOperators, "operator") : "");
}

std::string inferenceTimePhrase(const FirmwareNeeds& needs)
{
    if (needs.cpu.untimedOperators > 0) {
        return needs.seconds() > 0 ? "over " + formatSeconds(needs.seconds()) : "unknown";
    }
    return (needs.cpu.timedOperators > 0 ? "roughly " : "est. ") + formatSeconds(needs.seconds());
}

bool timesFurtherSubgraphs(const Compilation& compilation)
{
    const std::vector<analyse::SubgraphUse>& uses = compilation.analysis.subgraphs;
    if (compilation.isPte()) {
        return compilation.model->ptePart->method().hasBranches && !isSoleDelegate(compilation);
    }
    return uses.size() > 1 && std::any_of(uses.begin() + 1, uses.end(), [](const auto& use) { return use.cycles > 0; });
}

std::string subgraphPhrase(const Compilation& compilation, int subgraph)
{
    const analyse::SubgraphUse& use = compilation.analysis.subgraphs[subgraph];
    const std::string time = ", est. " + formatSeconds(compilation.analysis.secondsOf(use.cycles)) + " a run";
    return fmt::format("{}: {} on the NPU, {} on the CPU{}", use.role, use.npuOperators, use.cpuOperators,
                       use.cycles > 0 ? time : "");
}

std::string pinPhrase(const Pin& pin, const analyse::Analysis& analysis)
{
    const analyse::LayerId layer = analyse::layerOf(analysis, pin.op);
    const std::string label = exists(layer) ? analyse::labelOf(analysis, layer) : fmt::format("#{}", indexOf(pin.op));
    switch (pin.kind) {
    case PinKind::EndCascade: return "end the cascade after " + label;
    case PinKind::StripeHeight: return fmt::format("run {} in stripes of {}", label, counted(pin.rows, "row"));
    case PinKind::BufferWeights: return "buffer the weights of " + label;
    case PinKind::DirectWeights: return fmt::format("read the weights of {} directly", label);
    case PinKind::KeepOnCpu: break;
    }
    return fmt::format("keep {} on the CPU", label);
}

std::string summaryText(const Compilation& c)
{
    const analyse::Totals& totals = c.analysis.totals;
    std::vector<Row> rows = {
        {"Target", targetPhrase(c.settings.target) + (c.isInspection ? " (" + targetOriginPhrase(c) + ')' : "")}};
    if (c.isPte()) {
        const pte::Part& part = *c.model->ptePart;
        rows.push_back({"Part", part.phrase() + (part.soleCall ? "" : ": " + callsPhrase(part.method()))});
    }
    if (!c.isInspection && totals.npuRegions > 0) {
        const std::string place = fmt::format(": schedule {} of {}", c.chosen + 1, c.frontier.size());
        rows.push_back({"Strategy", nameOf(c.settings.strategy) + (c.frontierIsWhole ? place : "")});
    }
    addMemoryRows(rows, c);
    addTimeRows(rows, c);
    if (totals.npuRegions > 0) {
        rows.push_back({"Schedule", fmt::format("{}, {}, {}, {}, {}", counted(c.analysis.cascades.count(), "cascade"),
                                                counted(totals.kernels, "kernel"), counted(totals.dmas, "DMA"),
                                                counted(totals.waits, "wait"), counted(totals.nops, "NOP"))});
    }
    rows.push_back({c.hasSourceLayers() ? "Operators" : "Operations", operatorsPhrase(c)});
    if (c.match) {
        rows.push_back({"Source", matchPhrase(*c.match)});
    }
    addSubgraphRows(rows, c);
    std::string names;
    for (const verify::UnconfirmedUse& use : c.findings.unconfirmed) {
        names += (names.empty() ? "" : ", ") + use.name;
    }
    if (!names.empty()) {
        rows.push_back({"Unconfirmed", names + (c.isInspection ? "" : " (--conservative avoids it)")});
    }

    std::string text = formatTable(rows, "ll");
    if (const std::string bound = timeBoundSentence(c); !bound.empty()) {
        text += bound + '\n';
    }
    for (const std::string& note : editNotes(c)) {
        text += note + '\n';
    }
    for (const Problem& problem : findProblems(c)) {
        if (problem.kind == "unmet-pin" || problem.kind == "illegal-stream" || problem.kind == "missing-kernel" ||
            problem.kind == "costly-saving" || problem.kind == "thinner-stripes" || problem.kind == "more-commands") {
            text += fmt::format("{}: {}\n", nameOf(problem.severity), sentencesOf(problem));
        }
    }
    for (const std::string& warning : c.warnings) {
        text += fmt::format("warning: {}\n", printable(warning));
    }
    return text;
}

std::string peakText(const Compilation& compilation)
{
    const analyse::Analysis& analysis = compilation.analysis;
    std::string text;
    for (const analyse::MemoryUse& memory : analysis.memories) {
        if (memory.peaks.empty() || memory.size == 0) {
            continue;
        }
        text += fmt::format("{} peak, at {}:\n", memory.name, placeOf(analysis, memory.peaks[0])) +
                sumText(analysis, memory.peaks[0]);
        for (std::size_t rank = 1; rank < memory.peaks.size(); ++rank) {
            text += fmt::format("  Next: {} bytes live at {}\n", formatCount(memory.peaks[rank].liveBytes),
                                placeOf(analysis, memory.peaks[rank]));
        }
    }
    // A larger schedule's peak is wherever it found a use for the room.
    if (const std::string least = leastSramSentence(compilation); compilation.chosen > 0 && !least.empty()) {
        text += least + '\n';
    }
    return text;
}

} // namespace weir::report
