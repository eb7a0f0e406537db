#include "lower/tflite/attributes.h"

#include "base/invariant.h"
#include "lower/arrays/graph_names.h"
#include "model/window.h"

namespace weir::lower::tflite {
namespace {

program::WindowAxis windowAxisOf(PaddingMode padding, int inputs, program::WindowAxis axis)
{
    axis.padBefore = padAxis(inputs, {axis.taps, axis.stride, axis.dilation}, padding).before;
    return axis;
}

} // namespace

program::Scale scaleOf(reference::Multiplier multiplier)
{
    ensure(multiplier.mantissa >= 0 && multiplier.shift >= 0, "a scale suits the hardware");
    return {static_cast<std::uint32_t>(multiplier.mantissa), multiplier.shift};
}

program::Scale scaleOf(double real)
{
    return scaleOf(reference::quantiseMultiplier(real));
}

ValueRange clampOf(FusedActivation activation, const Tensor& output)
{
    return output.type == DataType::Int32 ? limitsOf(program::ElementType::Int32)
                                          : reference::activationRange(activation, output);
}

program::Window windowOf(const Options& options, int height, int width, const Shape& input)
{
    return {windowAxisOf(options.padding, input[1], {height, options.strideHeight, options.dilationHeight}),
            windowAxisOf(options.padding, input[2], {width, options.strideWidth, options.dilationWidth})};
}

} // namespace weir::lower::tflite
