#pragma once

#include "ui/views/timeline/memory_profile.h"

#include <QColor>

namespace weir::ui {

/// Another compilation's use of SRAM, for comparison.
struct BaselineProfile {
    BaselineProfile(SharedCompilation other, AxisMode mode);

    SharedCompilation compilation;
    TimeAxis axis;
    MemoryProfile profile;
    double stretch = 1; ///< Its axis's units for one of the chart's.
};

/// Live bytes, stacked by kind, under the limit, the size of the memory and the peak.
class UsageChart : public Track {
public:
    /// `baseline` may be null.
    UsageChart(const Compilation& compilation, const TimeAxis& axis, const MemoryProfile& profile, int memory,
               const BaselineProfile* baseline);

    /// The height that shows all that matters.
    [[nodiscard]] Bytes wantedTop() const;

    void paintHighlight(QPainter& painter, const Highlight& highlight, bool isSelected) const override;
    [[nodiscard]] QString toolTipAt(QPoint point) const override;

protected:
    void paintContent(QPainter& painter) override;

private:
    struct Level {
        int y;
        QString label;
        QColor colour;
        Qt::PenStyle style;
    };

    [[nodiscard]] std::optional<Bytes> limit() const;
    [[nodiscard]] std::vector<Level> levels() const;
    void paintBands(QPainter& painter) const;
    void paintBaseline(QPainter& painter) const;
    [[nodiscard]] bool hasMoreRoomOnLeft(int x, int width) const;
    void paintPeaks(QPainter& painter);
    void labelLevels(QPainter& painter, const std::vector<Level>& lines) const;

    const MemoryProfile& m_profile;
    int m_memory;
    const BaselineProfile* m_baseline;
};

} // namespace weir::ui
