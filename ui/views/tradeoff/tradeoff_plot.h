#pragma once

#include "report/frontier.h"
#include "ui/widgets/limit_scale.h"

#include <QColor>
#include <QWidget>

class QCustomPlot;

namespace weir::ui {

/// All that the trade-off plot shows.
struct TradeoffPicture {
    struct Line {
        report::Curve curve;
        QString label;
        QColor colour;
    };

    std::vector<Line> lines; ///< The first is the present target's. None is empty.
    int chosen = 0;
    int knee = 0;
    std::optional<Bytes> limit;
    std::optional<double> budgetSeconds;
    QString placeholder; ///< For when there are no lines.
};

/// Estimated time against SRAM, as staircases. A click takes a schedule; a drag moves the limit.
class TradeoffPlot : public QWidget {
    Q_OBJECT

public:
    TradeoffPlot();

    void setPicture(TradeoffPicture picture);
    [[nodiscard]] const TradeoffPicture& picture() const { return m_picture; }
    [[nodiscard]] QPointF positionOf(int line, int point) const;
    [[nodiscard]] double positionOf(Bytes bytes) const;
    void paintVector(QPainter& painter);

    [[nodiscard]] QSize sizeHint() const override { return {300, 170}; }
    [[nodiscard]] QSize minimumSizeHint() const override { return {160, 100}; }

Q_SIGNALS:
    void pointClicked(int line, int point);
    void dragStarted();
    void limitDragged(weir::Bytes limit);
    void dragFinished();

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    class Marks;
    using Hit = std::optional<std::pair<int, int>>; ///< A line and one of its points.

    void setAxes();
    void addGraphs();
    void redraw();
    [[nodiscard]] Hit hitAt(QPointF position) const;

    QCustomPlot* m_plot;
    TradeoffPicture m_picture;
    LimitScale m_scale;
    Hit m_hovered;
    std::optional<QPoint> m_pressedAt;
    bool m_isDragging = false;
};

} // namespace weir::ui
