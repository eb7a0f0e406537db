#include "ui/views/graph/canvas.h"

#include "ui/theme/text.h"

#include <QApplication>
#include <QMenu>
#include <QMouseEvent>
#include <QScrollBar>
#include <QToolTip>

#include <algorithm>
#include <cmath>

namespace weir::ui {

GraphCanvas::GraphCanvas(GraphScene& scene, Workspace& workspace, std::function<void()> afterLayout)
    : QGraphicsView(&scene), m_scene(scene), m_workspace(workspace), m_afterLayout(std::move(afterLayout))
{
    setAccessibleName("Operator graph");
    setAccessibleDescription("The arrow keys move from layer to layer.");
    setFrameShape(NoFrame);
    setRenderHints(QPainter::Antialiasing | QPainter::TextAntialiasing);
    setAlignment(Qt::AlignHCenter | Qt::AlignTop);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setResizeAnchor(AnchorViewCenter);
    setAcceptDrops(false);
    setMouseTracking(true);
}

void GraphCanvas::reveal(LayerId layer)
{
    if (const int node = m_scene.nodeOf(layer); node >= 0) {
        const QRectF& box = m_scene.layout().nodes[node];
        if (!viewport()->rect().contains(mapFromScene(box).boundingRect())) {
            centerOn(box.center());
            // Neighbours that an edge of the view would cut come into it, as far as the node can stay.
            const QRectF shown = mapToScene(viewport()->rect()).boundingRect();
            QRectF around = box;
            for (const QRectF& other : m_scene.layout().nodes) {
                if (other.intersects(shown)) {
                    around |= other;
                }
            }
            const double play = std::max(0.0, (shown.width() - box.width()) / 2 - 12);
            centerOn(std::clamp(around.center().x(), box.center().x() - play, box.center().x() + play),
                     box.center().y());
        }
    }
}

void GraphCanvas::showStart()
{
    m_wasMoved = false;
    // Text at less than this scale is hard to read.
    constexpr double leastScale = 0.85;
    const double scale = std::clamp((viewport()->width() - 4) / std::max(1.0, sceneRect().width()), leastScale, 1.0);
    setTransform(QTransform::fromScale(scale, scale));
    const std::vector<QRectF>& nodes = m_scene.layout().nodes;
    const auto first = std::min_element(nodes.begin(), nodes.end(), [](auto& a, auto& b) { return a.top() < b.top(); });
    if (first != nodes.end()) {
        centerOn(first->center());
    }
    reveal(m_workspace.selection().selected().mainLayer());
}

void GraphCanvas::resizeEvent(QResizeEvent* event)
{
    QGraphicsView::resizeEvent(event);
    if (!m_wasMoved) {
        showStart();
    }
}

GraphItem* GraphCanvas::graphItemAt(QPoint place) const
{
    return static_cast<GraphItem*>(itemAt(place));
}

void GraphCanvas::scrollBy(QPoint pixels)
{
    m_wasMoved = true;
    horizontalScrollBar()->setValue(horizontalScrollBar()->value() + pixels.x());
    verticalScrollBar()->setValue(verticalScrollBar()->value() + pixels.y());
}

void GraphCanvas::zoomBy(double factor, QPoint fixed)
{
    const QPointF anchor = mapToScene(fixed);
    const double scale = std::clamp(transform().m11() * factor, 0.12, 2.5);
    setTransform(QTransform::fromScale(scale, scale));
    scrollBy(mapFromScene(anchor) - fixed);
}

void GraphCanvas::fitWidth()
{
    const double scale = std::min(1.0, (viewport()->width() - 4) / std::max(1.0, sceneRect().width()));
    zoomBy(scale / transform().m11(), viewport()->rect().center());
}

void GraphCanvas::refold(LayerId anchor, const std::function<void()>& change)
{
    const auto placeOfAnchor = [&] {
        const int node = m_scene.nodeOf(anchor);
        return node < 0 ? QPoint() : mapFromScene(m_scene.layout().nodes[node].center());
    };
    const QPoint before = placeOfAnchor();
    change();
    scrollBy(placeOfAnchor() - before);
    m_afterLayout();
}

void GraphCanvas::toggleFold(const GraphItem* item)
{
    if (item == nullptr || !m_scene.state().compilation) {
        return;
    }
    const Highlight highlight(item->subject(), &m_scene.state().compilation->analysis);
    const auto* nodeItem = dynamic_cast<const NodeItem*>(item);
    const LayerId layer =
        nodeItem && !nodeItem->node().layers.empty() ? nodeItem->node().layers.front() : highlight.mainLayer();
    const int node = m_scene.nodeOf(layer);
    if (node >= 0 && m_scene.state().network.nodes[node].kind == Network::Kind::Fold) {
        refold(layer, [&] { m_scene.unfold(layer); });
    } else if (const LayerId host = m_scene.hostOf(layer); nodeItem != nullptr && exists(host)) {
        refold(host, [&] { m_scene.setGuestsShown(host, false); });
    } else if (nodeItem != nullptr && !nodeItem->node().guests.isEmpty()) {
        refold(layer, [&] { m_scene.setGuestsShown(layer, true); });
    } else if (exists(highlight.cascade())) {
        refold(layer, [&] { m_scene.fold({highlight.cascade()}); });
    }
}

void GraphCanvas::showAllGuests(bool shown)
{
    refold(m_workspace.selection().selected().mainLayer(), [&] { m_scene.setAllGuestsShown(shown); });
}

void GraphCanvas::followLayout()
{
    m_afterLayout();
    if (!m_wasMoved) {
        showStart();
    }
}

void GraphCanvas::selectNeighbour(QPointF direction)
{
    const std::vector<QRectF>& boxes = m_scene.layout().nodes;
    const int current = m_scene.nodeOf(m_workspace.selection().selected().mainLayer());
    const QPointF origin = current >= 0 ? boxes[current].center() : mapToScene(viewport()->rect().center());
    int best = -1;
    double nearest = INFINITY;
    for (int node = 0; node < std::ssize(boxes); ++node) {
        const QPointF offset = boxes[node].center() - origin;
        const double ahead = QPointF::dotProduct(offset, direction);
        const double distance = ahead + (direction.x() != 0 ? 8 : 0.3) * (offset - ahead * direction).manhattanLength();
        if (ahead > 0 && distance < nearest && !m_scene.state().network.nodes[node].layers.empty()) {
            nearest = distance;
            best = node;
        }
    }
    if (best >= 0) {
        m_workspace.selection().select(m_scene.subjectOf(best));
    }
}

bool GraphCanvas::event(QEvent* event)
{
    // While the pointer is over the graph, the timeline's keys work the graph.
    if (event->type() == QEvent::ShortcutOverride && underMouse()) {
        const auto* key = static_cast<QKeyEvent*>(event);
        const QList<int> own = {Qt::Key_W, Qt::Key_S, Qt::Key_A, Qt::Key_D, Qt::Key_F, Qt::Key_Home};
        if (key->modifiers() == Qt::NoModifier && own.contains(key->key())) {
            event->accept();
            return true;
        }
    }
    return QGraphicsView::event(event);
}

bool GraphCanvas::viewportEvent(QEvent* event)
{
    if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        const GraphItem* item = graphItemAt(help->pos());
        QToolTip::showText(help->globalPos(), item ? plainToolTip(item->description()) : QString(), viewport());
        return true;
    }
    if (event->type() == QEvent::Leave) {
        m_workspace.selection().hover({});
    }
    return QGraphicsView::viewportEvent(event);
}

void GraphCanvas::mousePressEvent(QMouseEvent* event)
{
    m_pressedAt = m_draggedTo = event->pos();
    m_isDragging = false;
}

void GraphCanvas::mouseMoveEvent(QMouseEvent* event)
{
    if (event->buttons().testAnyFlags(Qt::LeftButton | Qt::MiddleButton)) {
        m_isDragging = m_isDragging || (event->pos() - m_pressedAt).manhattanLength() > 4;
        if (m_isDragging) {
            viewport()->setCursor(Qt::ClosedHandCursor);
            scrollBy(std::exchange(m_draggedTo, event->pos()) - event->pos());
        }
        return;
    }
    const GraphItem* item = graphItemAt(event->pos());
    m_workspace.selection().hover(item ? item->subject() : Subject());
}

void GraphCanvas::mouseReleaseEvent(QMouseEvent* event)
{
    viewport()->unsetCursor();
    if (std::exchange(m_isDragging, false) || event->button() != Qt::LeftButton) {
        return;
    }
    const GraphItem* item = graphItemAt(event->pos());
    const auto* label = dynamic_cast<const FrameLabel*>(item);
    const auto* node = dynamic_cast<const NodeItem*>(item);
    if ((label ? label->foldButton() : node ? node->unfoldButton() : QRectF()).contains(mapToScene(event->pos()))) {
        toggleFold(item);
    } else {
        m_wasMoved = true;
        m_workspace.selection().select(item ? item->subject() : Subject());
    }
}

void GraphCanvas::mouseDoubleClickEvent(QMouseEvent* event)
{
    toggleFold(graphItemAt(event->pos()));
    // So that the release which follows selects nothing in the new layout.
    m_isDragging = true;
}

void GraphCanvas::wheelEvent(QWheelEvent* event)
{
    if (event->modifiers().testFlag(Qt::ControlModifier)) {
        zoomBy(std::pow(1.2, event->angleDelta().y() / 120.0), event->position().toPoint());
    } else {
        const QPoint delta = event->pixelDelta().isNull() ? event->angleDelta() * 0.7 : event->pixelDelta();
        scrollBy(event->modifiers().testFlag(Qt::ShiftModifier) ? -delta.transposed() : -delta);
    }
}

void GraphCanvas::keyPressEvent(QKeyEvent* event)
{
    const QPoint middle = viewport()->rect().center();
    const int node = m_scene.nodeOf(m_workspace.selection().selected().mainLayer());
    switch (event->key()) {
    case Qt::Key_Up: selectNeighbour({0, -1}); break;
    case Qt::Key_Down: selectNeighbour({0, 1}); break;
    case Qt::Key_Left: selectNeighbour({-1, 0}); break;
    case Qt::Key_Right: selectNeighbour({1, 0}); break;
    case Qt::Key_Plus:
    case Qt::Key_W: zoomBy(1.25, middle); break;
    case Qt::Key_Minus:
    case Qt::Key_S: zoomBy(0.8, middle); break;
    case Qt::Key_A: scrollBy({-80, 0}); break;
    case Qt::Key_D: scrollBy({80, 0}); break;
    case Qt::Key_F: showStart(); break;
    case Qt::Key_Home: fitWidth(); break;
    case Qt::Key_Return:
        toggleFold(node < 0 ? nullptr : graphItemAt(mapFromScene(m_scene.layout().nodes[node].center())));
        break;
    default: QGraphicsView::keyPressEvent(event);
    }
}

void GraphCanvas::contextMenuEvent(QContextMenuEvent* event)
{
    const GraphItem* item = graphItemAt(event->pos());
    const Highlight& selected = m_workspace.selection().selected();
    const Subject subject = event->reason() == QContextMenuEvent::Keyboard ? selected.subject()
                            : item != nullptr                              ? item->subject()
                                                                           : Subject();
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    m_workspace.fillMenu(*menu, subject);
    std::vector<CascadeId> cascades;
    for (const FrameItem* frame : m_scene.frames()) {
        cascades.push_back(std::get<CascadeId>(frame->subject()));
    }
    const LayerId anchor = selected.mainLayer();
    menu->addAction("Fold all cascades", this,
                    [this, anchor, cascades] { refold(anchor, [&] { m_scene.fold(cascades); }); })
        ->setEnabled(!cascades.empty());
    menu->addAction("Unfold all cascades", this,
                    [this, anchor] { refold(anchor, [&] { m_scene.unfold(none<LayerId>); }); })
        ->setEnabled(m_scene.hasFolds());
    menu->addAction("Fit the width", this, &GraphCanvas::fitWidth);
    connect(&m_workspace.document(), &Document::compilationChanged, menu, &QMenu::close);
    menu->popup(event->globalPos());
}

} // namespace weir::ui
