#include "schedule/variants/encodings.h"

#include "weights/encoding_by_slice.h"

namespace weir::schedule {

weights::SharedEncoding encodingOf(const Workload& workload, int node, npu::WeightFormat format, weights::Cache& cache,
                                   const Task& task)
{
    // The lowered window, since that is how the filter is shaped. With swapped axes it reads the same sequence.
    const graph::Compute& compute = *workload.nodes[node].compute;
    const SearchSettings& settings = workload.settings;
    const bool avoidsChoices = settings.avoids(Behaviour::WeightOffsetOne) ||
                               settings.avoids(Behaviour::WeightNarrowRaw) ||
                               settings.avoids(Behaviour::WeightBeyondWidth);
    const npu::FilterUse use = {compute.filter, compute.arithmetic.kind, workload.nodes[node].inputs[0].view.type,
                                compute.window, avoidsChoices,           compute.arithmetic.wideAccumulators};
    if (!workload.nodes[node].startsWithThinSlice || format.phases.takesApart()) {
        return workload.npu->encodeWeights(use, format, cache, task);
    }
    const std::tuple key(settings.target.accelerator, format, use.kind, use.inputType, use.window, use.conservative,
                         use.wideAccumulators);
    return cache.encoding(use.filter, key, [&] {
        npu::FilterUse withoutFilter = use;
        withoutFilter.filter = nullptr;
        return weights::encodeBySlice(*use.filter,
                                      [npu = workload.npu, withoutFilter, format](weights::SharedFilter slice) {
                                          npu::FilterUse ofSlice = withoutFilter;
                                          ofSlice.filter = std::move(slice);
                                          weights::Cache own;
                                          return npu->encodeWeights(ofSlice, format, own, {});
                                      });
    });
}

weights::SharedEncoding Encodings::of(int node, const NodeChoice& choice, const Task& task) const
{
    return encodingOf(m_workload, node, choice.plan->setup.weightFormat(), m_cache, task);
}

Bytes Encodings::bufferBytes(int node, const NodeChoice& choice, const Task& task) const
{
    if (choice.weightBuffers == 0) {
        return 0;
    }
    const BufferShape key = {choice.plan->setup.weightFormat(), choice.sliceDepth, choice.weightBuffers};
    Known& known = m_known[node];
    const std::scoped_lock lock(known.mutex);
    for (const auto& [otherKey, bytes] : known.bufferBytes) {
        if (otherKey == key) {
            return bytes;
        }
    }
    const weights::SharedEncoding encoding = of(node, choice, task);
    const int depth = m_workload.nodes[node].depth();
    const int sliceDepth = roundUp(choice.sliceDepth, encoding->granule());
    Bytes largest = 0;
    for (int first = 0; first < depth; first += sliceDepth) {
        largest = std::max(largest, encoding->sliceBytes({first, std::min(first + sliceDepth, depth)}));
    }
    const Bytes bytes = std::min(largest * choice.weightBuffers, encoding->sliceBytes({0, depth}));
    return known.bufferBytes.emplace_back(key, bytes).second;
}

} // namespace weir::schedule
