#include "ui/tuner/wiring.h"

#include "settings/names.h"
#include "ui/compare/compare_view.h"
#include "ui/export/export_dialog.h"
#include "ui/pins/pin_menu.h"
#include "ui/pins/pins_view.h"
#include "ui/project/project_keeper.h"
#include "ui/targets/target_boxes.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/tradeoff/tradeoff_view.h"
#include "ui/tuner/limit_row.h"
#include "ui/tuner/verdict_line.h"
#include "ui/verify/verify_view.h"
#include "ui/widgets/controls.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QMenu>
#include <QPushButton>
#include <QToolButton>

namespace weir::ui {
namespace {

using Menu = MainWindow::Menu;

std::array<QAction*, 2> addUndoActions(Tuner& tuner)
{
    QUndoStack& stack = tuner.history().stack();
    QAction* undo = stack.createUndoAction(&tuner.window(), "&Undo");
    QAction* redo = stack.createRedoAction(&tuner.window(), "&Redo");
    undo->setShortcut(QKeySequence::Undo);
    redo->setShortcuts({QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")});
    undo->setIcon(themedIcon("arrow-counterclockwise"));
    redo->setIcon(themedIcon("arrow-clockwise"));
    tuner.window().addMenuAction(Menu::Edit, undo);
    tuner.window().addMenuAction(Menu::Edit, redo);
    return {undo, redo};
}

void addScheduleActions(Tuner& tuner)
{
    QAction* smaller =
        tuner.addAction(Menu::Tune, "Next &smaller schedule", "[", {}, [&tuner] { tuner.stepSchedule(-1); });
    QAction* larger =
        tuner.addAction(Menu::Tune, "Next &larger schedule", "]", {}, [&tuner] { tuner.stepSchedule(1); });
    tuner.observe(&tuner, [&tuner, smaller, larger] {
        smaller->setEnabled(!tuner.frontier().empty());
        larger->setEnabled(!tuner.frontier().empty());
    });
}

void addTechniqueMenu(Tuner& tuner)
{
    auto* menu = new QMenu("Allowed &techniques", &tuner.window());
    for (const Technique technique : allTechniques) {
        QAction* action = menu->addAction(qString(labelOf(technique)), &tuner, [&tuner, technique] {
            tuner.edit([technique](Settings& settings) {
                if (settings.disabled.erase(technique) == 0) {
                    settings.disabled.insert(technique);
                }
            });
        });
        action->setCheckable(true);
        tuner.observe(action, [&tuner, action, technique] {
            action->setChecked(!tuner.settings().disabled.contains(technique));
            action->setEnabled(tuner.canTune());
        });
    }
    tuner.window().addMenuAction(Menu::Tune, menu->menuAction());
}

QWidget* conservativeBox(Tuner& tuner)
{
    auto* box = new QCheckBox("Conservative");
    box->setObjectName("conservative");
    box->setFocusPolicy(Qt::TabFocus);
    box->setToolTip(
        plainToolTip("Use only hardware behaviour that Vela's and vendors' own files show. This can cost SRAM."));
    QObject::connect(box, &QCheckBox::clicked, &tuner, [&tuner](bool checked) {
        tuner.edit([checked](Settings& settings) { settings.conservative = checked; });
    });
    tuner.observe(box, [&tuner, box] {
        box->setChecked(tuner.settings().conservative);
        box->setEnabled(tuner.canTune());
    });
    return box;
}

QWidget* labelledButtonFor(QAction* action)
{
    QToolButton* button = toolButtonFor(action);
    button->setObjectName(action->iconText().remove("…").toLower() + "Button");
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    button->setAutoRaise(false);
    return button;
}

QWidget* makeTunerBar(Tuner& tuner, const std::array<QAction*, 2>& history, const std::array<QAction*, 2>& results)
{
    auto* bar = new QWidget;
    bar->setObjectName("tunerBar");
    auto* top = new QHBoxLayout;
    top->addWidget(new TargetBoxes(tuner));
    top->addSpacing(8);
    top->addWidget(conservativeBox(tuner));
    top->addStretch();
    for (QAction* action : history) {
        top->addWidget(toolButtonFor(action));
    }
    top->addSpacing(8);
    for (QAction* action : results) {
        top->addWidget(labelledButtonFor(action));
    }
    auto* column = new QVBoxLayout(bar);
    column->setContentsMargins(8, 4, 8, 2);
    column->setSpacing(2);
    top->setSpacing(4);
    column->addLayout(top);
    column->addWidget(new LimitRow(tuner));
    column->addWidget(new VerdictLine(tuner));
    return bar;
}

} // namespace

ProjectKeeper& installTuner(MainWindow& window)
{
    Tuner& tuner = *new Tuner(window);
    ProjectKeeper& project = *new ProjectKeeper(tuner);
    const std::array<QAction*, 2> history = addUndoActions(tuner);
    addScheduleActions(tuner);
    addPinMenus(tuner);

    auto* verifyView = new VerifyView(tuner);
    window.addView(MainWindow::Place::TopRight, "tradeoff", "Trade-off", new TradeoffView(tuner));
    window.addView(MainWindow::Place::Tabs, "compare", "Compare", new CompareView(tuner));
    window.addView(MainWindow::Place::Tabs, "pins", "Pins", new PinsView(tuner, project));
    window.addView(MainWindow::Place::Tabs, "verify", "Verify", verifyView);

    QAction* verify = tuner.addAction(Menu::Tune, "&Verify", "Ctrl+R", "shield-check", [&window, verifyView] {
        window.revealView("verify");
        verifyView->start();
    });
    auto* exporting = new Job(&tuner);
    window.addBusyCheck([exporting] { return exporting->isRunning(); });
    QAction* exportFiles =
        tuner.addAction(Menu::Export, "&Export…", "Ctrl+E", "box-arrow-up",
                        [&tuner, &project, exporting] { (new ExportDialog(tuner, project, *exporting))->open(); });
    tuner.observe(&tuner, [&tuner, verify, exportFiles] {
        verify->setEnabled(!tuner.document().isStale());
        exportFiles->setEnabled(tuner.document().canExport());
    });
    window.setTunerBar(makeTunerBar(tuner, history, {verify, exportFiles}));
    addTechniqueMenu(tuner);
    return project;
}

} // namespace weir::ui
