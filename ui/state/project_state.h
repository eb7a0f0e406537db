#pragma once

#include "settings/project.h"
#include "ui/state/tuner.h"

namespace weir::ui {

/// The open project: its file, whether anything is unsaved, and what it holds beyond the document's tuning.
class ProjectState : public QObject {
    Q_OBJECT

public:
    struct OpenRequest {
        LoadedProject loaded;
        QString path;           ///< What Save will write; empty if there is no project file.
        bool isUnsaved = false; ///< Whether `loaded` holds more than that file does.
        std::function<void()> whenOpen;
    };

    explicit ProjectState(Tuner& tuner);

    void open(const OpenRequest& request);

    /// From then on, `path` is the project's file.
    [[nodiscard]] Result<> saveAs(const QString& path);

    [[nodiscard]] const QString& path() const { return m_path; }
    [[nodiscard]] bool isModified() const;

    /// What Save would write. A model must be open.
    [[nodiscard]] Project present() const;

    /// Pins whose operators are not in the model as it is now. They are saved, and return if their operators do.
    [[nodiscard]] const std::vector<UnmatchedPin>& unmatchedPins() const { return m_unmatchedPins; }
    void forgetUnmatchedPin(int index);

Q_SIGNALS:
    void changed();

private:
    struct Opening {
        OpenRequest request;
        AppliedProject applied;
    };

    void startAfresh();
    void followModel();
    void noteChange();

    Tuner& m_tuner;
    QString m_path;
    std::shared_ptr<const Model> m_model;
    Project m_identity;           ///< The model's path and hash, and the keys that a newer Weir wrote.
    std::vector<SavedPin> m_pins; ///< The document's, as they were before a reload.
    std::vector<UnmatchedPin> m_unmatchedPins;
    std::optional<Project> m_saved;   ///< Nothing if what is open was never saved as it is.
    std::optional<Opening> m_opening; ///< From when a project's model is read until the document adopts it.
};

} // namespace weir::ui
