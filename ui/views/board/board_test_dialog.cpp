#include "ui/views/board/board_test_dialog.h"

#include "report/board_test_files.h"
#include "report/text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSettings>

namespace weir::ui {
namespace {

constexpr const char* boardTestFolderKey = "boardTest/folder";

QString needsOfTest(const report::BoardTestFiles& test, const Target& target)
{
    return qString(fmt::format("It needs {} of {} and an arena of {}{}.", formatBytes(test.dataBytes),
                               report::constantsMemory(target), formatBytes(test.arenaBytes),
                               test.fastBytes > 0 ? ", with " + formatBytes(test.fastBytes) + " of fast memory" : ""));
}

} // namespace

BoardTestDialog::BoardTestDialog(Tuner& tuner, Job& job, std::function<void(const Written&)> whenWritten,
                                 QWidget* parent)
    : QDialog(parent), m_tuner(tuner), m_job(job), m_whenWritten(std::move(whenWritten)), m_summary(plainLabel()),
      m_folder(new QLineEdit), m_problem(plainLabel())
{
    setAttribute(Qt::WA_DeleteOnClose);
    setObjectName("boardTestDialog");
    setWindowTitle("Write a board test");
    setMinimumWidth(620);
    m_summary->setFont(boldFont());
    QLabel* about =
        plainLabel("Four files of C99 and a README. They need Arm's driver, and no TFLite Micro. An earlier "
                   "test in this folder is replaced, but for its port file, which you edit.");
    for (QLabel* label : {m_summary, about, m_problem}) {
        label->setWordWrap(true);
    }
    m_problem->setObjectName("problem");
    QPalette inks = palette();
    inks.setColor(QPalette::WindowText, colours().error);
    m_problem->setPalette(inks);
    m_folder->setObjectName("folder");
    m_folder->setAccessibleName("Folder");
    m_folder->setText(QSettings().value(boardTestFolderKey, QDir::current().filePath("output/board-test")).toString());
    auto* browse = new QPushButton("&Browse…");
    browse->setAutoDefault(false);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    m_write = buttons->addButton("Write", QDialogButtonBox::AcceptRole);
    m_write->setObjectName("write");

    auto* row = new QHBoxLayout;
    row->addWidget(plainLabel("Folder"));
    row->addWidget(m_folder, 1);
    row->addWidget(browse);
    auto* column = new QVBoxLayout(this);
    column->setSpacing(10);
    column->addWidget(m_summary);
    column->addWidget(about);
    column->addLayout(row);
    column->addWidget(m_problem);
    column->addWidget(buttons);
    m_write->setDefault(true);

    connect(browse, &QPushButton::clicked, this, [this] {
        if (const QString folder = QFileDialog::getExistingDirectory(this, "Write the test to", m_folder->text());
            !folder.isEmpty()) {
            m_folder->setText(folder);
        }
    });
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(m_folder, &QLineEdit::textChanged, this, &BoardTestDialog::refresh);
    connect(&job, &Job::changed, this, &BoardTestDialog::refresh);
    connect(&job, &Job::crashed, this, [this](const QString& message) {
        m_tuner.document().showBug("writing the board test", message);
        reject();
    });
    tuner.observe(this, [this] { refresh(); });
}

void BoardTestDialog::refresh()
{
    const Document& document = m_tuner.document();
    if (!document.isStale()) {
        m_summary->setText(pathText(document.path().filename()) + " for " +
                           qString(report::targetPhrase(document.compilation()->settings.target)));
    }
    m_write->setText(m_job.isSlow() ? "Simulating…" : "Write");
    m_write->setEnabled(!document.isStale() && !m_job.isRunning() && !m_folder->text().trimmed().isEmpty());
}

void BoardTestDialog::accept()
{
    if (!m_write->isEnabled()) {
        return;
    }
    const Document& document = m_tuner.document();
    const QString typed = m_folder->text();
    const QString folder = QDir(typed.startsWith("~/") ? QDir::homePath() + typed.mid(1) : typed).absolutePath();
    const auto write =
        [folder, compilation = document.compilation(), model = std::filesystem::absolute(document.path()).string(),
         target = document.isInspection() ? document.shownTarget() : document.tuning().target](const Task& task) {
            return report::boardTestFiles(*compilation, model, target, task).and_then([&](const auto& test) {
                task.checkpoint();
                return report::writeBoardTest(test, pathFrom(folder)).map([&](const auto& /*paths*/) {
                    return Written{folder, compilation->file, needsOfTest(test, compilation->settings.target)};
                });
            });
        };
    m_problem->clear();
    m_job.start(write, [this](const Result<Written>& written) {
        if (!written) {
            m_problem->setText("No test was written: " + qString(written.error().message));
            return;
        }
        QSettings().setValue(boardTestFolderKey, written->folder);
        QDialog::accept();
        m_whenWritten(*written);
    });
}

void BoardTestDialog::reject()
{
    m_job.cancel();
    QDialog::reject();
}

} // namespace weir::ui
