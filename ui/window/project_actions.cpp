#include "ui/window/project_actions.h"

#include "ui/theme/text.h"
#include "ui/widgets/dialogs.h"
#include "ui/window/main_window.h"
#include "ui/window/recent_files.h"

#include <QAction>
#include <QFileDialog>

namespace weir::ui {

ProjectActions::ProjectActions(MainWindow& window)
    : QObject(&window), m_window(window), m_document(window.workspace().document()), m_project(window.project())
{
    constexpr auto menu = MainWindow::Menu::Project;
    QAction* saveHere = window.addMenuCommand(menu, "&Save project", "Ctrl+S", "download",
                                              [this] { save(m_project.path().isEmpty()); });
    QAction* saveAs = window.addMenuCommand(menu, "Save project &as…", "Ctrl+Shift+S", {}, [this] { save(true); });
    connect(&m_project, &ProjectState::changed, this, &ProjectActions::showTitle);
    window.tuner().observe(this, [this, saveHere, saveAs] {
        saveHere->setEnabled(m_window.tuner().canTune());
        saveAs->setEnabled(m_window.tuner().canTune());
    });
}

void ProjectActions::openFile(const QString& path)
{
    if (const Result<LoadedProject> loaded = loadProject(path.toStdString())) {
        open({*loaded, path});
    } else {
        m_document.showError(qString(loaded.error().message));
    }
}

void ProjectActions::open(ProjectState::OpenRequest request)
{
    const bool isProject = !request.path.isEmpty() || request.isUnsaved;
    if (!isProject || QFileInfo::exists(qString(request.loaded.project.modelPath)) || locateModel(request)) {
        m_project.open(request);
    }
}

bool ProjectActions::locateModel(ProjectState::OpenRequest& request) const
{
    std::string& model = request.loaded.project.modelPath;
    const QString missing = "The project's model is missing: " + qString(model) + '.';
    const bool locate = askPlainly(&m_window, "Missing model",
                                   missing + "\n\nLook for it elsewhere? The settings and constraints are kept.",
                                   QMessageBox::Open | QMessageBox::Cancel) == QMessageBox::Open;
    const QString found = locate
                              ? QFileDialog::getOpenFileName(&m_window, "Find the model",
                                                             QFileInfo(request.path).path(), "Models (*.tflite *.tosa)")
                              : "";
    if (found.isEmpty()) {
        m_document.showError(missing + " The project was not opened, and is unchanged.");
        return false;
    }
    model = found.toStdString();
    request.isUnsaved = true;
    return true;
}

void ProjectActions::showTitle()
{
    if (!m_project.path().isEmpty()) {
        const auto safely = [](const QString& path) { return QFileInfo(path).fileName().replace("[*]", "[*][*]"); };
        m_window.setWindowTitle(safely(m_project.path()) + "[*] (" + safely(qString(m_document.path().string())) +
                                ") – Weir");
    }
    m_window.setWindowModified(m_project.isModified());
}

bool ProjectActions::save(bool askForPath)
{
    const QString notSaved = "The project was not saved: ";
    QString path = m_project.path();
    if (askForPath) {
        const QString beside = pathText(std::filesystem::path(m_document.path()).replace_extension(projectExtension));
        path =
            askFileToSave(&m_window, "Save the project", path.isEmpty() ? beside : path, "Projects (*.weir)", "weir");
        if (path.isEmpty()) {
            return false;
        }
    }
    if (const Result<> saved = m_project.saveAs(path); !saved) {
        m_document.showError(notSaved + qString(saved.error().message));
        return false;
    }
    if (m_document.error().startsWith(notSaved)) {
        m_document.showError({});
    }
    m_window.recentFiles().add(path);
    m_window.workspace().announce("Saved " + path);
    return true;
}

bool ProjectActions::mayDiscard()
{
    if (!m_project.isModified()) {
        return true;
    }
    const QString path = m_project.path();
    const QString question = path.isEmpty() ? "Save the settings and constraints as a project?"
                                            : "Save the changes to " + QFileInfo(path).fileName() + '?';
    const auto answer = askPlainly(&m_window, "Unsaved changes", question,
                                   QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
    return answer == QMessageBox::Save ? save(path.isEmpty()) : answer == QMessageBox::Discard;
}

} // namespace weir::ui
