#include "base/invariant.h"
#include "model/limits.h"
#include "model/shapes.h"
#include "reference/interpreter.h"
#include "reference/tflite/kernels.h"

#include <algorithm>

namespace weir::reference {
namespace {

using Kernel = Blob (*)(const Operands&);

/// Null if there is none with one output.
Kernel kernelOf(OpCode code)
{
    using enum OpCode;
    // clang-format off
    switch (code) {
    case Abs: case Ceil: case Cos: case Elu: case Exp: case Floor: case Gelu: case HardSwish: case LeakyRelu: case Log:
    case LogicalNot: case Logistic: case Neg: case Relu: case Relu0To1: case Relu6: case ReluN1To1: case Round:
    case Rsqrt: case Sign: case Sin: case Sqrt: case Square: case Tanh:
        return runUnary;
    case Cast: case Dequantize: case Quantize:
        return runConversion;
    case Add: case Div: case FloorDiv: case FloorMod: case LogicalAnd: case LogicalOr: case Maximum: case Minimum:
    case Mul: case Pow: case Prelu: case SquaredDifference: case Sub:
        return runBinary;
    case Equal: case Greater: case GreaterEqual: case Less: case LessEqual: case NotEqual:
        return runComparison;
    case Select: case SelectV2:
        return runSelection;
    case Conv2D: case DepthwiseConv2D: case TransposeConv:
        return runConvolution;
    case BatchMatmul: case FullyConnected:
        return runMatrixProduct;
    case AveragePool2D: case L2Pool2D: case MaxPool2D:
        return runPool;
    case Mean: case ReduceAll: case ReduceAny: case ReduceMax: case ReduceMin: case ReduceProd: case Sum:
        return runReduction;
    case ArgMax: case ArgMin:
        return runSearch;
    case Softmax:
        return runSoftmax;
    case L2Normalization: case LocalResponseNormalization: case LogSoftmax:
        return runNormalisation;
    case ResizeBilinear: case ResizeNearestNeighbor:
        return runResize;
    case BroadcastArgs: case Cumsum: case Range:
        return runSequence;
    case Concatenation: case Pack:
        return runJoin;
    case Gather: case GatherNd:
        return runGather;
    case BatchToSpaceNd: case BroadcastTo: case DepthToSpace: case ExpandDims: case Fill: case MirrorPad: case Pad:
    case Padv2: case Rank: case Reshape: case ReverseV2: case OpCode::Shape: case Slice: case SpaceToBatchNd:
    case SpaceToDepth: case Squeeze: case StridedSlice: case Tile: case Transpose: case ZerosLike:
        return runMovement;
    default:
        return nullptr;
    }
    // clang-format on
}

/// SHAPE and its kin can be worked out before their input's value is known.
bool readsValues(OpCode code)
{
    return code != OpCode::Shape && code != OpCode::Rank && code != OpCode::ZerosLike;
}

} // namespace

bool isQuantised(const Tensor& tensor)
{
    const bool isNarrow =
        tensor.type == DataType::Int8 || tensor.type == DataType::UInt8 || tensor.type == DataType::Int16;
    return isNarrow && tensor.quantisation.scales.size() == 1;
}

void refuseTypes(const Operands& op)
{
    const auto typeOf = [](const Tensor& tensor) {
        const bool lacksScale = isInteger(tensor.type) && bitsOf(tensor.type) <= 16 && tensor.type != DataType::Bool &&
                                tensor.quantisation.empty();
        return nameOf(tensor.type) + (lacksScale ? " without quantisation" : "");
    };
    refuse("Weir has no kernel for it from {}{} to {}", typeOf(op.input(0)),
           op.has(1) ? " and " + typeOf(op.input(1)) : "", typeOf(op.output()));
}

Blob zerosOf(const Tensor& tensor)
{
    return isQuantised(tensor) ? bytesOf(Integers(tensor.elements(), tensor.zeroPoint()), tensor.type)
                               : Blob(tensor.bytes());
}

Blob resetValueOf(const Tensor& variable)
{
    return variable.type == DataType::Int8 ? zerosOf(variable) : Blob(variable.bytes());
}

void checkElements(double elements)
{
    require(elements <= limits::kernelElements,
            "it has a tensor of {:.0f} elements, and the limit of Weir's kernels is {}", elements,
            limits::kernelElements);
}

void checkSteps(double steps)
{
    require(steps <= limits::kernelSteps, "it takes {:.0f} steps, and the limit of Weir's kernels is {}", steps,
            limits::kernelSteps);
}

void checkValues(const Operands& op)
{
    require(!op.hasOpaqueTensor(), "only the runtime can read one of its tensors, or know its shape");
    for (int position = 0; readsValues(op.code()) && position < op.inputCount(); ++position) {
        const bool isTargetShape = position == 1 && (op.code() == OpCode::Reshape || op.code() == OpCode::ExpandDims);
        if (op.has(position) && bitsOf(op.input(position).type) > 0 && !isTargetShape) {
            const Bytes given = std::ssize(op.bytes(position));
            require(given == op.input(position).bytes(), "input {} has {} bytes, which does not suit its shape",
                    position, given);
            checkElements(static_cast<double>(op.input(position).elements()));
        }
    }
    checkElements(static_cast<double>(op.output().elements()));
    if (const auto valid = checkOperands(op); !valid) {
        refuse("{}", valid.error().message);
    }
}

Result<std::vector<Blob>> runOperator(const Model& graph, const Operator& op, const std::vector<BlobView>& inputs)
{
    ensure(inputs.size() == op.inputs.size(), "an operator was given the wrong number of values");
    return attempt([&]() -> std::vector<Blob> {
        const bool splits = op.code == OpCode::Split || op.code == OpCode::SplitV || op.code == OpCode::Unpack;
        const Kernel kernel = kernelOf(op.code);
        require(kernel || splits, "Weir has no kernel for it");
        const Operands operands(graph, op, inputs);
        checkValues(operands);
        if (splits) {
            return runSplit(operands);
        }
        std::vector<Blob> outputs;
        outputs.push_back(operands.output().elements() > 0 ? kernel(operands) : Blob());
        ensure(std::ssize(outputs.front()) == operands.output().bytes(), "a kernel's result does not suit its shape");
        return outputs;
    });
}

bool hasConstantResults(const Model& model, const Operator& op)
{
    const auto isKnown = [&](TensorId id) { return !exists(id) || model.tensors[id].isConstant(); };
    return !readsValues(op.code) || std::ranges::all_of(op.inputs, isKnown);
}

std::optional<std::vector<Blob>> constantResultsOf(const Model& model, const Operator& op)
{
    if (op.outputs.empty() || !hasConstantResults(model, op)) {
        return std::nullopt;
    }
    std::vector<BlobView> inputs;
    inputs.reserve(op.inputs.size());
    for (const TensorId id : op.inputs) {
        inputs.push_back(exists(id) && model.tensors[id].isConstant() ? BlobView(*model.tensors[id].data) : BlobView());
    }
    Result<std::vector<Blob>> results = runOperator(model, op, inputs);
    return results ? std::optional(std::move(*results)) : std::nullopt;
}

} // namespace weir::reference
