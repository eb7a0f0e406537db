#include "ui/widgets/sorting.h"

#include <QAbstractItemView>
#include <QHeaderView>

namespace weir::ui {

BlanksLastSorter::BlanksLastSorter(QAbstractItemModel& source)
{
    setSourceModel(&source);
    setSortRole(keyRole);
}

bool BlanksLastSorter::lessThan(const QModelIndex& left, const QModelIndex& right) const
{
    const auto groupOf = [](const QModelIndex& index) {
        return index.siblingAtColumn(0).data(staysFirstRole).toBool() ? 0 : index.data(keyRole).isValid() ? 1 : 2;
    };
    const std::pair first(groupOf(left), left.row());
    const std::pair second(groupOf(right), right.row());
    if (first.first == 1 && second.first == 1) {
        const bool isLess = QSortFilterProxyModel::lessThan(left, right);
        if (isLess || QSortFilterProxyModel::lessThan(right, left)) {
            return isLess;
        }
    }
    return sortOrder() == Qt::AscendingOrder ? first < second : second < first;
}

void scrollToTopOnSort(QAbstractItemView& view, QHeaderView& header)
{
    QObject::connect(&header, &QHeaderView::sectionClicked, &view, &QAbstractItemView::scrollToTop);
}

} // namespace weir::ui
