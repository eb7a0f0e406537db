#include "verify/data/random_values.h"

#include "model/tosa.h"

#include <algorithm>
#include <cstring>
#include <random>

namespace weir::verify {
namespace {

/// Both ends included, for integers.
struct RandomRange {
    double lowest = 0;
    double highest = 0;
};

RandomRange randomRangeOf(const Tensor& tensor)
{
    if (!isInteger(tensor.type)) {
        return {-1, 1};
    }
    // Wider values would overflow the sums and products of 32-bit operators.
    const ValueRange range = rangeOf(tensor.type);
    return {static_cast<double>(std::max<std::int64_t>(range.lowest, INT16_MIN)),
            static_cast<double>(std::min<std::int64_t>(range.highest, INT16_MAX))};
}

/// What `reader` wants of its input at `position`, if it has a preference.
std::optional<RandomRange> rangeWantedBy(const Model& graph, const Operator& reader, std::size_t position)
{
    const Tensor& tensor = graph.tensors[reader.inputs[position]];
    const auto indicesInto = [&](TensorId table, int axis) {
        const Shape& shape = exists(table) ? graph.tensors[table].shape : tensor.shape;
        const int rank = static_cast<int>(shape.size());
        return RandomRange{0, axis < -rank || axis >= rank ? 0.0 : std::max(1, shape[(axis + rank) % rank]) - 1.0};
    };
    if (reader.tosaLayer) {
        const tosa::Node& node = reader.tosaLayer->main();
        if (node.inputs.size() < 2 || node.inputs[1] != reader.inputs[position]) {
            return std::nullopt;
        }
        switch (node.op) {
        case tosa::Op::Gather:
        case tosa::Op::Scatter: return indicesInto(node.inputs[0], 1);
        case tosa::Op::ArithmeticRightShift:
        case tosa::Op::LogicalLeftShift:
        case tosa::Op::LogicalRightShift: return RandomRange{0, bitsOf(tensor.type) - 1.0};
        case tosa::Op::IntDiv: return RandomRange{1, INT8_MAX};
        default: return std::nullopt;
        }
    }
    if (reader.code == OpCode::Gather && position == 1) {
        return indicesInto(reader.input(0), reader.options.axis);
    }
    if (reader.code == OpCode::EmbeddingLookup && position == 0) {
        return indicesInto(reader.input(1), 0);
    }
    if (reader.code == OpCode::GatherNd && position == 1) {
        return RandomRange{};
    }
    if (reader.code == OpCode::Rsqrt && isInteger(tensor.type)) {
        return RandomRange{static_cast<double>(tensor.zeroPoint()), randomRangeOf(tensor).highest};
    }
    if (reader.code == OpCode::Quantize && tensor.type == DataType::Float32 && reader.outputs.size() == 1) {
        const Tensor& output = graph.tensors[reader.outputs[0]];
        const RandomRange stored = randomRangeOf(output);
        return RandomRange{output.scale() * (stored.lowest - output.zeroPoint()),
                           output.scale() * (stored.highest - output.zeroPoint())};
    }
    return std::nullopt;
}

Blob valuesWithin(const Tensor& tensor, RandomRange range, std::uint64_t seed)
{
    Blob bytes(tensor.bytes());
    const int size = bitsOf(tensor.type) / 8;
    if (size == 0 || !(isInteger(tensor.type) || tensor.type == DataType::Float32)) {
        return bytes;
    }
    // The standard fixes this engine's numbers, but not those of its distributions.
    std::mt19937_64 engine(seed);
    for (std::size_t offset = 0; offset < bytes.size(); offset += size) {
        const double unit = static_cast<double>(engine() >> 11) * 0x1p-53;
        if (tensor.type == DataType::Float32) {
            const auto value = static_cast<float>(range.lowest + unit * (range.highest - range.lowest));
            std::memcpy(&bytes[offset], &value, sizeof value);
        } else {
            const std::int64_t value = static_cast<std::int64_t>(range.lowest) +
                                       static_cast<std::int64_t>(unit * (range.highest - range.lowest + 1));
            std::memcpy(&bytes[offset], &value, size);
        }
    }
    return bytes;
}

} // namespace

Blob randomValues(const Model& graph, TensorId id, std::uint64_t seed)
{
    for (const Operator& op : graph.operators) {
        for (std::size_t position = 0; position < op.inputs.size(); ++position) {
            if (const auto wanted = op.inputs[position] == id ? rangeWantedBy(graph, op, position) : std::nullopt) {
                return valuesWithin(graph.tensors[id], *wanted, seed);
            }
        }
    }
    return valuesWithin(graph.tensors[id], randomRangeOf(graph.tensors[id]), seed);
}

Blob randomValues(const Tensor& tensor, std::uint64_t seed)
{
    const bool mayBeIndices = isInteger(tensor.type) && bitsOf(tensor.type) >= 32;
    return valuesWithin(tensor, mayBeIndices ? RandomRange{} : randomRangeOf(tensor), seed);
}

} // namespace weir::verify
