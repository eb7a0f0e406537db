#pragma once

#include "ui/state/subject.h"
#include "ui/views/compare/sides.h"

#include <QWidget>

namespace weir::ui {

/// Each side's layers, cascades and live SRAM, on one scale of time and one of bytes.
class PairedTimelines : public QWidget {
    Q_OBJECT

public:
    PairedTimelines();

    void setSides(const Sides& sides);

    /// Lets go of the compilations, whose model may have been closed.
    void clear() { m_sides = {}; }

    /// A layer of each side, or none.
    void setMarked(const std::array<LayerId, 2>& layers);

    [[nodiscard]] QSize minimumSizeHint() const override { return {320, 190}; }

Q_SIGNALS:
    void layerClicked(int side, weir::analyse::LayerId layer);

protected:
    bool event(QEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    /// Where a side is drawn, without the labels at its left.
    [[nodiscard]] QRect areaOf(int side) const;
    [[nodiscard]] std::pair<int, LayerId> layerAt(QPoint point) const;
    void paintTimeAxis(QPainter& painter) const;

    Sides m_sides;
    std::array<LayerId, 2> m_marked = {none<LayerId>, none<LayerId>};
    double m_seconds = 0; ///< The full width.
    Bytes m_bytes = 1;    ///< The full height of a chart.
};

} // namespace weir::ui
