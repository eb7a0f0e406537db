#pragma once

#include "lower/arrays/builder.h"

/// Alternatives to cutting a window into parts, which do more arithmetic in fewer kernels. Both arrays are NHWC.
namespace weir::lower {

/// With more bytes to make, the start of another kernel is too small a cost to multiply zeros for.
inline constexpr Bytes largestOutputOfOneKernel = 16384;

/// Puts zeros between the taps of a filter whose dilation is beyond the hardware's, if the builder takes that way.
void spellOutDilations(Builder& builder, Compute& kernel, const Array& input, const Array& output);

/// Emits a window whose stride is beyond the hardware's at a divisor of that stride, and copies the wanted outputs.
/// False, with nothing emitted, unless the builder takes that way.
[[nodiscard]] bool slideWithSpareOutputs(Builder& builder, const Compute& kernel, const Array& input,
                                         const Array& output);

} // namespace weir::lower
