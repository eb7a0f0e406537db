#pragma once

#include "lower/arrays/builder.h"
#include "lower/kernels/finding.h"

/// Outputs that are equal modulo the stride form a small convolution of their own, which multiplies no inserted zeros
/// (docs/hardware/lowering.md, section 3.4).
namespace weir::lower {

/// One axis of a transposed convolution.
struct TransposedAxis {
    int taps;
    int stride;
    int outputs;
    int padding; ///< Outputs that are dropped before the first; negative if some are added.

    /// The tap that joins the outputs of a phase to the input `distance` after their own, if it is in the kernel.
    [[nodiscard]] std::optional<int> tapAt(int phase, int distance) const
    {
        const int tap = phase + padding - distance * stride;
        return tap >= 0 && tap < taps ? std::optional(tap) : std::nullopt;
    }

    /// The stride-1 window that serves these phases. A phase without taps gets one, of zeros.
    [[nodiscard]] program::WindowAxis windowFor(Range phases) const
    {
        Range distances;
        for (int phase = phases.begin; phase < phases.end; ++phase) {
            const int position = phase + padding;
            for (int distance = (position < 0 ? position - stride + 1 : position) / stride; tapAt(phase, distance);
                 --distance) {
                distances = distances.hull({distance, distance + 1});
            }
        }
        return distances.empty() ? program::WindowAxis{}
                                 : program::WindowAxis{.taps = distances.size(), .padBefore = -distances.begin};
    }

    [[nodiscard]] int phases() const { return std::min(stride, outputs); }
    [[nodiscard]] Slice outputsOf(int phase) const { return {phase, ceilDiv(outputs - phase, stride), stride}; }
};

/// Why the hardware cannot do it between these NHWC shapes, if it cannot. `axes` are the rows and the columns.
[[nodiscard]] Finding transposedConvolutionFault(const Capabilities& capabilities,
                                                 const std::pair<TransposedAxis, TransposedAxis>& axes,
                                                 const Shape& input, const Shape& output);

/// `prototype` has the formats, rounding, clamp and scale records. The input is addressable.
void convolveTransposed(Builder& builder, const Compute& prototype, const weights::Filter& whole,
                        const std::pair<TransposedAxis, TransposedAxis>& axes, const Array& input, const Array& output);

} // namespace weir::lower
