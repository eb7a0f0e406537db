#include "ui/window/tuner_bar.h"

#include "settings/names.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/views/export/export_dialog.h"
#include "ui/views/limit/limit_row.h"
#include "ui/views/pins/pin_menu.h"
#include "ui/views/target/target_boxes.h"
#include "ui/views/verdict/verdict_line.h"
#include "ui/views/verify/verify_view.h"
#include "ui/widgets/controls.h"
#include "ui/window/main_window.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QMenu>
#include <QPushButton>
#include <QToolButton>

namespace weir::ui {
namespace {

using Menu = MainWindow::Menu;

std::array<QAction*, 2> addUndoActions(MainWindow& window)
{
    QUndoStack& stack = window.tuner().history().stack();
    QAction* undo = stack.createUndoAction(&window, "&Undo");
    QAction* redo = stack.createRedoAction(&window, "&Redo");
    undo->setShortcut(QKeySequence::Undo);
    redo->setShortcuts({QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")});
    undo->setIcon(themedIcon("arrow-counterclockwise"));
    redo->setIcon(themedIcon("arrow-clockwise"));
    window.addMenuAction(Menu::Edit, undo);
    window.addMenuAction(Menu::Edit, redo);
    return {undo, redo};
}

void addScheduleActions(MainWindow& window)
{
    Tuner& tuner = window.tuner();
    QAction* smaller =
        window.addMenuCommand(Menu::Tune, "Next &smaller schedule", "[", {}, [&tuner] { tuner.stepSchedule(-1); });
    QAction* larger =
        window.addMenuCommand(Menu::Tune, "Next &larger schedule", "]", {}, [&tuner] { tuner.stepSchedule(1); });
    tuner.observe(&window, [&tuner, smaller, larger] {
        smaller->setEnabled(!tuner.frontier().empty());
        larger->setEnabled(!tuner.frontier().empty());
    });
}

void addTechniqueMenu(MainWindow& window)
{
    Tuner& tuner = window.tuner();
    auto* menu = new QMenu("Allowed &techniques", &window);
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
    window.addMenuAction(Menu::Tune, menu->menuAction());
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

QWidget* makeTunerBar(MainWindow& window, const std::array<QAction*, 2>& history,
                      const std::array<QAction*, 2>& results)
{
    Tuner& tuner = window.tuner();
    auto* target = new TargetBoxes(tuner);
    window.addMenuAction(Menu::Tune, target->detailsAction());
    auto* bar = new QWidget;
    bar->setObjectName("tunerBar");
    auto* top = new QHBoxLayout;
    top->addWidget(target);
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

void installTunerBar(MainWindow& window)
{
    Tuner& tuner = window.tuner();
    const std::array<QAction*, 2> history = addUndoActions(window);
    addScheduleActions(window);
    addPinsToContextMenus(tuner);
    window.addMenuAction(Menu::Tune, makeSelectionPinMenu(tuner, &window)->menuAction());
    for (QAction* action : window.view("compare")->actions()) {
        window.addMenuAction(Menu::Tune, action);
    }

    QAction* verify = window.addMenuCommand(Menu::Tune, "&Verify", "Ctrl+R", "shield-check", [&window] {
        window.revealView("verify");
        window.viewAs<VerifyView>("verify").start();
    });
    auto* exporting = new Job(&window);
    window.workspace().addBusyCheck([exporting] { return exporting->isRunning(); });
    QAction* exportFiles =
        window.addMenuCommand(Menu::Export, "&Export…", "Ctrl+E", "box-arrow-up", [&window, exporting] {
            (new ExportDialog(window.tuner(), window.project(), *exporting, &window))->open();
        });
    tuner.observe(&window, [&tuner, verify, exportFiles] {
        verify->setEnabled(!tuner.document().isStale());
        exportFiles->setEnabled(tuner.document().canExport());
    });
    window.setTunerBar(makeTunerBar(window, history, {verify, exportFiles}));
    addTechniqueMenu(window);
}

} // namespace weir::ui
