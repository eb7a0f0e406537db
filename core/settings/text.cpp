#include "settings/text.h"

#include "base/text.h"
#include "model/validate.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numeric>
#include <sstream>

namespace weir {
namespace {

constexpr Bytes kibibyte = 1024;

std::size_t editDistance(std::string_view from, std::string_view to)
{
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 1; i < row.size(); ++i) {
            const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
            diagonal = row[i];
            row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
        }
    }
    return row.back();
}

/// "409,600" becomes "409600". Commas anywhere else, as in "1,5", are left to be refused.
std::string withoutThousandsSeparators(std::string text)
{
    for (auto position = static_cast<std::ptrdiff_t>(text.size()) - 4; position > 0; position -= 4) {
        if (text[position] != ',') {
            break;
        }
        text.erase(position, 1);
    }
    return text;
}

std::optional<Bytes> unitNamed(std::string_view suffix)
{
    if (suffix.empty() || suffix == "b" || suffix == "byte" || suffix == "bytes") {
        return 1;
    }
    const std::size_t power = std::string_view("kmg").find(suffix.front());
    const std::string_view rest = suffix.substr(1);
    if (power == std::string_view::npos || !(rest.empty() || rest == "b" || rest == "ib")) {
        return std::nullopt;
    }
    return kibibyte << (10 * power);
}

std::optional<double> sizeInBytes(const std::string& text)
{
    if (const auto whole = parseInteger(withoutThousandsSeparators(text))) {
        return static_cast<double>(*whole);
    }
    const std::size_t digits = text.find_last_of("0123456789") + 1;
    const auto unit = unitNamed(trimmed(std::string_view(text).substr(digits)));
    const std::string number = text.substr(0, digits);
    const auto count = parseReal(unit == 1 ? withoutThousandsSeparators(number) : number);
    // "393.216" bytes is a grouped number misread, so only a larger unit may have a fraction.
    if (!unit || !count ||
        (unit == 1 && number.find('.') != std::string::npos && !number.ends_with(".0") &&
         number.find('e') == std::string::npos)) {
        return std::nullopt;
    }
    return *count * static_cast<double>(*unit);
}

} // namespace

Result<Bytes> parseByteSize(std::string_view text)
{
    constexpr double largest = Bytes{1} << 40;
    const auto bytes = sizeInBytes(lowerCased(trimmed(text)));
    if (!bytes || *bytes < 0) {
        return fail("{} is not a size; write it like 409600, 400K, 1.5M or 0x64000", inQuotes(text));
    }
    if (*bytes > largest) {
        return fail("{} is more than the 1024G that an Ethos-U can address", inQuotes(text));
    }
    return static_cast<Bytes>(*bytes);
}

Result<Bytes> parseBudget(std::string_view text)
{
    const Result<Bytes> bytes = parseByteSize(text);
    return bytes == 0 ? Result<Bytes>(fail("nothing fits a budget of 0 bytes; write it like 256K")) : bytes;
}

std::string spellByteSize(Bytes bytes)
{
    if (bytes == 0 || bytes % kibibyte != 0) {
        return std::to_string(bytes);
    }
    const Bytes count = bytes / kibibyte;
    return count % kibibyte == 0 ? fmt::format("{}M", count / kibibyte) : fmt::format("{}K", count);
}

std::optional<std::int64_t> parseInteger(std::string_view text)
{
    std::string digits = lowerCased(text.starts_with('+') ? text.substr(1) : text);
    std::erase(digits, '_');
    const bool isHexadecimal = digits.starts_with("0x");
    const char* end = digits.data() + digits.size();
    std::int64_t value = 0;
    const auto [stop, error] =
        std::from_chars(digits.data() + (isHexadecimal ? 2 : 0), end, value, isHexadecimal ? 16 : 10);
    return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

std::optional<double> parseReal(std::string_view text)
{
    std::string digits(text.starts_with('+') ? text.substr(1) : text);
    std::erase(digits, '_');
    double value = 0;
#ifdef __cpp_lib_to_chars
    const char* end = digits.data() + digits.size();
    const auto [stop, error] = std::from_chars(digits.data(), end, value);
    const bool isWhole = error == std::errc() && stop == end;
#else
    // libc++ cannot read a double with from_chars().
    std::istringstream stream(digits);
    stream.imbue(std::locale::classic());
    const bool isWhole = stream >> std::noskipws >> value && stream.eof();
#endif
    return isWhole && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

Result<std::string> decodeText(BlobView bytes)
{
    std::string text(bytes.begin(), bytes.end());
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
        std::string decoded(2 * text.size(), '\0');
        char* from = text.data();
        char* to = decoded.data();
        std::size_t unread = text.size();
        std::size_t unused = decoded.size();
        iconv_t converter = iconv_open("UTF-8", "UTF-16");
        iconv(converter, &from, &unread, &to, &unused);
        iconv_close(converter);
        if (unread > 0) {
            return fail("its UTF-16 is damaged at byte {}; save it as UTF-8", text.size() - unread);
        }
        text = decoded.substr(0, decoded.size() - unused);
    }
    if (text.find('\0') != std::string::npos) {
        return fail("it is not text in UTF-8, or in UTF-16 with a byte-order mark");
    }
    return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::string_view trimmed(std::string_view text)
{
    constexpr std::string_view blanks = " \t\r\n\f\v";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string lowerCased(std::string_view text)
{
    std::string result(text);
    for (char& letter : result) {
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    return result;
}

std::string listOfChoices(const std::vector<std::string>& names)
{
    std::string list;
    for (std::size_t i = 0; i < names.size(); ++i) {
        list += (i == 0 ? "" : i + 1 == names.size() ? " or " : ", ") + printable(names[i]);
    }
    return list;
}

std::optional<std::string> nearestName(std::string_view given, const std::vector<std::string>& names)
{
    constexpr std::size_t longestCompared = 100;
    const std::string wanted = lowerCased(given.substr(0, longestCompared));
    std::optional<std::string> nearest;
    std::size_t least = std::max<std::size_t>(wanted.size() / 3, 2) + 1;
    for (const std::string& name : names) {
        const std::size_t distance = editDistance(wanted, lowerCased(name.substr(0, longestCompared)));
        if (distance < least) {
            least = distance;
            nearest = name;
        }
    }
    return nearest;
}

Result<std::size_t> chooseName(std::string_view what, std::string_view given, const std::vector<std::string>& names)
{
    constexpr std::size_t mostListed = 24;
    auto found = std::find(names.begin(), names.end(), given);
    if (found == names.end()) {
        const std::string wanted = lowerCased(given);
        found = std::find_if(names.begin(), names.end(), [&](const auto& name) { return lowerCased(name) == wanted; });
    }
    if (found != names.end()) {
        return found - names.begin();
    }
    if (const auto nearest = nearestName(given, names)) {
        return fail("there is no {} {}; did you mean {}?", what, inQuotes(given), printable(*nearest));
    }
    if (names.empty() || names.size() > mostListed) {
        return fail("there is no {} {}", what, inQuotes(given));
    }
    return fail("there is no {} {}; choose {}", what, inQuotes(given), listOfChoices(names));
}

} // namespace weir
