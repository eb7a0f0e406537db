#include "ui/project/project_keeper.h"

#include "ui/theme/text.h"
#include "ui/widgets/dialogs.h"
#include "ui/window/recent_files.h"

#include <QAction>
#include <QFileDialog>

namespace weir::ui {

ProjectKeeper::ProjectKeeper(Tuner& tuner) : QObject(&tuner), m_tuner(tuner)
{
    MainWindow& window = tuner.window();
    window.addOpener("weir", "Projects", [this](const QString& path) { openFile(path); });
    window.addVeto([this] { return mayDiscard(); });
    QAction* saveHere = tuner.addAction(MainWindow::Menu::Project, "&Save project", "Ctrl+S", "download",
                                        [this] { save(m_path.isEmpty()); });
    QAction* saveAs =
        tuner.addAction(MainWindow::Menu::Project, "Save project &as…", "Ctrl+Shift+S", {}, [this] { save(true); });

    Document& document = tuner.document();
    connect(&document, &Document::opened, this, &ProjectKeeper::startAfresh);
    connect(&document, &Document::modelChanged, this, &ProjectKeeper::followModel);
    connect(&document, &Document::choicesChanged, this, &ProjectKeeper::showState);
    tuner.observe(this, [this, saveHere, saveAs] {
        saveHere->setEnabled(m_tuner.canTune());
        saveAs->setEnabled(m_tuner.canTune());
    });
}

void ProjectKeeper::openFile(const QString& path)
{
    if (const Result<LoadedProject> loaded = loadProject(path.toStdString())) {
        open({*loaded, path});
    } else {
        m_tuner.document().showError(qString(loaded.error().message));
    }
}

bool ProjectKeeper::locateModel(Request& request) const
{
    std::string& model = request.loaded.project.modelPath;
    const QString missing = "The project's model is missing: " + qString(model) + '.';
    const bool locate = askPlainly(&m_tuner.window(), "Missing model",
                                   missing + "\n\nLook for it elsewhere? The settings and pins are kept.",
                                   QMessageBox::Open | QMessageBox::Cancel) == QMessageBox::Open;
    const QString found = locate ? QFileDialog::getOpenFileName(&m_tuner.window(), "Find the model",
                                                                QFileInfo(request.path).path(), "Models (*.tflite)")
                                 : "";
    if (found.isEmpty()) {
        m_tuner.document().showError(missing + " The project was not opened, and is unchanged.");
        return false;
    }
    model = found.toStdString();
    request.isUnsaved = true;
    return true;
}

void ProjectKeeper::open(Request request)
{
    const Project& project = request.loaded.project;
    const bool isProject = !request.path.isEmpty() || request.isUnsaved;
    if (isProject && !QFileInfo::exists(qString(project.modelPath)) && !locateModel(request)) {
        return;
    }
    m_tuner.document().open(project.modelPath, [this, request](const Model& model) {
        return applyProject(request.loaded.project, model).map([&](const AppliedProject& applied) {
            m_opening = Opening{request, applied};
            return Choices{request.loaded.project.target, applied.settings};
        });
    });
}

void ProjectKeeper::startAfresh()
{
    Document& document = m_tuner.document();
    const auto [request, applied] = std::exchange(m_opening, std::nullopt).value_or(Opening{});
    m_path = request.path.isEmpty() ? QString() : QFileInfo(request.path).absoluteFilePath();
    m_model = document.model();
    m_identity = makeProject(document.path().string(), *m_model, {}, {});
    m_identity.unknownKeys = request.loaded.project.unknownKeys;
    m_unmatchedPins = applied.unmatchedPins;
    m_allowance = request.loaded.project.runtimeAllowance;
    m_saved = request.isUnsaved ? std::nullopt : std::optional(present());
    document.showWarnings(request.loaded.warnings);
    document.showWarnings(applied.warnings);
    if (request.whenOpen) {
        request.whenOpen();
    }
}

void ProjectKeeper::followModel()
{
    Document& document = m_tuner.document();
    if (std::exchange(m_model, document.model()) != document.model()) {
        m_identity.modelHash = hashOf(*m_model);
        std::vector<SavedPin> all = m_pins;
        for (const UnmatchedPin& unmatched : m_unmatchedPins) {
            all.push_back(unmatched.saved);
        }
        const MatchedPins matched = matchPins(all, *m_model);
        m_unmatchedPins = matched.unmatched;
        m_tuner.edit([&](Settings& settings) { settings.pins = matched.pins; });
    }
    showState();
}

Project ProjectKeeper::present() const
{
    const Choices& choices = m_tuner.document().choices();
    Project project = m_identity;
    project.target = choices.target;
    project.takeOptions(choices.settings);
    for (const Pin& pin : choices.settings.pins) {
        project.pins.push_back(savePin(pin, *m_model));
    }
    for (const UnmatchedPin& unmatched : m_unmatchedPins) {
        project.pins.push_back(unmatched.saved);
    }
    project.runtimeAllowance = m_allowance;
    return project;
}

bool ProjectKeeper::isModified() const
{
    if (!m_tuner.canTune() || !m_saved) {
        return m_tuner.canTune();
    }
    Project project = present();
    project.modelHash = m_saved->modelHash;
    if (m_path.isEmpty()) {
        // Without a project, trying strategies and targets is only looking around.
        project.strategy = m_saved->strategy;
        project.target = m_saved->target;
    }
    return project != m_saved;
}

void ProjectKeeper::showState()
{
    m_pins.clear();
    for (const Pin& pin : m_model ? m_tuner.settings().pins : std::vector<Pin>{}) {
        m_pins.push_back(savePin(pin, *m_model));
    }
    MainWindow& window = m_tuner.window();
    if (!m_path.isEmpty()) {
        const auto safely = [](const QString& path) { return QFileInfo(path).fileName().replace("[*]", "[*][*]"); };
        window.setWindowTitle(safely(m_path) + "[*] (" + safely(qString(m_identity.modelPath)) + ") – Weir");
    }
    window.setWindowModified(isModified());
    Q_EMIT changed();
}

void ProjectKeeper::forgetUnmatchedPin(int index)
{
    m_unmatchedPins.erase(m_unmatchedPins.begin() + index);
    showState();
}

void ProjectKeeper::setRuntimeAllowance(std::optional<Bytes> bytes)
{
    m_allowance = bytes;
    showState();
}

bool ProjectKeeper::save(bool askForPath)
{
    const QString notSaved = "The project was not saved: ";
    QString path = m_path;
    if (askForPath) {
        const QString beside =
            pathText(std::filesystem::path(m_identity.modelPath).replace_extension(projectExtension));
        path = askFileToSave(&m_tuner.window(), "Save the project", path.isEmpty() ? beside : path, "Projects (*.weir)",
                             "weir");
        if (path.isEmpty()) {
            return false;
        }
    }
    if (!isProjectPath(path.toStdString())) {
        m_tuner.document().showError(notSaved + "its name must end in .weir, for Weir to open it again.");
        return false;
    }
    const Result<> saved = m_tuner.document().checkNotAnInput(pathFrom(path)).and_then([&] {
        return saveProject(path.toStdString(), present());
    });
    if (!saved) {
        m_tuner.document().showError(notSaved + qString(saved.error().message));
        return false;
    }
    if (m_tuner.document().error().startsWith(notSaved)) {
        m_tuner.document().showError({});
    }
    m_path = path;
    m_saved = present();
    m_tuner.window().recentFiles().add(path);
    m_tuner.announce("Saved " + path);
    showState();
    return true;
}

bool ProjectKeeper::mayDiscard()
{
    if (!isModified()) {
        return true;
    }
    const QString question = m_path.isEmpty() ? "Save the settings and pins as a project?"
                                              : "Save the changes to " + QFileInfo(m_path).fileName() + '?';
    const auto answer = askPlainly(&m_tuner.window(), "Unsaved changes", question,
                                   QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
    return answer == QMessageBox::Save ? save(m_path.isEmpty()) : answer == QMessageBox::Discard;
}

} // namespace weir::ui
