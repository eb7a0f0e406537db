#pragma once

#include "ui/tuner/history.h"
#include "ui/tuner/sweeps.h"
#include "ui/window/main_window.h"

namespace weir::ui {

/// The ways to change the settings that the tuner's bar, views and keys share.
class Tuner : public QObject {
public:
    explicit Tuner(MainWindow& window);

    [[nodiscard]] MainWindow& window() const { return m_window; }
    [[nodiscard]] Workspace& workspace() const { return m_window.workspace(); }
    [[nodiscard]] Document& document() const { return workspace().document(); }
    [[nodiscard]] const Settings& settings() const { return document().choices().settings; }
    [[nodiscard]] History& history() const { return *m_history; }
    [[nodiscard]] Sweeps& sweeps() const { return *m_sweeps; }

    /// Whether a source model is open.
    [[nodiscard]] bool canTune() const { return document().compiler() != nullptr; }

    /// The schedules of the result on show; none if it has no NPU work.
    [[nodiscard]] const Frontier& frontier() const;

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

    /// Calls `refresh` now, and after every change of the model, the choices, the result or the baseline.
    void observe(QObject* observer, const std::function<void()>& refresh) const;

    /// Adds an action to a menu of the window.
    QAction* addAction(MainWindow::Menu menu, const QString& text, const QString& key, const QString& icon,
                       const std::function<void()>& act) const;

    void announce(const QString& message) const;

private:
    MainWindow& m_window;
    History* m_history;
    Sweeps* m_sweeps;
};

} // namespace weir::ui
