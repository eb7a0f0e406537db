// First fit, the largest item first. Whichever ends up highest then moves forward in the order, and all are placed
// again, until the peak of live bytes is reached or the attempts run out.

#include "allocate/live_ranges.h"

#include <algorithm>
#include <numeric>

namespace weir::allocate {
namespace {

std::vector<Bytes> firstFit(const std::vector<LiveRange>& items, const std::vector<int>& order)
{
    std::vector<Bytes> addresses(items.size());
    std::vector<int> lowestFirst;
    for (const int item : order) {
        Bytes base = 0;
        for (const int other : lowestFirst) {
            if (addresses[other] >= base + items[item].size) {
                break;
            }
            if (items[other].steps.overlaps(items[item].steps)) {
                base = std::max(base, roundUp(addresses[other] + items[other].size, items[item].alignment));
            }
        }
        addresses[item] = base;
        const auto isBelow = [&](Bytes address, int other) { return address < addresses[other]; };
        lowestFirst.insert(std::upper_bound(lowestFirst.begin(), lowestFirst.end(), base, isBelow), item);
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

} // namespace

Packing placeByLiveRange(const std::vector<LiveRange>& items)
{
    // Each attempt takes time in the square of the items, so large problems get few.
    constexpr std::size_t pairsToCompare = 500'000;
    constexpr std::size_t mostAttempts = 64;
    const auto attempts = std::clamp<std::size_t>(pairsToCompare / (items.size() * items.size() + 1), 1, mostAttempts);
    const Bytes bound = mostLiveBytes(items);
    std::vector<int> order(items.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return items[a].size > items[b].size; });

    Packing best;
    for (std::size_t attempt = 0; attempt < attempts && !items.empty() && (attempt == 0 || best.bytes > bound);
         ++attempt) {
        const std::vector<Bytes> addresses = firstFit(items, order);
        const auto endOf = [&](int item) { return addresses[item] + items[item].size; };
        const auto highest =
            std::max_element(order.begin(), order.end(), [&](int a, int b) { return endOf(a) < endOf(b); });
        if (attempt == 0 || endOf(*highest) < best.bytes) {
            best = {addresses, endOf(*highest)};
        }
        // What ended up on top gets an earlier pick: alternately the very first, and half way there.
        std::rotate(order.begin() + (attempt % 2 == 0 ? (highest - order.begin()) / 2 : 0), highest, highest + 1);
    }
    return best;
}

} // namespace weir::allocate
