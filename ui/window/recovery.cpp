#include "ui/window/recovery.h"

#include "settings/names.h"
#include "settings/target_choice.h"
#include "ui/theme/text.h"
#include "ui/window/project_actions.h"

#include <QFileInfo>
#include <QMessageBox>
#include <QPushButton>

namespace weir::ui {
namespace {

QString describeAutosave(const Autosave& autosave, const Project& project)
{
    QStringList parts = {qString(specOf(acceleratorOf(project.target)).shortName), qString(nameOf(project.strategy))};
    if (project.limit) {
        parts << "limit " + bytesText(*project.limit);
    }
    if (!project.pins.empty()) {
        parts << countOf(std::ssize(project.pins), "constraint");
    }
    const QFileInfo file(autosave.origin().isEmpty() ? qString(project.modelPath) : autosave.origin());
    return QString("%1, in %2\n%3\nLast changed %4")
        .arg(file.fileName(), file.absolutePath(), parts.join(", "), autosave.time().toString("yyyy-MM-dd HH:mm"));
}

int askAboutAutosave(QWidget& window, const QString& description)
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
    // A drag changes the limit many times a second, and each autosave waits for the disk.
    m_timer.setSingleShot(true);
    m_timer.setInterval(500);
    connect(&m_timer, &QTimer::timeout, this, &Recovery::updateAutosave);
    connect(&window.project(), &ProjectState::changed, this, [this] {
        if (!m_timer.isActive()) {
            m_timer.start();
        }
    });
}

Recovery::~Recovery()
{
    m_autosave.discard();
    if (m_restored && m_isRestoredOpen) {
        m_restored->discard();
    }
}

void Recovery::updateAutosave()
{
    const ProjectState& project = m_window.project();
    if (!project.isModified()) {
        m_autosave.discard();
    } else if (const Result<> written = m_autosave.write(project.present(), project.path()); !written) {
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

bool Recovery::offerAutosaves()
{
    for (const std::shared_ptr<Autosave>& autosave : Autosave::orphans()) {
        // One that cannot be read may be a newer Weir's, so it stays.
        const Result<LoadedProject> loaded = autosave->read();
        const int answer =
            loaded ? askAboutAutosave(m_window, describeAutosave(*autosave, loaded->project)) : QMessageBox::Cancel;
        if (answer == QMessageBox::Discard) {
            autosave->discard();
        } else if (answer == QMessageBox::Open) {
            m_restored = autosave;
            m_window.projectActions().open(
                {.loaded = *loaded, .path = autosave->origin(), .isUnsaved = true, .whenOpen = [this] {
                     m_isRestoredOpen = true;
                 }});
            return true;
        }
    }
    return false;
}

} // namespace weir::ui
