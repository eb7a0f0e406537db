#include "analyse/queries.h"
#include "analyse/stages.h"

#include <fmt/core.h>

#include <cmath>

namespace weir::analyse {
namespace {

std::string rangePhrase(std::string_view noun, Range range)
{
    return range.size() == 1 ? fmt::format("{} {}", noun, range.begin)
                             : fmt::format("{}s {}-{}", noun, range.begin, range.end - 1);
}

std::string describeKernel(const Analysis& analysis, const Step& step, const program::Kernel& kernel)
{
    std::string text = typeOf(kernel);
    if (exists(step.note.operation)) {
        const OperationUse& operation = analysis.operations[step.note.operation];
        if (operation.stripes > 1) {
            text += ", " + rangePhrase("row", step.note.outputRows);
        }
        if (operation.depthSlices > 1) {
            text += ", " + rangePhrase("channel", step.note.channels);
        }
    }
    if (!kernel.ofm.isInMemory()) {
        text += kernel.ofm.isChained() ? ", chained to the next" : ", sums kept for the next";
    } else if (kernel.isChainLink()) {
        text += ", ends a chain";
    }
    if (step.note.sharing != program::WeightSharing::Own) {
        text += step.note.sharing == program::WeightSharing::Shared ? ", shared weights"
                                                                    : ", shared weights, own scale records";
    }
    return text;
}

std::string describeDma(const Step& step, const program::Dma& dma)
{
    if (dma.isIndexed()) {
        return fmt::format("{}, {}", dma.indices.side == program::DmaIndices::Side::Source ? "gather" : "scatter",
                           formatBytes(step.bytes));
    }
    static constexpr std::array verbs = {"transfer", "load weights", "load lookup table", "copy"};
    return fmt::format("{}, {}", verbs.at(static_cast<std::size_t>(step.note.purpose)), formatBytes(step.bytes));
}

std::string describeWait(const Analysis& analysis, const Step& step, const program::Wait& wait)
{
    const bool forDma = wait.queue == program::Wait::Queue::Dmas;
    if (exists(step.note.output.buffer)) {
        const std::string& name = analysis.buffers[step.note.output.buffer].name;
        return forDma ? "wait for DMA into " + name : "wait for kernels, to protect " + name;
    }
    if (forDma && step.cause != noStep && analysis.steps[step.cause].note.purpose == program::DmaPurpose::Table) {
        return "wait for DMA into a lookup table";
    }
    return forDma ? "wait for DMA" : "wait for kernels";
}

int percentOf(Cycles part, Cycles whole)
{
    return static_cast<int>(std::lround(100 * std::min(1.0, part / whole)));
}

/// Empty unless stalls take a tenth of the layer's time. A copy is its own work.
std::string stallSentence(const Layer& layer)
{
    const StallCause worst = std::ranges::max({StallCause::Weights, StallCause::Table, StallCause::Commands}, {},
                                              [&](StallCause cause) { return layer.stalls.of(cause); });
    const int percent = percentOf(layer.stalls.of(worst), layer.cycles);
    return percent < 10 ? ""
                        : fmt::format(" It stalls for {}% of the time, waiting for {}.", percent,
                                      worst == StallCause::Table ? "lookup tables" : nameOf(worst));
}

} // namespace

std::string labelOf(const Analysis& analysis, LayerId layer)
{
    return analysis.layers.has(layer) ? fmt::format("#{} {}", indexOf(layer), analysis.layers[layer].name) : "";
}

std::string describeStep(const Analysis& analysis, const program::Program& program, int step)
{
    const Step& found = analysis.steps[step];
    if (const auto* kernel = actionOf<program::Kernel>(program, found)) {
        return describeKernel(analysis, found, *kernel);
    }
    if (const auto* wait = actionOf<program::Wait>(program, found)) {
        return describeWait(analysis, found, *wait);
    }
    if (found.kind == StepKind::Cpu) {
        const Layer& layer = analysis.layers[found.layer];
        return fmt::format("{} on the CPU, {}", layer.type,
                           layer.cpuTime ? "roughly " + formatSeconds(layer.cpuTime->seconds) : "time unknown");
    }
    if (const auto* branch = actionOf<program::Branch>(program, found)) {
        return fmt::format("branch to word {}{}", branch->targetWord,
                           branch->isConditional ? ", if the flag is set" : "");
    }
    const auto* dma = actionOf<program::Dma>(program, found);
    return dma != nullptr ? describeDma(found, *dma)
                          : fmt::format("{} already in place; emits no words", formatBytes(found.bytes));
}

std::string describeStall(const Analysis& analysis, const Stall& stall)
{
    if (stall.transfer == noStep) {
        return "The NPU is still fetching commands.";
    }
    const Step& transfer = analysis.steps[stall.transfer];
    static constexpr std::array works = {"loading weights", "loading a lookup table", "copying a tensor"};
    const bool findsQueueFull = analysis.steps[stall.step].kind == StepKind::Dma && stall.step != stall.transfer;
    return fmt::format("The DMA is still {} ({}) for {}{}.", works.at(static_cast<std::size_t>(stall.cause)),
                       formatBytes(transfer.bytes), labelOf(analysis, transfer.layer),
                       findsQueueFull ? ", and the next transfer holds up the commands behind it" : "");
}

std::string describeChain(const Analysis& analysis, ChainId chain)
{
    std::string text = analysis.chains[chain].name;
    for (const OperationId id : analysis.chains[chain].operations) {
        const OperationUse& operation = analysis.operations[id];
        text += (id == analysis.chains[chain].operations.front() ? ": " : ", then ") + operation.type;
        text += exists(operation.layer) ? fmt::format(" of #{}", indexOf(operation.layer)) : "";
    }
    return text;
}

std::string explainTime(const Analysis& analysis, LayerId layer)
{
    const Layer& costs = analysis.layers[layer];
    if (costs.placement == Placement::Cpu) {
        return costs.cpuTime
                   ? fmt::format("On the CPU it takes about {} instructions: roughly {}, within a factor of two.",
                                 formatCount(std::llround(costs.cpuTime->instructions)),
                                 formatSeconds(costs.cpuTime->seconds))
                   : "Its time on the CPU is unknown, and is left out of the total.";
    }
    if (costs.cycles <= 0 && exists(costs.chain) && analysis.chains[costs.chain].layers.front() != layer) {
        return fmt::format("It runs in a chain with {}, whose time includes its own.",
                           labelOf(analysis, analysis.chains[costs.chain].layers.front()));
    }
    if (costs.cycles <= 0 || costs.bound == Bound::None) {
        return "";
    }
    std::string text;
    const int port = costs.portCycles[1] > costs.portCycles[0] ? 1 : 0;
    const Cycles busy = std::max(costs.computeCycles, costs.portCycles[port]);
    if (costs.bound == Bound::Compute) {
        text = fmt::format("Bound by compute, which fills {}% of its time.", percentOf(busy, costs.cycles));
        if (costs.macs > 0) {
            text += fmt::format(" MAC utilisation is {}%.", percentOf(costs.macUtilisation, 1));
        }
    } else {
        const auto moved = static_cast<Bytes>(costs.portBytes[port]);
        text = fmt::format("Bound by {}, which holds it up for {}% of its time; computing alone would take {}%.",
                           nameOf(costs.bound), percentOf(busy, costs.cycles),
                           percentOf(costs.computeCycles, costs.cycles));
        text += moved > 0 ? fmt::format(" It moves {} there.", formatBytes(moved))
                          : " It moves no data there, but waits for its commands or for other layers' loads.";
        if (costs.bound == Bound::Flash && costs.weightBytes > 0 && moved >= 2 * costs.weightBytes) {
            text += fmt::format(" Its {} of weights are read about {} times; more SRAM would let them be buffered.",
                                formatBytes(costs.weightBytes), moved / costs.weightBytes);
        }
    }
    if (const std::string stalls = stallSentence(costs); !stalls.empty()) {
        text += stalls;
    } else if (busy < costs.cycles / 2) {
        text += " Its kernels are too small to keep the pipeline full.";
    }
    return text;
}

} // namespace weir::analyse
