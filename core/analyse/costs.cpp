#include "analyse/address_map.h"
#include "analyse/stages.h"

#include <set>

namespace weir::analyse {
namespace {

std::int64_t macsOf(const isa::Kernel& kernel)
{
    const isa::KernelKind kind = kernel.arithmetic.kind;
    if (!isa::hasWeights(kind)) {
        return 0;
    }
    const std::int64_t taps = kernel.window.y.taps * kernel.window.x.taps;
    return kernel.size.elements() * taps * (isa::sumsOverDepth(kind) ? kernel.ifmDepth : 1);
}

/// Charges each byte of weights to the first layer that reads it.
class WeightLedger {
public:
    Bytes charge(const isa::Program& program, const Step& step)
    {
        AddressMap<bool>& seen = m_seen[program.segments[step.segment].constants.get()];
        Bytes fresh = 0;
        const auto add = [&](int region, ByteRange range) {
            if (region == isa::constantsRegion && !range.empty()) {
                Bytes unseen = range.size();
                seen.visit(range, [&](ByteRange part, bool) { unseen -= part.size(); });
                if (unseen > 0) {
                    seen.assign(range, true);
                }
                fresh += unseen;
            }
        };
        if (const auto* kernel = actionOf<isa::Kernel>(program, step);
            kernel && isa::hasWeights(kernel->arithmetic.kind)) {
            for (const isa::CoreRanges* ranges : {&kernel->weights, &kernel->scales}) {
                add(ranges->region, ranges->cores[0]);
                add(ranges->region, ranges->cores[1]);
            }
        } else if (const auto* dma = actionOf<isa::Dma>(program, step);
                   dma && step.note.purpose == isa::DmaPurpose::Weights) {
            add(dma->sourceRegion, {dma->source, dma->source + dma->length});
        }
        return fresh;
    }

private:
    std::map<const Blob*, AddressMap<bool>> m_seen;
};

Bound boundOf(const Layer& layer, const Target& target)
{
    const int port = layer.portCycles[1] > layer.portCycles[0] ? 1 : 0;
    if (layer.computeCycles >= layer.portCycles[port]) {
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

void addLayerCosts(Analysis& analysis, const isa::Program& program, const Target& target, const npu::Timing& timing)
{
    WeightLedger ledger;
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
        layer.computeCycles += std::max(time.macCycles, time.outputCycles);
        for (const int port : {0, 1}) {
            layer.portCycles[port] += time.portCycles[port];
            layer.portBytes[port] += time.portBytes[port];
        }
        layer.weightBytes += ledger.charge(program, step);
        if (const auto* kernel = actionOf<isa::Kernel>(program, step)) {
            layer.macs += macsOf(*kernel);
            layer.sharing = std::max(layer.sharing, step.note.sharing);
        }
    }
    for (Layer& layer : analysis.layers) {
        layer.bound = boundOf(layer, target);
        layer.macUtilisation = utilisationOf(layer.macs, layer.cycles, target);
    }
}

void addFlash(Totals& totals, const isa::Program& program, const Model& model)
{
    std::set<const Blob*> counted;
    const auto freshBytes = [&](const SharedBlob& blob) {
        return blob && counted.insert(blob.get()).second ? std::ssize(*blob) : 0;
    };
    for (const isa::Segment& segment : program.segments) {
        if (segment.onCpu()) {
            for (const TensorId input : model.operators[segment.cpuOperator].inputs) {
                totals.cpuConstantBytes += model.tensors.has(input) ? freshBytes(model.tensors[input].data) : 0;
            }
        } else {
            totals.constantBytes += freshBytes(segment.constants);
            totals.streamBytes += std::ssize(segment.words) * Bytes{sizeof(std::uint32_t)};
            totals.npuRegions += segment.commands.empty() ? 0 : 1;
        }
    }
    for (const Subgraph& callee : model.callees) {
        for (const Tensor& tensor : callee.tensors) {
            totals.cpuConstantBytes += freshBytes(tensor.data);
        }
    }
    totals.flashBytes = totals.constantBytes + totals.streamBytes + totals.cpuConstantBytes;
}

} // namespace

void addCosts(Analysis& analysis, const isa::Program& program, const Model& model, const Target& target,
              const npu::Timing& timing)
{
    addLayerCosts(analysis, program, target, timing);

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
        totals.macs += layer.macs;
    }
    totals.macUtilisation = utilisationOf(totals.macs, analysis.cycles, target);

    const Lanes& lanes = analysis.lanes;
    totals.cpuOperators = static_cast<int>(lanes.cpu.size());
    totals.npuOperators = analysis.layers.count() - totals.cpuOperators;
    totals.kernels = static_cast<int>(lanes.kernels.size());
    totals.waits = static_cast<int>(lanes.waits.size());
    for (const int step : lanes.dmas) {
        ++(analysis.steps[step].kind == StepKind::Nop ? totals.nops : totals.dmas);
    }
}

} // namespace weir::analyse
