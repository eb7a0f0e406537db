#pragma once

#include "ui/views/tradeoff/tradeoff_picture.h"

#include <QWidget>

namespace weir::ui {

/// Time against SRAM, as staircases. A click takes a schedule; a drag moves the limit.
class TradeoffPlot : public QWidget {
    Q_OBJECT

public:
    TradeoffPlot();

    void setPicture(TradeoffPicture picture);
    [[nodiscard]] const TradeoffPicture& picture() const { return m_picture; }
    [[nodiscard]] const TradeoffAxes& axes() const { return m_axes; }
    [[nodiscard]] QPointF positionOf(int line, int point) const
    {
        return m_axes.positionOf(m_picture.at({line, point}));
    }

    [[nodiscard]] QSize sizeHint() const override { return {600, 340}; }
    [[nodiscard]] QSize minimumSizeHint() const override { return {280, 150}; }

Q_SIGNALS:
    void pointClicked(int line, int point);
    void dragStarted();
    void limitDragged(weir::Bytes limit);
    void dragFinished();

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    using Hit = std::optional<TradeoffPicture::Point>;

    void fitAxes();
    void finishDrag();
    [[nodiscard]] Hit hitAt(QPointF position) const;
    [[nodiscard]] Bytes limitAt(double x) const;

    TradeoffPicture m_picture;
    TradeoffAxes m_axes;
    Hit m_hovered;
    std::optional<QPoint> m_pressedAt;
    bool m_isDragging = false;
};

} // namespace weir::ui
