// Blocks are chosen by their steady rate, but a very short program is mostly the filling and draining of the pipeline,
// which estimates miss. So each kernel takes a nearby setup for as long as the whole program gets faster, and then
// neighbours that do not depend on each other change places. The shortest programs start afresh in each other mode.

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
        improveSetups();
        std::vector<ScheduleStep>& steps = m_schedule.steps;
        for (std::size_t second = 1; second < steps.size(); ++second) {
            std::size_t index = second;
            while (index > 0 && maySwap(steps[index - 1], steps[index]) &&
                   swapIfFaster(steps[index - 1], steps[index])) {
                --index;
            }
        }
    }

private:
    void improveSetups()
    {
        for (int position = 0; position < m_workload.nodeCount(); ++position) {
            if (m_workload.nodes[position].kind == NodeKind::Kernel) {
                descend(position);
                if (m_schedule.steps.size() <= tuning::stepsInShortestProgram) {
                    descendInOtherModes(position);
                }
            }
        }
    }

    /// In the shortest programs, each takes the setup that suits its new place.
    bool swapIfFaster(ScheduleStep& first, ScheduleStep& second)
    {
        const std::vector<ScheduledNode> nodes = m_schedule.nodes;
        std::swap(first, second);
        const ProgramCost before = std::exchange(m_cost, m_measure(m_schedule));
        if (m_schedule.steps.size() <= tuning::stepsToTimeSetupsInEachOrder) {
            descend(first.node);
            descend(second.node);
        }
        if (m_cost.cycles < before.cycles) {
            return true;
        }
        std::swap(first, second);
        m_schedule.nodes = nodes;
        m_cost = before;
        return false;
    }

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

    [[nodiscard]] std::vector<ScheduledNode> neighboursOf(int position) const
    {
        const Node& node = m_workload.nodes[position];
        const ScheduledNode& own = m_schedule.nodes[position];
        const OutputBox all = {{0, node.height()}, {0, node.depth()}};
        std::vector<ScheduledNode> neighbours;
        for (const npu::KernelSetup& nearby :
             m_workload.npu->nearbySetups(own.setup, kernelFor(m_workload, node, 0, all, own.emittedAsRow, {}))) {
            if (!node.hasWeights() || nearby.weightFormat() == own.setup.weightFormat()) {
                neighbours.push_back({nearby, own.emittedAsRow, own.encoding});
            } else if (mayChangeWeights(position)) {
                neighbours.push_back({nearby, own.emittedAsRow,
                                      encodingOf(m_workload, position, nearby.weightFormat(), m_weightCache, m_task)});
            }
        }
        return neighbours;
    }

    /// Takes the fastest nearby setup, for as long as one is faster.
    void descend(int position, bool keepsMode = false)
    {
        ScheduledNode& scheduled = m_schedule.nodes[position];
        for (Cycles before = std::numeric_limits<Cycles>::infinity(); m_cost.cycles < before;) {
            before = m_cost.cycles;
            ScheduledNode best = scheduled;
            for (const ScheduledNode& neighbour : neighboursOf(position)) {
                if (!keepsMode || neighbour.setup.mode == best.setup.mode) {
                    scheduled = neighbour;
                    best = isFasterNow() ? scheduled : best;
                }
            }
            scheduled = best;
        }
    }

    /// Another mode may win only with a block of its own.
    void descendInOtherModes(int position)
    {
        ScheduledNode& scheduled = m_schedule.nodes[position];
        const int mode = scheduled.setup.mode;
        for (const ScheduledNode& start : neighboursOf(position)) {
            if (start.setup.mode != mode) {
                const ScheduledNode best = std::exchange(scheduled, start);
                const ProgramCost least = std::exchange(m_cost, m_measure(m_schedule));
                descend(position, true);
                if (least.cycles <= m_cost.cycles) {
                    scheduled = best;
                    m_cost = least;
                }
            }
        }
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

bool isWorthTimingChoices(const MeasuredSchedule& measured, bool isAtAmpleLimit)
{
    const std::size_t steps = measured.schedule.steps.size();
    const std::size_t stepsIfBrief = isAtAmpleLimit ? tuning::stepsInBriefNetwork : tuning::stepsInShortestProgram;
    return (steps <= stepsIfBrief && measured.cost.cycles <= tuning::cyclesInBriefNetwork) ||
           (steps <= tuning::stepsInShortProgram && measured.cost.cycles <= tuning::cyclesInShortProgram);
}

void takeTimedChoices(MeasuredSchedule& measured, const Measure& measure, weights::Cache& weightCache, const Task& task)
{
    ChoiceTimer(measured, measure, weightCache, task).run();
}

} // namespace weir::schedule
