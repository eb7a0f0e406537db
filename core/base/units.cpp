#include "base/units.h"

#include <fmt/core.h>

namespace weir {

std::string formatBytes(Bytes bytes)
{
    constexpr Bytes kibibyte = 1024;
    constexpr Bytes mebibyte = kibibyte * kibibyte;
    if (bytes < 0) {
        return "-" + formatBytes(-bytes);
    }
    if (bytes < kibibyte) {
        return fmt::format("{} B", bytes);
    }
    const Bytes unit = bytes < mebibyte ? kibibyte : mebibyte;
    const Bytes tenths = ceilDiv(bytes * 10, unit);
    return fmt::format("{}.{} {}", tenths / 10, tenths % 10, unit == kibibyte ? "KiB" : "MiB");
}

std::string formatCount(std::int64_t count)
{
    std::string text = std::to_string(count);
    const int firstDigit = count < 0 ? 1 : 0;
    for (int position = static_cast<int>(text.size()) - 3; position > firstDigit; position -= 3) {
        text.insert(position, 1, ',');
    }
    return text;
}

std::string formatSeconds(double seconds)
{
    if (seconds < 0) {
        return "-" + formatSeconds(-seconds);
    }
    if (seconds < 1e-3) {
        return fmt::format("{:.1f} µs", seconds * 1e6);
    }
    return seconds < 1 ? fmt::format("{:.2f} ms", seconds * 1e3) : fmt::format("{:.2f} s", seconds);
}

} // namespace weir
