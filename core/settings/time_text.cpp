#include "base/text.h"
#include "settings/text.h"

#include <span>

namespace weir {
namespace {

/// A power of ten, as a quotient, since 0.001 has no exact double.
struct UnitSuffix {
    std::string_view suffix;
    double multiplier = 1;
    double divisor = 1;
};

std::optional<double> parseWithUnit(std::string_view text, std::span<const UnitSuffix> units)
{
    const std::string lower = lowerCased(trimmed(text));
    for (const UnitSuffix& unit : units) {
        if (lower.ends_with(unit.suffix)) {
            const auto count = parseReal(trimmed(std::string_view(lower).substr(0, lower.size() - unit.suffix.size())));
            return count ? std::optional(*count * unit.multiplier / unit.divisor) : std::nullopt;
        }
    }
    return std::nullopt;
}

} // namespace

Result<double> parseDuration(std::string_view text)
{
    constexpr std::array<UnitSuffix, 4> units = {{{"ms", 1, 1e3}, {"us", 1, 1e6}, {"µs", 1, 1e6}, {"s"}}};
    const std::optional<double> seconds = parseWithUnit(text, units);
    if (!seconds || *seconds <= 0) {
        return fail("{} is not a time; write it like 15ms, 800us or 0.2s", inQuotes(text));
    }
    return *seconds;
}

Result<double> parseFrequency(std::string_view text)
{
    constexpr double slowest = 1e4;
    constexpr double fastest = 1e11;
    constexpr std::array<UnitSuffix, 7> units = {
        {{"ghz", 1e9}, {"mhz", 1e6}, {"khz", 1e3}, {"hz"}, {"g", 1e9}, {"m", 1e6}, {""}}};
    const std::optional<double> hertz = parseWithUnit(text, units);
    if (!hertz || *hertz < slowest || *hertz > fastest) {
        return fail("{} is not a clock from 10kHz to 100GHz; write it like 400MHz", inQuotes(text));
    }
    return *hertz;
}

Result<double> parseBandwidth(std::string_view text)
{
    constexpr double slowest = 1e4;
    constexpr double fastest = 1e12;
    constexpr std::array<UnitSuffix, 6> units = {
        {{"gib/s", 1 << 30}, {"mib/s", 1 << 20}, {"gb/s", 1e9}, {"mb/s", 1e6}, {"kb/s", 1e3}, {"b/s"}}};
    if (trimmed(text).ends_with("Mb/s") || trimmed(text).ends_with("Gb/s")) {
        return fail("{} is in bits; divide it by 8, and write it like 100MB/s", inQuotes(text));
    }
    const std::optional<double> rate = parseWithUnit(text, units);
    if (!rate || *rate < slowest || *rate > fastest) {
        return fail("{} is not a bandwidth from 10kB/s to 1000GB/s; write it like 100MB/s", inQuotes(text));
    }
    return *rate;
}

std::string spellDuration(double seconds)
{
    const std::string rounded = fmt::format("{:.9g}ms", seconds * 1e3);
    return parseDuration(rounded) == seconds ? rounded : fmt::format("{}s", seconds);
}

std::string spellFrequency(double hertz)
{
    const std::string rounded = fmt::format("{:.9g}MHz", hertz / 1e6);
    return parseFrequency(rounded) == hertz ? rounded : fmt::format("{}Hz", hertz);
}

std::string spellBandwidth(double bytesPerSecond)
{
    const std::string rounded = fmt::format("{:.9g}MB/s", bytesPerSecond / 1e6);
    return parseBandwidth(rounded) == bytesPerSecond ? rounded : fmt::format("{}B/s", bytesPerSecond);
}

} // namespace weir
