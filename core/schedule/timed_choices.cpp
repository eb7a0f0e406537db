// Blocks are chosen by their steady rate, but a very short program is mostly the filling and draining of the pipeline,
// which estimates miss. So each kernel takes a nearby setup for as long as the whole program gets faster, and then
// neighbours that do not depend on each other change places.

#include "schedule/timed_choices.h"

#include "schedule/tuning.h"
#include "schedule/variants/encodings.h"

#include <algorithm>

namespace weir::schedule {
namespace {

class ChoiceTimer {
public:
    ChoiceTimer(MeasuredSchedule& measured, const Measure& measure, weights::Cache& weightCache, const Task& task)
        : m_schedule(measured.schedule), m_workload(*m_schedule.workload), m_cost(measured.cost), m_measure(measure),
          m_weightCache(weightCache), m_task(task)
    {
    }

    void run()
    {
        for (int position = 0; position < m_workload.nodeCount();) {
            position += improveSetup(position) ? 0 : 1;
        }
        std::vector<ScheduleStep>& steps = m_schedule.steps;
        for (std::size_t second = 1; second < steps.size(); ++second) {
            for (std::size_t index = second; index > 0 && maySwap(steps[index - 1], steps[index]); --index) {
                std::swap(steps[index - 1], steps[index]);
                if (!isFasterNow()) {
                    std::swap(steps[index - 1], steps[index]);
                    break;
                }
            }
        }
    }

private:
    /// If it is, that becomes the cost to beat.
    bool isFasterNow()
    {
        const ProgramCost cost = m_measure(m_schedule);
        const bool isFaster = cost.cycles < m_cost.cycles;
        m_cost = isFaster ? cost : m_cost;
        return isFaster;
    }

    /// Other streams would not fit the same buffer, nor serve the nodes that share these.
    [[nodiscard]] bool mayChangeWeights(int position) const
    {
        return std::ranges::count(m_schedule.nodes, m_schedule.nodes[position].encoding, &ScheduledNode::encoding) ==
                   1 &&
               std::ranges::count(m_schedule.loads, position, &WeightLoad::node) == 0;
    }

    /// False if no nearby setup is faster.
    bool improveSetup(int position)
    {
        const Node& node = m_workload.nodes[position];
        if (node.kind != NodeKind::Kernel) {
            return false;
        }
        ScheduledNode& scheduled = m_schedule.nodes[position];
        const ScheduledNode first = scheduled;
        const bool mayEncode = node.hasWeights() && mayChangeWeights(position);
        const OutputBox all = {{0, node.height()}, {0, node.depth()}};
        const Cycles before = m_cost.cycles;
        ScheduledNode best = first;
        for (const npu::KernelSetup& nearby :
             m_workload.npu->nearbySetups(first.setup, kernelFor(m_workload, node, 0, all, first.emittedAsRow, {}))) {
            scheduled = {nearby, first.emittedAsRow, first.encoding};
            if (node.hasWeights() && nearby.weightFormat() != first.setup.weightFormat()) {
                if (!mayEncode) {
                    continue;
                }
                scheduled.encoding = encodingOf(m_workload, position, nearby.weightFormat(), m_weightCache, m_task);
            }
            best = isFasterNow() ? scheduled : best;
        }
        scheduled = best;
        return m_cost.cycles < before;
    }

    [[nodiscard]] bool sharesBytes(StorageId a, StorageId b) const
    {
        const auto bytesOf = [&](StorageId storage) {
            const Bytes address = m_schedule.locations[storage].address;
            return ByteRange{address, address + m_workload.storages[storage].bytes};
        };
        return m_schedule.locations[a].region == m_schedule.locations[b].region && bytesOf(a).overlaps(bytesOf(b));
    }

    /// Parts of one value are each written once, so their order is free.
    [[nodiscard]] bool writesWhatOtherUses(const Node& writer, const Node& other) const
    {
        const auto isOverwritten = [&](const Operand& operand) {
            return exists(operand.storage) && sharesBytes(writer.output.storage, operand.storage);
        };
        const bool writesOtherPart =
            writer.output.view.value == other.output.view.value && !m_workload.storages[writer.output.storage].isState;
        return std::ranges::any_of(other.inputs, isOverwritten) || (!writesOtherPart && isOverwritten(other.output));
    }

    /// Only whole kernels, outside cascades, while no weights take bytes that either might use.
    [[nodiscard]] bool maySwap(const ScheduleStep& first, const ScheduleStep& second) const
    {
        const Node& a = m_workload.nodes[first.node];
        const Node& b = m_workload.nodes[second.node];
        return m_schedule.loads.empty() && m_schedule.cascades.empty() && a.kind == NodeKind::Kernel &&
               b.kind == NodeKind::Kernel && first.node != second.node && !writesWhatOtherUses(a, b) &&
               !writesWhatOtherUses(b, a);
    }

    Schedule& m_schedule;
    const Workload& m_workload;
    ProgramCost& m_cost;
    const Measure& m_measure;
    weights::Cache& m_weightCache;
    const Task& m_task;
};

} // namespace

MeasuredSchedule withTimedChoices(MeasuredSchedule measured, const Measure& measure, weights::Cache& weightCache,
                                  const Task& task)
{
    const std::size_t steps = measured.schedule.steps.size();
    const Cycles longest =
        steps <= tuning::stepsInShortestProgram ? tuning::cyclesInBriefNetwork : tuning::cyclesInShortProgram;
    if (steps <= tuning::stepsInShortProgram && measured.cost.cycles <= longest) {
        ChoiceTimer(measured, measure, weightCache, task).run();
    }
    return measured;
}

} // namespace weir::schedule
