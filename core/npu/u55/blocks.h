#pragma once

#include "npu/u55/chip_spec.h"
#include "program/command.h"

/// Which blocks the hardware allows, and where they go in SHRAM (docs/hardware/legality.md, sections 4 and 5).
namespace weir::npu::u55 {

inline constexpr Extent largestBlock = {32, 64, 128};

/// How many input channels one job of this kernel fetches.
[[nodiscard]] int jobDepth(const program::Kernel& kernel);

/// The block of a stripe, given the one that was chosen for the tallest. A single row gets accumulators for one row,
/// which known streams pair only with the lowest block.
[[nodiscard]] Extent blockForStripe(const program::Kernel& stripe, Extent chosen, const ChipSpec& spec);

/// The least SHRAM that `kernel.block` needs; nothing if it does not fit.
[[nodiscard]] std::optional<program::ShramLayout> shramLayout(const program::Kernel& kernel, const ChipSpec& spec);

/// Whether a kernel must wait for the one before it to leave SHRAM.
[[nodiscard]] constexpr bool layoutsClash(const program::ShramLayout& before, const program::ShramLayout& after)
{
    return after.inputEnd > before.accumulatorStart || after.accumulatorStart < before.inputEnd;
}

/// Whether a convolution takes fewer cycles in part-kernel-first order than depth first.
[[nodiscard]] bool prefersPartKernel(const program::Window& window, int inputDepth, program::ElementType inputType);

} // namespace weir::npu::u55
