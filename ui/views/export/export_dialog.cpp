#include "ui/views/export/export_dialog.h"

#include "report/measured_verdict.h"
#include "report/runtime.h"
#include "report/text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/dialogs.h"

#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSettings>

namespace weir::ui {
namespace {

struct ExportOption {
    report::Export kind;
    const char* key;
    const char* title;
    bool isDefault;
};

constexpr std::array<ExportOption, 6> exportOptions = {{{report::Export::Model, "model", "Compiled &model", true},
                                                        {report::Export::Sources, "sources", "C &sources", true},
                                                        {report::Export::Html, "html", "&HTML report", false},
                                                        {report::Export::Report, "report", "JSON &report", true},
                                                        {report::Export::Layers, "layers", "&Layers as CSV", false},
                                                        {report::Export::Trace, "trace", "Perfetto &trace", false}}};

/// Empty if it can be written.
QString whyUnavailable(report::Export kind, const Document& document, bool isRaw)
{
    if (kind == report::Export::Sources && isRaw) {
        return "They hold a .tflite, for TFLite Micro";
    }
    if (kind == report::Export::Sources && document.isPte() && document.model()->ptePart->soleCall) {
        return "They hold the whole program, so choose a method";
    }
    if (kind == report::Export::Model && document.isInspection()) {
        return "The open file is compiled already";
    }
    const bool goesInFirmware = kind == report::Export::Model || kind == report::Export::Sources;
    return goesInFirmware && !document.isStale() && !document.canExport() ? "Not for a model that does not fit" : "";
}

/// What the command line leaves out, if anything.
QString commandNoteOf(const report::ExportRequest& request)
{
    const bool hasHtml = request.kinds.contains(report::Export::Html);
    QStringList missing;
    if (request.extras.baseline && hasHtml) {
        missing << "comparison with the baseline";
    }
    if (request.extras.measurement && (hasHtml || request.kinds.contains(report::Export::Report))) {
        missing << "measurements";
    }
    return missing.isEmpty() ? QString()
                             : "The line writes the same files, but its report has no " + missing.join(" or ") + '.';
}

QLabel* faintLabel()
{
    QLabel* label = plainLabel();
    label->setForegroundRole(QPalette::PlaceholderText);
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    return label;
}

QPushButton* sideButton(const QString& text)
{
    auto* button = new QPushButton(text);
    button->setAutoDefault(false);
    return button;
}

} // namespace

ExportDialog::ExportDialog(Tuner& tuner, Job& job, QWidget* parent)
    : QDialog(parent), m_tuner(tuner), m_job(job), m_summary(plainLabel()), m_folder(new QLineEdit),
      m_stem(new QLineEdit(pathText(tuner.document().path().stem()))), m_arena(plainLabel()),
      m_command(new QPlainTextEdit), m_commandNote(faintLabel()), m_warnings(plainLabel()), m_problem(plainLabel())
{
    setAttribute(Qt::WA_DeleteOnClose);
    setObjectName("exportDialog");
    setWindowTitle("Export");
    setMinimumWidth(700);
    m_summary->setFont(boldFont());
    m_summary->setWordWrap(true);
    m_stem->setObjectName("stem");
    m_problem->setObjectName("problem");
    m_problem->setWordWrap(true);
    QPalette inks = palette();
    inks.setColor(QPalette::WindowText, colours().error);
    m_problem->setPalette(inks);
    m_warnings->setObjectName("warnings");
    m_warnings->setWordWrap(true);
    inks.setColor(QPalette::WindowText, colours().weights);
    m_warnings->setPalette(inks);

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    m_export = buttons->addButton("Export", QDialogButtonBox::AcceptRole);
    m_export->setObjectName("export");
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

    auto* form = new QFormLayout(this);
    form->setVerticalSpacing(10);
    form->addRow(m_summary);
    addFolderRow(*form);
    form->addRow("&Name", m_stem);
    addFileRows(*form);
    addCommandRow(*form);
    form->addRow(m_warnings);
    form->addRow(m_problem);
    form->addRow(buttons);
    m_export->setDefault(true);
    for (QLineEdit* field : {m_folder, m_stem}) {
        connect(field, &QLineEdit::textChanged, this, &ExportDialog::refresh);
    }
    connect(&job, &Job::changed, this, [this] {
        m_export->setText(m_job.isSlow() ? "Exporting…" : "Export");
        m_export->setEnabled(!m_job.isRunning() && request().has_value());
    });
    connect(&job, &Job::crashed, this, [this](const QString& message) {
        m_tuner.document().showBug("exporting", message);
        reject();
    });
    if (!tuner.document().canExport()) {
        // A report is then what there is to send.
        m_kinds[report::Export::Html].first->setChecked(true);
    }
    tuner.observe(this, [this] { refresh(); });
}

void ExportDialog::addFolderRow(QFormLayout& form)
{
    m_folder->setObjectName("folder");
    m_folder->setAccessibleName("Folder");
    m_folder->setText(QSettings().value("export/folder", QDir::current().filePath("output")).toString());
    QPushButton* browse = sideButton("&Browse…");
    connect(browse, &QPushButton::clicked, this, [this] {
        if (const QString folder = QFileDialog::getExistingDirectory(this, "Export to", m_folder->text());
            !folder.isEmpty()) {
            m_folder->setText(folder);
        }
    });
    auto* row = new QHBoxLayout;
    row->addWidget(m_folder, 1);
    row->addWidget(browse);
    form.addRow("Folder", row);
}

void ExportDialog::addFileRows(QFormLayout& form)
{
    const Document& document = m_tuner.document();
    if (document.isTosa()) {
        m_format =
            choiceBox("Format", {"Raw .npz, as ExecuTorch takes it from its compiler", "A .tflite of one operator"});
        m_format->setObjectName("format");
        connect(m_format, &QComboBox::currentIndexChanged, this, &ExportDialog::refresh);
        form.addRow("F&ormat", m_format);
        QLabel* hint = faintLabel();
        hint->setText("For a .pte with these settings, save them as a project, and export from PyTorch again.");
        form.addRow("", hint);
    }
    auto* grid = new QGridLayout;
    grid->setColumnStretch(1, 1);
    grid->setVerticalSpacing(4);
    for (const ExportOption& option : exportOptions) {
        auto* box = new QCheckBox(option.title);
        box->setObjectName(option.key);
        box->setChecked(QSettings().value(QString("export/") + option.key, option.isDefault).toBool());
        connect(box, &QCheckBox::toggled, this, &ExportDialog::refresh);
        const int row = static_cast<int>(m_kinds.size());
        m_kinds[option.kind] = {box, faintLabel()};
        grid->addWidget(box, row, 0);
        grid->addWidget(m_kinds[option.kind].second, row, 1);
    }
    form.addRow("Files", grid);

    m_arena->setObjectName("arena");
    m_arena->setWordWrap(true);
    form.addRow(document.isTosa() || document.isPte() ? "Scratch" : "Tensor arena", m_arena);
}

void ExportDialog::addCommandRow(QFormLayout& form)
{
    m_command->setObjectName("commandLine");
    m_command->setAccessibleName("Command line");
    m_command->setReadOnly(true);
    m_command->setTabChangesFocus(true);
    m_command->setFont(monoFont());
    m_command->setFixedHeight(5 * m_command->fontMetrics().lineSpacing() + 12);
    QPushButton* copy = sideButton("Co&py");
    connect(copy, &QPushButton::clicked, this,
            [this] { QApplication::clipboard()->setText(m_command->toPlainText()); });
    auto* row = new QHBoxLayout;
    row->addWidget(m_command, 1);
    row->addWidget(copy, 0, Qt::AlignTop);
    form.addRow("Command line", row);
    m_commandNote->setObjectName("commandNote");
    form.addRow("", m_commandNote);
}

std::filesystem::path ExportDialog::folder() const
{
    const QString text = m_folder->text();
    return pathFrom(text.startsWith("~/") ? QDir::homePath() + text.mid(1) : text);
}

bool ExportDialog::isRaw() const
{
    return m_format != nullptr && m_format->currentIndex() == 0;
}

TargetChoice ExportDialog::target() const
{
    const Document& document = m_tuner.document();
    return document.isInspection() ? document.shownTarget() : document.tuning().target;
}

Result<report::ExportRequest> ExportDialog::request() const
{
    const Document& document = m_tuner.document();
    report::ExportRequest wanted{document.path().filename().string(), m_stem->text().trimmed().toStdString()};
    for (const auto& [kind, widgets] : m_kinds) {
        if (widgets.first->isChecked() && whyUnavailable(kind, document, isRaw()).isEmpty()) {
            wanted.kinds.insert(kind);
        }
    }
    if (document.isStale()) {
        return fail("The model has changed, and there is no result for it yet.");
    }
    wanted.isRaw = isRaw();
    wanted.sourcePath = document.sourcePath();
    wanted.extras.measurement = m_tuner.workspace().boardLog().measurement();
    if (document.baseline()) {
        wanted.extras.baseline = {document.baselineName().toStdString(), document.baseline()};
    }
    if (wanted.stem.empty() || wanted.stem.find('/') != std::string::npos) {
        return fail("The files need a name, without slashes.");
    }
    if (m_folder->text().trimmed().isEmpty() || wanted.kinds.empty()) {
        return fail("Choose a folder and at least one file.");
    }
    return wanted;
}

void ExportDialog::refresh()
{
    showFiles();
    const Result<report::ExportRequest> wanted = request();
    const Document& document = m_tuner.document();
    m_problem->setText(wanted ? "" : qString(wanted.error().message));
    m_export->setEnabled(wanted && !m_job.isRunning());
    m_commandNote->setText(wanted ? commandNoteOf(*wanted) : QString());
    m_commandNote->setVisible(!m_commandNote->text().isEmpty());
    m_command->setPlainText(wanted ? qString(report::exportCommandLine(document.path(), target(),
                                                                       *document.compilation(), *wanted, folder()))
                                   : QString());
    if (!document.isStale()) {
        showResult(*document.compilation());
    }
}

void ExportDialog::showFiles()
{
    for (const auto& [kind, widgets] : m_kinds) {
        QStringList names;
        for (const std::string& name : report::fileNamesOf(kind, m_stem->text().trimmed().toStdString(), isRaw())) {
            names << qString(name);
        }
        const QString obstacle = whyUnavailable(kind, m_tuner.document(), isRaw());
        const auto [box, label] = widgets;
        const QSignalBlocker quietly(box);
        box->setEnabled(obstacle.isEmpty());
        box->setChecked(box->isChecked() && obstacle.isEmpty());
        label->setText(obstacle.isEmpty() ? names.join(", ") : obstacle);
    }
}

void ExportDialog::showResult(const Compilation& compilation)
{
    m_summary->setText(
        qString(fmt::format("{}: {} of SRAM in all, {}", report::targetPhrase(compilation.settings.target),
                            formatBytes(compilation.needs.sramBytes), report::inferenceTimePhrase(compilation.needs))));
    m_arena->setText(exactBytesText(compilation.needs.tensorArenaBytes) +
                     (compilation.program.separateIo ? ", with the input and output regions"
                                                     : ": " + qString(report::arenaPartsPhrase(compilation))));
    const std::vector<report::Check> checks =
        report::withMeasurement(report::deploymentChecks(compilation, m_tuner.settings().target.board), compilation,
                                m_tuner.workspace().boardLog().measurement().get());
    QStringList warnings;
    for (const std::string& warning : report::exportWarnings(checks)) {
        warnings << qString(warning);
    }
    m_warnings->setText(warnings.join('\n'));
    m_warnings->setVisible(!warnings.isEmpty());
}

bool ExportDialog::mayReplace(const report::ExportRequest& request)
{
    QStringList existing;
    for (const report::Export kind : request.kinds) {
        for (const std::string& name : report::fileNamesOf(kind, request.stem, request.isRaw)) {
            if (const Result<> allowed = m_tuner.document().checkNotAnInput(folder() / name); !allowed) {
                m_problem->setText(qString(allowed.error().message));
                return false;
            }
            if (QDir(pathText(folder())).exists(qString(name))) {
                existing << qString(name);
            }
        }
    }
    return existing.isEmpty() || askPlainly(this, "Replace files", "Replace these files?\n\n" + existing.join('\n'),
                                            QMessageBox::Yes | QMessageBox::No) == QMessageBox::Yes;
}

void ExportDialog::accept()
{
    const Result<report::ExportRequest> wanted = request();
    // Taken first, since the model may be reloaded while the question is open.
    const Document& document = m_tuner.document();
    const auto write = [compilation = document.compilation(), compiler = document.compiler(), target = target(),
                        folder = folder(), wanted](const Task& task) {
        report::ExportRequest request = *wanted;
        report::completeRequest(request, *compilation, target, compiler.get(), task);
        task.checkpoint();
        return report::writeExports(*compilation, request, folder);
    };
    if (!wanted || m_job.isRunning() || !mayReplace(*wanted)) {
        return;
    }
    m_problem->clear();
    m_job.start(write, [this, wanted, folder = pathText(folder())](const auto& written) {
        if (written) {
            finish(*wanted, folder, std::ssize(*written));
        } else {
            m_problem->setText(qString(written.error().message));
        }
    });
}

void ExportDialog::reject()
{
    m_job.cancel();
    QDialog::reject();
}

void ExportDialog::finish(const report::ExportRequest& request, const QString& folder, qsizetype files)
{
    QSettings preferences;
    preferences.setValue("export/folder", folder);
    for (const ExportOption& option : exportOptions) {
        if (m_kinds[option.kind].first->isEnabled()) {
            preferences.setValue(QString("export/") + option.key, request.kinds.contains(option.kind));
        }
    }
    m_tuner.workspace().announce("Exported " + countOf(files, "file") + " to " + folder);
    QDialog::accept();
}

} // namespace weir::ui
