#include "support/model_builder.h"

#include "base/invariant.h"
#include "model/shapes.h"

#include <algorithm>
#include <cctype>
#include <cmath>

namespace weir {
namespace {

/// Where the data are among an operator's inputs.
int sourcePosition(OpCode code)
{
    using enum OpCode;
    return code == TransposeConv ? 2 : (code == Split || code == Fill || code == Select || code == SelectV2 ? 1 : 0);
}

bool rescales(OpCode code)
{
    using enum OpCode;
    // clang-format off
    switch (code) {
    case Abs: case Add: case BatchMatmul: case Conv2D: case Cos: case DepthwiseConv2D: case Div: case Elu: case Exp:
    case FullyConnected: case Gelu: case HardSwish: case LeakyRelu: case Log: case Mean: case Mul: case Pow: case Prelu:
    case Quantize: case Relu: case Relu0To1: case Relu6: case ReluN1To1: case Rsqrt: case Sin: case Sqrt: case Square:
    case SquaredDifference: case Sub: case Sum: case TransposeConv:
        return true;
    default:
        return false;
    }
    // clang-format on
}

DataType outputTypeOf(OpCode code, DataType source)
{
    using enum OpCode;
    if (code == ArgMax || code == ArgMin || code == Shape || code == Rank) {
        return DataType::Int32;
    }
    const bool compares = code == Equal || code == NotEqual || code == Less || code == LessEqual || code == Greater ||
                          code == GreaterEqual;
    return compares ? DataType::Bool : source;
}

/// What TensorFlow Lite demands of an output that lies between -1 or 0 and 1.
Quantisation unitQuantisation(DataType type, bool isSigned)
{
    if (type == DataType::Int16) {
        return {{1.0F / 32768}, {0}};
    }
    return {{isSigned ? 1.0F / 128 : 1.0F / 256}, {rangeOf(type).lowest + (isSigned ? 128 : 0)}};
}

bool isNarrowInteger(DataType type)
{
    return type == DataType::Int8 || type == DataType::UInt8 || type == DataType::Int16;
}

std::string layerName(const Operator& op, std::size_t index)
{
    std::string name = op.typeName();
    std::transform(name.begin(), name.end(), name.begin(), [](unsigned char c) { return std::tolower(c); });
    return fmt::format("{}_{}", name, index);
}

} // namespace

std::int64_t ModelBuilder::draw(std::int64_t lowest, std::int64_t highest)
{
    // The standard's distributions differ between libraries.
    return lowest + static_cast<std::int64_t>(m_random() % static_cast<std::uint64_t>(highest - lowest + 1));
}

TensorId ModelBuilder::addTensor(Tensor tensor, Signal signal)
{
    m_signals.add(signal);
    return m_model.tensors.add(std::move(tensor));
}

TensorId ModelBuilder::addConstant(Tensor tensor, const std::vector<std::int64_t>& values)
{
    tensor.name = fmt::format("{}_{}", tensor.name, m_model.tensors.size());
    tensor.data = share(bytesOf(values, tensor.type));
    return addTensor(std::move(tensor), {});
}

Quantisation ModelBuilder::quantisationFor(Signal signal, DataType type, bool isNonNegative)
{
    if (!isNarrowInteger(type)) {
        return {};
    }
    const auto reach = [&] { return signal.deviation * static_cast<float>(draw(250, 350)) / 100; };
    const float lowest = isNonNegative ? 0 : std::min(signal.mean - reach(), 0.0F);
    const float highest = std::max(signal.mean + reach(), signal.deviation);
    if (type == DataType::Int16) {
        return {{std::max(-lowest, highest) / 32767}, {0}};
    }
    const float scale = (highest - lowest) / 255;
    return {{scale}, {rangeOf(type).lowest + std::lround(-lowest / scale)}};
}

ModelBuilder::Signal ModelBuilder::signalOf(const Operator& op) const
{
    using enum OpCode;
    const TensorId source = op.input(sourcePosition(op.code));
    const Signal a = exists(source) ? m_signals[source] : Signal();
    const Signal b = exists(op.input(1)) ? m_signals[op.input(1)] : Signal();
    const auto size = [](Signal signal) {
        return std::sqrt(signal.mean * signal.mean + signal.deviation * signal.deviation);
    };
    const auto rectified = [&](Signal signal) {
        return Signal{std::max(signal.mean, 0.0F) + 0.4F * signal.deviation, 0.7F * signal.deviation};
    };
    const float both = std::sqrt(a.deviation * a.deviation + b.deviation * b.deviation);
    Signal result = a;
    // clang-format off
    switch (op.code) {
    case Conv2D: case DepthwiseConv2D: case FullyConnected: case TransposeConv: result = {0, 1.5F}; break;
    case Add: result = {a.mean + b.mean, both}; break;
    case Sub: result = {a.mean - b.mean, both}; break;
    case Mul: result = {a.mean * b.mean, size(a) * size(b)}; break;
    case BatchMatmul: result = {0, size(a) * size(b) * std::sqrt(static_cast<float>(m_model.tensors[source].shape.back()))}; break;
    case SquaredDifference: case Square: result = {both * both, 1.5F * both * both}; break;
    case Sum: result = {4 * a.mean, 4 * size(a)}; break;
    case Mean: result = {a.mean, a.deviation / 2}; break;
    case Abs: case Elu: case Gelu: case HardSwish: case Relu: case Relu6: result = rectified(a); break;
    case Logistic: case Relu0To1: case Softmax: result = {0.4F, 0.25F}; break;
    case Cos: case ReluN1To1: case Sin: case Tanh: case UnidirectionalSequenceLstm: result = {0, 0.6F}; break;
    case Div: case Exp: case Log: case Pow: case Rsqrt: case Sqrt: result = {1, 2}; break;
    default: break;
    }
    // clang-format on
    result = op.options.activation == FusedActivation::None ? result : rectified(result);
    return {std::clamp(result.mean, -100.0F, 100.0F), std::clamp(result.deviation, 0.01F, 100.0F)};
}

Tensor ModelBuilder::outputOf(const Operator& op)
{
    using enum OpCode;
    const Tensor& source = m_model.tensors[op.inputs[sourcePosition(op.code)]];
    Tensor output{.type = outputTypeOf(op.code, source.type)};
    if (!isNarrowInteger(output.type) || source.quantisation.empty()) {
        return output;
    }
    if (op.code == Logistic || op.code == Softmax || op.code == Tanh) {
        output.quantisation = unitQuantisation(output.type, op.code == Tanh);
    } else if (rescales(op.code)) {
        const FusedActivation activation = op.options.activation;
        const bool isNonNegative = activation == FusedActivation::Relu || activation == FusedActivation::Relu6;
        output.quantisation = quantisationFor(signalOf(op), output.type, isNonNegative);
    } else {
        output.quantisation = source.quantisation;
    }
    return output;
}

TensorId ModelBuilder::input(Shape shape, std::optional<DataType> type)
{
    Tensor tensor{fmt::format("input_{}", m_model.inputs.size()), std::move(shape), type.value_or(m_type)};
    tensor.quantisation = quantisationFor({0, 1}, tensor.type);
    // Test data fill the whole range evenly.
    m_model.inputs.push_back(addTensor(std::move(tensor), {0, 1.7F}));
    return m_model.inputs.back();
}

Model ModelBuilder::finish(std::vector<TensorId> outputs) const
{
    Model model = m_model;
    model.outputs = std::move(outputs);
    return model;
}

TensorId ModelBuilder::integers(const std::vector<int>& values, std::optional<Shape> shape)
{
    return addConstant(
        {"parameters", std::move(shape).value_or(Shape{static_cast<int>(values.size())}), DataType::Int32},
        {values.begin(), values.end()});
}

TensorId ModelBuilder::noise(Shape shape, TensorId like)
{
    Tensor tensor{"constant", std::move(shape), m_model.tensors[like].type};
    tensor.quantisation = quantisationFor({0, 0.6F}, tensor.type);
    const ValueRange range =
        rangeOf(isNarrowInteger(tensor.type) || tensor.type == DataType::Bool ? tensor.type : DataType::Int16);
    std::vector<std::int64_t> values(tensor.elements());
    std::generate(values.begin(), values.end(), [&] { return draw(range.lowest, range.highest); });
    return addConstant(std::move(tensor), values);
}

TensorId ModelBuilder::applyAs(Operator op, Tensor output)
{
    return applyManyAs(std::move(op), {std::move(output)}).front();
}

std::vector<TensorId> ModelBuilder::applyManyAs(Operator op, const std::vector<Tensor>& outputs)
{
    op.outputs.clear();
    for (Tensor output : outputs) {
        output.name = layerName(op, m_model.operators.size());
        op.outputs.push_back(addTensor(std::move(output), signalOf(op)));
    }
    m_model.operators.add(std::move(op));
    return lastOperator().outputs;
}

std::vector<TensorId> ModelBuilder::applyMany(OpCode code, std::vector<TensorId> inputs, int outputs,
                                              const Options& options)
{
    Operator op{code, std::move(inputs), {}, options};
    for (int i = 0; i < outputs; ++i) {
        Tensor output = outputOf(op);
        output.name = layerName(op, m_model.operators.size()) + (outputs > 1 ? fmt::format("_{}", i) : "");
        op.outputs.push_back(addTensor(std::move(output), signalOf(op)));
    }
    const auto shapes = inferShapes({m_model, op});
    if (!shapes || std::ssize(*shapes) != outputs) {
        breakInvariant(fmt::format("{} cannot be built: {}", op.typeName(),
                                   shapes ? "its shape is unknown" : shapes.error().message));
    }
    for (int i = 0; i < outputs; ++i) {
        m_model.tensors[op.outputs[i]].shape = (*shapes)[i];
    }
    m_model.operators.add(std::move(op));
    return lastOperator().outputs;
}

TensorId ModelBuilder::apply(OpCode code, std::vector<TensorId> inputs, const Options& options)
{
    return applyMany(code, std::move(inputs), 1, options).front();
}

} // namespace weir
