#pragma once

#include "npu/u85/chip_spec.h"

namespace weir::npu::u85 {

/// The choices for a kernel besides its block, which KernelSetup holds as one number.
struct KernelMode {
    int microBlock = 0; ///< Among the accelerator's.
    bool partKernelFirst = false;
    program::WeightCoding coding;

    [[nodiscard]] static constexpr KernelMode numbered(int number)
    {
        return {number >> 3, (number & 1) != 0, {(number & 2) != 0, (number & 4) != 0}};
    }

    [[nodiscard]] constexpr int number() const
    {
        return microBlock << 3 | (coding.isSparse ? 4 : 0) | (coding.isFast ? 2 : 0) | (partKernelFirst ? 1 : 0);
    }

    /// The links of a chain take only the micro-block.
    constexpr void applyTo(program::Kernel& kernel, const ChipSpec& spec) const
    {
        const Extent& shape = spec.microBlocks[microBlock];
        kernel.microBlock = {static_cast<std::uint8_t>(shape.height), static_cast<std::uint8_t>(shape.width)};
        if (kernel.arithmetic.kind == program::KernelKind::Convolution) {
            kernel.partKernelFirst = partKernelFirst;
            kernel.weightCoding = coding;
        }
    }
};

} // namespace weir::npu::u85
