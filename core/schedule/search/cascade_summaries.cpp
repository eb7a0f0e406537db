#include "schedule/search/cascade_summaries.h"

#include "schedule/tuning.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace weir::schedule {
namespace {

bool isHeldWhole(const Workload& workload, const Run& run, const Spills& spills, std::size_t buffer, int node)
{
    return !spills[buffer] && workload.storages[run.buffers[buffer]].liveRange.contains(node);
}

/// The SRAM that a run's tensors would take during one of its nodes, if they were whole.
Bytes wholeBytesAt(const Workload& workload, const Run& run, const Spills& spills, int node)
{
    Bytes bytes = 0;
    for (std::size_t buffer = 0; buffer < run.buffers.size(); ++buffer) {
        bytes += isHeldWhole(workload, run, spills, buffer, node) ? workload.storages[run.buffers[buffer]].bytes : 0;
    }
    return bytes;
}

Bytes peakWhenWhole(const Workload& workload, const PlacedRun& placed)
{
    const Run& run = *placed.run;
    Bytes peak = 0;
    for (int node = run.nodes.begin; node < run.nodes.end; ++node) {
        peak = std::max(peak, wholeBytesAt(workload, run, *placed.spills, node));
    }
    return peak;
}

/// What would lie in DRAM if the run's tensors were whole: what does now, and then the largest until the rest fit.
Spills spillsWhenWhole(const Workload& workload, const PlacedRun& placed, Bytes room)
{
    const Run& run = *placed.run;
    Spills spills = *placed.spills;
    std::vector<std::size_t> bySize(run.buffers.size());
    std::iota(bySize.begin(), bySize.end(), 0);
    std::ranges::stable_sort(bySize, std::greater(),
                             [&](std::size_t buffer) { return workload.storages[run.buffers[buffer]].bytes; });
    for (int node = run.nodes.begin; node < run.nodes.end; ++node) {
        for (const std::size_t buffer : bySize) {
            if (isHeldWhole(workload, run, spills, buffer, node) && wholeBytesAt(workload, run, spills, node) > room) {
                spills[buffer] = true;
            }
        }
    }
    return spills;
}

/// Where each stripe waits for its weights from flash, their true size counts, and not the search's estimate.
Cycles stripedCycles(const Schedule& schedule, const NodeCosts& costs, int node, const NodeChoice& choice)
{
    const weights::SharedEncoding& encoding = schedule.nodes[node].encoding;
    const NodeDuration& duration = choice.duration;
    if (!encoding || choice.weightBuffers > 0 || duration.slowPort * tuning::memoryBoundSlowdown < duration.cycles) {
        return duration.cycles;
    }
    const auto bytes = static_cast<double>(encoding->sliceBytes({0, schedule.workload->nodes[node].depth()}));
    return duration.cycles + duration.slowPort * (bytes / static_cast<double>(costs.weightBytes(node)) - 1);
}

Cycles cyclesAdded(const Schedule& schedule, const NodeCosts& costs, const PlacedRun& placed)
{
    const Workload& workload = *schedule.workload;
    const Bytes sramBytes = schedule.sramBytes();
    const Run& run = *placed.run;
    // An arena would grow to hold whole tensors, and a cache would not.
    const Bytes room =
        std::max(sramBytes - placed.liveThroughBytes, workload.hasCache() ? 0 : peakWhenWhole(workload, placed));
    const Spills spills = spillsWhenWhole(workload, placed, room);
    const auto isSpilled = [&](const Operand& operand) {
        return exists(operand.storage) && spills[run.indexOfBuffer(operand.storage)];
    };
    Cycles added = 0;
    for (int position = run.nodes.begin; position < run.nodes.end; ++position) {
        const Node& node = workload.nodes[position];
        if (node.kind != NodeKind::Kernel) {
            continue;
        }
        const auto wholeCycles = [&](bool buffered) {
            const std::array spilled = spilledOperandsOf(node, isSpilled);
            const npu::KernelCost& cost =
                costs.plans(position, {node.height(), node.canEmitAsRow, spilled, buffered}).front().cost;
            return cost.steady + cost.latency / 2;
        };
        const NodeChoice& choice = placed.variant->node(position - run.nodes.begin);
        Cycles whole = wholeCycles(choice.weightBuffers > 0);
        // Weights that the cascade has no room for may fit beside whole tensors.
        if (const Bytes weights = costs.weightBytes(position);
            node.hasWeights() && node.weightRule != WeightRule::Direct &&
            wholeBytesAt(workload, run, spills, position) + weights <= room) {
            whole = std::min(whole, std::max(wholeCycles(true), costs.fetchCycles(static_cast<double>(weights))));
        }
        added += stripedCycles(schedule, costs, position, choice) - whole;
    }
    return added;
}

std::string endReason(const Schedule& schedule, const PlacedRun& placed)
{
    const Workload& workload = *schedule.workload;
    const Range nodes = placed.run->nodes;
    if (nodes.end == workload.nodeCount()) {
        return "It reaches the end of the network.";
    }
    const Node& next = workload.nodes[nodes.end];
    const std::vector<OperatorId>& operators = workload.graph->operations[next.operation].operators;
    const std::string name = operators.empty() ? "The next operation" : fmt::format("#{}", indexOf(operators.front()));
    switch (barrierAfter(workload, nodes)) {
    case Barrier::Disabled: return "Cascades are switched off.";
    case Barrier::Pin: return "A constraint ends it here.";
    case Barrier::Cpu: return name + " runs on the CPU, which needs whole tensors.";
    case Barrier::Copy: return name + " copies a whole tensor.";
    case Barrier::Fork: return "The network branches here, and cascades across forks are switched off.";
    case Barrier::Overwrite: return name + " overwrites a tensor that this cascade reads.";
    case Barrier::Length: return fmt::format("It has {} operations, the most that are tried.", tuning::longestRun);
    case Barrier::None: break;
    }
    const StorageId result = workload.nodes[nodes.end - 1].output.storage;
    const Storage& output = workload.storages[result];
    if (output.isOutput) {
        return "Its result is a model output, which must be whole.";
    }
    if (next.kind == NodeKind::Kernel && !next.canStripe) {
        return name + " needs all of its input at once.";
    }
    if (!output.canRoll) {
        return "Its result is read in another shape, or past a CPU operator.";
    }
    if (schedule.locations[result].region != workload.fastRegion()) {
        return fmt::format("Its result ({}) goes to DRAM, since no longer cascade that fits the cache looked faster.",
                           formatBytes(output.bytes));
    }
    return fmt::format("Its result ({}) fits in SRAM whole, so a longer cascade is not needed.",
                       formatBytes(output.bytes));
}

} // namespace

std::vector<CascadeSummary> summariseCascades(const Schedule& schedule, const NodeCosts& costs, const PlacedPath& path)
{
    const Workload& workload = *schedule.workload;
    std::vector<CascadeSummary> cascades;
    for (const PlacedRun& placed : path.runs) {
        const StripedRun& striped = *placed.variant->striped;
        const Range nodes = placed.run->nodes;
        if (nodes.size() > 1 || striped.stripeCount() > 1) {
            cascades.push_back({nodes, striped.striping().bottomUp, striped.striping().lastNodeFirst,
                                peakWhenWhole(workload, placed) - placed.variant->liveTensorBytes,
                                cyclesAdded(schedule, costs, placed), endReason(schedule, placed)});
        }
    }
    return cascades;
}

} // namespace weir::schedule
