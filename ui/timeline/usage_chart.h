#pragma once

#include "ui/timeline/memory_profile.h"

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

    void paintFocus(QPainter& painter, const Focus& focus, bool isSelected) const override;

protected:
    void paintContent(QPainter& painter) override;

private:
    [[nodiscard]] std::optional<Bytes> limit() const;
    void paintBands(QPainter& painter) const;
    void paintBaseline(QPainter& painter) const;
    void paintPeaks(QPainter& painter);
    void paintLevels(QPainter& painter) const;

    const MemoryProfile& m_profile;
    int m_memory;
    const BaselineProfile* m_baseline;
};

} // namespace weir::ui
