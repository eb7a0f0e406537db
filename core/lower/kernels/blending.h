#pragma once

#include "lower/kernels/gather.h"

/// Resizing without a kernel that resizes (docs/hardware/lowering.md, section 9). Arrays and shapes are NHWC.
namespace weir::lower {

[[nodiscard]] bool upscalesInPool(const Capabilities& capabilities);

/// Whether such an NPU can double an image of 8 or 16 bits on the way to this output.
[[nodiscard]] bool suitsDoubling(const Capabilities& capabilities, const Shape& input, const Shape& output);

/// The array with these rows and these columns. If it `doubles`, the hardware does while both repeat evenly.
[[nodiscard]] Array pickedPixels(Builder& builder, Array array, const std::array<std::vector<int>, 2>& positions,
                                 bool doubles);

/// For each output along one axis, the first of its two inputs and the share of the second.
struct Blends {
    std::vector<int> firsts; ///< -1 before the first input.
    std::vector<int> shares;
    int whole = 1; ///< The shares are in units of one over this.

    /// Beyond either end, the edge itself takes all the weight.
    void clampTo(int inputs);

    /// The sets of outputs that share their weights.
    [[nodiscard]] std::vector<SlicePair> pairs() const;
};

/// Emits a depthwise kernel for each pair of such sets. `scaling` is one with formats, rounding and records for the
/// weighted sums. Without it they are divided by their weights, with halves going away from zero.
void blendPhases(Builder& builder, std::array<Blends, 2> axes, Array input, const Array& output,
                 const std::optional<Compute>& scaling = {});

} // namespace weir::lower
