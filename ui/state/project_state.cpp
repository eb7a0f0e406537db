#include "ui/state/project_state.h"

#include "ui/theme/text.h"

#include <QFileInfo>

namespace weir::ui {

ProjectState::ProjectState(Tuner& tuner) : m_tuner(tuner)
{
    Document& document = tuner.document();
    connect(&document, &Document::opened, this, &ProjectState::startAfresh);
    connect(&document, &Document::modelChanged, this, &ProjectState::followModel);
    connect(&document, &Document::tuningChanged, this, &ProjectState::noteChange);
}

void ProjectState::open(const OpenRequest& request)
{
    m_tuner.document().open(request.loaded.project.modelPath, [this, request](const Model& model) {
        return applyProject(request.loaded.project, model).map([&](const AppliedProject& applied) {
            m_opening = Opening{request, applied};
            return Tuning{request.loaded.project.target, applied.settings};
        });
    });
}

void ProjectState::startAfresh()
{
    Document& document = m_tuner.document();
    const auto [request, applied] = std::exchange(m_opening, std::nullopt).value_or(Opening{});
    m_path = request.path.isEmpty() ? QString() : QFileInfo(request.path).absoluteFilePath();
    m_model = document.model();
    m_identity = makeProject(document.path().string(), *m_model, {}, {});
    m_identity.unknownKeys = request.loaded.project.unknownKeys;
    m_unmatchedPins = applied.unmatchedPins;
    m_saved = request.isUnsaved ? std::nullopt : std::optional(present());
    document.showWarnings(request.loaded.warnings);
    document.showWarnings(applied.warnings);
    if (request.whenOpen) {
        request.whenOpen();
    }
}

void ProjectState::followModel()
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
    noteChange();
}

Project ProjectState::present() const
{
    const Tuning& tuning = m_tuner.document().tuning();
    Project project = m_identity;
    project.target = tuning.target;
    project.takeOptions(tuning.settings);
    for (const Pin& pin : tuning.settings.pins) {
        project.pins.push_back(savePin(pin, *m_model));
    }
    for (const UnmatchedPin& unmatched : m_unmatchedPins) {
        project.pins.push_back(unmatched.saved);
    }
    return project;
}

bool ProjectState::isModified() const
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

void ProjectState::noteChange()
{
    m_pins.clear();
    for (const Pin& pin : m_model ? m_tuner.settings().pins : std::vector<Pin>{}) {
        m_pins.push_back(savePin(pin, *m_model));
    }
    Q_EMIT changed();
}

void ProjectState::forgetUnmatchedPin(int index)
{
    m_unmatchedPins.erase(m_unmatchedPins.begin() + index);
    noteChange();
}

Result<> ProjectState::saveAs(const QString& path)
{
    if (!isProjectPath(path.toStdString())) {
        return fail("its name must end in .weir, for Weir to open it again.");
    }
    return m_tuner.document()
        .checkNotAnInput(pathFrom(path))
        .and_then([&] { return saveProject(path.toStdString(), present()); })
        .map([&] {
            m_path = path;
            m_saved = present();
            noteChange();
        });
}

} // namespace weir::ui
