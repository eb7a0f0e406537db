#include "ui/views/limit/limit_row.h"

#include "settings/names.h"
#include "settings/text.h"
#include "ui/theme/text.h"
#include "ui/views/limit/limit_slider.h"
#include "ui/widgets/card.h"
#include "ui/widgets/flat_button.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QLabel>
#include <QLineEdit>

namespace weir::ui {

LimitRow::LimitRow(Tuner& tuner)
    : m_tuner(tuner), m_title(plainLabel()), m_field(new QLineEdit), m_echo(plainLabel()),
      m_strategies(new QButtonGroup(this))
{
    m_title->setFont(boldFont());
    m_title->setFixedWidth(m_title->fontMetrics().horizontalAdvance("Scratch limit") + 6);
    m_title->setIndent(2);
    m_field->setObjectName("limitField");
    m_field->setAccessibleName("SRAM limit in bytes");
    m_field->setToolTip("Such as 400K, 2M, 0x64000 or 409600. Empty for the memory mode's own limit, or none.");
    m_field->setFixedWidth(fontMetrics().horizontalAdvance("00,000,000") + 20);
    m_field->setAlignment(Qt::AlignRight);
    m_echo->setObjectName("limitEcho");
    m_echo->setForegroundRole(QPalette::PlaceholderText);
    m_echo->setFixedWidth(fontMetrics().horizontalAdvance("= 00,000,000 bytes") + 4);

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(0, 0, 0, 0);
    row->addWidget(m_title);
    row->addWidget(new LimitSlider(tuner), 1);
    row->addWidget(m_field);
    row->addWidget(m_echo);
    addStrategies();

    connect(m_field, &QLineEdit::textEdited, this, &LimitRow::echo);
    connect(m_field, &QLineEdit::editingFinished, this, &LimitRow::applyField);
    tuner.observe(this, [this] { refresh(); });
}

void LimitRow::addStrategies()
{
    static constexpr std::array meanings = {"The smallest schedule",
                                            "The smallest schedule within 2% of the fastest that fits",
                                            "The fastest schedule that fits"};
    auto* frame = new Card;
    auto* group = new QHBoxLayout(frame);
    group->setContentsMargins(2, 2, 2, 2);
    group->setSpacing(0);
    for (const Strategy strategy : allStrategies) {
        auto* button = new FlatButton(FlatButton::Look::Segment, qString(nameOf(strategy)));
        button->setObjectName(button->text());
        button->setToolTip(meanings.at(static_cast<std::size_t>(strategy)));
        button->setCheckable(true);
        button->setMinimumWidth(fontMetrics().horizontalAdvance("Balanced") + 22);
        m_strategies->addButton(button, static_cast<int>(strategy));
        group->addWidget(button);
    }
    static_cast<QBoxLayout*>(layout())->addWidget(frame, 0, Qt::AlignVCenter);
    connect(m_strategies, &QButtonGroup::idClicked, this, [this](int id) {
        m_tuner.edit([id](Settings& settings) { settings.strategy = static_cast<Strategy>(id); });
    });
}

void LimitRow::refresh()
{
    const Settings& settings = m_tuner.settings();
    const bool canTune = m_tuner.canTune();
    setEnabled(canTune);
    const bool limitsCache = settings.target.mode() == MemoryMode::DedicatedSram;
    const bool isTosa = m_tuner.document().isTosa();
    m_title->setText(limitsCache ? "Cache limit" : isTosa ? "Scratch limit" : "Plan limit");
    m_title->setToolTip(limitsCache ? "The most SRAM that the NPU's cache may take, as Vela's --arena-cache-size"
                        : isTosa    ? "The most scratch that the delegate may take, as Vela's --arena-cache-size.\n"
                                      "ExecuTorch's planned memory comes on top."
                                    : "The most SRAM that the schedule may plan with, as Vela's --arena-cache-size.\n"
                                      "The runtime's part comes on top; the SRAM budget covers both.");
    // A compiled file does not say which it was made for.
    m_strategies->setExclusive(canTune);
    for (QAbstractButton* button : m_strategies->buttons()) {
        button->setChecked(canTune && m_strategies->id(button) == static_cast<int>(settings.strategy));
    }
    const std::optional<Bytes>& own = settings.target.arenaCacheSize;
    m_field->setPlaceholderText(own && canTune ? qString(spellByteSize(*own)) : canTune ? "no limit" : "");
    if (!m_field->isModified()) {
        m_field->setText(settings.limit && canTune ? qString(spellByteSize(*settings.limit)) : "");
        echo(m_field->text());
    }
}

void LimitRow::echo(const QString& text)
{
    if (text.trimmed().isEmpty()) {
        const Settings& settings = m_tuner.settings();
        m_echo->setText(settings.target.arenaCacheSize          ? "from the mode"
                        : settings.effectiveBudgets().sramBytes ? "the budget decides"
                                                                : "such as 256K");
        return;
    }
    const Result<Bytes> bytes = parseByteSize(text.toStdString());
    m_echo->setText(bytes ? "= " + exactBytesText(*bytes) : "not a size");
}

void LimitRow::applyField()
{
    if (!m_field->isModified()) {
        return;
    }
    m_field->setModified(false);
    const Result<Bytes> bytes = parseByteSize(m_field->text().toStdString());
    if (bytes || m_field->text().trimmed().isEmpty()) {
        m_tuner.edit([&](Settings& settings) { settings.limit = bytes ? std::optional(*bytes) : std::nullopt; });
        // So that the window's one-letter keys and Undo work again.
        m_field->clearFocus();
    } else {
        m_tuner.document().showError("The limit is unchanged: " + qString(bytes.error().message));
    }
    refresh();
}

} // namespace weir::ui
