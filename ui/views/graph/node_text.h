#pragma once

#include "ui/views/graph/network.h"

#include <QColor>
#include <QFontMetricsF>
#include <QHash>
#include <QRectF>

class QPainter;

namespace weir::ui {

/// Where a node's texts go: its type and guests in a heading, and under that its name and tag.
class NodeText {
public:
    NodeText();

    [[nodiscard]] double height() const { return 2 * m_line; }

    /// Enough for every text, unless one is absurdly long.
    [[nodiscard]] double widthOf(const Network::Node& node) const;

    [[nodiscard]] QRectF headingOf(const QRectF& box) const { return {box.topLeft(), QSizeF(box.width(), m_line)}; }
    [[nodiscard]] QRectF guestsOf(const Network::Node& node, const QRectF& box) const;

    /// `name` stands in for the node's title.
    void paint(QPainter& painter, const Network::Node& node, const QRectF& box, const QString& name,
               const QColor& headingInk, const QColor& ink) const;

private:
    [[nodiscard]] double asideWidthOf(const QString& text) const;

    QFont m_bold;
    QFont m_small;
    QFontMetricsF m_boldMetrics;
    QFontMetricsF m_metrics;
    QFontMetricsF m_smallMetrics;
    double m_line;
    mutable QHash<QString, double> m_typeWidths; ///< Thousands of nodes have a few types.
};

} // namespace weir::ui
