#include "reference/tflite/remap.h"
#include "reference/tflite/weighted_layer.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace weir::reference {
namespace {

/// Sums the products for one output pixel at a time. `Value` is narrow where it can be, so that the loops vectorise.
template <typename Value, typename Sum>
class PixelSummer {
public:
    PixelSummer(const WeightedLayer& layer, const std::vector<Value>& input, const std::vector<Value>& weights)
        : m_layer(layer), m_input(input), m_weights(weights), m_patch(layer.patchSize()), m_sums(layer.channels)
    {
    }

    const std::vector<Sum>& sumsAt(std::int64_t pixel)
    {
        if (m_layer.isDepthwise) {
            sumDepthwise(pixel);
        } else {
            sumDense(pixel);
        }
        return m_sums;
    }

private:
    void sumDepthwise(std::int64_t pixel)
    {
        const int channels = m_layer.channels;
        const int repeats = channels / m_layer.depth;
        Sum* const sums = m_sums.data();
        std::fill_n(sums, channels, Sum());
        m_layer.forEachTap(m_input, pixel, [&](std::int64_t tap, const Value* values) {
            const Value* weights = m_weights.data() + tap * channels;
            if (values && repeats == 1) {
                for (int channel = 0; channel < channels; ++channel) {
                    sums[channel] += static_cast<Sum>(values[channel]) * weights[channel];
                }
            } else if (values) {
                for (int channel = 0; channel < channels; ++channel) {
                    sums[channel] += static_cast<Sum>(values[channel / repeats]) * weights[channel];
                }
            }
        });
    }

    void sumDense(std::int64_t pixel)
    {
        const int groupDepth = m_layer.depth / m_layer.groups;
        const int groupChannels = m_layer.channels / m_layer.groups;
        const std::int64_t size = std::ssize(m_patch);
        const std::int64_t image = pixel / m_layer.columns.outputs() / m_layer.rows.outputs();
        const std::int64_t filter = m_layer.imagesPerFilter > 0 ? image / m_layer.imagesPerFilter : 0;
        const Value* weights = m_weights.data() + filter * m_layer.channels * size;
        Value* const patch = m_patch.data();
        for (int group = 0; group < m_layer.groups; ++group) {
            m_layer.forEachTap(m_input, pixel, [&](std::int64_t tap, const Value* values) {
                if (values) {
                    std::copy_n(values + group * groupDepth, groupDepth, patch + tap * groupDepth);
                } else {
                    std::fill_n(patch + tap * groupDepth, groupDepth, Value());
                }
            });
            for (int channel = 0; channel < groupChannels; ++channel, weights += size) {
                Sum sum = 0;
                for (std::int64_t i = 0; i < size; ++i) {
                    sum += static_cast<Sum>(patch[i]) * weights[i];
                }
                m_sums[group * groupChannels + channel] = sum;
            }
        }
    }

    const WeightedLayer& m_layer;
    const std::vector<Value>& m_input;
    const std::vector<Value>& m_weights;
    std::vector<Value> m_patch;
    std::vector<Sum> m_sums;
};

/// `finish` turns a channel and its sum into an output element.
template <typename Output, typename Sum, typename Value, typename Finish>
std::vector<Output> convolve(const WeightedLayer& layer, const std::vector<Value>& input,
                             const std::vector<Value>& weights, const Finish& finish)
{
    std::vector<Output> result(layer.pixels() * layer.channels);
    layer.forPixels([&](std::int64_t begin, std::int64_t end) {
        PixelSummer<Value, Sum> summer(layer, input, weights);
        for (std::int64_t pixel = begin; pixel < end; ++pixel) {
            const std::vector<Sum>& sums = summer.sumsAt(pixel);
            for (int channel = 0; channel < layer.channels; ++channel) {
                result[pixel * layer.channels + channel] = finish(channel, sums[channel]);
            }
        }
    });
    return result;
}

Blob convolveFloats(const Operands& op, const WeightedLayer& layer)
{
    const std::vector<float> biases =
        op.has(layer.biasPosition) ? op.floats(layer.biasPosition) : std::vector<float>(layer.channels);
    const RealRange range = realRangeOf(op.options().activation);
    return bytesOf(convolve<float, float>(
        layer, floatsOf(layer.inputBytes), floatsOf(layer.weightBytes),
        [&](int channel, float sum) { return std::clamp(sum + biases[channel], range.lowest, range.highest); }));
}

template <typename Value>
std::vector<Value> centredValues(BlobView bytes, const Tensor& tensor)
{
    // Packed weights are never broadcast, so the tensor knows their number.
    const std::int64_t count =
        bitsOf(tensor.type) < 8 ? tensor.elements() : std::ssize(bytes) * 8 / bitsOf(tensor.type);
    const Integers stored = integersOf(bytes, tensor.type, count);
    std::vector<Value> values(count);
    std::transform(stored.begin(), stored.end(), values.begin(),
                   [zero = tensor.zeroPoint()](std::int64_t value) { return static_cast<Value>(value - zero); });
    return values;
}

/// The precision of the product of scales differs between the reference's kernels, and shows in the last bit.
double channelFactor(const Operands& op, const WeightedLayer& layer, int channel)
{
    const std::vector<float>& scales = layer.weights.quantisation.scales;
    const float weightScale = scales[scales.size() == 1 ? 0 : channel];
    const bool multipliesInFloat = layer.input.type == DataType::UInt8 || op.code() == OpCode::BatchMatmul ||
                                   (op.code() == OpCode::FullyConnected && scales.size() == 1);
    const double product =
        multipliesInFloat ? layer.input.scale() * weightScale : double{layer.input.scale()} * weightScale;
    return product / op.output().scale();
}

void checkWeightQuantisation(const Operands& op, const WeightedLayer& layer)
{
    const Tensor& weights = layer.weights;
    const std::vector<std::int64_t>& zeros = weights.quantisation.zeroPoints;
    if (!isInteger(weights.type) || bitsOf(weights.type) > 16 || zeros.empty() ||
        (op.code() == OpCode::BatchMatmul && zeros.size() > 1)) {
        refuseTypes(op);
    }
    const bool mayBeOffset =
        weights.type == DataType::UInt8 || op.code() == OpCode::FullyConnected || op.code() == OpCode::BatchMatmul;
    require(std::count(zeros.begin(), zeros.end(), mayBeOffset ? zeros.front() : 0) == std::ssize(zeros),
            "its weights have zero points whose meaning the runtimes do not agree on");
}

Blob convolveIntegers(const Operands& op, const WeightedLayer& layer)
{
    const Tensor& output = op.output();
    const bool mayBeWide = output.type == DataType::Int32 && output.scale() > 0;
    if (!isQuantised(layer.input) || (!isQuantised(output) && !mayBeWide)) {
        refuseTypes(op);
    }
    checkWeightQuantisation(op, layer);
    const bool hasBias = op.has(layer.biasPosition);
    Integers biases = hasBias ? op.integers(layer.biasPosition) : Integers(layer.channels);
    const DataType biasType = hasBias ? op.input(layer.biasPosition).type : op.options().biasType;
    const bool hasWideSums = layer.input.type == DataType::Int16 && biasType != DataType::Int32;
    std::vector<Multiplier> multipliers;
    for (int channel = 0; channel < layer.channels; ++channel) {
        const double factor = channelFactor(op, layer, channel);
        multipliers.push_back(hasWideSums ? quantiseMultiplier16(factor) : quantiseMultiplier(factor));
        biases[channel] = std::clamp(biases[channel], -(std::int64_t{1} << 61), std::int64_t{1} << 61);
    }
    const int zero = output.zeroPoint();
    const ValueRange range = activationRange(op.options().activation, output);
    if (auto bytes =
            bitsOf(output.type) == 8 ? convolveBytes(layer, {biases, multipliers, zero, range}) : std::nullopt) {
        return std::move(*bytes);
    }
    const auto finish = [&](int channel, std::int64_t sum) {
        sum += biases[channel];
        return range.clamp(
            zero + (hasWideSums ? scaleNatural(sum, multipliers[channel]) : scaleDouble(sum, multipliers[channel])));
    };
    const auto run = [&]<typename Value, typename Sum>(Value, Sum) {
        return bytesOf(convolve<std::int64_t, Sum>(layer, centredValues<Value>(layer.inputBytes, layer.input),
                                                   centredValues<Value>(layer.weightBytes, layer.weights), finish),
                       output.type);
    };
    constexpr std::int64_t mostNarrowProducts = (std::int64_t{1} << 31) / (255 * 255);
    if (bitsOf(layer.input.type) == 8 && bitsOf(layer.weights.type) <= 8 && layer.patchSize() <= mostNarrowProducts) {
        return run(std::int16_t(), std::int32_t());
    }
    return run(std::int32_t(), std::int64_t());
}

Blob runLayer(const Operands& op, const WeightedLayer& layer)
{
    checkSteps(static_cast<double>(op.output().elements()) * static_cast<double>(layer.patchSize()));
    const bool isFloat = layer.input.type == DataType::Float32 && layer.weights.type == DataType::Float32 &&
                         op.output().type == DataType::Float32;
    return isFloat ? convolveFloats(op, layer) : convolveIntegers(op, layer);
}

/// An operand of BATCH_MATMUL with the output's batches, and with the axis that is summed over last.
Blob matrixOperand(const Operands& op, int position, bool swapsAxes)
{
    const DataType type = op.input(position).type;
    if (bitsOf(type) < 8) {
        refuseTypes(op);
    }
    Shape shape = op.shape(position);
    std::vector<int> order(shape.size());
    std::iota(order.begin(), order.end(), 0);
    if (swapsAxes) {
        std::reverse(order.end() - 2, order.end());
    }
    const Blob bytes = transposed(op.bytes(position), shape, type, order);
    if (swapsAxes) {
        std::reverse(shape.end() - 2, shape.end());
    }
    Shape target = op.output().shape;
    std::copy(shape.end() - 2, shape.end(), target.end() - 2);
    checkElements(std::accumulate(target.begin(), target.end(), 1.0, std::multiplies<>()));
    return broadcast(bytes, shape, type, target);
}

} // namespace

Blob runConvolution(const Operands& op)
{
    const bool isTransposed = op.code() == OpCode::TransposeConv;
    const int source = isTransposed ? 2 : 0;
    const Shape& input = op.shape(source);
    const Shape& weights = op.shape(1);
    const Shape& output = op.output().shape;
    const Options& options = op.options();
    const bool isDepthwise = op.code() == OpCode::DepthwiseConv2D;
    const AxisWindow rows{weights[1], options.strideHeight, options.dilationHeight};
    const AxisWindow columns{weights[2], options.strideWidth, options.dilationWidth};
    return runLayer(op, {.input = op.input(source),
                         .weights = op.input(1),
                         .inputBytes = op.bytes(source),
                         .weightBytes = op.bytes(1),
                         .biasPosition = isTransposed ? 3 : 2,
                         .images = input[0],
                         .rows = {input[1], output[1], rows, options.padding, isTransposed},
                         .columns = {input[2], output[2], columns, options.padding, isTransposed},
                         .depth = input[3],
                         .channels = output[3],
                         .groups = isDepthwise ? 1 : input[3] / weights[3],
                         .isDepthwise = isDepthwise});
}

Blob runMatrixProduct(const Operands& op)
{
    require(!op.options().shuffledWeights, "Weir has no kernel for shuffled weights");
    const bool isBatched = op.code() == OpCode::BatchMatmul;
    const Blob left = isBatched ? matrixOperand(op, 0, op.options().adjointLeft) : Blob();
    const Blob right = isBatched ? matrixOperand(op, 1, !op.options().adjointRight) : Blob();
    const Shape& weights = op.shape(1);
    const Shape& output = op.output().shape;
    const int channels = isBatched ? output.back() : weights[0];
    return runLayer(op, {.input = op.input(0),
                         .weights = op.input(1),
                         .inputBytes = isBatched ? BlobView(left) : op.bytes(0),
                         .weightBytes = isBatched ? BlobView(right) : op.bytes(1),
                         .biasPosition = isBatched ? op.inputCount() : 2,
                         .images = op.output().elements() / channels,
                         .depth = weights[weights.size() - (isBatched && !op.options().adjointRight ? 2 : 1)],
                         .channels = channels,
                         .imagesPerFilter = isBatched ? output[output.size() - 2] : 0});
}

} // namespace weir::reference
