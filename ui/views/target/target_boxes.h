#pragma once

#include "ui/state/tuner.h"

#include <QWidget>

class QComboBox;
class QToolButton;

namespace weir::ui {

class TargetPanel;

/// The board, and a button that sums up the target and opens the rest of it.
class TargetBoxes : public QWidget {
public:
    explicit TargetBoxes(Tuner& tuner);

    /// Opens the target's dialog, for the window's menu.
    [[nodiscard]] QAction* detailsAction() const { return m_details; }

private:
    void refresh();
    void listBoards(const TargetChoice& choice);
    void showSummary(const TargetChoice& choice);
    void warnOfWrongBoard();
    void chooseBoard(int index);

    Tuner& m_tuner;
    QComboBox* m_board;
    QToolButton* m_summary;
    QAction* m_details;
    TargetPanel* m_panel;
    std::vector<std::string> m_boardNames; ///< One for each entry of the box.
    std::optional<std::pair<TargetChoice, CpuChoice>> m_shown;
};

} // namespace weir::ui
