#include "ui/views/verify/verify_view.h"

#include "analyse/names.h"
#include "formats/formats.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/views/verify/verification_rows.h"
#include "ui/widgets/controls.h"
#include "verify/delegates.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QFileDialog>
#include <QProgressBar>
#include <QPushButton>

namespace weir::ui {
namespace {

enum InputChoice { FewRandom, ManyRandom, OwnFiles };

constexpr std::array randomRuns = {3, 20};

struct VerifyJob {
    SharedCompilation compilation;
    std::filesystem::path source; ///< For a compiled file; may be empty.
    std::vector<std::string> inputFiles;
    int randomRuns = 0;
    std::vector<std::filesystem::path> partitions; ///< For an ExecuTorch program.
};

Result<verify::Verification> verifyProgram(const VerifyJob& job, const Task& task)
{
    const Model& part = *job.compilation->model;
    verify::VerificationRequest request{.randomRuns = job.randomRuns};
    request.confirmed = job.compilation->settings.effectiveProfile().confirmed;
    if (!job.inputFiles.empty()) {
        const Result<verify::InputSet> inputs = pte::soleDelegateOf(part).and_then(
            [&](const Model& delegate) { return verify::readInputs(delegate, job.inputFiles); });
        if (!inputs) {
            return fail(inputs.error());
        }
        request.inputSets = {*inputs};
    }
    return verify::readPartitions(job.partitions).and_then([&](const std::vector<verify::Partition>& partitions) {
        return verify::verifyDelegates(part, pte::delegatesOf(part), partitions, request, task);
    });
}

Result<verify::Verification> runVerification(const VerifyJob& job, const Task& task)
{
    if (job.compilation->isPte()) {
        return verifyProgram(job, task);
    }
    // From the bytes that would be exported, not from what the compiler meant by them.
    const Result<Model> compiled = formats::readModel(job.compilation->file);
    if (!compiled) {
        return fail(compiled.error());
    }
    verify::VerificationRequest request;
    request.randomRuns = job.randomRuns;
    request.confirmed = job.compilation->settings.effectiveProfile().confirmed;
    if (!job.compilation->isInspection) {
        request.source = job.compilation->model;
        request.program = &job.compilation->program;
    } else if (!job.source.empty()) {
        const auto source = loadModel(job.source);
        if (!source) {
            return fail(source.error());
        }
        request.source = *source;
    }
    if (!job.inputFiles.empty()) {
        const Result<verify::InputSet> inputs = verify::readInputs(*compiled, job.inputFiles);
        if (!inputs) {
            return fail(inputs.error());
        }
        request.inputSets = {*inputs};
    }
    return verify::verifyModel(*compiled, request, task);
}

Verified stateOf(const std::optional<Result<verify::Verification>>& result)
{
    if (!result || !*result) {
        return Verified::NotYet;
    }
    const bool wasCompared = (*result)->verdict != verify::Verdict::NotCompared;
    return !(*result)->passed() ? Verified::Failed : wasCompared ? Verified::Passed : Verified::NotCompared;
}

} // namespace

VerifyView::VerifyView(Tuner& tuner)
    : View(tuner.workspace()), m_sheet(new PropertySheet(tuner.workspace())), m_run(new QPushButton),
      m_inputs(choiceBox("Inputs", {countOf(randomRuns[FewRandom], "random input"),
                                    countOf(randomRuns[ManyRandom], "random input"), "My own (.bin, .npy)…"})),
      m_chooseSource(new QPushButton("Source model…")), m_showCommands(new QPushButton("Show the first wrong command")),
      m_progress(new QProgressBar)
{
    addControls();
    connect(m_run, &QPushButton::clicked, this, [this] { m_job.isRunning() ? m_job.cancel() : start(); });
    connect(m_inputs, &QComboBox::activated, this, &VerifyView::chooseInputs);
    connect(m_chooseSource, &QPushButton::clicked, this,
            [this] { document().isPte() ? choosePartitions() : chooseSource(); });
    connect(m_showCommands, &QPushButton::clicked, this, [this] {
        selection().select(firstDifferenceOf(m_result->value(), *document().compilation()));
        workspace().revealView("commands");
    });
    connect(&m_job, &Job::changed, this, &VerifyView::showProgress);
    connect(&m_job, &Job::crashed, this, [this](const QString& message) { document().showBug("verifying", message); });
    connect(&document(), &Document::opened, this, [this] {
        m_inputs->setCurrentIndex(FewRandom);
        m_inputFiles.clear();
        m_sourcePath.clear();
        m_partitions.clear();
    });
    connect(&document(), &Document::modelChanged, this, [this] {
        if (document().isPte()) { // Another part takes other inputs.
            m_inputs->setCurrentIndex(FewRandom);
            m_inputFiles.clear();
        }
    });
    tuner.observe(this, [this] { forgetIfOutdated(); });
    workspace().addBusyCheck([this] { return m_job.isRunning(); });
}

void VerifyView::addControls()
{
    m_sheet->setAccessibleName("Result of the verification");
    m_run->setObjectName("runVerification");
    m_inputs->setObjectName("verifyInputs");
    m_chooseSource->setObjectName("chooseSource");
    m_showCommands->setObjectName("showDifference");
    m_progress->setRange(0, 100);
    m_progress->setAccessibleName("Progress of the verification");

    // Only two controls share a row, since the view may be a narrow column.
    auto* content = new QWidget;
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(2);
    column->addWidget(m_progress);
    column->addWidget(m_sheet, 1);
    column->addWidget(m_showCommands);
    column->addWidget(m_chooseSource);
    QBoxLayout* controls = layOutView(*this, content);
    controls->addWidget(m_run);
    controls->addWidget(m_inputs);
    controls->addStretch(1);
}

void VerifyView::start()
{
    if (document().isStale()) {
        return;
    }
    const int inputs = m_inputs->currentIndex();
    const bool usesTiedSource = m_sourcePath.isEmpty() && document().source();
    const VerifyJob job{document().compilation(), usesTiedSource ? document().sourcePath() : pathFrom(m_sourcePath),
                        m_inputFiles, inputs == OwnFiles ? 0 : randomRuns.at(inputs), m_partitions};
    m_file = job.compilation->file;
    m_result.reset();
    m_job.start([job](const Task& task) { return runVerification(job, task); },
                [this](Result<verify::Verification> result) {
                    m_result = std::move(result);
                    showCompilation();
                });
    showCompilation();
}

void VerifyView::chooseInputs(int index)
{
    m_inputFiles.clear();
    std::shared_ptr<const Model> model =
        document().compilation() ? document().compilation()->model : document().model();
    if (model->ptePart && index == OwnFiles) {
        Result<Model> delegate = pte::soleDelegateOf(*model);
        if (!delegate) {
            m_inputs->setCurrentIndex(FewRandom);
            document().showError("Your own data are for one delegate. Choose one beside the file's name.");
            return;
        }
        model = std::make_shared<const Model>(std::move(*delegate));
    }
    for (std::size_t i = 0; index == OwnFiles && i < model->inputs.size(); ++i) {
        const Tensor& tensor = model->tensors[model->inputs[i]];
        const std::string title =
            fmt::format("Data for input {} of {}: {} {} {}", i + 1, model->inputs.size(),
                        analyse::shortTensorName(tensor), nameOf(tensor.type), formatShape(tensor.shape));
        const QString path = QFileDialog::getOpenFileName(
            this, qString(title), pathText(document().path().parent_path()), "Tensors (*.bin *.npy);;All files (*)");
        if (path.isEmpty()) {
            m_inputFiles.clear();
            m_inputs->setCurrentIndex(FewRandom);
            return;
        }
        m_inputFiles.push_back(path.toStdString());
    }
    start();
}

void VerifyView::choosePartitions()
{
    const QStringList paths =
        QFileDialog::getOpenFileNames(this, "The partitions that the export kept",
                                      pathText(document().path().parent_path()), "TOSA graphs (*.tosa);;All files (*)");
    if (!paths.isEmpty()) {
        m_partitions.resize(paths.size());
        std::ranges::transform(paths, m_partitions.begin(), pathFrom);
        start();
    }
}

void VerifyView::chooseSource()
{
    const QString path = QFileDialog::getOpenFileName(this, "The model that this file was compiled from",
                                                      pathText(document().path().parent_path()),
                                                      "Models (*.tflite *.tosa);;All files (*)");
    if (!path.isEmpty()) {
        m_sourcePath = path;
        start();
    }
}

/// A verdict must never stand beside other bytes than those that it is about.
void VerifyView::forgetIfOutdated()
{
    const SharedCompilation& compilation = document().compilation();
    if (m_file && (!compilation || (compilation->file != m_file && *compilation->file != *m_file))) {
        m_job.cancel();
        m_file.reset();
        m_result.reset();
        showCompilation();
    }
    showProgress();
}

void VerifyView::showProgress()
{
    const bool isRunning = m_job.isRunning();
    workspace().setVerified(isRunning ? Verified::Running : stateOf(m_result));
    m_run->setText(isRunning ? "Cancel" : "Verify");
    m_run->setEnabled(isRunning || !document().isStale());
    m_progress->setVisible(isRunning);
    m_progress->setValue(qRound(100 * m_job.fraction()));
    m_progress->setFormat(m_job.phase());
    m_chooseSource->setVisible(document().isInspection());
    m_chooseSource->setText(document().isPte() ? "Compare with .tosa files…" : "Source model…");
    m_sheet->setPlaceholder(isRunning ? "Verifying…"
                            : document().isPte()
                                ? "Verify checks each delegate's commands and simulates them. Choose the .tosa files "
                                  "that the export kept, to compare the outputs too."
                            : document().isInspection() && m_sourcePath.isEmpty() && !document().source()
                                ? "Verify checks this file's commands and simulates them. Choose its source model to "
                                  "compare the outputs too."
                                : "Verify simulates the exported bytes, and compares the outputs with the source "
                                  "model's on the reference kernels.");
    m_sheet->viewport()->update();
}

void VerifyView::showCompilation()
{
    SheetRows rows;
    bool hasDifference = false;
    if (m_result && !*m_result) {
        rows.push_back({.style = SheetRow::Style::Title,
                        .text = "Could not verify",
                        .detail = qString(m_result->error().message)});
        rows.back().icon = themedIcon("exclamation-triangle-fill", &Colours::weights);
    } else if (const SharedCompilation& compilation = document().compilation();
               m_result && compilation && *compilation->file == *m_file) {
        rows = verificationRows(**m_result, *compilation);
        hasDifference = firstDifferenceOf(**m_result, *compilation).index() != 0;
    }
    m_showCommands->setVisible(hasDifference);
    m_sheet->content().replace(0, std::move(rows));
}

} // namespace weir::ui
