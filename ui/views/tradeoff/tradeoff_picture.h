#pragma once

#include "ui/widgets/limit_scale.h"

#include <QColor>
#include <QRect>

class QPainter;

namespace weir::ui {

/// All that the trade-off plot shows, in the terms of the budgets: SRAM in all, and the time of a whole inference.
struct TradeoffPicture {
    struct Line {
        Target target;
        FrontierNeeds schedules;
        QString label;
        QColor colour;
    };

    struct Baseline {
        FirmwareNeeds needs;
        QString label;
    };

    /// A line and one of its schedules.
    using Point = std::pair<int, int>;

    std::vector<Line> lines; ///< The first is the present target's. None is empty.
    int chosen = 0;
    std::optional<int> knee;
    bool canChoose = false; ///< Not in a compiled file.
    std::optional<Bytes> limit;
    Budgets budgets;
    std::optional<Baseline> baseline;
    QString placeholder; ///< For when there are no lines.

    [[nodiscard]] const FirmwareNeeds& at(Point point) const { return lines[point.first].schedules[point.second]; }
};

/// Where sizes and times fall in a plot. What lies beyond an axis stands at its end.
struct TradeoffAxes {
    QRect area;
    LimitScale sizes;
    double mostSeconds = 1;

    TradeoffAxes() = default;

    /// They hold every schedule and the baseline, and each budget that is near enough not to squash those.
    TradeoffAxes(const TradeoffPicture& picture, const QRect& plotArea);

    [[nodiscard]] double xOf(Bytes bytes) const { return area.left() + sizes.fractionOf(bytes) * area.width(); }
    [[nodiscard]] double yOf(double seconds) const;
    [[nodiscard]] QPointF positionOf(const FirmwareNeeds& needs) const
    {
        return {xOf(needs.sramBytes), yOf(needs.seconds())};
    }
};

/// Needs at least one line.
void paintTradeoff(QPainter& painter, const TradeoffPicture& picture, const TradeoffAxes& axes,
                   std::optional<TradeoffPicture::Point> hovered);

/// For the legend too.
[[nodiscard]] QColor budgetRegionColour();
[[nodiscard]] QColor cpuBandColour();
void paintBaselineMark(QPainter& painter, QPointF centre);

} // namespace weir::ui
