#pragma once

#include <QPixmap>
#include <QWidget>

class QGraphicsView;

namespace weir::ui {

class GraphScene;

/// The whole graph as a strip, with the visible part marked. Networks are far taller than wide, so it is stretched.
class Minimap : public QWidget {
public:
    Minimap(QGraphicsView& view, const GraphScene& scene);

    /// After the scene's nodes, colours or frames have changed.
    void redraw();

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    [[nodiscard]] QTransform fromScene() const;
    void drawPicture();

    QGraphicsView& m_view;
    const GraphScene& m_scene;
    QPixmap m_picture;
};

} // namespace weir::ui
