#include "settings/accelerator.h"

namespace weir {

const AcceleratorSpec& specOf(Accelerator accelerator)
{
    constexpr Product u55 = {
        "Ethos_U55", "Ethos_U55_High_End_Embedded", "Shared_Sram", {{{32, 16}, {32, 16}}}, 0x10060000, 0xF00000FF};
    constexpr Product u65 = {
        "Ethos_U65", "Ethos_U65_Client_Server", "Dedicated_Sram_384KB", {{{64, 32}, {64, 32}}}, 0x10060000, 0xF00000FF};
    constexpr Product u85 = {
        "Ethos_U85", "Ethos_U85_SYS_DRAM_Mid", "Dedicated_Sram_384KB", {{{12, 16}, {64, 32}}}, 0x20007000, 0xF00007FF};
    static constexpr std::array<AcceleratorSpec, allAccelerators.size()> specs = {{
        {"ethos-u55-32", "U55-32", u55, 1, 32, 32, 8, 0x00001005},
        {"ethos-u55-64", "U55-64", u55, 1, 64, 32, 8, 0x00001006},
        {"ethos-u55-128", "U55-128", u55, 1, 128, 32, 8, 0x00001807},
        {"ethos-u55-256", "U55-256", u55, 1, 256, 32, 8, 0x00003008},
        {"ethos-u65-256", "U65-256", u65, 1, 256, 40, 16, 0x10003008},
        {"ethos-u65-512", "U65-512", u65, 2, 256, 40, 16, 0x10006009},
        {"ethos-u85-128", "U85-128", u85, 1, 128, 40, 16, 0x20000117, 2, 1},
        {"ethos-u85-256", "U85-256", u85, 1, 256, 40, 16, 0x20000118, 2, 1},
        {"ethos-u85-512", "U85-512", u85, 1, 512, 40, 16, 0x20001119, 2, 1},
        {"ethos-u85-1024", "U85-1024", u85, 1, 1024, 40, 16, 0x2000251A, 2, 2},
        {"ethos-u85-2048", "U85-2048", u85, 1, 2048, 40, 16, 0x2000261B, 4, 2},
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
