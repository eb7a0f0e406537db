#include "ui/views/graph/node_text.h"

#include "ui/theme/theme.h"
#include "ui/widgets/painting.h"

#include <QApplication>
#include <QPainter>

#include <cmath>

namespace weir::ui {
namespace {

constexpr double nodeInset = 8;

void drawWholeIfPossible(QPainter& painter, const QRectF& area, const QString& text, const QColor& ink,
                         const QFontMetricsF& metrics)
{
    if (quickWidthOf(text, metrics) <= area.width()) {
        painter.setPen(ink);
        painter.drawText(QPointF(area.left(), area.center().y() + (metrics.ascent() - metrics.descent()) / 2), text);
    } else {
        drawElided(painter, area, text, ink);
    }
}

} // namespace

NodeText::NodeText()
    : m_bold(boldFont(0.94)), m_small(smallFont()), m_boldMetrics(m_bold), m_metrics(QApplication::font()),
      m_smallMetrics(m_small), m_line(std::round(m_metrics.height()) + 4)
{
}

double NodeText::asideWidthOf(const QString& text) const
{
    return text.isEmpty() ? 0 : quickWidthOf(text, m_smallMetrics) + nodeInset;
}

double NodeText::widthOf(const Network::Node& node) const
{
    double& typeWidth = m_typeWidths[node.type];
    typeWidth = typeWidth > 0 ? typeWidth : quickWidthOf(node.type, m_boldMetrics);
    const double text =
        std::max(typeWidth + asideWidthOf(node.guests), quickWidthOf(node.title, m_metrics) + asideWidthOf(node.tag));
    // Exporters give the ends long names, which would push the layers out of a narrow view.
    const bool isEnd = node.kind == Network::Kind::Input || node.kind == Network::Kind::Output;
    return 2 * std::ceil(std::clamp(text + 2 * nodeInset + 2, 6 * m_line, (isEnd ? 10 : 24) * m_line) / 2);
}

QRectF NodeText::guestsOf(const Network::Node& node, const QRectF& box) const
{
    QRectF area = headingOf(box);
    area.setLeft(area.right() - (node.guests.isEmpty() ? 0 : asideWidthOf(node.guests) + nodeInset / 2));
    return area;
}

void NodeText::paint(QPainter& painter, const Network::Node& node, const QRectF& box, const QString& name,
                     const QColor& headingInk, const QColor& ink) const
{
    const QRectF heading = headingOf(box).adjusted(nodeInset, 0, -nodeInset, 0);
    const QRectF body = heading.translated(0, m_line);
    painter.setFont(m_bold);
    drawWholeIfPossible(painter, heading.adjusted(0, 0, -asideWidthOf(node.guests), 0), node.type, headingInk,
                        m_boldMetrics);
    painter.setFont(QApplication::font());
    drawWholeIfPossible(painter, body.adjusted(0, 0, -asideWidthOf(node.tag), 0), name, ink, m_metrics);
    if (!node.guests.isEmpty() || !node.tag.isEmpty()) {
        painter.setFont(m_small);
        drawFitting(painter, heading, {node.guests}, headingInk, Qt::AlignRight);
        drawFitting(painter, body, {node.tag}, ink, Qt::AlignRight);
    }
}

} // namespace weir::ui
