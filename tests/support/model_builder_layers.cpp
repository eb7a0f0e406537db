#include "model/shapes.h"
#include "support/model_builder.h"

#include <algorithm>
#include <cmath>

namespace weir {
namespace {

/// Of the stored weights, which are the sum of three even draws.
constexpr float weightDeviation = 42.5F;

int orHeight(int width, int height)
{
    return width > 0 ? width : height;
}

Options optionsOf(const WindowSpec& window)
{
    return {.padding = window.padding,
            .activation = window.activation,
            .strideHeight = window.stride,
            .strideWidth = orHeight(window.strideWidth, window.stride),
            .dilationHeight = window.dilation,
            .dilationWidth = orHeight(window.dilationWidth, window.dilation),
            .filterHeight = window.kernel,
            .filterWidth = orHeight(window.kernelWidth, window.kernel)};
}

} // namespace

TensorId ModelBuilder::addWeights(TensorId x, Shape shape, int channelAxis, bool perChannel)
{
    const bool isUnsigned = (*this)[x].type == DataType::UInt8;
    Tensor weights{"weights", std::move(shape), isUnsigned ? DataType::UInt8 : DataType::Int8};
    const int channels = weights.shape[channelAxis];
    const Signal signal = m_signals[x];
    const float power = signal.mean * signal.mean + signal.deviation * signal.deviation;
    const std::int64_t products = weights.elements() / channels;
    const float scale = 1.5F / (weightDeviation * std::sqrt(power * static_cast<float>(products)));
    const std::int64_t zero = isUnsigned ? draw(110, 145) : 0;
    const int scales = perChannel && !isUnsigned ? channels : 1;
    weights.quantisation.axis = scales > 1 ? channelAxis : 0;
    for (int channel = 0; channel < scales; ++channel) {
        weights.quantisation.scales.push_back(scale * static_cast<float>(draw(700, 1300)) / 1000);
        weights.quantisation.zeroPoints.push_back(zero);
    }
    std::vector<std::int64_t> values(weights.elements(), zero);
    for (std::int64_t& value : values) {
        for (int i = 0; i < 3; ++i) {
            value = rangeOf(weights.type).clamp(value + draw(-42, 42));
        }
    }
    return addConstant(std::move(weights), values);
}

TensorId ModelBuilder::addBias(TensorId x, TensorId weights, int channelAxis)
{
    const Tensor& input = (*this)[x];
    const std::vector<float>& scales = (*this)[weights].quantisation.scales;
    const int channels = (*this)[weights].shape[channelAxis];
    Tensor bias{"bias", {channels}, input.type == DataType::Int16 ? DataType::Int64 : DataType::Int32};
    for (const float scale : scales) {
        bias.quantisation.scales.push_back(input.scale() * scale);
        bias.quantisation.zeroPoints.push_back(0);
    }
    // Up to a half, in real terms.
    const auto most = static_cast<std::int64_t>(std::min(0.5F / bias.scale(), 1e9F));
    std::vector<std::int64_t> values(channels);
    std::generate(values.begin(), values.end(), [&] { return draw(-most, most); });
    return addConstant(std::move(bias), values);
}

TensorId ModelBuilder::conv(TensorId x, int depth, const WindowSpec& window, int groups)
{
    const Options options = optionsOf(window);
    const TensorId weights =
        addWeights(x, {depth, options.filterHeight, options.filterWidth, (*this)[x].shape.back() / groups}, 0, true);
    return apply(OpCode::Conv2D, {x, weights, addBias(x, weights, 0)}, options);
}

TensorId ModelBuilder::depthwise(TensorId x, const WindowSpec& window, int multiplier)
{
    const Options options = optionsOf(window);
    const TensorId weights =
        addWeights(x, {1, options.filterHeight, options.filterWidth, (*this)[x].shape.back() * multiplier}, 3, true);
    return apply(OpCode::DepthwiseConv2D, {x, weights, addBias(x, weights, 3)}, options);
}

TensorId ModelBuilder::transposeConv(TensorId x, int depth, const WindowSpec& window)
{
    const Options options = optionsOf(window);
    const Shape shape = (*this)[x].shape;
    const auto grown = [&](int size, int kernel, int stride) {
        return size * stride + (window.padding == PaddingMode::Valid ? std::max(kernel - stride, 0) : 0);
    };
    const TensorId size = integers({shape[0], grown(shape[1], options.filterHeight, options.strideHeight),
                                    grown(shape[2], options.filterWidth, options.strideWidth), depth});
    const TensorId weights = addWeights(x, {depth, options.filterHeight, options.filterWidth, shape[3]}, 0, true);
    return apply(OpCode::TransposeConv, {size, weights, x, addBias(x, weights, 0)}, options);
}

TensorId ModelBuilder::dense(TensorId x, int depth, FusedActivation activation, bool flatten)
{
    const Shape& shape = (*this)[x].shape;
    const int width = flatten && shape.size() > 1 ? static_cast<int>(elementsOf(shape) / shape.front()) : shape.back();
    const TensorId weights = addWeights(x, {depth, width}, 0, false);
    return apply(OpCode::FullyConnected, {x, weights, addBias(x, weights, 0)},
                 {.activation = activation, .keepDims = !flatten});
}

TensorId ModelBuilder::maxPool(TensorId x, const WindowSpec& window)
{
    return apply(OpCode::MaxPool2D, {x}, optionsOf(window));
}

TensorId ModelBuilder::averagePool(TensorId x, const WindowSpec& window)
{
    return apply(OpCode::AveragePool2D, {x}, optionsOf(window));
}

TensorId ModelBuilder::lstm(TensorId x, int cells, const Options& options)
{
    const Shape shape = (*this)[x].shape;
    const Shape stateShape = {shape[options.timeMajor ? 1 : 0], cells};
    const Quantisation hidden = {{1.0F / 128}, {draw(-4, 4)}};
    Operator op{OpCode::UnidirectionalSequenceLstm, std::vector(lstm::inputs, none<TensorId>), {}, options};
    op.options.activation = FusedActivation::Tanh;
    op.inputs[0] = x;
    op.inputs[lstm::hiddenState] =
        addTensor({"hidden_state", stateShape, DataType::Int8, hidden, nullptr, true}, {0, 0.6F});
    op.inputs[lstm::cellState] =
        addTensor({"cell_state", stateShape, DataType::Int16, {{1.0F / 4096}, {0}}, nullptr, true}, {});
    for (int gate = 0; gate < lstm::gates; ++gate) {
        op.inputs[lstm::firstWeights + gate] = addWeights(x, {cells, shape[2]}, 0, false);
        op.inputs[lstm::firstRecurrentWeights + gate] =
            addWeights(op.inputs[lstm::hiddenState], {cells, cells}, 0, false);
        op.inputs[lstm::firstBias + gate] = addBias(x, op.inputs[lstm::firstWeights + gate], 0);
        op.intermediates.push_back(addTensor({"gate_intermediate", {0}}, {}));
    }
    op.intermediates.push_back(addTensor({"hidden_intermediate", {0}, DataType::Int8, hidden}, {}));
    return applyAs(std::move(op),
                   {.shape = {shape[0], shape[1], cells}, .type = DataType::Int8, .quantisation = hidden});
}

TensorId ModelBuilder::add(TensorId a, TensorId b, FusedActivation activation)
{
    return apply(OpCode::Add, {a, b}, {.activation = activation});
}

TensorId ModelBuilder::mul(TensorId a, TensorId b, FusedActivation activation)
{
    return apply(OpCode::Mul, {a, b}, {.activation = activation});
}

TensorId ModelBuilder::softmax(TensorId x)
{
    return apply(OpCode::Softmax, {x}, {.beta = 1});
}

TensorId ModelBuilder::mean(TensorId x, const std::vector<int>& axes, bool keepDims)
{
    return apply(OpCode::Mean, {x, integers(axes)}, {.keepDims = keepDims});
}

TensorId ModelBuilder::convert(TensorId x, DataType type)
{
    return applyAs({type == DataType::Float32 ? OpCode::Dequantize : OpCode::Quantize, {x}},
                   {.shape = (*this)[x].shape, .type = type, .quantisation = quantisationFor(m_signals[x], type)});
}

TensorId ModelBuilder::reshape(TensorId x, const Shape& shape)
{
    const TensorId result = apply(OpCode::Reshape, {x, integers(shape)});
    (*this)[result].shape = shape;
    return result;
}

TensorId ModelBuilder::transpose(TensorId x, const std::vector<int>& order)
{
    return apply(OpCode::Transpose, {x, integers(order)});
}

TensorId ModelBuilder::pad(TensorId x, const std::vector<int>& amounts)
{
    return apply(OpCode::Pad, {x, integers(amounts, Shape{static_cast<int>(amounts.size() / 2), 2})});
}

TensorId ModelBuilder::concat(std::vector<TensorId> parts, int axis)
{
    const Quantisation common = (*this)[parts.front()].quantisation;
    for (TensorId& part : parts) {
        if ((*this)[part].quantisation != common) {
            part = convert(part, (*this)[part].type);
            (*this)[part].quantisation = common;
        }
    }
    return apply(OpCode::Concatenation, std::move(parts), {.axis = axis});
}

std::vector<TensorId> ModelBuilder::split(TensorId x, int parts, int axis)
{
    return applyMany(OpCode::Split, {integers({axis}, Shape()), x}, parts);
}

} // namespace weir
