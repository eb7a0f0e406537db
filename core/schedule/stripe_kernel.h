#pragma once

#include "schedule/accesses.h"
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
    const graph::View& view = node.inputs[input].view;
    if (!exists(view.value) || input > 0) {
        return view.size.height == 1 ? Range{0, 1} : outputRows;
    }
    return node.axesSwapped ? node.compute->inputBox(input, {.columns = outputRows}).columns
                            : node.compute->inputBox(input, {.rows = outputRows}).rows;
}

/// The same for an operand in any role.
[[nodiscard]] inline Range rowsTouched(const Node& node, int role, Range outputRows)
{
    return role == node.outputRole() ? outputRows : rowsRead(node, role, outputRows);
}

/// The rows of its storage that hold these rows of an operand.
[[nodiscard]] Range storageRows(const Workload& workload, const Operand& operand, Range rows);

/// Where an operand's rows lie in its storage, if that is held whole.
[[nodiscard]] RowBytes storageBytes(const Workload& workload, const Operand& operand);

struct OutputBox {
    Range rows;
    Range channels;
};

/// Of a node's operands, by role.
using Locations = std::array<Location, mostOperands>;

/// One member's kernel for one box of a node's output, without its weights or anything that is the NPU family's.
[[nodiscard]] program::Kernel kernelFor(const Workload& workload, const Node& node, int member, OutputBox box,
                                        bool emittedAsRow, const Locations& locations);

} // namespace weir::schedule
