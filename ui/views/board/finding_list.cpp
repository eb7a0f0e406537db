#include "ui/views/board/finding_list.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/flat_button.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>

namespace weir::ui {
namespace {

QLabel* paragraphLabel(const QString& text)
{
    QLabel* label = plainLabel(text);
    label->setWordWrap(true);
    label->setMinimumWidth(1);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return label;
}

QBoxLayout* rowOfButtons(const std::vector<FindingList::Button>& buttons, const QObject& list)
{
    auto* row = new QHBoxLayout;
    row->setContentsMargins(0, 3, 0, 0);
    row->setSpacing(6);
    for (const FindingList::Button& wanted : buttons) {
        auto* button =
            new FlatButton(wanted.isPrimary ? FlatButton::Look::Primary : FlatButton::Look::Outline, wanted.text);
        button->setObjectName(wanted.name);
        // What it does may replace the list, and the button with it.
        QObject::connect(button, &QToolButton::clicked, &list, wanted.act, Qt::QueuedConnection);
        row->addWidget(button);
    }
    row->addStretch();
    return row;
}

class FindingRow : public QWidget {
public:
    FindingRow(const FindingList::Entry& entry, bool isFirst, const QObject& list)
        : m_icon(entry.icon), m_isFirst(isFirst)
    {
        auto* column = new QVBoxLayout(this);
        column->setContentsMargins(32, margin, 10, margin);
        column->setSpacing(3);
        if (!entry.title.isEmpty()) {
            QLabel* title = paragraphLabel(entry.title);
            title->setFont(boldFont(isFirst ? 1.2 : 1));
            column->addWidget(title);
        }
        if (!entry.text.isEmpty()) {
            column->addWidget(paragraphLabel(entry.text));
        }
        if (!entry.advice.isEmpty()) {
            QLabel* advice = paragraphLabel(entry.advice);
            advice->setForegroundRole(QPalette::PlaceholderText);
            column->addWidget(advice);
        }
        if (!entry.buttons.empty()) {
            column->addLayout(rowOfButtons(entry.buttons, list));
        }
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override
    {
        QPainter painter(this);
        if (!m_isFirst) {
            painter.fillRect(10, 0, width() - 20, 1, tint(colours().border, 0.5));
        }
        m_icon.paint(&painter, QRect(10, margin + (m_isFirst ? 2 : 1), 14, 14));
    }

private:
    static constexpr int margin = 8;

    QIcon m_icon;
    bool m_isFirst;
};

} // namespace

QString titleOfVerdict(board::Verdict verdict)
{
    static constexpr std::array titles = {"Passed", "Failed", "Incomplete", "Timed only"};
    return titles.at(static_cast<std::size_t>(verdict));
}

QIcon iconOfVerdict(board::Verdict verdict)
{
    using enum board::Diagnosis::Severity;
    return verdict == board::Verdict::Passed       ? themedIcon("check-circle-fill", &Colours::rolling)
           : verdict == board::Verdict::Failed     ? iconOfSeverity(Failure)
           : verdict == board::Verdict::Incomplete ? iconOfSeverity(Warning)
                                                   : iconOfSeverity(Note);
}

QIcon iconOfSeverity(board::Diagnosis::Severity severity)
{
    using enum board::Diagnosis::Severity;
    return severity == Failure   ? themedIcon("x-circle-fill", &Colours::error)
           : severity == Warning ? themedIcon("exclamation-triangle-fill", &Colours::weights)
                                 : themedIcon("info-circle-fill", &Colours::featureMap);
}

FindingList::FindingList()
{
    setFrameShape(NoFrame);
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setBackgroundRole(QPalette::Base);
}

void FindingList::setEntries(const std::vector<Entry>& entries)
{
    auto* content = new QWidget;
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(0);
    for (const Entry& entry : entries) {
        column->addWidget(new FindingRow(entry, column->count() == 0, *this));
    }
    column->addStretch(1);
    setWidget(content);
}

} // namespace weir::ui
