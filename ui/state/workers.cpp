#include "ui/state/workers.h"

#include <utility>

namespace weir::ui {

Workers::~Workers()
{
    {
        const std::scoped_lock lock(m_mutex);
        m_isClosing = true;
    }
    m_offered.notify_all();
    for (std::thread& thread : m_threads) {
        thread.join();
    }
}

void Workers::offer(std::function<void()> work)
{
    // One for the newest request, and one for an older that has yet to reach a checkpoint.
    constexpr std::size_t mostThreads = 2;
    const std::scoped_lock lock(m_mutex);
    m_waiting.swap(work);
    if (m_threads.size() < mostThreads) {
        m_threads.emplace_back(&Workers::serve, this);
    }
    m_offered.notify_one();
}

std::function<void()> Workers::take()
{
    std::unique_lock lock(m_mutex);
    m_offered.wait(lock, [this] { return m_isClosing || m_waiting; });
    return m_isClosing ? nullptr : std::exchange(m_waiting, nullptr);
}

void Workers::serve()
{
    while (const std::function<void()> work = take()) {
        work();
    }
}

} // namespace weir::ui
