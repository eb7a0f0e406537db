#pragma once

#include <string>
#include <vector>

namespace weir::report::html {

/// Well-formed HTML or SVG. Any string that becomes one is escaped, so a model's names cannot be anything but text.
class Markup {
public:
    Markup() = default;
    Markup(std::string_view text);
    Markup(const std::string& text) : Markup(std::string_view(text)) {}
    Markup(const char* text) : Markup(std::string_view(text)) {}

    /// Only for what Weir itself has written.
    [[nodiscard]] static Markup trusted(std::string source);

    Markup& operator+=(const Markup& more);

    [[nodiscard]] bool empty() const { return m_source.empty(); }
    [[nodiscard]] const std::string& source() const { return m_source; }

private:
    std::string m_source;
};

[[nodiscard]] Markup operator+(Markup first, const Markup& second);

/// One whose value is empty is left out.
struct Attribute {
    std::string_view name;
    std::string value;
};

[[nodiscard]] Markup element(std::string_view name, const std::vector<Attribute>& attributes,
                             const Markup& content = {});

[[nodiscard]] Markup tag(std::string_view name, const Markup& content);
[[nodiscard]] Markup styled(std::string_view name, std::string_view cssClass, const Markup& content);

/// Nothing if the text is empty.
[[nodiscard]] Markup paragraph(const Markup& content, std::string_view cssClass = {});

struct TableRow {
    std::vector<Markup> cells;
    std::string cssClass;
};

/// `alignments` has an 'l' or an 'r' for each column, or a 'w' for text that may wrap.
[[nodiscard]] Markup table(const std::vector<Markup>& heads, const std::vector<TableRow>& rows,
                           std::string_view alignments);

/// A bar that is filled to `share`, from 0 to 1.
[[nodiscard]] Markup meter(double share, std::string_view cssClass);

/// A name of any length, cut short, with more of it as a tooltip.
[[nodiscard]] Markup shortened(std::string_view name, std::string_view fullName = {});

} // namespace weir::report::html
