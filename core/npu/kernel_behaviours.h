#pragma once

#include "npu/capabilities.h"
#include "settings/behaviours.h"

#include <optional>

namespace weir::npu {

/// The behaviour that a kernel relies on and that the checker does not name, since Vela's streams have it too.
/// `sharers` is how many outputs one element of its second input serves.
[[nodiscard]] inline std::optional<Behaviour> unnamedBehaviourOf(const program::Arithmetic& arithmetic,
                                                                 const program::Window& window, std::int64_t sharers,
                                                                 const Capabilities& capabilities)
{
    using enum program::KernelKind;
    // Only a softmax of so many classes shifts by more than 31.
    constexpr int fewestClassesForLongShift = 512;
    if (arithmetic.activation.function == program::ActivationFunction::Tanh) {
        return Behaviour::TanhLastBit;
    }
    if (arithmetic.activation.function == program::ActivationFunction::Sigmoid) {
        return Behaviour::SigmoidLastBit;
    }
    // Where there is a pool that only sums, an average always divides by itself.
    if (arithmetic.kind == AveragePool && (window.isPadded() || capabilities.has(SumPool))) {
        return Behaviour::AverageLastBit;
    }
    if (arithmetic.kind == ShiftRight && !arithmetic.scalar && sharers >= fewestClassesForLongShift) {
        return Behaviour::ShiftOutOfRange;
    }
    return arithmetic.kind == MatrixProduct ? std::optional(Behaviour::MatrixLayout) : std::nullopt;
}

} // namespace weir::npu
