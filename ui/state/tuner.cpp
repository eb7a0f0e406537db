#include "ui/state/tuner.h"

namespace weir::ui {

Tuner::Tuner(Workspace& workspace)
    : m_workspace(workspace), m_history(new UndoHistory(document(), this)),
      m_otherFrontiers(new FrontierCache(document(), this)), m_assessments(new AssessmentCache(document(), this))
{
    workspace.addBusyCheck([this] { return m_otherFrontiers->isBusy() || m_assessments->isBusy(); });
}

const FrontierPoints& Tuner::frontier() const
{
    static const FrontierPoints empty;
    const SharedCompilation& compilation = document().compilation();
    return compilation && compilation->analysis.totals.npuRegions > 0 ? compilation->frontier : empty;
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

void Tuner::adopt(const FrontierPoint& point) const
{
    edit([&](Settings& settings) {
        settings.limit = point.sramBytes;
        settings.strategy = Strategy::Performance;
    });
}

void Tuner::stepSchedule(int places) const
{
    const FrontierPoints& points = frontier();
    if (points.empty()) {
        return;
    }
    // From the settings, not from the result, so that quick presses add up while it is still being compiled.
    const std::optional<Bytes> limit = settings().effectiveLimit();
    const bool fits = !limit || *limit >= points.front().sramBytes;
    const int present = fits ? choosePoint(points, settings().strategy, limit) : -1;
    adopt(points[std::clamp(present + places, 0, static_cast<int>(points.size()) - 1)]);
}

void Tuner::observe(QObject* observer, const std::function<void()>& refresh) const
{
    connect(&document(), &Document::tuningChanged, observer, refresh);
    connect(&document(), &Document::compilationChanged, observer, refresh);
    connect(&document(), &Document::baselineChanged, observer, refresh);
    refresh();
}

} // namespace weir::ui
