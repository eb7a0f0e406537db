// First fit, with hill climbing on the order. Each item goes as near its end of the memory as the gaps to those before
// it allow. If one finds no room, it moves to the front and all are placed again. After a few such tries, the
// temporaries are sent to the other end, and then placed first.

#include "allocate/gaps.h"

#include <algorithm>

namespace weir::allocate {
namespace {

using Addresses = std::vector<std::optional<Bytes>>;

class FirstFit {
public:
    explicit FirstFit(const PlacementProblem& problem) : m_problem(problem), m_addresses(problem.addresses)
    {
        m_placed.reserve(m_addresses.size());
        m_taken.reserve(m_addresses.size() + problem.obstacles.size());
        for (int item = 0; item < std::ssize(m_addresses); ++item) {
            if (m_addresses[item]) {
                m_placed.push_back(item);
            }
        }
    }

    /// False if a preassigned address is taken.
    bool placePreassigned()
    {
        for (const auto& [item, address] : m_problem.preassigned) {
            m_addresses[item] = nearest(item, End::Bottom, address);
            if (m_addresses[item] != address) {
                return false;
            }
            m_placed.push_back(item);
        }
        m_fixed = m_placed.size();
        return true;
    }

    /// The position in `order` of the first item that finds no room.
    std::optional<std::size_t> attempt(const std::vector<int>& order, End liveOutsEnd, End temporariesEnd)
    {
        m_placed.resize(m_fixed);
        for (std::size_t position = 0; position < order.size(); ++position) {
            const int item = order[position];
            const auto& liveOuts = m_problem.liveOuts;
            const bool isLiveOut = std::find(liveOuts.begin(), liveOuts.end(), item) != liveOuts.end();
            m_addresses[item] = nearest(item, isLiveOut ? liveOutsEnd : temporariesEnd);
            if (!m_addresses[item]) {
                return position;
            }
            m_placed.push_back(item);
        }
        return std::nullopt;
    }

    Addresses take() { return std::move(m_addresses); }

private:
    [[nodiscard]] Bytes alignmentOf(int item) const
    {
        for (const auto& [owner, step] : m_problem.alignments) {
            if (owner == item) {
                return step;
            }
        }
        return 1;
    }

    std::optional<Bytes> nearest(int item, End end, Bytes base = 0)
    {
        const Bytes size = m_problem.sizes[item];
        const Bytes highest = m_problem.capacity - size;
        // Bases strictly between the two ends of an entry are taken. From the top, addresses are mirrored.
        m_taken.clear();
        const auto forbid = [&](Bytes above, Bytes below) {
            m_taken.push_back(end == End::Bottom ? ByteRange{above, below}
                                                 : ByteRange{highest - below, highest - above});
        };
        if (std::ranges::count(m_problem.ignoreObstacles, item) == 0) {
            for (const ByteRange& obstacle : m_problem.obstacles) {
                forbid(obstacle.begin - size, obstacle.end);
            }
        }
        if (end == End::Top) {
            std::ranges::reverse(m_taken);
        }
        for (const auto& [owner, obstacle] : m_problem.itemObstacles) {
            if (owner == item) {
                forbid(obstacle.begin - size, obstacle.end);
            }
        }
        for (const int other : m_placed) {
            if (m_problem.gaps(item, other) != Gaps::unrelated) {
                forbid(*m_addresses[other] - m_problem.gaps(item, other),
                       *m_addresses[other] + m_problem.gaps(other, item));
            }
        }
        const Bytes step = alignmentOf(item);
        const Bytes shift = end == End::Bottom ? 0 : roundUp(std::max<Bytes>(highest, 0), step) - highest;
        const auto aligned = [&](Bytes least) { return step == 1 ? least : roundUp(least + shift, step) - shift; };
        base = aligned(base);
        // Items mostly lie in the order in which they were placed, so a few sweeps are quicker than sorting.
        for (Bytes before = base - 1; before < base && base <= highest;) {
            before = base;
            for (const ByteRange& taken : m_taken) {
                if (taken.begin < base && base < taken.end) {
                    base = aligned(taken.end);
                }
            }
        }
        if (base > highest) {
            return std::nullopt;
        }
        return end == End::Bottom ? base : highest - base;
    }

    const PlacementProblem& m_problem;
    Addresses m_addresses;
    std::vector<int> m_placed;
    std::size_t m_fixed = 0; ///< How many of them no attempt moves.
    std::vector<ByteRange> m_taken;
};

} // namespace

void Gaps::grow(int item, Bytes bytes)
{
    for (int other = 0; other < m_items; ++other) {
        if (Bytes& gap = m_gaps[item * m_items + other]; gap != unrelated) {
            gap += bytes;
        }
    }
}

void PlacementProblem::clear()
{
    const auto clearAll = [](auto&... lists) { (lists.clear(), ...); };
    clearAll(sizes, addresses, obstacles, itemObstacles, ignoreObstacles, preassigned, liveOuts, temporaries,
             alignments);
}

std::optional<Addresses> place(const PlacementProblem& problem, End liveOutsEnd)
{
    const End opposite = liveOutsEnd == End::Bottom ? End::Top : End::Bottom;
    // A problem with no answer pays for every one of these, and the search sets many such.
    constexpr std::size_t mostClimbs = 5;
    constexpr std::size_t itemsToClimb = 60;
    const std::size_t items = problem.temporaries.size() + problem.liveOuts.size();
    const std::size_t climbs = std::min({items, mostClimbs, 1 + itemsToClimb / (items + 1)});
    FirstFit fit(problem);
    if (!fit.placePreassigned()) {
        return std::nullopt;
    }
    std::vector<int> order;
    order.reserve(items);
    // Where live-outs slide over what is in place, nothing fits between the two, so temporaries must take an end.
    for (const auto& [temporariesFirst, temporariesEnd] :
         {std::pair{false, liveOutsEnd}, {false, opposite}, {true, liveOutsEnd}}) {
        order = problem.liveOuts;
        order.insert(temporariesFirst ? order.begin() : order.end(), problem.temporaries.begin(),
                     problem.temporaries.end());
        for (std::size_t climb = 0; climb <= climbs; ++climb) {
            const std::optional<std::size_t> stuck = fit.attempt(order, liveOutsEnd, temporariesEnd);
            if (!stuck) {
                return fit.take();
            }
            if (*stuck == 0) {
                return std::nullopt; // It has no room even with the pick of all places.
            }
            const auto item = order.begin() + static_cast<std::ptrdiff_t>(*stuck);
            std::rotate(order.begin(), item, item + 1);
        }
    }
    return std::nullopt;
}

} // namespace weir::allocate
