#pragma once

#include "ui/state/tuner.h"

#include <QDialog>

class QLabel;
class QLineEdit;
class QPushButton;

namespace weir::ui {

/// Asks where the board test goes, and writes it.
class BoardTestDialog : public QDialog {
public:
    struct Written {
        QString folder;
        SharedBlob file; ///< The export that it tests.
        QString needs;   ///< Sentences.
    };

    /// `job` must outlive it.
    BoardTestDialog(Tuner& tuner, Job& job, std::function<void(const Written&)> whenWritten, QWidget* parent);

    void accept() override;
    void reject() override;

private:
    void refresh();

    Tuner& m_tuner;
    Job& m_job;
    std::function<void(const Written&)> m_whenWritten;
    QLabel* m_summary;
    QLineEdit* m_folder;
    QLabel* m_problem;
    QPushButton* m_write = nullptr;
};

} // namespace weir::ui
