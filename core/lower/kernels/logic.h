#pragma once

#include "lower/kernels/elementwise.h"

/// For an NPU that has comparisons and bitwise kernels. A comparison gives -1 or 0.
namespace weir::lower {

/// Writes 1 where the comparison holds, and 0 elsewhere, to an array of bytes.
void compareInto(Builder& builder, KernelSpec comparison, Array left, Array right, const Array& output);

/// The elements as signed numbers of the same size, without a zero point.
[[nodiscard]] Array asBits(const Array& array);

/// `ifSet` where a flag is not 0, and `ifClear` elsewhere, with broadcasting.
[[nodiscard]] Array selected(Builder& builder, const Array& flags, const Array& ifSet, const Array& ifClear);

} // namespace weir::lower
