#include "ui/views/target/target_boxes.h"

#include "base/text.h"
#include "report/boards.h"
#include "report/text.h"
#include "settings/names.h"
#include "settings/target_choice.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/views/target/target_dialog.h"
#include "ui/views/target/target_panel.h"
#include "ui/widgets/controls.h"

#include <QAbstractItemView>
#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QToolButton>

namespace weir::ui {

TargetBoxes::TargetBoxes(Tuner& tuner)
    : m_tuner(tuner), m_board(choiceBox("Board", {})), m_summary(new QToolButton),
      m_details(makeAction(this, "Target &details…", "Ctrl+T", "sliders")),
      m_panel(new TargetPanel(tuner, m_details, this))
{
    m_board->setObjectName("board");
    m_board->setFixedWidth(fontMetrics().horizontalAdvance("Himax WE2 (Grove Vision AI V2)") + 40);
    m_board->setMaxVisibleItems(30);
    m_summary->setObjectName("targetButton");
    m_summary->setAccessibleName("Target");
    m_summary->setIcon(themedIcon("sliders"));
    m_summary->setIconSize({14, 14});
    m_summary->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    m_summary->setFocusPolicy(Qt::TabFocus);

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(0, 0, 0, 0);
    row->setSpacing(6);
    row->addWidget(plainLabel("Board"));
    row->addWidget(m_board);
    row->addWidget(m_summary);

    connect(m_board, &QComboBox::activated, this, &TargetBoxes::chooseBoard);
    connect(m_summary, &QToolButton::clicked, this, [this] { m_panel->openBelow(*m_summary); });
    connect(m_details, &QAction::triggered, this, [this] { (new TargetDialog(m_tuner, window()))->open(); });
    connect(&tuner.document(), &Document::modelChanged, this, [this] { m_shown.reset(); });
    connect(&tuner.document(), &Document::compilationChanged, this, &TargetBoxes::warnOfWrongBoard);
    tuner.observe(this, [this] { refresh(); });
}

void TargetBoxes::chooseBoard(int index)
{
    Document& document = m_tuner.document();
    const TargetChoice present = document.shownTarget();
    const std::string name = m_boardNames.at(index);
    if (!name.empty() || !present.board.empty()) {
        const TargetChoice choice = name.empty() ? withoutBoard(present) : withBoard(present, name);
        m_tuner.history().beginGesture();
        document.setTarget(choice);
        if (document.tuning().target == choice) {
            m_tuner.edit([](Settings& settings) { settings.cpu = {}; });
        }
        m_tuner.history().endGesture();
    }
    // If it was refused, the box goes back.
    m_shown.reset();
    refresh();
}

void TargetBoxes::refresh()
{
    const std::pair shown(m_tuner.document().shownTarget(), m_tuner.settings().cpu);
    if (std::exchange(m_shown, shown) != shown) {
        listBoards(shown.first);
        showSummary(shown.first);
    }
    // Only its result says which accelerator a compiled file has.
    if (m_tuner.document().isInspection() && m_tuner.document().isStale()) {
        m_shown.reset();
    }
}

void TargetBoxes::listBoards(const TargetChoice& choice)
{
    const Configuration configuration = Configuration::load(choice.configFiles).value_or(Configuration::builtIn());
    const std::optional<Board>& present = m_tuner.settings().target.board;
    m_board->clear();
    m_boardNames = {""};
    addTargetEntry(*m_board, "None", "Arm's reference systems, or those of your .ini files", true);
    for (const std::string& name : configuration.boards()) {
        m_boardNames.push_back(name);
        const Result<report::ListedBoard> board = report::listedBoard(configuration, name);
        if (!board) {
            addTargetEntry(*m_board, printable(name), board.error().message, false);
        } else if (m_tuner.document().isInspection() && board->target.accelerator != choice.accelerator) {
            addTargetEntry(*m_board, board->description.title,
                           "Not for this file: " + wrongBoardPhrase(withBoard(choice, name), acceleratorOf(choice)),
                           false);
        } else {
            addTargetEntry(*m_board, board->description.title, report::boardDetails(*board), true);
        }
    }
    if (present && !choice.board.empty()) {
        const auto index = std::ranges::find(m_boardNames, present->name) - m_boardNames.begin();
        if (index == std::ssize(m_boardNames)) {
            m_boardNames.push_back(present->name);
            addTargetEntry(*m_board, present->title, "Its .ini file no longer describes it", false);
        }
        m_board->setCurrentIndex(static_cast<int>(index));
    }
    m_board->setToolTip(m_board->currentData(Qt::ToolTipRole).toString());
    m_board->view()->setMinimumWidth(m_board->view()->sizeHintForColumn(0) + 40);
}

void TargetBoxes::showSummary(const TargetChoice& choice)
{
    const Target& target = shownTargetOf(m_tuner.document());
    const bool isEdited = choice.overrides != SystemOverrides() || m_tuner.settings().cpu != CpuChoice() ||
                          (target.board && withoutBoardDefaults(choice) != withBoard(choice, choice.board));
    m_summary->setText(qString(fmt::format(" {} · {:g} MHz · {}{}", specOf(target.accelerator).shortName,
                                           target.clockHz / 1e6, labelOf(target.mode()), isEdited ? " (edited)" : "")));
    m_summary->setToolTip(plainToolTip(
        qString(fmt::format("{}\n{}\nChange the accelerator, the memory mode, a clock, a bandwidth or the CPU",
                            report::targetPhrase(target), report::bandwidthPhrase(target)))));
}

void TargetBoxes::warnOfWrongBoard()
{
    Document& document = m_tuner.document();
    const Target& shown = shownTargetOf(document);
    const Target& chosen = m_tuner.settings().target;
    if (chosen.board && !shown.board) {
        // The board may be right, with its accelerator overridden.
        const std::string reason =
            chosen.board->accelerator == shown.accelerator
                ? fmt::format("it was compiled for the board's {}, but a {} was chosen",
                              specOf(shown.accelerator).shortName, specOf(chosen.accelerator).shortName)
                : wrongBoardPhrase(document.tuning().target, shown.accelerator);
        document.showWarnings({fmt::format("This file is shown in a default system: {}.", reason)});
    }
}

} // namespace weir::ui
