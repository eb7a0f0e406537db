#pragma once

#include "ui/state/selection.h"

namespace weir::ui {

/// Where steps lie along the timeline: one unit apart, or in seconds, with a nominal width for each CPU operator whose
/// time is unknown.
class TimeAxis {
public:
    struct Tick {
        double x;
        QString label;
    };

    /// In cycles of the NPU's clock.
    struct Moment {
        Cycles npu;  ///< Of the NPU's work alone.
        Cycles wall; ///< With the CPU's.
    };

    /// `analysis` must outlive it.
    TimeAxis(const analyse::Analysis& analysis, AxisMode mode);

    [[nodiscard]] bool isTime() const { return m_isTime; }
    [[nodiscard]] double length() const { return m_edges.back(); }
    [[nodiscard]] int stepCount() const { return static_cast<int>(m_edges.size()) - 1; }

    /// A position counts steps, as the cursor does.
    [[nodiscard]] double xOf(double position) const;
    [[nodiscard]] double positionAt(double x) const;

    /// stepCount() beyond the end.
    [[nodiscard]] int stepAt(double x) const;
    [[nodiscard]] Interval<double> extentOf(Range steps) const;

    /// Of some of the NPU's time, during or near a step. Unless the axis is of time, the step's span must hold it.
    [[nodiscard]] Interval<double> extentOf(int index, analyse::TimeRange time) const;
    [[nodiscard]] Moment momentAt(double position) const;

    /// Where a step's own engine works on it; for a wait, the stall.
    [[nodiscard]] Interval<double> sliceOf(int index) const;

    /// About `count` round times, or step numbers.
    [[nodiscard]] std::vector<Tick> ticksIn(Interval<double> range, int count) const;

    /// The time, or the step, at a position.
    [[nodiscard]] QString labelOf(double position) const;

private:
    [[nodiscard]] double secondsAt(double position) const;

    const analyse::Analysis* m_analysis;
    bool m_isTime = false;
    std::vector<double> m_edges; ///< Where each step begins, and where the last one ends.
};

} // namespace weir::ui
