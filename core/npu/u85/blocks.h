#pragma once

#include "npu/u85/chip_spec.h"

/// How a kernel's work is divided, and what that takes of the NPU's buffers (docs/hardware/u85/legality.md).
namespace weir::npu::u85 {

inline constexpr Extent largestBlock = {128, 128, 1024};

/// The kernel's micro-block. If the accelerator has none of its shape, the first that it has.
[[nodiscard]] Extent microBlockOf(const program::Kernel& kernel, const ChipSpec& spec);

/// Whether a kernel can run on one of the accelerator's micro-blocks.
[[nodiscard]] bool suitsMicroBlock(const program::Kernel& kernel, Extent microBlock, const ChipSpec& spec);

/// How many input channels one job fetches. For a convolution it is also the IFM block of its weights' order.
[[nodiscard]] int jobDepth(const program::Kernel& kernel, const ChipSpec& spec);

/// What one job of `kernel.block` takes of the input buffer, for a kernel that accumulates.
[[nodiscard]] Bytes jobBytes(const program::Kernel& kernel, const ChipSpec& spec);

/// Whether one job fits the input buffer or, for a lone block that does not sum over depth, the whole input does.
[[nodiscard]] bool fitsInputBuffer(const program::Kernel& kernel, const ChipSpec& spec);

/// What `kernel.block` takes of the accumulators.
[[nodiscard]] Bytes blockSumBytes(const program::Kernel& kernel);

/// The widest block of a resize.
[[nodiscard]] int widestResizeBlock(const program::Kernel& kernel, const ChipSpec& spec);

/// How the weight stream of a convolution or a depthwise kernel is padded (docs/hardware/u85/weights.md).
struct WeightSteps {
    int unit = 1;  ///< Input channels that go through all the taps together.
    int row = 1;   ///< Input channels that lie side by side.
    int batch = 1; ///< Taps that go together.
    int gap = 0;   ///< Empty taps after each batch.

    friend constexpr auto operator<=>(const WeightSteps&, const WeightSteps&) = default;
};

[[nodiscard]] WeightSteps weightStepsOf(const program::Kernel& kernel, const ChipSpec& spec);

/// Where in the table memory a kernel looks for its table; empty if it has none.
[[nodiscard]] ByteRange tableBytesOf(const program::Kernel& kernel);

} // namespace weir::npu::u85
