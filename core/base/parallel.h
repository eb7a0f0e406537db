#pragma once

#include <functional>

namespace weir {

/// Calls `body` for 0 to count - 1, in any order and on any thread. An exception reaches the caller.
/// While it waits, the calling thread helps with this loop alone, so it may hold a lock.
void parallelFor(int count, const std::function<void(int)>& body);

/// Runs `work` with at most this many threads in its parallel loops.
void withThreadLimit(int threads, const std::function<void()>& work);

} // namespace weir
