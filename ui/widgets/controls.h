#pragma once

#include <QString>

class QAction;
class QBoxLayout;
class QComboBox;
class QLineEdit;
class QPushButton;
class QToolButton;
class QWidget;

namespace weir::ui {

/// Gives a view a row of controls above its content. Returns the row.
QBoxLayout* layOutView(QWidget& view, QWidget* content);

[[nodiscard]] QToolButton* toolButtonFor(QAction* action);

/// It is enabled and shown while the action is. Without a `text`, it has the action's.
[[nodiscard]] QPushButton* pushButtonFor(QAction* action, const QString& name, const QString& text = {});

[[nodiscard]] QLineEdit* searchField(const QString& prompt);
[[nodiscard]] QComboBox* choiceBox(const QString& name, const QStringList& choices);

/// With its key in its tooltip. `icon` may be empty.
[[nodiscard]] QAction* makeAction(QWidget* parent, const QString& text, const QString& key, const QString& icon = {});

} // namespace weir::ui
