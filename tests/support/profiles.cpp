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
    static const std::vector<Profile> all = {
        {"u55-128-perf", {builtInTarget(U55x128, highEnd, "Shared_Sram"), Performance}},
        {"u55-128-size", {builtInTarget(U55x128, highEnd, "Shared_Sram"), Size}},
        {"u55-32-size", {builtInTarget(U55x32, deep, "Shared_Sram"), Size}},
        {"u55-64-perf", {builtInTarget(U55x64, deep, "Shared_Sram"), Performance}},
        {"u55-256-sram", {builtInTarget(U55x256, highEnd, "Sram_Only"), Performance}},
        {"u65-256-ded", {builtInTarget(U65x256, u65, "Dedicated_Sram"), Performance, 98'304}},
        {"u65-512-ded", {builtInTarget(U65x512, u65, "Dedicated_Sram"), Performance, 393'216}},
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
