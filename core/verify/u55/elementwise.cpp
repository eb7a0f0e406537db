#include "verify/u55/kernels.h"

#include <algorithm>
#include <bit>

namespace weir::verify::u55 {
namespace {

/// Applies `function(A, B)` to every element.
template <typename Function>
void forEachElement(const KernelRun& run, const DenseTensor& second, Function function)
{
    const Extent size = run.output.size;
    const bool reverses = run.kernel.arithmetic.reversesOperands;
    const int secondStep = second.size.depth > 1 ? 1 : 0;
    forPixels(run.output.size, std::int64_t{48} * size.depth, run.task, [&](PixelRange pixels) {
        std::vector<std::int64_t> results(size.depth);
        for (auto pixel = static_cast<int>(pixels.begin); pixel < pixels.end; ++pixel) {
            const int y = pixel / size.width;
            const int x = pixel % size.width;
            const std::int32_t* first = run.input.pixel(y, x);
            const std::int32_t* other = second.pixel(second.size.height > 1 ? y : 0, second.size.width > 1 ? x : 0);
            const std::int32_t* a = reverses ? other : first;
            const std::int32_t* b = reverses ? first : other;
            for (std::int64_t& result : results) {
                result = function(*a, *b);
                a += reverses ? secondStep : 1;
                b += reverses ? 1 : secondStep;
            }
            run.stage.finish(results, run.output.pixel(y, x));
        }
    });
}

void addOrSubtract(const KernelRun& run, const DenseTensor& second, program::Scale outputScale)
{
    const program::Arithmetic& arithmetic = run.kernel.arithmetic;
    const program::Rounding rounding = arithmetic.rounding;
    const int sign = arithmetic.kind == program::KernelKind::Add ? 1 : -1;
    if (arithmetic.operandScaling == program::OperandScaling::Factors) {
        const std::int64_t factorA = arithmetic.scaleA.multiplier & 0xFFFF;
        const std::int64_t factorB = sign * std::int64_t{arithmetic.scaleB.multiplier};
        forEachElement(run, second, [=](std::int64_t a, std::int64_t b) {
            return scaled(a * factorA + b * factorB, outputScale, rounding);
        });
        return;
    }
    const int headroom = program::bytesOf(run.kernel.ifm.type) == 1 ? 20 : 15;
    const program::Scale operandScale = {arithmetic.scaleA.multiplier, arithmetic.scaleA.shift + headroom};
    const bool scalesA = arithmetic.operandScaling == program::OperandScaling::ScaleA;
    const program::Rounding operandRounding = arithmetic.roundingA.mode;
    forEachElement(run, second, [=](std::int64_t a, std::int64_t b) {
        const std::int64_t one = scaled((scalesA ? a : b) << headroom, operandScale, operandRounding);
        const std::int64_t other = (scalesA ? b : a) << (headroom - 1);
        return scaled(scalesA ? one + sign * other : other + sign * one, outputScale, rounding);
    });
}

void shiftOrCount(const KernelRun& run, const DenseTensor& second)
{
    const program::KernelKind kind = run.kernel.arithmetic.kind;
    const program::Rounding rounding = run.kernel.arithmetic.rounding;
    const bool takesNegatives = kind == program::KernelKind::ShiftLeft || rounding == program::Rounding::Natural;
    OutOfRangeFlags& outOfRange = run.stage.outOfRange();
    forEachElement(run, second, [&](std::int64_t a, std::int64_t b) {
        std::int64_t result = 0;
        if (kind == program::KernelKind::Clz) {
            result = std::countl_zero(static_cast<std::uint32_t>(a));
        } else if (kind == program::KernelKind::ShiftLeft) {
            result = a << std::clamp<std::int64_t>(b, 0, 31);
        } else {
            result = scaled(a, {1, static_cast<int>(std::clamp<std::int64_t>(b, 0, 63))}, rounding);
        }
        if (kind == program::KernelKind::Clz
                ? a <= 0
                : (a < 0 && !takesNegatives) || b < 0 || b > 31 || result != static_cast<std::int32_t>(result)) {
            outOfRange.shiftOutOfRange = true;
        }
        return result;
    });
}

} // namespace

void applyElementwise(const KernelRun& run, const DenseTensor& second)
{
    const program::Arithmetic& arithmetic = run.kernel.arithmetic;
    const program::Rounding rounding = arithmetic.rounding;
    program::Scale scale = arithmetic.usesGlobalScale ? arithmetic.outputScale : program::Scale{};
    if (run.kernel.ifm.type == program::ElementType::Int32) {
        scale.multiplier = 1;
    }
    const DenseTensor& other = program::isBinary(arithmetic.kind) ? second : run.input;
    const auto each = [&](auto function) { forEachElement(run, other, function); };
    using Value = std::int64_t;
    switch (arithmetic.kind) {
    case program::KernelKind::Mul: return each([=](Value a, Value b) { return scaled(a * b, scale, rounding); });
    case program::KernelKind::Min: return each([](Value a, Value b) { return std::min(a, b); });
    case program::KernelKind::Max: return each([](Value a, Value b) { return std::max(a, b); });
    case program::KernelKind::Abs:
        return each([=](Value a, Value /*b*/) { return scaled(std::abs(a), scale, rounding); });
    case program::KernelKind::LeakyRelu:
        return each([=](Value a, Value /*b*/) { return a >= 0 ? a : scaled(a, scale, rounding); });
    case program::KernelKind::Add:
    case program::KernelKind::Sub: return addOrSubtract(run, other, scale);
    default: return shiftOrCount(run, other);
    }
}

} // namespace weir::verify::u55
