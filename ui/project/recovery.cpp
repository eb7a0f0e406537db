#include "ui/project/recovery.h"

#include "settings/names.h"
#include "ui/theme/text.h"

#include <QFileInfo>
#include <QMessageBox>
#include <QPushButton>

namespace weir::ui {
namespace {

QString describeDraft(const Draft& draft, const Project& project)
{
    QStringList parts = {qString(specOf(project.target.accelerator).shortName), qString(nameOf(project.strategy))};
    if (project.limit) {
        parts << "limit " + bytesText(*project.limit);
    }
    if (!project.pins.empty()) {
        parts << countOf(std::ssize(project.pins), "pin");
    }
    const QFileInfo file(draft.origin().isEmpty() ? qString(project.modelPath) : draft.origin());
    return QString("%1, in %2\n%3\nLast changed %4")
        .arg(file.fileName(), file.absolutePath(), parts.join(", "), draft.time().toString("yyyy-MM-dd HH:mm"));
}

int askAboutDraft(QWidget& window, const QString& description)
{
    QMessageBox box(QMessageBox::Question, "Unsaved tuning",
                    "Weir ended before this tuning was saved.\n\n" + description,
                    QMessageBox::Open | QMessageBox::Discard | QMessageBox::Cancel, &window);
    box.setTextFormat(Qt::PlainText);
    box.button(QMessageBox::Open)->setText("&Restore");
    box.button(QMessageBox::Discard)->setText("&Discard");
    box.button(QMessageBox::Cancel)->setText("&Ask next time");
    box.setDefaultButton(QMessageBox::Open);
    return box.exec();
}

} // namespace

Recovery::Recovery(MainWindow& window) : m_window(window)
{
    // A drag changes the limit many times a second, and each draft waits for the disk.
    m_timer.setSingleShot(true);
    m_timer.setInterval(500);
    connect(&m_timer, &QTimer::timeout, this, &Recovery::updateDraft);
    connect(&window.projects(), &ProjectKeeper::changed, this, [this] {
        if (!m_timer.isActive()) {
            m_timer.start();
        }
    });
}

Recovery::~Recovery()
{
    m_draft.discard();
    if (m_restored && m_isRestoredOpen) {
        m_restored->discard();
    }
}

void Recovery::updateDraft()
{
    const ProjectKeeper& projects = m_window.projects();
    if (!projects.isModified()) {
        m_draft.discard();
    } else if (const Result<> written = m_draft.write(projects.present(), projects.path()); !written) {
        if (!std::exchange(m_hasWarned, true)) {
            m_window.workspace().document().showWarnings(
                {"Unsaved tuning would not survive a crash: " + written.error().message});
        }
        return;
    }
    if (m_restored && m_isRestoredOpen) {
        std::exchange(m_restored, nullptr)->discard();
    }
}

bool Recovery::offerDrafts()
{
    for (const std::shared_ptr<Draft>& draft : Draft::orphans()) {
        // One that cannot be read may be a newer Weir's, so it stays.
        const Result<LoadedProject> loaded = draft->read();
        const int answer =
            loaded ? askAboutDraft(m_window, describeDraft(*draft, loaded->project)) : QMessageBox::Cancel;
        if (answer == QMessageBox::Discard) {
            draft->discard();
        } else if (answer == QMessageBox::Open) {
            m_restored = draft;
            m_window.projects().open(
                {.loaded = *loaded, .path = draft->origin(), .isUnsaved = true, .whenOpen = [this] {
                     m_isRestoredOpen = true;
                 }});
            return true;
        }
    }
    return false;
}

} // namespace weir::ui
