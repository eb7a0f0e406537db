#pragma once

#include "schedule/variants.h"
#include "weights/cache.h"

namespace weir::schedule {

/// The encoded weights of nodes, made when a block depth is first placed.
class Encodings {
public:
    Encodings(const Workload& workload, weights::Cache& cache, Task task)
        : m_workload(workload), m_cache(cache), m_task(std::move(task)), m_known(workload.nodes.size())
    {
    }

    [[nodiscard]] std::shared_ptr<const weights::Encoding> of(int node, const NodeChoice& choice) const;

    /// The exact SRAM that a choice sets aside for a node's weights.
    [[nodiscard]] Bytes bufferBytes(int node, const NodeChoice& choice) const;

private:
    struct Known {
        std::mutex mutex;
        std::vector<std::pair<std::array<int, 3>, Bytes>> bufferBytes;
    };

    const Workload& m_workload;
    weights::Cache& m_cache;
    Task m_task;
    mutable std::vector<Known> m_known; ///< For each node.
};

} // namespace weir::schedule
