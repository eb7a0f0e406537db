#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace weir {

enum class Accelerator {
    U55x32,
    U55x64,
    U55x128,
    U55x256,
    U65x256,
    U65x512,
    U85x128,
    U85x256,
    U85x512,
    U85x1024,
    U85x2048
};

inline constexpr std::array allAccelerators = {Accelerator::U55x32,   Accelerator::U55x64,  Accelerator::U55x128,
                                               Accelerator::U55x256,  Accelerator::U65x256, Accelerator::U65x512,
                                               Accelerator::U85x128,  Accelerator::U85x256, Accelerator::U85x512,
                                               Accelerator::U85x1024, Accelerator::U85x2048};

/// How many transactions the driver lets be in flight, unless the system says.
struct InFlight {
    int reads = 0;
    int writes = 0;

    friend constexpr bool operator==(const InFlight&, const InFlight&) = default;
};

/// What the sizes of one NPU have in common. Those of one product share their systems.
struct Product {
    std::string_view systemPrefix; ///< How the names of its built-in systems begin.
    std::string_view defaultSystem;
    std::string_view defaultMemoryMode;
    std::array<InFlight, 2> inFlight; ///< For each port.
    std::uint32_t idWord;             ///< The version of its architecture, for the driver.
    std::uint32_t comparedConfigBits; ///< Those of the configuration word that the driver holds against the hardware.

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
    std::uint32_t configWord; ///< By which the driver knows what a stream was compiled for.
    /// How many buses make up its port to SRAM, and its port to other memory. Each has transactions of its own in
    /// flight, in bursts of the memory's length. 0 if its ports are single buses, with bursts of 64 bytes.
    int sramBuses = 0;
    int externalBuses = 0;
};

[[nodiscard]] const AcceleratorSpec& specOf(Accelerator accelerator);
[[nodiscard]] std::optional<Accelerator> acceleratorNamed(std::string_view name);

} // namespace weir
