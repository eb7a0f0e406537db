#include "settings/accelerator.h"

namespace weir {

const AcceleratorSpec& specOf(Accelerator accelerator)
{
    constexpr Product u55 = {"Ethos_U55", "Ethos_U55_High_End_Embedded", "Shared_Sram"};
    constexpr Product u65 = {"Ethos_U65", "Ethos_U65_Client_Server", "Dedicated_Sram_384KB"};
    static constexpr std::array<AcceleratorSpec, allAccelerators.size()> specs = {{
        {"ethos-u55-32", "U55-32", u55, false, 1, 32, {1, 1, 4}, 16, 14, 2, 4, 4, 0x00001005},
        {"ethos-u55-64", "U55-64", u55, false, 1, 64, {1, 1, 8}, 16, 14, 2, 4, 8, 0x00001006},
        {"ethos-u55-128", "U55-128", u55, false, 1, 128, {1, 2, 8}, 24, 22, 4, 8, 12, 0x00001807},
        {"ethos-u55-256", "U55-256", u55, false, 1, 256, {2, 2, 8}, 48, 46, 8, 16, 20, 0x00003008},
        {"ethos-u65-256", "U65-256", u65, true, 1, 256, {2, 2, 8}, 48, 46, 8, 16, 20, 0x10003008},
        {"ethos-u65-512", "U65-512", u65, true, 2, 256, {2, 2, 8}, 48, 46, 8, 16, 20, 0x10006009},
    }};
    return specs[static_cast<std::size_t>(accelerator)];
}

std::optional<Accelerator> acceleratorNamed(std::string_view name)
{
    for (const Accelerator accelerator : allAccelerators) {
        if (specOf(accelerator).name == name) {
            return accelerator;
        }
    }
    return std::nullopt;
}

} // namespace weir
