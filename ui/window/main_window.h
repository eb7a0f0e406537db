#pragma once

#include "ui/state/project_state.h"

#include <QMainWindow>

class QBoxLayout;
class QDockWidget;
class QStackedWidget;
class QTabWidget;

namespace weir::ui {

class ProjectActions;
class RecentFiles;

/// The frame: menus, docks, tabs, and opening files. views.cpp and tuner_bar.cpp fill it.
class MainWindow : public QMainWindow {
public:
    enum class Place { Centre, Left, TopRight, BottomRight, Tabs };

    /// The sections of the menu bar that take further actions.
    enum class Menu { Project, Export, Edit, Find, Navigate, Tune };

    MainWindow();
    ~MainWindow() override;

    [[nodiscard]] Workspace& workspace() { return m_workspace; }
    [[nodiscard]] Tuner& tuner() { return m_tuner; }
    [[nodiscard]] ProjectState& project() { return m_project; }

    /// Goes across the top, and is hidden until a model is open.
    void setTunerBar(QWidget* bar);

    /// `name` is the one that `--view` takes.
    void addView(Place place, const QString& name, const QString& title, QWidget* view);

    /// Null if there is none of that name.
    [[nodiscard]] QWidget* view(const QString& name) const;

    template <typename ViewType>
    [[nodiscard]] ViewType& viewAs(const QString& name) const
    {
        return dynamic_cast<ViewType&>(*view(name));
    }

    /// Shows its dock or tab. `enlarge` also gives it most of the window.
    void revealView(const QString& name, bool enlarge = false);

    /// An action with a shortcut is also listed under Keys.
    void addMenuAction(Menu menu, QAction* action);
    QAction* addMenuCommand(Menu menu, const QString& text, const QString& key, const QString& icon,
                            const std::function<void()>& act);

    /// As the Open dialog and a drop do.
    void openFile(const QString& path);

    /// The layout and theme of the last run. Without this call they are not saved on closing, either.
    void restorePreferences();

    [[nodiscard]] RecentFiles& recentFiles() { return *m_recentFiles; }
    [[nodiscard]] ProjectActions& projectActions() { return *m_projectActions; }

protected:
    void closeEvent(QCloseEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct NamedView {
        QString name;
        QString title;
        QWidget* widget;
        QDockWidget* dock; ///< Null for the centre.
    };

    void buildFrame();
    void buildFileMenu();
    void buildViewMenu();
    void buildThemeMenu(QMenu& parent);
    void addSection(Menu section, QMenu& menu);
    QDockWidget* addDock(const QString& name, const QString& title, QWidget* content, Qt::DockWidgetArea area);
    void resetLayout();
    void showDocument();
    void chooseFile();

    Workspace m_workspace;
    Tuner m_tuner{m_workspace};
    ProjectState m_project{m_tuner};
    RecentFiles* m_recentFiles;
    ProjectActions* m_projectActions = nullptr;
    QBoxLayout* m_column = nullptr;
    QBoxLayout* m_centre = nullptr;
    QStackedWidget* m_pages = nullptr;
    QMainWindow* m_docks = nullptr;
    QTabWidget* m_tabs = nullptr;
    QDockWidget* m_tabsDock = nullptr;
    QWidget* m_tunerBar = nullptr;
    QMenu* m_panelsMenu = nullptr;
    QMenu* m_picturesMenu = nullptr;
    std::map<Menu, std::pair<QMenu*, QAction*>> m_sections; ///< Each with the separator that ends it.
    std::vector<NamedView> m_views;
    QByteArray m_defaultLayout;
    bool m_hasLayout = false;
    bool m_savesPreferences = false;
};

} // namespace weir::ui
