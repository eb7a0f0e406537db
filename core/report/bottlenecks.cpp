#include "report/bottlenecks.h"

#include "analyse/queries.h"
#include "report/table.h"

#include <fmt/ranges.h>

namespace weir::report {
namespace {

constexpr int bottleneckNameWidth = 40;

/// Below this share of the whole, the CPU is not what to work on first.
constexpr double cpuBoundShare = 1.0 / 3;

/// Below this share of the NPU's time, no one resource can be said to bound it.
constexpr double npuBoundShare = 0.5;

std::string cpuWorkOf(const Compilation& c, const analyse::Layer& layer)
{
    const Model& model = *c.model;
    const Operator& op = model.operators[layer.op];
    const bool convertsFloats = (op.code == OpCode::Quantize && model.tensors[op.input(0)].type == DataType::Float32) ||
                                op.code == OpCode::Dequantize;
    return convertsFloats ? "converting floats" : "in " + elided(layer.type, bottleneckNameWidth);
}

std::string cpuBoundSentence(const Compilation& c)
{
    std::map<std::string, double> seconds;
    for (const analyse::Layer& layer : c.analysis.layers) {
        if (layer.cpuTime) {
            seconds[cpuWorkOf(c, layer)] += layer.cpuTime->seconds;
        }
    }
    const auto& [work, spent] = *std::ranges::max_element(seconds, {}, [](const auto& entry) { return entry.second; });
    const double total = c.needs.cpu.seconds;
    return fmt::format("The CPU takes roughly {:.0f}% of the time, {} {}.", 100 * total / c.needs.seconds(),
                       spent > 0.99 * total  ? "all of it"
                       : spent > 0.5 * total ? "most of it"
                                             : "the largest part",
                       work);
}

std::string trafficPhrase(const Target& target, std::size_t port)
{
    if (isInSram(target, static_cast<int>(port))) {
        return "SRAM traffic";
    }
    return target.ports[port].kind == MemoryKind::Dram ? "DRAM traffic" : "reading flash";
}

std::string npuBoundSentence(const Compilation& c)
{
    const analyse::Totals& totals = c.analysis.totals;
    std::string work = "computing";
    Cycles cycles = totals.computeCycles;
    for (std::size_t port = 0; port < totals.portCycles.size(); ++port) {
        if (totals.portCycles[port] > cycles) {
            work = trafficPhrase(c.settings.target, port);
            cycles = totals.portCycles[port];
        }
    }
    const std::string share =
        fmt::format("about {} of its {}", formatSeconds(c.analysis.secondsOf(std::min(cycles, c.analysis.cycles))),
                    formatSeconds(totals.seconds));
    return cycles >= npuBoundShare * c.analysis.cycles
               ? fmt::format("The NPU is bound by {}, which takes {}.", work, share)
               : fmt::format("No one thing bounds the NPU; the largest part is {}, {}.", work, share);
}

} // namespace

std::string timeBoundSentence(const Compilation& compilation)
{
    if (compilation.needs.cpu.seconds > cpuBoundShare * compilation.needs.seconds()) {
        return cpuBoundSentence(compilation);
    }
    return compilation.analysis.cycles > 0 ? npuBoundSentence(compilation) : "";
}

std::string leastSramSentence(const Compilation& compilation)
{
    constexpr std::size_t mostNames = 3;
    const analyse::Analysis* smallest = compilation.isInspection ? nullptr : compilation.smallestSchedule();
    const analyse::Peak peak = smallest ? analyse::featureMapPeak(*smallest) : analyse::Peak();
    if (peak.terms.empty()) {
        return "";
    }
    std::vector<std::string> parts;
    Bytes rest = peak.liveBytes;
    for (const analyse::LiveBuffer& term : peak.terms) {
        // What is under a tenth would only distract.
        if (parts.size() < mostNames && (parts.empty() || term.bytes * 10 >= peak.liveBytes)) {
            parts.push_back(fmt::format("{} ({})", elided(smallest->buffers[term.buffer].name, bottleneckNameWidth),
                                        formatBytes(term.bytes)));
            rest -= term.bytes;
        }
    }
    if (rest > 0) {
        parts.push_back(fmt::format("smaller buffers ({})", formatBytes(rest)));
    }
    if (peak.unusedBytes * 20 >= peak.liveBytes) {
        parts.push_back(fmt::format("fragmentation and weights ({})", formatBytes(peak.unusedBytes)));
    }
    const bool holdsModel = compilation.settings.target.mode() == MemoryMode::SramOnly;
    const std::optional<Bytes> thinner = compilation.frontier.front().bytesWithThinnerStripes;
    return fmt::format(
        "The least {}{}, {}, is set at {} by {}.{}", smallest->sram().name, holdsModel ? " besides the model" : "",
        formatBytes(smallest->sram().size),
        elided(analyse::labelOf(*smallest, smallest->steps[peak.step].layer), bottleneckNameWidth),
        fmt::join(parts, " + "),
        thinner ? fmt::format(" A lower limit tries thinner stripes, down to about {}.", formatBytes(*thinner)) : "");
}

} // namespace weir::report
