#include "lower/scales.h"

#include "base/invariant.h"

#include <bit>

namespace weir::lower {

program::Scale scaleOf(reference::Multiplier multiplier)
{
    ensure(multiplier.mantissa >= 0 && multiplier.shift >= 0, "a scale suits the hardware");
    return {static_cast<std::uint32_t>(multiplier.mantissa), multiplier.shift};
}

program::Scale scaleOf(double real)
{
    return scaleOf(reference::quantiseMultiplier(real));
}

program::Scale dividingScale(int count)
{
    if (count == 1) {
        return {};
    }
    const int bits = static_cast<int>(std::bit_width(static_cast<unsigned>(count - 1)));
    const std::uint64_t numerator = (std::uint64_t{1} << (31 + bits)) + (std::uint64_t{1} << bits);
    return {static_cast<std::uint32_t>(numerator / count), 31 + bits};
}

ValueRange clampOf(FusedActivation activation, const Tensor& output)
{
    return output.type == DataType::Int32 ? limitsOf(program::ElementType::Int32)
                                          : reference::activationRange(activation, output);
}

} // namespace weir::lower
