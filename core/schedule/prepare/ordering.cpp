// Three orders of a region's chains are weighed: the one given; one by demand, in which each chain comes just before
// the first that needs it; and a beam search that starts from that. In the beam, partial orders grow by one ready chain
// at a time. Only the cheapest few are kept, and of those that have done the same chains, only one. Each step of an
// order is charged the fourth power of the bytes that are live during it, and the highest is charged once more for
// every step.

#include "schedule/prepare/ordering.h"

#include "schedule/accesses.h"
#include "schedule/prepare/chains.h"
#include "schedule/prepare/sinking.h"
#include "schedule/tuning.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace weir::schedule {
namespace {

using graph::OperationId;
using graph::ValueId;
using Order = std::vector<int>;

/// A high power, so that the sum mostly sees peaks, yet lower ones still count once the highest is cascaded away.
double pressure(Bytes bytes)
{
    const double square = static_cast<double>(bytes) * static_cast<double>(bytes);
    return square * square;
}

/// What some chains in an order leave live, and what they have cost.
struct Progress {
    Bytes live = 0;
    Bytes peak = 0;
    double cost = 0;
};

double chargeFor(const ChainGraph& graph, const Progress& progress)
{
    return progress.cost + pressure(progress.peak) * static_cast<double>(graph.chains.size());
}

Progress startOf(const ChainGraph& graph)
{
    Progress start;
    for (const ChainGraph::Value& value : graph.values) {
        start.live += value.isLiveIn ? value.bytes : 0;
    }
    return start;
}

/// `done` says which chains came before.
Progress advanced(const ChainGraph& graph, Progress before, int chain, const std::vector<bool>& done)
{
    const auto isDone = [&](int user) { return done[user]; };
    const auto isDoneAfter = [&](int user) { return user == chain || done[user]; };
    Bytes born = 0;
    Bytes dead = 0;
    Bytes inner = 0;
    for (const int number : graph.chains[chain].values) {
        const ChainGraph::Value& value = graph.values[number];
        // Chains tend to be done in order, so each search starts where it is likeliest to end.
        const bool begins = !value.isLiveIn && std::ranges::none_of(value.chains, isDone);
        const bool ends = !value.isLiveOut && std::all_of(value.chains.rbegin(), value.chains.rend(), isDoneAfter);
        if (begins && ends) {
            inner = std::max(inner, value.bytes);
        } else {
            born += begins ? value.bytes : 0;
            dead += ends ? value.bytes : 0;
        }
    }
    // Overlays hide most of the smaller end of a chain, and cascades most of its inside.
    const Bytes hidden = std::min(born, dead) * tuning::quartersOverlaid / 4 + inner * tuning::quartersCascaded / 4;
    const Bytes during = before.live + born + inner - (graph.isOnCpu ? 0 : hidden);
    return {before.live + born - dead, std::max(before.peak, during), before.cost + pressure(during)};
}

double costOf(const ChainGraph& graph, const Order& order)
{
    std::vector<bool> done(graph.chains.size());
    Progress progress = startOf(graph);
    for (const int chain : order) {
        progress = advanced(graph, progress, chain, done);
        done[chain] = true;
    }
    return chargeFor(graph, progress);
}

/// Depth first from the last chains. Of a chain's inputs the one with the longest history goes first, so that those
/// which are quickly made do not wait for it.
Order orderByDemand(const ChainGraph& graph)
{
    const int count = static_cast<int>(graph.chains.size());
    std::vector<int> depths(count);
    std::vector<int> stack;
    for (int chain = 0; chain < count; ++chain) {
        for (const int before : graph.chains[chain].before) {
            depths[chain] = std::max(depths[chain], depths[before] + 1);
        }
        if (graph.chains[count - 1 - chain].after.empty()) {
            stack.push_back(count - 1 - chain);
        }
    }
    enum class Visit : std::uint8_t { None, Begun, Done };
    std::vector<Visit> visits(count);
    Order order;
    while (!stack.empty()) {
        const int chain = stack.back();
        if (visits[chain] == Visit::None) {
            visits[chain] = Visit::Begun;
            std::vector<int> inputs = graph.chains[chain].before;
            std::ranges::sort(inputs, {}, [&](int input) { return std::pair(depths[input], -input); });
            std::ranges::copy_if(inputs, std::back_inserter(stack),
                                 [&](int input) { return visits[input] == Visit::None; });
            continue;
        }
        if (std::exchange(visits[chain], Visit::Done) == Visit::Begun) {
            order.push_back(chain);
        }
        stack.pop_back();
    }
    return order;
}

class BeamSearch {
public:
    /// Ready chains are tried in the order of `guide`.
    BeamSearch(const ChainGraph& graph, const Order& guide) : m_graph(graph), m_guide(guide), m_ranks(guide.size())
    {
        for (int rank = 0; rank < std::ssize(guide); ++rank) {
            m_ranks[guide[rank]] = rank;
        }
    }

    Order run(std::size_t width)
    {
        std::vector<Prefix> beam = {{.done = std::vector<bool>(m_guide.size()), .progress = startOf(m_graph)}};
        for (int rank = 0; rank < std::ssize(m_guide); ++rank) {
            if (m_graph.chains[m_guide[rank]].before.empty()) {
                beam.front().ready.push_back(rank);
            }
        }
        for (std::size_t length = 0; length < m_guide.size(); ++length) {
            beam = extended(beam, width);
        }
        Order order;
        for (int entry = beam.front().last; entry >= 0; entry = m_trail[entry].previous) {
            order.push_back(m_trail[entry].chain);
        }
        std::ranges::reverse(order);
        return order;
    }

private:
    /// Some chains, in an order.
    struct Prefix {
        std::vector<bool> done;
        std::vector<int> ready; ///< By rank, sorted.
        int last = -1;          ///< An entry of the trail.
        Progress progress;
    };

    /// A prefix with one more chain. Few are kept, so the rest of it is worked out later.
    struct Extension {
        const Prefix* prefix = nullptr;
        int chain = 0;
        Progress progress;
        double charge = 0;
    };

    struct TrailEntry {
        int chain;
        int previous;
    };

    /// With the first ready chains, and with readers of the last one's results, which may free those.
    void addExtensions(const Prefix& prefix)
    {
        const auto add = [&](int chain) {
            const Progress progress = advanced(m_graph, prefix.progress, chain, prefix.done);
            m_extensions.push_back(
                {&prefix, chain, progress,
                 chargeFor(m_graph, progress) + tuning::liveBytesLookahead * pressure(progress.live)});
        };
        const auto rest = prefix.ready.begin() + std::min(std::ssize(prefix.ready), tuning::beamBranching);
        std::for_each(prefix.ready.begin(), rest, [&](int rank) { add(m_guide[rank]); });
        if (prefix.last >= 0) {
            const std::size_t most = m_extensions.size() + tuning::beamBranching / 2;
            for (const int next : m_graph.chains[m_trail[prefix.last].chain].after) {
                if (m_extensions.size() < most && std::binary_search(rest, prefix.ready.end(), m_ranks[next])) {
                    add(next);
                }
            }
        }
    }

    std::vector<Prefix> extended(const std::vector<Prefix>& beam, std::size_t width)
    {
        m_extensions.clear();
        std::ranges::for_each(beam, [&](const Prefix& prefix) { addExtensions(prefix); });
        std::ranges::stable_sort(m_extensions, {}, &Extension::charge);
        std::vector<Prefix> longer;
        longer.reserve(width);
        for (std::size_t rank = 0; rank < m_extensions.size() && longer.size() < width; ++rank) {
            const Extension& extension = m_extensions[rank];
            findReadyAfter(extension);
            if (std::ranges::find(longer, m_ready, &Prefix::ready) == longer.end()) {
                m_trail.push_back({extension.chain, extension.prefix->last});
                longer.push_back(
                    {extension.prefix->done, m_ready, static_cast<int>(m_trail.size()) - 1, extension.progress});
                longer.back().done[extension.chain] = true;
            }
        }
        return longer;
    }

    void findReadyAfter(const Extension& extension)
    {
        const auto isDone = [&](int other) { return other == extension.chain || extension.prefix->done[other]; };
        m_ready = extension.prefix->ready;
        std::erase(m_ready, m_ranks[extension.chain]);
        for (const int next : m_graph.chains[extension.chain].after) {
            // Chains tend to be done in order, so the last is the likeliest to end the search.
            if (std::all_of(m_graph.chains[next].before.rbegin(), m_graph.chains[next].before.rend(), isDone)) {
                m_ready.insert(std::ranges::upper_bound(m_ready, m_ranks[next]), m_ranks[next]);
            }
        }
    }

    const ChainGraph& m_graph;
    const Order& m_guide;
    std::vector<int> m_ranks;
    std::vector<Extension> m_extensions;
    std::vector<int> m_ready;
    std::vector<TrailEntry> m_trail;
};

/// A step may cost a look at every user of the chain's values, so regions whose values have many get a narrower beam.
std::size_t beamWidthFor(const ChainGraph& graph)
{
    std::size_t looks = 1;
    for (const ChainGraph::Value& value : graph.values) {
        looks += value.chains.size() * value.chains.size();
    }
    return std::min(tuning::beamWidth, tuning::looksInBeam / looks);
}

Order bestOrder(const ChainGraph& graph)
{
    Order best(graph.chains.size());
    std::iota(best.begin(), best.end(), 0);
    double costToBeat = costOf(graph, best) * tuning::costToReplaceOrder;
    const auto offer = [&](const Order& order) {
        if (const double cost = costOf(graph, order); cost < costToBeat) {
            best = order;
            costToBeat = cost * tuning::costToReplaceOrder;
        }
    };
    offer(orderByDemand(graph));
    if (const std::size_t width = beamWidthFor(graph); width > 0) {
        offer(BeamSearch(graph, best).run(width));
    }
    return best;
}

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

bool mayChangePlaces(const graph::Operation& one, const graph::Operation& other)
{
    const auto* call = std::get_if<graph::CpuCall>(&one.work);
    const auto* otherCall = std::get_if<graph::CpuCall>(&other.work);
    return call != nullptr && otherCall != nullptr ? call->isPure && otherCall->isPure : call == otherCall;
}

Bytes weightsOf(const graph::Operation& operation)
{
    const auto* kernel = std::get_if<graph::Compute>(&operation.work);
    return kernel != nullptr && kernel->filter ? std::ssize(kernel->filter->values) : 0;
}

/// Whether a lone operation follows a longer branch between the same fork and join, whose later weights are large.
bool isShortcutAfterHeavyBranch(const graph::Graph& graph, const ChainGraph::Chain& branch,
                                const ChainGraph::Chain& next)
{
    if (next.operations.size() != 1 || branch.before != next.before || branch.after != next.after) {
        return false;
    }
    Bytes forked = 0;
    for (const ValueId value : valuesRead(graph, graph.operations[next.operations.front()])) {
        forked += graph.values[value].bytes;
    }
    return std::any_of(branch.operations.begin() + 1, branch.operations.end(),
                       [&](OperationId id) { return weightsOf(graph.operations[id]) > forked; });
}

/// Gives each region's chains the order that `orderOf` says.
template <typename OrderOf>
std::vector<OperationId> withRegionsReordered(const graph::Graph& graph, std::vector<OperationId> order,
                                              OrderOf orderOf)
{
    const IdVector<ValueId, Range> lives = livesOf(graph, order);
    for (Range region; region.end < std::ssize(order);) {
        region = {region.end, region.end + 1};
        while (region.end < std::ssize(order) &&
               mayChangePlaces(graph.operations[order[region.begin]], graph.operations[order[region.end]])) {
            ++region.end;
        }
        if (const std::optional<ChainGraph> chains = chainsIn(graph, order, region, lives)) {
            auto place = order.begin() + region.begin;
            for (const int chain : orderOf(*chains)) {
                place = std::ranges::copy(chains->chains[chain].operations, place).out;
            }
        }
    }
    return order;
}

} // namespace

std::vector<OperationId> orderForMemory(const graph::Graph& graph)
{
    return withRegionsReordered(graph, sinkAcrossRegions(graph), bestOrder);
}

std::vector<OperationId> withShortcutsFirst(const graph::Graph& graph, std::vector<OperationId> order)
{
    return withRegionsReordered(graph, std::move(order), [&](const ChainGraph& region) {
        Order chains(region.chains.size());
        std::iota(chains.begin(), chains.end(), 0);
        for (std::size_t second = 1; second < chains.size(); ++second) {
            if (isShortcutAfterHeavyBranch(graph, region.chains[chains[second - 1]], region.chains[chains[second]])) {
                std::swap(chains[second - 1], chains[second]);
            }
        }
        return chains;
    });
}

} // namespace weir::schedule
