#include "schedule/costing.h"

#include "npu/u55/blocks.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace weir::schedule {
namespace {

using npu::u55::BlockOption;

/// The share of the lesser of compute and fetching that counts: prefetching can turn an idle engine into time saved.
constexpr double slackWorth = 0.3;
/// The share of the loads before a run that counts even when there is room to start them early.
constexpr double exposedLoad = 0.55;
/// A late load that cannot be sliced overlaps with nothing, and holds up the next one as well.
constexpr double unslicedLateness = 2.5;
/// Cycles that one byte of commands in flash is taken to be worth.
constexpr double flashByteWorth = 0.25;
constexpr int wordsBetweenNodes = 24;
constexpr int wordsBetweenStripes = 6;

/// A node's share of a candidate's cost.
struct NodeTime {
    const BlockOption* option = nullptr;
    Cycles cycles = 0;
    Cycles engines = 0;
    Cycles slowPort = 0;
    Cycles unstalled = 0;
};

class Coster {
public:
    Coster(const Workload& workload, const NodeCosts& costs, const Candidate& candidate)
        : m_workload(workload), m_costs(costs), m_candidate(candidate), m_first(candidate.run.nodes.begin),
          m_count(candidate.run.nodes.size())
    {
        m_entries.reserve(m_count);
        for (int index = 0; index < m_count; ++index) {
            Entry& entry = m_entries.emplace_back();
            if (node(index).kind == NodeKind::Kernel) {
                entry.situation = situationOf(index);
                entry.options[0] = entry.options[1] = &costs.options(m_first + index, entry.situation);
                if (mayBuffer(index)) {
                    Situation buffered = entry.situation;
                    buffered.buffered = true;
                    entry.options[1] = &costs.options(m_first + index, buffered);
                }
            }
        }
    }

    std::vector<Costing> run()
    {
        if (m_count == 1 && node(0).kind != NodeKind::Kernel) {
            const Cycles cycles = node(0).kind == NodeKind::Copy ? copyCycles() : 0;
            return {{.nodes = {{.cycles = cycles, .cyclesIfBuffered = cycles}}, .cost = cycles}};
        }
        return m_count == 1 && m_candidate.counts[0].stripes == 1 ? costWhole() : costStriped();
    }

private:
    struct Entry {
        Situation situation;
        std::array<const std::vector<BlockOption>*, 2> options{}; ///< Direct, then buffered.
    };

    /// Both ways of running each node, under one split of SHRAM.
    using Times = std::vector<std::array<NodeTime, 2>>;

    [[nodiscard]] const Node& node(int index) const { return m_workload.nodes[m_first + index]; }
    [[nodiscard]] bool mayBuffer(int index) const
    {
        return node(index).hasWeights() && node(index).weightRule != WeightRule::Direct;
    }

    [[nodiscard]] Situation situationOf(int index) const
    {
        const Node& kernel = node(index);
        Situation situation = {.rows = m_candidate.counts[index].tallest, .liesFlat = kernel.canLieFlat};
        for (std::size_t role = 0; role < situation.spilled.size(); ++role) {
            const int buffer = m_candidate.run.indexOfBuffer((role < 2 ? kernel.inputs[role] : kernel.output).storage);
            if (buffer >= 0) {
                situation.spilled[role] = m_candidate.spills[buffer];
                situation.liesFlat &= m_candidate.slots[buffer] == 0; // Only rows can wrap.
            }
        }
        return situation;
    }

    [[nodiscard]] Cycles copyCycles() const
    {
        const bool anySpilled =
            std::find(m_candidate.spills.begin(), m_candidate.spills.end(), true) != m_candidate.spills.end();
        const npu::Channel& channel =
            m_costs.hardware().reads(anySpilled ? program::arenaRegion : m_workload.fastRegion());
        return channel.run(m_workload.storages[node(0).touched.back()].bytes).time + 2 * channel.latency();
    }

    [[nodiscard]] int wordsPerStripe() const { return m_count > 1 ? wordsBetweenNodes : wordsBetweenStripes; }

    [[nodiscard]] NodeTime timeOf(int index, const BlockOption& option) const
    {
        const StripeCount& count = m_candidate.counts[index];
        const npu::u55::KernelCost& cost = option.cost;
        const double fullStripes = static_cast<double>(count.rows) / count.tallest;
        // A short stripe does less work, but reads its weights all the same.
        const double shortShare = cost.steady > 1.2 * cost.engines ? 0.8 : 0.3;
        const double stripes = fullStripes + shortShare * (count.stripes - fullStripes);
        const double stalls =
            0.3 + 0.2 * count.stripes + 0.8 * count.afterProducer * std::min(1.0, 2.5 / cost.positions);
        const Cycles reading = count.stripes * wordsPerStripe() * m_costs.hardware().wordCycles();
        Cycles cycles = stripes * cost.steady + stalls * cost.latency;
        if (count.stripes > 1) {
            // Two kernels are in flight at most, so each must be filled and drained in the time of two.
            cycles = std::max({cycles, reading, (stripes * cost.steady + count.stripes * cost.latency) / 2});
        }
        if (m_count > 1) {
            cycles += count.stripes * neighbourStall(index, cost);
        }
        return {&option, cycles, stripes * cost.engines, stripes * m_costs.slowPortCycles(cost),
                fullStripes * cost.steady};
    }

    /// What each stripe loses to the other kinds of kernel around it.
    [[nodiscard]] Cycles neighbourStall(int index, const npu::u55::KernelCost& cost) const
    {
        const graph::Compute& compute = *node(index).compute;
        // An elementwise kernel takes all of SHRAM, so it overlaps with neither neighbour.
        Cycles stall = program::isElementwise(compute.arithmetic.kind) ? 1.5 * cost.latency : 0;
        if (compute.table && m_costs.hardware().spec().sharesTableBanks()) {
            stall += m_costs.fetchCycles(static_cast<double>(compute.table->size())) + m_costs.sliceOverhead() +
                     cost.latency;
        }
        return stall;
    }

    [[nodiscard]] NodeChoice choiceOf(int index, const NodeTime& time, const NodeTime& ifBuffered) const
    {
        return {.block = time.option->block,
                .liesFlat = m_entries[index].situation.liesFlat,
                .cycles = time.cycles,
                .slowPortCycles = time.slowPort,
                .cyclesIfBuffered = std::min(time.cycles, ifBuffered.cycles),
                .slowPortIfBuffered = ifBuffered.slowPort,
                .idealCycles = std::min(time.unstalled, ifBuffered.unstalled)};
    }

    [[nodiscard]] std::vector<Costing> costWhole() const
    {
        std::vector<Costing> costings;
        const std::vector<BlockOption>& buffered = *m_entries[0].options[1];
        if (node(0).weightRule != WeightRule::Buffered || !mayBuffer(0)) {
            const NodeTime direct = timeOf(0, m_entries[0].options[0]->front());
            costings.push_back({.nodes = {choiceOf(0, direct, timeOf(0, buffered.front()))},
                                .cost = direct.cycles + slackWorth * std::min(direct.engines, direct.slowPort)});
        }
        int shallowest = std::numeric_limits<int>::max();
        for (const BlockOption& option : buffered) {
            // A slower block is of use only if it allows smaller slices.
            if (mayBuffer(0) && option.block.depth < shallowest) {
                shallowest = option.block.depth;
                addStreamed(timeOf(0, option), costings);
            }
        }
        return costings;
    }

    void addStreamed(const NodeTime& time, std::vector<Costing>& costings) const
    {
        const int depth = node(0).depth();
        const Bytes bytes = m_costs.weightBytes(m_first);
        const Cycles fetch = m_costs.fetchCycles(static_cast<double>(bytes)) + time.slowPort;
        const Cycles overhead = m_costs.sliceOverhead();
        const auto offer = [&](int buffers, int sliceDepth, int slices, Cycles cycles) {
            NodeChoice choice = choiceOf(0, time, time);
            choice.weightBuffers = buffers;
            choice.sliceDepth = sliceDepth;
            const Cycles flash = flashByteWorth * 4 * wordsPerSlice * (slices - 0.5);
            // With two buffers, one is free for the first slice while the layer before reads its last.
            const Bytes firstLoad = buffers == 1 && sliceDepth == depth ? bytes / slices : 0;
            costings.push_back({{choice},
                                std::min(bytes, bytes * sliceDepth * buffers / depth),
                                cycles + flash,
                                latePenalty(firstLoad) * (slices == 1 ? unslicedLateness : 1),
                                spareBytesFor(firstLoad)});
        };
        const auto overlapped = [&](int slices) {
            return std::max(time.cycles + fetch / slices * (exposedLoad - slackWorth), fetch + slices * overhead) +
                   slackWorth * std::min(time.cycles, fetch);
        };

        const int least =
            m_costs.sharesFilter(m_first) ? depth : roundUp(time.option->block.depth, program::brickDepth);
        const int mostSlices = ceilDiv(depth, least);
        const int idealSlices = static_cast<int>(std::sqrt(std::min(time.cycles, fetch) / (2 * overhead)));
        const int slicesWhenWhole = std::clamp(idealSlices, 1, mostSlices);
        offer(1, depth, slicesWhenWhole, overlapped(slicesWhenWhole));
        for (int sliceDepth = least; 2 * sliceDepth < depth; sliceDepth *= 2) {
            const int slices = ceilDiv(depth, sliceDepth);
            offer(2, sliceDepth, slices, overlapped(slices));
        }
        if (least < depth) {
            offer(1, least, mostSlices, time.cycles + fetch + mostSlices * (overhead + time.option->cost.latency));
        }
    }

    /// With every kernel's inputs below `split` and its accumulators above, none waits for another to leave SHRAM.
    [[nodiscard]] NodeTime bestUnder(int index, const std::vector<BlockOption>& options, int split) const
    {
        constexpr std::size_t mostToTime = 4;
        const bool isBound = split > 0 && !program::isElementwise(node(index).compute->arithmetic.kind);
        NodeTime best;
        std::size_t timed = 0;
        for (const BlockOption& option : options) {
            const bool keepsSplit =
                !isBound || (option.shram.inputEnd <= split && split <= option.shram.accumulatorStart);
            if (keepsSplit || &option == &options.front()) {
                NodeTime time = timeOf(index, option);
                time.cycles += keepsSplit ? 0 : 1.5 * m_candidate.counts[index].stripes * option.cost.latency;
                best = best.option == nullptr || time.cycles < best.cycles ? time : best;
                if (++timed == mostToTime) {
                    break;
                }
            }
        }
        return best;
    }

    [[nodiscard]] std::vector<Times> timesBySplit() const
    {
        std::set<int> splits;
        for (int index = 0; index < m_count && m_count > 1 && m_workload.settings.allows(Technique::SharedShram);
             ++index) {
            if (node(index).kind == NodeKind::Kernel && !program::isElementwise(node(index).compute->arithmetic.kind)) {
                splits.insert(m_entries[index].options[1]->front().shram.accumulatorStart);
            }
        }
        if (splits.empty()) {
            splits.insert(0);
        }
        std::vector<Times> all;
        for (const int split : splits) {
            Times& times = all.emplace_back(m_count);
            for (int index = 0; index < m_count; ++index) {
                if (const auto& options = m_entries[index].options; options[0] != nullptr) {
                    times[index][0] = bestUnder(index, *options[0], split);
                    times[index][1] = mayBuffer(index) ? bestUnder(index, *options[1], split) : times[index][0];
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
            return std::max(cycles, slowPort) + slackWorth * std::min(engines, slowPort) + extra;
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
        totals.extra += sign * (flashByteWorth * commandBytes + (exposedLoad - slackWorth) * load);
    }

    /// A load starts early if it fits beside the weights of the layer before, whose tensors are much like these.
    [[nodiscard]] Bytes spareBytesFor(Bytes firstLoad) const
    {
        const Bytes before = m_first > 0 ? m_costs.weightBytes(m_first - 1) : 0;
        return m_count > 1 ? firstLoad : std::clamp(before, firstLoad / 4, firstLoad);
    }

    [[nodiscard]] Cycles latePenalty(Bytes bytes) const
    {
        return (1 - exposedLoad) * m_costs.fetchCycles(static_cast<double>(bytes));
    }

    [[nodiscard]] Cycles loadCycles(int index) const
    {
        const auto bytes = static_cast<double>(m_costs.weightBytes(m_first + index));
        return m_costs.fetchCycles(bytes) + m_costs.sliceOverhead();
    }

    [[nodiscard]] Costing costWith(const std::vector<Times>& bySplit, const std::vector<Totals>& totals,
                                   const std::vector<bool>& buffered) const
    {
        const auto cheapest = std::ranges::min_element(totals, {}, &Totals::cost);
        const Times* best = &bySplit[cheapest - totals.begin()];
        Costing costing = {.cost = cheapest->cost()};
        costing.nodes.resize(m_count);
        for (int index = 0; index < m_count; ++index) {
            const std::array<NodeTime, 2>& times = (*best)[index];
            if (times[0].option != nullptr) {
                costing.nodes[index] = choiceOf(index, times[buffered[index] ? 1 : 0], times[1]);
            }
            if (buffered[index]) {
                costing.nodes[index].weightBuffers = 1;
                costing.nodes[index].sliceDepth = node(index).depth();
                costing.weightBytes += m_costs.weightBytes(m_first + index);
            }
        }
        costing.spareBytesWanted = spareBytesFor(costing.weightBytes);
        costing.latePenalty = latePenalty(costing.weightBytes) * (m_count == 1 ? unslicedLateness : 1);
        return costing;
    }

    [[nodiscard]] std::vector<Costing> costStriped() const
    {
        const std::vector<Times> bySplit = timesBySplit();
        std::vector<bool> buffered(m_count);
        std::vector<std::pair<double, int>> byLoss;
        for (int index = 0; index < m_count; ++index) {
            buffered[index] = mayBuffer(index) && node(index).weightRule == WeightRule::Buffered;
            if (mayBuffer(index) && !buffered[index]) {
                const auto& [direct, fromSram] = bySplit.front()[index];
                const Cycles gain = direct.cycles - fromSram.cycles - exposedLoad * loadCycles(index) +
                                    slackWorth * (direct.slowPort - fromSram.slowPort);
                if (gain > 0) {
                    byLoss.emplace_back(-gain / static_cast<double>(m_costs.weightBytes(m_first + index)), index);
                }
            }
        }
        std::sort(byLoss.begin(), byLoss.end());
        std::vector<Totals> totals(bySplit.size());
        for (std::size_t split = 0; split < bySplit.size(); ++split) {
            for (int index = 0; index < m_count; ++index) {
                addTo(totals[split], bySplit[split], index, buffered[index]);
            }
        }
        std::vector<Costing> costings;
        costings.reserve(byLoss.size() + 1);
        costings.push_back(costWith(bySplit, totals, buffered));
        for (const auto& [loss, index] : byLoss) {
            buffered[index] = true;
            for (std::size_t split = 0; split < bySplit.size(); ++split) {
                addTo(totals[split], bySplit[split], index, false, -1);
                addTo(totals[split], bySplit[split], index, true);
            }
            costings.push_back(costWith(bySplit, totals, buffered));
        }
        return costings;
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

std::vector<Costing> costCandidate(const Workload& workload, const NodeCosts& costs, const Candidate& candidate)
{
    return Coster(workload, costs, candidate).run();
}

} // namespace weir::schedule
