#pragma once

#include "analyse/port_load.h"
#include "ui/views/timeline/track.h"

namespace weir::ui {

/// How busy one memory port is, from idle at the bottom to saturated at the top.
class PortTrack : public Track {
public:
    PortTrack(const Compilation& compilation, const TimeAxis& axis, int port);

    void paintHighlight(QPainter& /*painter*/, const Highlight& /*highlight*/, bool /*isSelected*/) const override {}
    [[nodiscard]] QString toolTipAt(QPoint point) const override;

protected:
    void paintContent(QPainter& painter) override;

private:
    struct Reading {
        Cycles wall;
        Cycles busy;

        [[nodiscard]] double loadSince(Reading earlier) const
        {
            return wall > earlier.wall ? std::clamp((busy - earlier.busy) / (wall - earlier.wall), 0.0, 1.0) : 0;
        }
    };

    [[nodiscard]] Reading readingAt(int pixel) const;
    [[nodiscard]] int grain() const;

    int m_port;
    analyse::PortLoad m_load;
};

} // namespace weir::ui
