#include "ui/views/compare/start_page.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QAbstractButton>
#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QPainter>

namespace weir::ui {
namespace {

class ChoiceCard : public QAbstractButton {
public:
    explicit ChoiceCard(QAction* action) : m_action(action)
    {
        setObjectName(action->objectName() + "Card");
        setAttribute(Qt::WA_Hover);
        setCursor(Qt::PointingHandCursor);
        setFocusPolicy(Qt::TabFocus);
        setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
        const auto follow = [this] {
            setText(m_action->text().remove('&'));
            setEnabled(m_action->isEnabled());
            setHidden(!m_action->isVisible());
            update();
        };
        connect(action, &QAction::changed, this, follow);
        connect(this, &QAbstractButton::clicked, action, &QAction::trigger);
        setText(m_action->text().remove('&'));
    }

    [[nodiscard]] QSize sizeHint() const override
    {
        return {fontMetrics().averageCharWidth() * 40, fontMetrics().height() * 10};
    }
    [[nodiscard]] QSize minimumSizeHint() const override { return {sizeHint().width() / 2, sizeHint().height()}; }

protected:
    void paintEvent(QPaintEvent* /*event*/) override
    {
        constexpr int margin = 18;
        constexpr int iconSize = 26;
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        const bool isActive = isEnabled() && (underMouse() || hasFocus());
        painter.setPen(isActive ? colours().featureMap : colours().border);
        painter.setBrush(isActive ? colours().highlight : colours().panel);
        painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8);
        m_action->icon().paint(&painter, margin, margin, iconSize, iconSize, Qt::AlignCenter,
                               isEnabled() ? QIcon::Normal : QIcon::Disabled);
        const QRect words = rect().adjusted(margin, margin + iconSize + 10, -margin, -8);
        painter.setPen(colours().mutedText);
        painter.drawText(words.adjusted(0, fontMetrics().height() + 10, 0, 0), Qt::TextWordWrap, m_action->statusTip());
        painter.setFont(boldFont(1.1));
        painter.setPen(isEnabled() ? colours().text : colours().mutedText);
        painter.drawText(words, Qt::TextSingleLine, text());
    }

private:
    QAction* m_action;
};

} // namespace

CompareStartPage::CompareStartPage(const QList<QAction*>& choices) : m_heading(plainLabel())
{
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
    m_heading->setFont(boldFont(1.3));
    auto* row = new QHBoxLayout;
    row->setSpacing(16);
    row->addStretch();
    for (QAction* action : choices) {
        row->addWidget(new ChoiceCard(action));
    }
    row->addStretch();
    auto* column = new QVBoxLayout(this);
    column->setSpacing(20);
    column->addStretch(2);
    column->addWidget(m_heading, 0, Qt::AlignHCenter);
    column->addLayout(row);
    column->addStretch(3);
}

void CompareStartPage::setHeading(const QString& text)
{
    m_heading->setText(text);
}

} // namespace weir::ui
