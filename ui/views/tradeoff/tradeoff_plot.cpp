#include "ui/views/tradeoff/tradeoff_plot.h"

#include "ui/widgets/painting.h"

#include <QMouseEvent>
#include <QPainter>

namespace weir::ui {
namespace {

constexpr double pickingPixels = 10;
constexpr double snappingPixels = 2;

} // namespace

TradeoffPlot::TradeoffPlot()
{
    setObjectName("tradeoffPlot");
    setAccessibleName("Inference time against SRAM in all");
    setMouseTracking(true);
    // A click takes the focus from any text field, which would keep Undo for itself.
    setFocusPolicy(Qt::ClickFocus);
}

void TradeoffPlot::setPicture(TradeoffPicture picture)
{
    m_picture = std::move(picture);
    m_hovered.reset();
    if (!m_isDragging) {
        fitAxes();
    }
    update();
}

void TradeoffPlot::fitAxes()
{
    const int line = fontMetrics().height();
    const QRect area =
        rect().adjusted(line + fontMetrics().horizontalAdvance("000 ms") + 24, line + 6, -26, -2 * line - 14);
    m_axes = m_picture.lines.empty() ? TradeoffAxes() : TradeoffAxes(m_picture, area);
}

void TradeoffPlot::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    if (m_picture.lines.empty()) {
        drawPlaceholder(painter, rect(), m_picture.placeholder);
    } else {
        paintTradeoff(painter, m_picture, m_axes, m_hovered);
    }
}

TradeoffPlot::Hit TradeoffPlot::hitAt(QPointF position) const
{
    Hit nearest;
    double least = pickingPixels;
    for (int line = 0; m_picture.canChoose && line < std::ssize(m_picture.lines); ++line) {
        for (int point = 0; point < std::ssize(m_picture.lines[line].schedules); ++point) {
            if (const double distance = QLineF(position, positionOf(line, point)).length(); distance < least) {
                least = distance;
                nearest = {line, point};
            }
        }
    }
    return nearest;
}

/// The axis is of SRAM in all, and the limit is on the plan alone.
Bytes TradeoffPlot::limitAt(double x) const
{
    const FrontierNeeds& schedules = m_picture.lines[0].schedules;
    const auto fastest = std::find_if(schedules.rbegin(), schedules.rend(), [&](const FirmwareNeeds& needs) {
        return m_axes.xOf(needs.sramBytes) <= x + snappingPixels;
    });
    const FirmwareNeeds& within = fastest == schedules.rend() ? schedules.front() : *fastest;
    if (std::abs(m_axes.xOf(within.sramBytes) - x) <= snappingPixels) {
        return within.limitedBytes;
    }
    const double inAll = m_axes.sizes.bytesAt((x - m_axes.area.left()) / m_axes.area.width());
    const Bytes limit = LimitScale::rounded(inAll - static_cast<double>(within.sramBytes - within.limitedBytes));
    return fastest == schedules.rend() ? limit : std::max(limit, within.limitedBytes);
}

void TradeoffPlot::mousePressEvent(QMouseEvent* event)
{
    if (event->button() == Qt::LeftButton && m_picture.canChoose) {
        m_pressedAt = event->pos();
    }
}

void TradeoffPlot::mouseMoveEvent(QMouseEvent* event)
{
    if (m_pressedAt && !m_isDragging && std::abs(event->pos().x() - m_pressedAt->x()) > 3) {
        m_isDragging = true;
        Q_EMIT dragStarted();
    }
    if (m_isDragging && m_picture.canChoose) {
        Q_EMIT limitDragged(limitAt(event->position().x()));
        return;
    }
    const Hit hit = hitAt(event->position());
    setCursor(hit ? Qt::PointingHandCursor : m_picture.canChoose ? Qt::SplitHCursor : Qt::ArrowCursor);
    if (std::exchange(m_hovered, hit) != hit) {
        update();
    }
}

void TradeoffPlot::mouseReleaseEvent(QMouseEvent* event)
{
    if (event->button() != Qt::LeftButton || !m_pressedAt) {
        return;
    }
    const Hit hit = m_isDragging ? Hit() : hitAt(event->position());
    finishDrag();
    if (hit) {
        Q_EMIT pointClicked(hit->first, hit->second);
    }
}

void TradeoffPlot::finishDrag()
{
    m_pressedAt.reset();
    if (std::exchange(m_isDragging, false)) {
        fitAxes();
        update();
        Q_EMIT dragFinished();
    }
}

void TradeoffPlot::leaveEvent(QEvent* /*event*/)
{
    if (std::exchange(m_hovered, std::nullopt)) {
        update();
    }
}

void TradeoffPlot::resizeEvent(QResizeEvent* /*event*/)
{
    fitAxes();
}

/// A key can change the page while the button is down.
void TradeoffPlot::hideEvent(QHideEvent* /*event*/)
{
    finishDrag();
}

} // namespace weir::ui
