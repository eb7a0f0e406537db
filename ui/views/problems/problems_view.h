#pragma once

#include "ui/widgets/view.h"

namespace weir::ui {

class PropertySheet;

/// What should I do? Its window title carries the count.
class ProblemsView : public View {
public:
    explicit ProblemsView(Workspace& workspace);

protected:
    void showCompilation() override;

private:
    PropertySheet* m_sheet;
};

} // namespace weir::ui
