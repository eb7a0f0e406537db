#pragma once

#include "base/geometry.h"

#include <array>
#include <optional>
#include <string_view>

namespace weir {

enum class Accelerator { U55x32, U55x64, U55x128, U55x256, U65x256, U65x512 };

inline constexpr std::array allAccelerators = {Accelerator::U55x32,  Accelerator::U55x64,  Accelerator::U55x128,
                                               Accelerator::U55x256, Accelerator::U65x256, Accelerator::U65x512};

/// What the sizes of one NPU have in common. Those of one product share their systems.
struct Product {
    std::string_view systemPrefix; ///< How the names of its built-in systems begin.
    std::string_view defaultSystem;
    std::string_view defaultMemoryMode;

    friend constexpr bool operator==(const Product&, const Product&) = default;
};

/// One column of the table in docs/hardware/legality.md, section 1. Banks are of 1 KiB, and counted for one core.
struct AcceleratorSpec {
    std::string_view name;      ///< "ethos-u55-128"
    std::string_view shortName; ///< "U55-128"
    Product product;
    bool isU65;
    int cores;
    int macsPerCore;
    Extent microBlock; ///< Of the OFM. The IFM's has the same height and width.
    int banks;
    int firstTableBank;
    int ifmGranule; ///< For 8 and 16 bits; twice this for 32.
    int accumulator32Granule;
    int accumulator40Granule;
    std::uint32_t configWord;

    /// Whether a kernel without a table uses the table banks as working memory.
    [[nodiscard]] constexpr bool sharesTableBanks() const { return banks == 16; }
    [[nodiscard]] constexpr int addressBits() const { return isU65 ? 40 : 32; }
    [[nodiscard]] constexpr int dmasInFlight() const { return isU65 ? 2 : 1; }
    [[nodiscard]] constexpr int busBytes() const { return isU65 ? 16 : 8; }
};

[[nodiscard]] const AcceleratorSpec& specOf(Accelerator accelerator);
[[nodiscard]] std::optional<Accelerator> acceleratorNamed(std::string_view name);

} // namespace weir
