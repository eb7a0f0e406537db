#pragma once

#include "base/result.h"
#include "model/model.h"

/// TOSA 1.0's operators (docs/tosa.md). Its tensors have no scales: multipliers and zero points are operands.
namespace weir::tosa {

/// In the order of their numbers in the file format.
// clang-format off
enum class Op : std::uint8_t {
    ArgMax = 1, AvgPool2D, Conv2D, Conv3D, DepthwiseConv2D, Fft2D, MatMul, MaxPool2D, Rfft2D, TransposeConv2D, Clamp,
    Erf, Sigmoid, Tanh, Add, ArithmeticRightShift, BitwiseAnd, BitwiseOr, BitwiseXor, IntDiv, LogicalAnd,
    LogicalLeftShift, LogicalRightShift, LogicalOr, LogicalXor, Maximum, Minimum, Mul, Pow, Sub, Table, Abs, BitwiseNot,
    Ceil, Clz, Cos, Exp, Floor, Log, LogicalNot, Negate, Reciprocal, Rsqrt, Sin, Select, Equal, Greater, GreaterEqual,
    ReduceAll, ReduceAny, ReduceMax, ReduceMin, ReduceProduct, ReduceSum, Concat, Pad, Reshape, Reverse, Slice, Tile,
    Transpose, Gather, Scatter, Resize, Cast, Rescale, Const, Identity, Custom, CondIf, WhileLoop, Variable,
    VariableWrite, VariableRead, ConstShape,
};
// clang-format on

/// A Model holds 48-bit integers in 64 bits, and the lists that TOSA calls shapes too.
inline constexpr DataType int48 = DataType::Int64;

/// Such as "CONV2D".
[[nodiscard]] std::string_view nameOf(Op op);

/// Such as "int48".
[[nodiscard]] std::string typeNameOf(DataType type);

/// What a type can hold.
[[nodiscard]] ValueRange valuesOf(DataType type);

/// An operator uses the few that its table has in the file format.
struct Attributes {
    std::vector<int> kernel; ///< This and the next two have an entry for each spatial axis.
    std::vector<int> stride;
    std::vector<int> dilation;
    std::vector<int> pad; ///< Before and after, for each spatial axis. TRANSPOSE_CONV2D's `out_pad`.
    std::vector<int> perms;
    int axis = 0;
    int minimum = 0; ///< CLAMP's, as stored values.
    int maximum = 0;
    bool rounds = false; ///< ARITHMETIC_RIGHT_SHIFT's `round`.
    bool isBilinear = false;
    bool scale32 = false;
    bool roundsTwice = false;
    bool perChannel = false;
    bool inputUnsigned = false;
    bool outputUnsigned = false;

    friend auto operator<=>(const Attributes&, const Attributes&) = default;
};

/// One of a file's operators, other than a constant.
struct Node {
    Op op = Op::Identity;
    std::vector<TensorId> inputs;
    std::vector<TensorId> outputs; ///< One, in the integer profile.
    Attributes attributes;
    int fileIndex = -1; ///< Among the block's operators, constants counted. -1 if Weir added it.

    [[nodiscard]] TensorId output() const { return outputs.front(); }

    /// The first inputs. The others are parameters: zero points, multipliers, shifts, tables and shapes.
    [[nodiscard]] std::span<const TensorId> data() const;
};

/// What a person would call one layer: an operator with the RESCALEs around it and a CLAMP after them. It is one
/// Operator of a Model, whose output is its last node's. A RESCALE that widens a tensor for several layers is in each.
struct Layer {
    std::vector<Node> nodes; ///< In an order in which they can run.
    std::size_t principal = 0;

    /// The node that gives the layer its type.
    [[nodiscard]] const Node& main() const { return nodes[principal]; }
};

/// How many inputs it has; nothing if that varies.
[[nodiscard]] std::optional<int> inputCountOf(Op op);

/// Whether the integer profile has it. The others take only floats, or belong to extensions.
[[nodiscard]] bool isIntegerOp(Op op);

/// Whether each element of the result depends on the elements of the data in its place alone.
[[nodiscard]] bool isPointwise(Op op);

[[nodiscard]] bool isConvolution(Op op);

/// Whether a tensor has 32 bits or more, as those inside a layer do.
[[nodiscard]] inline bool isWide(const Tensor& tensor)
{
    return bitsOf(tensor.type) >= 32;
}

/// Whether it is a RESCALE from 8 or 16 bits to 32.
[[nodiscard]] bool isWidening(const Model& model, const Node& node);

/// Whether it is of the integer profile, and all its operands are integers or booleans.
[[nodiscard]] bool isIntegerNode(const Model& model, const Node& node);

/// The products of a convolution or MATMUL, or the values under all the windows of a pool. 0 for any other.
[[nodiscard]] std::int64_t stepsOf(const Model& model, const Node& node);

/// Checks the specification's static rules: the number, shapes and types of the operands, and the attributes. The
/// types of a node with floats are left alone, since it is only ever shown.
[[nodiscard]] Result<> checkNode(const Model& model, const Node& node);

/// Gives a model, which has its tensors and outputs, an operator for each layer of these checked and sorted nodes.
void addLayers(Model& model, const std::vector<Node>& nodes);

} // namespace weir::tosa
