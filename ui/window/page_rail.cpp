#include "ui/window/page_rail.h"

#include "ui/theme/theme.h"

#include <QAction>
#include <QBoxLayout>
#include <QPainter>
#include <QToolButton>

namespace weir::ui {
namespace {

class RailButton : public QToolButton {
public:
    RailButton(QAction* action, QString icon) : m_icon(std::move(icon))
    {
        setDefaultAction(action);
        setObjectName(action->objectName() + "Button");
        setAttribute(Qt::WA_Hover);
        setCursor(Qt::PointingHandCursor);
        setFixedSize(QFontMetrics(boldFont()).horizontalAdvance("Cascades") + 12, fontMetrics().height() + 42);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override
    {
        constexpr int iconSide = 20;
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(hasFocus() ? QPen(colours().text) : QPen(Qt::NoPen));
        painter.setBrush(isChecked()    ? tint(colours().featureMap, colours().isDark ? 0.2 : 0.12)
                         : underMouse() ? colours().grid
                                        : QColor(Qt::transparent));
        painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 7, 7);
        const auto ink = isChecked() ? &Colours::featureMap : &Colours::mutedText;
        themedIcon(m_icon, ink).paint(&painter, QRect((width() - iconSide) / 2, 9, iconSide, iconSide));
        painter.setFont(isChecked() ? boldFont() : font());
        painter.setPen(colours().*ink);
        painter.drawText(rect().adjusted(0, 0, 0, -8), Qt::AlignHCenter | Qt::AlignBottom, text());
    }

private:
    QString m_icon;
};

} // namespace

PageRail::PageRail()
{
    setAccessibleName("Pages");
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(5, 8, 6, 4);
    column->setSpacing(3);
    column->setAlignment(Qt::AlignTop);
}

void PageRail::addPage(QAction* action, const QString& icon)
{
    layout()->addWidget(new RailButton(action, icon));
}

void PageRail::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.fillRect(rect(), colours().background);
    painter.fillRect(width() - 1, 0, 1, height(), tint(colours().border, 0.75));
}

} // namespace weir::ui
