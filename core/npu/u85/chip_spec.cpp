#include "npu/u85/chip_spec.h"

namespace weir::npu::u85 {

const ChipSpec& chipSpecOf(Accelerator accelerator)
{
    using enum Accelerator;
    // clang-format off
    static const std::array<ChipSpec, 5> specs = {{
        {weir::specOf(U85x128),  0, {{{1, 2, 8},  {1, 1, 16}, {0}}},        8192,  8192,   768,   1, {1664, 1024, 2048, 2048}},
        {weir::specOf(U85x256),  1, {{{2, 2, 8},  {1, 4, 8},  {1, 2, 16}}}, 16384, 16384,  1536,  1, {2048, 1664, 2048, 2048}},
        {weir::specOf(U85x512),  2, {{{2, 2, 16}, {1, 4, 16}, {0}}},        16384, 32768,  3072,  2, {2048, 2048, 4096, 4096}},
        {weir::specOf(U85x1024), 3, {{{2, 2, 32}, {1, 4, 32}, {2, 4, 16}}}, 16384, 65536,  6144,  4, {4096, 4096, 6656, 3328}},
        {weir::specOf(U85x2048), 4, {{{2, 2, 64}, {1, 4, 64}, {4, 4, 16}}}, 32768, 131072, 12288, 4, {4096, 4096, 8192, 4096}},
    }};
    // clang-format on
    return specs.at(static_cast<std::size_t>(accelerator) - static_cast<std::size_t>(U85x128));
}

} // namespace weir::npu::u85
