#include "graph/dump.h"
#include "graph/verifier.h"

#include <fmt/core.h>

#include <algorithm>

namespace weir::graph {
namespace {

/// Which bytes of each value have been written.
class WrittenBytes {
public:
    explicit WrittenBytes(const Graph& graph) : m_graph(graph)
    {
        for (const Value& value : graph.values) {
            m_marks.emplace_back(value.bytes, value.constant || value.isInput || value.isState ? 1 : 0);
        }
    }

    [[nodiscard]] bool has(ValueId id) const { return has(id, 0, m_graph.values[id].bytes); }

    [[nodiscard]] bool has(const View& view) const
    {
        return forEachRun(view, [&](Bytes offset, Bytes length) { return has(view.value, offset, length); });
    }

    /// These fail if a byte has been written before.
    [[nodiscard]] bool add(ValueId id) { return add(id, 0, m_graph.values[id].bytes); }

    [[nodiscard]] bool add(const View& view)
    {
        return forEachRun(view, [&](Bytes offset, Bytes length) { return add(view.value, offset, length); });
    }

private:
    template <typename Visit>
    static bool forEachRun(const View& view, const Visit& visit)
    {
        const Extent size = view.size;
        const int runs = view.strideC == 0 ? 1 : size.depth;
        for (int y = 0; y < size.height; ++y) {
            for (int x = 0; x < size.width; ++x) {
                for (int run = 0; run < runs; ++run) {
                    if (!visit(view.offset + y * view.strideY + x * view.strideX + run * view.strideC,
                               size.depth / runs * program::bytesOf(view.type))) {
                        return false;
                    }
                }
            }
        }
        return true;
    }

    [[nodiscard]] bool has(ValueId id, Bytes offset, Bytes length) const
    {
        return std::count(&m_marks[id][offset], &m_marks[id][offset] + length, 1) == length;
    }

    bool add(ValueId id, Bytes offset, Bytes length)
    {
        std::uint8_t* first = &m_marks[id][offset];
        const bool isFresh = std::count(first, first + length, 0) == length;
        std::fill_n(first, length, 1);
        return isFresh || m_graph.values[id].isState;
    }

    const Graph& m_graph;
    IdVector<ValueId, Blob> m_marks;
};

/// Whether all that the operation reads was there, and whether all that it writes was not.
std::pair<bool, bool> replay(WrittenBytes& written, const Operation& operation)
{
    if (const auto* kernel = std::get_if<Compute>(&operation.work)) {
        const auto isReady = [&](const View& input) { return !exists(input.value) || written.has(input); };
        std::pair result = {std::ranges::all_of(kernel->inputs, isReady), written.add(kernel->output)};
        for (const Operation& link : operation.links) {
            const auto [isLinkReady, isFresh] = replay(written, link);
            result = {result.first && isLinkReady, result.second && isFresh};
        }
        return result;
    }
    if (const auto* copy = std::get_if<Copy>(&operation.work)) {
        return {std::ranges::all_of(readsOf(*copy), [&](ValueId id) { return written.has(id); }),
                written.add(copy->destination)};
    }
    const auto& call = std::get<CpuCall>(operation.work);
    return {std::ranges::all_of(call.inputs, [&](ValueId id) { return written.has(id); }),
            std::ranges::all_of(call.outputs, [&](ValueId id) { return written.add(id); })};
}

} // namespace

std::optional<std::string> dataflowFaultOf(const Graph& graph)
{
    WrittenBytes written(graph);
    for (const OperationId id : graph.operations.ids()) {
        if (const auto [isReady, isFresh] = replay(written, graph.operations[id]); !isReady || !isFresh) {
            return fmt::format("operation {} {}: {}", indexOf(id),
                               isReady ? "writes a byte again" : "reads a byte that is not yet written",
                               dump(graph.operations[id]));
        }
    }
    for (const ValueId id : graph.values.ids()) {
        if (graph.values[id].isOutput && !written.has(id)) {
            return fmt::format("the output v{} is not wholly written", indexOf(id));
        }
    }
    return std::nullopt;
}

} // namespace weir::graph
