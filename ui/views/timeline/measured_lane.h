#pragma once

#include "board/measurement.h"
#include "ui/views/timeline/track.h"

namespace weir::ui {

/// The measured time of each part, over its steps. The axis stays that of the estimates, since a board does not say
/// when within a part anything happened.
class MeasuredLane : public Track {
public:
    enum class Finding { Usual, Slower, Wrong };

    MeasuredLane(const Compilation& compilation, const TimeAxis& axis, board::SharedMeasurement measurement);

    [[nodiscard]] static QColor colourOf(Finding finding);

    [[nodiscard]] bool isEmpty() const { return m_work.empty(); }
    [[nodiscard]] bool has(Finding finding) const;

    [[nodiscard]] QString toolTipAt(QPoint point) const override;
    void paintHighlight(QPainter& painter, const Highlight& highlight, bool isSelected) const override;

protected:
    void paintContent(QPainter& painter) override;

private:
    [[nodiscard]] QRect boxOf(const board::TimedWork& work) const;

    board::SharedMeasurement m_measurement;
    std::vector<const board::TimedWork*> m_work; ///< The parts, and the regions that have none.
};

} // namespace weir::ui
