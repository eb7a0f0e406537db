#include "weights/cache.h"

#include "weights/encode.h"

#include <map>
#include <mutex>

namespace weir::weights {

struct Cache::State {
    /// Its lock is held while it is filled, so that a second thread waits for the first.
    struct Slot {
        std::mutex mutex;
        std::shared_ptr<const Encoding> encoding;
    };

    struct Entry {
        std::weak_ptr<const Filter> filter;
        std::map<std::pair<Layout, bool>, Slot> slots;
    };

    /// Valid for as long as the filter lives.
    Slot& slotFor(const SharedFilter& filter, const Layout& layout, bool conservative)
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
        return entry.slots[{layout, conservative}];
    }

    std::mutex mutex;
    std::map<const Filter*, Entry> entries;
    std::size_t sweepSize = 0;
    std::atomic<int> made = 0;
};

Cache::Cache() : m_state(std::make_unique<State>()) {}

Cache::~Cache() = default;

std::shared_ptr<const Encoding> Cache::encoding(const SharedFilter& filter, const Format& format, const Task& task)
{
    const Layout layout = layoutOf(*filter, format);
    State::Slot& slot = m_state->slotFor(filter, layout, format.conservative);
    const std::scoped_lock lock(slot.mutex);
    if (!slot.encoding) {
        slot.encoding = encode(*filter, layout, format.conservative, task);
        ++m_state->made;
    }
    return slot.encoding;
}

int Cache::encodingsMade() const
{
    return m_state->made;
}

} // namespace weir::weights
