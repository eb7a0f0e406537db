#include "emit/table_slots.h"

#include <algorithm>
#include <limits>

namespace weir::emit {

TableSlots::Use TableSlots::use(const Blob& table, int position)
{
    const int width = static_cast<int>(std::ssize(table) / program::tableSlotBytes);
    Use best = {.needsLoad = true, .freeSince = std::numeric_limits<int>::max()};
    for (int first = 0; first < program::tableSlots && best.needsLoad; first += width) {
        const std::span<const Slot> slots = std::span(m_slots).subspan(first, width);
        int freeSince = 0;
        for (const Slot& slot : slots) {
            freeSince = std::max(freeSince, slot.neededUntil);
        }
        if (std::all_of(slots.begin(), slots.end(), [&](const Slot& slot) { return slot.table == &table; })) {
            best = {.slot = first};
        } else if (freeSince < best.freeSince) {
            best = {first, true, freeSince};
        }
    }
    std::fill_n(m_slots.begin() + best.slot, width, Slot{&table, position + 1});
    return best;
}

} // namespace weir::emit
