#pragma once

#include <QSortFilterProxyModel>

class QAbstractItemView;
class QHeaderView;

namespace weir::ui {

/// Sorts by `keyRole`. Rows without a key come last in either order, and keep the model's order among themselves.
class BlanksLastSorter : public QSortFilterProxyModel {
public:
    static constexpr int keyRole = Qt::UserRole;

    /// True in the first column of a row that stays above its siblings.
    static constexpr int staysFirstRole = Qt::UserRole + 2;

    explicit BlanksLastSorter(QAbstractItemModel& source);

protected:
    [[nodiscard]] bool lessThan(const QModelIndex& left, const QModelIndex& right) const override;
};

/// Goes to the top whenever the user sorts. A column of costs should answer Qt::InitialSortOrderRole with descending.
void scrollToTopOnSort(QAbstractItemView& view, QHeaderView& header);

} // namespace weir::ui
