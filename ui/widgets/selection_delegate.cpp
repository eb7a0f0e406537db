#include "ui/widgets/selection_delegate.h"

#include "ui/theme/theme.h"

#include <QAbstractItemView>
#include <QAction>
#include <QKeyEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>

namespace weir::ui {

SelectionDelegate::SelectionDelegate(QAbstractItemView* view, Workspace& workspace, SubjectOf subjectOf, Covers covers)
    : QStyledItemDelegate(view), m_view(view), m_workspace(workspace), m_subjectOf(std::move(subjectOf)),
      m_covers(std::move(covers))
{
    view->setItemDelegate(this);
    view->setSelectionMode(QAbstractItemView::NoSelection);
    view->setFrameShape(QFrame::NoFrame);
    view->setTabKeyNavigation(false);
    view->setTextElideMode(Qt::ElideMiddle);
    view->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    view->setMouseTracking(true);
    view->setContextMenuPolicy(Qt::CustomContextMenu);
    view->installEventFilter(this);
    view->viewport()->installEventFilter(this);

    connect(view, &QAbstractItemView::pressed, this, &SelectionDelegate::selectRow);
    connect(view, &QWidget::customContextMenuRequested, this, [this](QPoint place) {
        if (const QModelIndex index = m_view->indexAt(place); index.isValid()) {
            m_workspace.showMenu(m_view, m_subjectOf(index), m_view->viewport()->mapToGlobal(place), m_copy);
        }
    });
    for (const auto signal : {&Selection::selectedChanged, &Selection::hoveredChanged}) {
        connect(&workspace.selection(), signal, view->viewport(), qOverload<>(&QWidget::update));
    }
}

void SelectionDelegate::selectRow(const QModelIndex& index)
{
    if (index.isValid() && m_subjectOf(index).index() != 0) {
        const QScopedValueRollback guard(m_isSelecting, true);
        m_workspace.selection().select(m_subjectOf(index));
    }
}

void SelectionDelegate::reveal(const QModelIndex& index)
{
    if (index.isValid() && !m_isSelecting) {
        const int sideways = m_view->horizontalScrollBar()->value();
        if (!m_view->viewport()->rect().contains(QPoint(1, m_view->visualRect(index).center().y()))) {
            m_view->scrollTo(index, QAbstractItemView::PositionAtCenter);
        }
        m_view->selectionModel()->setCurrentIndex(index, QItemSelectionModel::NoUpdate);
        m_view->horizontalScrollBar()->setValue(sideways);
    }
}

void SelectionDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    const Selection& selection = m_workspace.selection();
    if (m_covers(selection.selected(), index)) {
        painter->fillRect(option.rect, colours().highlight);
    } else if (m_covers(selection.hovered(), index)) {
        painter->fillRect(option.rect, tint(colours().highlight, 0.45));
    }
    if (const double share = index.data(barRole).toDouble(); share > 0) {
        QRectF bar = option.rect.adjusted(3, 3, -3, -3);
        bar.setWidth(std::max(1.0, bar.width() * share));
        painter->fillRect(bar, tint(colours().featureMap, 0.42));
    }
    QStyleOptionViewItem plain = option;
    plain.state &= ~(QStyle::State_MouseOver | QStyle::State_HasFocus);
    if ((index.data(Qt::TextAlignmentRole).toInt() & Qt::AlignRight) != 0) {
        plain.rect.adjust(0, 0, -numberMargin, 0);
    }
    QStyledItemDelegate::paint(painter, plain, index);
}

bool SelectionDelegate::eventFilter(QObject* watched, QEvent* event)
{
    if (watched == m_view && event->type() == QEvent::KeyPress) {
        if (m_copy != nullptr && static_cast<QKeyEvent*>(event)->matches(QKeySequence::Copy)) {
            m_copy->trigger();
            return true;
        }
        // Views also move their current row on gaining the focus, which must not change the selection.
        const int before = m_view->currentIndex().row();
        watched->event(event);
        if (m_view->currentIndex().row() != before || static_cast<QKeyEvent*>(event)->key() == Qt::Key_Return) {
            selectRow(m_view->currentIndex());
        }
        return true;
    }
    // The type comes first, because events still arrive when the view is half destroyed.
    if (event->type() == QEvent::MouseMove && watched == m_view->viewport()) {
        const QModelIndex index = m_view->indexAt(static_cast<QMouseEvent*>(event)->pos());
        m_workspace.selection().hover(index.isValid() ? m_subjectOf(index) : Subject());
    } else if (event->type() == QEvent::Leave) {
        m_workspace.selection().hover({});
    }
    return false;
}

} // namespace weir::ui
