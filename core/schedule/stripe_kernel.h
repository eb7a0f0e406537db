#pragma once

#include "schedule/workload.h"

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
    return node.axesSwapped ? node.compute->inputBox(input, {.columns = outputRows}).columns
                            : node.compute->inputBox(input, {.rows = outputRows}).rows;
}

/// The rows of its storage that hold these rows of an operand.
[[nodiscard]] Range storageRows(const Workload& workload, const Operand& operand, Range rows);

/// The bytes of its storage, held whole, that lie from the first of these rows to the last.
[[nodiscard]] ByteRange storageBytes(const Workload& workload, const Operand& operand, Range rows);

struct OutputBox {
    Range rows;
    Range channels;
};

/// The kernel that makes one box of a node's output, without its weights or anything that is the NPU family's.
/// `locations` are those of the two inputs and the output.
[[nodiscard]] program::Kernel kernelFor(const Workload& workload, const Node& node, OutputBox box, bool emittedAsRow,
                                        const std::array<Location, 3>& locations);

} // namespace weir::schedule
