#pragma once

#include "settings/target.h"

namespace weir {

struct ResolvedTarget;

/// Values that stand in place of the system's own, so that one can be tried without an `.ini` file.
struct SystemOverrides {
    std::optional<double> clockHz;       ///< SRAM follows it, while flash and DRAM keep their speed.
    std::optional<double> sramBandwidth; ///< In bytes a second, as are the next two.
    std::optional<double> flashBandwidth;
    std::optional<double> dramBandwidth;

    friend bool operator==(const SystemOverrides&, const SystemOverrides&) = default;
};

/// The setting for the bandwidth of one sort of memory.
struct BandwidthSetting {
    std::string_view memory; ///< "flash"
    std::string_view flag;
    std::optional<double> SystemOverrides::* field;
};

inline constexpr std::string_view npuClockFlag = "--npu-clock";
inline constexpr std::array<BandwidthSetting, 3> bandwidthSettings = {{
    {"SRAM", "--sram-bandwidth", &SystemOverrides::sramBandwidth},
    {"flash", "--flash-bandwidth", &SystemOverrides::flashBandwidth},
    {"DRAM", "--dram-bandwidth", &SystemOverrides::dramBandwidth},
}};

/// The most bytes a second that a memory on one of the target's ports can move.
[[nodiscard]] double bandwidthOf(const Target& target, const Memory& memory);

/// The same for the memory that the setting is about, if the target has it.
[[nodiscard]] std::optional<double> bandwidthOf(const Target& target, const BandwidthSetting& setting);

/// Changes the target and its list of values, and warns of an override that cannot have its full effect.
void applyOverrides(const SystemOverrides& overrides, ResolvedTarget& resolved);

} // namespace weir
