#include "settings/ini.h"

#include "base/text.h"
#include "settings/text.h"

#include <algorithm>

namespace weir {
namespace {

// Far above any vendor's file, and low enough that searching by name stays quick.
constexpr int mostLines = 10'000;
constexpr std::size_t mostKeys = 1'000;

/// Takes a line from the front of `text`. It may end in LF, CRLF or CR.
std::string_view takeLine(std::string_view& text)
{
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
    return line;
}

/// No name or number can hold ';' or '#', so either starts a comment anywhere.
std::string_view withoutComment(std::string_view text)
{
    return trimmed(text.substr(0, text.find_first_of(";#")));
}

std::string_view withoutQuotes(std::string_view value)
{
    const bool isQuoted = value.size() >= 2 && value.front() == value.back() && (value[0] == '"' || value[0] == '\'');
    return isQuoted ? value.substr(1, value.size() - 2) : value;
}

class IniParser {
public:
    Result<> read(std::string_view line, const IniLocation& origin)
    {
        const std::string_view content = withoutComment(line);
        if (content.empty()) {
            return {};
        }
        if (content.starts_with('[')) {
            return openSection(content, origin);
        }
        const std::size_t indent = line.find_first_not_of(" \t");
        const std::size_t separator = content.find_first_of("=:");
        if (separator != std::string_view::npos && separator > 0) {
            m_keyIndent = indent;
            return addEntry(trimmed(content.substr(0, separator)), trimmed(content.substr(separator + 1)), origin);
        }
        if (indent <= m_keyIndent || m_sections.empty() || m_sections.back().entries.empty()) {
            return fail("{}: expected [section] or key=value, but found {}", origin.text(), inQuotes(content));
        }
        std::string& continued = m_sections.back().entries.back().value;
        continued.append(continued.empty() ? "" : " ").append(content);
        return {};
    }

    std::vector<IniSection> takeSections() { return std::move(m_sections); }

private:
    Result<> openSection(std::string_view content, const IniLocation& origin)
    {
        const std::size_t close = content.find(']');
        if (close == std::string_view::npos) {
            return fail("{}: the section header {} lacks its ']'", origin.text(), inQuotes(content));
        }
        const std::string name(trimmed(content.substr(1, close - 1)));
        for (const IniSection& section : m_sections) {
            if (section.name == name) {
                return fail("{}: section {} is already on line {}", origin.text(), inQuotes(name), section.origin.line);
            }
        }
        m_sections.push_back({.name = name, .origin = origin});
        return {};
    }

    Result<> addEntry(std::string_view key, std::string_view value, const IniLocation& origin)
    {
        if (m_sections.empty()) {
            return fail("{}: {} stands before any [section]", origin.text(), inQuotes(key));
        }
        if (m_sections.back().entries.size() == mostKeys) {
            return fail("{}: a section may have at most {} keys", origin.text(), formatCount(mostKeys));
        }
        if (const IniEntry* earlier = m_sections.back().find(key)) {
            return fail("{}: {} is already set on line {}", origin.text(), inQuotes(key), earlier->origin.line);
        }
        m_sections.back().entries.push_back({std::string(key), std::string(withoutQuotes(value)), origin});
        return {};
    }

    std::vector<IniSection> m_sections;
    std::size_t m_keyIndent = 0;
};

} // namespace

std::string IniLocation::text() const
{
    if (file.empty()) {
        return "default";
    }
    return line == 0 ? file : fmt::format("{}:{}", file, line);
}

const IniEntry* IniSection::find(std::string_view key) const
{
    const std::string wanted = lowerCased(key);
    const auto found = std::find_if(entries.begin(), entries.end(), [&](const IniEntry& entry) {
        return entry.key.size() == key.size() && lowerCased(entry.key) == wanted;
    });
    return found == entries.end() ? nullptr : &*found;
}

Result<std::vector<IniSection>> parseIni(std::string_view text, const std::string& file)
{
    IniParser parser;
    for (IniLocation origin{file, 1}; !text.empty(); ++origin.line) {
        if (origin.line > mostLines) {
            return fail("{}: a configuration file may have at most {} lines", file, formatCount(mostLines));
        }
        if (const auto read = parser.read(takeLine(text), origin); !read) {
            return fail(read.error());
        }
    }
    return parser.takeSections();
}

} // namespace weir
