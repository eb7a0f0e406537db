#include "settings/accelerator.h"

namespace weir {

const AcceleratorSpec& specOf(Accelerator accelerator)
{
    constexpr Product u55 = {"Ethos_U55", "Ethos_U55_High_End_Embedded", "Shared_Sram"};
    constexpr Product u65 = {"Ethos_U65", "Ethos_U65_Client_Server", "Dedicated_Sram_384KB"};
    static constexpr std::array<AcceleratorSpec, allAccelerators.size()> specs = {{
        {"ethos-u55-32", "U55-32", u55, 1, 32, 32, 8, 32, 0x00001005},
        {"ethos-u55-64", "U55-64", u55, 1, 64, 32, 8, 32, 0x00001006},
        {"ethos-u55-128", "U55-128", u55, 1, 128, 32, 8, 32, 0x00001807},
        {"ethos-u55-256", "U55-256", u55, 1, 256, 32, 8, 32, 0x00003008},
        {"ethos-u65-256", "U65-256", u65, 1, 256, 40, 16, 64, 0x10003008},
        {"ethos-u65-512", "U65-512", u65, 2, 256, 40, 16, 64, 0x10006009},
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
