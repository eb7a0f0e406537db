#include "cpu/planner.h"

#include <algorithm>
#include <numeric>
#include <optional>

namespace weir::cpu {
namespace {

using Indices = std::vector<int>;

/// For each unplanned buffer, those that are live with it. Nothing if that would take too long.
std::optional<std::vector<Indices>> conflictsOf(const std::vector<ArenaRequest>& buffers)
{
    constexpr std::int64_t mostPairs = 20'000'000;
    Indices order(buffers.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int index) { return buffers[index].lifetime.first; });
    std::vector<Indices> conflicts(buffers.size());
    Indices live;
    std::int64_t pairs = 0;
    for (const int next : order) {
        std::erase_if(live, [&](int index) { return buffers[index].lifetime.last < buffers[next].lifetime.first; });
        pairs += std::ssize(live);
        if (pairs > mostPairs) {
            return {};
        }
        for (const int other : live) {
            for (const auto& [one, with] : {std::pair(next, other), std::pair(other, next)}) {
                if (buffers[one].offset < 0) {
                    conflicts[one].push_back(with);
                }
            }
        }
        live.push_back(next);
    }
    return conflicts;
}

Bytes lowestFreeOffset(const std::vector<ArenaRequest>& buffers, Indices others, Bytes size)
{
    std::erase_if(others, [&](int index) { return buffers[index].offset < 0; });
    std::ranges::sort(others, {}, [&](int index) { return buffers[index].offset; });
    Bytes offset = 0;
    for (const int index : others) {
        if (buffers[index].offset - offset >= size) {
            break;
        }
        offset = std::max(offset, buffers[index].offset + buffers[index].size);
    }
    return offset;
}

} // namespace

Bytes headBytesOf(std::vector<ArenaRequest> buffers)
{
    Bytes head = 0;
    Indices unplanned;
    for (int index = static_cast<int>(buffers.size()); index-- > 0;) {
        ArenaRequest& buffer = buffers[index];
        buffer.size = roundUp(buffer.size, alignment);
        if (buffer.offset < 0) {
            unplanned.push_back(index);
        } else {
            head = std::max(head, buffer.offset + buffer.size);
        }
    }
    // The largest first and, among equals, the latest.
    std::ranges::stable_sort(unplanned, std::greater(), [&](int index) { return buffers[index].size; });
    const auto conflicts = conflictsOf(buffers);
    for (const int index : unplanned) {
        ArenaRequest& buffer = buffers[index];
        buffer.offset = conflicts ? lowestFreeOffset(buffers, (*conflicts)[index], buffer.size) : head;
        head = std::max(head, buffer.offset + buffer.size);
    }
    return head;
}

} // namespace weir::cpu
