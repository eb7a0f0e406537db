#include "ui/views/cascade/diagram_widget.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/painting.h"
#include "ui/widgets/wording.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

namespace weir::ui {

DiagramWidget::DiagramWidget(Workspace& workspace) : m_workspace(workspace)
{
    setAccessibleName("Stripes and rolling buffers");
    setMouseTracking(true);
    setFocusPolicy(Qt::ClickFocus);
}

void DiagramWidget::setDiagram(std::optional<CascadeDiagram> diagram, const QString& placeholder)
{
    m_diagram = std::move(diagram);
    m_placeholder = placeholder;
    m_needed.clear();
    setMinimumWidth(m_diagram ? m_diagram->leastWidth() : 0);
    fitDiagram();
    update();
}

void DiagramWidget::fitDiagram()
{
    setMinimumHeight(m_diagram ? m_diagram->leastHeightFor(width()) : 0);
    if (m_diagram) {
        m_diagram->setSize(size());
    }
}

void DiagramWidget::showStep(int step)
{
    if (m_diagram) {
        m_diagram->setStep(step);
        update();
    }
}

CascadeDiagram::Hit DiagramWidget::hitAt(QPoint point) const
{
    return m_diagram ? m_diagram->hitAt(point) : CascadeDiagram::Hit{};
}

void DiagramWidget::hover(const CascadeDiagram::Hit& hit)
{
    m_needed.clear();
    if (hit.stripe) {
        m_needed = analyse::rowsNeeded(m_workspace.document().compilation()->analysis, m_diagram->cascade(),
                                       hit.stripe->output);
    }
    m_workspace.selection().hover(hit.subject);
    update();
}

bool DiagramWidget::event(QEvent* event)
{
    if (!m_diagram) {
        return QWidget::event(event);
    }
    if (event->type() == QEvent::Resize) {
        fitDiagram();
    } else if (event->type() == QEvent::MouseMove) {
        hover(hitAt(static_cast<QMouseEvent*>(event)->pos()));
    } else if (event->type() == QEvent::Leave) {
        hover({});
    } else if (event->type() == QEvent::MouseButtonPress &&
               static_cast<QMouseEvent*>(event)->button() == Qt::LeftButton) {
        const CascadeDiagram::Hit hit = hitAt(static_cast<QMouseEvent*>(event)->pos());
        const Subject subject = hit.subject.index() == 0 ? Subject(m_diagram->cascade()) : hit.subject;
        m_workspace.selection().select(hit.stripe ? StepRef{hit.stripe->steps.begin} : subject, !hit.stripe);
    } else if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        const CascadeDiagram::Hit hit = hitAt(help->pos());
        const QString text =
            hit.stripe ? QString() : describeSubject(*m_workspace.document().compilation(), hit.subject);
        QToolTip::showText(help->globalPos(), plainToolTip(text), this);
        return true;
    } else if (event->type() == QEvent::ContextMenu) {
        const auto* request = static_cast<QContextMenuEvent*>(event);
        const Subject subject = hitAt(request->pos()).subject;
        m_workspace.showMenu(this, std::holds_alternative<LayerId>(subject) ? subject : m_diagram->cascade(),
                             request->globalPos());
        return true;
    }
    return QWidget::event(event);
}

void DiagramWidget::paintEvent(QPaintEvent* event)
{
    QPainter painter(this);
    painter.fillRect(event->rect(), colours().background);
    if (m_diagram) {
        m_diagram->paint(painter, event->rect(), m_workspace.selection(), m_needed);
    } else {
        drawPlaceholder(painter, rect(), m_placeholder);
    }
}

} // namespace weir::ui
