#pragma once

#include "ui/state/workspace.h"
#include "ui/views/cascade/diagram.h"

#include <QWidget>

namespace weir::ui {

/// Shows a diagram. Hovering over a stripe marks the rows that it needs, and a click goes to it.
class DiagramWidget : public QWidget {
public:
    explicit DiagramWidget(Workspace& workspace);

    /// Without a diagram, `placeholder` says why.
    void setDiagram(std::optional<CascadeDiagram> diagram, const QString& placeholder);
    void showStep(int step);
    [[nodiscard]] const std::optional<CascadeDiagram>& diagram() const { return m_diagram; }
    [[nodiscard]] const std::vector<program::Access>& neededRows() const { return m_needed; }

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    [[nodiscard]] CascadeDiagram::Hit hitAt(QPoint point) const;
    void fitDiagram();
    void hover(const CascadeDiagram::Hit& hit);

    Workspace& m_workspace;
    std::optional<CascadeDiagram> m_diagram;
    QString m_placeholder;
    std::vector<program::Access> m_needed;
};

} // namespace weir::ui
