#pragma once

#include "ui/state/workspace.h"
#include "ui/views/compare/memory_charts.h"

#include <QTreeWidget>

namespace weir::report {
struct Comparison;
}

namespace weir::ui {

/// The totals of two compilations, the settings in which they differ, and their layers by size of change.
class ChangesTable : public QTreeWidget {
public:
    explicit ChangesTable(Workspace& workspace);

    /// The second side must be of the document's model.
    void setSides(const std::array<NamedCompilation, 2>& sides);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    QTreeWidgetItem* addRow(const QStringList& cells);
    void addHeading(const QString& text);
    void addCaveat(const QString& text);
    void addTotals(const report::Comparison& comparison);
    void addLayers(const report::Comparison& comparison, const Compilation& before, const Compilation& after);
};

} // namespace weir::ui
