#include "ui/window/main_window.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/views/target/last_board.h"
#include "ui/window/banner.h"
#include "ui/window/header.h"
#include "ui/window/page_rail.h"
#include "ui/window/pictures.h"
#include "ui/window/progress_overlay.h"
#include "ui/window/project_actions.h"
#include "ui/window/recent_files.h"
#include "ui/window/schedule_page.h"
#include "ui/window/status_bar.h"
#include "ui/window/views.h"
#include "ui/window/welcome_page.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QAbstractSlider>
#include <QActionGroup>
#include <QApplication>
#include <QBoxLayout>
#include <QComboBox>
#include <QKeyEvent>
#include <QMenu>
#include <QPointer>
#include <QScreen>
#include <QSettings>
#include <QSplitter>
#include <QStackedWidget>
#include <QStatusBar>

namespace weir::ui {
namespace {

QBoxLayout* tightColumn(QWidget* widget)
{
    auto* column = new QVBoxLayout(widget);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(0);
    return column;
}

/// Whether a key that is also a shortcut of the window is how the keyboard works this widget.
bool needsKey(QObject* widget, const QKeyEvent& event)
{
    if (event.key() == Qt::Key_Space) {
        return qobject_cast<QAbstractButton*>(widget) != nullptr || qobject_cast<QComboBox*>(widget) != nullptr;
    }
    return event.key() == Qt::Key_Home &&
           (qobject_cast<QAbstractItemView*>(widget) != nullptr || qobject_cast<QAbstractSlider*>(widget) != nullptr);
}

/// Gives it most of each splitter that it lies in.
void enlargeInSplitters(QWidget* view)
{
    for (QWidget* part = view; part != nullptr; part = part->parentWidget()) {
        if (auto* splitter = qobject_cast<QSplitter*>(part->parentWidget())) {
            QList<int> sizes(splitter->count(), 3000);
            sizes[splitter->indexOf(part)] = 7000;
            splitter->setSizes(sizes);
        }
    }
}

/// Those that have names, by their keys among the preferences.
std::map<QString, QSplitter*> splittersOf(const QWidget& window)
{
    std::map<QString, QSplitter*> splitters;
    for (QSplitter* splitter : window.findChildren<QSplitter*>()) {
        if (!splitter->objectName().isEmpty() && splitter->window() == &window) {
            splitters["splitters/" + splitter->objectName()] = splitter;
        }
    }
    return splitters;
}

} // namespace

MainWindow::MainWindow() : m_recentFiles(new RecentFiles(this))
{
    Theme::instance();
    setWindowIcon(applicationIcon());
    setAcceptDrops(true);
    resize(1366, 768);
    buildFrame();
    buildFileMenu();
    buildViewMenu();
    m_projectActions = new ProjectActions(*this);
    installViews(*this);
    installHeader(*this);
    installStatusBar(*this);

    Document& document = m_workspace.document();
    connect(&document, &Document::opened, this, [this] {
        m_recentFiles->add(pathText(m_workspace.document().path()));
        m_isNewlyOpened = true;
        showTitle();
    });
    // Only now have the views heard that their old result is gone.
    connect(&document, &Document::compilationChanged, this, [this] {
        if (std::exchange(m_isNewlyOpened, false)) {
            showFirstPage();
            m_awaitsResult = true;
        } else if (std::exchange(m_awaitsResult, false) && !m_workspace.document().refusals().empty()) {
            revealView("graph", true); // It is all that there is to see.
        }
    });
    connect(&m_workspace, &Workspace::viewRequested, this, [this](const QString& name) { revealView(name); });
    qApp->installEventFilter(this);
    showTitle();
    showFirstPage();
}

MainWindow::~MainWindow()
{
    // Children hold references to the state, which would otherwise go before them.
    qApp->removeEventFilter(this);
    delete takeCentralWidget();
    const QObjectList others = children();
    for (const QPointer<QObject>& child : QList<QPointer<QObject>>(others.rbegin(), others.rend())) {
        if (child != layout()) {
            delete child.data();
        }
    }
}

void MainWindow::buildFrame()
{
    m_rail = new PageRail;
    m_pageStack = new QStackedWidget;
    m_pageActions = new QActionGroup(this);
    auto* pageArea = new QWidget;
    pageArea->setObjectName("pageArea");
    QBoxLayout* pageColumn = tightColumn(pageArea);
    pageColumn->addWidget(new Banner(m_workspace));
    auto* covered = new QWidget;
    tightColumn(covered)->addWidget(m_pageStack);
    new ProgressOverlay(m_workspace.document(), covered);
    pageColumn->addWidget(covered, 1);

    auto* body = new QHBoxLayout;
    body->addWidget(m_rail);
    body->addWidget(pageArea, 1);
    auto* modelScreen = new QWidget;
    m_column = tightColumn(modelScreen);
    m_column->addLayout(body, 1);

    auto* welcome = new WelcomePage(m_workspace, *m_recentFiles);
    connect(welcome, &WelcomePage::openRequested, this, &MainWindow::chooseFile);
    connect(welcome, &WelcomePage::fileChosen, this, &MainWindow::openFile);
    connect(welcome, &WelcomePage::exampleChosen, this, &MainWindow::openExample);
    m_screens = new QStackedWidget;
    m_screens->addWidget(welcome);
    m_screens->addWidget(modelScreen);
    setCentralWidget(m_screens);
}

void MainWindow::setHeader(QWidget* header)
{
    m_column->insertWidget(0, header);
}

void MainWindow::addView(const QString& name, const QString& title, QWidget* view)
{
    view->setObjectName(name);
    view->setAccessibleName(title);
    m_views[name] = view;
    m_picturesMenu->addAction(title + "…", this, [this, name, view] {
        revealView(name);
        choosePictureFile(m_workspace.document(), *view, pathText(m_workspace.document().path().stem()) + '-' + name);
    });
}

void MainWindow::addPage(const Page& page, QWidget* content)
{
    const int index = m_pageStack->addWidget(content);
    m_pages.push_back(page);
    m_views.emplace(page.name, content);
    content->setAccessibleName(page.title);

    const QString key = "Ctrl+" + QString::number(index + 1);
    QAction* action = addMenuCommand(Menu::Pages, page.title, key, {}, [this, index] { showPage(index); });
    action->setObjectName(page.name + "Page");
    action->setToolTip(page.question + " (" + key + ')');
    action->setCheckable(true);
    m_pageActions->addAction(action);
    m_rail->addPage(action, page.icon);

    if (auto* schedule = dynamic_cast<SchedulePage*>(content)) {
        m_schedule = schedule;
        for (QAction* layoutAction : schedule->layoutActions()) {
            addMenuAction(Menu::Layout, layoutAction);
        }
    }
}

const MainWindow::Page& MainWindow::currentPage() const
{
    return m_pages.at(m_pageStack->currentIndex());
}

const MainWindow::Page& MainWindow::pageOf(const QString& view) const
{
    return m_pages.at(pageIndexOf(m_views.at(view)));
}

int MainWindow::pageIndexOf(QWidget* view) const
{
    while (view->parentWidget() != m_pageStack) {
        view = view->parentWidget();
    }
    return m_pageStack->indexOf(view);
}

void MainWindow::showPage(int index)
{
    const bool isAnother = index != m_pageStack->currentIndex();
    if (isAnother) {
        // Or the focus would pass to a field of the new page, which would take the one-letter keys.
        m_pageStack->setFocus();
        m_workspace.selection().hover({});
    }
    m_pageStack->setCurrentIndex(index);
    m_pageActions->actions().at(index)->setChecked(true);
    if (isAnother) {
        m_pageStack->currentWidget()->setFocus();
    }
    Q_EMIT pageChanged();
}

QWidget* MainWindow::view(const QString& name) const
{
    const auto found = m_views.find(name);
    return found == m_views.end() ? nullptr : found->second;
}

void MainWindow::revealView(const QString& name, bool enlarge)
{
    QWidget* wanted = view(name);
    if (wanted == nullptr) {
        return;
    }
    showPage(pageIndexOf(wanted));
    const QWidget* page = m_pageStack->currentWidget();
    if (page == m_schedule && wanted != page) {
        m_schedule->reveal(wanted, enlarge);
    } else if (enlarge) {
        enlargeInSplitters(wanted);
    }
}

void MainWindow::showTitle()
{
    const Document& document = m_workspace.document();
    setWindowTitle(document.model() ? pathText(document.path().filename()).replace("[*]", "[*][*]") + "[*] – Weir"
                                    : "Weir[*]");
}

void MainWindow::showFirstPage()
{
    const Document& document = m_workspace.document();
    const bool hasModel = document.model() != nullptr;
    m_picturesMenu->setEnabled(hasModel);
    m_pageActions->setEnabled(hasModel);
    statusBar()->setVisible(hasModel);
    revealView(document.isInspection() ? "schedule" : "overview");
    m_screens->setCurrentIndex(hasModel ? 1 : 0);
    m_pageStack->currentWidget()->setFocus();
}

void MainWindow::restorePreferences()
{
    const QSettings settings;
    m_savesPreferences = true;
    keepBoardBetweenRuns(m_workspace.document());
    fitToScreen(!restoreGeometry(settings.value("window/geometry").toByteArray()));
    m_schedule->restoreLayout(settings);
    for (const auto& [key, splitter] : splittersOf(*this)) {
        splitter->restoreState(settings.value(key).toByteArray());
    }
    Theme::instance().setMode(static_cast<ThemeMode>(std::clamp(settings.value("window/theme").toInt(), 0, 2)));
}

/// A window of the screen's own size would push its status bar off it, by the height of the title bar.
void MainWindow::fitToScreen(bool isFirstRun)
{
    constexpr int titleBarHeight = 40;
    const QSize room = screen()->availableSize() - QSize(0, isFirstRun ? titleBarHeight : 0);
    if (!isMaximized() && !isFullScreen() && size() != size().boundedTo(room)) {
        resize(size().boundedTo(room));
        setWindowState(Qt::WindowMaximized);
    }
}

void MainWindow::savePreferences() const
{
    QSettings settings;
    settings.setValue("window/geometry", saveGeometry());
    settings.setValue("window/theme", static_cast<int>(Theme::instance().mode()));
    m_schedule->saveLayout(settings);
    for (const auto& [key, splitter] : splittersOf(*this)) {
        settings.setValue(key, splitter->saveState());
    }
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    event->setAccepted(m_projectActions->mayDiscard());
    if (event->isAccepted() && m_savesPreferences) {
        savePreferences();
    }
}

bool MainWindow::eventFilter(QObject* watched, QEvent* event)
{
    if (event->type() == QEvent::ShortcutOverride && needsKey(watched, *static_cast<QKeyEvent*>(event))) {
        event->accept();
        return true;
    }
    return QMainWindow::eventFilter(watched, event);
}

} // namespace weir::ui
