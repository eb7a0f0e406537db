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

namespace weir::schedule {
namespace {

/// A node's share of a candidate's cost.
struct NodeTime {
    const npu::KernelPlan* plan = nullptr;
    Cycles cycles = 0;
    Cycles engines = 0;
    Cycles slowPort = 0;
    Cycles fastPort = 0;
};

class RunCostModel {
public:
    RunCostModel(const Workload& workload, const NodeCosts& costs, const Candidate& candidate)
        : m_workload(workload), m_costs(costs), m_candidate(candidate), m_counts(candidate.striped.counts()),
          m_first(candidate.run.nodes.begin), m_count(candidate.run.nodes.size()),
          m_exposedLoad(costs.isLoadExposed(m_first) ? 1 + tuning::slackWorth : tuning::exposedLoad)
    {
    }

    RunCosts run()
    {
        if (m_count == 1 && node(0).kind != NodeKind::Kernel) {
            const Cycles cycles = node(0).kind == NodeKind::Copy ? copyCycles() : 0;
            addAlone({.duration = {cycles}, .ifBuffered = {cycles}}, {.cost = cycles});
        } else if (m_count == 1 && m_counts[0].stripes == 1) {
            costWhole();
        } else {
            costStriped();
        }
        return std::move(m_result);
    }

private:
    [[nodiscard]] const Node& node(int index) const { return m_workload.nodes[m_first + index]; }
    [[nodiscard]] bool mayBuffer(int index) const
    {
        return node(index).hasWeights() && node(index).weightRule != WeightRule::Direct;
    }

    [[nodiscard]] StripeContext contextOf(int index) const
    {
        const Node& kernel = node(index);
        StripeContext context = {.rows = m_counts[index].tallest, .emittedAsRow = kernel.canEmitAsRow};
        for (int role = 0; role <= kernel.outputRole(); ++role) {
            const int buffer = m_candidate.run.indexOfBuffer(kernel.operand(role).storage);
            if (buffer >= 0) {
                context.spilled[role] = m_candidate.spills[buffer];
                context.emittedAsRow &= m_candidate.striped.slotCounts()[buffer] == 0; // Only rows can wrap.
            }
        }
        return context;
    }

    [[nodiscard]] const std::vector<npu::KernelPlan>& plansOf(int index, StripeContext context, bool buffered) const
    {
        context.buffered = buffered && mayBuffer(index);
        return m_costs.plans(m_first + index, context);
    }

    [[nodiscard]] Cycles copyCycles() const
    {
        const bool anySpilled =
            std::find(m_candidate.spills.begin(), m_candidate.spills.end(), true) != m_candidate.spills.end();
        const npu::Channel& channel =
            m_costs.buses().reads(anySpilled ? program::arenaRegion : m_workload.fastRegion());
        return channel.run(m_workload.storages[node(0).touched.back()].bytes).time + 2 * channel.latency();
    }

    [[nodiscard]] int wordsPerStripe(const npu::KernelPlan& plan) const
    {
        return plan.extraWords + (m_count > 1 ? m_costs.words().otherKernel : m_costs.words().nextStripe);
    }

    [[nodiscard]] Bytes weightBytesOf(int index, const npu::KernelPlan& plan) const
    {
        return m_costs.weightBytes(m_first + index) + plan.extraWeightBytes;
    }

    [[nodiscard]] NodeTime timeOf(int index, const npu::KernelPlan& plan) const
    {
        const StripeCount& count = m_counts[index];
        const npu::KernelCost& cost = plan.cost;
        const double fullStripes = static_cast<double>(count.rows) / count.tallest;
        // A short stripe does less work, but reads its weights all the same.
        const double shortShare = cost.steady > tuning::memoryBoundSlowdown * cost.engines
                                      ? tuning::shortStripeIfMemoryBound
                                      : tuning::shortStripeIfComputeBound;
        const double stripes = fullStripes + shortShare * (count.stripes - fullStripes);
        const double stalls = tuning::stallPerNode + tuning::stallPerStripe * count.stripes;
        const Cycles reading = count.stripes * wordsPerStripe(plan) * m_costs.buses().wordCycles();
        Cycles cycles = stripes * cost.steady + stalls * cost.latency + producerStalls(count, cost);
        if (count.stripes > 1) {
            // Two kernels are in flight at most, so each must be filled and drained in the time of two.
            cycles = std::max({cycles, reading, (stripes * cost.steady + count.stripes * cost.latency) / 2});
        }
        if (m_count > 1) {
            cycles += count.stripes * plan.stallInCascade;
        }
        return {&plan, cycles, stripes * cost.engines, stripes * m_costs.slowPortCycles(cost),
                stripes * cost.ports[m_costs.buses().portOf(m_workload.fastRegion())]};
    }

    static NodeChoice choiceOf(const StripeContext& context, const NodeTime& time, const NodeTime& ifBuffered)
    {
        return {.plan = time.plan,
                .emittedAsRow = context.emittedAsRow,
                .duration = {time.cycles, time.slowPort, time.fastPort},
                .ifBuffered = {std::min(time.cycles, ifBuffered.cycles), ifBuffered.slowPort, ifBuffered.fastPort}};
    }

    void addAlone(const NodeChoice& choice, RunCost cost)
    {
        cost.firstChoice = static_cast<int>(m_result.choices.size());
        m_result.choices.push_back(choice);
        m_result.costs.push_back(cost);
    }

    void costWhole()
    {
        const StripeContext context = contextOf(0);
        const std::vector<npu::KernelPlan>& buffered = plansOf(0, context, true);
        if (node(0).weightRule != WeightRule::Buffered || !mayBuffer(0)) {
            const NodeTime direct = timeOf(0, plansOf(0, context, false).front());
            addAlone(choiceOf(context, direct, timeOf(0, buffered.front())),
                     {.cost = direct.cycles + tuning::slackWorth * std::min(direct.engines, direct.slowPort)});
        }
        int shallowest = std::numeric_limits<int>::max();
        Bytes fewestExtra = 0;
        for (const npu::KernelPlan& plan : buffered) {
            // A slower plan is of use only if it allows smaller slices, or has smaller weights.
            if (mayBuffer(0) && (plan.setup.block.depth < shallowest || plan.extraWeightBytes < fewestExtra)) {
                shallowest = plan.setup.block.depth;
                fewestExtra = plan.extraWeightBytes;
                addStreamed(context, timeOf(0, plan));
            }
        }
    }

    void addStreamed(const StripeContext& context, const NodeTime& time)
    {
        const int depth = node(0).depth();
        const Bytes bytes = weightBytesOf(0, *time.plan);
        const Cycles load = m_costs.dmaCycles(static_cast<double>(bytes));
        const Cycles fetch = std::max(m_costs.fetchCycles(static_cast<double>(bytes)) + time.slowPort, load);
        const Cycles overhead = m_costs.sliceOverhead();
        const Cycles refetch = time.plan->cost.refetch;
        const auto offer = [&](int buffers, int sliceDepth, int slices, Cycles cycles) {
            NodeChoice choice = choiceOf(context, time, time);
            choice.weightBuffers = buffers;
            choice.sliceDepth = sliceDepth;
            const Cycles flash = tuning::flashByteWorth * 4 * m_costs.words().depthSlice * (slices - 0.5);
            // With two buffers, one is free for the first slice while the layer before reads its last.
            const Bytes firstLoad = buffers == 1 && sliceDepth == depth ? bytes / slices : 0;
            addAlone(choice, {.weightBytes = std::min(bytes, bytes * sliceDepth * buffers / depth),
                              .cost = cycles + flash + (slices - 1) * refetch,
                              .latePenalty = latePenalty(firstLoad) * (slices == 1 ? tuning::unslicedLateness : 1),
                              .spareBytesWanted = spareBytesFor(firstLoad)});
        };
        const auto overlapped = [&](int slices) {
            return std::max(time.cycles + load / slices * (m_exposedLoad - tuning::slackWorth),
                            fetch + slices * overhead) +
                   tuning::slackWorth * std::min(time.cycles, fetch);
        };

        const int granule =
            node(0).startsWithThinSlice ? 1 : std::max(time.plan->setup.block.depth, time.plan->leastSliceDepth);
        const int least = m_costs.sharesFilter(m_first) ? depth : roundUp(granule, program::brickDepth);
        const int mostSlices = ceilDiv(depth, least);
        const int idealSlices = static_cast<int>(std::sqrt(std::min(time.cycles, fetch) / (2 * (overhead + refetch))));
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

    [[nodiscard]] NodeTime fastestOf(int index, const std::vector<npu::KernelPlan>& plans) const
    {
        const auto withLoad = [&](const NodeTime& time) {
            return time.cycles + m_costs.dmaCycles(static_cast<double>(time.plan->extraWeightBytes));
        };
        NodeTime best = timeOf(index, plans.front());
        for (std::size_t rank = 1; rank < std::min(plans.size(), tuning::mostPlansToTime); ++rank) {
            const NodeTime time = timeOf(index, plans[rank]);
            best = withLoad(time) < withLoad(best) ? time : best;
        }
        return best;
    }

    /// The parts of a cost that add up over nodes.
    struct Totals {
        Cycles cycles = 0;
        Cycles engines = 0;
        Cycles slowPort = 0;
        Cycles extra = 0;
        Bytes weightBytes = 0;
        std::uint64_t buffered = 0; ///< A bit for each node.
    };

    void addTo(Totals& totals, int index, const NodeTime& time, bool buffered, double sign = 1) const
    {
        const double commandBytes = 4.0 * wordsPerStripe(*time.plan) * std::max(m_counts[index].stripes - 1, 0);
        const Cycles load = buffered ? loadCycles(index, *time.plan) : 0;
        totals.cycles += sign * time.cycles;
        totals.engines += sign * time.engines;
        totals.slowPort += sign * (time.slowPort + (time.slowPort > 0 ? m_costs.fetchCycles(commandBytes) : 0) + load);
        totals.extra += sign * (tuning::flashByteWorth * commandBytes + (m_exposedLoad - tuning::slackWorth) * load);
        totals.weightBytes += buffered ? weightBytesOf(index, *time.plan) : 0;
        totals.buffered |= std::uint64_t{buffered ? 1U : 0U} << index;
    }

    /// A load starts early if it fits beside the weights of the layer before, whose tensors are much like these.
    [[nodiscard]] Bytes spareBytesFor(Bytes firstLoad) const
    {
        const Bytes before = m_first > 0 ? m_costs.weightBytes(m_first - 1) : 0;
        return m_count > 1 ? firstLoad : std::clamp(before, firstLoad / tuning::mostPartsOfFirstLoad, firstLoad);
    }

    [[nodiscard]] Cycles latePenalty(Bytes bytes) const
    {
        return std::max(1 - m_exposedLoad, 0.0) * m_costs.dmaCycles(static_cast<double>(bytes));
    }

    [[nodiscard]] Cycles loadCycles(int index, const npu::KernelPlan& plan) const
    {
        return m_costs.dmaCycles(static_cast<double>(weightBytesOf(index, plan))) + m_costs.sliceOverhead();
    }

    [[nodiscard]] RunCost costOf(const Totals& totals) const
    {
        return {.secondChoices = totals.buffered,
                .weightBytes = totals.weightBytes,
                .cost = std::max(totals.cycles, totals.slowPort) +
                        tuning::slackWorth * std::min(totals.engines, totals.slowPort) + totals.extra,
                .latePenalty = latePenalty(totals.weightBytes) * (m_count == 1 ? tuning::unslicedLateness : 1),
                .spareBytesWanted = spareBytesFor(totals.weightBytes)};
    }

    void costStriped()
    {
        struct Buffering {
            double lossPerByte = 0;
            int index = 0;
            NodeTime direct;
            NodeTime fromSram;
        };
        std::vector<Buffering> bufferings;
        bufferings.reserve(m_count);
        Totals totals;
        m_result.choices.resize(2 * static_cast<std::size_t>(m_count));
        for (int index = 0; index < m_count; ++index) {
            if (node(index).kind != NodeKind::Kernel) {
                continue;
            }
            const StripeContext context = contextOf(index);
            const NodeTime direct = fastestOf(index, plansOf(index, context, false));
            const NodeTime fromSram = mayBuffer(index) ? fastestOf(index, plansOf(index, context, true)) : direct;
            const auto first = m_result.choices.begin() + 2 * static_cast<std::ptrdiff_t>(index);
            first[0] = choiceOf(context, direct, fromSram);
            first[1] = choiceOf(context, fromSram, fromSram);
            first[1].weightBuffers = 1;
            first[1].sliceDepth = node(index).depth();

            const bool isPinned = mayBuffer(index) && node(index).weightRule == WeightRule::Buffered;
            addTo(totals, index, isPinned ? fromSram : direct, isPinned);
            const Cycles gain = direct.cycles - fromSram.cycles - m_exposedLoad * loadCycles(index, *fromSram.plan) +
                                tuning::slackWorth * (direct.slowPort - fromSram.slowPort);
            if (mayBuffer(index) && !isPinned && gain > 0) {
                const auto bytes = static_cast<double>(weightBytesOf(index, *fromSram.plan));
                bufferings.push_back({-gain / bytes, index, direct, fromSram});
            }
        }
        std::ranges::sort(bufferings, {}, [](const Buffering& one) { return std::pair(one.lossPerByte, one.index); });
        m_result.costs.reserve(bufferings.size() + 1);
        m_result.costs.push_back(costOf(totals));
        for (const Buffering& buffering : bufferings) {
            addTo(totals, buffering.index, buffering.direct, false, -1);
            addTo(totals, buffering.index, buffering.fromSram, true);
            m_result.costs.push_back(costOf(totals));
        }
    }

    const Workload& m_workload;
    const NodeCosts& m_costs;
    const Candidate& m_candidate;
    const std::vector<StripeCount>& m_counts;
    int m_first;
    int m_count;
    double m_exposedLoad; ///< Where nothing can hide a load, nothing could use the slack either.
    RunCosts m_result;
};

} // namespace

Cycles producerStalls(const StripeCount& count, const npu::KernelCost& cost)
{
    const double share = std::min(1.0, tuning::blocksThatAwaitProducer / cost.positions);
    return tuning::stallAfterProducer * count.afterProducer * share * cost.latency;
}

RunCosts costCandidate(const Workload& workload, const NodeCosts& costs, const Candidate& candidate)
{
    return RunCostModel(workload, costs, candidate).run();
}

} // namespace weir::schedule
