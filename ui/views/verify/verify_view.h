#pragma once

#include "ui/state/tuner.h"
#include "ui/widgets/view.h"
#include "verify/verification.h"

class QComboBox;
class QProgressBar;
class QPushButton;

namespace weir::ui {

class PropertySheet;

/// Runs the bytes on show in the simulator, beside the source model on the reference kernels.
class VerifyView : public View {
public:
    explicit VerifyView(Tuner& tuner);

    void start();

protected:
    void showCompilation() override;

private:
    void addControls();
    void chooseInputs(int index);
    void chooseSource();
    void choosePartitions();
    void forgetIfOutdated();
    void showProgress();

    PropertySheet* m_sheet;
    QPushButton* m_run;
    QComboBox* m_inputs;
    QPushButton* m_chooseSource;
    QPushButton* m_showCommands;
    QProgressBar* m_progress;
    std::vector<std::string> m_inputFiles;
    std::vector<std::filesystem::path> m_partitions; ///< For an ExecuTorch program.
    QString m_sourcePath;                            ///< For a compiled file.
    SharedBlob m_file;                               ///< What the result, or the job, is about.
    std::optional<Result<verify::Verification>> m_result;
    Job m_job;
};

} // namespace weir::ui
