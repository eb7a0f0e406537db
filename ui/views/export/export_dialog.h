#pragma once

#include "report/files.h"
#include "ui/state/tuner.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLabel;
class QLineEdit;
class QPlainTextEdit;

namespace weir::ui {

/// Chooses the files to write, and shows the command line that writes the same.
class ExportDialog : public QDialog {
public:
    /// `job` writes the files, since a report may need searches. Closing the dialog cancels it.
    ExportDialog(Tuner& tuner, Job& job, QWidget* parent);

    void accept() override;
    void reject() override;

private:
    void addFolderRow(QFormLayout& form);
    void addFileRows(QFormLayout& form);
    void addCommandRow(QFormLayout& form);
    [[nodiscard]] std::filesystem::path folder() const;
    [[nodiscard]] bool isRaw() const;
    [[nodiscard]] TargetChoice target() const;
    [[nodiscard]] Result<report::ExportRequest> request() const;
    [[nodiscard]] bool mayReplace(const report::ExportRequest& request);
    void refresh();
    void showFiles();
    void showResult(const Compilation& compilation);
    void finish(const report::ExportRequest& request, const QString& folder, qsizetype files);

    Tuner& m_tuner;
    Job& m_job;
    QLabel* m_summary;
    QLineEdit* m_folder;
    QLineEdit* m_stem;
    std::map<report::Export, std::pair<QCheckBox*, QLabel*>> m_kinds; ///< Each with its files' names.
    QLabel* m_arena;
    QPlainTextEdit* m_command;
    QLabel* m_commandNote;
    QLabel* m_warnings;
    QLabel* m_problem;
    QPushButton* m_export = nullptr;
    QComboBox* m_format = nullptr; ///< Only for a TOSA graph.
};

} // namespace weir::ui
