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
    const std::array key = {choice.block.depth, choice.sliceDepth, choice.weightBuffers};
    Known& known = m_known[node];
    const std::scoped_lock lock(known.mutex);
    for (const auto& [otherKey, bytes] : known.bufferBytes) {
        if (otherKey == key) {
            return bytes;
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
    return known.bufferBytes.emplace_back(key, bytes).second;
}

} // namespace weir::schedule
