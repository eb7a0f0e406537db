#include "ui/widgets/limit_scale.h"

#include <bit>
#include <cmath>

namespace weir::ui {

LimitScale::LimitScale(Bytes smallest, Bytes largest)
{
    // A cache may be empty, which a logarithm cannot show: that schedule stands at the left end.
    const double high = std::max<double>(largest, alignment);
    const double low = smallest > 0 ? static_cast<double>(smallest) : high / 1024;
    const double margin = std::max(1.12, std::pow(high / low, 0.1));
    least = low / margin;
    most = high * margin;
}

double LimitScale::fractionOf(Bytes bytes) const
{
    return std::log(std::clamp<double>(bytes, least, most) / least) / std::log(most / least);
}

Bytes LimitScale::limitAt(double fraction, const FrontierPoints& frontier, double reach) const
{
    fraction = std::clamp(fraction, 0.0, 1.0);
    const auto distanceOf = [&](const FrontierPoint& point) {
        return std::abs(fractionOf(point.sramBytes) - fraction);
    };
    const auto nearest = std::min_element(frontier.begin(), frontier.end(),
                                          [&](const auto& a, const auto& b) { return distanceOf(a) < distanceOf(b); });
    if (nearest != frontier.end() && distanceOf(*nearest) <= reach) {
        return nearest->sramBytes;
    }
    const double bytes = least * std::pow(most / least, fraction);
    const auto unit = static_cast<Bytes>(std::bit_floor(std::max<std::uint64_t>(std::llround(bytes / 64), alignment)));
    return std::llround(bytes / static_cast<double>(unit)) * unit;
}

} // namespace weir::ui
