#pragma once

#include "base/task.h"

#include <algorithm>
#include <chrono>
#include <list>
#include <mutex>

namespace weir {

/// The few most recently used results of a pure function. Threads that ask for one key share the work.
template <typename Key, typename Value>
class Recent {
public:
    explicit Recent(std::size_t capacity) : m_capacity(capacity) {}

    template <typename Make>
    std::shared_ptr<const Value> findOrMake(const Key& key, const Task& task, Make make)
    {
        const std::shared_ptr<Entry> entry = entryFor(key);
        // If the thread that is making it is cancelled, the next in line takes over.
        std::unique_lock lock(entry->mutex, std::defer_lock);
        // ThreadSanitizer does not see a lock that is taken against the steady clock.
        while (!lock.try_lock_until(std::chrono::system_clock::now() + std::chrono::milliseconds(5))) {
            task.checkpoint();
        }
        if (!entry->value) {
            std::shared_ptr<const Value> value(new Value(make())); // make_shared would need it to be movable.
            const std::scoped_lock lockForFind(m_mutex);
            entry->value = std::move(value);
        }
        return entry->value;
    }

    /// Null unless it has been made.
    std::shared_ptr<const Value> find(const Key& key)
    {
        const std::scoped_lock lock(m_mutex);
        const auto found = std::ranges::find_if(m_entries, [&](const auto& entry) { return entry->key == key; });
        return found == m_entries.end() ? nullptr : (*found)->value;
    }

private:
    struct Entry {
        Key key;
        std::timed_mutex mutex;
        std::shared_ptr<const Value> value;
    };

    std::shared_ptr<Entry> entryFor(const Key& key)
    {
        const std::scoped_lock lock(m_mutex);
        const auto found =
            std::find_if(m_entries.begin(), m_entries.end(), [&](const auto& entry) { return entry->key == key; });
        if (found != m_entries.end()) {
            m_entries.splice(m_entries.begin(), m_entries, found);
        } else {
            m_entries.emplace_front(std::make_shared<Entry>())->key = key;
            m_entries.resize(std::min(m_entries.size(), m_capacity));
        }
        return m_entries.front();
    }

    std::size_t m_capacity;
    std::mutex m_mutex;
    std::list<std::shared_ptr<Entry>> m_entries; ///< The most recent first.
};

} // namespace weir
