#include "weights/cache.h"

#include <list>
#include <map>
#include <mutex>

namespace weir::weights {

struct Cache::State {
    /// Its lock is held while it is filled, so that a second thread waits for the first.
    struct Slot {
        std::any format;
        std::mutex mutex;
        SharedEncoding encoding;
    };

    struct Entry {
        std::weak_ptr<const Filter> filter;
        std::list<Slot> slots;
    };

    /// Valid for as long as the filter lives.
    Slot& slotFor(const SharedFilter& filter, const std::any& format, FormatsEqual isEqual)
    {
        const std::scoped_lock lock(mutex);
        if (entries.size() >= sweepSize) {
            std::erase_if(entries, [](const auto& entry) { return entry.second.filter.expired(); });
            sweepSize = 2 * entries.size() + 1;
        }
        Entry& entry = entries[filter.get()];
        if (entry.filter.expired()) {
            // An earlier filter may have had this address.
            entry = {.filter = filter};
        }
        for (Slot& slot : entry.slots) {
            if (isEqual(slot.format, format)) {
                return slot;
            }
        }
        Slot& added = entry.slots.emplace_back();
        added.format = format;
        return added;
    }

    std::mutex mutex;
    std::map<const Filter*, Entry> entries;
    std::size_t sweepSize = 0;
};

Cache::Cache() : m_state(std::make_unique<State>()) {}

Cache::~Cache() = default;

SharedEncoding Cache::findOrEncode(const SharedFilter& filter, const std::any& format, FormatsEqual isEqual,
                                   const std::function<SharedEncoding()>& encode)
{
    State::Slot& slot = m_state->slotFor(filter, format, isEqual);
    const std::scoped_lock lock(slot.mutex);
    if (!slot.encoding) {
        slot.encoding = encode();
    }
    return slot.encoding;
}

} // namespace weir::weights
