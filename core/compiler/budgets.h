#pragma once

#include "compiler/firmware_needs.h"

#include <functional>

/// Holding schedules against the limit and the budgets.
namespace weir {

enum class Resource {
    Limit, ///< `--arena-cache-size`
    Sram,
    Flash,
    Time,
};
inline constexpr std::array allResources = {Resource::Limit, Resource::Sram, Resource::Flash, Resource::Time};

/// In bytes or seconds.
[[nodiscard]] double amountOf(const FirmwareNeeds& needs, Resource resource);
[[nodiscard]] std::optional<double> budgetOf(const Settings& settings, Resource resource);

struct Shortfall {
    Resource resource = Resource::Limit;
    double budget = 0;
    double needed = 0;
};

[[nodiscard]] std::vector<Shortfall> shortfallsOf(const FirmwareNeeds& needs, const Settings& settings);

/// A frontier's schedules, ever larger and faster. Their exact needs are known only once their files are written, so
/// those are asked for sparingly.
struct ScheduleNeeds {
    std::vector<FirmwareNeeds> lowerBounds; ///< Exact for the limit and the time.
    std::function<FirmwareNeeds(int point)> exact;
};

/// The schedule that the strategy takes among those that meet every budget. If there is none, it is the one that comes
/// nearest, so that its shortfalls are the least budgets that would do. Time is given up first, then flash, then SRAM.
[[nodiscard]] int chooseWithinBudgets(const ScheduleNeeds& schedules, const Settings& settings);

} // namespace weir
