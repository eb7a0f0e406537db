#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <memory>
#include <string_view>

namespace weir {

/// Unwinds work whose result is no longer wanted.
class Cancelled : public std::exception {
public:
    [[nodiscard]] const char* what() const noexcept override { return "cancelled"; }
};

/// How long work is cancelled and says how far it is. Copies share one flag, and any thread may use them.
class Task {
public:
    /// `fraction` is of the phase, from 0 to 1. May be called from several threads.
    using Listener = std::function<void(std::string_view phase, double fraction)>;

    Task() = default;
    explicit Task(Listener listener) : m_listener(std::move(listener)) {}

    void cancel() const { m_cancelled->store(true); }
    [[nodiscard]] bool isCancelled() const { return m_cancelled->load(std::memory_order_relaxed); }

    /// Throws Cancelled once cancel() has been called.
    void checkpoint() const
    {
        if (isCancelled()) {
            throw Cancelled();
        }
    }

    /// Also a checkpoint.
    void report(std::string_view phase, double fraction = 0) const
    {
        checkpoint();
        if (m_listener) {
            m_listener(phase, fraction);
        }
    }

private:
    std::shared_ptr<std::atomic<bool>> m_cancelled = std::make_shared<std::atomic<bool>>(false);
    Listener m_listener;
};

} // namespace weir
