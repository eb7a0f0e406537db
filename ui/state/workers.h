#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace weir::ui {

/// The threads behind a Job. They use the standard library's locks, since ThreadSanitizer cannot see Qt's.
class Workers {
public:
    /// Drops what is waiting, and waits for what is running.
    ~Workers();

    /// Takes the place of any work that has yet to start.
    void offer(std::function<void()> work);

private:
    void serve();
    [[nodiscard]] std::function<void()> take();

    std::mutex m_mutex;
    std::condition_variable m_offered;
    std::function<void()> m_waiting;
    std::vector<std::thread> m_threads;
    bool m_isClosing = false;
};

} // namespace weir::ui
