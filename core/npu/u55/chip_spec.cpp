#include "npu/u55/chip_spec.h"

namespace weir::npu::u55 {

const ChipSpec& chipSpecOf(Accelerator accelerator)
{
    using enum Accelerator;
    static const std::array<ChipSpec, 6> specs = {{
        {weir::specOf(U55x32), {1, 1, 4}, 16, 14, 2, 4, 4, 1, false, false, false},
        {weir::specOf(U55x64), {1, 1, 8}, 16, 14, 2, 4, 8, 1, false, false, false},
        {weir::specOf(U55x128), {1, 2, 8}, 24, 22, 4, 8, 12, 1, false, false, false},
        {weir::specOf(U55x256), {2, 2, 8}, 48, 46, 8, 16, 20, 1, false, false, false},
        {weir::specOf(U65x256), {2, 2, 8}, 48, 46, 8, 16, 20, 2, true, true, true},
        {weir::specOf(U65x512), {2, 2, 8}, 48, 46, 8, 16, 20, 2, true, true, true},
    }};
    return specs.at(static_cast<std::size_t>(accelerator));
}

} // namespace weir::npu::u55
