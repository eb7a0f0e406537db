#include "lower/tables.h"

#include "reference/interpreter.h"

#include <algorithm>
#include <numeric>

namespace weir::lower {
namespace {

/// Keeps the search from each operator short, and so lowering linear.
constexpr std::size_t longestFunction = 24;

bool holdsOneValue(const Tensor& tensor)
{
    const int bytes = bitsOf(tensor.type) / 8;
    return bytes > 0 && tensor.elements() > 0 &&
           std::equal(tensor.data->begin() + bytes, tensor.data->begin() + tensor.bytes(), tensor.data->begin());
}

bool holdsBytes(const Tensor& tensor)
{
    return tensor.type == DataType::Int8 || tensor.type == DataType::UInt8 || tensor.type == DataType::Bool;
}

int storedValueOf(int byte, isa::ElementType type)
{
    return type == isa::ElementType::Int8 ? static_cast<std::int8_t>(byte) : byte;
}

std::optional<Blob> evaluate(const Subgraph& graph, const std::vector<Operator>& operators, TensorId source,
                             const Blob& bytes)
{
    Subgraph small;
    std::map<TensorId, TensorId> copies;
    std::map<TensorId, Blob> values;
    const auto copyOf = [&](TensorId id) {
        const auto [copy, isNew] = copies.emplace(id, static_cast<TensorId>(small.tensors.count()));
        if (const Tensor& tensor = graph.tensors[id]; isNew) {
            const int count = tensor.isConstant() ? 1 : static_cast<int>(bytes.size());
            small.tensors.add({.shape = {count}, .type = tensor.type, .quantisation = tensor.quantisation});
            if (tensor.isConstant()) {
                values[copy->second].assign(tensor.data->begin(), tensor.data->begin() + bitsOf(tensor.type) / 8);
            }
        }
        return copy->second;
    };
    const TensorId first = copyOf(source);
    values[first] = bytes;
    for (Operator op : operators) {
        std::vector<BlobView> inputs;
        for (TensorId& input : op.inputs) {
            input = copyOf(input);
            inputs.emplace_back(values[input]);
        }
        op.outputs[0] = copyOf(op.outputs[0]);
        auto outputs = reference::runOperator(small, op, inputs);
        if (!outputs) {
            return std::nullopt;
        }
        values[op.outputs[0]] = std::move(outputs->front());
    }
    return values[copyOf(operators.back().outputs[0])];
}

} // namespace

FunctionFinder::FunctionFinder(const Subgraph& graph, const Request& request)
    : m_graph(graph), m_request(request), m_producers(graph.tensors.size(), none<OperatorId>)
{
    for (const OperatorId id : graph.operators.ids()) {
        for (const TensorId output : graph.operators[id].outputs) {
            m_producers[output] = id;
        }
    }
}

bool FunctionFinder::isPointwise(OperatorId id) const
{
    const Operator& op = m_graph.operators[id];
    const Rule* rule = ruleFor(op.code);
    if (!rule || !rule->isPointwise || op.outputs.size() != 1 || userReason(op, id, m_request)) {
        return false;
    }
    const Tensor& output = m_graph.tensors[op.outputs[0]];
    const auto suits = [&](TensorId operand) {
        if (!exists(operand)) {
            return false;
        }
        const Tensor& tensor = m_graph.tensors[operand];
        return !tensor.isOpaque && !tensor.isVariable && tensor.quantisation.scales.size() <= 1 &&
               (tensor.isConstant() ? holdsOneValue(tensor) : tensor.elements() == output.elements());
    };
    return output.elements() > 0 && suits(op.outputs[0]) && std::ranges::all_of(op.inputs, suits);
}

std::optional<ByteFunction> FunctionFinder::endingIn(OperatorId id) const
{
    if (!isPointwise(id) || !holdsBytes(m_graph.tensors[m_graph.operators[id].outputs[0]])) {
        return std::nullopt;
    }
    // Grows backwards, latest operator first, until all that it reads is one 8-bit tensor.
    ByteFunction function;
    std::set<std::pair<OperatorId, TensorId>> read;
    for (OperatorId next = id; function.operators.size() < longestFunction;) {
        function.operators.push_back(next);
        for (const TensorId input : m_graph.operators[next].inputs) {
            if (!m_graph.tensors[input].isConstant()) {
                read.emplace(m_producers[input], input);
            }
        }
        if (read.size() == 1 && holdsBytes(m_graph.tensors[read.begin()->second])) {
            std::vector<Operator> operators;
            for (const OperatorId each : function.operators) {
                operators.insert(operators.begin(), m_graph.operators[each]);
            }
            function.source = read.begin()->second;
            function.map = tabulate(m_graph, operators, function.source);
            return function.map ? std::optional(function) : std::nullopt;
        }
        next = read.empty() ? none<OperatorId> : read.extract(std::prev(read.end())).value().first;
        if (!exists(next) || !isPointwise(next)) {
            break;
        }
    }
    return std::nullopt;
}

std::shared_ptr<const ByteMap> tabulate(const Subgraph& graph, const std::vector<Operator>& operators, TensorId source)
{
    Blob bytes(256);
    std::iota(bytes.begin(), bytes.end(), 0);
    auto map = std::make_shared<ByteMap>();
    if (const auto results = evaluate(graph, operators, source, bytes)) {
        std::ranges::copy(*results, map->begin());
        return map;
    }
    // The reference may refuse a single input, to divide by zero. No working model gives it that one.
    int refusals = 0;
    for (const std::uint8_t byte : bytes) {
        const auto result = evaluate(graph, operators, source, {byte});
        if (!result && ++refusals > 1) {
            return nullptr;
        }
        (*map)[byte] = result ? result->front() : 0;
    }
    return map;
}

ByteMap outputMapOf(const Compute& kernel)
{
    const isa::Activation& activation = kernel.arithmetic.activation;
    const isa::ElementType type = kernel.output.type;
    ByteMap map;
    for (int byte = 0; byte < 256; ++byte) {
        const int clamped = std::clamp(storedValueOf(byte, type), activation.minimum, activation.maximum);
        map[byte] = kernel.table ? (*kernel.table)[clamped - limitsOf(type).lowest] : clamped;
    }
    return map;
}

std::optional<ValueRange> clampLike(const ByteMap& map, isa::ElementType type)
{
    const auto mapped = [&](std::int64_t value) { return storedValueOf(map[static_cast<std::uint8_t>(value)], type); };
    const ValueRange whole = limitsOf(type);
    const ValueRange clamp{mapped(whole.lowest), mapped(whole.highest)};
    for (std::int64_t value = whole.lowest; value <= whole.highest; ++value) {
        if (clamp.lowest > clamp.highest || mapped(value) != clamp.clamp(value)) {
            return std::nullopt;
        }
    }
    return clamp;
}

void setOutputMap(Compute& kernel, const ByteMap& map)
{
    const ValueRange whole = limitsOf(kernel.output.type);
    const auto clamp = clampLike(map, kernel.output.type);
    kernel.arithmetic.activation = {clamp ? isa::ActivationFunction::None : isa::ActivationFunction::Table,
                                    static_cast<int>(clamp.value_or(whole).lowest),
                                    static_cast<int>(clamp.value_or(whole).highest)};
    Blob table(map.begin(), map.end());
    std::rotate(table.begin(), table.begin() - whole.lowest, table.end());
    kernel.table = clamp ? nullptr : share(std::move(table));
}

ByteMap composed(const ByteMap& first, const ByteMap& then)
{
    ByteMap map;
    std::ranges::transform(first, map.begin(), [&](std::uint8_t byte) { return then[byte]; });
    return map;
}

SharedBlob interpolatingTable(const reference::Knots& knots)
{
    std::vector<std::int64_t> entries;
    for (std::size_t i = 0; i + 1 < knots.size(); ++i) {
        entries.insert(entries.end(), {knots[i], knots[i + 1] - knots[i]});
    }
    return share(bytesOf(entries, DataType::Int16));
}

bool hasGentleSlopes(const reference::Knots& knots)
{
    return std::ranges::adjacent_find(knots, [](int a, int b) { return b - a > 32767 || b - a < -32768; }) ==
           knots.end();
}

} // namespace weir::lower
