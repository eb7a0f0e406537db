#include "ui/window/main_window.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/views/target/last_board.h"
#include "ui/window/banner.h"
#include "ui/window/pictures.h"
#include "ui/window/progress_overlay.h"
#include "ui/window/project_actions.h"
#include "ui/window/recent_files.h"
#include "ui/window/tuner_bar.h"
#include "ui/window/views.h"
#include "ui/window/welcome_page.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QAbstractSlider>
#include <QApplication>
#include <QBoxLayout>
#include <QComboBox>
#include <QDockWidget>
#include <QKeyEvent>
#include <QLabel>
#include <QMenu>
#include <QPointer>
#include <QSettings>
#include <QStackedWidget>
#include <QStatusBar>
#include <QTabWidget>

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
    installTunerBar(*this);

    Document& document = m_workspace.document();
    connect(&document, &Document::opened, this, [this] {
        m_recentFiles->add(pathText(m_workspace.document().path()));
        showDocument();
    });
    connect(&m_workspace, &Workspace::viewRequested, this, [this](const QString& name) { revealView(name); });
    connect(&m_workspace, &Workspace::announced, this, [this](const QString& message) {
        constexpr int milliseconds = 8000;
        statusBar()->showMessage(message, milliseconds);
    });
    qApp->installEventFilter(this);
    showDocument();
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
    m_docks = new QMainWindow;
    m_docks->setWindowFlags(Qt::Widget);
    m_docks->setDockOptions(AllowNestedDocks | AllowTabbedDocks);
    m_docks->setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    m_docks->setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    m_docks->setCentralWidget(new QWidget);
    m_centre = tightColumn(m_docks->centralWidget());
    m_centre->addWidget(new Banner(m_workspace));

    m_tabs = new QTabWidget;
    m_tabs->setDocumentMode(true);
    m_tabs->setAccessibleName("Details");
    m_tabsDock = addDock("tabs", "Bottom tabs", m_tabs, Qt::BottomDockWidgetArea);
    m_tabsDock->titleBarWidget()->deleteLater();
    m_tabsDock->setTitleBarWidget(new QWidget);

    connect(m_tabs, &QTabWidget::tabBarDoubleClicked, this, [this] {
        const bool isLarge = m_tabsDock->height() > m_docks->height() / 2;
        m_docks->resizeDocks({m_tabsDock}, {isLarge ? height() * 32 / 100 : m_docks->height() * 3 / 5}, Qt::Vertical);
    });

    auto* welcome = new WelcomePage(m_workspace, *m_recentFiles);
    connect(welcome, &WelcomePage::openRequested, this, &MainWindow::chooseFile);
    connect(welcome, &WelcomePage::fileChosen, this, &MainWindow::openFile);
    m_pages = new QStackedWidget;
    m_pages->addWidget(welcome);
    m_pages->addWidget(m_docks);

    setCentralWidget(new QWidget);
    m_column = tightColumn(centralWidget());
    m_column->addWidget(m_pages, 1);
    statusBar()->setSizeGripEnabled(false);
}

QDockWidget* MainWindow::addDock(const QString& name, const QString& title, QWidget* content, Qt::DockWidgetArea area)
{
    auto* dock = new QDockWidget(title);
    dock->setObjectName(name + "Dock");
    dock->setWidget(content);
    QLabel* heading = plainLabel(title);
    heading->setFont(boldFont());
    heading->setContentsMargins(8, 4, 8, 3);
    heading->setToolTip("Drag to move this panel. View > Panels hides it.");
    dock->setTitleBarWidget(heading);
    m_docks->addDockWidget(area, dock);
    return dock;
}

void MainWindow::setTunerBar(QWidget* bar)
{
    m_tunerBar = bar;
    m_column->insertWidget(0, bar);
}

void MainWindow::addView(Place place, const QString& name, const QString& title, QWidget* view)
{
    view->setObjectName(name);
    view->setAccessibleName(title);
    QDockWidget* dock = nullptr;
    if (place == Place::Centre) {
        m_centre->addWidget(view, 1);
        new ProgressOverlay(m_workspace.document(), view);
    } else if (place == Place::Tabs) {
        // Problems stays last, where its count is easy to find.
        m_tabs->insertTab(m_tabs->indexOf(this->view("problems")), view, title);
        connect(view, &QWidget::windowTitleChanged, this,
                [this, view](const QString& text) { m_tabs->setTabText(m_tabs->indexOf(view), text); });
        dock = m_tabsDock;
    } else {
        dock = addDock(name, title, view, place == Place::Left ? Qt::LeftDockWidgetArea : Qt::RightDockWidgetArea);
        m_panelsMenu->addAction(dock->toggleViewAction());
        if (auto* below = m_docks->findChild<QDockWidget*>("inspectorDock"); below && place == Place::TopRight) {
            m_docks->splitDockWidget(dock, below, Qt::Vertical);
        }
    }
    m_views.push_back({name, title, view, dock});
    m_picturesMenu->addAction(title + "…", this, [this, name, view] {
        revealView(name);
        choosePictureFile(m_workspace.document(), *view, pathText(m_workspace.document().path().stem()) + '-' + name);
    });
}

QWidget* MainWindow::view(const QString& name) const
{
    const auto found = std::find_if(m_views.begin(), m_views.end(), [&](const auto& v) { return v.name == name; });
    return found == m_views.end() ? nullptr : found->widget;
}

void MainWindow::revealView(const QString& name, bool enlarge)
{
    const auto found = std::find_if(m_views.begin(), m_views.end(), [&](const auto& v) { return v.name == name; });
    if (found == m_views.end()) {
        return;
    }
    QDockWidget* dock = found->dock;
    if (dock == nullptr) {
        m_tabsDock->setVisible(m_tabsDock->isVisible() && !enlarge);
        return;
    }
    dock->show();
    dock->raise();
    if (dock == m_tabsDock) {
        m_tabs->setCurrentWidget(found->widget);
    }
    if (enlarge) {
        m_docks->resizeDocks({dock}, {m_docks->height() * 3 / 5}, Qt::Vertical);
        if (dock != m_tabsDock) {
            m_docks->resizeDocks({dock}, {m_docks->width() * 2 / 5}, Qt::Horizontal);
        }
    }
}

void MainWindow::resetLayout()
{
    if (m_defaultLayout.isEmpty()) {
        return;
    }
    m_docks->restoreState(m_defaultLayout);
    const auto size = [this](const char* name, int pixels, Qt::Orientation orientation) {
        if (auto* dock = m_docks->findChild<QDockWidget*>(name)) {
            m_docks->resizeDocks({dock}, {pixels}, orientation);
        }
    };
    // The timeline takes most of what a larger screen adds.
    size("graphDock", 60 + width() / 7, Qt::Horizontal);
    size("inspectorDock", 130 + width() / 8, Qt::Horizontal);
    size("tabsDock", height() * 32 / 100, Qt::Vertical);
    size("tradeoffDock", height() * 27 / 100, Qt::Vertical);
    size("inspectorDock", height() * 55 / 100, Qt::Vertical);
}

void MainWindow::showDocument()
{
    const Document& document = m_workspace.document();
    const bool hasModel = document.model() != nullptr;
    setWindowTitle(hasModel ? pathText(document.path().filename()).replace("[*]", "[*][*]") + "[*] – Weir" : "Weir[*]");
    m_pages->setCurrentIndex(hasModel ? 1 : 0);
    m_picturesMenu->setEnabled(hasModel);
    statusBar()->setVisible(hasModel);
    if (m_tunerBar != nullptr) {
        m_tunerBar->setVisible(hasModel);
    }
    if (m_defaultLayout.isEmpty()) {
        m_defaultLayout = m_docks->saveState();
    }
    if (hasModel && isVisible() && !std::exchange(m_hasLayout, true)) {
        m_column->activate();
        resetLayout();
    }
}

void MainWindow::restorePreferences()
{
    const QSettings settings;
    m_savesPreferences = true;
    keepBoardBetweenRuns(m_workspace.document());
    restoreGeometry(settings.value("window/geometry").toByteArray());
    m_hasLayout = m_docks->restoreState(settings.value("window/docks").toByteArray());
    m_tabs->setCurrentIndex(settings.value("window/tab").toInt());
    Theme::instance().setMode(static_cast<ThemeMode>(std::clamp(settings.value("window/theme").toInt(), 0, 2)));
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    event->setAccepted(m_projectActions->mayDiscard());
    if (event->isAccepted() && m_savesPreferences) {
        QSettings settings;
        settings.setValue("window/geometry", saveGeometry());
        settings.setValue("window/tab", m_tabs->currentIndex());
        settings.setValue("window/theme", static_cast<int>(Theme::instance().mode()));
        if (m_hasLayout) {
            settings.setValue("window/docks", m_docks->saveState());
        }
    }
}

void MainWindow::showEvent(QShowEvent* event)
{
    QMainWindow::showEvent(event);
    if (!m_hasLayout) {
        showDocument();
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
