#include "ui/views/board/board_card.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

namespace weir::ui {

BoardCard::BoardCard(Workspace& workspace, const BoardView& page)
    : View(workspace), m_icon(new QLabel), m_text(plainLabel()), m_details(new QPushButton("Details"))
{
    m_text->setObjectName("boardSummary");
    m_text->setWordWrap(true);
    m_text->setAlignment(Qt::AlignTop);
    // A label that wraps would make the page's height depend on its width.
    m_text->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    m_text->setFixedHeight(3 * fontMetrics().lineSpacing() + 2);
    m_details->setObjectName("boardDetails");
    connect(m_details, &QPushButton::clicked, this,
            [&workspace, name = page.objectName()] { workspace.revealView(name); });

    auto* summary = new QWidget;
    auto* row = new QHBoxLayout(summary);
    row->setContentsMargins(9, 4, 8, 2);
    row->addWidget(m_icon, 0, Qt::AlignTop);
    row->addWidget(m_text, 1);
    row->addWidget(m_details, 0, Qt::AlignTop);
    QBoxLayout* controls = layOutView(*this, summary);
    controls->addWidget(pushButtonFor(page.writeAction(), "deployBoardTest", "Write the test…"));
    controls->addWidget(pushButtonFor(page.openAction(), "deployBoardLog", "Open a log…"));
    controls->addStretch(1);
}

void BoardCard::showCompilation()
{
    const board::SharedMeasurement found = measurement();
    const QIcon icon = found ? iconOfVerdict(found->verdict) : themedIcon("dash-circle", &Colours::mutedText);
    m_icon->setPixmap(icon.pixmap(QSize(14, 14), devicePixelRatioF()));
    m_text->setText(found ? titleOfVerdict(found->verdict) + ". " + qString(found->headline) + '.'
                          : "Not run for this export. A small C program checks it on your board, and times it.");
    m_details->setVisible(found != nullptr);
}

} // namespace weir::ui
