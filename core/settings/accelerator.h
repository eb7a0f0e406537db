#pragma once

#include <array>
#include <cstdint>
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

/// What can be said of any accelerator. The rest is its family's, under npu/.
struct AcceleratorSpec {
    std::string_view name;      ///< "ethos-u55-128"
    std::string_view shortName; ///< "U55-128"
    Product product;
    int cores;
    int macsPerCore;
    int addressBits;
    int busBytes;
    int defaultReadsInFlight; ///< What the driver allows on a port; of writes, half as many.
    std::uint32_t configWord; ///< By which the driver knows what a stream was compiled for.
};

[[nodiscard]] const AcceleratorSpec& specOf(Accelerator accelerator);
[[nodiscard]] std::optional<Accelerator> acceleratorNamed(std::string_view name);

} // namespace weir
