#pragma once

#include "ui/state/workspace.h"

#include <QMainWindow>

class QBoxLayout;
class QDockWidget;
class QStackedWidget;
class QTabWidget;

namespace weir::ui {

class ProjectKeeper;
class RecentFiles;

/// The frame: menus, docks, tabs, and opening files. ui/window/views.cpp and ui/tuner/wiring.cpp fill it.
class MainWindow : public QMainWindow {
public:
    enum class Place { Centre, Left, TopRight, BottomRight, Tabs };

    /// The sections of the menu bar that take further actions.
    enum class Menu { Project, Export, Edit, Find, Navigate, Tune };

    MainWindow();
    ~MainWindow() override;

    [[nodiscard]] Workspace& workspace() { return m_workspace; }

    /// Goes across the top, and is hidden until a model is open.
    void setTunerBar(QWidget* bar);

    /// `name` is the one that `--view` takes.
    void addView(Place place, const QString& name, const QString& title, QWidget* view);

    /// Null if there is none of that name.
    [[nodiscard]] QWidget* view(const QString& name) const;
    [[nodiscard]] QStringList viewNames() const;

    /// Shows its dock or tab. `enlarge` also gives it most of the window.
    void revealView(const QString& name, bool enlarge = false);

    /// An action with a shortcut is also listed under Keys.
    void addMenuAction(Menu menu, QAction* action);

    /// Asked before the window closes or opens another file. Returning false prevents that.
    void addVeto(std::function<bool()> mayProceed);

    /// Opens files that are not models, by their suffix, such as "weir". The vetoes have been asked by then.
    void addOpener(const QString& suffix, const QString& description, std::function<void(const QString& path)> open);

    /// Asked by isSettled(), for work in the background that a screenshot should wait for.
    void addBusyCheck(std::function<bool()> isBusy);
    [[nodiscard]] bool isSettled() const;

    /// As the Open dialog and a drop do.
    void openFile(const QString& path);

    /// The layout and theme of the last run. Without this call they are not saved on closing, either.
    void restorePreferences();

    [[nodiscard]] RecentFiles& recentFiles() { return *m_recentFiles; }
    [[nodiscard]] ProjectKeeper& projects() { return *m_projects; }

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

    struct Opener {
        QString suffix;
        QString description;
        std::function<void(const QString&)> open;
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
    [[nodiscard]] bool mayProceed() const;

    Workspace m_workspace;
    RecentFiles* m_recentFiles;
    ProjectKeeper* m_projects = nullptr;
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
    std::vector<std::function<bool()>> m_vetoes;
    std::vector<std::function<bool()>> m_busyChecks;
    std::vector<Opener> m_openers;
    QByteArray m_defaultLayout;
    bool m_hasLayout = false;
    bool m_savesPreferences = false;
};

/// Adds the views of a schedule.
void installViews(MainWindow& window);

} // namespace weir::ui
