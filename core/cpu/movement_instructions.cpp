#include "cpu/instructions.h"

#include <functional>
#include <numeric>

namespace weir::cpu {
namespace {

/// The product of the sizes before an axis.
double outerSize(const Shape& shape, int axis)
{
    return std::accumulate(shape.begin(), shape.begin() + Operands::resolveAxis(axis, shape.size()), 1.0,
                           std::multiplies());
}

double splitInstructions(const Operands& op)
{
    const bool hasSizes = op.code() == OpCode::SplitV;
    const int axisPosition = hasSizes ? 2 : 0;
    const Tensor& input = op.input(hasSizes ? 0 : 1);
    require(op.knows(axisPosition), "the axis is computed");
    const double runs = outerSize(input.shape, op.parameters(axisPosition, 1)[0]) * op.outputCount();
    return 200 + 3 * TensorSizes(input).n + 40.5 * runs;
}

double gatherRuns(const Operands& op)
{
    const Shape& output = op.output().shape;
    const int axis = Operands::resolveAxis(op.options().axis, op.shape(0).size());
    const std::ptrdiff_t innerAxes = std::ssize(op.shape(0)) - 1 - axis;
    require(innerAxes <= std::ssize(output), "the output lacks the input's last axes");
    return std::accumulate(output.begin(), output.end() - innerAxes, 1.0, std::multiplies());
}

double padInstructions(const Operands& op)
{
    const auto [n, depth, pixels] = TensorSizes(op.output());
    if (op.output().type != DataType::Int8) {
        return 120 + 35.6 * n + 20 * pixels;
    }
    // CMSIS-NN copies whole rows unless the channels are padded.
    const TensorSizes input(op.input(0));
    const double width = op.shape(0).size() > 1 ? std::max(op.shape(0).rbegin()[1], 1) : 1;
    return 370 + 0.18 * n + 31.1 * (input.depth == depth ? input.pixels / width : input.pixels);
}

double stridedSliceInstructions(const Operands& op)
{
    const auto [n, depth, pixels] = TensorSizes(op.output());
    require(op.knows(3), "the strides are computed");
    const std::vector<int> strides = op.parameters(3);
    const bool namesLastAxis = !strides.empty() && strides.size() == op.shape(0).size();
    const bool shrinksLastAxis = namesLastAxis && ((op.options().shrinkAxisMask >> (strides.size() - 1)) & 1) != 0;
    const double runs = shrinksLastAxis ? n : pixels;
    return namesLastAxis && strides.back() != 1 ? 570 + 17.5 * n + 44.5 * runs
                                                : 850 + 0.6 * static_cast<double>(op.output().bytes()) + 57.1 * runs;
}

Instructions oneOutputInstructions(const Operands& op)
{
    const Tensor& output = op.output();
    const auto [n, depth, pixels] = TensorSizes(output);
    const auto bytes = static_cast<double>(output.bytes());
    const auto joinedRuns = [&] { return outerSize(output.shape, op.options().axis) * op.inputCount(); };
    switch (op.code()) {
    case OpCode::Concatenation: return 350 + 0.55 * bytes + 35.6 * joinedRuns() + 120.0 * op.inputCount();
    case OpCode::Pack: return 240 + 3 * n + 13.4 * joinedRuns();
    case OpCode::DepthToSpace: return 520 + 3 * n + 14.2 * pixels;
    case OpCode::ExpandDims: return 140 + 3 * n;
    case OpCode::Gather: return 280 + 0.58 * bytes + 27.6 * gatherRuns(op);
    case OpCode::GatherNd:
        return 230 + 0.59 * bytes + 49 * TensorSizes(op.input(1)).pixels + 3 * TensorSizes(op.input(1)).n;
    case OpCode::Pad:
    case OpCode::Padv2: return padInstructions(op);
    case OpCode::Reshape:
    case OpCode::Squeeze:
    case OpCode::ReadVariable: return 170 + 0.56 * bytes;
    case OpCode::ResizeBilinear:
        return ByType{640 + 16 * n + 56.4 * pixels, 590 + 62.7 * n + 70.2 * pixels}.of(output.type);
    case OpCode::ResizeNearestNeighbor: return 510 + 0.57 * bytes + 51.1 * pixels;
    case OpCode::Slice: return 530 + 2.9 * n + 11.7 * pixels;
    case OpCode::StridedSlice: return stridedSliceInstructions(op);
    case OpCode::Transpose:
        return output.type == DataType::Int8 ? 510 + 3.6 * n + 20.3 * TensorSizes(op.input(0)).pixels
                                             : 440 + 3.7 * n + 44.2 * pixels;
    default: return std::nullopt;
    }
}

} // namespace

Instructions movementInstructions(const Operands& op)
{
    switch (op.code()) {
    case OpCode::VarHandle: return 70;
    case OpCode::AssignVariable: return 240 + 0.56 * static_cast<double>(op.input(1).bytes());
    case OpCode::Split:
    case OpCode::SplitV: return splitInstructions(op);
    case OpCode::Unpack:
        return 230 + 3 * TensorSizes(op.input(0)).n +
               12.4 * outerSize(op.shape(0), op.options().axis) * op.outputCount();
    default: return op.outputCount() == 1 ? oneOutputInstructions(op) : std::nullopt;
    }
}

} // namespace weir::cpu
