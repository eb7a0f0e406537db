#include "compiler/budgets.h"

#include "schedule/frontier.h"

#include <numeric>

namespace weir {
namespace {

using Resources = std::set<Resource>;

/// Goes through the schedules in order of preference, and writes a file only where the lower bounds leave it open.
class BudgetSearch {
public:
    BudgetSearch(const ScheduleNeeds& schedules, const Settings& settings)
        : m_schedules(schedules), m_settings(settings), m_count(static_cast<int>(schedules.lowerBounds.size()))
    {
    }

    [[nodiscard]] std::optional<int> byStrategy() const
    {
        const std::optional<int> fastest = m_settings.strategy == Strategy::Size ? std::nullopt : fastestMeeting({});
        if (m_settings.strategy != Strategy::Size && (!fastest || m_settings.strategy == Strategy::Performance)) {
            return fastest;
        }
        for (int point = 0; point < m_count; ++point) {
            const bool isFastEnough =
                !fastest || boundsOf(point).npuSeconds <= boundsOf(*fastest).npuSeconds * schedule::balancedSlack;
            if (isFastEnough && meets(point, {})) {
                return point;
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] std::optional<int> fastestMeeting(const Resources& lifted) const
    {
        for (int point = m_count - 1; point >= 0; --point) {
            if (meets(point, lifted)) {
                return point;
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] std::optional<int> leastMeeting(Resource resource, const Resources& lifted) const
    {
        std::vector<int> points(m_count);
        std::iota(points.begin(), points.end(), 0);
        std::ranges::stable_sort(points, {}, [&](int point) { return amountOf(boundsOf(point), resource); });
        std::optional<int> best;
        const auto exactAmount = [&](int point) { return amountOf(m_schedules.exact(point), resource); };
        for (const int point : points) {
            if (best && amountOf(boundsOf(point), resource) >= exactAmount(*best)) {
                break;
            }
            if (meets(point, lifted) && (!best || exactAmount(point) < exactAmount(*best))) {
                best = point;
            }
        }
        return best;
    }

private:
    [[nodiscard]] const FirmwareNeeds& boundsOf(int point) const { return m_schedules.lowerBounds[point]; }

    [[nodiscard]] bool meets(int point, const Resources& lifted) const
    {
        const auto isWithin = [&](const FirmwareNeeds& needs) {
            return std::ranges::all_of(shortfallsOf(needs, m_settings),
                                       [&](const Shortfall& one) { return lifted.contains(one.resource); });
        };
        const bool needsFile = std::ranges::any_of(std::array{Resource::Sram, Resource::Flash}, [&](Resource resource) {
            return budgetOf(m_settings, resource) && !lifted.contains(resource);
        });
        return isWithin(boundsOf(point)) && (!needsFile || isWithin(m_schedules.exact(point)));
    }

    const ScheduleNeeds& m_schedules;
    const Settings& m_settings;
    int m_count;
};

} // namespace

double amountOf(const FirmwareNeeds& needs, Resource resource)
{
    switch (resource) {
    case Resource::Limit: return static_cast<double>(needs.limitedBytes);
    case Resource::Sram: return static_cast<double>(needs.sramBytes);
    case Resource::Flash: return static_cast<double>(needs.flashBytes);
    case Resource::Time: break;
    }
    return needs.seconds();
}

std::optional<double> budgetOf(const Settings& settings, Resource resource)
{
    switch (resource) {
    case Resource::Limit: return settings.effectiveLimit();
    case Resource::Sram: return settings.effectiveBudgets().sramBytes;
    case Resource::Flash: return settings.effectiveBudgets().flashBytes;
    case Resource::Time: break;
    }
    return settings.effectiveBudgets().seconds;
}

std::vector<Shortfall> shortfallsOf(const FirmwareNeeds& needs, const Settings& settings)
{
    std::vector<Shortfall> shortfalls;
    for (const Resource resource : allResources) {
        if (const auto budget = budgetOf(settings, resource); budget && amountOf(needs, resource) > *budget) {
            shortfalls.push_back({resource, *budget, amountOf(needs, resource)});
        }
    }
    return shortfalls;
}

int chooseWithinBudgets(const ScheduleNeeds& schedules, const Settings& settings)
{
    using enum Resource;
    const BudgetSearch search(schedules, settings);
    std::optional<int> point = search.byStrategy();
    point = point ? point : search.fastestMeeting({Time});
    point = point ? point : search.leastMeeting(Flash, {Flash});
    point = point ? point : search.leastMeeting(Flash, {Flash, Time});
    if (!point && budgetOf(settings, Sram)) {
        point = search.leastMeeting(Sram, {Sram, Flash, Time});
    }
    return point.value_or(0);
}

} // namespace weir
