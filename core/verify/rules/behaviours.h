#pragma once

#include "verify/common/findings_log.h"

/// What no known stream of any family confirms.
namespace weir::verify::shared_behaviour {

inline constexpr UnconfirmedBehaviour doubleRounding{
    "int16-double-rounding",
    "A convolution of 16-bit values rounds twice, as TensorFlow Lite does with a "
    "32-bit bias.",
    true};
inline constexpr UnconfirmedBehaviour wrappedNhwc{
    "wrapped-nhwc", "An NHWC feature map wraps around the end of a rolling buffer.", true};
inline constexpr UnconfirmedBehaviour computedWeights{"computed-weights",
                                                      "Weights or scale records are not a copy of constants.", true};
inline constexpr UnconfirmedBehaviour emptyWindow{
    "window-of-padding", "A window of a pool or a depthwise convolution lies wholly in the padding."};

} // namespace weir::verify::shared_behaviour
