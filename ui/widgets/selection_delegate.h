#pragma once

#include "ui/state/workspace.h"

#include <QStyledItemDelegate>

class QAbstractItemView;

namespace weir::ui {

/// Ties the rows of an item view to the shared selection: moving to a row selects its subject, the mouse hovers over
/// it, a context menu is about it, and rows are highlighted by what is selected anywhere.
class SelectionDelegate : public QStyledItemDelegate {
public:
    using SubjectOf = std::function<Subject(const QModelIndex& index)>;
    using Covers = std::function<bool(const Highlight& highlight, const QModelIndex& index)>;

    /// The view must have its model.
    SelectionDelegate(QAbstractItemView* view, Workspace& workspace, SubjectOf subjectOf, Covers covers);

    /// Makes a row current and visible without selecting it.
    void reveal(const QModelIndex& index);

    /// For Ctrl+C and the context menu.
    void setCopyAction(QAction* action) { m_copy = action; }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;

    /// A role whose value, from 0 to 1, is drawn as a bar behind the text.
    static constexpr int barRole = Qt::UserRole + 1;

    /// Keeps a number, which is aligned to the right, apart from the words in the next column.
    static constexpr int numberMargin = 5;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void selectRow(const QModelIndex& index);

    QAbstractItemView* m_view;
    Workspace& m_workspace;
    SubjectOf m_subjectOf;
    Covers m_covers;
    QAction* m_copy = nullptr;
    bool m_isSelecting = false; ///< The selection is changing because of this view, which should then not scroll.
};

} // namespace weir::ui
