#include "ui/widgets/card.h"

#include "ui/theme/text.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>

namespace weir::ui {

void paintCard(QPainter& painter, const QRect& area, const QColor& fill, const QColor& outline)
{
    constexpr int radius = 7;
    const QRect inside = area.adjusted(radius, radius, -radius, -radius);
    painter.save();
    // Smooth edges are slow to fill, and most repaints are of a view well inside the card.
    painter.fillRect(inside, fill);
    painter.setClipRegion(QRegion(area) - inside, Qt::IntersectClip);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(outline);
    painter.setBrush(fill);
    painter.drawRoundedRect(QRectF(area).adjusted(0.5, 0.5, -0.5, -0.5), radius, radius);
    painter.restore();
}

Card::Card()
{
    // The bars of the views inside inherit it.
    setBackgroundRole(QPalette::Base);
}

Card::Card(QWidget* content, const QString& title) : Card()
{
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(3, 4, 3, 4);
    column->setSpacing(0);
    if (!title.isEmpty()) {
        QLabel* heading = plainLabel(content->windowTitle().isEmpty() ? title : content->windowTitle());
        heading->setFont(boldFont(1.1));
        heading->setContentsMargins(9, 4, 9, 4);
        connect(content, &QWidget::windowTitleChanged, heading, &QLabel::setText);
        column->addWidget(heading);
    }
    content->setAutoFillBackground(true);
    column->addWidget(content, 1);
}

void Card::setTint(QColor Colours::* colour)
{
    m_tint = colour;
    update();
}

void Card::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    if (m_tint != nullptr) {
        paintCard(painter, rect(), tint(colours().*m_tint, 0.11), tint(colours().*m_tint, 0.55));
    } else {
        paintCard(painter, rect(), colours().background, tint(colours().border, 0.75));
    }
}

} // namespace weir::ui
