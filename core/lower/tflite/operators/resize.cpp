#include "lower/kernels/blending.h"
#include "lower/kernels/elementwise.h"
#include "lower/kernels/gather.h"
#include "lower/kernels/resizing.h"
#include "lower/kernels/window.h"
#include "lower/tflite/conditions.h"
#include "lower/tflite/operators/rule_groups.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

// The forms are those of docs/hardware/lowering.md, section 9. All work on stored values.
namespace weir::lower::tflite {
namespace {

using program::Rounding;

/// The reference's integer kernel steps through its input in units of 1/1024.
constexpr int blendUnit = 1024;

/// One axis of a resize.
struct ResizeAxis {
    int inputs;
    int outputs;
    int ends; ///< 1 if the corners are aligned.
    bool isHalfPixel;

    ResizeAxis(const OperatorContext& context, int dimension)
        : inputs(context.input().shape[dimension]), outputs(context.output().shape[dimension]),
          ends(context.op.options.alignCorners && outputs > 1 ? 1 : 0), isHalfPixel(context.op.options.halfPixelCentres)
    {
        requireRoomFor(outputs, 4 * sizeof(SlicePair));
    }

    [[nodiscard]] bool hasFactor(int factor) const { return outputs - ends == factor * (inputs - ends); }

    /// The reference's float kernel blends a lone input with itself, by shares whose products may be rounded.
    [[nodiscard]] bool driftsInFloat() const
    {
        constexpr int finestExact = 32;
        return inputs == 1 && ends == 0 && finestExact % outputs != 0;
    }
};

/// In single precision, as the reference has it.
std::vector<int> nearestAlong(const OperatorContext& context, int dimension)
{
    const ResizeAxis axis(context, dimension);
    const float ratio = static_cast<float>(axis.inputs - axis.ends) / static_cast<float>(axis.outputs - axis.ends);
    std::vector<int> positions(axis.outputs);
    for (int output = 0; output < axis.outputs; ++output) {
        const float position = (static_cast<float>(output) + (axis.isHalfPixel ? 0.5F : 0)) * ratio;
        positions[output] = std::min(
            static_cast<int>(context.op.options.alignCorners ? std::round(position) : position), axis.inputs - 1);
    }
    return positions;
}

bool canBeDoubled(const OperatorContext& context)
{
    return bitsOf(context.output().type) <= 16 &&
           suitsDoubling(context.capabilities(), context.input().shape, context.output().shape);
}

void resizeNearest(TensorBuilder& builder, const OperatorContext& context, bool doubles)
{
    const Array input = builder.arrayOf(context.op.input(0));
    builder.define(context.op.outputs[0],
                   pickedPixels(builder, input, {nearestAlong(context, 1), nearestAlong(context, 2)}, doubles));
}

void lowerNearestByDoubling(TensorBuilder& builder, const OperatorContext& context)
{
    resizeNearest(builder, context, true);
}

void lowerNearestByCopies(TensorBuilder& builder, const OperatorContext& context)
{
    resizeNearest(builder, context, false);
}

struct BlendsAlongAxis : Blends {
    bool isExact; ///< The steps are not rounded, so the reference's float kernel for uint8 agrees.

    explicit BlendsAlongAxis(const ResizeAxis& axis)
    {
        const std::int64_t span = std::int64_t{blendUnit} * (axis.inputs - axis.ends);
        const std::int64_t step = (span + (axis.outputs - axis.ends) / 2) / (axis.outputs - axis.ends);
        isExact = axis.inputs == 1 || (span % (axis.outputs - axis.ends) == 0 && step % 2 == 0);
        int divisor = blendUnit;
        for (int output = 0; output < (axis.inputs == 1 ? 1 : axis.outputs); ++output) {
            const std::int64_t position =
                axis.inputs == 1 ? 0 : output * step + (axis.isHalfPixel ? (step - blendUnit) / 2 : 0);
            firsts.push_back(static_cast<int>((position + blendUnit) / blendUnit) - 1);
            shares.push_back(static_cast<int>((position + blendUnit) % blendUnit));
            divisor = std::gcd(divisor, shares.back());
        }
        whole = blendUnit / divisor;
        std::ranges::transform(shares, shares.begin(), [&](int share) { return share / divisor; });
    }
};

/// The factor if repeating and then averaging gives the result, and otherwise 0.
int averagingFactor(const OperatorContext& context)
{
    for (const int factor : {2, 4, 8}) {
        if (!context.op.options.halfPixelCentres && canBeDoubled(context) && ResizeAxis(context, 1).hasFactor(factor) &&
            ResizeAxis(context, 2).hasFactor(factor)) {
            return factor;
        }
    }
    return 0;
}

void lowerBilinearByAveraging(TensorBuilder& builder, const OperatorContext& context)
{
    const int factor = averagingFactor(context);
    Array input = builder.arrayOf(context.op.input(0)).raw();
    for (int done = 2; done < factor; done *= 2) {
        input = doubled(builder, input);
    }
    Compute kernel = rescale(dividingScale(builder.capabilities(), factor * factor), Rounding::Natural)
                         .kernel(input.format, input.format);
    kernel.window = {{.taps = factor}, {.taps = factor}};
    slideDoubled(builder, kernel, input, builder.produce(context.op.outputs[0]));
}

void lowerBilinearByPhases(TensorBuilder& builder, const OperatorContext& context)
{
    const Array input = builder.arrayOf(context.op.input(0)).raw();
    const Shape& shape = context.output().shape;
    // An axis of size 1 is only repeated.
    const Shape blended{shape[0], input.shape[1] == 1 ? 1 : shape[1], input.shape[2] == 1 ? 1 : shape[2], shape[3]};
    Array result = input;
    if (blended != input.shape) {
        result = builder.allocateLike(input, blended);
        blendPhases(builder, {BlendsAlongAxis(ResizeAxis(context, 1)), BlendsAlongAxis(ResizeAxis(context, 2))}, input,
                    result);
    }
    builder.define(context.op.outputs[0], broadcast(builder.separable(result), shape));
}

/// Whether the reference, which blends uint8 in float, gives what exact sums do.
bool blendsExactly(const OperatorContext& context, const BlendsAlongAxis& rows, const BlendsAlongAxis& columns)
{
    const bool tipsTies = context.input().type == DataType::UInt8 && rows.whole * columns.whole > 1 &&
                          (ResizeAxis(context, 1).driftsInFloat() || ResizeAxis(context, 2).driftsInFloat());
    return rows.isExact && columns.isExact && !tipsTies &&
           rows.whole * columns.whole <= context.capabilities().maxWeight + 1;
}

/// Nothing if the hardware cannot step through the input as the reference does.
std::optional<program::ResizeAxis> nativeAxisOf(const OperatorContext& context, int dimension)
{
    const ResizeAxis axis(context, dimension);
    const int inputs = axis.inputs - axis.ends;
    const int outputs = axis.outputs - axis.ends;
    if (axis.inputs == 1) {
        return program::ResizeAxis{};
    }
    if (context.op.code == OpCode::ResizeBilinear) {
        const auto step = static_cast<int>((std::int64_t{blendUnit} * inputs + outputs / 2) / outputs);
        return fittedResizeAxis(context.capabilities(),
                                {blendUnit, step, axis.isHalfPixel ? (step / 2) - blendUnit / 2 : 0, axis.inputs},
                                axis.outputs);
    }
    // The reference works in float, and may round a tie the other way.
    const std::vector<int> wanted = nearestAlong(context, dimension);
    const int common = std::gcd(inputs, outputs);
    const int offset = ((axis.isHalfPixel ? inputs : 0) - (context.op.options.alignCorners ? 0 : outputs)) / common;
    for (const int nudge : {0, -1, 1}) {
        const auto fitted =
            fittedResizeAxis(context.capabilities(),
                             {2 * outputs / common, 2 * inputs / common, offset + nudge, axis.inputs}, axis.outputs);
        if (fitted && nearestInputsOf(*fitted, axis.outputs) == wanted) {
            return fitted;
        }
    }
    return std::nullopt;
}

/// A lone pixel, or one that stays, is better left to its readers.
bool suitsNativeResize(const OperatorContext& context)
{
    const Shape& input = context.input().shape;
    const Shape& output = context.output().shape;
    const int longest = std::max(std::ranges::max(input), std::ranges::max(output));
    if (bitsOf(context.input().type) > 16 || input[1] * input[2] == 1 || input == output ||
        longest > context.capabilities().maxSize || input[0] > mostKernelsPerOperator) {
        return false;
    }
    const bool blendsInFloat = context.op.code == OpCode::ResizeBilinear && context.input().type == DataType::UInt8;
    return nativeAxisOf(context, 1) && nativeAxisOf(context, 2) &&
           (!blendsInFloat ||
            blendsExactly(context, BlendsAlongAxis(ResizeAxis(context, 1)), BlendsAlongAxis(ResizeAxis(context, 2))));
}

void lowerNativeResize(TensorBuilder& builder, const OperatorContext& context)
{
    const auto kind = context.op.code == OpCode::ResizeBilinear ? program::KernelKind::ResizeBilinear
                                                                : program::KernelKind::ResizeNearest;
    const Array input = builder.arrayOf(context.op.input(0));
    resizeInto(builder, kind, {nativeAxisOf(context, 1).value(), nativeAxisOf(context, 2).value()}, input,
               builder.produce(context.op.outputs[0]));
}

Finding irregularBlend(const OperatorContext& context)
{
    const BlendsAlongAxis rows(ResizeAxis(context, 1));
    const BlendsAlongAxis columns(ResizeAxis(context, 2));
    const Shape& input = context.input().shape;
    const Shape& output = context.output().shape;
    const Capabilities& capabilities = context.capabilities();
    const bool shrinksFast =
        input[1] > capabilities.maxStride * output[1] || input[2] > capabilities.maxStride * output[2];
    return findingIf(!blendsExactly(context, rows, columns) || shrinksFast ||
                         std::ssize(rows.pairs()) * std::ssize(columns.pairs()) * input[0] > 256 ||
                         input[3] > capabilities.maxSize,
                     "It turns {} into {}.", formatShape(input), formatShape(output));
}

Finding irregularNearest(const OperatorContext& context)
{
    const auto copies = slicePairsOf(nearestAlong(context, 1)).size() + slicePairsOf(nearestAlong(context, 2)).size();
    return findingIf(copies > 512, "It would take {}.", copies);
}

} // namespace

std::vector<OperatorRule> resizeRules()
{
    const Condition fewCopies{"It must take at most 512 copies.", "Resize by a simpler ratio.", irregularNearest};
    const Condition regular{
        "Each output must lie a multiple of 1/16 of a pixel from the inputs, as it does for factors of 2, 4 and 8.",
        "Resize by such a factor, or use nearest-neighbour resizing.", irregularBlend};
    return {
        {.codes = {OpCode::ResizeNearestNeighbor},
         .conditions = {constantInputs("The size", {1})},
         .forms = {{.description = Sentence("For 8 or 16 bits, one RESIZE at any ratio that shrinks less than {} "
                                            "times, if it picks the reference's pixels.",
                                            &Capabilities::maxResizeShrink),
                    .lower = lowerNativeResize,
                    .needs = needsKernels({program::KernelKind::ResizeNearest}),
                    .appliesTo = suitsNativeResize},
                   {.description =
                        "The hardware's doubling while both factors are even, and strided copies for the rest.",
                    .conditions = {fewCopies},
                    .lower = lowerNearestByDoubling,
                    .needs = upscalesInPool,
                    .appliesTo = canBeDoubled},
                   {.description = "Strided copies.", .conditions = {fewCopies}, .lower = lowerNearestByCopies}}},
        {.codes = {OpCode::ResizeBilinear},
         .conditions = {sharedType(quantisedTypes()), constantInputs("The size", {1})},
         .forms = {{.description = Sentence(
                        "One RESIZE at any ratio that shrinks less than {} times. For uint8, which the reference "
                        "blends in float, only where each output lies a multiple of 1/16 of a pixel from the inputs.",
                        &Capabilities::maxResizeShrink),
                    .lower = lowerNativeResize,
                    .needs = needsKernels({program::KernelKind::ResizeBilinear}),
                    .appliesTo = suitsNativeResize},
                   {.description =
                        "For a factor of 2, 4 or 8 without half-pixel centres, doubling and an average pool.",
                    .conditions = {regular},
                    .lower = lowerBilinearByAveraging,
                    .needs = upscalesInPool,
                    .appliesTo = [](const OperatorContext& context) { return averagingFactor(context) > 0; }},
                   {.description = "A 2x2 depthwise convolution for each phase of the output.",
                    .conditions = {regular},
                    .lower = lowerBilinearByPhases}}},
    };
}

} // namespace weir::lower::tflite
