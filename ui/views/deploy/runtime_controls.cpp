#include "ui/views/deploy/runtime_controls.h"

#include "report/deployment.h"
#include "report/runtime.h"
#include "settings/text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"

#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>

namespace weir::ui {

RuntimeControls::RuntimeControls(Tuner& tuner)
    : m_tuner(tuner), m_payload(choiceBox("Driver payload", {"COP1", "COP2"})),
      m_separateIo(new QCheckBox("Separate I/O regions")), m_alignment(choiceBox("CPU tensor alignment", {})),
      m_allowance(new QLineEdit), m_error(plainLabel())
{
    layOut();
    connect(m_payload, &QComboBox::activated, this, [this](int index) {
        m_tuner.edit([isCop2 = index == 1](Settings& settings) {
            settings.deployment.cop2 = isCop2;
            settings.deployment.separateIo = settings.deployment.separateIo && isCop2;
        });
    });
    connect(m_separateIo, &QCheckBox::clicked, this,
            [this](bool isOn) { m_tuner.edit([isOn](Settings& settings) { settings.deployment.separateIo = isOn; }); });
    connect(m_alignment, &QComboBox::activated, this, [this] {
        const Bytes bytes = m_alignment->currentData().toLongLong();
        m_tuner.edit([bytes](Settings& settings) { settings.deployment.tensorAlignment = bytes; });
    });
    connect(m_allowance, &QLineEdit::editingFinished, this, &RuntimeControls::takeAllowance);
    connect(&tuner.document(), &Document::opened, this, [this] { m_allowance->setModified(false); });
    tuner.observe(this, [this] { refresh(); });
}

void RuntimeControls::layOut()
{
    m_payload->setObjectName("copFormat");
    m_payload->setToolTip(plainToolTip("The wrapper around the commands. COP2 needs a recent driver."));
    m_separateIo->setObjectName("separateIo");
    m_separateIo->setFocusPolicy(Qt::TabFocus);
    m_alignment->setObjectName("tensorAlignment");
    m_alignment->setToolTip(plainToolTip("Every tensor that the CPU sees lies at a multiple of this in the arena."));
    m_alignment->setPlaceholderText("not recorded");
    m_allowance->setObjectName("allowance");
    m_allowance->setAccessibleName("Runtime allowance");
    m_allowance->setFixedWidth(fontMetrics().horizontalAdvance("auto: 000,000 bytes") + 12);
    m_error->setObjectName("allowanceError");
    m_error->setWordWrap(true);
    m_error->hide();

    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(10, 6, 10, 8);
    grid->setHorizontalSpacing(14);
    grid->setVerticalSpacing(2);
    int column = 0;
    for (const auto& [title, control] : {std::pair<const char*, QWidget*>{"Runtime allowance", m_allowance},
                                         {"Tensor alignment", m_alignment},
                                         {"Driver payload", m_payload}}) {
        QLabel* label = plainLabel(title);
        label->setForegroundRole(QPalette::PlaceholderText);
        label->setBuddy(control);
        m_labels[control] = label;
        grid->addWidget(label, 0, column);
        grid->addWidget(control, 1, column++);
    }
    grid->addWidget(m_separateIo, 1, column);
    grid->setColumnStretch(column + 1, 1);
    grid->addWidget(m_error, 2, 0, 1, -1);
}

void RuntimeControls::takeAllowance()
{
    if (!m_allowance->isModified()) {
        return;
    }
    std::optional<Bytes> allowance;
    if (const QString text = m_allowance->text().trimmed(); !text.isEmpty()) {
        const Result<Bytes> bytes = parseByteSize(text.toStdString());
        if (!bytes) {
            QPalette inks = palette();
            inks.setColor(QPalette::WindowText, colours().error);
            m_error->setPalette(inks);
            m_error->setText("The runtime allowance is unchanged: " + qString(bytes.error().message));
            m_error->show();
            return;
        }
        allowance = *bytes;
    }
    m_allowance->setModified(false);
    m_tuner.edit([allowance](Settings& settings) { settings.runtimeAllowance = allowance; });
    refresh();
}

/// A project may have any power of two.
void RuntimeControls::showAlignment(Bytes bytes)
{
    if (m_alignment->findData(qint64{bytes}) < 0) {
        m_alignment->clear();
        for (const Bytes choice : std::set<Bytes>{16, 32, 64, 128, 256, bytes}) {
            m_alignment->addItem(exactBytesText(choice), qint64{choice});
        }
    }
    m_alignment->setCurrentIndex(m_alignment->findData(qint64{bytes}));
}

void RuntimeControls::refresh()
{
    const Settings& settings = m_tuner.settings();
    const SharedCompilation& compilation = m_tuner.document().compilation();
    const bool showsFile = compilation && compilation->isInspection;
    const bool isSeparate = showsFile ? compilation->program.separateIo : settings.deployment.separateIo;
    const bool isCop2 = showsFile ? report::requirementsOf(*compilation).needsCop2 : settings.deployment.usesCop2();
    m_payload->setCurrentIndex(isCop2 ? 1 : 0);
    m_separateIo->setChecked(isSeparate);
    showAlignment(settings.deployment.tensorAlignment);
    if (showsFile) {
        // A file does not record it.
        m_alignment->setCurrentIndex(-1);
    }
    for (QWidget* control : std::initializer_list<QWidget*>{m_payload, m_separateIo, m_alignment}) {
        control->setEnabled(m_tuner.canTune());
    }

    showAllowance(compilation.get(), isSeparate);
}

/// ExecuTorch gives a delegate nothing but its scratch, so only a whole method has an allowance.
void RuntimeControls::showAllowance(const Compilation* compilation, bool isSeparate)
{
    const Document& document = m_tuner.document();
    const Settings& settings = m_tuner.settings();
    const bool isOneDelegate = document.isTosa() || (document.isPte() && document.model()->ptePart->soleCall);
    for (const auto& [control, isHidden] :
         {std::pair<QWidget*, bool>{m_allowance, isOneDelegate}, {m_alignment, document.isPte()}}) {
        control->setHidden(isHidden);
        m_labels.at(control)->setHidden(isHidden);
    }
    const bool hasAllowance = compilation != nullptr && !isOneDelegate && (!isSeparate || document.isPte());
    m_allowance->setEnabled(hasAllowance);
    m_allowance->setPlaceholderText(!hasAllowance ? QString()
                                    : document.isPte()
                                        ? QString("not counted")
                                        : "auto: " + exactBytesText(report::defaultRuntimeBytes(*compilation)));
    m_allowance->setToolTip(plainToolTip(
        document.isPte() ? "What ExecuTorch needs beyond the scratch and the planned memory, such as 4K. The file does "
                           "not record it."
                         : "What the tensor arena has beyond the plan, for TFLite Micro and its kernels. "
                           "Weir works it out from the model, unless you type a size such as 4K."));
    m_separateIo->setToolTip(plainToolTip(
        document.isTosa() || document.isPte()
            ? "Keep inputs and outputs out of the scratch. This implies COP2, and is for ExecuTorch under Linux."
            : "Keep inputs and outputs out of the arena. This implies COP2, and TFLite Micro cannot run it."));
    if (!m_allowance->isModified()) {
        m_allowance->setText(settings.runtimeAllowance ? qString(spellByteSize(*settings.runtimeAllowance)) : "");
        m_error->hide();
    }
}

} // namespace weir::ui
