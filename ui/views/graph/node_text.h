#pragma once

#include <QColor>
#include <QRectF>
#include <QString>

#include <array>

class QPainter;

namespace weir::ui {

/// How much room nodes get. A branching graph takes a narrower form to fit its view.
enum class NodeForm {
    Wide,   ///< Index and name; type and shape.
    Narrow, ///< Index and type; name; shape.
    Tiny,   ///< Index; type. Zooming in makes room for the rest.
};

inline constexpr std::array allNodeForms = {NodeForm::Wide, NodeForm::Narrow, NodeForm::Tiny};

[[nodiscard]] QSizeF sizeOf(NodeForm form);

struct NodeText {
    QString title; ///< Such as "#3 conv2d_1".
    QString type;
    QString figure;
    QColor ink;
    QColor faintInk;
    double inset = 0;     ///< From the sides of the box.
    double badgeRoom = 0; ///< At the right of a wide node's title.
};

/// As much of the text as fits in the box, at the painter's scale.
void paintNodeText(QPainter& painter, QRectF box, const NodeText& text);

} // namespace weir::ui
