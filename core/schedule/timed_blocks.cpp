// Blocks are chosen by their steady rate, but a very short program is mostly the filling and draining of the pipeline,
// which estimates miss. So each kernel takes a nearby block for as long as the whole program gets faster.

#include "schedule/timed_blocks.h"

#include "schedule/tuning.h"

namespace weir::schedule {
namespace {

std::vector<npu::KernelSetup> nearbySetupsOf(const Schedule& schedule, int position)
{
    const Workload& workload = *schedule.workload;
    const Node& node = workload.nodes[position];
    if (node.kind != NodeKind::Kernel) {
        return {};
    }
    const ScheduledNode& scheduled = schedule.nodes[position];
    const OutputBox all = {{0, node.height()}, {0, node.depth()}};
    return workload.npu->nearbySetups(scheduled.setup, kernelFor(workload, node, 0, all, scheduled.emittedAsRow, {}));
}

/// False if no nearby block is faster.
bool improveBlock(MeasuredSchedule& measured, int position, const Measure& measure)
{
    npu::KernelSetup& setup = measured.schedule.nodes[position].setup;
    npu::KernelSetup best = setup;
    const Cycles before = measured.cost.cycles;
    for (const npu::KernelSetup& nearby : nearbySetupsOf(measured.schedule, position)) {
        setup = nearby;
        if (const ProgramCost cost = measure(measured.schedule); cost.cycles < measured.cost.cycles) {
            best = nearby;
            measured.cost = cost;
        }
    }
    setup = best;
    return measured.cost.cycles < before;
}

} // namespace

MeasuredSchedule withTimedBlocks(MeasuredSchedule measured, const Measure& measure)
{
    if (measured.schedule.steps.size() <= tuning::stepsInShortProgram &&
        measured.cost.cycles <= tuning::cyclesInShortProgram) {
        for (int position = 0; position < measured.schedule.workload->nodeCount();) {
            position += improveBlock(measured, position, measure) ? 0 : 1;
        }
    }
    return measured;
}

} // namespace weir::schedule
