#pragma once

#include "lower/arrays/array.h"

namespace weir::lower {

/// Outputs along one axis that one kernel can make.
struct WindowPart {
    Slice output;
    Slice input; ///< Its count is 0 if the windows lie wholly in the padding.
    program::WindowAxis window;
    /// Its stride is beyond the hardware's, so its windows must be laid out as rows.
    bool isUnrolled = false;
};

/// Cuts one axis of a sliding window into parts within the hardware's strides, dilations and sizes. A wide dilation
/// becomes interleaved phases. A wide stride becomes single outputs, or an unrolled part if `mayUnroll`.
/// Gives up once there are more parts than one operator may have kernels.
[[nodiscard]] std::vector<WindowPart> partsOf(const Capabilities& capabilities, program::WindowAxis window, int inputs,
                                              int outputs, bool mayUnroll);

} // namespace weir::lower
