#include "compiler/frontier_needs.h"

namespace weir {

Result<FrontierNeeds> findFrontierNeeds(Compiler& compiler, const Settings& settings, const Task& task)
{
    const Result<std::vector<FrontierPoint>> points = compiler.sweep(settings, task);
    if (!points) {
        return fail(points.error());
    }
    Settings free = settings;
    free.strategy = Strategy::Performance;
    free.budgets = {};
    if (free.target.board) {
        free.target.board->budgets = {};
    }
    FrontierNeeds schedules;
    schedules.reserve(points->size());
    for (const FrontierPoint& point : *points) {
        free.limit = point.sramBytes;
        const Result<Assessment> assessment = compiler.assess(free, task);
        if (!assessment) {
            return fail(assessment.error());
        }
        schedules.push_back(assessment->needs);
    }
    return schedules;
}

FrontierNeeds estimateFrontierNeeds(const Compilation& compilation)
{
    const Target& target = compilation.settings.target;
    const auto plannedBytes = [&](const FrontierPoint& point) {
        return compilation.isTosa() ? point.arenaBytes : std::max(point.arenaBytes, point.sramBytes);
    };
    const auto npuBytes = [](const FrontierPoint& point) { return point.constantBytes + point.streamBytes; };
    FrontierNeeds schedules;
    schedules.reserve(compilation.frontier.size());
    for (const FrontierPoint& point : compilation.frontier) {
        const FrontierPoint& chosen = compilation.frontier[compilation.chosen];
        FirmwareNeeds& needs = schedules.emplace_back(compilation.needs);
        needs.limitedBytes = point.sramBytes;
        needs.tensorArenaBytes += plannedBytes(point) - plannedBytes(chosen);
        needs.flashBytes += npuBytes(point) - npuBytes(chosen);
        needs.sramBytes = bytesInSram(target, needs.tensorArenaBytes, point.sramBytes, needs.flashBytes);
        needs.npuSeconds = point.cycles / target.clockHz;
    }
    return schedules;
}

bool isWithinMemoryBudgets(const FirmwareNeeds& schedule, const Budgets& budgets)
{
    return schedule.sramBytes <= budgets.sramBytes.value_or(schedule.sramBytes) &&
           schedule.flashBytes <= budgets.flashBytes.value_or(schedule.flashBytes);
}

Settings takingSchedule(Settings settings, const FirmwareNeeds& schedule)
{
    constexpr Bytes kibibyte = 1024;
    const Budgets budgets = settings.effectiveBudgets();
    settings.limit = schedule.limitedBytes;
    settings.strategy = Strategy::Performance;
    if (budgets.sramBytes && schedule.sramBytes > *budgets.sramBytes) {
        settings.budgets.sramBytes = roundUp(schedule.sramBytes, kibibyte);
    }
    if (budgets.flashBytes && schedule.flashBytes > *budgets.flashBytes) {
        settings.budgets.flashBytes = roundUp(schedule.flashBytes, kibibyte);
    }
    return settings;
}

} // namespace weir
