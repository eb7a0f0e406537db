#pragma once

#include <QString>

class QAction;
class QBoxLayout;
class QComboBox;
class QLineEdit;
class QToolButton;
class QWidget;

namespace weir::ui {

/// Gives a view a row of controls above its content. Returns the row.
QBoxLayout* layOutView(QWidget& view, QWidget* content);

[[nodiscard]] QToolButton* toolButtonFor(QAction* action);
[[nodiscard]] QLineEdit* searchField(const QString& prompt);
[[nodiscard]] QComboBox* choiceBox(const QString& name, const QStringList& choices);

/// With its key in its tooltip. `icon` may be empty.
[[nodiscard]] QAction* makeAction(QWidget* parent, const QString& text, const QString& key, const QString& icon = {});

} // namespace weir::ui
