#include "lower/kernels/convolution.h"

#include "lower/arrays/filters.h"
#include "lower/kernels/padding.h"
#include "lower/kernels/transposed_convolution.h"
#include "lower/kernels/window.h"
#include "lower/kernels/words.h"
#include "lower/tosa/rules/products.h"

#include <algorithm>

namespace weir::lower::tosa {
namespace {

constexpr std::int64_t mostPatchElements = std::int64_t{1} << 24;

int spatialAxesOf(const Pattern& pattern)
{
    return pattern.node.op == Op::Conv3D ? 3 : 2;
}

/// For a transposed convolution, that of the plain one over its input spread out.
program::WindowAxis filterAxisOf(const Pattern& pattern, int axis)
{
    const Attributes& attributes = pattern.attributes();
    const int taps = pattern.input(1).shape[pattern.node.op == Op::DepthwiseConv2D ? axis : axis + 1];
    const int before = attributes.pad[2 * axis];
    const int after = attributes.pad[2 * axis + 1];
    return pattern.node.op == Op::TransposeConv2D
               ? program::WindowAxis{taps, 1, 1, taps - 1 + before, taps - 1 + after}
               : program::WindowAxis{taps, attributes.stride[axis], attributes.dilation[axis], before, after};
}

/// The window over height and width, without the padding after them, which follows from the sizes.
program::Window filterWindowOf(const Pattern& pattern)
{
    const int first = spatialAxesOf(pattern) - 2;
    program::Window window{filterAxisOf(pattern, first), filterAxisOf(pattern, first + 1)};
    window.y.padAfter = window.x.padAfter = 0;
    return window;
}

std::pair<TransposedAxis, TransposedAxis> transposedAxesOf(const Pattern& pattern)
{
    const auto axisOf = [&](int axis) {
        return TransposedAxis{pattern.input(1).shape[axis + 1], pattern.attributes().stride[axis],
                              pattern.output().shape[axis + 1], -pattern.attributes().pad[2 * axis]};
    };
    return {axisOf(0), axisOf(1)};
}

/// The input and output as images. Each depth of a CONV3D's output is one, and its taps in depth are further channels.
std::pair<Shape, Shape> imageShapesOf(const Pattern& pattern)
{
    const Shape& from = pattern.input().shape;
    const Shape& to = pattern.output().shape;
    if (pattern.node.op != Op::Conv3D) {
        return {from, to};
    }
    return {{to[0] * to[1], from[2], from[3], pattern.input(1).shape[1] * from[4]},
            {to[0] * to[1], to[2], to[3], to[4]}};
}

/// Pads some spatial axes, and sees each as two: the windows, and their taps. All the taps come just before the
/// channels.
Array windowsOf(Builder& builder, const Pattern& pattern, const Array& input, int axes)
{
    std::vector<int> amounts(2 * input.shape.size());
    for (int axis = 0; axis < axes; ++axis) {
        amounts[2 * axis + 2] = filterAxisOf(pattern, axis).padBefore;
        amounts[2 * axis + 3] = filterAxisOf(pattern, axis).padAfter;
    }
    const Array whole = builder.addressable(padded(builder, input, amounts, input.format.zeroPoint));
    const Axes strides = stridesOf(whole).value();
    std::vector<Axes> dimensions = dimensionsOf(whole).value();
    for (int axis = 0; axis < axes; ++axis) {
        const program::WindowAxis window = filterAxisOf(pattern, axis);
        const Bytes stride = strides[axis + 1].stride;
        dimensions[axis + 1] = {{pattern.output().shape[axis + 1], stride * window.stride}};
        dimensions.insert(dimensions.end() - 1, Axes{{window.taps, stride * window.dilation}});
    }
    return withDimensions(whole, dimensions);
}

/// As [outputs, height, width, inputs], for the images of imageShapesOf().
Array imageWeightsOf(NetworkBuilder& builder, const Pattern& pattern)
{
    Array weights = builder.operand(pattern.node.inputs[1], pattern.integer(4));
    const Shape& shape = pattern.input(1).shape;
    if (pattern.node.op == Op::DepthwiseConv2D) {
        return transposed(builder.separable(weights.reshaped({shape[0], shape[1], shape[2] * shape[3], 1})),
                          {2, 0, 1, 3});
    }
    if (pattern.node.op == Op::Conv3D) {
        return transposed(builder.separable(weights), {0, 2, 3, 1, 4})
            .reshaped({shape[0], shape[2], shape[3], shape[1] * shape[4]});
    }
    return weights;
}

std::optional<ElementFormat> filterFormatOf(const Pattern& pattern)
{
    // Windows that see only padding are a plain convolution in any case.
    const KernelKind kind = pattern.node.op == Op::DepthwiseConv2D ? KernelKind::Depthwise : KernelKind::Convolution;
    return pattern.types().formatFor({KernelKind::Convolution, kind}, formatOf(pattern.input()).type,
                                     pattern.rescaling.format);
}

Array slidDepthwise(Builder& builder, Compute kernel, weights::Filter filter, Array input, const Shape& shape)
{
    const ElementFormat format{kernel.output.type, kernel.output.zeroPoint};
    kernel.arithmetic.kind = KernelKind::Depthwise;
    kernel.filter = shareFilter(std::move(filter));
    foldBorder(builder, kernel, input, shape, [&](int fill) { return fill == kernel.input().zeroPoint; });
    if (format.type == input.format.type) {
        return slideChannelwise(builder, std::move(kernel), input, shape).as(format);
    }
    Array output = builder.allocate(shape, format);
    slideWindow(builder, kernel, input, output);
    return output;
}

void lowerFilter(NetworkBuilder& builder, const Pattern& pattern)
{
    const auto [from, to] = imageShapesOf(pattern);
    const Rescaling rescaling = pattern.rescaling.to(filterFormatOf(pattern).value());
    Array input = builder.operand(pattern.node.inputs[0], pattern.integer(3));
    if (pattern.node.op == Op::Conv3D) {
        input = windowsOf(builder, pattern, input, 1).reshaped(from);
    }
    weights::Filter filter = filterOf(builder, imageWeightsOf(builder, pattern));
    Compute kernel = weightedKernel(input.format, rescaling, to[3], integersOf(pattern.input(2)));
    const bool isTransposed = pattern.node.op == Op::TransposeConv2D;
    kernel.window = isTransposed ? program::Window{} : filterWindowOf(pattern);
    if (pattern.node.op == Op::DepthwiseConv2D && from[3] == to[3]) {
        const Array sums = slidDepthwise(builder, std::move(kernel), std::move(filter), input, to);
        return builder.define(pattern.result, converted(builder, sums, pattern.rescaling.format));
    }
    const Array output = builder.allocate(to, rescaling.format);
    if (isTransposed) {
        convolveTransposed(builder, kernel, filter, transposedAxesOf(pattern), builder.addressable(input), output);
    } else if (filter.inputs != from[3]) {
        convolveGroups(builder, kernel, filter, input, output);
    } else if (from[1] * from[2] * to[1] * to[2] == 1 && filter.height * filter.width == 1 &&
               !kernel.window.isPadded()) {
        // The rows of a Linear come as a batch of single pixels.
        kernel.window = {};
        multiplyRows(builder, std::move(kernel), std::move(filter), input, output);
    } else {
        convolve(builder, std::move(kernel), std::move(filter), input, output);
    }
    builder.define(pattern.result, converted(builder, output, pattern.rescaling.format));
}

Finding computedWeights(const Pattern& pattern)
{
    return findingIf(!pattern.input(1).isConstant() || !pattern.input(2).isConstant(), "Its {} computed.",
                     pattern.input(1).isConstant() ? "bias is" : "weights are");
}

Finding overflowingSum(const Pattern& pattern)
{
    const Capabilities& capabilities = pattern.capabilities();
    const int channels = pattern.output().shape.back();
    const std::int64_t each = pattern.input(1).elements() / channels;
    if (each * capabilities.maxWeight > capabilities.maxWeightSum) {
        const std::vector<int> weights = pattern.integers(1);
        const int zeroPoint = pattern.integer(4);
        std::vector<std::int64_t> sums(channels);
        for (std::int64_t i = 0; i < std::ssize(weights); ++i) {
            sums[pattern.node.op == Op::DepthwiseConv2D ? i % channels : i / each] += std::abs(weights[i] - zeroPoint);
        }
        if (const std::int64_t sum = std::ranges::max(sums); sum > capabilities.maxWeightSum) {
            return fmt::format("One channel's weights add up to {}.", formatCount(sum));
        }
    }
    const auto magnitude = [](std::int64_t bias) { return std::abs(bias); };
    const std::int64_t bias = std::ranges::max(integersOf(pattern.input(2)), {}, magnitude);
    return findingIf(magnitude(bias) > capabilities.maxBias() / 2, "One bias is {}.", formatCount(bias));
}

Finding filterFault(const Pattern& pattern)
{
    const auto [from, to] = imageShapesOf(pattern);
    program::Window window = filterWindowOf(pattern);
    Finding finding;
    if (pattern.node.op == Op::TransposeConv2D) {
        const auto [rows, columns] = transposedAxesOf(pattern);
        finding = transposedConvolutionFault(pattern.capabilities(), {rows, columns}, from, to);
        window = finding
                     ? window
                     : program::Window{rows.windowFor({0, rows.phases()}), columns.windowFor({0, columns.phases()})};
    } else {
        finding = windowFault(pattern.capabilities(), KernelKind::Convolution, window, from, to);
    }
    return finding ? finding
                   : findingIf(isWiderThanKnown(pattern.capabilities(), pattern.settings.avoids(Behaviour::LargeWindow),
                                                window),
                               "It covers {}x{}, which is more than `--conservative` or `--avoid large-window` allows.",
                               window.y.extent(), window.x.extent());
}

/// A depthwise convolution is a product for each input channel.
ProductSize patchProductOf(const Pattern& pattern)
{
    const std::int64_t channels = pattern.output().shape.back();
    const std::int64_t matrices = pattern.node.op == Op::DepthwiseConv2D ? pattern.input().shape.back() : 1;
    return {matrices, pattern.output().elements() / channels, channels / matrices,
            pattern.input(1).elements() / channels, pattern.input(1).isConstant()};
}

Finding patchFault(const Pattern& pattern)
{
    const ProductSize size = patchProductOf(pattern);
    std::int64_t spread = pattern.input().shape.front() * std::int64_t{pattern.input().shape.back()};
    for (int axis = 0; axis < spatialAxesOf(pattern) && spread <= mostPatchElements; ++axis) {
        const program::WindowAxis window = filterAxisOf(pattern, axis);
        spread *= std::int64_t{pattern.output().shape[axis + 1] - 1} * window.stride +
                  std::int64_t{window.taps - 1} * window.dilation + 1;
    }
    const std::int64_t elements = std::max(spread, size.matrices * size.rows * size.depth);
    return findingIf(elements > mostPatchElements, "They hold {} or more.", formatCount(elements));
}

/// The input of a transposed convolution, with its zero point between the pixels.
Array spreadInput(Builder& builder, const Pattern& pattern, Array input)
{
    for (const int axis : {1, 2}) {
        const int stride = pattern.attributes().stride[axis - 1];
        if (stride > 1 && input.shape[axis] > 1) {
            Shape shape = input.shape;
            shape[axis] = (shape[axis] - 1) * stride + 1;
            const Array spread = builder.allocateLike(input, shape);
            builder.move(input, sliced(spread, axis, {0, input.shape[axis], stride}));
            for (int phase = 1; phase < stride; ++phase) {
                builder.fill(sliced(spread, axis, {phase, input.shape[axis] - 1, stride}), input.format.zeroPoint);
            }
            input = spread;
        }
    }
    return input;
}

void lowerByPatches(NetworkBuilder& builder, const Pattern& pattern)
{
    const ProductSize size = patchProductOf(pattern);
    const auto shapeOf = [](std::int64_t a, std::int64_t b, std::int64_t c) {
        return Shape{static_cast<int>(a), static_cast<int>(b), static_cast<int>(c)};
    };
    Array input = builder.operand(pattern.node.inputs[0], pattern.integer(3));
    Array weights = pattern.node.op == Op::DepthwiseConv2D
                        ? imageWeightsOf(builder, pattern)
                        : builder.operand(pattern.node.inputs[1], pattern.integer(4));
    if (pattern.node.op == Op::TransposeConv2D) {
        input = spreadInput(builder, pattern, input);
        weights = builder.addressable(weights);
        for (const int axis : {1, 2}) {
            weights = sliced(weights, axis, {weights.shape[axis] - 1, weights.shape[axis], -1});
        }
    }
    const Array windows = windowsOf(builder, pattern, input, spatialAxesOf(pattern));
    const Array patches = builder.packed(windows).reshaped(shapeOf(size.rows, size.depth, size.matrices));
    const Array sums =
        productOfMatrices(builder, builder.addressable(transposed(patches, {2, 0, 1})),
                          builder.packed(weights).reshaped(shapeOf(size.matrices, size.columns, size.depth)), {});
    const Array pixels = transposed(builder.separable(sums), {1, 0, 2}).reshaped(pattern.output().shape);
    const Words biases(builder, builder.operand(pattern.node.inputs[2]));
    builder.define(pattern.result, Words(builder, builder.addressable(pixels)).plus(biases).array());
}

} // namespace

std::vector<OperatorRule> convolutionRules()
{
    const std::vector<Condition> ofFilter = {
        {"Weights and biases must be constants.", "Quantise the layer to int8, which may have computed ones.",
         computedWeights},
        {Sentence("The magnitudes of one channel's weights must add up to at most {}, and a bias must fit {} bits.",
                  &Capabilities::maxWeightSum, [](const Capabilities& npu) { return npu.wideAccumulatorBits - 1; }),
         "Split the layer along its input channels.", overflowingSum},
        {"With `--conservative`, an int16 layer must be rescaled to 8 or 16 bits.",
         "Turn the conservative setting off.",
         [](const Pattern& pattern) { return findingIf(!filterFormatOf(pattern), "It is rescaled to 32."); }},
        {windowRule(KernelKind::Convolution), "Use a smaller window or stride, or split the layer into several.",
         filterFault}};
    const std::vector<Condition> ofPatches = {
        {"The padded input, and all the windows together, must each hold at most 16,777,216 values.",
         "Use constant weights and a smaller window, or split the layer into several.", patchFault},
        {productRule(), "Split the layer into several.",
         [](const Pattern& pattern) { return productFault(pattern.capabilities(), patchProductOf(pattern)); }}};
    return {
        {.ops = {Op::Conv2D, Op::DepthwiseConv2D, Op::TransposeConv2D, Op::Conv3D},
         .rescalingForms = 1,
         .forms = {{"One convolution with its RESCALE, for any batch, stride and dilation. A transposed one is a small "
                    "convolution for each phase of its stride. CONV3D first copies its taps in depth into channels.",
                    ofFilter, lowerFilter},
                   {"For int8 with computed weights or biases, or a larger window: a copy of every window, and a "
                    "product as for MATMUL.",
                    ofPatches, lowerByPatches}}}};
}

} // namespace weir::lower::tosa
