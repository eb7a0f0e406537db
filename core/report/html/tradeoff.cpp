#include "base/text.h"
#include "compiler/frontier_needs.h"
#include "report/headline.h"
#include "report/html/plot.h"
#include "report/html/sections.h"
#include "report/table.h"

#include <cmath>

namespace weir::report::html {
namespace {

constexpr double tradeoffBottom = 330;

/// A budget further than this factor from every schedule would squash them, so only the legend names it.
constexpr double farthestBudget = 3;

struct Point {
    double bytes = 0;
    double seconds = 0;
};

/// A line across the plot.
struct Bound {
    bool isTime = false;
    double value = 0;
    std::string cssClass;
    std::string label;
};

Point pointOf(const Compilation& c)
{
    return {static_cast<double>(c.needs.sramBytes), c.needs.seconds()};
}

std::vector<Point> curveOf(const Compilation& c)
{
    std::vector<Point> curve;
    curve.reserve(c.frontier.size());
    for (const FirmwareNeeds& needs : estimateFrontierNeeds(c)) {
        curve.push_back({static_cast<double>(needs.sramBytes), needs.seconds()});
    }
    return curve;
}

std::vector<Bound> boundsOf(const Compilation& c)
{
    std::vector<Bound> bounds;
    const Budgets budgets = c.settings.effectiveBudgets();
    if (const std::optional<Bytes> limit = c.settings.effectiveLimit(); limit && !c.isInspection) {
        const Bytes besides = c.needs.sramBytes - c.sramBytes();
        bounds.push_back({false, static_cast<double>(*limit + besides), "limit",
                          fmt::format("Limit of {}{}", roundKibPhrase(*limit),
                                      besides > 0 ? ", with what is beside the plan" : "")});
    }
    if (budgets.sramBytes) {
        bounds.push_back({false, static_cast<double>(*budgets.sramBytes), "budget",
                          "SRAM budget, " + roundKibPhrase(*budgets.sramBytes)});
    }
    if (budgets.seconds) {
        bounds.push_back(
            {true, *budgets.seconds, "deadline", "Time budget, " + budgetPhrase(Resource::Time, *budgets.seconds)});
    }
    return bounds;
}

std::pair<Scale, Scale> scalesFor(const std::vector<Point>& points, const std::vector<Bound>& bounds)
{
    const double smallest = std::ranges::min(points, {}, &Point::bytes).bytes;
    const double largest = std::ranges::max(points, {}, &Point::bytes).bytes;
    const double slowest = std::ranges::max(points, {}, &Point::seconds).seconds;
    double left = smallest;
    double right = std::max(largest, 16.0);
    double top = slowest;
    for (const Bound& bound : bounds) {
        if (bound.isTime && bound.value <= slowest * farthestBudget) {
            top = std::max(top, bound.value);
        } else if (!bound.isTime && bound.value >= smallest / farthestBudget &&
                   bound.value <= largest * farthestBudget) {
            left = std::min(left, bound.value);
            right = std::max(right, bound.value);
        }
    }
    const bool isWide = left > 0 && right > 8 * left;
    const double margin = std::max(right - left, right / 10) * 0.06;
    return {{isWide ? left / 1.15 : std::max(left - margin, 0.0), isWide ? right * 1.15 : right + margin, plotLeft,
             plotRight, isWide},
            {0, top * 1.12, tradeoffBottom, plotTop}};
}

void drawBounds(Figure& figure, const Scale& x, const Scale& y, const std::vector<Bound>& bounds)
{
    Point room = {x.high, y.high};
    for (const Bound& bound : bounds) {
        double& most = bound.isTime ? room.seconds : room.bytes;
        most = std::min(most, bound.value);
    }
    if (!bounds.empty() && room.bytes > x.low) {
        figure.box(plotLeft, y(room.seconds), x(room.bytes) - plotLeft, tradeoffBottom - y(room.seconds), "within");
        figure.addToLegend(Symbol::Area, "within", "Within these budgets");
    }
    for (const Bound& bound : bounds) {
        const bool isShown = (bound.isTime ? y : x).holds(bound.value);
        if (isShown && bound.isTime) {
            figure.line(plotLeft, y(bound.value), plotRight, y(bound.value), bound.cssClass);
        } else if (isShown) {
            figure.line(x(bound.value), plotTop, x(bound.value), tradeoffBottom, bound.cssClass);
        }
        figure.addToLegend(Symbol::Line, bound.cssClass, bound.label + (isShown ? "" : " (off the scale)"));
    }
}

std::string pointPhrase(Point point)
{
    return fmt::format("{}, {}", kibPhrase(std::llround(point.bytes)), formatSeconds(point.seconds));
}

/// A staircase, since SRAM between two schedules buys nothing.
void drawCurve(Figure& figure, const Scale& x, const Scale& y, const std::vector<Point>& curve)
{
    std::string outline = fmt::format("M{:.1f} {:.1f}", x(curve.front().bytes), y(curve.front().seconds));
    for (const Point& point : curve) {
        outline += fmt::format("H{:.1f}V{:.1f}", x(point.bytes), y(point.seconds));
    }
    figure.path(outline + fmt::format("H{}", plotRight), "curve");
    for (const Point& point : curve) {
        figure.marker(Symbol::Dot, x(point.bytes), y(point.seconds), 3, "npu", pointPhrase(point));
    }
}

void drawNamedPoint(Figure& figure, const Scale& x, const Scale& y, Point point, Symbol symbol, const std::string& name)
{
    const bool isBaseline = symbol == Symbol::Diamond;
    const std::string cssClass = isBaseline ? "baseline" : "chosen";
    const bool isAtRight = x(point.bytes) + roughWidthOf(pointPhrase(point)) + 12 > plotRight;
    figure.marker(symbol, x(point.bytes), y(point.seconds), isBaseline ? 8 : 6, cssClass);
    // The two points may coincide, so one label goes below. The chosen one's goes above, where the curve never is.
    figure.text(x(point.bytes) + (isAtRight ? -8 : 8), y(point.seconds) + (isBaseline ? 23 : -10), pointPhrase(point),
                "note", isAtRight ? Anchor::End : Anchor::Start);
    figure.addToLegend(symbol, cssClass, name);
}

bool hasCurve(const Compilation& c)
{
    return !c.frontier.empty() && c.analysis.cycles > 0;
}

std::string timeAxisTitle(const Compilation& c)
{
    return c.needs.cpu.untimedOperators > 0 ? "Time that is known"
           : c.needs.cpu.seconds > 0        ? "Rough time"
                                            : "Est. time";
}

} // namespace

Markup tradeoffSection(const Subject& subject)
{
    const Compilation& c = subject.compilation;
    const std::optional<Baseline>& baseline = subject.extras.baseline;
    // A compiled file has one schedule, but what it is compared with may have many.
    const Compilation& owner = !hasCurve(c) && baseline ? *baseline->compilation : c;
    if (!hasCurve(owner)) {
        return {};
    }
    const std::vector<Point> curve = curveOf(owner);
    const std::vector<Bound> bounds = boundsOf(c);
    std::vector<Point> points = curve;
    points.push_back(pointOf(c));
    if (baseline) {
        points.push_back(pointOf(*baseline->compilation));
    }
    const auto [x, y] = scalesFor(points, bounds);

    Figure figure("SRAM against time", subject.caption());
    figure.verticalAxis(y, timeUnitFor(y.high), timeAxisTitle(c));
    figure.horizontalAxis(x, kibibytes, "SRAM in all", plotTop, tradeoffBottom);
    figure.addToLegend(Symbol::Line, "curve", &owner == &c ? "Weir's schedules" : "The baseline's schedules");
    drawBounds(figure, x, y, bounds);
    drawCurve(figure, x, y, curve);
    if (baseline) {
        drawNamedPoint(figure, x, y, pointOf(*baseline->compilation), Symbol::Diamond,
                       "Baseline: " + elided(printable(baseline->name), 60));
    }
    drawNamedPoint(figure, x, y, pointOf(c), Symbol::Dot, c.isInspection ? "This file" : "This schedule");

    const std::string range =
        curve.size() == 1
            ? fmt::format("One schedule is both the smallest and the fastest: {}.", pointPhrase(curve.front()))
            : fmt::format("There are {} that no other beats on both SRAM and time, from the smallest ({}) to the "
                          "fastest ({}).",
                          counted(std::ssize(curve), "schedule"), pointPhrase(curve.front()),
                          pointPhrase(curve.back()));
    const std::string cpuShare = owner.needs.cpu.seconds > 0 ? fmt::format(" Each time includes roughly {} on the CPU.",
                                                                           formatSeconds(owner.needs.cpu.seconds))
                                                             : "";
    return paragraph(range + cpuShare +
                     (curve.size() > 1 && !owner.isTosa()
                          ? " The other schedules are given the runtime's part of the chosen one."
                          : "")) +
           figure.finish(tradeoffBottom);
}

} // namespace weir::report::html
