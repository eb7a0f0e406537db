#pragma once

#include "lower/arrays/graph_names.h"

#include <functional>
#include <set>

/// Keeps a small model from demanding gigabytes or hours (model/limits.h). All of these refuse as require() does.
namespace weir::lower {

/// Counts what lowering has made so far.
class SizeGuard {
public:
    /// The model's own constants raise it, so that a large file may need much.
    explicit SizeGuard(Bytes constantBytes = 0);

    void countBytes(Bytes bytes);
    void countMove();
    void countKernel(const Compute& kernel);

private:
    Bytes m_bytesAllowed;
    Bytes m_bytes = 0;
    std::int64_t m_operations = 0;
    std::set<weights::SharedFilter> m_filters;
};

/// Before making that many kernels at once.
void requireFewKernels(std::int64_t count);

/// Before making a list whose length follows from a shape, and not from data in the file.
void requireRoomFor(std::int64_t count, Bytes bytesEach);

/// The scheduler weighs against each other the operations that share a value, and the values that are live together.
void requireUncrowded(const Graph& graph, const std::function<std::string(TensorId)>& describe);

} // namespace weir::lower
