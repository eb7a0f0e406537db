#pragma once

#include "base/geometry.h"

#include <algorithm>
#include <compare>
#include <cstdint>
#include <optional>

/// What a kernel computes, apart from where its data lie (docs/hardware/arithmetic.md, and the same page under u85/).
/// No NPU can do all of it: npu::Capabilities says what one can.
namespace weir::program {

enum class ElementType : std::uint8_t { UInt8, Int8, UInt16, Int16, Int32, Int64 };

[[nodiscard]] constexpr int bytesOf(ElementType type)
{
    return type < ElementType::UInt16 ? 1 : type < ElementType::Int32 ? 2 : type == ElementType::Int32 ? 4 : 8;
}

[[nodiscard]] constexpr bool isUnsigned(ElementType type)
{
    return type == ElementType::UInt8 || type == ElementType::UInt16;
}

enum class KernelKind : std::uint8_t {
    Convolution,
    Depthwise,
    MaxPool, // From here on, the pooling modes in the order of their parameter.
    AveragePool,
    ReduceSum,
    SumPool,
    PassSums, ///< It reads no IFM, and leaves the accumulators as they start.
    MinPool,
    ArgMaxX,
    ArgMaxY,
    MatrixProduct, ///< A 1x1 convolution of one row, whose weights are IFM2: a column for each output channel.
    ResizeBilinear,
    ResizeReplicate,
    ResizeNearest,
    Mul, // From here on, the elementwise modes. Up to Div, they are in the order of their parameter.
    Add,
    Sub,
    Min,
    Max,
    LeakyRelu,
    Abs,
    Clz,
    ShiftRight,
    ShiftLeft,
    LogicalShiftRight,
    Div,
    Equal, ///< A comparison gives -1 or 0.
    NotEqual,
    GreaterEqual,
    Greater,
    And,
    Or,
    Xor,
    Not,
    AndNot,
};

inline constexpr std::size_t kernelKindCount = static_cast<std::size_t>(KernelKind::AndNot) + 1;

/// Whether it reads a weight stream.
[[nodiscard]] constexpr bool hasWeights(KernelKind kind)
{
    return kind <= KernelKind::Depthwise;
}

[[nodiscard]] constexpr bool isPool(KernelKind kind)
{
    return kind >= KernelKind::MaxPool && kind <= KernelKind::ArgMaxY;
}

/// Whether it goes through the MAC array, and so has a window and accumulators.
[[nodiscard]] constexpr bool accumulates(KernelKind kind)
{
    return kind <= KernelKind::MatrixProduct;
}

[[nodiscard]] constexpr bool isResize(KernelKind kind)
{
    return kind >= KernelKind::ResizeBilinear && kind <= KernelKind::ResizeNearest;
}

[[nodiscard]] constexpr bool isElementwise(KernelKind kind)
{
    return kind >= KernelKind::Mul;
}

[[nodiscard]] constexpr bool isBinary(KernelKind kind)
{
    return isElementwise(kind) && (kind < KernelKind::LeakyRelu || kind > KernelKind::Clz) && kind != KernelKind::Not;
}

[[nodiscard]] constexpr bool isComparison(KernelKind kind)
{
    return kind >= KernelKind::Equal && kind <= KernelKind::Greater;
}

/// Whether each output channel depends on every input channel.
[[nodiscard]] constexpr bool sumsOverDepth(KernelKind kind)
{
    return kind == KernelKind::Convolution || kind == KernelKind::ReduceSum || kind == KernelKind::MatrixProduct;
}

enum class Rounding : std::uint8_t { Double, Truncate, Natural, DoubleAsymmetric, Symmetric, Floor };

enum class OperandScaling : std::uint8_t {
    Factors, ///< `scaleA` and `scaleB` are 16-bit factors.
    ScaleA,  ///< Operand A is scaled by `scaleA`, and the other shifted to match.
    ScaleB,  ///< Operand B is, by the same `scaleA`.
    Both,    ///< Each operand has a full scale, and a rounding, of its own.
};

enum class ActivationFunction : std::uint8_t { None, Tanh, Sigmoid, Table };

/// The input and the entries of a table, where an NPU is told them.
enum class TableFormat : std::uint8_t {
    Implied, ///< By the output's type and `clipsAsInt8`; or there is no table.
    UInt8,
    Int8,
    Int8To16,
    Int8To32,
    Int16,
    Int16To32,
    Curve, ///< The knots of a tanh or sigmoid that is not built in.
};

/// What the accumulators hold before a kernel adds to them.
enum class SumsStart : std::uint8_t { Reset, Kept, SecondInput };

/// multiplier / 2^shift
struct Scale {
    std::uint32_t multiplier = 1;
    int shift = 0;

    friend constexpr auto operator<=>(const Scale&, const Scale&) = default;
};

struct OperandRounding {
    Rounding mode = Rounding::Double;
    std::uint8_t offset = 0; ///< Rounding twice is as if the value had first been shifted left by this much.

    friend constexpr bool operator==(const OperandRounding&, const OperandRounding&) = default;
};

struct Activation {
    ActivationFunction function = ActivationFunction::None;
    int minimum = 0; ///< The clamp, in stored values. A 32-bit output of a U55 ignores it.
    int maximum = 0;
    bool clipsAsInt8 = false; ///< For a table with 32-bit entries, if its format is implied.
    bool clamps = true;       ///< Otherwise a result wraps to its type.
    TableFormat tableFormat = TableFormat::Implied;

    friend constexpr auto operator<=>(const Activation&, const Activation&) = default;
};

struct Arithmetic {
    KernelKind kind = KernelKind::AveragePool;
    Rounding rounding = Rounding::Double;
    bool usesGlobalScale = false;
    Scale outputScale;
    std::uint8_t roundingOffset = 0; ///< As an operand's, for the output.
    OperandScaling operandScaling = OperandScaling::Factors;
    Scale scaleA;
    Scale scaleB;
    OperandRounding roundingA; ///< It goes with `scaleA`.
    OperandRounding roundingB;
    bool reversesOperands = false; ///< IFM2 is operand A.
    bool scalarIsFirst = false;
    std::optional<int> scalar; ///< A stored value that replaces IFM2 or, with `scalarIsFirst`, the IFM.
    bool wideAccumulators = false;
    SumsStart sumsStart = SumsStart::Reset;
    bool keepsSums = false; ///< They stay in the accumulators for the next kernel, and there is no output.
    Activation activation;

    friend constexpr bool operator==(const Arithmetic&, const Arithmetic&) = default;
};

enum class Upscale : std::uint8_t { None, Nearest, Zeros };

/// How a window moves along one axis.
struct WindowAxis {
    int taps = 1;
    int stride = 1;
    int dilation = 1;
    int padBefore = 0;
    int padAfter = 0; ///< Only what the last window reaches.

    [[nodiscard]] constexpr int extent() const { return (taps - 1) * dilation + 1; }

    /// Input positions under `outputs` outputs, after upscaling and without padding.
    [[nodiscard]] constexpr int inputSize(int outputs) const
    {
        return (outputs - 1) * stride + extent() - padBefore - padAfter;
    }

    friend constexpr auto operator<=>(const WindowAxis&, const WindowAxis&) = default;
};

/// One axis of a resize. Output i lies at the input position (i * step + offset) / denominator.
struct ResizeAxis {
    int denominator = 1;
    int step = 0;
    int offset = 0; ///< From -denominator up to, but without, denominator.
    int inputSize = 1;

    /// The input at or before an output's position. Before the first input, it is negative.
    [[nodiscard]] constexpr int inputAt(int output) const
    {
        const std::int64_t position = std::int64_t{output} * step + offset;
        return static_cast<int>((position < 0 ? position - denominator + 1 : position) / denominator);
    }

    /// The neighbours on both sides of some outputs.
    [[nodiscard]] constexpr Range inputsUnder(Range outputs) const
    {
        const auto inside = [this](int input) { return std::clamp(input, 0, inputSize - 1); };
        return {inside(inputAt(outputs.begin)), inside(std::min(inputAt(outputs.end - 1), inputSize) + 1) + 1};
    }

    friend constexpr auto operator<=>(const ResizeAxis&, const ResizeAxis&) = default;
};

/// Which inputs lie under an output. A resize has only `resizeY` and `resizeX`, and other kernels only the rest.
struct Window {
    WindowAxis y;
    WindowAxis x;
    Upscale upscale = Upscale::None;
    ResizeAxis resizeY;
    ResizeAxis resizeX;

    [[nodiscard]] constexpr bool isPadded() const { return y.padBefore + y.padAfter + x.padBefore + x.padAfter > 0; }
    friend constexpr auto operator<=>(const Window&, const Window&) = default;
};

} // namespace weir::program
