// The cost of a run, in closed form. A node's time is its plan's steady time for each stripe, plus the stalls between
// kernels. The run takes the longer of its nodes' time and the slow port's, with small charges for flash and for loads
// that cannot be hidden.
//
// Each use of SRAM for weights is a cost of its own. A lone, whole kernel may read them from flash, load them all, or
// stream depth slices through one buffer or two. In stripes, nodes get their weights buffered one by one, in the order
// of cycles saved for each byte.

#include "schedule/variants/run_cost.h"

#include "schedule/tuning.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace weir::schedule {
namespace {

/// A node's share of a candidate's cost.
struct NodeTime {
    const npu::KernelPlan* plan = nullptr;
    Cycles cycles = 0;
    Cycles engines = 0;
    Cycles slowPort = 0;
    Cycles unstalled = 0;
};

class RunCostModel {
public:
    RunCostModel(const Workload& workload, const NodeCosts& costs, const Candidate& candidate)
        : m_workload(workload), m_costs(costs), m_candidate(candidate), m_first(candidate.run.nodes.begin),
          m_count(candidate.run.nodes.size())
    {
        m_entries.reserve(m_count);
        for (int index = 0; index < m_count; ++index) {
            Entry& entry = m_entries.emplace_back();
            if (node(index).kind == NodeKind::Kernel) {
                entry.context = contextOf(index);
                entry.plans[0] = entry.plans[1] = &costs.plans(m_first + index, entry.context);
                if (mayBuffer(index)) {
                    StripeContext buffered = entry.context;
                    buffered.buffered = true;
                    entry.plans[1] = &costs.plans(m_first + index, buffered);
                }
            }
        }
    }

    std::vector<RunCost> run()
    {
        if (m_count == 1 && node(0).kind != NodeKind::Kernel) {
            const Cycles cycles = node(0).kind == NodeKind::Copy ? copyCycles() : 0;
            return {{.nodes = {{.cycles = cycles, .cyclesIfBuffered = cycles}}, .cost = cycles}};
        }
        return m_count == 1 && m_candidate.counts[0].stripes == 1 ? costWhole() : costStriped();
    }

private:
    struct Entry {
        StripeContext context;
        std::array<const std::vector<npu::KernelPlan>*, 2> plans{}; ///< Direct, then buffered.
    };

    /// Both ways of running each node, under one partition of the NPU's buffer.
    using Times = std::vector<std::array<NodeTime, 2>>;

    [[nodiscard]] const Node& node(int index) const { return m_workload.nodes[m_first + index]; }
    [[nodiscard]] bool mayBuffer(int index) const
    {
        return node(index).hasWeights() && node(index).weightRule != WeightRule::Direct;
    }

    [[nodiscard]] StripeContext contextOf(int index) const
    {
        const Node& kernel = node(index);
        StripeContext context = {.rows = m_candidate.counts[index].tallest, .emittedAsRow = kernel.canEmitAsRow};
        for (std::size_t role = 0; role < context.spilled.size(); ++role) {
            const int buffer = m_candidate.run.indexOfBuffer((role < 2 ? kernel.inputs[role] : kernel.output).storage);
            if (buffer >= 0) {
                context.spilled[role] = m_candidate.spills[buffer];
                context.emittedAsRow &= m_candidate.slots[buffer] == 0; // Only rows can wrap.
            }
        }
        return context;
    }

    [[nodiscard]] Cycles copyCycles() const
    {
        const bool anySpilled =
            std::find(m_candidate.spills.begin(), m_candidate.spills.end(), true) != m_candidate.spills.end();
        const npu::Channel& channel =
            m_costs.buses().reads(anySpilled ? program::arenaRegion : m_workload.fastRegion());
        return channel.run(m_workload.storages[node(0).touched.back()].bytes).time + 2 * channel.latency();
    }

    [[nodiscard]] int wordsPerStripe() const
    {
        return m_count > 1 ? m_costs.words().otherKernel : m_costs.words().nextStripe;
    }

    [[nodiscard]] NodeTime timeOf(int index, const npu::KernelPlan& plan) const
    {
        const StripeCount& count = m_candidate.counts[index];
        const npu::KernelCost& cost = plan.cost;
        const double fullStripes = static_cast<double>(count.rows) / count.tallest;
        // A short stripe does less work, but reads its weights all the same.
        const double shortShare = cost.steady > tuning::memoryBoundSlowdown * cost.engines
                                      ? tuning::shortStripeIfMemoryBound
                                      : tuning::shortStripeIfComputeBound;
        const double stripes = fullStripes + shortShare * (count.stripes - fullStripes);
        const double stalls = tuning::stallPerNode + tuning::stallPerStripe * count.stripes +
                              tuning::stallAfterProducer * count.afterProducer *
                                  std::min(1.0, tuning::blocksThatAwaitProducer / cost.positions);
        const Cycles reading = count.stripes * wordsPerStripe() * m_costs.buses().wordCycles();
        Cycles cycles = stripes * cost.steady + stalls * cost.latency;
        if (count.stripes > 1) {
            // Two kernels are in flight at most, so each must be filled and drained in the time of two.
            cycles = std::max({cycles, reading, (stripes * cost.steady + count.stripes * cost.latency) / 2});
        }
        if (m_count > 1) {
            cycles += count.stripes * plan.stallInCascade;
        }
        return {&plan, cycles, stripes * cost.engines, stripes * m_costs.slowPortCycles(cost),
                fullStripes * cost.steady};
    }

    [[nodiscard]] NodeChoice choiceOf(int index, const NodeTime& time, const NodeTime& ifBuffered) const
    {
        return {.plan = time.plan,
                .emittedAsRow = m_entries[index].context.emittedAsRow,
                .cycles = time.cycles,
                .slowPortCycles = time.slowPort,
                .cyclesIfBuffered = std::min(time.cycles, ifBuffered.cycles),
                .slowPortIfBuffered = ifBuffered.slowPort,
                .idealCycles = std::min(time.unstalled, ifBuffered.unstalled)};
    }

    [[nodiscard]] std::vector<RunCost> costWhole() const
    {
        std::vector<RunCost> runCosts;
        const std::vector<npu::KernelPlan>& buffered = *m_entries[0].plans[1];
        if (node(0).weightRule != WeightRule::Buffered || !mayBuffer(0)) {
            const NodeTime direct = timeOf(0, m_entries[0].plans[0]->front());
            runCosts.push_back(
                {.nodes = {choiceOf(0, direct, timeOf(0, buffered.front()))},
                 .cost = direct.cycles + tuning::slackWorth * std::min(direct.engines, direct.slowPort)});
        }
        int shallowest = std::numeric_limits<int>::max();
        for (const npu::KernelPlan& plan : buffered) {
            // A slower block is of use only if it allows smaller slices.
            if (mayBuffer(0) && plan.setup.block.depth < shallowest) {
                shallowest = plan.setup.block.depth;
                addStreamed(timeOf(0, plan), runCosts);
            }
        }
        return runCosts;
    }

    void addStreamed(const NodeTime& time, std::vector<RunCost>& runCosts) const
    {
        const int depth = node(0).depth();
        const Bytes bytes = m_costs.weightBytes(m_first);
        const Cycles fetch = m_costs.fetchCycles(static_cast<double>(bytes)) + time.slowPort;
        const Cycles overhead = m_costs.sliceOverhead();
        const auto offer = [&](int buffers, int sliceDepth, int slices, Cycles cycles) {
            NodeChoice choice = choiceOf(0, time, time);
            choice.weightBuffers = buffers;
            choice.sliceDepth = sliceDepth;
            const Cycles flash = tuning::flashByteWorth * 4 * m_costs.words().depthSlice * (slices - 0.5);
            // With two buffers, one is free for the first slice while the layer before reads its last.
            const Bytes firstLoad = buffers == 1 && sliceDepth == depth ? bytes / slices : 0;
            runCosts.push_back({{choice},
                                std::min(bytes, bytes * sliceDepth * buffers / depth),
                                cycles + flash,
                                latePenalty(firstLoad) * (slices == 1 ? tuning::unslicedLateness : 1),
                                spareBytesFor(firstLoad)});
        };
        const auto overlapped = [&](int slices) {
            return std::max(time.cycles + fetch / slices * (tuning::exposedLoad - tuning::slackWorth),
                            fetch + slices * overhead) +
                   tuning::slackWorth * std::min(time.cycles, fetch);
        };

        const int least =
            m_costs.sharesFilter(m_first) ? depth : roundUp(time.plan->setup.block.depth, program::brickDepth);
        const int mostSlices = ceilDiv(depth, least);
        const int idealSlices = static_cast<int>(std::sqrt(std::min(time.cycles, fetch) / (2 * overhead)));
        const int slicesWhenWhole = std::clamp(idealSlices, 1, mostSlices);
        offer(1, depth, slicesWhenWhole, overlapped(slicesWhenWhole));
        for (int sliceDepth = least; 2 * sliceDepth < depth; sliceDepth *= 2) {
            const int slices = ceilDiv(depth, sliceDepth);
            offer(2, sliceDepth, slices, overlapped(slices));
        }
        if (least < depth) {
            offer(1, least, mostSlices, time.cycles + fetch + mostSlices * (overhead + time.plan->cost.latency));
        }
    }

    /// The fastest of a node's plans among kernels that share a partition. One that cannot share it stalls.
    [[nodiscard]] NodeTime bestUnder(int index, const std::vector<npu::KernelPlan>& plans,
                                     std::optional<int> partition) const
    {
        NodeTime best;
        std::size_t timed = 0;
        for (const npu::KernelPlan& plan : plans) {
            const bool sharesPartition = !partition || plan.partitions.empty() || plan.partitions.contains(*partition);
            if (sharesPartition || &plan == &plans.front()) {
                NodeTime time = timeOf(index, plan);
                time.cycles += sharesPartition ? 0
                                               : tuning::stallForOwnPartition * m_candidate.counts[index].stripes *
                                                     plan.cost.latency;
                best = best.plan == nullptr || time.cycles < best.cycles ? time : best;
                if (++timed == tuning::mostPlansToTime) {
                    break;
                }
            }
        }
        return best;
    }

    [[nodiscard]] std::vector<Times> timesByPartition() const
    {
        std::set<std::optional<int>> partitions;
        for (int index = 0; index < m_count && m_count > 1 && m_workload.settings.allows(Technique::SharedShram);
             ++index) {
            const auto* buffered = m_entries[index].plans[1];
            if (buffered != nullptr && !buffered->front().partitions.empty()) {
                partitions.insert(buffered->front().partitions.end - 1);
            }
        }
        if (partitions.empty()) {
            partitions.insert(std::nullopt);
        }
        std::vector<Times> all;
        for (const std::optional<int> partition : partitions) {
            Times& times = all.emplace_back(m_count);
            for (int index = 0; index < m_count; ++index) {
                if (const auto& plans = m_entries[index].plans; plans[0] != nullptr) {
                    times[index][0] = bestUnder(index, *plans[0], partition);
                    times[index][1] = mayBuffer(index) ? bestUnder(index, *plans[1], partition) : times[index][0];
                }
            }
        }
        return all;
    }

    /// The parts of a cost that add up over nodes.
    struct Totals {
        Cycles cycles = 0;
        Cycles engines = 0;
        Cycles slowPort = 0;
        Cycles extra = 0;

        [[nodiscard]] Cycles cost() const
        {
            return std::max(cycles, slowPort) + tuning::slackWorth * std::min(engines, slowPort) + extra;
        }
    };

    void addTo(Totals& totals, const Times& times, int index, bool buffered, double sign = 1) const
    {
        const NodeTime& time = times[index][buffered ? 1 : 0];
        const double commandBytes = 4.0 * wordsPerStripe() * std::max(m_candidate.counts[index].stripes - 1, 0);
        const Cycles load = buffered ? loadCycles(index) : 0;
        totals.cycles += sign * time.cycles;
        totals.engines += sign * time.engines;
        totals.slowPort += sign * (time.slowPort + (time.slowPort > 0 ? m_costs.fetchCycles(commandBytes) : 0) + load);
        totals.extra +=
            sign * (tuning::flashByteWorth * commandBytes + (tuning::exposedLoad - tuning::slackWorth) * load);
    }

    /// A load starts early if it fits beside the weights of the layer before, whose tensors are much like these.
    [[nodiscard]] Bytes spareBytesFor(Bytes firstLoad) const
    {
        const Bytes before = m_first > 0 ? m_costs.weightBytes(m_first - 1) : 0;
        return m_count > 1 ? firstLoad : std::clamp(before, firstLoad / tuning::mostPartsOfFirstLoad, firstLoad);
    }

    [[nodiscard]] Cycles latePenalty(Bytes bytes) const
    {
        return (1 - tuning::exposedLoad) * m_costs.fetchCycles(static_cast<double>(bytes));
    }

    [[nodiscard]] Cycles loadCycles(int index) const
    {
        const auto bytes = static_cast<double>(m_costs.weightBytes(m_first + index));
        return m_costs.fetchCycles(bytes) + m_costs.sliceOverhead();
    }

    [[nodiscard]] RunCost costWith(const std::vector<Times>& byPartition, const std::vector<Totals>& totals,
                                   const std::vector<bool>& buffered) const
    {
        const auto cheapest = std::ranges::min_element(totals, {}, &Totals::cost);
        const Times* best = &byPartition[cheapest - totals.begin()];
        RunCost runCost = {.cost = cheapest->cost()};
        runCost.nodes.resize(m_count);
        for (int index = 0; index < m_count; ++index) {
            const std::array<NodeTime, 2>& times = (*best)[index];
            if (times[0].plan != nullptr) {
                runCost.nodes[index] = choiceOf(index, times[buffered[index] ? 1 : 0], times[1]);
            }
            if (buffered[index]) {
                runCost.nodes[index].weightBuffers = 1;
                runCost.nodes[index].sliceDepth = node(index).depth();
                runCost.weightBytes += m_costs.weightBytes(m_first + index);
            }
        }
        runCost.spareBytesWanted = spareBytesFor(runCost.weightBytes);
        runCost.latePenalty = latePenalty(runCost.weightBytes) * (m_count == 1 ? tuning::unslicedLateness : 1);
        return runCost;
    }

    [[nodiscard]] std::vector<RunCost> costStriped() const
    {
        const std::vector<Times> byPartition = timesByPartition();
        std::vector<bool> buffered(m_count);
        std::vector<std::pair<double, int>> byLoss;
        for (int index = 0; index < m_count; ++index) {
            buffered[index] = mayBuffer(index) && node(index).weightRule == WeightRule::Buffered;
            if (mayBuffer(index) && !buffered[index]) {
                const auto& [direct, fromSram] = byPartition.front()[index];
                const Cycles gain = direct.cycles - fromSram.cycles - tuning::exposedLoad * loadCycles(index) +
                                    tuning::slackWorth * (direct.slowPort - fromSram.slowPort);
                if (gain > 0) {
                    byLoss.emplace_back(-gain / static_cast<double>(m_costs.weightBytes(m_first + index)), index);
                }
            }
        }
        std::sort(byLoss.begin(), byLoss.end());
        std::vector<Totals> totals(byPartition.size());
        for (std::size_t partition = 0; partition < byPartition.size(); ++partition) {
            for (int index = 0; index < m_count; ++index) {
                addTo(totals[partition], byPartition[partition], index, buffered[index]);
            }
        }
        std::vector<RunCost> runCosts;
        runCosts.reserve(byLoss.size() + 1);
        runCosts.push_back(costWith(byPartition, totals, buffered));
        for (const auto& [loss, index] : byLoss) {
            buffered[index] = true;
            for (std::size_t partition = 0; partition < byPartition.size(); ++partition) {
                addTo(totals[partition], byPartition[partition], index, false, -1);
                addTo(totals[partition], byPartition[partition], index, true);
            }
            runCosts.push_back(costWith(byPartition, totals, buffered));
        }
        return runCosts;
    }

    const Workload& m_workload;
    const NodeCosts& m_costs;
    const Candidate& m_candidate;
    int m_first;
    int m_count;
    std::vector<Entry> m_entries;
};

} // namespace

std::vector<StripeCount> countStripes(const Workload& workload, const Run& run, const std::vector<Stripe>& stripes)
{
    std::vector<StripeCount> counts(run.nodes.size());
    graph::ValueId justMade = none<graph::ValueId>;
    for (const Stripe& stripe : stripes) {
        const Node& node = workload.nodes[stripe.node];
        StripeCount& count = counts[stripe.node - run.nodes.begin];
        ++count.stripes;
        count.rows += stripe.rows.size();
        count.tallest = std::max(count.tallest, stripe.rows.size());
        if (exists(justMade) && (node.inputs[0].view.value == justMade || node.inputs[1].view.value == justMade)) {
            ++count.afterProducer;
        }
        justMade = node.output.view.value;
    }
    return counts;
}

std::vector<RunCost> costCandidate(const Workload& workload, const NodeCosts& costs, const Candidate& candidate)
{
    return RunCostModel(workload, costs, candidate).run();
}

} // namespace weir::schedule
