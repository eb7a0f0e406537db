#pragma once

#include "program/program.h"

namespace weir::analyse {

/// What a compiled model holds, apart from the tables of its file format.
struct ModelSize {
    Bytes constantBytes = 0;    ///< Region 0: encoded weights, scale records, tables and constant operands.
    Bytes streamBytes = 0;      ///< Command streams.
    Bytes cpuConstantBytes = 0; ///< Operands of CPU operators.

    [[nodiscard]] Bytes total() const { return constantBytes + streamBytes + cpuConstantBytes; }
};

/// `model` is the one whose indices the program uses.
[[nodiscard]] ModelSize modelSizeOf(const program::Program& program, const Model& model);

} // namespace weir::analyse
