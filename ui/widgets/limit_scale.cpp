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

double LimitScale::bytesAt(double fraction) const
{
    return least * std::pow(most / least, std::clamp(fraction, 0.0, 1.0));
}

std::vector<Bytes> LimitScale::roundSizes(double gap) const
{
    constexpr std::size_t enough = 4;
    std::vector<Bytes> sizes;
    // Ever finer parts of an octave, in sixteenths of its start.
    for (Bytes part = 16; part > 0 && (part >= 8 || sizes.size() < enough); part /= 2) {
        for (Bytes start = 16; static_cast<double>(start) <= most; start *= 2) {
            for (Bytes size = start; size < 2 * start; size += start / 16 * part) {
                const bool isInside = static_cast<double>(size) >= least && static_cast<double>(size) <= most;
                const bool isCrowded = std::ranges::any_of(
                    sizes, [&](Bytes other) { return std::abs(fractionOf(other) - fractionOf(size)) < gap; });
                if (isInside && !isCrowded && (size < 1024 || size % 512 == 0)) {
                    sizes.push_back(size);
                }
            }
        }
    }
    return sizes;
}

Bytes LimitScale::rounded(double bytes)
{
    bytes = std::max(bytes, 0.0);
    const auto unit = static_cast<Bytes>(std::bit_floor(std::max<std::uint64_t>(std::llround(bytes / 64), alignment)));
    return std::llround(bytes / static_cast<double>(unit)) * unit;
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
    return rounded(bytesAt(fraction));
}

} // namespace weir::ui
