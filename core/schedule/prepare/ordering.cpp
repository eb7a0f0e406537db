// A beam search. The operations of an NPU region are joined into chains without forks, which stay together. Partial
// orders grow by one ready chain at a time, and each step is charged the fourth power of the bytes that are live during
// it. Only the cheapest few are kept, and of those that have done the same chains, only one. The best whole order is
// used if it clearly beats the order as lowered.

#include "schedule/prepare/ordering.h"

#include "schedule/accesses.h"
#include "schedule/prepare/sinking.h"
#include "schedule/tuning.h"

#include <algorithm>
#include <set>
#include <span>

namespace weir::schedule {
namespace {

using graph::OperationId;
using graph::ValueId;

/// Operations that follow only each other.
struct Chain {
    std::vector<OperationId> operations;
    std::set<int> before;
    std::set<int> after;
    std::set<ValueId> values;
};

/// Some chains, in an order.
struct Prefix {
    std::vector<bool> done;
    std::vector<int> ready;
    int last = -1; ///< An entry of the trail.
    Bytes live = 0;
    double cost = 0;
};

/// A high power, so that the sum mostly sees peaks, yet lower ones still count once the highest is cascaded away.
double pressure(Bytes bytes)
{
    const double square = static_cast<double>(bytes) * static_cast<double>(bytes);
    return square * square;
}

std::vector<std::set<int>> predecessorsIn(const graph::Graph& graph, std::span<const OperationId> region)
{
    struct History {
        std::vector<int> writers;
        std::vector<int> readers;
    };
    std::map<ValueId, History> histories;
    std::vector<std::set<int>> predecessors(region.size());
    for (int index = 0; index < std::ssize(region); ++index) {
        const graph::Operation& operation = graph.operations[region[index]];
        for (const ValueId value : valuesRead(graph, operation)) {
            History& history = histories[value];
            predecessors[index].insert(history.writers.begin(), history.writers.end());
            history.readers.push_back(index);
        }
        for (const ValueId value : valuesWritten(operation)) {
            History& history = histories[value];
            predecessors[index].insert(history.readers.begin(), history.readers.end());
            if (graph.values[value].isState) {
                predecessors[index].insert(history.writers.begin(), history.writers.end());
            }
            history.writers.push_back(index);
        }
        predecessors[index].erase(index);
    }
    return predecessors;
}

std::vector<Chain> chainsIn(const graph::Graph& graph, std::span<const OperationId> region)
{
    const std::vector<std::set<int>> predecessors = predecessorsIn(graph, region);
    std::vector<int> successors(region.size());
    for (const std::set<int>& list : predecessors) {
        for (const int index : list) {
            ++successors[index];
        }
    }
    std::vector<Chain> chains;
    std::vector<int> chainOf(region.size());
    for (int index = 0; index < std::ssize(region); ++index) {
        const std::set<int>& list = predecessors[index];
        if (list.size() == 1 && successors[*list.begin()] == 1) {
            chainOf[index] = chainOf[*list.begin()];
        } else {
            chainOf[index] = static_cast<int>(chains.size());
            chains.emplace_back();
            for (const int other : list) {
                chains.back().before.insert(chainOf[other]);
                chains[chainOf[other]].after.insert(chainOf[index]);
            }
        }
        Chain& chain = chains[chainOf[index]];
        const graph::Operation& operation = graph.operations[chain.operations.emplace_back(region[index])];
        for (const auto& values : {valuesRead(graph, operation), valuesWritten(operation)}) {
            chain.values.insert(values.begin(), values.end());
        }
    }
    return chains;
}

class RegionOrder {
public:
    RegionOrder(const graph::Graph& graph, std::span<const OperationId> given, const IdVector<ValueId, Range>& lives,
                Range region)
        : m_graph(graph), m_lives(lives), m_region(region),
          m_chains(chainsIn(graph, given.subspan(region.begin, region.size())))
    {
        m_start.done.resize(m_chains.size());
        m_uses.resize(m_chains.size());
        for (int chain = 0; chain < static_cast<int>(m_chains.size()); ++chain) {
            if (m_chains[chain].before.empty()) {
                m_start.ready.push_back(chain);
            }
            for (const ValueId value : m_chains[chain].values) {
                m_users[value].push_back(chain);
                m_uses[chain].emplace_back(value, &m_users[value]);
            }
        }
        for (const auto& [value, users] : m_users) {
            m_start.live += lives[value].begin < region.begin ? graph.values[value].bytes : 0;
        }
    }

    void appendTo(std::vector<OperationId>& order)
    {
        const Prefix given = search(1, 1);
        std::size_t dependences = 0;
        for (const Chain& chain : m_chains) {
            dependences += chain.before.size();
        }
        const Prefix best =
            dependences > tuning::mostDependencesToReorder ? given : search(tuning::beamWidth, tuning::beamBranching);
        std::vector<int> chains;
        for (int entry = best.cost < given.cost * tuning::costToReplaceOrder ? best.last : given.last; entry >= 0;
             entry = m_trail[entry].previous) {
            chains.push_back(m_trail[entry].chain);
        }
        std::reverse(chains.begin(), chains.end());
        for (const int chain : chains) {
            order.insert(order.end(), m_chains[chain].operations.begin(), m_chains[chain].operations.end());
        }
    }

private:
    /// A prefix with one more chain. Few are kept, so the rest of it is worked out later.
    struct Extension {
        const Prefix* prefix = nullptr;
        int chain = 0;
        Bytes live = 0;
        double cost = 0;
    };

    Prefix search(std::size_t width, std::size_t branching)
    {
        std::vector<Prefix> beam = {m_start};
        std::vector<Extension> extensions;
        for (std::size_t length = 0; length < m_chains.size(); ++length) {
            extensions.clear();
            for (const Prefix& prefix : beam) {
                for (std::size_t choice = 0; choice < std::min(branching, prefix.ready.size()); ++choice) {
                    extensions.push_back(costed(prefix, prefix.ready[choice]));
                }
            }
            std::stable_sort(extensions.begin(), extensions.end(), [](const Extension& a, const Extension& b) {
                return a.cost + tuning::liveBytesLookahead * pressure(a.live) <
                       b.cost + tuning::liveBytesLookahead * pressure(b.live);
            });
            std::vector<Prefix> longer;
            for (std::size_t rank = 0; rank < extensions.size() && longer.size() < width; ++rank) {
                const Extension& extension = extensions[rank];
                const std::vector<int>& ready = readyAfter(extension);
                if (std::none_of(longer.begin(), longer.end(),
                                 [&](const Prefix& kept) { return kept.ready == ready; })) {
                    m_trail.push_back({extension.chain, extension.prefix->last});
                    longer.push_back({extension.prefix->done, ready, static_cast<int>(m_trail.size()) - 1,
                                      extension.live, extension.cost});
                    longer.back().done[extension.chain] = true;
                }
            }
            beam = std::move(longer);
        }
        return beam.front();
    }

    [[nodiscard]] Extension costed(const Prefix& prefix, int chain) const
    {
        const auto isDone = [&](int other) { return prefix.done[other]; };
        Bytes born = 0;
        Bytes dead = 0;
        Bytes inner = 0;
        for (const auto& [value, users] : m_uses[chain]) {
            const auto finished = static_cast<std::size_t>(std::count_if(users->begin(), users->end(), isDone));
            const bool begins = finished == 0 && m_lives[value].begin >= m_region.begin;
            const bool ends = finished + 1 == users->size() && m_lives[value].end <= m_region.end;
            const Bytes bytes = m_graph.values[value].bytes;
            if (begins && ends) {
                inner = std::max(inner, bytes);
            } else {
                born += begins ? bytes : 0;
                dead += ends ? bytes : 0;
            }
        }
        // Overlays hide most of the smaller end of a chain, and cascades most of its inside.
        return {&prefix, chain, prefix.live + born - dead,
                prefix.cost + pressure(prefix.live + born - std::min(born, dead) * tuning::quartersOverlaid / 4 +
                                       inner * tuning::quartersInsideChain / 4)};
    }

    /// Valid until the next call.
    const std::vector<int>& readyAfter(const Extension& extension)
    {
        const auto isDone = [&](int other) { return other == extension.chain || extension.prefix->done[other]; };
        m_ready = extension.prefix->ready;
        std::erase(m_ready, extension.chain);
        for (const int next : m_chains[extension.chain].after) {
            // Chains tend to be done in order, so the last is the likeliest to end the search.
            if (std::all_of(m_chains[next].before.rbegin(), m_chains[next].before.rend(), isDone)) {
                m_ready.insert(std::upper_bound(m_ready.begin(), m_ready.end(), next), next);
            }
        }
        return m_ready;
    }

    struct TrailEntry {
        int chain;
        int previous;
    };

    const graph::Graph& m_graph;
    const IdVector<ValueId, Range>& m_lives;
    Range m_region;
    std::vector<Chain> m_chains;
    std::map<ValueId, std::vector<int>> m_users;
    std::vector<std::vector<std::pair<ValueId, const std::vector<int>*>>> m_uses; ///< For each chain.
    std::vector<int> m_ready;
    Prefix m_start;
    std::vector<TrailEntry> m_trail;
};

IdVector<ValueId, Range> livesOf(const graph::Graph& graph, const std::vector<OperationId>& order)
{
    const int count = graph.operations.count();
    IdVector<ValueId, Range> lives(graph.values.size());
    for (const ValueId id : graph.values.ids()) {
        const graph::Value& value = graph.values[id];
        lives[id] = Range{-1, value.isInput || value.isState ? 0 : -1}.hull(
            {count, value.isOutput || value.isState ? count + 1 : count});
    }
    for (int position = 0; position < count; ++position) {
        const OperationId id = order[position];
        for (const auto& values : {valuesRead(graph, graph.operations[id]), valuesWritten(graph.operations[id])}) {
            for (const ValueId value : values) {
                lives[value] = lives[value].hull({position, position + 1});
            }
        }
    }
    return lives;
}

} // namespace

std::vector<OperationId> orderForMemory(const graph::Graph& graph)
{
    const std::vector<OperationId> given = sinkAcrossRegions(graph);
    const IdVector<ValueId, Range> lives = livesOf(graph, given);
    std::vector<OperationId> order;
    const auto finishRegion = [&](int end) {
        if (const Range region = {static_cast<int>(order.size()), end}; !region.empty()) {
            RegionOrder(graph, given, lives, region).appendTo(order);
        }
    };
    for (int position = 0; position < std::ssize(given); ++position) {
        if (const OperationId id = given[position]; std::holds_alternative<graph::CpuCall>(graph.operations[id].work)) {
            finishRegion(position);
            order.push_back(id);
        }
    }
    finishRegion(graph.operations.count());
    return order;
}

} // namespace weir::schedule
