#include "verify/u85/kernels.h"

#include <algorithm>
#include <bit>

namespace weir::verify::u85 {
namespace {

using OperandValue = std::int64_t;

/// One operand, a pixel at a time: broadcast, and scaled if its mode and type are.
class ScaledOperand {
public:
    ScaledOperand(const KernelRun& run, const DenseTensor& tensor, program::Scale scale,
                  program::OperandRounding rounding)
        : m_tensor(tensor), m_scaler(scale, rounding.mode, rounding.offset), m_outOfRange(run.stage.outOfRange())
    {
        const program::KernelKind kind = run.kernel.arithmetic.kind;
        const program::ElementType type = run.kernel.ifm.type;
        m_isScaled = scale != program::Scale{} && kind != program::KernelKind::Mul &&
                     kind != program::KernelKind::LeakyRelu && type != program::ElementType::Int32 &&
                     type != program::ElementType::UInt16;
    }

    void read(int y, int x, std::span<OperandValue> values) const
    {
        const Extent size = m_tensor.size;
        const std::int32_t* first = m_tensor.pixel(size.height > 1 ? y : 0, size.width > 1 ? x : 0);
        const std::span<OperandValue> own = values.first(size.depth);
        std::copy_n(first, own.size(), own.begin());
        if (m_isScaled) {
            std::ranges::transform(own, own.begin(), m_scaler);
            if (!fitBits(own, 32)) {
                m_outOfRange.wrapped = true;
                std::ranges::transform(own, own.begin(),
                                       [](OperandValue one) { return static_cast<std::int32_t>(one); });
            }
        }
        std::ranges::fill(values.subspan(own.size()), own.front());
    }

private:
    const DenseTensor& m_tensor;
    Scaler m_scaler;
    OutOfRangeFlags& m_outOfRange;
    bool m_isScaled;
};

/// Applies `function(A, B)` to every element.
template <typename Function>
void forEachElement(const KernelRun& run, Function function)
{
    const program::Arithmetic& arithmetic = run.kernel.arithmetic;
    const Extent size = run.kernel.size;
    const ScaledOperand first(run, run.input, arithmetic.scaleA, arithmetic.roundingA);
    const ScaledOperand second(run, run.secondInput, arithmetic.scaleB, arithmetic.roundingB);
    forPixels(size, std::int64_t{48} * size.depth, run.task, [&](PixelRange pixels) {
        std::vector<OperandValue> a(size.depth);
        std::vector<OperandValue> b(size.depth);
        for (auto pixel = static_cast<int>(pixels.begin); pixel < pixels.end; ++pixel) {
            first.read(pixel / size.width, pixel % size.width, a);
            if (program::isBinary(arithmetic.kind)) {
                second.read(pixel / size.width, pixel % size.width, b);
            }
            std::ranges::transform(a, b, a.begin(), function);
            run.stage.finish(pixel, a);
        }
    });
}

void shiftElements(const KernelRun& run)
{
    const program::Arithmetic& arithmetic = run.kernel.arithmetic;
    const std::uint64_t mask = (std::uint64_t{1} << 8 * program::bytesOf(run.kernel.ifm.type)) - 1;
    forEachElement(run, [&](OperandValue a, OperandValue b) -> OperandValue {
        const int bits = static_cast<int>(b & 31);
        if (bits != b) {
            run.stage.outOfRange().shift = true;
        }
        switch (arithmetic.kind) {
        case program::KernelKind::ShiftLeft: return static_cast<std::int32_t>(a << bits);
        case program::KernelKind::ShiftRight:
            return Scaler({1, bits}, arithmetic.rounding, arithmetic.roundingOffset)(a);
        default: return static_cast<std::int32_t>((static_cast<std::uint64_t>(a) & mask) >> bits);
        }
    });
}

OperandValue quotientOf(OperandValue a, OperandValue b, OutOfRangeFlags& outOfRange)
{
    if (b == 0 || (a == INT32_MIN && b == -1)) {
        outOfRange.division = true;
        return 0;
    }
    return a / b;
}

} // namespace

void applyElementwise(const KernelRun& run)
{
    using enum program::KernelKind;
    using Value = OperandValue;
    const program::Arithmetic& arithmetic = run.kernel.arithmetic;
    const bool is32Bit = run.kernel.ifm.type == program::ElementType::Int32;
    const bool isWideProduct = is32Bit && arithmetic.kind == Mul;
    const Scaler out({isWideProduct ? 1 : arithmetic.outputScale.multiplier, arithmetic.outputScale.shift},
                     arithmetic.rounding, arithmetic.roundingOffset);
    const auto each = [&](auto function) {
        forEachElement(run, [=](Value a, Value b) { return out(static_cast<std::int32_t>(function(a, b))); });
    };
    const auto compare = [&](auto holds) { each([=](Value a, Value b) { return holds(a, b) ? -1 : 0; }); };
    switch (arithmetic.kind) {
    case Mul:
        return isWideProduct ? forEachElement(run, [=](Value a, Value b) { return out(a * b); })
                             : each(std::multiplies());
    case Add: return each(std::plus());
    case Sub: return each(std::minus());
    case Min: return each([](Value a, Value b) { return std::min(a, b); });
    case Max: return each([](Value a, Value b) { return std::max(a, b); });
    case LeakyRelu: {
        const Scaler above(arithmetic.scaleA, arithmetic.roundingA.mode, arithmetic.roundingA.offset);
        const Scaler below(arithmetic.scaleB, arithmetic.roundingB.mode, arithmetic.roundingB.offset);
        return each([=](Value a, Value /*b*/) { return is32Bit ? a : a >= 0 ? above(a) : below(a); });
    }
    case Abs: return each([](Value a, Value /*b*/) { return std::abs(a); });
    case Clz: return each([](Value a, Value /*b*/) { return std::countl_zero(static_cast<std::uint32_t>(a)); });
    case Div: return each([&](Value a, Value b) { return quotientOf(a, b, run.stage.outOfRange()); });
    case Equal: return compare(std::equal_to());
    case NotEqual: return compare(std::not_equal_to());
    case GreaterEqual: return compare(std::greater_equal());
    case Greater: return compare(std::greater());
    case And: return each(std::bit_and());
    case Or: return each(std::bit_or());
    case Xor: return each(std::bit_xor());
    case Not: return each([](Value a, Value /*b*/) { return ~a; });
    case AndNot: return each([](Value a, Value b) { return a & ~b; });
    default: return shiftElements(run);
    }
}

} // namespace weir::verify::u85
