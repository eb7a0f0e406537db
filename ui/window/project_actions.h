#pragma once

#include "ui/state/project_state.h"

namespace weir::ui {

class MainWindow;

/// The window's side of projects: its menu entries, its title, and the questions that opening and saving ask.
class ProjectActions : public QObject {
public:
    explicit ProjectActions(MainWindow& window);

    void openFile(const QString& path);

    /// If the project's model is missing, asks where it is.
    void open(ProjectState::OpenRequest request);

    /// Offers to save what is unsaved. False if the user would rather go back.
    [[nodiscard]] bool mayDiscard();

private:
    [[nodiscard]] bool locateModel(ProjectState::OpenRequest& request) const;
    bool save(bool askForPath);
    void showTitle();

    MainWindow& m_window;
    Document& m_document;
    ProjectState& m_project;
};

} // namespace weir::ui
