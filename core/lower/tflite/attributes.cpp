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

void setOperandScales(program::Arithmetic& arithmetic, double left, double right, int headroom)
{
    const auto shifted = [headroom](double factor) {
        const program::Scale scale = scaleOf(factor);
        return program::Scale{scale.multiplier, std::max(0, scale.shift - headroom)};
    };
    arithmetic.operandScaling = program::OperandScaling::Both;
    arithmetic.scaleA = shifted(left);
    arithmetic.scaleB = shifted(right);
    arithmetic.roundingA.offset = arithmetic.roundingB.offset = static_cast<std::uint8_t>(headroom);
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
