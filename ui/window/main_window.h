#pragma once

#include "ui/state/project_state.h"

#include <QMainWindow>

class QActionGroup;
class QBoxLayout;
class QStackedWidget;

namespace weir::ui {

class PageRail;
class ProjectActions;
class RecentFiles;
class SchedulePage;

/// The frame: menus, the rail of pages, and opening files. views.cpp, pages.cpp and header.cpp fill it.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    struct Page {
        QString name; ///< As `--view` takes it.
        QString title;
        QString icon;
        QString question; ///< That it answers.
        QString hints;    ///< For the status bar.
    };

    /// The sections of the menu bar that take further actions.
    enum class Menu { Project, Export, Edit, Find, Pages, Layout, Navigate, Tune };

    MainWindow();
    ~MainWindow() override;

    [[nodiscard]] Workspace& workspace() { return m_workspace; }
    [[nodiscard]] Tuner& tuner() { return m_tuner; }
    [[nodiscard]] ProjectState& project() { return m_project; }

    /// Goes across the top of every page.
    void setHeader(QWidget* header);

    /// `name` is the one that `--view` takes. A page must then take the view.
    void addView(const QString& name, const QString& title, QWidget* view);
    void addPage(const Page& page, QWidget* content);
    [[nodiscard]] const Page& currentPage() const;
    [[nodiscard]] const Page& pageOf(const QString& view) const;

    /// The view of that name, else the page, else null.
    [[nodiscard]] QWidget* view(const QString& name) const;

    template <typename ViewType>
    [[nodiscard]] ViewType& viewAs(const QString& name) const
    {
        return dynamic_cast<ViewType&>(*view(name));
    }

    /// Shows a page, or a view on its page. `enlarge` also gives a view most of the page.
    void revealView(const QString& name, bool enlarge = false);

    /// An action with a shortcut is also listed under Keys.
    void addMenuAction(Menu menu, QAction* action);
    QAction* addMenuCommand(Menu menu, const QString& text, const QString& key, const QString& icon,
                            const std::function<void()>& act);

    /// As the Open dialog and a drop do.
    void openFile(const QString& path);

    /// With settings under which it shows what it is there to show.
    void openExample(const QString& name);

    /// The layout and theme of the last run. Without this call they are not saved on closing, either.
    void restorePreferences();

    [[nodiscard]] RecentFiles& recentFiles() { return *m_recentFiles; }
    [[nodiscard]] ProjectActions& projectActions() { return *m_projectActions; }

Q_SIGNALS:
    void pageChanged();

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void buildFrame();
    void buildFileMenu();
    void buildViewMenu();
    void buildThemeMenu(QMenu& parent);
    void addSection(Menu section, QMenu& menu);
    [[nodiscard]] int pageIndexOf(QWidget* view) const;
    void showPage(int index);
    void showTitle();
    void showFirstPage();
    void fitToScreen(bool isFirstRun);
    void savePreferences() const;
    void openModel(const QString& path, std::optional<Bytes> exampleBudget);
    void chooseFile();

    Workspace m_workspace;
    Tuner m_tuner{m_workspace};
    ProjectState m_project{m_tuner};
    RecentFiles* m_recentFiles;
    ProjectActions* m_projectActions = nullptr;
    QStackedWidget* m_screens = nullptr; ///< The welcome page, and all that is shown of a model.
    QBoxLayout* m_column = nullptr;
    PageRail* m_rail = nullptr;
    QStackedWidget* m_pageStack = nullptr;
    QActionGroup* m_pageActions = nullptr;
    SchedulePage* m_schedule = nullptr;
    QMenu* m_picturesMenu = nullptr;
    std::map<Menu, std::pair<QMenu*, QAction*>> m_sections; ///< Each with the separator that ends it.
    std::vector<Page> m_pages;
    std::map<QString, QWidget*> m_views;
    std::optional<Bytes> m_exampleBudget; ///< The SRAM budget that came with the open example, and goes with it.
    bool m_isNewlyOpened = false;
    bool m_awaitsResult = false; ///< The first one for the file.
    bool m_savesPreferences = false;
};

} // namespace weir::ui
