#include "lower/kernels/resizing.h"

#include <bit>
#include <numeric>

namespace weir::lower {
namespace {

/// Of a resize's result, before its scale.
constexpr int fractionBits = 16;

} // namespace

KernelSpec nearestResize()
{
    return KernelSpec(program::KernelKind::ResizeNearest, {1, fractionBits}, program::Rounding::Symmetric);
}

std::optional<program::ResizeAxis> fittedResizeAxis(const Capabilities& capabilities, program::ResizeAxis axis,
                                                    int outputs)
{
    axis.step = outputs == 1 ? 0 : axis.step;
    const int common = std::gcd(axis.denominator, std::gcd(axis.step, axis.offset));
    axis = {axis.denominator / common, axis.step / common, axis.offset / common, axis.inputSize};
    const bool fits = axis.denominator <= capabilities.maxResizeDenominator &&
                      axis.step < capabilities.maxResizeShrink * axis.denominator && axis.offset >= -axis.denominator &&
                      axis.inputAt(outputs - 1) < axis.inputSize;
    return fits ? std::optional(axis) : std::nullopt;
}

std::vector<int> nearestInputsOf(const program::ResizeAxis& axis, int outputs)
{
    const program::ResizeAxis rounded = {2 * axis.denominator, 2 * axis.step, 2 * axis.offset + axis.denominator};
    std::vector<int> inputs(outputs);
    for (int output = 0; output < outputs; ++output) {
        inputs[output] = std::clamp(rounded.inputAt(output), 0, axis.inputSize - 1);
    }
    return inputs;
}

void resizeInto(Builder& builder, program::KernelKind kind, const std::array<program::ResizeAxis, 2>& axes,
                const Array& input, const Array& output, std::optional<int> shift)
{
    const unsigned weightSum =
        kind == program::KernelKind::ResizeBilinear ? axes[0].denominator * axes[1].denominator : 1;
    Compute kernel = KernelSpec(kind, {1, fractionBits + shift.value_or(std::countr_zero(weightSum))},
                                shift ? program::Rounding::Natural : program::Rounding::Symmetric)
                         .kernel(input.format.raw(), output.format.raw());
    // The hardware must be given just the columns that it reaches, and an offset of less than one.
    Array reached = builder.addressable(input).raw();
    for (const int axis : {0, 1}) {
        const Range outputs = {0, output.shape[axis + 1]};
        const Range inputs = axes[axis].inputsUnder(outputs);
        reached = sliced(reached, axis + 1, {inputs.begin, inputs.size()});
        (axis == 0 ? kernel.window.resizeY : kernel.window.resizeX) = graph::partOf(axes[axis], outputs);
    }
    for (int image = 0; image < input.shape[0]; ++image) {
        const auto viewOfImage = [image](const Array& batch) {
            return viewOf(sliced(batch, 0, {image}).reshaped({batch.shape[1], batch.shape[2], batch.shape[3]}));
        };
        kernel.input() = viewOfImage(reached);
        kernel.output = viewOfImage(output.raw());
        builder.add(kernel);
    }
}

} // namespace weir::lower
