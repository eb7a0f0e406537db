#include "ui/state/tuner.h"

namespace weir::ui {

Tuner::Tuner(Workspace& workspace)
    : m_workspace(workspace), m_history(new UndoHistory(document(), this)),
      m_frontiers(new FrontierCache(document(), this)), m_assessments(new AssessmentCache(document(), this))
{
    workspace.addBusyCheck([this] { return m_frontiers->isBusy() || m_assessments->isBusy(); });
}

const FrontierPoints& Tuner::frontier() const
{
    static const FrontierPoints empty;
    const SharedCompilation& compilation = document().compilation();
    return compilation && compilation->frontierIsWhole && compilation->analysis.totals.npuRegions > 0
               ? compilation->frontier
               : empty;
}

FrontierNeeds Tuner::frontierNeeds() const
{
    if (frontier().empty()) {
        return {};
    }
    const Compilation& compilation = *document().compilation();
    const std::shared_ptr<const FrontierNeeds> exact = m_frontiers->known(compilation.settings);
    // A limit may have added schedules, or replaced some.
    const bool isOfThese =
        exact && std::ranges::equal(*exact, frontier(), {}, &FirmwareNeeds::limitedBytes, &FrontierPoint::sramBytes);
    return isOfThese ? *exact : estimateFrontierNeeds(compilation);
}

void Tuner::edit(const std::function<void(Settings&)>& change) const
{
    Tuning tuning = document().tuning();
    change(tuning.settings);
    document().setTuning(tuning);
}

void Tuner::beginDrag() const
{
    m_history->beginGesture();
    workspace().selection().holdAxes(true);
}

void Tuner::endDrag() const
{
    m_history->endGesture();
    workspace().selection().holdAxes(false);
}

void Tuner::dragLimitTo(Bytes limit) const
{
    edit([&](Settings& settings) {
        settings.limit = limit;
        settings.strategy = settings.strategy == Strategy::Size ? Strategy::Performance : settings.strategy;
    });
}

void Tuner::adopt(const FirmwareNeeds& schedule) const
{
    if (!isWithinMemoryBudgets(schedule, settings().effectiveBudgets())) {
        workspace().announce("That schedule was over a budget, which has been raised to hold it. Undo goes back.");
    }
    edit([&](Settings& settings) { settings = takingSchedule(settings, schedule); });
}

void Tuner::stepSchedule(int places) const
{
    const FrontierNeeds schedules = frontierNeeds();
    if (schedules.empty()) {
        return;
    }
    // While a step is still being compiled its limit tells where it leads, so that quick presses add up.
    const std::optional<Bytes> limit = settings().effectiveLimit();
    const int present = limit && *limit < schedules.front().limitedBytes ? -1
                        : document().isStale() ? choosePoint(frontier(), settings().strategy, limit)
                                               : document().compilation()->chosen;
    const int direction = places < 0 ? -1 : 1;
    std::optional<int> next;
    bool isBarred = false;
    for (int point = std::max(present + direction, 0); point >= 0 && point < std::ssize(schedules) && places != 0;
         point += direction) {
        if (isWithinMemoryBudgets(schedules[point], settings().effectiveBudgets())) {
            next = point;
            places -= direction;
        } else {
            isBarred = true;
        }
    }
    if (next) {
        adopt(schedules[*next]);
    } else if (isBarred) {
        workspace().announce("No further schedule is within the SRAM and flash budgets.");
    }
}

void Tuner::observe(QObject* observer, const std::function<void()>& refresh) const
{
    connect(&document(), &Document::tuningChanged, observer, refresh);
    connect(&document(), &Document::compilationChanged, observer, refresh);
    connect(&document(), &Document::baselineChanged, observer, refresh);
    connect(&workspace().boardLog(), &BoardLog::changed, observer, refresh);
    refresh();
}

} // namespace weir::ui
