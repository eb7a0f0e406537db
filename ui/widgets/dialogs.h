#pragma once

#include <QMessageBox>

namespace weir::ui {

/// Asks a question whose text may hold a user's names, and waits for the answer.
[[nodiscard]] QMessageBox::StandardButton askPlainly(QWidget* parent, const QString& title, const QString& text,
                                                     QMessageBox::StandardButtons buttons);

/// Asks for a file to write, which gets `suffix` unless it has one. Empty if the user cancels.
[[nodiscard]] QString askFileToSave(QWidget* parent, const QString& title, const QString& suggestion,
                                    const QString& filter, const QString& suffix);

} // namespace weir::ui
