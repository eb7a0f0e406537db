#include "report/html/plot.h"

#include "base/units.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

namespace weir::report::html {
namespace {

std::string pixels(double value)
{
    return fmt::format("{:g}", std::round(value * 10) / 10);
}

/// Multiples of 1, 2 or 5 times a power of ten, at most `most` steps apart in all.
std::vector<double> linearTicks(double low, double high, double most)
{
    const double least = (high - low) / most;
    const double decade = std::pow(10, std::floor(std::log10(least)));
    const double step = decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
    std::vector<double> ticks;
    for (auto i = static_cast<std::int64_t>(std::ceil(low / step)); static_cast<double>(i) * step <= high; ++i) {
        ticks.push_back(static_cast<double>(i) * step);
    }
    return ticks;
}

std::vector<double> powersOfTwo(double low, double high)
{
    std::vector<double> ticks;
    for (auto power = static_cast<int>(std::ceil(std::log2(low))); std::ldexp(1, power) <= high; ++power) {
        ticks.push_back(std::ldexp(1, power));
    }
    return ticks;
}

/// In the axis's unit.
std::vector<double> ticksOf(const Scale& scale, AxisUnit unit, double pixelsApart)
{
    const double low = scale.low / unit.size;
    const double high = scale.high / unit.size;
    if (!std::isfinite(high) || high <= low) {
        return {};
    }
    return scale.isLogarithmic ? powersOfTwo(low, high)
                               : linearTicks(low, high, std::abs(scale.to - scale.from) / pixelsApart);
}

std::string tickLabel(double value)
{
    return value >= 1000 && value == std::round(value) ? formatCount(std::llround(value)) : fmt::format("{:g}", value);
}

Markup toolTip(const std::string& tip)
{
    return tip.empty() ? Markup() : tag("title", tip);
}

} // namespace

double Scale::operator()(double value) const
{
    const double share = isLogarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
    return from + share * (to - from);
}

AxisUnit timeUnitFor(double seconds)
{
    return seconds < 1e-3 ? AxisUnit{"µs", 1e-6} : seconds < 1 ? AxisUnit{"ms", 1e-3} : AxisUnit{"s", 1};
}

double roughWidthOf(std::string_view words)
{
    return 6.8 * static_cast<double>(words.size());
}

Figure::Figure(std::string title, std::string subject) : m_title(std::move(title)), m_subject(std::move(subject))
{
    text(0, 16, m_title, "heading");
    text(0, 34, m_subject, "faint");
}

void Figure::line(double x1, double y1, double x2, double y2, std::string_view cssClass)
{
    path(fmt::format("M{} {}L{} {}", pixels(x1), pixels(y1), pixels(x2), pixels(y2)), cssClass);
}

void Figure::box(double x, double y, double width, double height, std::string_view cssClass, const std::string& tip)
{
    m_content += element("rect",
                         {{"class", std::string(cssClass)},
                          {"x", pixels(x)},
                          {"y", pixels(y)},
                          {"width", pixels(width)},
                          {"height", pixels(height)}},
                         toolTip(tip));
}

void Figure::path(const std::string& outline, std::string_view cssClass)
{
    m_content += element("path", {{"class", std::string(cssClass)}, {"d", outline}});
}

void Figure::marker(Symbol symbol, double x, double y, double radius, std::string_view cssClass, const std::string& tip)
{
    const Attribute style = {"class", std::string(cssClass)};
    if (symbol == Symbol::Diamond) {
        const std::string outline =
            fmt::format("M{0} {1}m0 -{2}l{2} {2}l-{2} {2}l-{2} -{2}z", pixels(x), pixels(y), pixels(radius));
        m_content += element("path", {style, {"d", outline}}, toolTip(tip));
    } else {
        m_content +=
            element("circle", {style, {"cx", pixels(x)}, {"cy", pixels(y)}, {"r", pixels(radius)}}, toolTip(tip));
    }
}

void Figure::text(double x, double y, const std::string& words, std::string_view cssClass, Anchor anchor)
{
    static constexpr std::array anchors = {"", "middle", "end"};
    m_content += element("text",
                         {{"class", std::string(cssClass)},
                          {"x", pixels(x)},
                          {"y", pixels(y)},
                          {"text-anchor", anchors.at(static_cast<std::size_t>(anchor))}},
                         words);
}

void Figure::horizontalAxis(const Scale& scale, AxisUnit unit, const std::string& title, double top, double bottom)
{
    for (const double tick : ticksOf(scale, unit, 64)) {
        const double x = scale(tick * unit.size);
        line(x, top, x, bottom + 4, "grid");
        text(x, bottom + 17, tickLabel(tick), "faint", Anchor::Middle);
    }
    line(scale.from, bottom, scale.to, bottom, "axis");
    text((scale.from + scale.to) / 2, bottom + 35,
         fmt::format("{} ({}{})", title, unit.name, scale.isLogarithmic ? ", logarithmic" : ""), {}, Anchor::Middle);
}

void Figure::verticalAxis(const Scale& scale, AxisUnit unit, const std::string& title)
{
    for (const double tick : ticksOf(scale, unit, 28)) {
        const double y = scale(tick * unit.size);
        line(plotLeft - 4, y, plotRight, y, "grid");
        text(plotLeft - 8, y + 4, tickLabel(tick), "faint", Anchor::End);
    }
    line(plotLeft, scale.from, plotLeft, scale.to, "axis");
    const std::string turn = fmt::format("translate(28 {}) rotate(-90)", pixels((scale.from + scale.to) / 2));
    m_content +=
        element("text", {{"transform", turn}, {"text-anchor", "middle"}}, fmt::format("{} ({})", title, unit.name));
}

void Figure::addToLegend(Symbol symbol, std::string cssClass, std::string label)
{
    m_legend.push_back({symbol, std::move(cssClass), std::move(label)});
}

Markup Figure::finish(double bottom)
{
    double x = plotLeft;
    double y = bottom + 60;
    for (const LegendEntry& entry : m_legend) {
        const double width = 24 + roughWidthOf(entry.label);
        if (x > plotLeft && x + width > figureWidth) {
            x = plotLeft;
            y += 19;
        }
        if (entry.symbol == Symbol::Area) {
            box(x + 6, y - 10, 12, 12, entry.cssClass);
        } else if (entry.symbol == Symbol::Line) {
            line(x, y - 4, x + 18, y - 4, entry.cssClass);
        } else {
            marker(entry.symbol, x + 12, y - 4, 6, entry.cssClass);
        }
        text(x + 24, y, entry.label);
        x += width + 6;
    }
    return tag("figure", element("svg",
                                 {{"viewBox", fmt::format("0 0 {} {}", figureWidth, pixels(y + 8))},
                                  {"role", "img"},
                                  {"aria-label", fmt::format("{}: {}", m_title, m_subject)}},
                                 m_content));
}

} // namespace weir::report::html
