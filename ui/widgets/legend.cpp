#include "ui/widgets/legend.h"

#include "ui/theme/theme.h"

#include <QPainter>

namespace weir::ui {
namespace {

constexpr int swatchSide = 11;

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

int Legend::widthOf(const Entry& entry) const
{
    return swatchSide + fontMetrics().horizontalAdvance(entry.label) + 15;
}

QSize Legend::sizeHint() const
{
    int total = 0;
    for (const Entry& entry : m_entries) {
        total += widthOf(entry);
    }
    return {total, fontMetrics().height() + 2};
}

void Legend::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    int x = 0;
    for (const Entry& entry : m_entries) {
        if (x + widthOf(entry) - 10 > width()) {
            break;
        }
        painter.save();
        entry.paint(painter, QRect(x + 1, (height() - swatchSide) / 2, swatchSide, swatchSide));
        painter.restore();
        painter.setPen(colours().mutedText);
        painter.drawText(QRect(x + swatchSide + 5, 0, widthOf(entry), height()), Qt::AlignVCenter, entry.label);
        x += widthOf(entry);
    }
}

} // namespace weir::ui
