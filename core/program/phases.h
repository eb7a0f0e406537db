#pragma once

#include "program/arithmetic.h"

#include <numeric>

/// A window whose stride is beyond the hardware's can be taken apart. The taps whose positions agree modulo the stride
/// are a *phase*: a window of stride 1 on every nth input. Each phase is a kernel, which keeps its sums for the next.
namespace weir::program {

/// Every how many inputs a phase reads: the window's stride, or 1 on an axis that stays whole.
struct PhaseSteps {
    int rows = 1;
    int columns = 1;

    [[nodiscard]] constexpr bool takesApart() const { return rows > 1 || columns > 1; }

    friend constexpr auto operator<=>(const PhaseSteps&, const PhaseSteps&) = default;
};

/// A phase, by its first tap.
struct Phase {
    int row = 0;
    int column = 0;
};

/// From one tap of a phase to its next.
[[nodiscard]] constexpr int tapsApart(const WindowAxis& axis, int step)
{
    return step / std::gcd(step, axis.dilation);
}

[[nodiscard]] constexpr int phaseCount(const WindowAxis& axis, int step)
{
    return std::min(axis.taps, tapsApart(axis, step));
}

[[nodiscard]] constexpr int phaseCount(const Window& window, PhaseSteps steps)
{
    return phaseCount(window.y, steps.rows) * phaseCount(window.x, steps.columns);
}

/// Phases are numbered row by row.
[[nodiscard]] constexpr Phase phaseNumbered(int number, const Window& window, PhaseSteps steps)
{
    const int columns = phaseCount(window.x, steps.columns);
    return {number / columns, number % columns};
}

/// Without padding.
[[nodiscard]] constexpr WindowAxis axisOfPhase(const WindowAxis& axis, int step, int firstTap)
{
    const int taps = ceilDiv(axis.taps - firstTap, tapsApart(axis, step));
    return {.taps = taps,
            .stride = step > 1 ? 1 : axis.stride,
            .dilation = taps > 1 ? axis.dilation / std::gcd(step, axis.dilation) : 1};
}

[[nodiscard]] constexpr Window windowOfPhase(const Window& window, PhaseSteps steps, Phase phase)
{
    return {axisOfPhase(window.y, steps.rows, phase.row), axisOfPhase(window.x, steps.columns, phase.column)};
}

} // namespace weir::program
