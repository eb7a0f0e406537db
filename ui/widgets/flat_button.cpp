#include "ui/widgets/flat_button.h"

#include <QPainter>

namespace weir::ui {
namespace {

constexpr int glyphSide = 13;
constexpr int glyphRoom = glyphSide + 6;

} // namespace

FlatButton::FlatButton(Look look, const QString& text) : m_look(look)
{
    setText(text);
    setAttribute(Qt::WA_Hover);
    setCursor(Qt::PointingHandCursor);
    if (look == Look::Primary) {
        setFont(boldFont());
    }
}

void FlatButton::setGlyph(const QString& name, QColor Colours::* colour)
{
    m_glyph = themedIcon(name, colour);
    updateGeometry();
    update();
}

int FlatButton::contentWidth() const
{
    return fontMetrics().horizontalAdvance(text()) + (m_glyph.isNull() ? 0 : glyphRoom);
}

QSize FlatButton::sizeHint() const
{
    const QSize padding = m_look == Look::Link ? QSize(8, 4) : m_look == Look::Segment ? QSize(22, 8) : QSize(26, 12);
    return QSize(contentWidth(), fontMetrics().height()) + padding;
}

QColor FlatButton::fill() const
{
    const double stress = !isEnabled() ? 0 : isDown() ? 0.24 : underMouse() ? 0.12 : 0;
    if (m_look == Look::Primary) {
        return isEnabled() ? tint(colours().featureMap, 1 - stress) : tint(colours().border, 0.6);
    }
    if (isChecked()) {
        return isEnabled() ? colours().highlight : colours().grid;
    }
    return stress > 0 ? tint(colours().featureMap, stress) : QColor(Qt::transparent);
}

QColor FlatButton::ink() const
{
    if (!isEnabled()) {
        return tint(colours().text, 0.45);
    }
    return m_look == Look::Primary   ? colours().background
           : m_look == Look::Segment ? colours().text
                                     : colours().featureMap;
}

void FlatButton::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const QColor outline = isEnabled() ? tint(colours().featureMap, 0.6) : colours().border;
    painter.setPen(hasFocus() ? QPen(colours().text) : m_look == Look::Outline ? QPen(outline) : QPen(Qt::NoPen));
    painter.setBrush(fill());
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5);

    QRect content = rect().adjusted((width() - contentWidth()) / 2, 0, 0, 0);
    if (!m_glyph.isNull()) {
        m_glyph.paint(&painter, QRect(content.left(), (height() - glyphSide) / 2, glyphSide, glyphSide),
                      Qt::AlignCenter, isEnabled() ? QIcon::Normal : QIcon::Disabled);
        content.adjust(glyphRoom, 0, 0, 0);
    }
    painter.setPen(ink());
    painter.drawText(content, Qt::AlignVCenter, text());
}

} // namespace weir::ui
