#pragma once

#include "ui/state/workspace.h"
#include "ui/views/graph/scene.h"

#include <QGraphicsView>

namespace weir::ui {

/// Pans and zooms the scene, and turns the mouse and keys into selections.
class GraphCanvas : public QGraphicsView {
public:
    /// `afterLayout` is called when the nodes have moved.
    GraphCanvas(GraphScene& scene, Workspace& workspace, std::function<void()> afterLayout);

    /// Scrolls to a layer if it is out of sight.
    void reveal(LayerId layer);

    /// As much of the width as can be read, at the selection or else the top.
    void showStart();

    /// After the scene has moved its nodes by itself.
    void followLayout();

    /// Unfolds all fused and removed operators, or folds them.
    void showAllGuests(bool shown);

protected:
    bool event(QEvent* event) override;
    bool viewportEvent(QEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    [[nodiscard]] GraphItem* graphItemAt(QPoint place) const;
    void zoomBy(double factor, QPoint fixed);
    void fitWidth();
    void scrollBy(QPoint pixels);
    void toggleFold(const GraphItem* item);
    void refold(LayerId anchor, const std::function<void()>& change);
    void selectNeighbour(QPointF direction);

    GraphScene& m_scene;
    Workspace& m_workspace;
    std::function<void()> m_afterLayout;
    QPoint m_pressedAt;
    QPoint m_draggedTo;
    bool m_isDragging = false;
    bool m_wasMoved = false; ///< Until the user pans or zooms, the picture follows the size of the view.
};

} // namespace weir::ui
