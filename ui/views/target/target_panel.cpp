#include "ui/views/target/target_panel.h"

#include "settings/names.h"
#include "settings/target_choice.h"
#include "settings/text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"

#include <QAction>
#include <QComboBox>
#include <QFormLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QPainter>
#include <QPushButton>
#include <QScreen>
#include <QStandardItemModel>

namespace weir::ui {
namespace {

QString inMillions(std::optional<double> value, int digits)
{
    return value ? QString::number(*value / 1e6, 'g', digits) : QString();
}

/// The board's, or the default.
std::optional<CpuCore> usualCoreOf(const Document& document)
{
    return Settings(shownTargetOf(document)).effectiveCpu().core;
}

} // namespace

const Target& shownTargetOf(const Document& document)
{
    const bool isFiles = document.isInspection() && !document.isStale();
    return (isFiles ? document.compilation()->settings : document.tuning().settings).target;
}

void addTargetEntry(QComboBox& box, const std::string& text, const std::string& toolTip, bool isEnabled)
{
    box.addItem(qString(text));
    QStandardItem* item = static_cast<QStandardItemModel*>(box.model())->item(box.count() - 1);
    item->setEnabled(isEnabled);
    item->setToolTip(toolTip.empty() ? QString() : plainToolTip(qString(toolTip)));
}

TargetPanel::TargetPanel(Tuner& tuner, QAction* details, QWidget* parent)
    : QWidget(parent, Qt::Popup), m_tuner(tuner), m_form(new QFormLayout(this)),
      m_accelerator(choiceBox("Accelerator", {})), m_system(choiceBox("System configuration", {})),
      m_mode(choiceBox("Memory mode", {})), m_core(choiceBox("CPU", {})), m_hint(plainLabel()),
      m_reset(new QPushButton("Reset speeds"))
{
    setObjectName("targetPanel");
    // Otherwise a click on the button that opened it would open it again.
    setAttribute(Qt::WA_NoMouseReplay);
    for (const Accelerator accelerator : allAccelerators) {
        m_accelerator->addItem(qString(specOf(accelerator).shortName));
    }
    m_accelerator->setObjectName("accelerator");
    m_system->setObjectName("system");
    m_mode->setObjectName("memoryMode");
    m_core->setObjectName("cpuCore");
    m_system->setFixedWidth(fontMetrics().horizontalAdvance(qString(defaultTarget(defaultAccelerator).systemName)) +
                            40);

    m_form->setContentsMargins(12, 12, 12, 12);
    m_form->addRow("Accelerator", m_accelerator);
    m_form->addRow("System", m_system);
    m_form->addRow("Memory mode", m_mode);
    addSpeedField("NPU clock", "npuClock",
                  {"MHz", parseFrequency, [](Tuning& tuning) -> auto& { return tuning.target.overrides.clockHz; },
                   [](const Settings& settings) { return settings.target.clockHz; }});
    for (const BandwidthSetting& setting : bandwidthSettings) {
        const QString memory = qString(setting.memory);
        addSpeedField(memory.front().toUpper() + memory.mid(1) + " bandwidth", memory.toLower() + "Bandwidth",
                      {"MB/s", parseBandwidth,
                       [setting](Tuning& tuning) -> auto& { return tuning.target.overrides.*setting.field; },
                       [setting](const Settings& settings) { return bandwidthOf(settings.target, setting); }});
    }
    m_form->addRow("CPU", m_core);
    addSpeedField("CPU clock", "cpuClock",
                  {"MHz", parseFrequency, [](Tuning& tuning) -> auto& { return tuning.settings.cpu.clockHz; },
                   [](const Settings& settings) { return settings.effectiveCpu().clockHz; }});
    addFooter(details);
    connectBoxes();
    connect(&tuner.document(), &Document::modelChanged, this, [this] { m_shown.reset(); });
    tuner.observe(this, [this] { refresh(); });
}

TargetPanel::~TargetPanel()
{
    // A field that has the focus would otherwise finish its editing after the list of fields has gone.
    for (const SpeedField& field : m_speeds) {
        field.edit->disconnect(this);
    }
}

void TargetPanel::addSpeedField(const QString& label, const QString& name, SpeedField field)
{
    field.edit = new QLineEdit;
    field.edit->setObjectName(name);
    field.edit->setAccessibleName(label);
    field.edit->setFixedWidth(fontMetrics().horizontalAdvance("000000000000"));
    field.row = new QWidget;
    auto* row = new QHBoxLayout(field.row);
    row->setContentsMargins(0, 0, 0, 0);
    row->addWidget(field.edit);
    row->addWidget(plainLabel(field.unit), 1);
    m_form->addRow(label, field.row);
    connect(field.edit, &QLineEdit::editingFinished, this,
            [this, index = m_speeds.size()] { takeSpeed(m_speeds[index]); });
    m_speeds.push_back(std::move(field));
}

void TargetPanel::addFooter(QAction* details)
{
    m_hint->setObjectName("targetHint");
    m_hint->setWordWrap(true);
    m_hint->setAlignment(Qt::AlignTop);
    m_hint->setFixedHeight(2 * fontMetrics().lineSpacing() + 4);
    m_reset->setObjectName("resetSpeeds");
    auto* all = new QPushButton("All values and .ini files…");
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(m_reset);
    buttons->addStretch();
    buttons->addWidget(all);
    m_form->addRow(m_hint);
    m_form->addRow(buttons);
    connect(m_reset, &QPushButton::clicked, this, [this] {
        Tuning tuning = shownTuning();
        for (const SpeedField& field : m_speeds) {
            field.place(tuning).reset();
        }
        apply(tuning.target, tuning.settings.cpu);
    });
    connect(all, &QPushButton::clicked, this, [this, details] {
        hide();
        details->trigger();
    });
}

void TargetPanel::connectBoxes()
{
    connect(m_accelerator, &QComboBox::activated, this, [this](int index) {
        apply(withAccelerator(shownTuning().target, allAccelerators.at(index)), m_tuner.settings().cpu);
    });
    connect(m_system, &QComboBox::textActivated, this, [this](const QString& name) {
        apply(withSystem(shownTuning().target, name.toStdString()), m_tuner.settings().cpu);
    });
    connect(m_mode, &QComboBox::textActivated, this, [this](const QString& name) {
        TargetChoice choice = shownTuning().target;
        choice.memoryMode = name.toStdString();
        apply(choice, m_tuner.settings().cpu);
    });
    connect(m_core, &QComboBox::activated, this, [this](int index) {
        CpuChoice cpu = m_tuner.settings().cpu;
        cpu.core.reset();
        if (index < std::ssize(allCpuCores) && allCpuCores.at(index) != usualCoreOf(m_tuner.document())) {
            cpu.core = allCpuCores.at(index);
        }
        apply(shownTuning().target, cpu);
    });
}

void TargetPanel::openBelow(const QWidget& button)
{
    m_shown.reset();
    refresh();
    const QPoint corner = button.mapToGlobal(QPoint(0, button.height() + 2));
    const QRect room = button.screen()->availableGeometry();
    move(std::max(room.left(), std::min(corner.x(), room.right() - width())), corner.y());
    show();
    m_mode->setFocus();
}

void TargetPanel::paintEvent(QPaintEvent* /*event*/)
{
    // The style's own frame cannot be told from the window behind it in the dark theme.
    QPainter painter(this);
    painter.setPen(tint(colours().text, 0.4));
    painter.drawRect(rect().adjusted(0, 0, -1, -1));
}

void TargetPanel::keyPressEvent(QKeyEvent* event)
{
    if (event->matches(QKeySequence::Cancel)) {
        // Drops what is half typed.
        m_shown.reset();
        refresh();
    }
    QWidget::keyPressEvent(event);
}

void TargetPanel::hideEvent(QHideEvent* event)
{
    for (const SpeedField& field : m_speeds) {
        takeSpeed(field);
    }
    QWidget::hideEvent(event);
}

Tuning TargetPanel::shownTuning() const
{
    Tuning tuning = {m_tuner.document().shownTarget(), m_tuner.settings()};
    tuning.settings.target = shownTargetOf(m_tuner.document());
    return tuning;
}

void TargetPanel::takeSpeed(const SpeedField& field)
{
    if (!field.edit->isModified()) {
        return;
    }
    const std::string text = field.edit->text().trimmed().toStdString();
    const Result<double> value = field.parse(parseReal(text) ? text + field.unit : text);
    if (!value && !text.empty()) {
        showHint(qString(value.error().message));
        return;
    }
    field.edit->setModified(false);
    Tuning tuning = shownTuning();
    field.place(tuning) = value ? std::optional(*value) : std::nullopt;
    apply(tuning.target, tuning.settings.cpu);
}

void TargetPanel::apply(const TargetChoice& target, const CpuChoice& cpu)
{
    const bool changesTarget = target != m_tuner.document().shownTarget();
    m_tuner.history().beginGesture();
    m_tuner.edit([&](Settings& settings) { settings.cpu = cpu; });
    if (changesTarget) {
        m_tuner.document().setTarget(withoutBoardDefaults(target));
    }
    m_tuner.history().endGesture();
    // If it was refused, the boxes go back.
    m_shown.reset();
    refresh();
}

void TargetPanel::refresh()
{
    m_accelerator->setEnabled(!m_tuner.document().isInspection());
    const std::pair shown(m_tuner.document().shownTarget(), m_tuner.settings().cpu);
    if (std::exchange(m_shown, shown) == shown) {
        return;
    }
    Tuning tuning = shownTuning();
    m_accelerator->setCurrentIndex(static_cast<int>(tuning.settings.target.accelerator));
    m_system->clear();
    for (const std::string& system : systemsFor(tuning.target)) {
        m_system->addItem(qString(system));
    }
    m_system->setCurrentText(qString(tuning.target.system));
    listModes(tuning.target);
    listCores();
    m_reset->setEnabled(false);
    for (const SpeedField& field : m_speeds) {
        const std::optional<double> inEffect = field.inEffect(tuning.settings);
        field.edit->setText(inMillions(field.place(tuning), 9));
        field.edit->setPlaceholderText(inMillions(inEffect, 6));
        m_form->setRowVisible(field.row, inEffect.has_value());
        m_reset->setEnabled(m_reset->isEnabled() || field.place(tuning).has_value());
    }
    showHint();
    adjustSize();
}

void TargetPanel::listModes(const TargetChoice& choice)
{
    m_mode->clear();
    const Result<Configuration> configuration = Configuration::load(choice.configFiles);
    if (!configuration) {
        m_mode->addItem(qString(choice.memoryMode));
        return;
    }
    for (const std::string& mode : configuration->memoryModes()) {
        const auto resolved = configuration->resolve(acceleratorOf(choice), choice.system, mode);
        addTargetEntry(*m_mode, mode, resolved ? "" : resolved.error().message, resolved.has_value());
    }
    m_mode->setCurrentText(qString(choice.memoryMode));
}

void TargetPanel::listCores()
{
    m_core->clear();
    for (const CpuCore core : allCpuCores) {
        m_core->addItem(qString(labelOf(core)));
    }
    const std::optional<CpuCore> usual = usualCoreOf(m_tuner.document());
    if (!usual) {
        m_core->addItem("The board's, which is not timed");
    }
    const std::optional<CpuCore> core = m_tuner.settings().cpu.core ? m_tuner.settings().cpu.core : usual;
    m_core->setCurrentIndex(core ? static_cast<int>(*core) : m_core->count() - 1);
}

void TargetPanel::showHint(const QString& error)
{
    QPalette inks = palette();
    inks.setColor(QPalette::WindowText, error.isEmpty() ? colours().mutedText : colours().error);
    m_hint->setPalette(inks);
    m_hint->setText(error.isEmpty() ? "Type a speed to try it, or empty its field to go back. "
                                      "Flash and DRAM do not follow the NPU's clock."
                                    : error);
}

} // namespace weir::ui
