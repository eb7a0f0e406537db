#pragma once

#include <QWidget>

class QBoxLayout;

namespace weir::ui {

class RecentFiles;
class Workspace;

/// What the window shows until a model is open.
class WelcomePage : public QWidget {
    Q_OBJECT

public:
    WelcomePage(Workspace& workspace, const RecentFiles& recentFiles);

Q_SIGNALS:
    void openRequested();
    void fileChosen(const QString& path);
    void exampleChosen(const QString& name);

private:
    [[nodiscard]] QWidget* makeDropTarget();
    [[nodiscard]] QBoxLayout* makeExamples();
    [[nodiscard]] QBoxLayout* makeRecent(const QStringList& paths);
};

} // namespace weir::ui
