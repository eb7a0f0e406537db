#pragma once

#include "ui/state/tuner.h"
#include "ui/widgets/limit_scale.h"

#include <QAbstractSlider>

namespace weir::ui {

/// The limit on a logarithmic track, with a tick for each schedule. The arrow keys step from one to the next.
class LimitSlider : public QAbstractSlider {
public:
    explicit LimitSlider(Tuner& tuner);

    [[nodiscard]] int positionOf(Bytes bytes) const;
    [[nodiscard]] QSize sizeHint() const override { return {400, 28}; }
    [[nodiscard]] QSize minimumSizeHint() const override { return {120, 28}; }

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    bool event(QEvent* event) override;

private:
    [[nodiscard]] QRect track() const;
    [[nodiscard]] Bytes limitAt(int x) const;
    [[nodiscard]] QString toolTipAt(int x) const;
    void refresh();
    void finishDrag();
    void paintSchedules(QPainter& painter) const;

    Tuner& m_tuner;
    LimitScale m_scale;
    int m_wheelAngle = 0;
};

} // namespace weir::ui
