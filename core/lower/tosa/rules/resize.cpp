#include "lower/kernels/blending.h"
#include "lower/kernels/resizing.h"
#include "lower/kernels/words.h"
#include "lower/tosa/rules/products.h"

#include <algorithm>
#include <bit>

// A bilinear RESIZE does not divide by its weights: the RESCALE after it does.
namespace weir::lower::tosa {
namespace {

using ResizeAxes = std::array<program::ResizeAxis, 2>;

constexpr std::size_t mostResizingCopies = 512;
constexpr std::int64_t mostPhases = 256;

program::ResizeAxis resizeAxisOf(const Pattern& pattern, int axis)
{
    const std::vector<int> scale = pattern.integers(1);
    requireRoomFor(pattern.output().shape[axis + 1], 4 * sizeof(SlicePair));
    return {scale[2 * axis], scale[2 * axis + 1], pattern.integers(2)[axis], pattern.input().shape[axis + 1]};
}

std::int64_t weightSumOf(const ResizeAxes& axes)
{
    return std::int64_t{axes[0].denominator} * axes[1].denominator;
}

std::int64_t weightSumOf(const Pattern& pattern)
{
    return weightSumOf({resizeAxisOf(pattern, 0), resizeAxisOf(pattern, 1)});
}

bool isBilinear(const Pattern& pattern)
{
    return pattern.attributes().isBilinear;
}

/// Nothing if the hardware cannot step through the input so, or a lone pixel is better left to its readers.
std::optional<ResizeAxes> nativeAxesOf(const Pattern& pattern)
{
    const Shape& from = pattern.input().shape;
    const Shape& to = pattern.output().shape;
    const auto rows = fittedResizeAxis(pattern.capabilities(), resizeAxisOf(pattern, 0), to[1]);
    const auto columns = fittedResizeAxis(pattern.capabilities(), resizeAxisOf(pattern, 1), to[2]);
    const bool suits = rows && columns && from[1] * from[2] > 1 && from[0] <= mostKernelsPerOperator &&
                       std::max(std::ranges::max(from), std::ranges::max(to)) <= pattern.capabilities().maxSize;
    return suits ? std::optional(ResizeAxes{*rows, *columns}) : std::nullopt;
}

/// The power of two that the hardware's weighted sums must be divided by, if the RESCALE comes to that.
std::optional<int> nativeShiftOf(const Pattern& pattern)
{
    constexpr int longestShift = 47;
    const std::optional<ResizeAxes> axes = nativeAxesOf(pattern);
    const Rescaling& rescaling = pattern.rescaling;
    if (!isBilinear(pattern) || !axes || !rescaling.isUniform() || rescaling.rounding != Rounding::Natural ||
        rescaling.format != formatOf(pattern.input())) {
        return std::nullopt;
    }
    const std::uint64_t multiplier = rescaling.scale().multiplier * (weightSumOf(pattern) / weightSumOf(*axes));
    const int shift = rescaling.scale().shift - std::countr_zero(multiplier);
    return std::has_single_bit(multiplier) && shift >= 0 && shift <= longestShift ? std::optional(shift) : std::nullopt;
}

void lowerNativeBlend(NetworkBuilder& builder, const Pattern& pattern)
{
    const ResizeAxes axes = nativeAxesOf(pattern).value();
    const Array input = builder.operand(pattern.node.inputs[0]);
    if (const std::optional<int> shift = nativeShiftOf(pattern)) {
        return resizeInto(builder, KernelKind::ResizeBilinear, axes, input, builder.produce(pattern.result), shift);
    }
    const Words sums(builder, builder.allocate(pattern.output().shape, plainInt32));
    resizeInto(builder, KernelKind::ResizeBilinear, axes, input, sums.array(), 0);
    const std::int64_t common = weightSumOf(pattern) / weightSumOf(axes);
    builder.define(pattern.result,
                   rescaled(builder, (common == 1 ? sums : sums.times(common)).array(), pattern.rescaling));
}

bool suitsNativeBlend(const Pattern& pattern)
{
    return nativeShiftOf(pattern) ||
           (isBilinear(pattern) && pattern.input().type == DataType::Int8 && nativeAxesOf(pattern));
}

Blends blendsOf(const Pattern& pattern, int axis)
{
    const program::ResizeAxis along = resizeAxisOf(pattern, axis);
    Blends blends{.whole = along.denominator};
    for (int output = 0; output < pattern.output().shape[axis + 1]; ++output) {
        blends.firsts.push_back(along.inputAt(output));
        blends.shares.push_back(static_cast<int>(std::int64_t{output} * along.step + along.offset -
                                                 std::int64_t{blends.firsts.back()} * along.denominator));
    }
    return blends;
}

std::optional<ElementFormat> blendFormatOf(const Pattern& pattern)
{
    return pattern.types().formatFor({KernelKind::Depthwise}, formatOf(pattern.input()).type, pattern.rescaling.format);
}

bool suitsPhases(const Pattern& pattern)
{
    const Capabilities& capabilities = pattern.capabilities();
    const Shape& from = pattern.input().shape;
    const Shape& to = pattern.output().shape;
    return isBilinear(pattern) && weightSumOf(pattern) <= capabilities.maxWeight && from[3] <= capabilities.maxSize &&
           from[1] <= capabilities.maxStride * to[1] && from[2] <= capabilities.maxStride * to[2] &&
           std::ssize(blendsOf(pattern, 0).pairs()) * std::ssize(blendsOf(pattern, 1).pairs()) * from[0] <= mostPhases;
}

void lowerPhases(NetworkBuilder& builder, const Pattern& pattern)
{
    const Array input = builder.operand(pattern.node.inputs[0]);
    const Rescaling rescaling = pattern.rescaling.to(blendFormatOf(pattern).value());
    Compute kernel = weightedKernel(input.format, rescaling, input.shape[3]);
    kernel.arithmetic.kind = KernelKind::Depthwise;
    const Array output = builder.allocate(pattern.output().shape, rescaling.format);
    blendPhases(builder, {blendsOf(pattern, 0), blendsOf(pattern, 1)}, input, output, kernel);
    builder.define(pattern.result, converted(builder, output, pattern.rescaling.format));
}

void lowerAxisByAxis(NetworkBuilder& builder, const Pattern& pattern)
{
    Array array = builder.operand(pattern.node.inputs[0]);
    for (const int axis : {1, 0}) {
        const Blends blends = blendsOf(pattern, axis);
        Shape shape{1, 1, 1, 1};
        shape[axis + 1] = static_cast<int>(blends.firsts.size());
        const auto weighted = [&](int side) {
            std::vector<int> positions;
            std::vector<std::int64_t> weights;
            for (std::size_t i = 0; i < blends.firsts.size(); ++i) {
                positions.push_back(std::clamp(blends.firsts[i] + side, 0, array.shape[axis + 1] - 1));
                weights.push_back(side == 1 ? blends.shares[i] : blends.whole - blends.shares[i]);
            }
            const Words neighbours(builder, gathered(builder, array, axis + 1, positions));
            return neighbours.times(Words(builder, builder.constant(weights, shape, plainInt32)));
        };
        array = weighted(0).plus(weighted(1)).array();
    }
    builder.define(pattern.result, rescaled(builder, array, pattern.rescaling));
}

std::array<std::vector<int>, 2> nearestPixelsOf(const Pattern& pattern)
{
    return {nearestInputsOf(resizeAxisOf(pattern, 0), pattern.output().shape[1]),
            nearestInputsOf(resizeAxisOf(pattern, 1), pattern.output().shape[2])};
}

void lowerNativeNearest(NetworkBuilder& builder, const Pattern& pattern)
{
    const Array input = builder.operand(pattern.node.inputs[0]);
    resizeInto(builder, KernelKind::ResizeNearest, nativeAxesOf(pattern).value(), input,
               builder.produce(pattern.result));
}

void lowerNearest(NetworkBuilder& builder, const Pattern& pattern)
{
    const bool doubles = upscalesInPool(pattern.capabilities()) &&
                         suitsDoubling(pattern.capabilities(), pattern.input().shape, pattern.output().shape);
    builder.define(pattern.result,
                   pickedPixels(builder, builder.operand(pattern.node.inputs[0]), nearestPixelsOf(pattern), doubles));
}

Finding irregularSteps(const Pattern& pattern)
{
    const auto [rows, columns] = nearestPixelsOf(pattern);
    const std::size_t copies = slicePairsOf(rows).size() + slicePairsOf(columns).size();
    return findingIf(copies > mostResizingCopies, "It would take {}.", copies);
}

Finding overflowingBlend(const Pattern& pattern)
{
    return findingIf(pattern.input().type == DataType::Int16 && weightSumOf(pattern) > 65535, "They add up to {}.",
                     formatCount(weightSumOf(pattern)));
}

} // namespace

std::vector<OperatorRule> resizeRules()
{
    const Condition fewCopies{"It must take at most 512 copies.", "Resize by a simpler ratio.", irregularSteps};
    const Condition shortSums{"For int16, the weights of a blend must add up to less than 65,536.",
                              "Resize by a simpler ratio.", overflowingBlend};
    return {
        {.ops = {Op::Resize},
         .rescalingForms = 3,
         .forms = {{.description = "Bilinear, one RESIZE with its RESCALE if that divides by a power of two. "
                                   "Otherwise, for int8, a RESIZE to 32 bits.",
                    .lower = lowerNativeBlend,
                    .needs = needsKernels({KernelKind::ResizeBilinear}),
                    .appliesTo = suitsNativeBlend},
                   {.description = "Bilinear by a simple ratio, such as 2 or 4: a 2x2 depthwise convolution with the "
                                   "RESCALE for each phase of the output.",
                    .lower = lowerPhases,
                    .appliesTo = suitsPhases},
                   {.description = "Bilinear by any other: copies of the neighbours, weighted in 32 bits, for one axis "
                                   "after the other.",
                    .conditions = {fewCopies, shortSums},
                    .lower = lowerAxisByAxis,
                    .appliesTo = isBilinear},
                   {.description = "Nearest, one RESIZE.",
                    .lower = lowerNativeNearest,
                    .needs = needsKernels({KernelKind::ResizeNearest}),
                    .appliesTo = [](const Pattern& pattern) { return !isBilinear(pattern) && nativeAxesOf(pattern); }},
                   {.description = "Nearest: any doubling that the hardware has, and strided copies for the rest.",
                    .conditions = {fewCopies},
                    .lower = lowerNearest,
                    .appliesTo = std::not_fn(isBilinear)}}}};
}

} // namespace weir::lower::tosa
