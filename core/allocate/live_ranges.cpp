// First fit, in a few orders: the largest item first, the longest lived, and so on. In the best of those, whichever
// item ends up highest then moves forward, and all are placed again, until the peak of live bytes is reached or the
// attempts run out.

#include "allocate/live_ranges.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace weir::allocate {
namespace {

using Conflicts = std::vector<std::vector<int>>;

/// For each item, those that are live at some step with it.
Conflicts conflictsOf(const std::vector<LiveRange>& items, const std::vector<int>& earliestFirst)
{
    Conflicts conflicts(items.size());
    std::vector<int> live;
    for (const int item : earliestFirst) {
        std::erase_if(live, [&](int other) { return items[other].steps.end <= items[item].steps.begin; });
        conflicts[item] = live;
        for (const int other : live) {
            conflicts[other].push_back(item);
        }
        live.push_back(item);
    }
    return conflicts;
}

std::vector<Bytes> firstFit(const std::vector<LiveRange>& items, const Conflicts& conflicts,
                            const std::vector<int>& order)
{
    constexpr Bytes unplaced = -1;
    std::vector<Bytes> addresses(items.size(), unplaced);
    std::vector<ByteRange> taken;
    for (const int item : order) {
        taken.clear();
        for (const int other : conflicts[item]) {
            if (addresses[other] != unplaced) {
                taken.push_back({addresses[other], addresses[other] + items[other].size});
            }
        }
        std::ranges::sort(taken, {}, &ByteRange::begin);
        Bytes base = 0;
        for (const ByteRange& bytes : taken) {
            if (bytes.begin >= base + items[item].size) {
                break;
            }
            base = std::max(base, roundUp(bytes.end, items[item].alignment));
        }
        addresses[item] = base;
    }
    return addresses;
}

Bytes mostLiveBytes(const std::vector<LiveRange>& items)
{
    std::vector<std::pair<int, Bytes>> changes;
    for (const LiveRange& item : items) {
        changes.emplace_back(item.steps.begin, item.size);
        changes.emplace_back(item.steps.end, -item.size);
    }
    std::sort(changes.begin(), changes.end());
    Bytes live = 0;
    Bytes most = 0;
    for (const auto& [step, change] : changes) {
        most = std::max(most, live += change);
    }
    return most;
}

template <typename Key>
std::vector<int> highestFirst(const std::vector<LiveRange>& items, Key key)
{
    std::vector<int> order(items.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](int item) { return key(items[item]); });
    return order;
}

/// The orders that are tried first.
std::vector<int> startingOrder(const std::vector<LiveRange>& items, std::size_t which)
{
    return highestFirst(items, [which](const LiveRange& item) {
        const Bytes length = item.steps.size();
        return std::array{std::pair(item.size, length), std::pair(length, item.size),
                          std::pair(Bytes{item.steps.end}, length), std::pair(Bytes{-item.steps.begin}, length)}
            .at(which);
    });
}

} // namespace

Packing placeByLiveRange(const std::vector<LiveRange>& items)
{
    const Conflicts conflicts =
        conflictsOf(items, highestFirst(items, [](const LiveRange& item) { return -item.steps.begin; }));
    const Bytes bound = mostLiveBytes(items);

    // An attempt takes time for each conflict, so large problems get few.
    constexpr std::size_t conflictsToVisit = 40'000;
    constexpr std::size_t startingOrders = 4;
    constexpr std::size_t mostClimbs = 64;
    std::size_t work = 1;
    for (const std::vector<int>& others : conflicts) {
        work += others.size() + 1;
    }
    const std::size_t attempts = startingOrders + std::min(conflictsToVisit / work, mostClimbs);

    Packing best;
    std::vector<int> bestOrder;
    std::vector<int> order;
    for (std::size_t attempt = 0; attempt < attempts && !items.empty() && (attempt == 0 || best.bytes > bound);
         ++attempt) {
        if (attempt <= startingOrders) {
            order = attempt < startingOrders ? startingOrder(items, attempt) : bestOrder;
        }
        const std::vector<Bytes> addresses = firstFit(items, conflicts, order);
        const auto endOf = [&](int item) { return addresses[item] + items[item].size; };
        const auto highest = std::ranges::max_element(order, {}, endOf);
        if (attempt == 0 || endOf(*highest) < best.bytes) {
            best = {addresses, endOf(*highest)};
            bestOrder = order;
        }
        // What ended up on top gets an earlier pick: alternately the very first, and half way there.
        std::rotate(order.begin() + (attempt % 2 == 0 ? (highest - order.begin()) / 2 : 0), highest, highest + 1);
    }
    return best;
}

} // namespace weir::allocate
