#pragma once

#include "ui/state/workspace.h"

#include <QWidget>

namespace weir::ui {

/// A widget that observes the workspace. While it is hidden it hears nothing, and it catches up when it is shown.
class View : public QWidget {
public:
    explicit View(Workspace& workspace, QWidget* parent = nullptr);

    /// Paints it for a saved picture. A view that holds a plot overrides this, so that SVG and PDF stay vector.
    virtual void paintPicture(QPainter& painter);
    [[nodiscard]] virtual QSize pictureSize() const { return size(); }

protected:
    [[nodiscard]] Workspace& workspace() const { return m_workspace; }
    [[nodiscard]] Document& document() const { return m_workspace.document(); }
    [[nodiscard]] Selection& selection() const { return m_workspace.selection(); }
    [[nodiscard]] board::SharedMeasurement measurement() const { return m_workspace.boardLog().measurement(); }

    /// The model, the compilation, the baseline, the board's log or the theme has changed. The next three follow.
    virtual void showCompilation() = 0;
    virtual void showSelection() {}
    virtual void showHover() {}
    virtual void showCursor() {}

    bool event(QEvent* event) override;
    void showEvent(QShowEvent* event) override;

private:
    void showAll();

    Workspace& m_workspace;
    bool m_missedCompilation = true;
    bool m_wasShown = false;
};

} // namespace weir::ui
