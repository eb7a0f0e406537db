#pragma once

#include "npu/u85/blocks.h"

/// The figures of the hardware, and the geometry of its blocks, which the judges share with the compiler.
namespace weir::verify::u85 {

namespace chip = npu::u85;
using chip::ChipSpec;
using chip::chipSpecOf;

[[nodiscard]] constexpr int accumulatorBitsOf(const program::Kernel& kernel)
{
    return kernel.arithmetic.wideAccumulators ? 48 : 32;
}

/// Whether the hardware reads a scale record for each of its channels.
[[nodiscard]] constexpr bool needsRecords(const program::Kernel& kernel)
{
    const program::Arithmetic& arithmetic = kernel.arithmetic;
    return program::accumulates(arithmetic.kind) && !arithmetic.usesGlobalScale && !arithmetic.keepsSums;
}

/// The type of what the clamp gives: that of a table's input, or else the output's.
[[nodiscard]] constexpr program::ElementType clampedTypeOf(const program::Kernel& kernel)
{
    using enum program::TableFormat;
    switch (kernel.arithmetic.activation.tableFormat) {
    case Implied: return kernel.ofm.type;
    case UInt8: return program::ElementType::UInt8;
    case Int16:
    case Int16To32: return program::ElementType::Int16;
    case Curve: return program::ElementType::Int32;
    default: return program::ElementType::Int8;
    }
}

} // namespace weir::verify::u85
