#include "ui/views/pins/pin_menu.h"

#include "analyse/queries.h"
#include "edit/edit.h"
#include "settings/names.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QInputDialog>
#include <QMenu>

namespace weir::ui {
namespace {

bool contradict(const Pin& a, const Pin& b)
{
    const auto isAboutWeights = [](const Pin& pin) {
        return pin.kind == PinKind::BufferWeights || pin.kind == PinKind::DirectWeights;
    };
    return a.op == b.op && (a.kind == b.kind || (isAboutWeights(a) && isAboutWeights(b)));
}

bool isPinned(const Tuner& tuner, const Pin& pin)
{
    const std::vector<Pin>& pins = tuner.settings().pins;
    return std::find(pins.begin(), pins.end(), pin) != pins.end();
}

void setPin(const Tuner& tuner, const Pin& pin, bool wanted)
{
    tuner.edit([&](Settings& settings) {
        std::erase_if(settings.pins, [&](const Pin& other) { return contradict(pin, other); });
        if (wanted) {
            settings.pins.push_back(pin);
        }
    });
    if (wanted) {
        tuner.workspace().announce("Constraint added. Constraints shows what it costs.");
    }
}

void addPinAction(QMenu& menu, const Tuner& tuner, const QString& text, const Pin& pin, bool isPossible)
{
    QAction* action = menu.addAction(text, &tuner, [&tuner, pin](bool checked) { setPin(tuner, pin, checked); });
    action->setObjectName(qString(spellPin(pin)));
    action->setCheckable(true);
    action->setChecked(isPinned(tuner, pin));
    action->setEnabled(isPossible || action->isChecked());
}

int outputRowsOf(const analyse::Analysis& analysis, LayerId layer)
{
    int rows = 0;
    for (const analyse::OperationUse& operation : analysis.operations) {
        rows = operation.layer == layer ? std::max(rows, operation.size.height) : rows;
    }
    return rows;
}

/// A menu is gone by the time that a dialog which it has opened closes, so it cannot be the parent.
QWidget* windowBehind(const QMenu& menu)
{
    QWidget* owner = menu.parentWidget();
    while (qobject_cast<QMenu*>(owner) != nullptr) {
        owner = owner->parentWidget();
    }
    return owner == nullptr ? nullptr : owner->window();
}

void addStripeMenu(QMenu& menu, const Tuner& tuner, const analyse::Analysis& analysis, LayerId layer)
{
    const OperatorId op = analysis.layers[layer].op;
    const int height = outputRowsOf(analysis, layer);
    std::set<int> heights;
    for (const int rows : {1, 2, 3, 4, 8, 16, 32, height}) {
        heights.insert(std::clamp(rows, 1, std::max(height, 1)));
    }
    bool hasPin = false;
    for (const Pin& pin : tuner.settings().pins) {
        if (pin.op == op && pin.kind == PinKind::StripeHeight) {
            heights.insert(pin.rows);
            hasPin = true;
        }
    }
    QMenu* stripes = menu.addMenu("Fix the stripe height");
    stripes->setEnabled(height > 1 || hasPin);
    for (const int rows : heights) {
        const QString remark = rows == analysis.layers[layer].stripeRows ? " (as now)"
                               : rows == height                          ? " (whole)"
                                                                         : "";
        addPinAction(*stripes, tuner, countOf(rows, "row") + remark, {PinKind::StripeHeight, op, rows}, true);
    }
    stripes->addAction("Other…", &tuner, [&tuner, op, height, parent = windowBehind(menu)] {
        bool accepted = false;
        const int rows = QInputDialog::getInt(parent, "Stripe height", "Output rows at a time", 1, 1,
                                              std::max(height, 1), 1, &accepted);
        if (accepted) {
            setPin(tuner, {PinKind::StripeHeight, op, rows}, true);
        }
    });
}

void addTypeAction(QMenu& menu, const Tuner& tuner, OpCode code, bool isPossible)
{
    QAction* action = menu.addAction("Keep every " + qString(nameOf(code)) + " on the CPU", &tuner, [&tuner, code] {
        tuner.edit([code](Settings& settings) {
            if (settings.ignoredOps.erase(code) == 0) {
                settings.ignoredOps.insert(code);
            }
        });
    });
    action->setCheckable(true);
    action->setChecked(tuner.settings().ignoredOps.contains(code));
    action->setEnabled(isPossible || action->isChecked());
}

void addEndAction(QMenu& menu, const Tuner& tuner, OperatorId op)
{
    const std::shared_ptr<const Model>& source = tuner.document().model();
    const ModelEdits& now = tuner.settings().edits;
    const bool endsHere = edit::endsAt(*source, now, op);
    const ModelEdits edits = endsHere ? edit::withoutEndAt(*source, now, op) : edit::withEndAt(*source, now, op);
    QAction* action = menu.addAction("End the model here", &tuner, [&tuner, edits, endsHere] {
        tuner.edit([&](Settings& settings) { settings.edits = edits; });
        if (!endsHere) {
            tuner.workspace().announce("The model ends here. The application must do what followed.");
        }
    });
    action->setObjectName("endModel");
    action->setCheckable(true);
    action->setChecked(endsHere);
    action->setEnabled(endsHere || (edits != now && edit::applyEdits(source, edits)));
}

void addLayerPins(QMenu& menu, const Tuner& tuner, const Compilation& compilation, LayerId id)
{
    const analyse::Layer& layer = compilation.analysis.layers[id];
    const bool onNpu = layer.placement == analyse::Placement::Npu;
    const bool onCpu = layer.placement == analyse::Placement::Cpu;
    addPinAction(menu, tuner, "End the cascade here", {PinKind::EndCascade, layer.op, 0},
                 onNpu || layer.placement == analyse::Placement::Fused);
    addStripeMenu(menu, tuner, compilation.analysis, id);
    const bool hasWeights = layer.macs > 0 || layer.weightBytes > 0;
    const Operator& op = compilation.model->operators[layer.op];
    addPinAction(menu, tuner, "Buffer the weights in SRAM", {PinKind::BufferWeights, layer.op, 0}, hasWeights);
    addPinAction(menu, tuner, "Do not buffer the weights", {PinKind::DirectWeights, layer.op, 0}, hasWeights);
    if (compilation.isTosa()) {
        return; // It has no CPU, and takes no edits.
    }
    addPinAction(menu, tuner, "Keep on the CPU", {PinKind::KeepOnCpu, layer.op, 0}, !onCpu && !op.isDropped);
    addTypeAction(menu, tuner, op.code, !onCpu);
    menu.addSeparator();
    addEndAction(menu, tuner, layer.op);
}

QString menuLabelOf(const QMenu& menu, const analyse::Analysis& analysis, LayerId layer)
{
    return menu.fontMetrics()
        .elidedText(qString(analyse::labelOf(analysis, layer)), Qt::ElideMiddle, 280)
        .replace('&', "&&");
}

void addPins(QMenu& menu, const Tuner& tuner, const Subject& subject)
{
    const SharedCompilation& compilation = tuner.document().compilation();
    if (!compilation || compilation->isInspection) {
        return;
    }
    const analyse::Analysis& analysis = compilation->analysis;
    if (const auto* cascade = std::get_if<CascadeId>(&subject)) {
        for (const LayerId layer : analysis.cascades[*cascade].layers) {
            addLayerPins(*menu.addMenu(themedIcon("pin-angle-fill"), "Constrain " + menuLabelOf(menu, analysis, layer)),
                         tuner, *compilation, layer);
        }
    } else if (const LayerId layer = Highlight(subject, &analysis).mainLayer(); exists(layer)) {
        menu.addSection("Constrain " + menuLabelOf(menu, analysis, layer));
        addLayerPins(menu, tuner, *compilation, layer);
    }
}

} // namespace

void addPinsToContextMenus(Tuner& tuner)
{
    tuner.workspace().addMenuProvider([&tuner](QMenu& menu, const Subject& subject) { addPins(menu, tuner, subject); });
}

QMenu* makeSelectionPinMenu(Tuner& tuner, QWidget* parent)
{
    auto* menu = new QMenu("&Constrain the selection", parent);
    menu->setIcon(themedIcon("pin-angle-fill"));
    QObject::connect(menu, &QMenu::aboutToShow, &tuner, [&tuner, menu] {
        menu->clear();
        qDeleteAll(menu->findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
        addPins(*menu, tuner, tuner.workspace().selection().selected().subject());
        if (menu->isEmpty()) {
            menu->addAction("Select a layer or a cascade of a source model first")->setEnabled(false);
        }
    });
    return menu;
}

} // namespace weir::ui
