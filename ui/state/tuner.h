#pragma once

#include "ui/state/search_cache.h"
#include "ui/state/undo_history.h"
#include "ui/state/workspace.h"

namespace weir::ui {

/// The ways to change the settings that the tuner's bar, views and keys share.
class Tuner : public QObject {
public:
    explicit Tuner(Workspace& workspace);

    [[nodiscard]] Workspace& workspace() const { return m_workspace; }
    [[nodiscard]] Document& document() const { return workspace().document(); }
    [[nodiscard]] const Settings& settings() const { return document().tuning().settings; }
    [[nodiscard]] UndoHistory& history() const { return *m_history; }
    [[nodiscard]] FrontierCache& otherFrontiers() const { return *m_otherFrontiers; }
    [[nodiscard]] AssessmentCache& assessments() const { return *m_assessments; }

    /// Whether a source model is open.
    [[nodiscard]] bool canTune() const { return document().compiler() != nullptr; }

    /// The schedules of the result on show; none if it has no NPU work.
    [[nodiscard]] const FrontierPoints& frontier() const;

    void edit(const std::function<void(Settings&)>& change) const;

    /// A drag is one step to undo, and the views hold their axes during it.
    void beginDrag() const;
    void endDrag() const;

    /// Leaves the Size strategy, under which the limit would move nothing.
    void dragLimitTo(Bytes limit) const;

    /// Sets the limit and the strategy that give exactly this schedule.
    void adopt(const FrontierPoint& point) const;

    /// Adopts the schedule this many places larger than the present one, or the last.
    void stepSchedule(int places) const;

    /// Calls `refresh` now, and after every change of the model, the tuning, the result or the baseline.
    void observe(QObject* observer, const std::function<void()>& refresh) const;

private:
    Workspace& m_workspace;
    UndoHistory* m_history;
    FrontierCache* m_otherFrontiers;
    AssessmentCache* m_assessments;
};

} // namespace weir::ui
