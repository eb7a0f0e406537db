#pragma once

#include <compare>
#include <cstdint>
#include <optional>

/// What a kernel computes, apart from where its data lie (docs/hardware/arithmetic.md).
namespace weir::program {

enum class ElementType : std::uint8_t { UInt8, Int8, UInt16, Int16, Int32 };

[[nodiscard]] constexpr int bytesOf(ElementType type)
{
    return type == ElementType::Int32 ? 4 : type >= ElementType::UInt16 ? 2 : 1;
}

enum class KernelKind : std::uint8_t {
    Convolution,
    Depthwise,
    MaxPool,
    AveragePool,
    ReduceSum,
    Mul, // From here on, the elementwise modes in the order of their parameter.
    Add,
    Sub,
    Min,
    Max,
    LeakyRelu,
    Abs,
    Clz,
    ShiftRight,
    ShiftLeft,
};

[[nodiscard]] constexpr bool hasWeights(KernelKind kind)
{
    return kind <= KernelKind::Depthwise;
}

[[nodiscard]] constexpr bool isElementwise(KernelKind kind)
{
    return kind >= KernelKind::Mul;
}

[[nodiscard]] constexpr bool isBinary(KernelKind kind)
{
    return isElementwise(kind) && (kind < KernelKind::LeakyRelu || kind > KernelKind::Clz);
}

/// Whether each output channel depends on every input channel.
[[nodiscard]] constexpr bool sumsOverDepth(KernelKind kind)
{
    return kind == KernelKind::Convolution || kind == KernelKind::ReduceSum;
}

enum class Rounding : std::uint8_t { Double, Truncate, Natural };
enum class OperandScaling : std::uint8_t { Factors, ScaleA, ScaleB };
enum class ActivationFunction : std::uint8_t { None, Tanh, Sigmoid, Table };

/// multiplier / 2^shift
struct Scale {
    std::uint32_t multiplier = 1;
    int shift = 0;

    friend constexpr auto operator<=>(const Scale&, const Scale&) = default;
};

struct Activation {
    ActivationFunction function = ActivationFunction::None;
    int minimum = 0; ///< The clamp, in stored values. A 32-bit output ignores it.
    int maximum = 0;
    bool clipsAsInt8 = false; ///< For a table with 32-bit entries.

    friend constexpr auto operator<=>(const Activation&, const Activation&) = default;
};

struct Arithmetic {
    KernelKind kind = KernelKind::AveragePool;
    Rounding rounding = Rounding::Double;
    bool usesGlobalScale = false;
    Scale outputScale;
    OperandScaling operandScaling = OperandScaling::Factors;
    Scale scaleA;
    Scale scaleB;
    bool reversesOperands = false;
    std::optional<int> scalar; ///< A stored value that replaces IFM2.
    bool wideAccumulators = false;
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

struct Window {
    WindowAxis y;
    WindowAxis x;
    Upscale upscale = Upscale::None;

    [[nodiscard]] constexpr bool isPadded() const { return y.padBefore + y.padAfter + x.padBefore + x.padAfter > 0; }
    friend constexpr auto operator<=>(const Window&, const Window&) = default;
};

} // namespace weir::program
