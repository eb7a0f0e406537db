#pragma once

#include "schedule/workload.h"
#include "weights/cache.h"

namespace weir::schedule {

/// Where a storage or a constant lies.
struct Location {
    int region = program::arenaRegion;
    Bytes address = 0;
    int slots = 0; ///< The rows of a rolling buffer; 0 for a whole tensor.
};

/// The rows of an input's view that these output rows read.
[[nodiscard]] inline Range rowsRead(const Node& node, int input, Range outputRows)
{
    if (!exists(node.inputs[input].view.value)) {
        return {0, 1};
    }
    return node.isTurned ? node.compute->inputBox(input, {.columns = outputRows}).columns
                         : node.compute->inputBox(input, {.rows = outputRows}).rows;
}

/// The rows of its storage that hold these rows of an operand.
[[nodiscard]] Range storageRows(const Workload& workload, const Operand& operand, Range rows);

struct Box {
    Range rows;
    Range channels;
};

/// The kernel that makes one box of a node's output, without its weights, table slot, block and dependency.
/// `locations` are those of the two inputs and the output.
[[nodiscard]] program::Kernel kernelFor(const Workload& workload, const Node& node, Box box, bool liesFlat,
                                        const std::array<Location, 3>& locations);

[[nodiscard]] weights::Format weightFormat(const Workload& workload, const Node& node, int blockDepth);

/// The records and streams of a depth slice, for all cores, as one DMA fetches them.
[[nodiscard]] Bytes sliceBytes(const Workload& workload, const weights::Encoding& encoding, Range channels);

} // namespace weir::schedule
