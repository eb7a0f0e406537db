#pragma once

#include "graph/graph.h"

namespace weir::schedule {

/// The values that an operation reads, each once, without constants.
[[nodiscard]] std::vector<graph::ValueId> valuesRead(const graph::Graph& graph, const graph::Operation& operation);
[[nodiscard]] std::vector<graph::ValueId> valuesWritten(const graph::Operation& operation);

/// The least range of its value's bytes that holds these rows of a view.
[[nodiscard]] inline ByteRange bytesOfRows(const graph::View& view, Range rows)
{
    const Bytes top = view.offset + rows.begin * view.strideY;
    const Bytes bottom = view.offset + (rows.end - 1) * view.strideY;
    const Bytes across = (view.size.width - 1) * view.strideX;
    const Bytes deep = (view.size.depth - 1) * view.channelStride();
    return {std::min(top, bottom) + std::min<Bytes>(across, 0) + std::min<Bytes>(deep, 0),
            std::max(top, bottom) + std::max<Bytes>(across, 0) + std::max<Bytes>(deep, 0) +
                program::bytesOf(view.type)};
}

} // namespace weir::schedule
