#include "ui/widgets/legend.h"

#include "ui/theme/theme.h"

#include <QPainter>

namespace weir::ui {
namespace {

constexpr int swatchSide = 11;

int widthOfEntry(const Legend::Entry& entry, const QFontMetrics& metrics)
{
    return swatchSide + metrics.horizontalAdvance(entry.label) + 15;
}

} // namespace

void Legend::setEntries(std::vector<Entry> entries)
{
    m_entries = std::move(entries);
    QStringList labels;
    for (const Entry& entry : m_entries) {
        labels << entry.label;
    }
    setAccessibleName("Legend");
    setToolTip(labels.join(", "));
    updateGeometry();
    update();
}

QSize Legend::sizeHint() const
{
    int total = 0;
    for (const Entry& entry : m_entries) {
        total += widthOfEntry(entry, fontMetrics());
    }
    return {total, fontMetrics().height() + 2};
}

void Legend::paintLines(QPainter& painter, const QRect& area, int lines) const
{
    QRect line(area.topLeft(), QSize(area.width(), area.height() / lines));
    const int side = std::min(swatchSide, line.height() - 3);
    for (const Entry& entry : m_entries) {
        const int width = widthOfEntry(entry, painter.fontMetrics());
        if (width - 10 > line.width()) {
            if (--lines == 0) {
                break;
            }
            line = QRect(area.left(), line.bottom() + 1, area.width(), line.height());
        }
        painter.save();
        entry.paint(painter, QRect(line.left() + 1, line.top() + (line.height() - side + 1) / 2, side, side));
        painter.restore();
        painter.setPen(colours().mutedText);
        painter.drawText(line.adjusted(side + 5, 0, 0, 0), Qt::AlignVCenter | Qt::TextDontClip, entry.label);
        line.setLeft(line.left() + width);
    }
}

void Legend::paintWhole(QPainter& painter, QPoint topLeft) const
{
    painter.setFont(font());
    paintLines(painter, {topLeft, sizeHint()}, 1);
}

void Legend::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    int lines = 1;
    if (sizeHint().width() - 10 > width()) {
        painter.setFont(smallFont());
        int total = 0;
        for (const Entry& entry : m_entries) {
            total += widthOfEntry(entry, painter.fontMetrics());
        }
        lines = total - 10 > width() && height() >= 2 * painter.fontMetrics().ascent() ? 2 : 1;
    }
    paintLines(painter, rect(), lines);
}

} // namespace weir::ui
