#pragma once

#include "report/html/markup.h"

/// Axes, marks and a legend in SVG. Colours and strokes are classes of the style sheet.
namespace weir::report::html {

inline constexpr int figureWidth = 920;

/// Where every plot's area lies within its figure.
inline constexpr int plotLeft = 96;
inline constexpr int plotRight = 904;
inline constexpr int plotTop = 56;

/// From values to pixels.
struct Scale {
    double low = 0;
    double high = 1;
    double from = 0; ///< The pixel of `low`.
    double to = 1;
    bool isLogarithmic = false;

    [[nodiscard]] double operator()(double value) const;
    [[nodiscard]] bool holds(double value) const { return value >= low && value <= high; }
};

/// What an axis counts in.
struct AxisUnit {
    std::string_view name; ///< "ms"
    double size = 1;       ///< In seconds or bytes.
};

inline constexpr AxisUnit kibibytes = {"KiB", 1024};

/// For an axis that reaches this far.
[[nodiscard]] AxisUnit timeUnitFor(double seconds);

enum class Symbol { Area, Line, Dot, Diamond };
enum class Anchor { Start, Middle, End };

/// A picture that stands alone, with its own heading and legend.
class Figure {
public:
    /// `subject` names the model and the target.
    Figure(std::string title, std::string subject);

    void line(double x1, double y1, double x2, double y2, std::string_view cssClass);
    void box(double x, double y, double width, double height, std::string_view cssClass, const std::string& tip = {});
    void path(const std::string& outline, std::string_view cssClass);
    void marker(Symbol symbol, double x, double y, double radius, std::string_view cssClass,
                const std::string& tip = {});
    void text(double x, double y, const std::string& words, std::string_view cssClass = {},
              Anchor anchor = Anchor::Start);

    /// With a grid line from `top` down to `bottom` for each tick, and the labels below.
    void horizontalAxis(const Scale& scale, AxisUnit unit, const std::string& title, double top, double bottom);
    void verticalAxis(const Scale& scale, AxisUnit unit, const std::string& title);

    void addToLegend(Symbol symbol, std::string cssClass, std::string label);

    /// Draws the legend under `bottom`.
    [[nodiscard]] Markup finish(double bottom);

private:
    struct LegendEntry {
        Symbol symbol;
        std::string cssClass;
        std::string label;
    };

    std::string m_title;
    std::string m_subject;
    Markup m_content;
    std::vector<LegendEntry> m_legend;
};

/// Enough for any common font. The reader's is unknown.
[[nodiscard]] double roughWidthOf(std::string_view words);

} // namespace weir::report::html
