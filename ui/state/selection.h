#pragma once

#include "compiler/compilation.h"
#include "ui/state/subject.h"

#include <QObject>
#include <QTimer>

namespace weir::ui {

enum class AxisMode { Time, Steps };

/// The one owner of the selection, hover, cursor and visible range. Views observe it and never call each other.
class Selection : public QObject {
    Q_OBJECT

public:
    Selection();

    /// Forgets everything, for another model.
    void reset();

    /// Carries everything over to a new compilation; the first selects its peak. Emits nothing, since views have yet
    /// to hear of the compilation, and read the selection afresh when they do.
    void follow(const SharedCompilation& compilation);

    [[nodiscard]] const Highlight& selected() const { return m_selected; }

    /// Also moves the cursor to the subject's start, unless that is what `keepCursor` forbids.
    void select(const Subject& subject, bool keepCursor = false);
    void selectPeak();

    [[nodiscard]] const Highlight& hovered() const { return m_hovered; }
    void hover(const Subject& subject);

    /// In steps: 2.5 is halfway through the third.
    [[nodiscard]] double cursor() const { return m_cursor; }

    /// analyse::noStep if there are none.
    [[nodiscard]] int currentStep() const;
    void setCursor(double position);
    void stepBy(int steps);

    [[nodiscard]] bool isPlaying() const { return m_player.isActive(); }

    /// Plays to the end of the cursor's cascade or, outside one, of the program.
    void setPlaying(bool playing);
    void setStepsPerSecond(double speed);

    [[nodiscard]] AxisMode axisMode() const { return m_axisMode; }
    void setAxisMode(AxisMode mode);

    /// In the axis's units; nothing means all.
    [[nodiscard]] const std::optional<Interval<double>>& visibleRange() const { return m_visibleRange; }
    void setVisibleRange(const std::optional<Interval<double>>& range);

    /// While the limit is dragged, axes may grow but never shrink, so that the pictures can be compared.
    [[nodiscard]] bool holdsAxes() const { return m_holdsAxes; }
    void holdAxes(bool hold);

Q_SIGNALS:
    void selectedChanged();
    void hoveredChanged();
    void cursorChanged();
    void playingChanged(bool playing);

    /// The visible range, the axis mode or the hold.
    void axisChanged();

private:
    [[nodiscard]] const analyse::Analysis* analysis() const;
    [[nodiscard]] int stepCount() const;
    [[nodiscard]] int startOf(const Highlight& highlight) const;
    void advance();

    SharedCompilation m_compilation;
    Highlight m_selected;
    Highlight m_hovered;
    double m_cursor = 0;
    QTimer m_player;
    int m_lastPlayedStep = 0;
    AxisMode m_axisMode = AxisMode::Time;
    std::optional<Interval<double>> m_visibleRange;
    bool m_holdsAxes = false;
};

} // namespace weir::ui
