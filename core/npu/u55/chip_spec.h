#pragma once

#include "base/geometry.h"
#include "base/units.h"
#include "settings/accelerator.h"

namespace weir::npu::u55 {

inline constexpr Bytes bankBytes = 1024;
inline constexpr Bytes tableSlotBytes = 256;
inline constexpr int tableSlots = 8;

/// One column of the table in docs/hardware/legality.md, section 1. Banks are counted for one core.
struct ChipSpec : AcceleratorSpec {
    Extent microBlock; ///< Of the OFM. The IFM's has the same height and width.
    int banks = 0;
    int firstTableBank = 0;
    int ifmGranule = 0; ///< For 8 and 16 bits; twice this for 32.
    int accumulator32Granule = 0;
    int accumulator40Granule = 0;
    int dmasInFlight = 1;
    bool hasExtendedRegisters = false; ///< Those for a second core, and for DMAs of several dimensions.
    bool allowsUnalignedDma = false;
    bool hasLinuxDriver = false; ///< That driver has rules of its own (section 12).

    /// Whether a kernel without a table uses the table banks as working memory.
    [[nodiscard]] constexpr bool sharesTableBanks() const { return banks == 16; }
};

[[nodiscard]] const ChipSpec& chipSpecOf(Accelerator accelerator);

} // namespace weir::npu::u55
