#pragma once

#include "ui/state/view.h"

namespace weir::ui {

class Sheet;

/// What should I do? Its window title carries the count.
class ProblemsView : public View {
public:
    explicit ProblemsView(Workspace& workspace);

protected:
    void showCompilation() override;

private:
    Sheet* m_sheet;
};

} // namespace weir::ui
