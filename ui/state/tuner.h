#pragma once

#include "ui/state/search_cache.h"
#include "ui/state/undo_history.h"
#include "ui/state/workspace.h"

namespace weir::ui {

/// The ways to change the settings that the header, views and keys share.
class Tuner : public QObject {
public:
    explicit Tuner(Workspace& workspace);

    [[nodiscard]] Workspace& workspace() const { return m_workspace; }
    [[nodiscard]] Document& document() const { return workspace().document(); }
    [[nodiscard]] const Settings& settings() const { return document().tuning().settings; }
    [[nodiscard]] UndoHistory& history() const { return *m_history; }
    [[nodiscard]] FrontierCache& frontiers() const { return *m_frontiers; }
    [[nodiscard]] AssessmentCache& assessments() const { return *m_assessments; }

    /// Whether a source model is open.
    [[nodiscard]] bool canTune() const { return document().compiler() != nullptr; }

    /// The schedules of the result on show; none if it has no NPU work, or until all have been found.
    [[nodiscard]] const FrontierPoints& frontier() const;

    /// What the firmware needs with each of those: exactly if frontiers() has found out, and until then as estimated.
    [[nodiscard]] FrontierNeeds frontierNeeds() const;

    void edit(const std::function<void(Settings&)>& change) const;

    /// A drag is one step to undo, and the views hold their axes during it.
    void beginDrag() const;
    void endDrag() const;

    /// Leaves the Size strategy, under which the limit would move nothing.
    void dragLimitTo(Bytes limit) const;

    /// Gives exactly this schedule, and says so if that takes a larger budget.
    void adopt(const FirmwareNeeds& schedule) const;

    /// Adopts the schedule this many places larger than the present one, or the last, of those within the budgets.
    void stepSchedule(int places) const;

    /// Calls `refresh` now, and after every change of the model, the tuning, the result, the baseline or the log.
    void observe(QObject* observer, const std::function<void()>& refresh) const;

private:
    Workspace& m_workspace;
    UndoHistory* m_history;
    FrontierCache* m_frontiers;
    AssessmentCache* m_assessments;
};

} // namespace weir::ui
