#include "model/shapes.h"
#include "reference/tflite/kernels.h"
#include "reference/tflite/remap.h"

#include <algorithm>
#include <numeric>

namespace weir::reference {
namespace {

/// The input with its reduced axes last, so that each output element has one row.
Blob reductionRows(const Operands& op)
{
    const std::vector<bool> reduced = reducedAxes(op);
    require(op.input(0).elements() > 0, "it reduces an empty tensor");
    std::vector<int> order(reduced.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_partition(order.begin(), order.end(), [&](int axis) { return !reduced[axis]; });
    return transposed(op.bytes(0), op.shape(0), op.input(0).type, order);
}

Integers integerRows(const Operands& op)
{
    if (!isInteger(op.input(0).type)) {
        refuseTypes(op);
    }
    return integersOf(reductionRows(op), op.input(0).type, op.input(0).elements());
}

template <typename T, typename Reduce>
auto reduceRows(const Operands& op, const std::vector<T>& values, const Reduce& reduce)
{
    const std::size_t length = values.size() / op.output().elements();
    std::vector<decltype(reduce(std::span<const T>()))> result;
    for (std::size_t first = 0; first < values.size(); first += length) {
        result.push_back(reduce(std::span(values).subspan(first, length)));
    }
    return result;
}

/// Sums and products are taken as `Total`, which lets integers wrap.
template <typename Total, typename T>
T reducePlain(OpCode code, std::span<const T> row)
{
    switch (code) {
    case OpCode::ReduceAny:
    case OpCode::ReduceMax: return *std::max_element(row.begin(), row.end());
    case OpCode::ReduceAll:
    case OpCode::ReduceMin: return *std::min_element(row.begin(), row.end());
    case OpCode::ReduceProd:
        return static_cast<T>(std::accumulate(row.begin(), row.end(), Total{1}, std::multiplies<Total>()));
    default:
        const auto sum = static_cast<T>(std::accumulate(row.begin(), row.end(), Total{0}, std::plus<Total>()));
        return code == OpCode::Mean ? sum / static_cast<T>(row.size()) : sum;
    }
}

Blob sumQuantised(const Operands& op)
{
    const Tensor& input = op.input(0);
    const Tensor& output = op.output();
    if (op.code() == OpCode::ReduceProd) {
        refuseTypes(op);
    }
    const Integers values = integerRows(op);
    const std::int64_t count = input.elements() / output.elements();
    const Multiplier forSum = quantiseMultiplier(double{input.scale()} / output.scale());
    const Multiplier forMean = meanMultiplier(forSum, count);
    const auto reduce = [&](std::span<const std::int64_t> row) {
        const std::int64_t sum = std::accumulate(row.begin(), row.end(), -count * input.zeroPoint());
        // TensorFlow Lite's reference kernel for an int8 SUM is wrong. Its default one rounds once.
        const std::int64_t scaled = op.code() == OpCode::Mean ? scaleDouble(sum, forMean) : scaleNatural(sum, forSum);
        return rangeOf(output.type).clamp(output.zeroPoint() + scaled);
    };
    return bytesOf(reduceRows(op, values, reduce), output.type);
}

} // namespace

Blob runReduction(const Operands& op)
{
    const OpCode code = op.code();
    const Tensor& output = op.output();
    if (output.type == DataType::Float32) {
        return bytesOf(reduceRows(op, floatsOf(reductionRows(op)),
                                  [&](std::span<const float> row) { return reducePlain<float>(code, row); }));
    }
    const bool isArithmetic = code == OpCode::Mean || code == OpCode::Sum || code == OpCode::ReduceProd;
    if (isArithmetic && isQuantised(op.input(0)) && isQuantised(output)) {
        return sumQuantised(op);
    }
    const auto reduce = [&](std::span<const std::int64_t> row) { return reducePlain<std::uint64_t>(code, row); };
    return bytesOf(reduceRows(op, integerRows(op), reduce), output.type);
}

Blob runSearch(const Operands& op)
{
    const auto firstBest = [&](auto row) -> std::int64_t {
        return (op.code() == OpCode::ArgMax ? std::max_element(row.begin(), row.end())
                                            : std::min_element(row.begin(), row.end())) -
               row.begin();
    };
    const bool isFloat = op.input(0).type == DataType::Float32;
    return bytesOf(isFloat ? reduceRows(op, floatsOf(reductionRows(op)), firstBest)
                           : reduceRows(op, integerRows(op), firstBest),
                   op.output().type);
}

} // namespace weir::reference
