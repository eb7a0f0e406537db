#include "lower/tosa/network.h"
#include "reference/tosa/pointwise.h"

#include <algorithm>

// Interval arithmetic. It shows which 32-bit operations cannot overflow, and so need no expansion.
namespace weir::lower::tosa {
namespace {

using Ranges = IdVector<TensorId, ValueRange>;

ValueRange hullOf(const std::vector<std::int64_t>& values)
{
    const auto [lowest, highest] = std::ranges::minmax(values);
    return {lowest, highest};
}

ValueRange rescaledRange(const Network& network, const Node& node, ValueRange input)
{
    const auto valuesAt = [&](int position) { return integersOf(network.tensor(node.inputs[position])); };
    const std::vector<std::int64_t> multipliers = valuesAt(1);
    const std::vector<std::int64_t> shifts = valuesAt(2);
    const std::int64_t zeroPoint = valuesAt(3).front();
    std::vector<std::int64_t> ends;
    for (std::size_t i = 0; i < shifts.size(); ++i) {
        for (const std::int64_t end : {input.lowest, input.highest}) {
            ends.push_back(reference::tosa::applyScale(end - zeroPoint, multipliers[i], static_cast<int>(shifts[i]),
                                                       node.attributes.roundsTwice));
        }
    }
    return hullOf(ends);
}

/// For a node with an int32 result. Nothing if no more is known than that.
std::optional<ValueRange> exactRangeOf(const Network& network, const Node& node, const Ranges& ranges)
{
    const ValueRange a = ranges[node.data().front()];
    const ValueRange b = ranges[node.data().back()];
    switch (node.op) {
    case Op::Rescale: return rescaledRange(network, node, a);
    case Op::Add: return ValueRange{a.lowest + b.lowest, a.highest + b.highest};
    case Op::Sub: return ValueRange{a.lowest - b.highest, a.highest - b.lowest};
    case Op::Maximum: return ValueRange{std::max(a.lowest, b.lowest), std::max(a.highest, b.highest)};
    case Op::Minimum: return ValueRange{std::min(a.lowest, b.lowest), std::min(a.highest, b.highest)};
    case Op::Abs: return ValueRange{0, std::max(-a.lowest, a.highest)};
    case Op::ArgMax: return ValueRange{0, network.tensor(node.inputs[0]).shape[node.attributes.axis] - 1};
    case Op::Table: return ValueRange{INT16_MIN * 128, INT16_MAX * 128};
    // With a shift, a product only comes nearer to 0.
    case Op::Mul:
        return hullOf({0, a.lowest * b.lowest, a.lowest * b.highest, a.highest * b.lowest, a.highest * b.highest});
    case Op::ReduceSum: {
        const int count = network.tensor(node.inputs[0]).shape[node.attributes.axis];
        return ValueRange{a.lowest * count, a.highest * count};
    }
    case Op::Cast:
    case Op::Identity:
    case Op::ReduceMax:
    case Op::ReduceMin:
    case Op::Reshape:
    case Op::Slice:
    case Op::Transpose: return a;
    default: return std::nullopt;
    }
}

} // namespace

IdVector<TensorId, ValueRange> valueRangesOf(const Network& network)
{
    Ranges ranges;
    for (const Tensor& tensor : network.model.tensors) {
        ranges.push_back(isInteger(tensor.type) ? weir::tosa::valuesOf(tensor.type) : ValueRange());
    }
    IdVector<TensorId, bool> isScanned(ranges.size());
    for (const Node& node : network.nodes) {
        if (network.tensor(node.output()).type != DataType::Int32) {
            continue;
        }
        for (const TensorId id : node.data()) {
            if (isPointwise(node.op) && network.tensor(id).isConstant() && !isScanned[id]) {
                isScanned[id] = true;
                ranges[id] = hullOf(integersOf(network.tensor(id)));
            }
        }
        ValueRange& range = ranges[node.output()];
        const ValueRange exact = exactRangeOf(network, node, ranges).value_or(range);
        range = exact.lowest >= range.lowest && exact.highest <= range.highest ? exact : range;
    }
    return ranges;
}

} // namespace weir::lower::tosa
