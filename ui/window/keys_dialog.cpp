#include "ui/window/keys_dialog.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QBoxLayout>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QMenuBar>

namespace weir::ui {
namespace {

using KeyRows = QList<std::pair<QString, QString>>;

KeyRows shortcutsOf(const QMenu& menu)
{
    KeyRows rows;
    for (const QAction* action : menu.actions()) {
        if (!action->shortcut().isEmpty()) {
            rows.append({action->shortcut().toString(QKeySequence::NativeText), action->iconText().remove("…")});
        }
    }
    return rows;
}

void addKeyGroup(QFormLayout& form, const QString& title, const KeyRows& rows)
{
    if (rows.isEmpty()) {
        return;
    }
    QLabel* heading = plainLabel(title);
    heading->setFont(boldFont());
    heading->setContentsMargins(0, form.rowCount() > 0 ? 8 : 0, 0, 0);
    form.addRow(heading);
    for (const auto& [keys, meaning] : rows) {
        QLabel* label = plainLabel(keys);
        label->setFont(monoFont());
        form.addRow(label, plainLabel(meaning));
    }
}

} // namespace

void showKeys(QMenuBar& menus)
{
    auto* dialog = new QDialog(menus.window());
    dialog->setObjectName("keys");
    dialog->setWindowTitle("Keys");
    dialog->setAttribute(Qt::WA_DeleteOnClose);

    auto* columns = new QHBoxLayout;
    columns->setSpacing(32);
    const std::array forms = {new QFormLayout, new QFormLayout};
    for (QFormLayout* form : forms) {
        form->setVerticalSpacing(3);
        form->setHorizontalSpacing(16);
        columns->addLayout(form);
    }
    for (const QAction* menu : menus.actions()) {
        addKeyGroup(*forms[menu->iconText() == "Go" || menu->iconText() == "Help" ? 1 : 0], menu->iconText(),
                    shortcutsOf(*menu->menu()));
    }
    addKeyGroup(*forms[1], "Mouse",
                {{"Click a figure", "Show what takes the most of it"},
                 {"Click a point", "Take that schedule of the trade-off"},
                 {"Right-click", "Constrain a layer or a cascade"},
                 {"Ctrl+wheel", "Zoom at the pointer"},
                 {"Shift+drag", "Pan the timeline"},
                 {"Drag", "Total a range of time"},
                 {"Drag the ruler", "Move the cursor"},
                 {"Double-click", "Zoom to a slice, fold a cascade or enlarge a tab"}});

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    auto* layout = new QVBoxLayout(dialog);
    layout->setContentsMargins(20, 16, 20, 12);
    layout->addLayout(columns);
    layout->addWidget(buttons);
    dialog->open();
}

} // namespace weir::ui
