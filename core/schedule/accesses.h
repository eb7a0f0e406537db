#pragma once

#include "graph/graph.h"

namespace weir::schedule {

/// The values that an operation reads, each once, without constants.
[[nodiscard]] std::vector<graph::ValueId> valuesRead(const graph::Graph& graph, const graph::Operation& operation);
[[nodiscard]] std::vector<graph::ValueId> valuesWritten(const graph::Operation& operation);

/// Where equally spaced rows lie. Worth keeping for a loop over stripes.
struct RowBytes {
    ByteRange first;
    Bytes stride = 0;

    /// The least range that holds these rows.
    [[nodiscard]] ByteRange of(Range rows) const
    {
        const Bytes top = rows.begin * stride;
        const Bytes bottom = (rows.end - 1) * stride;
        return {first.begin + std::min(top, bottom), first.end + std::max(top, bottom)};
    }
};

/// Among its value's bytes.
[[nodiscard]] inline RowBytes rowBytesOf(const graph::View& view)
{
    const Bytes across = (view.size.width - 1) * view.strideX;
    const Bytes deep = (view.size.depth - 1) * view.channelStride();
    return {{view.offset + std::min<Bytes>(across, 0) + std::min<Bytes>(deep, 0),
             view.offset + std::max<Bytes>(across, 0) + std::max<Bytes>(deep, 0) + program::bytesOf(view.type)},
            view.strideY};
}

[[nodiscard]] inline ByteRange bytesOfRows(const graph::View& view, Range rows)
{
    return rowBytesOf(view).of(rows);
}

} // namespace weir::schedule
