#include "ui/window/schedule_page.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QAction>
#include <QDockWidget>
#include <QEvent>
#include <QLabel>
#include <QScopedValueRollback>
#include <QSettings>
#include <QTabBar>
#include <QTabWidget>

namespace weir::ui {

SchedulePage::SchedulePage(QWidget* graph, QWidget* timeline, QWidget* inspector, const QList<QWidget*>& tabs)
    : m_tabs(new QTabWidget), m_graphDock(addDock("graph", graph->accessibleName(), graph, Qt::LeftDockWidgetArea)),
      m_inspectorDock(addDock("inspector", inspector->accessibleName(), inspector, Qt::RightDockWidgetArea)),
      m_tabsDock(addDock("tabs", "Layers and Commands", m_tabs, Qt::BottomDockWidgetArea)),
      m_reset(new QAction("&Reset layout", this))
{
    setWindowFlags(Qt::Widget);
    setDockOptions(AllowNestedDocks | AllowTabbedDocks);
    setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    setCentralWidget(timeline);
    setFocusProxy(timeline);

    m_tabs->setDocumentMode(true);
    m_tabs->setAccessibleName("Details");
    m_tabs->tabBar()->setAccessibleName("Details");
    for (QWidget* view : tabs) {
        m_tabs->addTab(view, view->accessibleName());
    }
    m_tabsDock->titleBarWidget()->deleteLater();
    m_tabsDock->setTitleBarWidget(new QWidget);
    m_tabsDock->toggleViewAction()->setShortcut(Qt::Key_Q);
    m_defaultLayout = saveState();
    for (QAction* action : layoutActions()) {
        action->setEnabled(false);
    }

    connect(m_tabs, &QTabWidget::tabBarDoubleClicked, this, [this] {
        m_wantedLayout.reset();
        resizeDocks({m_tabsDock}, {height() * (m_tabsDock->height() > height() / 2 ? 32 : 60) / 100}, Qt::Vertical);
    });
    connect(m_reset, &QAction::triggered, this, [this] {
        m_wantedLayout = QByteArray();
        applyWantedLayout();
    });
}

QDockWidget* SchedulePage::addDock(const QString& name, const QString& title, QWidget* content, Qt::DockWidgetArea area)
{
    auto* dock = new QDockWidget(title);
    dock->setObjectName(name + "Dock");
    dock->setWidget(content);
    QLabel* heading = plainLabel(title);
    heading->setFont(boldFont());
    heading->setContentsMargins(8, 6, 8, 3);
    heading->setToolTip("Drag to move this panel. The View menu hides it.");
    dock->setTitleBarWidget(heading);
    dock->installEventFilter(this);
    connect(dock->toggleViewAction(), &QAction::triggered, this, [this] { m_wantedLayout.reset(); });
    addDockWidget(area, dock);
    return dock;
}

QList<QAction*> SchedulePage::layoutActions() const
{
    return {m_graphDock->toggleViewAction(), m_inspectorDock->toggleViewAction(), m_tabsDock->toggleViewAction(),
            m_reset};
}

void SchedulePage::reveal(QWidget* view, bool enlarge)
{
    QDockWidget* dock = view == centralWidget()     ? nullptr
                        : m_tabs->indexOf(view) < 0 ? qobject_cast<QDockWidget*>(view->parentWidget())
                                                    : m_tabsDock;
    if (enlarge || (dock != nullptr && dock->isHidden())) {
        m_wantedLayout.reset();
    }
    if (dock == nullptr) {
        m_tabsDock->setHidden(m_tabsDock->isHidden() || enlarge);
        return;
    }
    dock->show();
    dock->raise();
    if (dock == m_tabsDock) {
        m_tabs->setCurrentWidget(view);
    }
    if (enlarge && dock == m_tabsDock) {
        resizeDocks({dock}, {height() * 3 / 5}, Qt::Vertical);
    } else if (enlarge) {
        resizeDocks({dock}, {width() / 2}, Qt::Horizontal);
    }
}

void SchedulePage::applyWantedLayout()
{
    if (!m_wantedLayout || !isVisible() || m_isApplyingLayout) {
        return;
    }
    // Showing a panel can resize the page, and a restore within a restore lays panels out twice.
    const QScopedValueRollback applying(m_isApplyingLayout, true);
    if (restoreState(*m_wantedLayout)) {
        return;
    }
    restoreState(m_defaultLayout);
    // The timeline takes most of what a larger screen adds.
    resizeDocks({m_graphDock, m_inspectorDock}, {70 + width() / 7, 140 + width() / 8}, Qt::Horizontal);
    resizeDocks({m_tabsDock}, {height() * 32 / 100}, Qt::Vertical);
}

void SchedulePage::restoreLayout(const QSettings& settings)
{
    // Before there were pages, the tab was kept as its place among seven, of which Commands was the third.
    const QString lastTab =
        settings.value("window/lowerTab", settings.value("window/tab").toInt() == 2 ? "commands" : "").toString();
    for (int tab = 0; tab < m_tabs->count(); ++tab) {
        if (m_tabs->widget(tab)->objectName() == lastTab) {
            m_tabs->setCurrentIndex(tab);
        }
    }
    m_wantedLayout = settings.value("window/docks").toByteArray();
    applyWantedLayout();
}

void SchedulePage::saveLayout(QSettings& settings) const
{
    settings.setValue("window/lowerTab", m_tabs->currentWidget()->objectName());
    settings.setValue("window/docks", m_wantedLayout.value_or(saveState()));
}

bool SchedulePage::event(QEvent* event)
{
    if (event->type() == QEvent::MouseButtonPress) {
        m_wantedLayout.reset();
    }
    const bool wasHandled = QMainWindow::event(event);
    if (event->type() == QEvent::Show || event->type() == QEvent::Hide) {
        for (QAction* action : layoutActions()) {
            action->setEnabled(event->type() == QEvent::Show);
        }
    }
    if (event->type() == QEvent::Show || event->type() == QEvent::Resize) {
        applyWantedLayout();
    }
    return wasHandled;
}

bool SchedulePage::eventFilter(QObject* /*watched*/, QEvent* event)
{
    if (event->type() == QEvent::MouseButtonPress) {
        m_wantedLayout.reset();
    }
    return false;
}

} // namespace weir::ui
