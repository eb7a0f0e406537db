#include "cpu/instructions.h"
#include "model/shape_rules.h"
#include "model/window.h"

#include <algorithm>

namespace weir::cpu {
namespace {

using shape_rules::shapeOfRank;

/// How many vectors of `lanes` hold `count` values.
double vectorsOf(double count, int lanes)
{
    return std::ceil(count / lanes);
}

/// Of all the taps of all the windows on one axis, those that are not padding.
double tapsInside(int inputs, AxisWindow window, PaddingMode mode)
{
    require(window.stride > 0, "the stride is not positive");
    const AxisPadding padding = padAxis(inputs, window, mode);
    double taps = 0;
    for (int tap = 0; tap < window.kernel; ++tap) {
        const std::int64_t offset = std::int64_t{tap} * window.dilation - padding.before;
        const std::int64_t first = ceilDiv(std::max<std::int64_t>(-offset, 0), window.stride);
        const std::int64_t end = ceilDiv(std::max<std::int64_t>(inputs - offset, 0), window.stride);
        taps += static_cast<double>(std::max<std::int64_t>(std::min<std::int64_t>(end, padding.outputs) - first, 0));
    }
    return taps;
}

/// The same over the whole output.
double tapsInside(const Operands& op, int kernelHeight, int kernelWidth)
{
    const Shape& input = shapeOfRank(op, 0, 4);
    const Options& options = op.options();
    return input[0] *
           tapsInside(input[1], {kernelHeight, options.strideHeight, options.dilationHeight}, options.padding) *
           tapsInside(input[2], {kernelWidth, options.strideWidth, options.dilationWidth}, options.padding);
}

double pointwiseInt8Instructions(double n, double summed)
{
    return 890 + 2.9 * n * vectorsOf(summed, 16) + 14.5 * n;
}

ByType convolutionInstructions(const Operands& op)
{
    const auto [n, depth, pixels] = TensorSizes(op.output());
    const Shape& filter = shapeOfRank(op, 1, 4);
    const double kernel = 1.0 * filter[1] * filter[2];
    const double summed = filter[3];
    return {950 + 4 * tapsInside(op, filter[1], filter[2]) * depth * summed + 35.2 * n * kernel + 64.1 * n,
            kernel == 1
                ? pointwiseInt8Instructions(n, summed)
                : 950 + 2.9 * n * vectorsOf(kernel * summed, 16) + 13.5 * n + 20.9 * pixels * kernel + 110 * pixels,
            1080 + 1.7 * n * vectorsOf(kernel * summed, 8) + 36.3 * n + 27.9 * pixels * kernel * vectorsOf(summed, 8)};
}

ByType depthwiseInstructions(const Operands& op)
{
    const auto [n, depth, pixels] = TensorSizes(op.output());
    const Shape& input = shapeOfRank(op, 0, 4);
    const Shape& filter = shapeOfRank(op, 1, 4);
    const double kernel = 1.0 * filter[1] * filter[2];
    const double products = tapsInside(op, filter[1], filter[2]) * depth;
    const int multiplier = filter[3] / std::max(input[3], 1);
    const bool hasFastPath = input[0] == 1 && op.options().dilationHeight == 1 && op.options().dilationWidth == 1;

    ByType counts = {22 * n * kernel + 101 * n, 10.9 * products + 2.9 * n * kernel + 159 * n, 15.4 * products};
    if (hasFastPath && multiplier == 1) {
        counts.int8 = 1340 + 0.87 * n * kernel + 25 * pixels * kernel * vectorsOf(depth, 124) + 10.2 * n;
        counts.int16 = 6.6 * n * kernel + 161 * n;
    } else if (input[3] == 1 && depth > 1) {
        counts.int8 = 4210 + 25.2 * n + 23.2 * pixels * kernel;
    } else if (hasFastPath && multiplier % 4 == 0) {
        counts.int8 = 3150 + 6.5 * products + 16.4 * n;
    }
    return counts;
}

ByType transposedConvolutionInstructions(const Operands& op)
{
    const auto [n, depth, pixels] = TensorSizes(op.output());
    const Shape& filter = shapeOfRank(op, 1, 4);
    const double kernel = 1.0 * filter[1] * filter[2];
    const double summed = std::max(filter[3], 1);
    const double products = TensorSizes(op.input(2)).n * kernel * depth;
    return {30100 + 23.4 * products,
            summed > 16 ? 14400 + 5.9 * n * vectorsOf(kernel * summed, 16) : 4780 + 26.4 * products / summed + 10.1 * n,
            48.4 * products};
}

ByType fullyConnectedInstructions(const Operands& op)
{
    const auto [n, depth, pixels] = TensorSizes(op.output());
    const int summed = shapeOfRank(op, 1, 2)[1];
    const bool runsAsConvolution = op.output().shape.size() > 2 && summed % 4 == 0;
    return {410 + 4 * n * summed + 25.1 * n,
            runsAsConvolution ? pointwiseInt8Instructions(n, summed)
                              : 270 + 7.7 * n * vectorsOf(summed, 16) + 11.3 * n + 265 * pixels,
            210 + 10.5 * n * vectorsOf(summed, 8) + 18.6 * n + 304 * pixels};
}

ByType matrixProductInstructions(const Operands& op)
{
    const auto [n, depth, pixels] = TensorSizes(op.output());
    const Options& options = op.options();
    require(op.shape(0).size() >= 2, "the left operand is no matrix");
    const double summed = op.shape(0).rbegin()[options.adjointLeft ? 1 : 0];
    const double transposed = (options.adjointLeft ? TensorSizes(op.input(0)).n : 0) +
                              (options.adjointRight ? 0 : TensorSizes(op.input(1)).n);
    return {1400 + 4.3 * n * summed + 5.3 * transposed,
            1480 + 7.3 * n * vectorsOf(summed, 16) + 21 * n + 131 * pixels + 5.6 * transposed,
            890 + 4 * n * vectorsOf(summed, 8) + 26.7 * n + 236 * pixels + 6.9 * transposed};
}

ByType poolInstructions(const Operands& op)
{
    const auto [n, depth, pixels] = TensorSizes(op.output());
    const double taps = tapsInside(op, op.options().filterHeight, op.options().filterWidth);
    const double narrow = vectorsOf(depth, 16);
    const double wide = vectorsOf(depth, 8);
    if (op.code() == OpCode::AveragePool2D) {
        return {390 + 5.7 * taps * depth + 45.9 * n, 380 + 22.9 * taps * narrow + 205 * pixels * narrow + 43.6 * pixels,
                380 + 13.6 * taps * wide + 122 * pixels * wide + 50.4 * pixels};
    }
    return {450 + 8.6 * taps * depth + 38.3 * n, 430 + 17.2 * taps * narrow + 15.8 * taps + 46.1 * pixels,
            360 + 13 * taps * wide + 13.1 * pixels * wide + 15.5 * taps + 88.7 * pixels};
}

ByType layerInstructionsByType(const Operands& op)
{
    switch (op.code()) {
    case OpCode::Conv2D: return convolutionInstructions(op);
    case OpCode::DepthwiseConv2D: return depthwiseInstructions(op);
    case OpCode::TransposeConv: return transposedConvolutionInstructions(op);
    case OpCode::FullyConnected: return fullyConnectedInstructions(op);
    case OpCode::BatchMatmul: return matrixProductInstructions(op);
    case OpCode::AveragePool2D:
    case OpCode::MaxPool2D: return poolInstructions(op);
    default: return {};
    }
}

} // namespace

Instructions layerInstructions(const Operands& op)
{
    return op.outputCount() == 1 ? layerInstructionsByType(op).of(op.output().type) : std::nullopt;
}

} // namespace weir::cpu
