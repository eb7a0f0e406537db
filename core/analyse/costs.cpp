#include "analyse/address_map.h"
#include "analyse/macs.h"
#include "analyse/model_size.h"
#include "analyse/stages.h"
#include "analyse/time_use.h"
#include "npu/npu.h"

#include <set>

namespace weir::analyse {
namespace {

/// Charges each byte of weights to the first layer that reads it.
class WeightLedger {
public:
    Bytes charge(const program::Program& program, const Step& step)
    {
        AddressMap<bool>& seen = m_seen[program.segments[step.segment].constants.get()];
        Bytes fresh = 0;
        const auto add = [&](int region, ByteRange range) {
            if (region == program::constantsRegion && !range.empty()) {
                Bytes unseen = range.size();
                seen.visit(range, [&](ByteRange part, bool) { unseen -= part.size(); });
                if (unseen > 0) {
                    seen.assign(range, true);
                }
                fresh += unseen;
            }
        };
        if (const auto* kernel = actionOf<program::Kernel>(program, step)) {
            kernel->forEachWeightRange(add);
        } else if (const auto* dma = actionOf<program::Dma>(program, step);
                   dma && step.note.purpose == program::DmaPurpose::Weights) {
            add(dma->sourceRegion, {dma->source, dma->source + dma->length});
        }
        return fresh;
    }

private:
    std::map<const Blob*, AddressMap<bool>> m_seen;
};

Bound boundOf(const Layer& layer, Cycles withInstantMemory, const Target& target)
{
    if (layer.cycles <= 0) {
        return Bound::None;
    }
    const int port = layer.portCycles[1] > layer.portCycles[0] ? 1 : 0;
    // Some computing is hidden under the kernel before, so a faster memory can save more than the ports are charged.
    const bool memoryTakesMost = 3 * withInstantMemory < layer.cycles && layer.portCycles[port] > 0;
    // On a tie, it would gain nothing.
    if (layer.computeCycles + 0.5 >= layer.portCycles[port] && !memoryTakesMost) {
        return layer.computeCycles > 0 ? Bound::Compute : Bound::None;
    }
    const MemoryKind kind = target.ports[port].kind;
    return kind == MemoryKind::Sram ? Bound::Sram : kind == MemoryKind::Dram ? Bound::Dram : Bound::Flash;
}

double utilisationOf(std::int64_t macs, Cycles cycles, const Target& target)
{
    const AcceleratorSpec& spec = specOf(target.accelerator);
    // A kernel's first jobs may run within its predecessor's span, so the ratio can pass 1 for a tiny layer.
    return cycles > 0 ? std::min(1.0, static_cast<double>(macs) / (cycles * spec.cores * spec.macsPerCore)) : 0;
}

void addLayerCosts(Analysis& analysis, const program::Program& program, const Target& target, const npu::Timing& timing)
{
    const std::vector<TimeUse> uses = timeUseOf(analysis, program, target, timing);
    WeightLedger ledger;
    IdVector<LayerId, Cycles> withInstantMemory(analysis.layers.size());
    IdVector<LayerId, Bytes> largestStreams(analysis.layers.size());
    for (int i = 0; i < std::ssize(analysis.steps); ++i) {
        const Step& step = analysis.steps[i];
        if (!exists(step.layer)) {
            continue;
        }
        Layer& layer = analysis.layers[step.layer];
        layer.cycles += step.span.size();
        if (doesWork(step) || step.kind == StepKind::Cpu) {
            layer.liveBytes = std::max(layer.liveBytes, analysis.sram().live[i].total());
        } else {
            layer.stallCycles += step.span.size();
        }
        if (step.kind == StepKind::Cpu) {
            continue;
        }
        const npu::CommandTiming& time = timing.segments[step.segment].commands[step.command];
        layer.macCycles += time.macCycles;
        layer.outputCycles += time.outputCycles;
        layer.computeCycles += uses[i].compute;
        withInstantMemory[step.layer] += uses[i].withInstantMemory;
        for (const int port : {0, 1}) {
            layer.portCycles[port] += uses[i].ports[port];
            layer.portBytes[port] += time.portBytes[port];
        }
        layer.weightBytes += ledger.charge(program, step);
        if (const auto* kernel = actionOf<program::Kernel>(program, step)) {
            layer.sharing = std::max(layer.sharing, step.note.sharing);
            if (kernel->weights.bytes() > largestStreams[step.layer]) {
                largestStreams[step.layer] = kernel->weights.bytes();
                layer.weightCoding = kernel->weightCoding;
            }
        }
    }
    for (const LayerId id : analysis.layers.ids()) {
        analysis.layers[id].bound = boundOf(analysis.layers[id], withInstantMemory[id], target);
    }
}

void addMacs(Analysis& analysis, const program::Program& program, const Model& model, const Target& target)
{
    for (const int index : analysis.lanes.kernels) {
        const Step& step = analysis.steps[index];
        const program::Kernel& kernel = *actionOf<program::Kernel>(program, step);
        // A product of two computed matrices is made by MUL kernels, and summed by the MACs.
        const bool sumsProducts = !analysis.isInferred && kernel.arithmetic.kind == program::KernelKind::ReduceSum;
        if (exists(step.layer)) {
            analysis.layers[step.layer].performedMacs += sumsProducts ? kernel.ifmSize().elements() : macsOf(kernel);
        }
    }
    std::int64_t allUseful = 0;
    for (Layer& layer : analysis.layers) {
        if (layer.placement == Placement::Npu || layer.placement == Placement::Fused) {
            layer.macs = analysis.isInferred ? layer.performedMacs : macsOf(model, model.operators[layer.op]);
        }
        // Zeros that a rewrite adds are of no use, and products that it leaves out keep no MAC busy.
        const std::int64_t useful = std::min(layer.macs, layer.performedMacs);
        layer.macUtilisation = utilisationOf(useful, layer.cycles, target);
        analysis.totals.macs += layer.macs;
        allUseful += useful;
    }
    analysis.totals.macUtilisation = utilisationOf(allUseful, analysis.cycles, target);
}

void addFlash(Totals& totals, const program::Program& program, const Model& model)
{
    const ModelSize size = modelSizeOf(program, model);
    totals.constantBytes = size.constantBytes;
    totals.streamBytes = size.streamBytes;
    totals.cpuConstantBytes = size.cpuConstantBytes;
    totals.flashBytes = size.total();
    totals.npuRegions = static_cast<int>(std::ranges::count_if(program.segments, [](const program::Segment& segment) {
        return !segment.onCpu() && !segment.commands.empty();
    }));
}

void addPortCycles(Totals& totals, const Target& target, const npu::Timing& timing)
{
    for (const npu::SegmentTiming& segment : timing.segments) {
        for (const npu::CommandTiming& command : segment.commands) {
            totals.portCycles[0] += command.portCycles[0];
            totals.portCycles[1] += command.portCycles[1];
        }
    }
    totals.portCycles[target.constantsPort] += npu::makeNpu(target)
                                                   ->buses()
                                                   .reads(program::constantsRegion)
                                                   .stream(static_cast<double>(totals.streamBytes))
                                                   .wire;
}

} // namespace

void addCosts(Analysis& analysis, const program::Program& program, const Model& model, const Target& target,
              const npu::Timing& timing)
{
    addLayerCosts(analysis, program, target, timing);
    addMacs(analysis, program, model, target);

    Totals& totals = analysis.totals;
    totals.sramBytes = analysis.sram().size;
    totals.arenaBytes = program.arenaBytes;
    totals.cacheBytes = analysis.memories.size() > 1 ? program.cacheBytes : 0;
    addFlash(totals, program, model);
    totals.clockHz = target.clockHz;
    totals.seconds = analysis.secondsOf(analysis.cycles);
    totals.portBytes = timing.portBytes;
    for (const Layer& layer : analysis.layers) {
        totals.stallCycles += layer.stallCycles;
        totals.computeCycles += layer.computeCycles;
    }
    addPortCycles(totals, target, timing);

    const StepLanes& lanes = analysis.lanes;
    totals.cpuOperators = static_cast<int>(lanes.cpu.size());
    totals.npuOperators = analysis.layers.count() - totals.cpuOperators;
    totals.kernels = static_cast<int>(lanes.kernels.size());
    totals.waits = static_cast<int>(lanes.waits.size());
    for (const int step : lanes.dmas) {
        ++(analysis.steps[step].kind == StepKind::Nop ? totals.nops : totals.dmas);
    }
}

} // namespace weir::analyse
