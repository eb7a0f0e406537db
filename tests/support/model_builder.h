#pragma once

#include "model/model.h"

#include <optional>
#include <random>

namespace weir {

/// The window of a convolution or pool. A width of 0 means the same as the height.
struct WindowSpec {
    int kernel = 1;
    int stride = 1;
    int dilation = 1;
    PaddingMode padding = PaddingMode::Same;
    FusedActivation activation = FusedActivation::None;
    int kernelWidth = 0;
    int strideWidth = 0;
    int dilationWidth = 0;
};

/// States a quantised network in a few lines. The same seed gives the same weights on every platform, and scales are
/// chosen so that random inputs give results that are neither saturated nor flat.
///
///     ModelBuilder net;
///     const TensorId x = net.conv(net.input({1, 32, 32, 3}), 16, {.kernel = 3, .stride = 2});
///     const Model model = net.finish({net.add(x, net.depthwise(x, {.kernel = 3}))});
///
/// To compile the result, pass it through tflite::writeModel() and formats::readModel(). Operands that do not suit
/// their operator are a broken invariant.
class ModelBuilder {
public:
    /// `type` is that of inputs: int8, uint8 or int16.
    explicit ModelBuilder(DataType type = DataType::Int8, std::uint64_t seed = 1) : m_type(type), m_random(seed) {}

    TensorId input(Shape shape, std::optional<DataType> type = {});
    [[nodiscard]] Model finish(std::vector<TensorId> outputs) const;

    TensorId conv(TensorId x, int depth, const WindowSpec& window = {}, int groups = 1);
    TensorId depthwise(TensorId x, const WindowSpec& window = {.kernel = 3}, int multiplier = 1);
    TensorId transposeConv(TensorId x, int depth, const WindowSpec& window);
    /// Takes the last axis, or all but the first if `flatten`.
    TensorId dense(TensorId x, int depth, FusedActivation activation = FusedActivation::None, bool flatten = true);
    TensorId maxPool(TensorId x, const WindowSpec& window);
    TensorId averagePool(TensorId x, const WindowSpec& window);
    /// `x` is int8, of batch, time and features.
    TensorId lstm(TensorId x, int cells, const Options& options = {});

    TensorId add(TensorId a, TensorId b, FusedActivation activation = FusedActivation::None);
    TensorId mul(TensorId a, TensorId b, FusedActivation activation = FusedActivation::None);
    TensorId softmax(TensorId x);
    TensorId mean(TensorId x, const std::vector<int>& axes, bool keepDims = true);
    /// QUANTIZE, or DEQUANTIZE for float32.
    TensorId convert(TensorId x, DataType type);

    TensorId reshape(TensorId x, const Shape& shape);
    TensorId transpose(TensorId x, const std::vector<int>& order);
    /// Before and after, for each axis.
    TensorId pad(TensorId x, const std::vector<int>& amounts);
    /// Parts whose quantisation differs from the first's pass through QUANTIZE.
    TensorId concat(std::vector<TensorId> parts, int axis);
    std::vector<TensorId> split(TensorId x, int parts, int axis);

    /// Any operator with a shape rule. The type and quantisation of its output follow from the operator.
    TensorId apply(OpCode code, std::vector<TensorId> inputs, const Options& options = {});
    std::vector<TensorId> applyMany(OpCode code, std::vector<TensorId> inputs, int outputs,
                                    const Options& options = {});
    /// An operator whose output is stated in full.
    TensorId applyAs(Operator op, Tensor output);
    std::vector<TensorId> applyManyAs(Operator op, const std::vector<Tensor>& outputs);

    /// An int32 constant, by default a list.
    TensorId integers(const std::vector<int>& values, std::optional<Shape> shape = {});
    /// A constant of random values, with the type of `like`.
    TensorId noise(Shape shape, TensorId like);

    /// May be changed. A reference lasts until the next tensor is added.
    [[nodiscard]] Tensor& operator[](TensorId id) { return m_model.tensors[id]; }
    [[nodiscard]] Operator& lastOperator() { return m_model.operators.back(); }

    /// From `lowest` to `highest`, both included.
    [[nodiscard]] std::int64_t draw(std::int64_t lowest, std::int64_t highest);

private:
    /// A guess at a tensor's real values.
    struct Signal {
        float mean = 0;
        float deviation = 1;
    };

    TensorId addTensor(Tensor tensor, Signal signal);
    TensorId addConstant(Tensor tensor, const std::vector<std::int64_t>& values);
    TensorId addWeights(TensorId x, Shape shape, int channelAxis, bool perChannel);
    TensorId addBias(TensorId x, TensorId weights, int channelAxis);
    [[nodiscard]] Signal signalOf(const Operator& op) const;
    [[nodiscard]] Quantisation quantisationFor(Signal signal, DataType type, bool isNonNegative = false);
    [[nodiscard]] Tensor outputOf(const Operator& op);

    DataType m_type;
    std::mt19937_64 m_random;
    Model m_model;
    IdVector<TensorId, Signal> m_signals;
};

} // namespace weir
