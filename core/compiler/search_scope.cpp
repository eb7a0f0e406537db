#include "compiler/search_scope.h"

#include "compiler/schedule_files.h"

namespace weir {
namespace {

/// Even where no figure is promised, a long run may have gone without its thinnest stripes or another order of them.
bool mayShrinkWithMoreCommands(const schedule::MeasuredSchedule& least)
{
    constexpr std::size_t stepsOfLongRun = 1000;
    return least.bytesWithThinnerStripes || least.schedule.steps.size() >= stepsOfLongRun ||
           std::ranges::any_of(least.schedule.workload->nodes, &schedule::Node::isMatrixProduct);
}

} // namespace

schedule::SearchBound boundFor(const Settings& settings)
{
    const Bytes limit = settings.effectiveLimit().value_or(std::numeric_limits<Bytes>::max());
    const Budgets budgets = settings.effectiveBudgets();
    if (budgets == Budgets()) {
        return {.upTo = settings.strategy == Strategy::Size ? 0 : limit,
                .slack = settings.strategy == Strategy::Balanced ? schedule::balancedSlack : 1,
                .willBeRefined = true};
    }
    const Target& target = settings.target;
    const int limitedPort = target.mode() == MemoryMode::DedicatedSram ? target.cachePort : target.arenaPort;
    return {isInSram(target, limitedPort) ? std::min(limit, budgets.sramBytes.value_or(limit)) : limit,
            std::numeric_limits<double>::infinity()};
}

Settings withAnyCommands(Settings settings)
{
    settings.disabled.insert(Technique::FewCommands);
    return settings;
}

bool spendsTimeOnFewCommands(const std::shared_ptr<const schedule::MeasuredSchedule>& point)
{
    const schedule::Workload& workload = *point->schedule.workload;
    return workload.settings.allows(Technique::FewCommands) &&
           (point->slowdownForFewCommands > 1 || workload.graph->bytesOfTallerTiles > 0);
}

std::optional<Bytes> roomForThinnerStripes(const Model& model, const schedule::Frontier& frontier,
                                           const Settings& settings, emit::Emitter& emitter, const Task& task)
{
    if (!settings.allows(Technique::FewCommands) || !mayShrinkWithMoreCommands(*frontier.front())) {
        return std::nullopt;
    }
    const Bytes first = frontier.front()->schedule.sramBytes();
    Bytes room = settings.effectiveLimit().value_or(first);
    if (const std::optional<Bytes> budget = settings.effectiveBudgets().sramBytes) {
        room = std::min(room,
                        first + *budget - ScheduleFiles(model, frontier, settings, emitter, task).needsOf(0).sramBytes);
    }
    if (room >= first || first == 0) {
        return std::nullopt;
    }
    return settings.strategy == Strategy::Size ? 0 : room;
}

} // namespace weir
