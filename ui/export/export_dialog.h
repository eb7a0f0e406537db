#pragma once

#include "report/files.h"
#include "ui/project/project_keeper.h"

#include <QDialog>

class QCheckBox;
class QFormLayout;
class QLabel;
class QLineEdit;
class QPlainTextEdit;

namespace weir::ui {

/// Chooses the files to write, and shows the command line that gives the same bytes.
class ExportDialog : public QDialog {
public:
    ExportDialog(Tuner& tuner, ProjectKeeper& project);

    void accept() override;

private:
    void addFolderRow(QFormLayout& form);
    void addFileRows(QFormLayout& form);
    void addCommandRow(QFormLayout& form);
    [[nodiscard]] Result<report::ExportRequest> request() const;
    [[nodiscard]] bool mayReplace(const report::ExportRequest& request);
    void refresh();

    Tuner& m_tuner;
    ProjectKeeper& m_project;
    QLabel* m_summary;
    QLineEdit* m_folder;
    QLineEdit* m_stem;
    std::map<report::Export, std::pair<QCheckBox*, QLabel*>> m_kinds; ///< Each with its files' names.
    QLineEdit* m_allowance;
    QLabel* m_arena;
    QPlainTextEdit* m_command;
    QLabel* m_problem;
    QPushButton* m_export = nullptr;
};

} // namespace weir::ui
