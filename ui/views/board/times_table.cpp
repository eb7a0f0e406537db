#include "ui/views/board/times_table.h"

#include "report/measured.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/painting.h"
#include "ui/widgets/wording.h"

#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>

namespace weir::ui {
namespace {

class RoomyDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        return {QStyledItemDelegate::sizeHint(option, index).width() + 12, option.fontMetrics.height() + 6};
    }
};

Qt::Alignment alignmentOfColumn(const report::MeasuredTable& table, int column)
{
    // Words that began at the edge would touch the numbers before them.
    return (column == 0                       ? Qt::AlignLeft
            : table.alignments[column] == 'r' ? Qt::AlignRight
                                              : Qt::AlignHCenter) |
           Qt::AlignVCenter;
}

void fillTimesRow(QTreeWidgetItem& item, const report::MeasuredTable& table, std::size_t row, bool hasFailed)
{
    for (int column = 0; column < std::ssize(table.heads); ++column) {
        item.setText(column, qString(table.rows[row][column]));
        item.setTextAlignment(column, alignmentOfColumn(table, column));
        if (table.alignments[column] == 'r') {
            item.setFont(column, numberFont());
        }
        if (hasFailed) {
            item.setForeground(column, colours().error);
        }
    }
}

} // namespace

TimesTable::TimesTable(Workspace& workspace)
{
    setObjectName("measuredTimes");
    setAccessibleName("Measured and estimated times");
    setFrameShape(NoFrame);
    setItemDelegate(new RoomyDelegate(this));
    setUniformRowHeights(true);
    setIndentation(10);
    setRootIsDecorated(false);
    setItemsExpandable(false);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    header()->setStretchLastSection(false);
    header()->setSectionsMovable(false);
    const auto select = [this, &workspace](const QTreeWidgetItem* item) {
        const auto found = m_subjects.find(item);
        if (found != m_subjects.end()) {
            workspace.selection().select(found->second);
        }
        return found != m_subjects.end();
    };
    connect(this, &QTreeWidget::itemClicked, this, select);
    connect(this, &QTreeWidget::itemActivated, this, [select, &workspace](const QTreeWidgetItem* item) {
        if (select(item)) {
            workspace.revealView("timeline");
        }
    });
}

void TimesTable::setMeasurement(const board::Measurement* measurement, const QString& placeholder)
{
    m_subjects.clear();
    clear();
    m_placeholder = placeholder;
    const auto tables = measurement != nullptr ? report::timeTables(*measurement) : report::timeTables({});
    setColumnCount(static_cast<int>(tables.front().heads.size()));
    for (int column = 0; column < columnCount(); ++column) {
        headerItem()->setText(column, qString(tables.front().heads[column]));
        headerItem()->setTextAlignment(column, alignmentOfColumn(tables.front(), column));
        header()->setSectionResizeMode(column, column == 0 ? QHeaderView::Stretch : QHeaderView::ResizeToContents);
    }
    for (std::size_t index = 0; measurement != nullptr && index < tables.size(); ++index) {
        const report::MeasuredTable& table = tables.at(index);
        const auto& all = *std::array{&measurement->regions, &measurement->parts, &measurement->transfers}.at(index);
        if (all.empty()) {
            continue;
        }
        auto* group = new QTreeWidgetItem(this, {qString(table.title)});
        group->setFont(0, boldFont());
        group->setFlags(Qt::ItemIsEnabled);
        for (std::size_t row = 0; row < all.size(); ++row) {
            auto* item = new QTreeWidgetItem(group);
            fillTimesRow(*item, table, row, board::isFailure(all[row].result));
            item->setToolTip(0, plainToolTip(measuredWorkText(*measurement, all[row])));
            if (!all[row].steps.empty()) {
                m_subjects[item] = &all == &measurement->regions ? Subject(all[row].steps) : subjectOfWork(all[row]);
            }
        }
    }
    expandAll();
    setHeaderHidden(topLevelItemCount() == 0);
    viewport()->update();
}

void TimesTable::paintEvent(QPaintEvent* event)
{
    QTreeWidget::paintEvent(event);
    if (topLevelItemCount() == 0) {
        QPainter painter(viewport());
        drawPlaceholder(painter, viewport()->rect(), m_placeholder);
    }
}

} // namespace weir::ui
