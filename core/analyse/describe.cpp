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

std::string describeKernel(const Analysis& analysis, const Step& step, const isa::Kernel& kernel)
{
    std::string text = typeOf(kernel);
    if (exists(step.note.operation)) {
        const Operation& operation = analysis.operations[step.note.operation];
        if (operation.stripes > 1) {
            text += ", " + rangePhrase("row", step.note.outputRows);
        }
        if (operation.depthSlices > 1) {
            text += ", " + rangePhrase("channel", step.note.channels);
        }
    }
    if (step.note.sharing != isa::WeightSharing::Own) {
        text += step.note.sharing == isa::WeightSharing::Shared ? ", shared weights"
                                                                : ", shared weights, own scale records";
    }
    return text;
}

std::string describeDma(const Step& step)
{
    static constexpr std::array verbs = {"transfer", "load weights", "load table", "copy"};
    return fmt::format("{}, {}", verbs.at(static_cast<std::size_t>(step.note.purpose)), formatBytes(step.bytes));
}

std::string describeWait(const Analysis& analysis, const Step& step, const isa::Wait& wait)
{
    const bool forDma = wait.queue == isa::Wait::Queue::Dmas;
    if (exists(step.note.output.buffer)) {
        const std::string& name = analysis.buffers[step.note.output.buffer].name;
        return forDma ? "wait for DMA into " + name : "wait for kernels, to protect " + name;
    }
    if (forDma && step.cause != noStep && analysis.steps[step.cause].note.purpose == isa::DmaPurpose::Table) {
        return "wait for DMA into a table";
    }
    return forDma ? "wait for DMA" : "wait for kernels";
}

int percentOf(Cycles part, Cycles whole)
{
    return static_cast<int>(std::lround(100 * std::min(1.0, part / whole)));
}

} // namespace

std::string labelOf(const Analysis& analysis, LayerId layer)
{
    return analysis.layers.has(layer) ? fmt::format("#{} {}", indexOf(layer), analysis.layers[layer].name) : "";
}

std::string describeStep(const Analysis& analysis, const isa::Program& program, int index)
{
    const Step& step = analysis.steps[index];
    if (const auto* kernel = actionOf<isa::Kernel>(program, step)) {
        return describeKernel(analysis, step, *kernel);
    }
    if (const auto* wait = actionOf<isa::Wait>(program, step)) {
        return describeWait(analysis, step, *wait);
    }
    if (step.kind == StepKind::Cpu) {
        return analysis.layers[step.layer].type + " on the CPU, not estimated";
    }
    return step.kind == StepKind::Dma ? describeDma(step)
                                      : fmt::format("{} already in place; emits no words", formatBytes(step.bytes));
}

std::string explainTime(const Analysis& analysis, LayerId id)
{
    const Layer& layer = analysis.layers[id];
    if (layer.cycles <= 0 || layer.bound == Bound::None) {
        return "";
    }
    std::string text;
    const int port = layer.portCycles[1] > layer.portCycles[0] ? 1 : 0;
    const Cycles busy = std::max(layer.computeCycles, layer.portCycles[port]);
    if (layer.bound == Bound::Compute) {
        text = fmt::format("Bound by compute, which fills {}% of its time.", percentOf(busy, layer.cycles));
        if (layer.macs > 0) {
            text +=
                fmt::format(" It uses {}% of the MACs{}.", percentOf(layer.macUtilisation, 1),
                            layer.macUtilisation < 0.4 ? ", since its shape or its stripes leave the rest idle" : "");
        }
    } else {
        const auto moved = static_cast<Bytes>(layer.portBytes[port]);
        text = fmt::format("Bound by {}: it moves {} there, where computing alone would take {}% of its time.",
                           nameOf(layer.bound), formatBytes(moved), percentOf(layer.computeCycles, layer.cycles));
        if (layer.bound == Bound::Flash && layer.weightBytes > 0 && moved >= 2 * layer.weightBytes) {
            text += fmt::format(" Its {} of weights are read about {} times; more SRAM would let them be buffered.",
                                formatBytes(layer.weightBytes), moved / layer.weightBytes);
        }
    }
    if (percentOf(layer.stallCycles, layer.cycles) >= 10) {
        text += fmt::format(" It waits for transfers {}% of the time.", percentOf(layer.stallCycles, layer.cycles));
    } else if (busy < layer.cycles / 2) {
        text += " Its kernels are so small that latency takes most of the rest.";
    }
    return text;
}

} // namespace weir::analyse
