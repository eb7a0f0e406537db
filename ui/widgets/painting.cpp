#include "ui/widgets/painting.h"

#include "ui/theme/pixmaps.h"
#include "ui/theme/theme.h"

#include <QIcon>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace weir::ui {

QColor colourOf(analyse::Band band)
{
    switch (band) {
    case analyse::Band::Interface: return colours().modelIo;
    case analyse::Band::Rolling: return colours().rolling;
    case analyse::Band::Weights: return colours().weights;
    default: return colours().featureMap;
    }
}

QColor colourOf(program::BufferKind kind)
{
    return colourOf(analyse::bandOf(kind));
}

QColor colourOf(analyse::Family family)
{
    // Dark enough for white text, and apart from the brighter colours of memory.
    static constexpr std::array<QRgb, 9> hues = {0x33558B, 0x1F7085, 0x5B4B9A, 0x3B6B3B, 0x8E3B32,
                                                 0x4A5361, 0x7A5C3E, 0x874070, 0x66602E};
    const QColor hue(hues.at(static_cast<std::size_t>(family)));
    return colours().isDark ? hue.lighter(112) : hue;
}

QColor colourOf(analyse::StallCause cause)
{
    const Colours& c = colours();
    return std::array{c.error, c.modelIo, c.featureMap, c.mutedText}.at(static_cast<std::size_t>(cause));
}

QColor prefetchColour()
{
    return tint(colours().weights, colours().isDark ? 0.3 : 0.28);
}

QColor shadeOf(const QColor& colour, int turn)
{
    const auto paler = [](int channel) { return channel + (255 - channel) * 38 / 100; };
    return turn % 2 == 0 ? colour : QColor(paler(colour.red()), paler(colour.green()), paler(colour.blue()));
}

void fillAll(QPainter& painter, const std::vector<QRect>& boxes, const QColor& colour)
{
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    painter.drawRects(boxes.data(), static_cast<int>(boxes.size()));
    painter.setBrush(Qt::NoBrush);
}

void paintStalls(QPainter& painter, const std::vector<QRect>& boxes, analyse::StallCause cause)
{
    fillAll(painter, boxes, tint(colourOf(cause), 0.2));
    painter.setBrush(QBrush(colourOf(cause), Qt::BDiagPattern));
    painter.drawRects(boxes.data(), static_cast<int>(boxes.size()));
    painter.setBrush(Qt::NoBrush);
}

void hatch(QPainter& painter, const QRectF& area, const QColor& colour, bool crossed)
{
    painter.fillRect(area, QBrush(colour, crossed ? Qt::DiagCrossPattern : Qt::BDiagPattern));
}

void stipple(QPainter& painter, const QRect& area, const QColor& colour)
{
    const QBrush dots(colour, Qt::Dense6Pattern);
    if (!paintsPixels(painter)) {
        painter.fillRect(area, dots);
        return;
    }
    // Qt works a pattern out pixel by pixel, and blends a ready picture several times faster.
    constexpr int side = 256;
    const QPixmap tile = cachedPixmap("stipple" + colour.name(), {side, side},
                                      [&](QPainter& onTile) { onTile.fillRect(0, 0, side, side, dots); });
    for (int top = area.top() & -side; top <= area.bottom(); top += side) {
        for (int left = area.left() & -side; left <= area.right(); left += side) {
            const QRect part = area & QRect(left, top, side, side);
            painter.drawPixmap(part.topLeft(), tile, part.translated(-left, -top));
        }
    }
}

void drawElided(QPainter& painter, const QRectF& area, const QString& text, const QColor& colour,
                Qt::Alignment alignment)
{
    const QString shown = painter.fontMetrics().elidedText(text, Qt::ElideMiddle, static_cast<int>(area.width()));
    if (shown == text || shown.size() > 6) {
        painter.setPen(colour);
        painter.drawText(area, static_cast<int>(alignment | Qt::AlignVCenter) | Qt::TextSingleLine | Qt::TextDontClip,
                         shown);
    }
}

double quickWidthOf(const QString& text, const QFontMetricsF& metrics)
{
    constexpr char16_t endOfLatin = 0x250;
    double width = 0;
    for (const QChar letter : text) {
        if (letter.unicode() >= endOfLatin && !letter.isPunct()) {
            return metrics.horizontalAdvance(text);
        }
        width += metrics.horizontalAdvance(letter);
    }
    return width;
}

void drawFitting(QPainter& painter, const QRectF& area, const QStringList& texts, const QColor& colour,
                 Qt::Alignment alignment)
{
    const QFontMetricsF metrics(painter.font());
    const double share = alignment.testFlag(Qt::AlignRight) ? 1 : alignment.testFlag(Qt::AlignHCenter) ? 0.5 : 0;
    for (const QString& text : texts) {
        if (const double spare = area.width() - quickWidthOf(text, metrics); spare >= 0) {
            painter.setPen(colour);
            painter.drawText(
                QPointF(area.left() + share * spare, area.center().y() + (metrics.ascent() - metrics.descent()) / 2),
                text);
            return;
        }
    }
}

QRect drawChip(QPainter& painter, QPoint anchor, Qt::Alignment side, const QRect& bounds, const QString& text,
               const QColor& fill, const QColor& ink)
{
    const QSize size(painter.fontMetrics().horizontalAdvance(text) + 10, painter.fontMetrics().height() + 1);
    const auto start = [side](int at, int length, Qt::AlignmentFlag before, Qt::AlignmentFlag after, int low,
                              int high) {
        const int wanted = at - (side.testFlag(before) ? 0 : side.testFlag(after) ? length : length / 2);
        return std::max(low, std::min(wanted, high + 1 - length));
    };
    const QRect chip({start(anchor.x(), size.width(), Qt::AlignLeft, Qt::AlignRight, bounds.left(), bounds.right()),
                      start(anchor.y(), size.height(), Qt::AlignTop, Qt::AlignBottom, bounds.top(), bounds.bottom())},
                     size);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(fill);
    painter.drawRoundedRect(chip, 3, 3);
    painter.setPen(ink);
    painter.drawText(chip, Qt::AlignCenter, text);
    painter.restore();
    return chip;
}

void drawOutline(QPainter& painter, const QRectF& area, bool selected, double radius)
{
    const QColor& ink = colours().text;
    const double width = selected ? 2 : 1;
    if (radius > 0) {
        painter.setPen(QPen(ink, width));
        painter.setBrush(Qt::NoBrush);
        painter.drawRoundedRect(area, radius, radius);
        return;
    }
    // Four fills are many times faster than a wide pen.
    const QRectF edge = area.adjusted(1 - width, 1 - width, width - 1, width - 1);
    painter.fillRect(QRectF(edge.left(), edge.top(), edge.width(), width), ink);
    painter.fillRect(QRectF(edge.left(), edge.bottom() - width, edge.width(), width), ink);
    painter.fillRect(QRectF(edge.left(), edge.top(), width, edge.height()), ink);
    painter.fillRect(QRectF(edge.right() - width, edge.top(), width, edge.height()), ink);
}

void drawPinBadge(QPainter& painter, QPointF centre)
{
    constexpr double radius = 8;
    const QRectF disc(centre - QPointF(radius, radius), QSizeF(2 * radius, 2 * radius));
    painter.setPen(Qt::NoPen);
    painter.setBrush(colours().text);
    painter.drawEllipse(disc);
    themedIcon("pin-angle-fill", &Colours::background).paint(&painter, disc.adjusted(3, 3, -3, -3).toRect());
}

void drawPlaceholder(QPainter& painter, const QRect& area, const QString& text)
{
    painter.setPen(colours().mutedText);
    painter.drawText(area.adjusted(24, 0, -24, 0), Qt::AlignCenter | Qt::TextWordWrap, text);
}

} // namespace weir::ui
