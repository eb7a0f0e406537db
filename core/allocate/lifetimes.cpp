#include "allocate/lifetimes.h"

#include <algorithm>
#include <numeric>

namespace weir::allocate {

std::vector<Bytes> placeByLifetime(const std::vector<Lifetime>& items)
{
    std::vector<int> largestFirst(items.size());
    std::iota(largestFirst.begin(), largestFirst.end(), 0);
    std::stable_sort(largestFirst.begin(), largestFirst.end(),
                     [&](int a, int b) { return items[a].size > items[b].size; });

    std::vector<Bytes> addresses(items.size());
    std::vector<int> lowestFirst;
    for (const int item : largestFirst) {
        Bytes base = 0;
        for (const int other : lowestFirst) {
            if (addresses[other] >= base + items[item].size) {
                break;
            }
            if (items[other].steps.overlaps(items[item].steps)) {
                base = std::max(base, addresses[other] + items[other].size);
            }
        }
        addresses[item] = base;
        const auto isBelow = [&](Bytes address, int other) { return address < addresses[other]; };
        lowestFirst.insert(std::upper_bound(lowestFirst.begin(), lowestFirst.end(), base, isBelow), item);
    }
    return addresses;
}

} // namespace weir::allocate
