// Greedy prefetching. The kernels are walked in order with a rough clock, and weights are loaded in the order of need.
// Whenever the DMA engine would stand idle, it starts the next weights, in a depth slice as large as time and the free
// bytes allow. What the path set aside for a node guarantees room for its weights at the last moment. Any other node's
// are loaded only if that comes for free.

#include "schedule/loads/load_scheduler.h"

#include "schedule/loads/rough_clock.h"
#include "schedule/loads/sram_occupancy.h"
#include "schedule/tuning.h"

#include <cmath>
#include <utility>

namespace weir::schedule {
namespace {

/// A stripe, with the share of its node's time that falls on it.
struct TimedStripe {
    Stripe stripe;
    double share = 0;
};

struct NodeState {
    const NodeChoice* choice = nullptr;
    Range steps;
    int region = 0;         ///< How many CPU operators come before it.
    int nextSharer = -1;    ///< The next node of the region with the same stream.
    int loadedChannels = 0; ///< Those below have loads, and any others are read from flash.
    std::vector<int> loads;
};

class LoadScheduler {
public:
    LoadScheduler(const PlacedPath& path, const NodeCosts& costs, Bytes limit, Schedule& schedule)
        : m_workload(*schedule.workload), m_costs(costs), m_schedule(schedule), m_occupancy(m_workload, path, limit),
          m_clock(costs.buses(), m_workload.npu->traits(), m_workload.fastRegion()), m_nodes(m_workload.nodes.size()),
          m_prefetches(m_workload.settings.allows(Technique::Prefetch))
    {
        for (const PlacedRun& placed : path.runs) {
            listStripes(placed);
        }
        listLoadOrder();
    }

    void run()
    {
        m_schedule.steps.reserve(m_stripes.size() + m_stripes.size() / 8);
        int nextNop = 0;
        const auto passNopsBefore = [&](int node) {
            for (; nextNop < node; ++nextNop) {
                if (m_workload.nodes[nextNop].kind == NodeKind::Nop) {
                    m_schedule.steps.push_back({.node = nextNop});
                }
            }
        };
        for (m_step = 0; m_step < std::ssize(m_stripes); ++m_step) {
            const Stripe& stripe = m_stripes[m_step].stripe;
            passNopsBefore(stripe.node);
            m_occupancy.forgetBefore(m_previousTick);
            if (m_workload.nodes[stripe.node].kind == NodeKind::Kernel) {
                issueSlices(stripe);
            } else {
                m_schedule.steps.push_back({.node = stripe.node});
                m_clock.drain();
                m_previousTick = (m_step + 1) * ticksPerStep;
            }
        }
        passNopsBefore(m_workload.nodeCount());
    }

private:
    void listStripes(const PlacedRun& placed)
    {
        const int firstNode = placed.run->nodes.begin;
        for (const auto& [index, rows] : placed.variant->striped->detail().stripes) {
            const Stripe stripe = {firstNode + index, rows};
            NodeState& state = m_nodes[stripe.node];
            const int step = static_cast<int>(m_stripes.size());
            state.choice = &placed.variant->node(index);
            state.steps = state.steps.hull({step, step + 1});
            const double share = static_cast<double>(stripe.rows.size()) / m_workload.nodes[stripe.node].height();
            m_stripes.push_back({stripe, share});
            m_elapsed.push_back(m_elapsed.back() + share * state.choice->ifBuffered.cycles);
        }
    }

    void listLoadOrder()
    {
        int region = 0;
        std::map<const weights::Encoding*, int> lastUser;
        for (int step = 0; step < std::ssize(m_stripes); ++step) {
            const int position = m_stripes[step].stripe.node;
            const Node& node = m_workload.nodes[position];
            if (node.kind == NodeKind::Cpu) {
                ++region;
                lastUser.clear();
            }
            m_nodes[position].region = region;
            if (node.hasWeights() && node.weightRule != WeightRule::Direct && m_nodes[position].steps.begin == step) {
                m_loadOrder.push_back(position);
                const auto [user, isFirst] = lastUser.try_emplace(m_schedule.nodes[position].encoding.get(), position);
                if (!isFirst) {
                    m_nodes[std::exchange(user->second, position)].nextSharer = position;
                }
            }
        }
    }

    void issueSlices(const Stripe& stripe)
    {
        const NodeState& state = m_nodes[stripe.node];
        const int depth = m_workload.nodes[stripe.node].depth();
        std::size_t slice = 0;
        for (int channel = 0; channel < depth; ++slice) {
            m_tick = m_step * ticksPerStep + static_cast<Tick>(slice);
            if (slice == state.loads.size() && nextToLoad() == stripe.node && !loadAtLastMoment()) {
                ++m_nextInOrder;
            }
            const int load = slice < state.loads.size() ? state.loads[slice] : -1;
            const Range channels = load >= 0 ? m_schedule.loads[load].channels : Range{channel, depth};
            m_remaining = 1 - static_cast<double>(channel) / depth;
            m_arrival = load >= 0 ? m_arrivals[load] : 0;
            while (nextToLoad() >= 0 && loadAhead()) {
            }

            m_schedule.steps.push_back({stripe.node, {stripe.rows, channels}, load});
            const double share = m_stripes[m_step].share * channels.size() / depth;
            const NodeChoice& choice = *state.choice;
            m_clock.runKernel(share * (load >= 0 ? choice.ifBuffered : choice.duration), m_arrival);
            m_previousTick = m_tick;
            channel = channels.end;
        }
    }

    /// The node whose weights are next in line, or -1.
    int nextToLoad()
    {
        for (; m_nextInOrder < m_loadOrder.size(); ++m_nextInOrder) {
            const int node = m_loadOrder[m_nextInOrder];
            if (m_nodes[node].loadedChannels < m_workload.nodes[node].depth()) {
                return node;
            }
        }
        return -1;
    }

    [[nodiscard]] bool isRequired(int node) const { return m_nodes[node].choice->weightBuffers > 0; }
    [[nodiscard]] bool canSlice(int node) const
    {
        if (m_nodes[node].steps.size() != 1 || m_costs.sharesFilter(node)) {
            return false;
        }
        // A second slice hides half of the load at best.
        const NodeChoice& choice = *m_nodes[node].choice;
        return 2 * choice.plan->cost.refetch < m_costs.dmaCycles(static_cast<double>(m_costs.weightBytes(node))) ||
               m_workload.nodes[node].startsWithThinSlice ||
               (isRequired(node) && choice.sliceDepth < m_workload.nodes[node].depth());
    }

    /// One past the last tick at which the node reads its next slice.
    [[nodiscard]] Tick endOfUse(int node) const
    {
        const NodeState& state = m_nodes[node];
        return (state.steps.end - 1) * ticksPerStep + static_cast<Tick>(state.loads.size()) + 1;
    }

    [[nodiscard]] allocate::Holes holesFor(int node, Interval<Tick> ticks, Bytes least, bool countLoads = true) const
    {
        const auto isReleased = [&](int other) {
            return m_nodes[other].steps.begin <= m_nodes[node].steps.begin ||
                   (m_schedule.nodes[other].encoding == m_schedule.nodes[node].encoding &&
                    m_nodes[other].steps.end * ticksPerStep < ticks.end + ticksPerStep);
        };
        return m_occupancy.holes(ticks, least, isReleased, countLoads);
    }

    [[nodiscard]] Bytes bytesOf(int node, Range channels) const
    {
        return m_schedule.nodes[node].encoding->sliceBytes(channels);
    }

    /// The node's next slice: the least that can be cut off, or as much more as stays within `most`.
    [[nodiscard]] Range nextSlice(int node, Bytes most) const
    {
        const int depth = m_workload.nodes[node].depth();
        const int first = m_nodes[node].loadedChannels;
        if (!canSlice(node) || bytesOf(node, {first, depth}) <= most) {
            return {first, depth};
        }
        const int granule = m_schedule.nodes[node].encoding->granule();
        int end = std::min(first + granule, depth);
        while (end + granule < depth && bytesOf(node, {first, end + granule}) <= most) {
            end += granule;
        }
        return {first, end};
    }

    [[nodiscard]] Bytes leastSliceBytes(int node) const { return bytesOf(node, nextSlice(node, 0)); }

    /// Smaller slices let more of the fetching overlap with computing, and each has its overhead.
    [[nodiscard]] Bytes balancedSliceBytes(int node) const
    {
        const auto bytes = static_cast<double>(m_costs.weightBytes(node));
        const Cycles overlap = std::min(m_nodes[node].choice->ifBuffered.cycles, m_costs.dmaCycles(bytes));
        const Cycles overhead = m_costs.sliceOverhead() + m_nodes[node].choice->plan->cost.refetch;
        double slices = std::max(1.0, std::floor(std::sqrt(overlap / (2 * overhead))));
        if (const Node& own = m_workload.nodes[node]; own.startsWithThinSlice) {
            // Its slices can be shallower than a block, but each fetches as much input as a whole one.
            slices = std::min<double>(slices, ceilDiv(own.depth(), m_nodes[node].choice->plan->setup.block.depth));
        }
        return static_cast<Bytes>(tuning::sliceSizeMargin * bytes / slices);
    }

    /// The largest slice that leaves room for the next one to arrive while this one is read.
    [[nodiscard]] Bytes streamingBytes(int node) const
    {
        const Tick start = m_nodes[node].steps.begin * ticksPerStep;
        const Bytes room = holesFor(node, {start, start + 1}, 0, false).largest().size();
        return bytesOf(node, {0, m_workload.nodes[node].depth()}) <= room ? room : room / 2;
    }

    /// When the kernel that reads the node's next slice could start, if it had no need to wait for it.
    [[nodiscard]] Cycles timeOfNeed(int node) const
    {
        const NodeState& state = m_nodes[node];
        const Cycles now = std::max({m_clock.lastKernelEnd(), m_clock.earliestIssue(), m_arrival});
        const Cycles doneOfStep = (1 - m_remaining) * (m_elapsed[m_step + 1] - m_elapsed[m_step]);
        const double loaded = static_cast<double>(state.loadedChannels) / m_workload.nodes[node].depth();
        return now + m_elapsed[state.steps.begin] - m_elapsed[m_step] - doneOfStep +
               loaded * state.choice->ifBuffered.cycles;
    }

    /// How long a load could hold the slow port from now on before a kernel on the way to `node` would suffer.
    [[nodiscard]] Cycles idlePortCycles(int node) const
    {
        Cycles idle = std::numeric_limits<Cycles>::max();
        Cycles end = std::max({m_clock.lastKernelEnd(), m_clock.earliestIssue(), m_arrival});
        Cycles portFree = m_clock.dmaStart();
        for (int step = m_step; step < std::min(m_nodes[node].steps.begin, m_step + tuning::idlePortHorizon); ++step) {
            const NodeState& state = m_nodes[m_stripes[step].stripe.node];
            const NodeChoice& choice = *state.choice;
            const bool isLoaded = state.loadedChannels == m_workload.nodes[m_stripes[step].stripe.node].depth();
            const double share = m_stripes[step].share * (step == m_step ? m_remaining : 1);
            const NodeDuration duration = share * (isLoaded ? choice.ifBuffered : choice.duration);
            end += duration.cycles;
            portFree += duration.slowPort;
            idle = duration.slowPort > 0 ? std::min(idle, end - portFree) : idle;
        }
        return idle;
    }

    [[nodiscard]] static Bytes bytesWithin(Cycles cycles, Cycles perByte)
    {
        constexpr double plenty = 1e12;
        return static_cast<Bytes>(std::clamp(cycles / perByte, 0.0, plenty));
    }

    /// A node's table is loaded just ahead of its first weights (npu/table_loads.h), unless it is there already.
    void loadTable(int node, RoughClock& clock) const
    {
        const graph::Compute& compute = *m_workload.nodes[node].compute;
        if (compute.table && m_nodes[node].loads.empty() && compute.table.get() != m_lastTable) {
            clock.runLoad(std::ssize(*compute.table), false);
        }
    }

    /// For the kernel that is about to be issued.
    bool loadAtLastMoment()
    {
        const int node = nextToLoad();
        if (!isRequired(node)) {
            return keepForSharers(node, m_previousTick);
        }
        const bool isThin = m_workload.nodes[node].startsWithThinSlice && m_nodes[node].loads.empty();
        const Bytes wanted = canSlice(node) && !isThin ? std::min(balancedSliceBytes(node), streamingBytes(node)) : 0;
        for (const Tick from : {m_previousTick, m_tick}) {
            if (keepForSharers(node, from)) {
                return true;
            }
            const allocate::Holes holes = holesFor(node, {from, endOfUse(node)}, leastSliceBytes(node));
            const Range slice = nextSlice(node, std::min(wanted, holes.largest().size()));
            const Bytes bytes = bytesOf(node, slice);
            const bool isSliver =
                from != m_tick && bytes * tuning::sliverDivisor < wanted && slice.end < m_workload.nodes[node].depth();
            if (const ByteRange hole = holes.bestFit(bytes); !hole.empty() && !isSliver) {
                if (from != m_tick || !startLoadInParts(node, slice, holes)) {
                    startLoad(node, slice, hole, {from, endOfUse(node)});
                }
                return true;
            }
        }
        // The outline of a cascade's buffers is coarser than the gaps by which its weights were placed.
        const Range all = {0, m_workload.nodes[node].depth()};
        if (m_nodes[node].loads.empty() && bytesOf(node, all) <= m_occupancy.setAside(node).size()) {
            startLoad(node, all, m_occupancy.setAside(node), {m_tick, endOfUse(node)});
            return true;
        }
        return false;
    }

    /// For a slice that has room only once the kernel before has ended. What has room now comes first, during that
    /// kernel. False if that would be too little.
    bool startLoadInParts(int node, Range channels, const allocate::Holes& later)
    {
        const Bytes bytes = bytesOf(node, channels);
        const Tick end = endOfUse(node);
        const ByteRange free = holesFor(node, {m_previousTick, end}, alignment).largest();
        const ByteRange early = {roundUp(free.begin, alignment), roundDown(free.end, alignment)};
        if (early.size() >= bytes || m_costs.dmaCycles(static_cast<double>(early.size())) <
                                         tuning::overheadsWorthEarlyPart * m_costs.sliceOverhead()) {
            return false;
        }
        for (const ByteRange rest :
             {ByteRange{early.end, early.begin + bytes}, ByteRange{early.end - bytes, early.begin}}) {
            if (later.holds(early.hull(rest))) {
                const ByteRange lower = std::min(early, rest);
                const int load = addLoad(node, channels, lower);
                m_schedule.loads.push_back({node, channels, std::max(early, rest), lower.size()});
                issueLoad(early == lower ? load : load + 1, {m_previousTick, end});
                m_arrivals.resize(load + 2, issueLoad(early == lower ? load + 1 : load, {m_tick, end}));
                return true;
            }
        }
        return false;
    }

    /// For a later kernel.
    bool loadAhead()
    {
        const int node = nextToLoad();
        const NodeState& state = m_nodes[node];
        const int current = m_stripes[m_step].stripe.node;
        if (state.region != m_nodes[current].region || node > current + tuning::mostNodesAhead ||
            (!m_prefetches && node != current)) {
            return false;
        }
        // The reader halts at a DMA until the engine takes it, which must not hold up the next kernel.
        const Cycles margin = m_costs.sliceOverhead();
        RoughClock afterTable = m_clock;
        if (m_workload.npu->traits().dmasLeftRunning > 0) {
            loadTable(node, afterTable); // It would take the place of one that a wait could leave running.
        }
        if (afterTable.dmaAccepted() >
            std::max({m_clock.earliestIssue(), m_clock.lastKernelEnd() - margin, m_arrival})) {
            return false;
        }
        const Interval<Tick> ticks = {m_previousTick, endOfUse(node)};
        const allocate::Holes holes = holesFor(node, ticks, leastSliceBytes(node));
        if (holes.empty()) {
            return false;
        }

        const Bytes inTime = bytesWithin(timeOfNeed(node) - m_clock.dmaStart(), m_costs.dmaCycles(1));
        const Bytes inIdleTime = bytesWithin(idlePortCycles(node), m_costs.fetchCycles(1));
        const Bytes streaming = canSlice(node) ? streamingBytes(node) : 0;
        const Bytes worthwhile = bytesOf(node, nextSlice(node, std::min(balancedSliceBytes(node), streaming)));
        const Bytes allowed = std::min(isRequired(node) ? std::max(inTime, worthwhile) : inTime, inIdleTime);
        const Range slice = nextSlice(node, std::min({allowed, holes.largest().size(), streaming}));
        const Bytes bytes = bytesOf(node, slice);
        // Weights that must come soon, and cannot all come for free, had better come in what idle time there is.
        const bool isUrgent =
            isRequired(node) && inTime < tuning::urgentSlices * bytes && inIdleTime * tuning::urgentIdleDivisor > bytes;
        if (bytes * tuning::leastPrefetchDivisor < worthwhile || (bytes > allowed && !isUrgent)) {
            return false;
        }
        if (!keepForSharers(node, m_previousTick)) {
            startLoad(node, slice, holes.bestFit(bytes), ticks);
        }
        return true;
    }

    /// Loads a filter once for as many of its later users as there is room to keep it for.
    bool keepForSharers(int node, Tick from)
    {
        if (m_nodes[node].nextSharer < 0) {
            return false;
        }
        std::vector<int> sharers;
        for (int next = m_nodes[node].nextSharer; next >= 0 && m_prefetches; next = m_nodes[next].nextSharer) {
            sharers.push_back(next);
        }
        const Range all = {0, m_workload.nodes[node].depth()};
        const Bytes bytes = bytesOf(node, all);
        for (; !sharers.empty(); sharers.resize(sharers.size() / 2)) {
            Interval<Tick> ticks = {from, endOfUse(node)};
            for (const int sharer : sharers) {
                ticks.end = std::max(ticks.end, endOfUse(sharer));
            }
            if (const ByteRange hole = holesFor(node, ticks, bytes).bestFit(bytes); !hole.empty()) {
                startLoad(node, all, hole, ticks);
                for (const int sharer : sharers) {
                    m_nodes[sharer].loads = m_nodes[node].loads;
                    m_nodes[sharer].loadedChannels = all.end;
                }
                return true;
            }
        }
        return false;
    }

    void startLoad(int node, Range channels, ByteRange hole, Interval<Tick> ticks)
    {
        // Successive slices go to opposite ends of their room, so that what one frees joins what is free already.
        const Bytes bytes = bytesOf(node, channels);
        const Bytes address =
            m_occupancy.loadEndsAt(ticks.begin, hole.begin) || m_occupancy.loadEndsAt(m_tick, hole.begin)
                ? hole.end - bytes
                : hole.begin;
        m_arrivals.push_back(issueLoad(addLoad(node, channels, {address, address + bytes}), ticks));
    }

    /// As the node's next slice.
    int addLoad(int node, Range channels, ByteRange bytes)
    {
        loadTable(node, m_clock);
        if (const SharedBlob& table = m_workload.nodes[node].compute->table) {
            m_lastTable = table.get();
        }
        m_schedule.loads.push_back({node, channels, bytes});
        m_nodes[node].loadedChannels = channels.end;
        return m_nodes[node].loads.emplace_back(static_cast<int>(m_schedule.loads.size()) - 1);
    }

    /// Returns when it will have arrived.
    Cycles issueLoad(int index, Interval<Tick> ticks)
    {
        const WeightLoad& load = m_schedule.loads[index];
        m_schedule.steps.push_back({.node = load.node, .load = index, .startsLoad = true});
        m_occupancy.addLoad(ticks, load.bytes);
        return m_clock.runLoad(load.bytes.size(), ticks.begin > m_previousTick);
    }

    const Workload& m_workload;
    const NodeCosts& m_costs;
    Schedule& m_schedule;
    SramOccupancy m_occupancy;
    RoughClock m_clock;
    std::vector<NodeState> m_nodes;
    bool m_prefetches;
    std::vector<TimedStripe> m_stripes;
    std::vector<Cycles> m_elapsed = {0}; ///< Before each stripe, if nothing ever waited.
    std::vector<int> m_loadOrder;        ///< The nodes whose weights may be loaded, in the order of need.
    std::size_t m_nextInOrder = 0;
    std::vector<Cycles> m_arrivals; ///< Of each load.
    const Blob* m_lastTable = nullptr;

    // The kernel that is about to be issued.
    int m_step = 0;
    Tick m_tick = 0;
    Tick m_previousTick = 0;
    double m_remaining = 1; ///< The share of its stripe that it and later slices make.
    Cycles m_arrival = 0;
};

} // namespace

void scheduleLoads(const PlacedPath& path, const NodeCosts& costs, Bytes limit, Schedule& schedule)
{
    LoadScheduler(path, costs, limit, schedule).run();
}

} // namespace weir::schedule
