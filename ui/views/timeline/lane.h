#pragma once

#include "ui/views/timeline/track.h"

namespace weir::ui {

enum class LaneKind { Cascades, Kernels, Dmas, Cpu };

/// One engine's slices. Those narrower than a pixel are merged.
class Lane : public Track {
public:
    Lane(const Compilation& compilation, const TimeAxis& axis, LaneKind kind);

    /// The lane in which a step is drawn. A wait is a gap in the work of the engine that it holds up.
    [[nodiscard]] static LaneKind kindOf(const analyse::Analysis& analysis, const analyse::Step& step);

    /// Where a stretch of the axis lies in this lane.
    [[nodiscard]] QRect boxOf(Interval<double> extent) const;

    void paintHighlight(QPainter& painter, const Highlight& highlight, bool isSelected) const override;

protected:
    void paintContent(QPainter& painter) override;

private:
    struct Slice {
        Interval<double> extent;
        int index; ///< Of a step, a stall or a cascade.
    };
    using Slices = std::vector<Slice>;

    /// Calls `visit` for at most one slice in each column of pixels.
    void forVisible(const Slices& slices, const std::function<void(const Slice&, QRect)>& visit) const;
    [[nodiscard]] bool isUntimed(int step) const;
    void paintGaps(QPainter& painter);
    void labelUnknownTime(QPainter& painter) const;
    void paintWork(QPainter& painter);
    void paintLabel(QPainter& painter, const QRect& box, int index, const QColor& fill) const;
    void paintNop(QPainter& painter, const QRect& box, int step);

    LaneKind m_kind;
    Slices m_work;
    Slices m_stalls;
    Slices m_waits; ///< Of the DMA, for kernels.
    Slices m_nops;
    std::ptrdiff_t m_stallMarks = 0; ///< They come first.
};

} // namespace weir::ui
