#include "lower/tflite/tabulate.h"

#include "reference/interpreter.h"

#include <algorithm>
#include <numeric>

namespace weir::lower::tflite {

std::optional<Blob> evaluate(const Model& model, const std::vector<Operator>& operators, TensorId source,
                             const Blob& bytes)
{
    Model small;
    std::map<TensorId, TensorId> copies;
    std::map<TensorId, Blob> values;
    const auto copyOf = [&](TensorId id) {
        const auto [copy, isNew] = copies.emplace(id, static_cast<TensorId>(small.tensors.count()));
        if (const Tensor& tensor = model.tensors[id]; isNew) {
            const bool isScalar = tensor.isConstant() && id != source;
            const int count = isScalar ? 1 : static_cast<int>(8 * bytes.size() / bitsOf(model.tensors[source].type));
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

std::shared_ptr<const ByteMap> tabulate(const Model& model, const std::vector<Operator>& operators, TensorId source)
{
    Blob bytes(256);
    std::iota(bytes.begin(), bytes.end(), 0);
    auto map = std::make_shared<ByteMap>();
    if (const auto results = evaluate(model, operators, source, bytes)) {
        std::ranges::copy(*results, map->begin());
        return map;
    }
    // The reference may refuse a single input, to divide by zero. No working model gives it that one.
    int refusals = 0;
    for (const std::uint8_t byte : bytes) {
        const auto result = evaluate(model, operators, source, {byte});
        if (!result && ++refusals > 1) {
            return nullptr;
        }
        (*map)[byte] = result ? result->front() : 0;
    }
    return map;
}

} // namespace weir::lower::tflite
