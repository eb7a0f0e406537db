#pragma once

#include "ui/widgets/view.h"

namespace weir::ui {

class PropertySheet;

/// Whatever is selected, in full, and under it what is live at the cursor.
class InspectorView : public View {
public:
    explicit InspectorView(Workspace& workspace);

protected:
    void showCompilation() override {}
    void showSelection() override;
    void showCursor() override;

private:
    PropertySheet* m_sheet;
    Subject m_subject;
    int m_subjectRows = 0;
    int m_liveStep = analyse::noStep;
};

} // namespace weir::ui
