#include "report/html/markup.h"

#include "base/text.h"
#include "report/table.h"

#include <fmt/core.h>

#include <algorithm>

namespace weir::report::html {
namespace {

Markup tableLine(std::string_view cellName, const TableRow& row, std::string_view alignments)
{
    Markup cells;
    for (std::size_t i = 0; i < alignments.size(); ++i) {
        cells += styled(cellName, alignments[i] == 'l' ? "" : alignments.substr(i, 1),
                        i < row.cells.size() ? row.cells[i] : Markup());
    }
    return styled("tr", row.cssClass, cells) + Markup::trusted("\n");
}

} // namespace

Markup::Markup(std::string_view text)
{
    for (const char c : printable(text)) {
        switch (c) {
        case '&': m_source += "&amp;"; break;
        case '<': m_source += "&lt;"; break;
        case '>': m_source += "&gt;"; break;
        case '"': m_source += "&quot;"; break;
        default: m_source += c;
        }
    }
}

Markup Markup::trusted(std::string source)
{
    Markup markup;
    markup.m_source = std::move(source);
    return markup;
}

Markup& Markup::operator+=(const Markup& more)
{
    m_source += more.m_source;
    return *this;
}

Markup operator+(Markup first, const Markup& second)
{
    first += second;
    return first;
}

Markup element(std::string_view name, const std::vector<Attribute>& attributes, const Markup& content)
{
    std::string start(name);
    for (const Attribute& attribute : attributes) {
        if (!attribute.value.empty()) {
            start += fmt::format(" {}=\"{}\"", attribute.name, Markup(attribute.value).source());
        }
    }
    return Markup::trusted(fmt::format("<{}>{}</{}>", start, content.source(), name));
}

Markup tag(std::string_view name, const Markup& content)
{
    return element(name, {}, content);
}

Markup styled(std::string_view name, std::string_view cssClass, const Markup& content)
{
    return element(name, {{"class", std::string(cssClass)}}, content);
}

Markup paragraph(const Markup& content, std::string_view cssClass)
{
    return content.empty() ? Markup() : styled("p", cssClass, content);
}

Markup table(const std::vector<Markup>& heads, const std::vector<TableRow>& rows, std::string_view alignments)
{
    Markup body;
    for (const TableRow& row : rows) {
        body += tableLine("td", row, alignments);
    }
    const Markup head = heads.empty() ? Markup() : tag("thead", tableLine("th", {heads}, alignments));
    return styled("div", "scroll", tag("table", head + tag("tbody", body)));
}

Markup meter(double share, std::string_view cssClass)
{
    const std::string width = fmt::format("width:{:.1f}%", 100 * std::clamp(share, 0.0, 1.0));
    return styled("span", "meter", element("span", {{"class", std::string(cssClass)}, {"style", width}}));
}

Markup shortened(std::string_view name, std::string_view fullName)
{
    constexpr int shownWidth = 40;
    constexpr int tipWidth = 160;
    const std::string shown = elided(printable(name), shownWidth);
    const std::string tip = elided(printable(fullName.empty() ? name : fullName), tipWidth);
    return tip == shown ? Markup(shown) : element("span", {{"title", tip}}, shown);
}

} // namespace weir::report::html
