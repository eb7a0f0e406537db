#include "lower/tosa/rules/products.h"

#include "lower/kernels/convolution.h"
#include "lower/kernels/gather.h"
#include "lower/kernels/matrix_product.h"
#include "lower/kernels/tiles.h"
#include "lower/kernels/words.h"

#include <algorithm>

namespace weir::lower::tosa {
namespace {

constexpr int longestSum = 32768;
constexpr int longestSumOfBytePairs = 8192;

/// With a constant on the left alone, the transposed product has it on the right.
bool swapsOperands(const Pattern& pattern)
{
    return pattern.input(0).isConstant() && !pattern.input(1).isConstant();
}

ProductSize productSizeOf(const Pattern& pattern)
{
    const Shape& shape = pattern.output().shape;
    const bool swaps = swapsOperands(pattern);
    return {shape[0], shape[swaps ? 2 : 1], shape[swaps ? 1 : 2], pattern.input().shape[2],
            pattern.input().type == DataType::Int8 && pattern.input(swaps ? 0 : 1).isConstant()};
}

std::pair<Array, Array> matricesOf(NetworkBuilder& builder, const Pattern& pattern)
{
    Array left = builder.operand(pattern.node.inputs[0], pattern.integer(2));
    return {std::move(left), withLastTwoSwapped(builder, builder.operand(pattern.node.inputs[1], pattern.integer(3)))};
}

bool isDirectProduct(const Pattern& pattern)
{
    const bool hasRecords = productSizeOf(pattern).hasConstantRight && !swapsOperands(pattern);
    return (pattern.rescaling.isUniform() || hasRecords) &&
           (pattern.input().type == DataType::Int8 ||
            (pattern.capabilities().has(KernelKind::MatrixProduct) &&
             pattern.types().formatFor({KernelKind::MatrixProduct}, ElementType::Int16, pattern.rescaling.format)));
}

void lowerProduct(NetworkBuilder& builder, const Pattern& pattern)
{
    const auto [left, right] = matricesOf(builder, pattern);
    builder.define(pattern.result,
                   swapsOperands(pattern)
                       ? withLastTwoSwapped(builder, productOfMatrices(builder, right, left, pattern.rescaling))
                       : productOfMatrices(builder, left, right, pattern.rescaling));
}

/// The high byte of each int16, and the low one as a number from 0 to 255.
std::array<Array, 2> bytesOfHalves(Builder& builder, const Array& array)
{
    ByteMap flip;
    for (int byte = 0; byte < 256; ++byte) {
        flip[byte] = byte ^ 0x80;
    }
    const Array low = lowPartsOf(array, {});
    Array high = low;
    ++high.offset;
    return {builder.packed(high), mapped(builder, builder.packed(low), flip, {ElementType::Int8, -128})};
}

/// A number of up to 48 bits, as 65,536 * high + low.
struct Limbs {
    Words high;
    Words low;

    /// With a low part of 16 bits.
    [[nodiscard]] static Limbs of(const Words& words)
    {
        const Words high = words.roundedOff(16);
        return {high, words.minus(high.times(65536))};
    }
};

/// Nested floors of quotients are the floor of the whole, so each step may drop the bits below it.
Words scaledLimbs(const Limbs& sum, program::Scale scale)
{
    const auto flooredHigh = [](const Words& words) { return words.minus(32768).roundedOff(16); };
    const Limbs lower = Limbs::of(sum.low);
    const Limbs upper = Limbs::of(sum.high.plus(lower.high));
    const Words top = upper.high.times(scale.multiplier);
    const Words middle = upper.low.times(scale.multiplier).plus(flooredHigh(lower.low.times(scale.multiplier)));
    return scale.shift > 32 ? top.plus(flooredHigh(middle)).roundedOff(scale.shift - 32)
                            : top.times(1 << (32 - scale.shift)).plus(middle.roundedOff(scale.shift - 16));
}

void lowerProductByBytes(NetworkBuilder& builder, const Pattern& pattern)
{
    const auto [left, right] = matricesOf(builder, pattern);
    const std::array<Array, 2> a = bytesOfHalves(builder, left);
    const std::array<Array, 2> b = bytesOfHalves(builder, right);
    const auto partOf = [&](int i, int j) { return Words(builder, productOfMatrices(builder, a[i], b[j], {})); };
    const Words middle = partOf(0, 1).plus(partOf(1, 0));
    const Words carried = middle.roundedOff(8);
    const Limbs sum{partOf(0, 0).plus(carried), partOf(1, 1).plus(middle.minus(carried.times(256)).times(256))};
    builder.define(pattern.result, scaledLimbs(sum, pattern.rescaling.scale()).saturatedTo(pattern.rescaling.format));
}

Finding bytePairFault(const Pattern& pattern)
{
    const Rescaling& rescaling = pattern.rescaling;
    const int depth = pattern.input().shape[2];
    if (!rescaling.isUniform()) {
        return "It has a scale for each channel.";
    }
    return findingIf(depth > longestSumOfBytePairs ||
                         rescaling.scale().shift <= (rescaling.format == plainInt32 ? 32 : 16),
                     "It sums {} values, and shifts by {}.", depth, rescaling.scale().shift);
}

} // namespace

Sentence productRule()
{
    return {"A product must have at most {0} matrices, sums of at most {1} values and rows of at most {2}. Without a "
            "constant operand or a matrix kernel, its result must be at most {3} on its shorter side.",
            [](const Capabilities&) { return mostKernelsPerOperator; }, [](const Capabilities&) { return longestSum; },
            &Capabilities::maxSize, [](const Capabilities&) { return mostKernelsPerOperator / 2; }};
}

Finding productFault(const Capabilities& capabilities, const ProductSize& size)
{
    const bool isExpanded = !size.hasConstantRight && !capabilities.has(KernelKind::MatrixProduct);
    return findingIf(size.matrices > mostKernelsPerOperator || size.depth > longestSum ||
                         size.columns > capabilities.maxSize ||
                         (isExpanded && 2 * std::min(size.rows, size.columns) > mostKernelsPerOperator),
                     "It has {} of {}x{}, with sums of {} values.", size.matrices, size.rows, size.columns, size.depth);
}

weights::Filter filterOf(Builder& builder, const Array& constant)
{
    const Shape& shape = constant.shape;
    const SharedBlob bytes = builder.constantOf(builder.isWholeValue(constant) ? constant : builder.packed(constant));
    return {shape[0], shape[1], shape[2], shape[3], {bytes, bytes->size(), true, constant.format.zeroPoint}};
}

Compute weightedKernel(ElementFormat input, const Rescaling& rescaling, int channels,
                       const std::vector<std::int64_t>& biases)
{
    Compute kernel = KernelSpec(KernelKind::Convolution, {}, rescaling.rounding).kernel(input, rescaling.format);
    kernel.records.reserve(channels);
    for (int channel = 0; channel < channels; ++channel) {
        kernel.records.push_back({biases[biases.size() == 1 ? 0 : channel], rescaling.scale(channel)});
    }
    return kernel;
}

Array productOfMatrices(Builder& builder, const Array& left, const Array& right, const Rescaling& rescaling)
{
    const Shape shape{left.shape[0], left.shape[1], right.shape[1]};
    const TypeChoice types{builder.capabilities(), builder.avoidance()};
    const bool hasWeights = builder.constantOf(right) && right.elementBytes == 1;
    const bool isNative = !hasWeights && builder.capabilities().has(KernelKind::MatrixProduct);
    const KernelKind kind = hasWeights ? KernelKind::Convolution
                            : isNative ? KernelKind::MatrixProduct
                                       : KernelKind::ReduceSum;
    const ElementFormat format =
        types.formatFor({kind}, kind == KernelKind::ReduceSum ? ElementType::Int32 : left.format.type, rescaling.format)
            .value();
    const KernelSpec spec(kind, rescaling.scale(), rescaling.rounding);
    if (isNative) {
        return converted(builder, multiplyNatively(builder, spec, left, right, shape, format), rescaling.format);
    }
    const Array output = builder.allocate(shape, format);
    if (!hasWeights) {
        multiplyVariables(builder, spec, left, right, output);
    }
    for (int matrix = 0; hasWeights && matrix < shape[0]; ++matrix) {
        const auto partOf = [&](const Array& batch) { return matrixOf(builder, batch, {shape[0]}, matrix); };
        weights::Filter filter = filterOf(builder, partOf(right).reshaped({shape[2], 1, 1, left.shape[2]}));
        const Array rows = partOf(stridesOf(left) ? left : builder.packed(left));
        multiplyRows(builder, weightedKernel(left.format, rescaling.to(format), shape[2]), std::move(filter), rows,
                     partOf(output));
    }
    return converted(builder, output, rescaling.format);
}

std::vector<OperatorRule> productRules()
{
    const Condition fits{productRule(), "Split the product.", [](const Pattern& pattern) {
                             return productFault(pattern.capabilities(), productSizeOf(pattern));
                         }};
    const Condition bytePairs{
        "Each sum must have at most 8,192 values, and its RESCALE one scale with a shift above 16, "
        "or above 32 for an int32 result.",
        "Quantise the product to int8.", bytePairFault};
    return {
        {.ops = {Op::MatMul},
         .rescalingForms = 2,
         .forms = {{.description = "With its RESCALE: a 1x1 convolution for each matrix of a constant int8 operand; "
                                   "or the NPU's own matrix product; or for int8, a multiplication and a sum for each "
                                   "row or column of the result, whichever are fewer.",
                    .conditions = {fits},
                    .lower = lowerProduct,
                    .appliesTo = isDirectProduct},
                   {.description = "For int16, four products of bytes, which are joined and rescaled in 32-bit parts.",
                    .conditions = {fits, bytePairs},
                    .lower = lowerProductByBytes,
                    .appliesTo = [](const Pattern& pattern) { return pattern.input().type == DataType::Int16; }}}}};
}

} // namespace weir::lower::tosa
