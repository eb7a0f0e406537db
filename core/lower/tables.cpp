#include "lower/tables.h"

#include "reference/interpreter.h"

#include <algorithm>
#include <numeric>

namespace weir::lower {
namespace {

int storedValueOf(int byte, program::ElementType type)
{
    return type == program::ElementType::Int8 ? static_cast<std::int8_t>(byte) : byte;
}

} // namespace

std::optional<Blob> evaluate(const Model& graph, const std::vector<Operator>& operators, TensorId source,
                             const Blob& bytes)
{
    Model small;
    std::map<TensorId, TensorId> copies;
    std::map<TensorId, Blob> values;
    const auto copyOf = [&](TensorId id) {
        const auto [copy, isNew] = copies.emplace(id, static_cast<TensorId>(small.tensors.count()));
        if (const Tensor& tensor = graph.tensors[id]; isNew) {
            const bool isScalar = tensor.isConstant() && id != source;
            const int count = isScalar ? 1 : static_cast<int>(8 * bytes.size() / bitsOf(graph.tensors[source].type));
            small.tensors.add({.shape = {count}, .type = tensor.type, .quantisation = tensor.quantisation});
            if (isScalar) {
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

std::shared_ptr<const ByteMap> tabulate(const Model& graph, const std::vector<Operator>& operators, TensorId source)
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
    const program::Activation& activation = kernel.arithmetic.activation;
    const program::ElementType type = kernel.output.type;
    ByteMap map;
    for (int byte = 0; byte < 256; ++byte) {
        const int clamped = std::clamp(storedValueOf(byte, type), activation.minimum, activation.maximum);
        map[byte] = kernel.table ? (*kernel.table)[clamped - limitsOf(type).lowest] : clamped;
    }
    return map;
}

std::optional<ValueRange> clampLike(const ByteMap& map, program::ElementType type)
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
    kernel.arithmetic.activation = {clamp ? program::ActivationFunction::None : program::ActivationFunction::Table,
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
