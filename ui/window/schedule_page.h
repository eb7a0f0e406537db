#pragma once

#include <QMainWindow>

class QDockWidget;
class QSettings;
class QTabWidget;

namespace weir::ui {

/// The timeline, among panels that can be moved, resized and hidden.
class SchedulePage : public QMainWindow {
public:
    /// Each view's accessible name is its title.
    SchedulePage(QWidget* graph, QWidget* timeline, QWidget* inspector, const QList<QWidget*>& tabs);

    /// Shows the view's panel or tab. `enlarge` also gives it most of the page.
    void reveal(QWidget* view, bool enlarge);

    /// For the View menu. They work while the page is on show.
    [[nodiscard]] QList<QAction*> layoutActions() const;

    void restoreLayout(const QSettings& settings);
    void saveLayout(QSettings& settings) const;

protected:
    bool event(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QDockWidget* addDock(const QString& name, const QString& title, QWidget* content, Qt::DockWidgetArea area);
    void applyWantedLayout();

    QTabWidget* m_tabs;
    QDockWidget* m_graphDock;
    QDockWidget* m_inspectorDock;
    QDockWidget* m_tabsDock;
    QAction* m_reset;
    QByteArray m_defaultLayout;
    bool m_isApplyingLayout = false;

    /// The last run's layout, or empty for the default. Panels that were squeezed never grow back, and a window reaches
    /// its size in steps, so it is applied afresh at every size until the user arranges something.
    std::optional<QByteArray> m_wantedLayout = QByteArray();
};

} // namespace weir::ui
