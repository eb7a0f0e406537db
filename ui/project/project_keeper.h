#pragma once

#include "settings/project.h"
#include "ui/tuner/tuner.h"

namespace weir::ui {

/// Opens and saves projects, knows whether there is anything unsaved, and keeps what a project holds beyond the
/// document's choices.
class ProjectKeeper : public QObject {
    Q_OBJECT

public:
    explicit ProjectKeeper(Tuner& tuner);

    /// `path` is the file that `project` came from, and that Save then writes; empty if there is none.
    void open(const Project& project, const QString& path, const std::vector<std::string>& warnings);

    /// Pins whose operators are not in the model as it is now. They are saved, and return if their operators do.
    [[nodiscard]] const std::vector<UnmatchedPin>& unmatchedPins() const { return m_unmatchedPins; }
    void forgetUnmatchedPin(int index);

    [[nodiscard]] std::optional<Bytes> runtimeAllowance() const { return m_allowance; }
    void setRuntimeAllowance(std::optional<Bytes> bytes);

Q_SIGNALS:
    void changed();

private:
    struct Opening {
        QString path;
        Project project;
        AppliedProject applied;
    };

    void openFile(const QString& path);
    void startAfresh();
    void followModel();
    [[nodiscard]] Project present() const;
    [[nodiscard]] bool isModified() const;
    void showState();
    bool save(bool askForPath);
    bool mayDiscard();

    Tuner& m_tuner;
    QString m_path;
    std::shared_ptr<const Model> m_model;
    Project m_identity;           ///< The model's path and hash, and the keys that a newer Weir wrote.
    std::vector<SavedPin> m_pins; ///< The document's, as they were before a reload.
    std::vector<UnmatchedPin> m_unmatchedPins;
    std::optional<Bytes> m_allowance;
    Project m_saved;
    std::optional<Opening> m_opening; ///< From when a project's model is read until the document adopts it.
};

} // namespace weir::ui
