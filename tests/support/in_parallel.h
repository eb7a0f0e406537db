#pragma once

#include "base/geometry.h"
#include "base/parallel.h"

#include <deque>
#include <vector>

/// For tests of many cases. Qt Test's macros work only on the main thread, so `work` returns what is to be checked.
namespace weir::test {

/// The result of `work` for each number, in order. A deque, since threads cannot share a vector of bool.
template <typename Work>
[[nodiscard]] auto inParallel(Range numbers, const Work& work)
{
    std::deque<decltype(work(0))> results(numbers.size());
    parallelFor(numbers.size(), [&](int index) { results[index] = work(numbers.begin + index); });
    return results;
}

template <typename Item, typename Work>
[[nodiscard]] auto inParallel(const std::vector<Item>& items, const Work& work)
{
    return inParallel(Range{0, static_cast<int>(items.size())}, [&](int index) { return work(items[index]); });
}

} // namespace weir::test
