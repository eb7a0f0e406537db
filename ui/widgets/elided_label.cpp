#include "ui/widgets/elided_label.h"

#include "ui/theme/text.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace weir::ui {

ElidedLabel::ElidedLabel(Qt::TextElideMode mode) : m_mode(mode)
{
    setTextFormat(Qt::PlainText);
}

bool ElidedLabel::event(QEvent* event)
{
    if (event->type() == QEvent::ToolTip && toolTip().isEmpty() && sizeHint().width() > width()) {
        QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), plainToolTip(text()), this);
        return true;
    }
    return QLabel::event(event);
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    const bool fits = sizeHint().width() <= width();
    painter.drawText(contentsRect(), static_cast<int>(alignment()) | Qt::TextSingleLine,
                     fits ? text() : fontMetrics().elidedText(text(), m_mode, contentsRect().width()));
}

} // namespace weir::ui
