#include "ui/widgets/view.h"

#include "ui/theme/theme.h"

#include <QEvent>
#include <QPainter>

namespace weir::ui {

View::View(Workspace& workspace, QWidget* parent) : QWidget(parent), m_workspace(workspace)
{
    const auto renew = [this] {
        m_missedCompilation = true;
        if (isVisible()) {
            showAll();
        }
    };
    connect(&document(), &Document::compilationChanged, this, renew);
    connect(&document(), &Document::baselineChanged, this, renew);
    connect(&workspace.boardLog(), &BoardLog::changed, this, renew);
    connect(&Theme::instance(), &Theme::changed, this, renew);

    const auto whileVisible = [this](void (Selection::*signal)(), void (View::*handler)()) {
        connect(&selection(), signal, this, [this, handler] {
            if (isVisible() && !m_missedCompilation) {
                (this->*handler)();
            }
        });
    };
    whileVisible(&Selection::selectedChanged, &View::showSelection);
    whileVisible(&Selection::hoveredChanged, &View::showHover);
    whileVisible(&Selection::cursorChanged, &View::showCursor);
}

void View::paintPicture(QPainter& painter)
{
    render(&painter);
}

bool View::event(QEvent* event)
{
    // A view is resized just before it is shown again, and must not then redraw an old result with the new selection.
    if (event->type() == QEvent::Resize && m_wasShown && std::exchange(m_missedCompilation, false)) {
        showCompilation();
    }
    return QWidget::event(event);
}

void View::showEvent(QShowEvent* event)
{
    m_wasShown = true;
    QWidget::showEvent(event);
    showAll();
}

void View::showAll()
{
    if (std::exchange(m_missedCompilation, false)) {
        showCompilation();
    }
    showSelection();
    showHover();
    showCursor();
}

} // namespace weir::ui
