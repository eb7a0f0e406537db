#pragma once

#include "ui/state/tuner.h"
#include "ui/widgets/limit_scale.h"

#include <QAbstractSlider>

namespace weir::ui {

/// The limit on a numbered logarithmic track, with a tick for each schedule. The arrow keys step from one to the next.
class LimitSlider : public QAbstractSlider {
public:
    explicit LimitSlider(Tuner& tuner);

    [[nodiscard]] int positionOf(Bytes bytes) const;
    [[nodiscard]] QSize sizeHint() const override { return {400, 21 + fontMetrics().height()}; }
    [[nodiscard]] QSize minimumSizeHint() const override { return {120, sizeHint().height()}; }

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
    void fitScale(const FrontierPoints& frontier);
    void finishDrag();
    void paintNumbers(QPainter& painter) const;
    void paintSchedules(QPainter& painter) const;

    Tuner& m_tuner;
    LimitScale m_scale;
    std::optional<bool> m_isScaledForCache; ///< Nothing until there is a scale for this model.
    int m_wheelAngle = 0;
};

} // namespace weir::ui
