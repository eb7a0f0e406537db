#pragma once

#include "ui/widgets/sorting.h"
#include "ui/widgets/view.h"

#include <QStandardItemModel>

class QCheckBox;
class QTreeView;

namespace weir::ui {

/// What should I do? Its window title carries the count.
class ProblemsView : public View {
public:
    explicit ProblemsView(Workspace& workspace);

protected:
    void showCompilation() override;

private:
    void setUpColumns();
    void copy() const;

    QStandardItemModel m_problems;
    BlanksLastSorter m_sorted{m_problems};
    QTreeView* m_tree;
    QCheckBox* m_minor;
    QSet<QString> m_opened; ///< Their identities.
};

} // namespace weir::ui
