#pragma once

#include "report/alternatives.h"
#include "ui/state/project_state.h"
#include "ui/widgets/view.h"

class QLabel;
class QTreeWidget;
class QTreeWidgetItem;

namespace weir::ui {

/// Every pin, with what it costs: the schedule on show against the one that would be chosen without it.
class PinsView : public View {
public:
    PinsView(Tuner& tuner, ProjectState& project);

protected:
    void showCompilation() override { refresh(); }
    void showSelection() override;
    void showEvent(QShowEvent* event) override;

private:
    struct Row {
        LayerId layer;
        std::function<void()> remove;
    };

    void refresh();
    QTreeWidgetItem* addRow(const QString& text, Row row);
    void addConstraint(const Compilation& compilation, const Constraint& constraint);
    void showCost(QTreeWidgetItem& item, const report::ConstraintCost& cost) const;
    void removeCurrent();

    Tuner& m_tuner;
    ProjectState& m_project;
    QTreeWidget* m_list;
    QLabel* m_hint;
    QAction* m_remove;
    QAction* m_removeAll;
    std::vector<Row> m_rows;
};

} // namespace weir::ui
