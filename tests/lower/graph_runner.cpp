#include "lower/graph_runner.h"

#include "base/invariant.h"
#include "reference/curves.h"
#include "reference/interpreter.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace weir::test {
namespace {

using namespace graph;
using program::ElementType;
using program::KernelKind;
using Memory = IdVector<ValueId, Blob>;

DataType dataTypeOf(ElementType type)
{
    constexpr std::array types{DataType::UInt8, DataType::Int8, DataType::UInt16, DataType::Int16, DataType::Int32};
    return types[static_cast<int>(type)];
}

/// The elements of a view, less its zero point.
class Elements {
public:
    Elements(const Memory& memory, const View& view) : m_size(view.size)
    {
        Blob bytes;
        for (int pixel = 0; exists(view.value) && pixel < m_size.height * m_size.width; ++pixel) {
            const auto* run = &memory[view.value][view.offset + pixel / m_size.width * view.strideY +
                                                  pixel % m_size.width * view.strideX];
            bytes.insert(bytes.end(), run, run + m_size.depth * program::bytesOf(view.type));
        }
        for (const std::int64_t value :
             integersOf(bytes, dataTypeOf(view.type), std::ssize(bytes) / program::bytesOf(view.type))) {
            m_values.push_back(static_cast<std::int32_t>(value - view.zeroPoint));
        }
    }

    [[nodiscard]] const std::int32_t* pixel(int y, int x) const
    {
        return &m_values[(y * m_size.width + x) * m_size.depth];
    }
    [[nodiscard]] std::int64_t broadcast(int y, int x, int c) const
    {
        return pixel(y % m_size.height, x % m_size.width)[c % m_size.depth];
    }

private:
    Extent m_size;
    std::vector<std::int32_t> m_values;
};

std::int64_t scaled(std::int64_t value, program::Scale scale, program::Rounding rounding)
{
    const reference::Multiplier multiplier{scale.multiplier, scale.shift};
    return rounding == program::Rounding::Natural ? reference::scaleNatural(value, multiplier)
                                                  : reference::scaleDouble(value, multiplier);
}

std::int64_t combined(const Compute& kernel, std::int64_t a, std::int64_t b)
{
    const program::Arithmetic& arithmetic = kernel.arithmetic;
    const auto out = [&](std::int64_t value) { return scaled(value, arithmetic.outputScale, arithmetic.rounding); };
    const auto operand = [&](std::int64_t value, program::OperandScaling own) {
        const int headroom = kernel.input().type == ElementType::Int16 ? 15 : 20;
        const program::Scale scale{arithmetic.scaleA.multiplier, arithmetic.scaleA.shift + headroom};
        return arithmetic.operandScaling == program::OperandScaling::Factors ? value * scale.multiplier
               : arithmetic.operandScaling == own ? scaled(value << headroom, scale, program::Rounding::Double)
                                                  : value << (headroom - 1);
    };
    switch (arithmetic.kind) {
    case KernelKind::Mul: return out(a * b);
    case KernelKind::Add:
        return out(operand(a, program::OperandScaling::ScaleA) + operand(b, program::OperandScaling::ScaleB));
    case KernelKind::Sub:
        return out(operand(a, program::OperandScaling::ScaleA) - operand(b, program::OperandScaling::ScaleB));
    case KernelKind::Min: return std::min(a, b);
    case KernelKind::Max: return std::max(a, b);
    case KernelKind::LeakyRelu: return a >= 0 ? a : out(a);
    case KernelKind::Abs: return out(std::abs(a));
    case KernelKind::Clz:
        ensure(a > 0, "CLZ is of a positive number");
        return std::countl_zero(static_cast<std::uint32_t>(a));
    case KernelKind::ShiftLeft: ensure(a >= 0 && a << b < std::int64_t{1} << 31, "SHL stays in range"); return a << b;
    default:
        ensure(a >= 0, "SHR is of a number that is not negative");
        return scaled(a, {1, static_cast<int>(b)}, arithmetic.rounding);
    }
}

/// The input pixels under one window, by tap. Padding and inserted zeros are null.
std::vector<const std::int32_t*> tapsAt(const Compute& kernel, const Elements& input, int y, int x)
{
    const program::Window& window = kernel.window;
    const int factor = window.upscale == program::Upscale::None ? 1 : 2;
    const Range rows{0, window.y.inputSize(kernel.output.size.height)};
    const Range columns{0, window.x.inputSize(kernel.output.size.width)};
    std::vector<const std::int32_t*> taps;
    for (int tap = 0; tap < window.y.taps * window.x.taps; ++tap) {
        const int row = y * window.y.stride + tap / window.x.taps * window.y.dilation - window.y.padBefore;
        const int column = x * window.x.stride + tap % window.x.taps * window.x.dilation - window.x.padBefore;
        const bool isInserted = window.upscale == program::Upscale::Zeros && (row % 2 != 0 || column % 2 != 0);
        const bool isStored = rows.contains(row) && columns.contains(column) && !isInserted;
        taps.push_back(isStored ? input.pixel(row / factor, column / factor) : nullptr);
    }
    return taps;
}

std::int64_t windowed(const Compute& kernel, const std::vector<const std::int32_t*>& taps, int channel)
{
    const program::Arithmetic& arithmetic = kernel.arithmetic;
    const int depth = program::sumsOverDepth(arithmetic.kind) ? kernel.input().size.depth : 1;
    const int first = program::sumsOverDepth(arithmetic.kind) ? 0 : channel;
    std::int64_t sum = 0;
    std::int64_t count = 0;
    std::int64_t most = INT32_MIN;
    for (std::size_t tap = 0; tap < taps.size(); ++tap) {
        const std::int16_t* weights =
            kernel.filter ? &kernel.filter->values[(channel * taps.size() + tap) * depth] : nullptr;
        for (int i = 0; taps[tap] && i < depth; ++i) {
            sum += std::int64_t{taps[tap][first + i]} * (weights ? weights[i] : 1);
        }
        count += taps[tap] ? 1 : 0;
        most = taps[tap] ? std::max<std::int64_t>(most, taps[tap][first]) : most;
    }
    if (arithmetic.kind == KernelKind::MaxPool) {
        return most;
    }
    ensure(std::abs(sum) <= std::int64_t{1} << (arithmetic.wideAccumulators ? 39 : 31), "a sum fits its accumulator");
    if (kernel.filter) {
        return scaled(sum + kernel.records[channel].bias, kernel.records[channel].scale, arithmetic.rounding);
    }
    return kernel.window.isPadded() ? (sum + (sum < 0 ? -count : count) / 2) / count
                                    : scaled(sum, arithmetic.outputScale, arithmetic.rounding);
}

std::int64_t activated(const Compute& kernel, std::int64_t value)
{
    const program::Activation& activation = kernel.arithmetic.activation;
    const int bytes = program::bytesOf(kernel.output.type);
    if (bytes == 4 && !activation.clipsAsInt8) {
        return rangeOf(DataType::Int32).clamp(value);
    }
    if (activation.function == program::ActivationFunction::Tanh ||
        activation.function == program::ActivationFunction::Sigmoid) {
        value = activation.function == program::ActivationFunction::Tanh ? reference::tanhCurve(value)
                                                                         : reference::sigmoidCurve(value);
    }
    value = ValueRange{activation.minimum, activation.maximum}.clamp(value + kernel.output.zeroPoint);
    if (!kernel.table) {
        return value;
    }
    const std::int64_t index = value - activation.minimum;
    if (bytes == 2) {
        const auto piece = integersOf(BlobView(*kernel.table).subspan(index / 128 * 4), DataType::Int16, 2);
        return piece[0] + ((piece[1] * (index % 128) + 64) >> 7);
    }
    std::memcpy(&value, &(*kernel.table)[index * bytes], bytes);
    return value;
}

void runKernel(Memory& memory, const Compute& kernel)
{
    const Elements input(memory, kernel.input());
    const View secondView = kernel.inputs.size() > 1 ? kernel.inputs[1] : View{};
    const Elements second(memory, secondView);
    const program::Arithmetic& arithmetic = kernel.arithmetic;
    const View& output = kernel.output;
    const int bytes = program::bytesOf(output.type);
    const auto elementwise = [&](int y, int x, int c) {
        const std::int64_t a = input.pixel(y, x)[c];
        const std::int64_t b =
            exists(secondView.value) ? second.broadcast(y, x, c) : arithmetic.scalar.value_or(0) - secondView.zeroPoint;
        return arithmetic.reversesOperands ? combined(kernel, b, a) : combined(kernel, a, b);
    };
    for (int y = 0; y < output.size.height; ++y) {
        for (int x = 0; x < output.size.width; ++x) {
            const auto taps = tapsAt(kernel, input, y, x);
            for (int c = 0; c < output.size.depth; ++c) {
                const std::int64_t result = activated(
                    kernel, program::isElementwise(arithmetic.kind) ? elementwise(y, x, c) : windowed(kernel, taps, c));
                std::memcpy(&memory[output.value][output.offset + y * output.strideY + x * output.strideX + c * bytes],
                            &result, bytes);
            }
        }
    }
}

class GraphRun {
public:
    GraphRun(const Model& model, const Graph& graph) : m_model(model), m_graph(graph), m_cpu(model)
    {
        for (const ValueId id : graph.values.ids()) {
            const Value& value = graph.values[id];
            m_memory.push_back(value.constant  ? *value.constant
                               : value.isState ? reference::resetValueOf(model.tensors[value.exposedAs])
                                               : Blob(value.bytes, 0xA5));
            m_places[value.exposedAs] = id;
        }
    }

    Values invoke(const Values& inputs)
    {
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            store(m_model.inputs[i], inputs[i]);
        }
        for (const Operation& operation : m_graph.operations) {
            // The reference kernels run what a call calls.
            if (operation.subgraph > 0 || operation.operators.empty()) {
                continue;
            }
            if (const auto* kernel = std::get_if<Compute>(&operation.work)) {
                runKernel(m_memory, *kernel);
            } else if (const auto* copy = std::get_if<Copy>(&operation.work)) {
                m_memory[copy->destination] = m_memory[copy->source];
            } else {
                runOnCpu(m_model.operators[operation.operators.front()]);
            }
        }
        Values outputs;
        for (const TensorId id : m_model.outputs) {
            outputs.emplace_back(load(id).begin(), load(id).end());
        }
        return outputs;
    }

private:
    [[nodiscard]] BlobView load(TensorId id) const
    {
        if (!exists(id) || m_model.tensors[id].bytes() == 0) {
            return {};
        }
        const SharedBlob constant = m_graph.folded.contains(id) ? m_graph.folded.at(id) : m_model.tensors[id].data;
        return constant ? *constant : m_memory[m_places.at(id)];
    }

    void store(TensorId id, const Blob& bytes)
    {
        if (!bytes.empty()) {
            m_memory[m_places.at(id)] = bytes;
        }
    }

    void runOnCpu(const Operator& op)
    {
        std::vector<BlobView> inputs(op.inputs.size());
        std::ranges::transform(op.inputs, inputs.begin(), [&](TensorId id) { return load(id); });
        const reference::Effects effects = m_cpu.step(op, inputs).value();
        for (std::size_t i = 0; i < op.outputs.size(); ++i) {
            store(op.outputs[i], effects.outputs[i]);
        }
        for (const auto& [id, bytes] : effects.variables) {
            store(id, bytes);
        }
    }

    const Model& m_model;
    const Graph& m_graph;
    reference::Interpreter m_cpu;
    Memory m_memory;
    std::map<TensorId, ValueId> m_places;
};

} // namespace

std::vector<Values> runGraph(const Model& model, const Graph& graph, const std::vector<Values>& inferences)
{
    GraphRun run(model, graph);
    std::vector<Values> outputs;
    outputs.reserve(inferences.size());
    for (const Values& inputs : inferences) {
        outputs.push_back(run.invoke(inputs));
    }
    return outputs;
}

} // namespace weir::test
