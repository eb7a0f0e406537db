#pragma once

#include "ui/views/board/board_test_dialog.h"
#include "ui/views/board/finding_list.h"
#include "ui/widgets/view.h"

namespace weir::ui {

class PropertySheet;
class TimesTable;

/// Does it work on the real board, and how fast? The test goes out from here, and its log comes back.
class BoardView : public View {
public:
    explicit BoardView(Tuner& tuner);

    [[nodiscard]] QAction* writeAction() const { return m_write; }
    [[nodiscard]] QAction* openAction() const { return m_open; }

protected:
    void showCompilation() override;

private:
    using Entries = std::vector<FindingList::Entry>;

    void layOut();
    void showActions();
    void write();
    void chooseLog();
    void apply(const board::Change& change);
    [[nodiscard]] BoardLog& log() const { return workspace().boardLog(); }
    [[nodiscard]] Entries stepEntries();
    [[nodiscard]] Entries verdictEntries(const BoardLog::Reading& reading);

    Tuner& m_tuner;
    QAction* m_write;
    QAction* m_open;
    QAction* m_save;
    QAction* m_forget;
    QAction* m_stopAvoiding;
    QLabel* m_logName;
    FindingList* m_findings;
    TimesTable* m_times;
    QLabel* m_timesNote;
    PropertySheet* m_profile;
    std::optional<BoardTestDialog::Written> m_written;
    Job m_writing;
};

} // namespace weir::ui
