#include "ui/views/target/target_boxes.h"

#include "settings/target_choice.h"
#include "ui/theme/text.h"
#include "ui/views/target/target_dialog.h"
#include "ui/widgets/controls.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QStandardItemModel>
#include <QToolButton>

namespace weir::ui {

TargetBoxes::TargetBoxes(Tuner& tuner)
    : m_tuner(tuner), m_accelerator(choiceBox("Accelerator", {})), m_system(choiceBox("System configuration", {})),
      m_mode(choiceBox("Memory mode", {})), m_details(makeAction(this, "Target &details…", "Ctrl+T", "sliders"))
{
    for (const Accelerator accelerator : allAccelerators) {
        m_accelerator->addItem(qString(specOf(accelerator).shortName));
    }
    m_accelerator->setObjectName("accelerator");
    m_system->setObjectName("system");
    m_mode->setObjectName("memoryMode");
    m_system->setFixedWidth(
        fontMetrics().horizontalAdvance(qString(defaultTarget(TargetChoice().accelerator).systemName)) + 40);
    m_mode->setFixedWidth(fontMetrics().horizontalAdvance("Dedicated_Sram_384KB") + 40);
    connect(m_details, &QAction::triggered, this, [this] { (new TargetDialog(m_tuner, window()))->open(); });

    QLabel* title = plainLabel("Target");
    title->setFixedWidth(fontMetrics().horizontalAdvance("SRAM cache") + 10);
    title->setIndent(4);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(0, 0, 0, 0);
    row->setSpacing(4);
    for (QWidget* widget :
         std::initializer_list<QWidget*>{title, m_accelerator, m_system, m_mode, toolButtonFor(m_details)}) {
        row->addWidget(widget);
    }

    connect(m_accelerator, &QComboBox::activated, this,
            [this](int index) { choose(withAccelerator(*m_shown, allAccelerators.at(index))); });
    connect(m_system, &QComboBox::textActivated, this,
            [this](const QString& name) { choose(withSystem(*m_shown, name.toStdString())); });
    connect(m_mode, &QComboBox::textActivated, this, [this](const QString& name) {
        TargetChoice choice = *m_shown;
        choice.memoryMode = name.toStdString();
        choose(choice);
    });
    connect(&tuner.document(), &Document::modelChanged, this, [this] { m_shown.reset(); });
    tuner.observe(this, [this] { refresh(); });
}

void TargetBoxes::choose(const TargetChoice& choice)
{
    if (choice != m_shown) {
        m_tuner.document().setTarget(choice);
    }
    // If it was refused, the boxes go back.
    m_shown.reset();
    refresh();
}

void TargetBoxes::refresh()
{
    const TargetChoice choice = m_tuner.document().shownTarget();
    m_accelerator->setEnabled(!m_tuner.document().isInspection());
    if (std::exchange(m_shown, choice) == choice) {
        return;
    }
    m_accelerator->setCurrentIndex(static_cast<int>(choice.accelerator));
    m_system->clear();
    for (const std::string& system : systemsFor(choice)) {
        m_system->addItem(qString(system));
    }
    m_system->setCurrentText(qString(choice.system));
    listModes(choice);
}

void TargetBoxes::listModes(const TargetChoice& choice)
{
    m_mode->clear();
    const Result<Configuration> configuration = Configuration::load(choice.configFiles);
    if (!configuration) {
        m_mode->addItem(qString(choice.memoryMode));
        return;
    }
    for (const std::string& mode : configuration->memoryModes()) {
        m_mode->addItem(qString(mode));
        if (const auto resolved = configuration->resolve(choice.accelerator, choice.system, mode); !resolved) {
            QStandardItem* item = static_cast<QStandardItemModel*>(m_mode->model())->item(m_mode->count() - 1);
            item->setEnabled(false);
            item->setToolTip(plainToolTip(qString(resolved.error().message)));
        }
    }
    m_mode->setCurrentText(qString(choice.memoryMode));
}

} // namespace weir::ui
