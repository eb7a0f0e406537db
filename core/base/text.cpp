#include "base/text.h"

#include "base/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace weir {
namespace {

/// The length of the valid UTF-8 sequence of a printable character that `text` starts with, or 0.
std::size_t printableLength(std::string_view text)
{
    const auto lead = static_cast<unsigned char>(text.front());
    const std::size_t length = lead < 0x80   ? 1
                               : lead < 0xC2 ? 0
                               : lead < 0xE0 ? 2
                               : lead < 0xF0 ? 3
                               : lead < 0xF5 ? 4
                                             : 0;
    if (length == 0 || length > text.size()) {
        return 0;
    }
    char32_t code = length == 1 ? lead : lead & (0x7F >> length);
    for (const char next : text.substr(1, length - 1)) {
        if ((next & 0xC0) != 0x80) {
            return 0;
        }
        code = code << 6 | (next & 0x3F);
    }
    static constexpr std::array<char32_t, 5> least = {0, 0x20, 0xA0, 0x800, 0x10000};
    const bool isSurrogate = code >= 0xD800 && code < 0xE000;
    const bool reordersText = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return code >= least.at(length) && code != 0x7F && code <= 0x10FFFF && !isSurrogate && !reordersText ? length : 0;
}

} // namespace

std::string printable(std::string_view text)
{
    std::string result;
    result.reserve(text.size());
    while (!text.empty()) {
        const std::size_t length = printableLength(text);
        result += length > 0 ? text.substr(0, length) : "?";
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return result;
}

std::string inQuotes(std::string_view text)
{
    constexpr std::size_t longest = 80;
    std::size_t length = std::min(text.size(), longest);
    const auto continuesCharacter = [](unsigned char byte) { return (byte & 0xC0) == 0x80; };
    while (length > 0 && length < text.size() && continuesCharacter(text[length])) {
        --length;
    }
    return fmt::format("'{}{}'", printable(text.substr(0, length)), length < text.size() ? "..." : "");
}

std::string counted(std::int64_t count, std::string_view noun)
{
    return fmt::format("{} {}{}", formatCount(count), noun, count == 1 ? "" : "s");
}

} // namespace weir
