#pragma once

#include "ui/views/commands/command_model.h"
#include "ui/widgets/view.h"

class QComboBox;
class QLabel;
class QLineEdit;
class QTreeView;

namespace weir::ui {

class SelectionDelegate;

/// What will the NPU execute?
class CommandsView : public View {
public:
    explicit CommandsView(Workspace& workspace);

protected:
    void showCompilation() override;
    void showCursor() override;

private:
    void setUpTree();

    CommandModel m_model;
    QTreeView* m_tree;
    SelectionDelegate* m_delegate;
    QComboBox* m_kind;
    QLineEdit* m_query;
    QLabel* m_count;
};

} // namespace weir::ui
