#include "ui/views/limit/limit_slider.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/painting.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

namespace weir::ui {
namespace {

constexpr int handleRadius = 7;
constexpr double snapPixels = 3;

} // namespace

LimitSlider::LimitSlider(Tuner& tuner) : m_tuner(tuner)
{
    setObjectName("limitSlider");
    setAccessibleName("SRAM limit");
    setOrientation(Qt::Horizontal);
    setFocusPolicy(Qt::StrongFocus);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    tuner.observe(this, [this] { refresh(); });
}

void LimitSlider::refresh()
{
    const FrontierPoints& frontier = m_tuner.frontier();
    if (frontier.empty()) {
        finishDrag();
    } else if (!isSliderDown()) {
        m_scale = LimitScale(frontier.front().sramBytes, frontier.back().sramBytes);
    }
    setEnabled(!frontier.empty());
    // The range and the value are only for screen readers.
    const auto toInt = [](double bytes) { return static_cast<int>(std::min<double>(bytes, INT_MAX)); };
    setRange(0, toInt(m_scale.most));
    setValue(toInt(static_cast<double>(m_tuner.settings().effectiveLimit().value_or(INT_MAX))));
    update();
}

QRect LimitSlider::track() const
{
    return {handleRadius + 2, height() / 2 - 5, width() - 2 * (handleRadius + 2), 6};
}

int LimitSlider::positionOf(Bytes bytes) const
{
    return track().left() + qRound(m_scale.fractionOf(bytes) * track().width());
}

Bytes LimitSlider::limitAt(int x) const
{
    const double length = track().width();
    return m_scale.limitAt((x - track().left()) / length, m_tuner.frontier(), snapPixels / length);
}

void LimitSlider::paintSchedules(QPainter& painter) const
{
    const QRect bar = track();
    const FrontierPoints& frontier = m_tuner.frontier();
    const QRect tooSmall(bar.topLeft(), QPoint(positionOf(frontier.front().sramBytes) - 1, bar.bottom()));
    painter.fillRect(tooSmall, tint(colours().error, 0.2));
    hatch(painter, tooSmall, colours().error, true);
    for (const FrontierPoint& point : frontier) {
        painter.fillRect(positionOf(point.sramBytes), bar.bottom() + 4, 1, 5, colours().mutedText);
    }
    const int chosen = positionOf(m_tuner.document().compilation()->sramBytes());
    painter.fillRect(chosen - 1, bar.bottom() + 3, 3, 9, colours().featureMap);
}

void LimitSlider::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    const QRect bar = track();
    painter.fillRect(bar, isEnabled() ? colours().border : colours().grid);
    if (m_tuner.frontier().empty()) {
        return;
    }
    const std::optional<Bytes> limit = m_tuner.settings().effectiveLimit();
    const int handle = limit ? positionOf(*limit) : bar.right() + 1;
    painter.fillRect(QRect(bar.topLeft(), QPoint(handle, bar.bottom())), tint(colours().featureMap, 0.6));
    paintSchedules(painter);

    const bool fits = !limit || *limit >= m_tuner.frontier().front().sramBytes;
    const QColor ring = fits ? colours().featureMap : colours().error;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(ring, 2));
    painter.setBrush(isSliderDown() ? ring : hasFocus() ? tint(ring, 0.35) : colours().background);
    painter.drawEllipse(QPointF(handle + 0.5, bar.top() + bar.height() / 2.0), handleRadius, handleRadius);
}

void LimitSlider::mousePressEvent(QMouseEvent* event)
{
    if (event->button() == Qt::LeftButton) {
        setSliderDown(true);
        m_tuner.beginDrag();
        mouseMoveEvent(event);
    }
}

void LimitSlider::mouseMoveEvent(QMouseEvent* event)
{
    if (isSliderDown()) {
        m_tuner.dragLimitTo(limitAt(event->pos().x()));
    }
}

void LimitSlider::mouseReleaseEvent(QMouseEvent* event)
{
    if (event->button() == Qt::LeftButton) {
        finishDrag();
        update();
    }
}

void LimitSlider::finishDrag()
{
    if (isSliderDown()) {
        setSliderDown(false);
        m_tuner.endDrag();
    }
}

void LimitSlider::keyPressEvent(QKeyEvent* event)
{
    const int all = static_cast<int>(m_tuner.frontier().size());
    const std::map<int, int> places = {{Qt::Key_Left, -1},   {Qt::Key_Down, -1},     {Qt::Key_Right, 1},
                                       {Qt::Key_Up, 1},      {Qt::Key_PageDown, -5}, {Qt::Key_PageUp, 5},
                                       {Qt::Key_Home, -all}, {Qt::Key_End, all}};
    const auto found = places.find(event->key());
    event->setAccepted(found != places.end());
    if (event->isAccepted()) {
        m_tuner.stepSchedule(found->second);
    }
}

void LimitSlider::wheelEvent(QWheelEvent* event)
{
    m_wheelAngle += event->angleDelta().y();
    if (const int notches = m_wheelAngle / QWheelEvent::DefaultDeltasPerStep; notches != 0) {
        m_wheelAngle %= QWheelEvent::DefaultDeltasPerStep;
        m_tuner.stepSchedule(notches);
    }
}

QString LimitSlider::toolTipAt(int x) const
{
    const FrontierPoints& frontier = m_tuner.frontier();
    if (frontier.empty()) {
        return m_tuner.canTune() ? "There are no schedules to choose from."
                                 : "A compiled file cannot be tuned. Open its source model.";
    }
    const Bytes limit = limitAt(x);
    if (limit < frontier.front().sramBytes) {
        return "No schedule fits in less than " + exactBytesText(frontier.front().sramBytes) + '.';
    }
    const FrontierPoint& point = frontier[choosePoint(frontier, Strategy::Performance, limit)];
    return QString("The fastest within %1 takes %2, est. %3.")
        .arg(bytesText(limit), exactBytesText(point.sramBytes),
             qString(formatSeconds(m_tuner.document().compilation()->analysis.secondsOf(point.cycles))));
}

bool LimitSlider::event(QEvent* event)
{
    if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        QToolTip::showText(help->globalPos(), toolTipAt(help->pos().x()), this);
        return true;
    }
    return QAbstractSlider::event(event);
}

} // namespace weir::ui
