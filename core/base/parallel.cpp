#include "base/parallel.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

namespace weir {

void parallelFor(int count, const std::function<void(int)>& body)
{
    if (count == 1) {
        body(0);
        return;
    }
    // An isolated context always runs to its end, even when an enclosing loop fails, so no cache keeps half a result.
    tbb::task_group_context context(tbb::task_group_context::isolated);
    tbb::this_task_arena::isolate([&] { tbb::parallel_for(0, count, body, context); });
}

void withThreadLimit(int threads, const std::function<void()>& work)
{
    tbb::task_arena(threads).execute(work);
}

} // namespace weir
