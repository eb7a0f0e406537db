#include "model/open_shapes.h"
#include "model/shapes.h"
#include "reference/tflite/kernels.h"

// What masks and lists of axes are built from. Validation has no rule for these, so each checks its own operands.
namespace weir::reference {
namespace {

template <typename T>
std::vector<T> progression(T first, T step, int length)
{
    std::vector<T> values = {first};
    while (std::ssize(values) < length) {
        values.push_back(values.back() + step);
    }
    return values;
}

Blob runRange(const Operands& op)
{
    const int length = rangeLength(op);
    require(op.output().shape == Shape{length}, "it makes {} values for an output of {}", length,
            formatShape(op.output().shape));
    if (op.output().type == DataType::Float32) {
        return bytesOf(progression(op.floats(0).front(), op.floats(2).front(), length));
    }
    return bytesOf(progression(op.integers(0).front(), op.integers(2).front(), length), op.output().type);
}

Blob runBroadcastArguments(const Operands& op)
{
    const std::optional<Shape> shape = broadcastShape(op.parameters(0), op.parameters(1));
    require(shape && std::ssize(*shape) == op.output().elements() && op.output().type != DataType::Float32,
            "its shapes cannot be broadcast together into its output");
    return bytesOf(Integers(shape->begin(), shape->end()), op.output().type);
}

template <typename T>
std::vector<T> runningSums(const Operands& op, const std::vector<T>& values)
{
    const Shape& shape = op.shape(0);
    const int axis = Operands::resolveAxis(op.parameters(1, 1).front(), shape.size());
    const std::int64_t stride = elementsOf({shape.begin() + axis + 1, shape.end()});
    const std::int64_t count = std::ssize(values);
    const std::int64_t back = op.options().reverse ? stride : -stride;
    std::vector<T> sums(values.size());
    for (std::int64_t step = 0; step < count; ++step) {
        const std::int64_t i = op.options().reverse ? count - 1 - step : step;
        const bool isFirst = step / stride % shape[axis] == 0;
        const T term = !op.options().exclusive ? values[i] : isFirst ? T{} : values[i + back];
        sums[i] = isFirst ? term : sums[i + back] + term;
    }
    return sums;
}

Blob runCumulativeSum(const Operands& op)
{
    require(op.shape(0) == op.output().shape, "its output has another shape than its input");
    return op.output().type == DataType::Float32 ? bytesOf(runningSums(op, op.floats(0)))
                                                 : bytesOf(runningSums(op, op.integers(0)), op.output().type);
}

} // namespace

Blob runSequence(const Operands& op)
{
    const DataType type = op.output().type;
    if ((type != DataType::Float32 && type != DataType::Int32) || op.input(0).type != type) {
        refuseTypes(op);
    }
    return op.code() == OpCode::Range    ? runRange(op)
           : op.code() == OpCode::Cumsum ? runCumulativeSum(op)
                                         : runBroadcastArguments(op);
}

} // namespace weir::reference
