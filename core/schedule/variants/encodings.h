#pragma once

#include "schedule/variants/variant.h"
#include "weights/cache.h"

#include <mutex>

namespace weir::schedule {

[[nodiscard]] weights::SharedEncoding encodingOf(const Workload& workload, int node, npu::WeightFormat format,
                                                 weights::Cache& cache, const Task& task);

/// The encoded weights of nodes, made when a variant that needs them is first placed.
class Encodings {
public:
    Encodings(const Workload& workload, weights::Cache& cache)
        : m_workload(workload), m_cache(cache), m_known(workload.nodes.size())
    {
    }

    [[nodiscard]] weights::SharedEncoding of(int node, const NodeChoice& choice, const Task& task) const;

    /// The exact SRAM that a choice sets aside for a node's weights.
    [[nodiscard]] Bytes bufferBytes(int node, const NodeChoice& choice, const Task& task) const;

private:
    struct BufferShape {
        npu::WeightFormat format;
        int sliceDepth = 0;
        int buffers = 0;

        friend bool operator==(const BufferShape&, const BufferShape&) = default;
    };

    struct Known {
        std::mutex mutex;
        std::vector<std::pair<BufferShape, Bytes>> bufferBytes;
    };

    const Workload& m_workload;
    weights::Cache& m_cache;
    mutable std::vector<Known> m_known; ///< For each node.
};

} // namespace weir::schedule
