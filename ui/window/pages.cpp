#include "ui/window/pages.h"

#include "ui/views/board/board_card.h"
#include "ui/views/edits/edits_view.h"
#include "ui/widgets/card.h"
#include "ui/window/main_window.h"
#include "ui/window/pictures.h"
#include "ui/window/schedule_page.h"

#include <QBoxLayout>
#include <QSplitter>

namespace weir::ui {
namespace {

constexpr int gutter = 8;

/// For a view that has a heading of its own.
QWidget* cardOf(const MainWindow& window, const QString& view)
{
    return new Card(window.view(view));
}

QWidget* titledCardOf(const MainWindow& window, const QString& view)
{
    return new Card(window.view(view), window.view(view)->accessibleName());
}

/// The first takes the room that the others leave.
QWidget* stacked(const QList<QWidget*>& parts, int margin = 0)
{
    auto* whole = new QWidget;
    auto* column = new QVBoxLayout(whole);
    column->setContentsMargins(margin, margin, margin, margin);
    column->setSpacing(gutter);
    for (QWidget* part : parts) {
        column->addWidget(part, column->count() == 0 ? 1 : 0);
    }
    return whole;
}

/// Its place is kept under `name` among the preferences.
QSplitter* split(const char* name, Qt::Orientation orientation, QWidget* first, QWidget* second, int firstPercent)
{
    auto* splitter = new QSplitter(orientation);
    splitter->setObjectName(name);
    splitter->setHandleWidth(gutter);
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(first);
    splitter->addWidget(second);
    splitter->setSizes({100 * firstPercent, 100 * (100 - firstPercent)});
    return splitter;
}

QWidget* overviewPage(MainWindow& window)
{
    QWidget* edits = new Card(new EditsView(window.tuner()));
    leaveOutOfPictures(*edits);
    QWidget* changes = stacked({cardOf(window, "advice"), edits});
    QWidget* bottlenecks = cardOf(window, "bottlenecks");
    const Document& document = window.workspace().document();
    for (const auto signal : {&Document::modelChanged, &Document::compilationChanged}) {
        QObject::connect(&document, signal, changes, [&document, changes, edits, bottlenecks] {
            changes->setHidden(document.isInspection() || !document.refusals().empty());
            edits->setHidden(document.isTosa());
            bottlenecks->setHidden(!document.refusals().empty());
        });
    }
    QWidget* answers = stacked({cardOf(window, "tradeoff"), bottlenecks});
    QWidget* remedies = split("overviewRows", Qt::Vertical, changes, titledCardOf(window, "problems"), 64);
    return stacked({split("overviewColumns", Qt::Horizontal, answers, remedies, 56)}, gutter);
}

QWidget* schedulePage(MainWindow& window)
{
    return new SchedulePage(window.view("graph"), window.view("timeline"), window.view("inspector"),
                            {window.view("layers"), window.view("commands")});
}

QWidget* cascadesPage(MainWindow& window)
{
    const QWidget* view = window.view("pins");
    QWidget* constraints = titledCardOf(window, "pins");
    // Its title ends in a count once it has rows. Until then, it needs room only for its hint.
    const auto limitHeight = [constraints](const QString& title) {
        constraints->setMaximumHeight(title.endsWith(')') ? QWIDGETSIZE_MAX
                                                          : 9 * constraints->fontMetrics().height() / 2);
    };
    limitHeight(view->windowTitle());
    QObject::connect(view, &QWidget::windowTitleChanged, constraints, limitHeight);
    return stacked({split("cascadesRows", Qt::Vertical, cardOf(window, "cascade"), constraints, 77)}, gutter);
}

QWidget* comparePage(MainWindow& window)
{
    return stacked({cardOf(window, "compare")}, gutter);
}

QWidget* deployPage(MainWindow& window)
{
    QWidget* boardTest = new BoardCard(window.workspace(), window.viewAs<BoardView>("board-test"));
    QWidget* proofs = stacked({titledCardOf(window, "verify"), new Card(boardTest, "Board test")});
    return stacked({split("deployColumns", Qt::Horizontal, cardOf(window, "deploy"), proofs, 72)}, gutter);
}

QWidget* boardPage(MainWindow& window)
{
    return stacked({cardOf(window, "board-test")}, gutter);
}

struct PageEntry {
    MainWindow::Page page;
    QWidget* (*make)(MainWindow& window);
};

const std::vector<PageEntry>& pageTable()
{
    static const std::vector<PageEntry> table = {
        {{"overview", "Overview", "speedometer2", "Does it fit, and what would help?",
          "Click a point to take its schedule  ·  [ ] step"},
         overviewPage},
        {{"schedule", "Schedule", "bar-chart-steps", "Where do the memory and the time go?",
          "W/S zoom  ·  A/D pan  ·  Space play  ·  P peak"},
         schedulePage},
        {{"cascades", "Cascades", "layers", "How do layers run a few rows at a time?",
          "Space play  ·  comma / full stop to step"},
         cascadesPage},
        {{"compare", "Compare", "layout-split", "How does it differ from Vela's file, or from before?",
          "B sets the baseline"},
         comparePage},
        {{"deploy", "Deploy", "cpu", "What goes in the firmware, and will it work there?",
          "Ctrl+R verify  ·  Ctrl+E export"},
         deployPage},
        {{"board-test", "Board", "motherboard", "Does it work on the real board, and how fast?",
          "Drop a log on the window"},
         boardPage},
    };
    return table;
}

} // namespace

QStringList pageNames()
{
    QStringList names;
    for (const PageEntry& entry : pageTable()) {
        names << entry.page.name;
    }
    return names;
}

void installPages(MainWindow& window)
{
    for (const PageEntry& entry : pageTable()) {
        window.addPage(entry.page, entry.make(window));
    }
}

} // namespace weir::ui
