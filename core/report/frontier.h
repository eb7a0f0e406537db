#pragma once

#include "compiler/compilation.h"

namespace weir::report {

/// The trade-off between SRAM and time on one target.
struct Curve {
    Target target;
    std::vector<FrontierPoint> points;

    [[nodiscard]] double secondsAt(int point) const { return points[point].cycles / target.clockHz; }
};

/// The point with the least SRAM that takes at most `seconds`, if any does.
[[nodiscard]] std::optional<int> smallestWithin(const Curve& curve, double seconds);

/// The names of the strategies that take this point when there is no limit.
[[nodiscard]] std::vector<std::string> strategiesAt(const Curve& curve, int point);

/// A table for each curve, which marks the points that the strategies take without a limit.
[[nodiscard]] std::string frontierText(const std::vector<Curve>& curves);
[[nodiscard]] std::string frontierCsv(const std::vector<Curve>& curves);
[[nodiscard]] std::string frontierJson(const std::vector<Curve>& curves);

} // namespace weir::report
