#include "ui/views/compare/changes_table.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/views/compare/totals_table.h"
#include "ui/widgets/painting.h"

#include <QHeaderView>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QStyledItemDelegate>

namespace weir::ui {
namespace {

enum ChangeColumn {
    LayerColumn,
    TypeColumn,
    BeforeColumn,
    AfterColumn,
    TimeChangeColumn,
    BarColumn,
    LiveColumn,
    CauseColumn,
    ChangeColumnCount,
};

/// From -1 to 1: a row's change, against the largest.
constexpr int shareRole = Qt::UserRole;

/// Draws the bars, and keeps the start of a cause rather than both its ends.
class ChangeDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        QStyledItemDelegate::paint(painter, option, index);
        if (index.column() == BarColumn) {
            const QRectF area = option.rect.adjusted(10, 5, -6, -5);
            const double share = index.data(shareRole).toDouble();
            const double middle = std::round(area.center().x());
            painter->fillRect(QRectF(middle, area.top(), share * area.width() / 2, area.height()).normalized(),
                              colourOfChange(share));
            painter->fillRect(QRectF(middle, option.rect.top(), 1, option.rect.height()), colours().border);
        }
    }

    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        return {QStyledItemDelegate::sizeHint(option, index).width(), option.fontMetrics.height() + 6};
    }

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override
    {
        QStyledItemDelegate::initStyleOption(option, index);
        if (index.column() == CauseColumn) {
            option->textElideMode = Qt::ElideRight;
            option->text.prepend("   ");
        }
    }
};

} // namespace

class ChangesModel : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    [[nodiscard]] const std::vector<report::LayerChange>& rows() const { return m_rows; }

    void setComparison(const Sides& sides, const report::Comparison& comparison)
    {
        beginResetModel();
        m_titles = {sides[0].name, sides[1].name};
        m_rows = comparison.layers;
        std::ranges::copy_if(
            comparison.unchangedLayers, std::back_inserter(m_rows),
            [](const report::LayerChange& row) { return row.after.seconds() > 0 || row.after.isUntimed; });
        endResetModel();
    }

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override
    {
        return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
    }

    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override
    {
        return parent.isValid() ? 0 : ChangeColumnCount;
    }

    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override
    {
        const QStringList titles = {"Layer, by size of change",
                                    "Type",
                                    m_titles[1] == "Current" ? "Baseline" : m_titles[0],
                                    m_titles[1],
                                    "Change",
                                    "",
                                    "Live SRAM",
                                    "   Cause"};
        if (orientation != Qt::Horizontal || (role != Qt::DisplayRole && role != Qt::TextAlignmentRole)) {
            return {};
        }
        return role == Qt::DisplayRole ? titles.value(section) : alignmentOf(section);
    }

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override
    {
        const report::LayerChange& row = m_rows[index.row()];
        switch (role) {
        case Qt::DisplayRole: return textOf(row, index.column());
        case Qt::ToolTipRole: return plainToolTip(toolTipOf(row, index.column()));
        case Qt::TextAlignmentRole: return alignmentOf(index.column());
        case Qt::ForegroundRole: return inkOf(row, index.column());
        case shareRole: return timeChangeOf(row) == 0 ? 0 : row.seconds() / std::abs(m_rows.front().seconds());
        default: return {};
        }
    }

private:
    /// Nothing if it cannot be known, or is too small to show.
    static double timeChangeOf(const report::LayerChange& row)
    {
        const std::string text = report::formatTimeDifference(row);
        return text.ends_with("same") || text == "unknown" ? 0 : row.seconds();
    }

    static QVariant alignmentOf(int column)
    {
        const bool isNumber = column >= BeforeColumn && column <= LiveColumn;
        return static_cast<int>((isNumber ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter);
    }

    static QColor inkOf(const report::LayerChange& row, int column)
    {
        switch (column) {
        case LayerColumn: return row.isUnmatched ? colours().weights : colours().text;
        case TimeChangeColumn: return colourOfChange(timeChangeOf(row));
        case TypeColumn:
        case LiveColumn: return colours().mutedText;
        default: return colours().text;
        }
    }

    static QString textOf(const report::LayerChange& row, int column)
    {
        switch (column) {
        case LayerColumn: return qString(row.label);
        case TypeColumn: return qString(row.type);
        case BeforeColumn: return qString(report::formatTime(row.before));
        case AfterColumn: return qString(report::formatTime(row.after));
        case TimeChangeColumn: return qString(report::formatTimeDifference(row));
        case LiveColumn: return qString(report::formatLiveDifference(row));
        case CauseColumn: return qString(row.remark);
        default: return {};
        }
    }

    static QString toolTipOf(const report::LayerChange& row, int column)
    {
        switch (column) {
        case LayerColumn:
        case TypeColumn: return textOf(row, column);
        case LiveColumn:
            return QString("The most SRAM that is live while it runs: from %1 to %2")
                .arg(bytesText(row.before.liveBytes), bytesText(row.after.liveBytes));
        case CauseColumn: return qString(row.remark).replace("; ", "\n");
        default:
            return QString("From %1 to %2 NPU cycles%3")
                .arg(countText(row.before.cycles), countText(row.after.cycles),
                     row.before.cpuSeconds + row.after.cpuSeconds > 0
                         ? ". A time with ~ is the CPU's, and is good to a factor of two."
                         : "");
        }
    }

    std::array<QString, 2> m_titles;
    std::vector<report::LayerChange> m_rows;
};

ChangesTable::ChangesTable() : m_model(new ChangesModel(this))
{
    setObjectName("changes");
    setAccessibleName("Layers, by size of change");
    setModel(m_model);
    setItemDelegate(new ChangeDelegate(this));
    setRootIsDecorated(false);
    setUniformRowHeights(true);
    setAllColumnsShowFocus(true);
    setFrameShape(QFrame::NoFrame);
    setTextElideMode(Qt::ElideMiddle);
    const auto widthOf = [this](const QString& text) { return fontMetrics().horizontalAdvance(text) + 12; };
    setColumnWidth(LayerColumn, widthOf("#100 expanded_conv_10/depthwise"));
    setColumnWidth(TypeColumn, widthOf("DEPTHWISE_CONV_2D"));
    for (const int column : {BeforeColumn, AfterColumn, TimeChangeColumn, BarColumn, LiveColumn}) {
        setColumnWidth(column, widthOf("Performance"));
    }
}

void ChangesTable::setComparison(const Sides& sides, const report::Comparison& comparison)
{
    const int scrolled = verticalScrollBar()->value();
    m_model->setComparison(sides, comparison);
    const bool hasLayers = sides[0].compilation->hasSourceLayers() && sides[1].compilation->hasSourceLayers();
    const bool hasPte = sides[0].compilation->isPte() || sides[1].compilation->isPte();
    m_placeholder = hasLayers ? "No layer takes any time."
                    : hasPte  ? "Only the totals can be compared with a .pte."
                              : "To compare layers, Weir needs each compiled file's source model.";
    doItemsLayout();
    verticalScrollBar()->setValue(scrolled);
}

void ChangesTable::reveal(LayerId layer)
{
    const std::vector<report::LayerChange>& rows = m_model->rows();
    const auto found = exists(layer) ? std::ranges::find(rows, layer, &report::LayerChange::layer) : rows.end();
    const QScopedValueRollback isRevealing(m_isRevealing, true);
    setCurrentIndex(found == rows.end() ? QModelIndex() : m_model->index(static_cast<int>(found - rows.begin()), 0));
}

void ChangesTable::currentChanged(const QModelIndex& current, const QModelIndex& previous)
{
    QTreeView::currentChanged(current, previous);
    if (current.isValid() && !m_isRevealing) {
        const report::LayerChange& row = m_model->rows()[current.row()];
        Q_EMIT rowChosen(row.layerBefore, row.layer);
    }
}

void ChangesTable::paintEvent(QPaintEvent* event)
{
    QTreeView::paintEvent(event);
    if (m_model->rows().empty()) {
        QPainter painter(viewport());
        drawPlaceholder(painter, viewport()->rect(), m_placeholder);
    }
}

} // namespace weir::ui
