#include "ui/window/progress_overlay.h"

#include "ui/state/document.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QEvent>
#include <QFrame>
#include <QGridLayout>
#include <QLabel>
#include <QPainter>
#include <QProgressBar>
#include <QPushButton>

namespace weir::ui {

ProgressOverlay::ProgressOverlay(Document& document, QWidget* covered)
    : QWidget(covered), m_document(document), m_phase(plainLabel()), m_bar(new QProgressBar)
{
    // The card is a sibling, since a child would let clicks through as the veil does.
    setAttribute(Qt::WA_TransparentForMouseEvents);
    auto* card = new QFrame(covered);
    card->setObjectName("progress");
    card->setFrameShape(QFrame::StyledPanel);
    card->setBackgroundRole(QPalette::Window);
    card->setAutoFillBackground(true);
    card->setFixedWidth(400);
    m_card = card;

    m_bar->setTextVisible(false);
    m_bar->setFixedHeight(6);
    m_bar->setAccessibleName("Progress");
    auto* cancel = new QPushButton("Cancel");
    connect(cancel, &QPushButton::clicked, &document, &Document::cancel);
    auto* grid = new QGridLayout(card);
    grid->setHorizontalSpacing(14);
    grid->addWidget(m_phase, 0, 0);
    grid->addWidget(m_bar, 1, 0);
    grid->addWidget(cancel, 0, 1, 2, 1);
    grid->setColumnStretch(0, 1);

    covered->installEventFilter(this);
    connect(&document, &Document::statusChanged, this, &ProgressOverlay::showProgress);
    showProgress();
}

void ProgressOverlay::showProgress()
{
    const Job& job = m_document.job();
    setVisible(m_document.compilation() && (job.isSlow() || (m_document.isStale() && !job.isRunning())));
    m_card->setVisible(job.isSlow());
    if (job.isSlow()) {
        QString phase = job.phase().isEmpty() ? "Compiling" : job.phase();
        phase[0] = phase[0].toUpper();
        m_phase->setText((m_document.compilation() ? "Out of date. " : "") + phase + "…");
        m_bar->setRange(0, job.fraction() > 0 ? 100 : 0);
        m_bar->setValue(static_cast<int>(job.fraction() * 100));
    }
    setGeometry(parentWidget()->rect());
    m_card->adjustSize();
    m_card->move((width() - m_card->width()) / 2, (height() - m_card->height()) / 3);
    raise();
    m_card->raise();
}

bool ProgressOverlay::eventFilter(QObject* /*watched*/, QEvent* event)
{
    if (event->type() == QEvent::Resize) {
        showProgress();
    }
    return false;
}

void ProgressOverlay::paintEvent(QPaintEvent* /*event*/)
{
    QColor veil = colours().background;
    veil.setAlphaF(0.55F);
    QPainter(this).fillRect(rect(), veil);
}

} // namespace weir::ui
