#include "schedule/encodings.h"

#include "schedule/stripe_kernel.h"

namespace weir::schedule {

std::shared_ptr<const weights::Encoding> Encodings::of(int node, const NodeChoice& choice) const
{
    const Node& kernel = m_workload.nodes[node];
    return m_cache.encoding(kernel.compute->filter, weightFormat(m_workload, kernel, choice.block.depth), m_task);
}

Bytes Encodings::bufferBytes(int node, const NodeChoice& choice) const
{
    if (choice.weightBuffers == 0) {
        return 0;
    }
    const std::array key = {node, choice.block.depth, choice.sliceDepth, choice.weightBuffers};
    {
        const std::scoped_lock lock(m_mutex);
        if (const auto known = m_bufferBytes.find(key); known != m_bufferBytes.end()) {
            return known->second;
        }
    }
    const std::shared_ptr<const weights::Encoding> encoding = of(node, choice);
    const int depth = m_workload.nodes[node].depth();
    const int sliceDepth = roundUp(choice.sliceDepth, encoding->granule());
    Bytes largest = 0;
    for (int first = 0; first < depth; first += sliceDepth) {
        largest = std::max(largest, sliceBytes(m_workload, *encoding, {first, std::min(first + sliceDepth, depth)}));
    }
    const Bytes bytes = std::min(largest * choice.weightBuffers, sliceBytes(m_workload, *encoding, {0, depth}));
    const std::scoped_lock lock(m_mutex);
    return m_bufferBytes[key] = bytes;
}

} // namespace weir::schedule
