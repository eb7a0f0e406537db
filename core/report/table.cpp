#include "report/table.h"

#include "base/units.h"

#include <fmt/core.h>

#include <algorithm>

namespace weir::report {
namespace {

bool startsCharacter(char byte)
{
    return (byte & 0xC0) != 0x80;
}

std::size_t charactersOf(std::string_view text)
{
    return std::count_if(text.begin(), text.end(), startsCharacter);
}

std::size_t offsetOfCharacter(std::string_view text, std::size_t index)
{
    return std::find_if(text.begin(), text.end(), [&](char byte) { return startsCharacter(byte) && index-- == 0; }) -
           text.begin();
}

} // namespace

std::string formatTable(const std::vector<Row>& rows, std::string_view alignments)
{
    std::vector<std::size_t> widths(alignments.size());
    for (const Row& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            widths.at(i) = std::max(widths.at(i), charactersOf(row[i]));
        }
    }
    std::string text;
    for (const Row& row : rows) {
        std::string line;
        for (std::size_t i = 0; i < row.size(); ++i) {
            const std::string padding(widths[i] - charactersOf(row[i]), ' ');
            line += "  " + (alignments[i] == 'r' ? padding + row[i] : row[i] + padding);
        }
        text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    }
    return text;
}

std::string csvText(std::string_view text)
{
    const std::size_t first = text.find_first_not_of(" \t\r\n");
    const bool isFormula =
        first != std::string_view::npos && std::string_view("=+-@").find(text[first]) != std::string_view::npos;
    std::string field = isFormula ? "'" : "";
    for (const char c : text) {
        field.append(c == '"' ? 2 : 1, c);
    }
    // Some locales split at semicolons, which would start a new cell inside a name.
    return text.find_first_of(",;\"\t\r\n") == std::string_view::npos ? field : '"' + field + '"';
}

std::string csvLine(const Row& fields)
{
    std::string line;
    for (const std::string& field : fields) {
        line += field + (&field == &fields.back() ? '\n' : ',');
    }
    return line;
}

std::string elided(std::string_view text, int width)
{
    const std::size_t length = charactersOf(text);
    if (length <= static_cast<std::size_t>(width)) {
        return std::string(text);
    }
    const std::size_t half = (width - 3) / 2;
    return fmt::format("{}...{}", text.substr(0, offsetOfCharacter(text, half)),
                       text.substr(offsetOfCharacter(text, length - half)));
}

} // namespace weir::report
