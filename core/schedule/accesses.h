#pragma once

#include "lower/graph.h"

namespace weir::schedule {

/// The values that an operation reads, each once, without constants.
[[nodiscard]] std::vector<lower::ValueId> valuesRead(const lower::Graph& graph, const lower::Operation& operation);
[[nodiscard]] std::vector<lower::ValueId> valuesWritten(const lower::Operation& operation);

/// The least range of its value's bytes that holds these rows of a view.
[[nodiscard]] inline ByteRange bytesOfRows(const lower::View& view, Range rows)
{
    const Bytes top = view.offset + rows.begin * view.strideY;
    const Bytes bottom = view.offset + (rows.end - 1) * view.strideY;
    const Bytes across = (view.size.width - 1) * view.strideX;
    return {std::min(top, bottom) + std::min<Bytes>(across, 0),
            std::max(top, bottom) + std::max<Bytes>(across, 0) + Bytes{view.size.depth} * isa::bytesOf(view.type)};
}

} // namespace weir::schedule
