#pragma once

#include "ui/views/board/board_view.h"

namespace weir::ui {

/// The board test in brief, for Deploy: its verdict, and the ways to it.
class BoardCard : public View {
public:
    BoardCard(Workspace& workspace, const BoardView& page);

protected:
    void showCompilation() override;

private:
    QLabel* m_icon;
    QLabel* m_text;
    QPushButton* m_details;
};

} // namespace weir::ui
