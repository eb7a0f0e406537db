#pragma once

#include "schedule/variants.h"
#include "weights/cache.h"

namespace weir::schedule {

/// The encoded weights of nodes, made when a block depth is first placed.
class Encodings {
public:
    Encodings(const Workload& workload, weights::Cache& cache, Task task)
        : m_workload(workload), m_cache(cache), m_task(std::move(task))
    {
    }

    [[nodiscard]] std::shared_ptr<const weights::Encoding> of(int node, const NodeChoice& choice) const;

    /// The exact SRAM that a choice sets aside for a node's weights.
    [[nodiscard]] Bytes bufferBytes(int node, const NodeChoice& choice) const;

private:
    const Workload& m_workload;
    weights::Cache& m_cache;
    Task m_task;
    mutable std::mutex m_mutex;
    mutable std::map<std::array<int, 4>, Bytes> m_bufferBytes;
};

} // namespace weir::schedule
