#include "ui/window/header.h"

#include "settings/names.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/views/deploy/deploy_view.h"
#include "ui/views/export/export_dialog.h"
#include "ui/views/limit/limit_row.h"
#include "ui/views/parts/part_box.h"
#include "ui/views/pins/pin_menu.h"
#include "ui/views/target/target_boxes.h"
#include "ui/views/verdict/figure_card.h"
#include "ui/views/verdict/verdict_card.h"
#include "ui/views/verify/verify_view.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/elided_label.h"
#include "ui/widgets/flat_button.h"
#include "ui/window/main_window.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QMenu>
#include <QPainter>
#include <QToolButton>

namespace weir::ui {
namespace {

using Menu = MainWindow::Menu;

std::array<QAction*, 2> addUndoActions(MainWindow& window)
{
    QUndoStack& stack = window.tuner().history().stack();
    QAction* undo = stack.createUndoAction(&window, "&Undo");
    QAction* redo = stack.createRedoAction(&window, "&Redo");
    undo->setIconText("Undo");
    redo->setIconText("Redo");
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
    // Its room goes to the box of methods.
    QObject::connect(&tuner.document(), &Document::modelChanged, box,
                     [&tuner, box] { box->setHidden(tuner.document().isPte()); });
    return box;
}

/// Ruled off from the page beneath it.
class HeaderFrame : public QWidget {
protected:
    void paintEvent(QPaintEvent* /*event*/) override
    {
        QPainter(this).fillRect(0, height() - 1, width(), 1, tint(colours().border, 0.75));
    }
};

QWidget* fileNameLabel(const Document& document)
{
    auto* label = new ElidedLabel(Qt::ElideMiddle);
    label->setObjectName("fileName");
    label->setFont(boldFont(1.3));
    label->setContentsMargins(2, 0, 0, 0);
    label->setMaximumWidth(320);
    QObject::connect(&document, &Document::opened, label, [&document, label] {
        label->setText(pathText(document.path().filename()));
        label->setToolTip(plainToolTip(pathText(document.path())));
    });
    return label;
}

/// Says what the figures' differences are from.
QWidget* baselineLabel(const Document& document)
{
    auto* label = new ElidedLabel(Qt::ElideMiddle);
    label->setObjectName("remark");
    label->setForegroundRole(QPalette::PlaceholderText);
    label->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    QObject::connect(&document, &Document::baselineChanged, label, [&document, label] {
        label->setText(document.baseline() ? "against " + document.baselineName() : "");
    });
    return label;
}

QBoxLayout* makeTopRow(MainWindow& window, const std::array<QAction*, 2>& history, QAction* exportFiles)
{
    Tuner& tuner = window.tuner();
    auto* target = new TargetBoxes(tuner);
    window.addMenuAction(Menu::Tune, target->detailsAction());
    auto* exportButton = new FlatButton(FlatButton::Look::Primary);
    exportButton->setObjectName("exportButton");
    exportButton->setDefaultAction(exportFiles);
    exportButton->setGlyph("box-arrow-up", &Colours::background);

    auto* row = new QHBoxLayout;
    row->setSpacing(4);
    row->addWidget(fileNameLabel(tuner.document()));
    row->addSpacing(9);
    row->addWidget(new PartBox(tuner.document()));
    row->addSpacing(9);
    row->addWidget(target);
    row->addSpacing(8);
    row->addWidget(conservativeBox(tuner));
    row->addWidget(baselineLabel(tuner.document()), 1);
    row->addSpacing(8);
    for (QAction* action : history) {
        QToolButton* button = toolButtonFor(action);
        button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
        row->addWidget(button);
    }
    row->addSpacing(6);
    row->addWidget(exportButton);
    return row;
}

QWidget* makeHeader(Tuner& tuner, QBoxLayout* topRow, QAction* verify)
{
    auto* figures = new QHBoxLayout;
    figures->setSpacing(8);
    for (const Resource resource : {Resource::Sram, Resource::Time, Resource::Flash}) {
        figures->addWidget(new FigureCard(tuner, resource), 1);
    }
    figures->addWidget(new VerdictCard(tuner, verify));
    auto* limit = new LimitRow(tuner);
    QObject::connect(&tuner.document(), &Document::modelChanged, limit,
                     [&tuner, limit] { limit->setVisible(tuner.canTune()); });

    auto* header = new HeaderFrame;
    header->setObjectName("header");
    auto* column = new QVBoxLayout(header);
    column->setContentsMargins(10, 5, 10, 5);
    column->setSpacing(6);
    column->addLayout(topRow);
    column->addLayout(figures);
    column->addWidget(limit);
    return header;
}

} // namespace

void installHeader(MainWindow& window)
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
    const auto openExport = [&window, exporting] { (new ExportDialog(window.tuner(), *exporting, &window))->open(); };
    QAction* exportFiles = window.addMenuCommand(Menu::Export, "&Export…", "Ctrl+E", "box-arrow-up", openExport);
    window.viewAs<DeployView>("deploy").setExporter(openExport);
    tuner.observe(&window, [&tuner, verify, exportFiles] {
        verify->setEnabled(!tuner.document().isStale());
        exportFiles->setEnabled(tuner.document().canExport());
    });
    window.setHeader(makeHeader(tuner, makeTopRow(window, history, exportFiles), verify));
    addTechniqueMenu(window);
}

} // namespace weir::ui
