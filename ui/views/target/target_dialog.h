#pragma once

#include "ui/state/tuner.h"

#include <QDialog>

class QLabel;
class QLineEdit;
class QTableWidget;

namespace weir::ui {

/// Each value of the target with its source line. Edited values are saved as a new `.ini`, which is then used.
class TargetDialog : public QDialog {
public:
    TargetDialog(Tuner& tuner, QWidget* parent);

private:
    void layOut();
    void showTarget();
    void showValues(const std::vector<ResolvedValue>& values);
    void showMessage(const QString& text, bool isError);
    void takeEdit(int row);
    [[nodiscard]] Result<ResolvedTarget> resolveEdited() const;
    void useFiles(const std::vector<std::string>& files);
    void useTarget(const TargetChoice& choice);
    void loadFile();
    void saveFile();

    Tuner& m_tuner;
    std::map<std::string, ResolvedValue> m_original; ///< By key.
    std::map<std::string, std::string> m_edits;
    QLabel* m_files;
    QLineEdit* m_systemName;
    QLineEdit* m_modeName;
    QTableWidget* m_table;
    QLabel* m_message;
    QPushButton* m_forget;
    QPushButton* m_save;
};

} // namespace weir::ui
