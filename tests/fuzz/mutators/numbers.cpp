#include "fuzz/mutators/mutators.h"

#include <cmath>
#include <limits>

namespace weir::fuzz {

std::int64_t oddNumber(std::int64_t old, Dice& dice)
{
    const int kind = dice.between(0, 99);
    if (kind < 45) {
        return dice.between(0, 9);
    }
    if (kind < 70) {
        return static_cast<std::int32_t>(old) + std::int64_t{dice.between(-3, 3)};
    }
    if (kind < 75) {
        return -dice.between(1, 5);
    }
    const int bits = kind < 93 ? dice.between(4, 8) : dice.between(9, 32);
    const std::int64_t edge = (std::int64_t{1} << bits) + dice.between(-1, 1);
    return dice.chance(10) ? -edge : edge;
}

float oddReal(float old, Dice& dice)
{
    using Limits = std::numeric_limits<float>;
    const int kind = dice.between(0, 9);
    if (kind < 6) {
        const float factor = dice.among({1.0F, 1.0001F, 1.37F});
        return std::ldexp(old * factor, kind < 4 ? dice.between(-4, 4) : dice.between(-40, 40));
    }
    if (kind < 8) {
        return std::ldexp(1.0F, dice.between(-17, 4));
    }
    return dice.among({0.0F, -old, Limits::min(), Limits::denorm_min(), Limits::max(), Limits::infinity(),
                       Limits::quiet_NaN(), 1e-20F, 1e20F});
}

} // namespace weir::fuzz
