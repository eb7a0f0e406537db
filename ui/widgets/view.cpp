#include "ui/widgets/view.h"

#include "ui/theme/theme.h"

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

void View::showEvent(QShowEvent* event)
{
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
