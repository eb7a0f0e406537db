#include "base/parallel.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <memory>

#ifdef WEIR_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace weir {
namespace {

/// What one thread did before give() is done for another after take(). oneTBB sees to that, but its library is not
/// instrumented, so ThreadSanitizer has to be told.
struct Handover {
#ifdef WEIR_THREAD_SANITIZER
    void give() { __tsan_release(this); }
    void take() { __tsan_acquire(this); }
#else
    void give() {}
    void take() {}
#endif
};

} // namespace

void parallelFor(int count, const std::function<void(int)>& body)
{
    if (count == 1) {
        body(0);
        return;
    }
    // An isolated context always runs to its end, even when an enclosing loop fails, so no cache keeps half a result.
    tbb::task_group_context context(tbb::task_group_context::isolated);
    Handover fork;
    Handover join;
    const auto iteration = [&](int index) {
        fork.take();
        const std::unique_ptr<Handover, void (*)(Handover*)> atExit(&join, [](Handover* end) { end->give(); });
        body(index);
    };
    fork.give();
    const std::unique_ptr<Handover, void (*)(Handover*)> atExit(&join, [](Handover* end) { end->take(); });
    tbb::this_task_arena::isolate([&] { tbb::parallel_for(0, count, iteration, context); });
}

void withThreadLimit(int threads, const std::function<void()>& work)
{
    tbb::task_arena(threads).execute(work);
}

} // namespace weir
