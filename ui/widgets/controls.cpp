#include "ui/widgets/controls.h"

#include "ui/theme/theme.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>
#include <QToolButton>

namespace weir::ui {

QBoxLayout* layOutView(QWidget& view, QWidget* content)
{
    auto* bar = new QWidget;
    bar->setAutoFillBackground(true);
    auto* row = new QHBoxLayout(bar);
    row->setContentsMargins(6, 3, 6, 3);
    row->setSpacing(4);
    auto* column = new QVBoxLayout(&view);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(0);
    column->addWidget(bar);
    column->addWidget(content, 1);
    return row;
}

QToolButton* toolButtonFor(QAction* action)
{
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    button->setAutoRaise(true);
    button->setIconSize({14, 14});
    button->setAccessibleName(action->iconText());
    return button;
}

QPushButton* pushButtonFor(QAction* action, const QString& name, const QString& text)
{
    auto* button = new QPushButton(action->icon(), text.isEmpty() ? action->text().remove('&') : text);
    button->setObjectName(name);
    button->setToolTip(action->toolTip());
    button->setEnabled(action->isEnabled());
    QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
    QObject::connect(action, &QAction::changed, button, [action, button, text] {
        button->setText(text.isEmpty() ? action->text().remove('&') : text);
        button->setEnabled(action->isEnabled());
        button->setHidden(!action->isVisible());
    });
    return button;
}

QLineEdit* searchField(const QString& prompt)
{
    auto* field = new QLineEdit;
    field->setPlaceholderText(prompt);
    field->setAccessibleName(prompt);
    field->setClearButtonEnabled(true);
    return field;
}

QComboBox* choiceBox(const QString& name, const QStringList& choices)
{
    auto* box = new QComboBox;
    box->setAccessibleName(name);
    box->setToolTip(name);
    box->addItems(choices);
    // Holding the focus after a click would swallow the window's one-letter keys.
    box->setFocusPolicy(Qt::TabFocus);
    return box;
}

QAction* makeAction(QWidget* parent, const QString& text, const QString& key, const QString& icon)
{
    auto* action = new QAction(text, parent);
    if (!key.isEmpty()) {
        action->setShortcut(key == "," ? QKeySequence(Qt::Key_Comma) : QKeySequence(key));
        action->setToolTip(action->iconText() + " (" + key + ')');
    }
    if (!icon.isEmpty()) {
        action->setIcon(themedIcon(icon));
    }
    return action;
}

} // namespace weir::ui
