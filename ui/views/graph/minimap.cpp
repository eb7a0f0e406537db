#include "ui/views/graph/minimap.h"

#include "ui/theme/theme.h"
#include "ui/views/graph/scene.h"
#include "ui/widgets/painting.h"

#include <QCoreApplication>
#include <QGraphicsView>
#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>

namespace weir::ui {

Minimap::Minimap(QGraphicsView& view, const GraphScene& scene) : m_view(view), m_scene(scene)
{
    setFixedWidth(36);
    setAccessibleName("Minimap");
    setCursor(Qt::PointingHandCursor);
    for (QScrollBar* bar : {view.horizontalScrollBar(), view.verticalScrollBar()}) {
        connect(bar, &QScrollBar::valueChanged, this, qOverload<>(&QWidget::update));
        connect(bar, &QScrollBar::rangeChanged, this, qOverload<>(&QWidget::update));
    }
}

void Minimap::redraw()
{
    m_picture = {};
    update();
}

QTransform Minimap::fromScene() const
{
    const QRectF whole = m_scene.sceneRect();
    const double across = std::min(0.11, (width() - 7) / whole.width());
    const double down = std::min(0.16, (height() - 8) / whole.height());
    return QTransform::fromTranslate(-whole.center().x(), -whole.top()) * QTransform::fromScale(across, down) *
           QTransform::fromTranslate(width() / 2.0 + 0.5, 4);
}

void Minimap::drawPicture()
{
    m_picture = QPixmap(size() * devicePixelRatioF());
    m_picture.setDevicePixelRatio(devicePixelRatioF());
    m_picture.fill(tint(colours().panel, 0.7));
    QPainter painter(&m_picture);
    painter.fillRect(0, 0, 1, height(), colours().grid);
    const QTransform transform = fromScene();
    const auto fill = [&](const QRectF& area, const QColor& colour) {
        const QRect box = transform.mapRect(area).toRect();
        painter.fillRect(QRect(box.topLeft(), box.size().expandedTo({2, 1})), colour);
    };
    for (const FrameItem* frame : m_scene.frames()) {
        fill(frame->boundingRect().adjusted(-16, 8, 16, 0), tint(colours().rolling, 0.45));
    }
    const GraphState& state = m_scene.state();
    for (int node = 0; node < std::ssize(state.network.nodes); ++node) {
        fill(m_scene.layout().nodes[node], state.colourOf(state.network.nodes[node]));
    }
    for (const int node : state.matches) {
        painter.fillRect(1, transform.mapRect(m_scene.layout().nodes[node]).toRect().top(), width(), 2,
                         colours().weights);
    }
}

void Minimap::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    if (m_scene.layout().nodes.empty()) {
        painter.fillRect(rect(), colours().background);
        return;
    }
    if (m_picture.size() != size() * devicePixelRatioF()) {
        drawPicture();
    }
    painter.drawPixmap(0, 0, m_picture);

    const QTransform transform = fromScene();
    if (const int node = m_scene.nodeOf(m_scene.state().selection->selected().mainLayer()); node >= 0) {
        painter.fillRect(1, qRound(transform.map(m_scene.layout().nodes[node].center()).y()) - 1, width(), 2,
                         colours().text);
    }
    const QRectF visible = m_view.mapToScene(m_view.viewport()->rect()).boundingRect() & m_scene.sceneRect();
    const QRect window = transform.mapRect(visible).toRect().adjusted(-2, -2, 1, 1);
    QColor glass = colours().text;
    glass.setAlphaF(0.08F);
    painter.setPen(colours().mutedText);
    painter.setBrush(glass);
    painter.drawRect(window);
}

void Minimap::mousePressEvent(QMouseEvent* event)
{
    mouseMoveEvent(event);
}

void Minimap::mouseMoveEvent(QMouseEvent* event)
{
    if (!m_scene.layout().nodes.empty()) {
        m_view.centerOn(fromScene().inverted().map(event->position()));
    }
}

void Minimap::wheelEvent(QWheelEvent* event)
{
    QCoreApplication::sendEvent(m_view.verticalScrollBar(), event);
}

} // namespace weir::ui
