#include "support/profiles.h"

#include <stdexcept>

namespace weir::test {

const std::vector<Profile>& profiles()
{
    using enum Accelerator;
    using enum Strategy;
    constexpr auto highEnd = "Ethos_U55_High_End_Embedded";
    constexpr auto deep = "Ethos_U55_Deep_Embedded";
    constexpr auto u65 = "Ethos_U65_High_End";
    constexpr auto flash = "Ethos_U85_SYS_Flash_High";
    static const std::vector<Profile> all = {
        {"u55-128-perf", {builtInTarget(U55x128, highEnd, "Shared_Sram"), Performance}},
        {"u55-128-size", {builtInTarget(U55x128, highEnd, "Shared_Sram"), Size}},
        {"u55-32-size", {builtInTarget(U55x32, deep, "Shared_Sram"), Size}},
        {"u55-64-perf", {builtInTarget(U55x64, deep, "Shared_Sram"), Performance}},
        {"u55-256-sram", {builtInTarget(U55x256, highEnd, "Sram_Only"), Performance}},
        {"u65-256-ded", {builtInTarget(U65x256, u65, "Dedicated_Sram"), Performance, 98'304}},
        {"u65-512-ded", {builtInTarget(U65x512, u65, "Dedicated_Sram"), Performance, 393'216}},
        {"u85-256-perf", {builtInTarget(U85x256, flash, "Shared_Sram"), Performance}},
        {"u85-256-size", {builtInTarget(U85x256, flash, "Shared_Sram"), Size}},
        {"u85-128-size", {builtInTarget(U85x128, "Ethos_U85_SYS_Flash_Low", "Shared_Sram"), Size}},
        {"u85-512-sram", {builtInTarget(U85x512, flash, "Sram_Only"), Performance}},
        {"u85-1024-ded", {builtInTarget(U85x1024, "Ethos_U85_SYS_DRAM_Mid", "Dedicated_Sram"), Performance, 393'216}},
        {"u85-2048-ded", {builtInTarget(U85x2048, "Ethos_U85_SYS_DRAM_High", "Dedicated_Sram"), Performance, 393'216}},
    };
    return all;
}

Settings profileNamed(std::string_view name)
{
    for (const Profile& profile : profiles()) {
        if (name == profile.name || name == profile.name + "-legacy") {
            return profile.settings;
        }
    }
    throw std::invalid_argument("there is no profile " + std::string(name));
}

} // namespace weir::test
