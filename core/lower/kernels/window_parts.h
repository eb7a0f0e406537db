#pragma once

#include "lower/arrays/array.h"

namespace weir::lower {

/// What becomes of outputs whose stride is beyond the hardware's.
enum class WideStride : std::uint8_t {
    Split,    ///< Each is a part of its own.
    Unrolled, ///< Those without padding are one part, whose windows are laid out as rows.
    Kept,     ///< They are one part. A graph allows that for rows, and for columns that run in phases.
};

/// Outputs along one axis that one operation can make.
struct WindowPart {
    Slice output;
    Slice input; ///< Its count is 0 if the windows lie wholly in the padding.
    program::WindowAxis window;
};

/// Cuts one axis of a sliding window into parts within the hardware's strides, dilations and sizes. A wide dilation
/// becomes interleaved phases.
/// Gives up once there are more parts than one operator may have kernels.
[[nodiscard]] std::vector<WindowPart> partsOf(const Capabilities& capabilities, program::WindowAxis window, int inputs,
                                              int outputs, WideStride wide);

} // namespace weir::lower
