#include "ui/views/compare/changes_table.h"

#include "report/comparison.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QHeaderView>
#include <QScrollBar>
#include <QStyledItemDelegate>

namespace weir::ui {
namespace {

enum ChangeColumn { LabelColumn, BeforeColumn, AfterColumn, DifferenceColumn, RemarkColumn };

/// The table is rebuilt on each move of the limit. `weirc compare --json` lists them all.
constexpr std::size_t mostLayers = 200;

/// A name is told by both its ends, but a remark by its start.
class EndEliding : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override
    {
        QStyledItemDelegate::initStyleOption(option, index);
        option->textElideMode = Qt::ElideRight;
    }
};

void colourDifference(QTreeWidgetItem& item, double difference)
{
    item.setForeground(DifferenceColumn, difference > 0   ? colours().error
                                         : difference < 0 ? colours().rolling
                                                          : colours().mutedText);
}

} // namespace

ChangesTable::ChangesTable(Workspace& workspace)
{
    setObjectName("changes");
    setAccessibleName("Differences");
    setColumnCount(RemarkColumn + 1);
    setRootIsDecorated(false);
    setUniformRowHeights(true);
    setFrameShape(QFrame::NoFrame);
    setTextElideMode(Qt::ElideMiddle);
    setItemDelegateForColumn(RemarkColumn, new EndEliding(this));
    header()->setDefaultSectionSize(fontMetrics().horizontalAdvance("Performance") + 18);
    setColumnWidth(DifferenceColumn, fontMetrics().horizontalAdvance("-10,000,000") + 8);
    setColumnWidth(RemarkColumn, 56);
    connect(this, &QTreeWidget::currentItemChanged, this, [&workspace](const QTreeWidgetItem* item) {
        const QVariant layer = item ? item->data(LabelColumn, Qt::UserRole) : QVariant();
        const SharedCompilation& shown = workspace.document().compilation();
        if (layer.isValid() && shown && shown->analysis.layers.has(LayerId{layer.toInt()})) {
            workspace.selection().select(LayerId{layer.toInt()});
        }
    });
}

void ChangesTable::resizeEvent(QResizeEvent* event)
{
    QTreeWidget::resizeEvent(event);
    const int forWords =
        viewport()->width() - columnWidth(BeforeColumn) - columnWidth(AfterColumn) - columnWidth(DifferenceColumn);
    setColumnWidth(LabelColumn, std::clamp(forWords * 45 / 100, 125, 260));
}

QTreeWidgetItem* ChangesTable::addRow(const QStringList& cells)
{
    auto* item = new QTreeWidgetItem(this, cells);
    for (int column = 0; column < cells.size(); ++column) {
        item->setToolTip(column, cells[column].isEmpty() ? "" : plainToolTip(cells[column]));
        if (column != LabelColumn && column != RemarkColumn) {
            item->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
        }
    }
    item->setForeground(RemarkColumn, colours().mutedText);
    return item;
}

void ChangesTable::addHeading(const QString& text)
{
    QTreeWidgetItem* item = addRow({text});
    item->setFirstColumnSpanned(true);
    item->setFont(LabelColumn, boldFont());
    item->setBackground(LabelColumn, colours().panel);
}

/// Rows have one height, so a long text takes several.
void ChangesTable::addCaveat(const QString& text)
{
    QStringList lines = {QString()};
    for (const QString& word : text.split(' ')) {
        if (fontMetrics().horizontalAdvance(lines.back() + word) > viewport()->width() - 30) {
            lines << QString();
        }
        lines.back() += word + ' ';
    }
    for (const QString& line : lines) {
        QTreeWidgetItem* item = addRow({line});
        item->setFirstColumnSpanned(true);
        item->setForeground(LabelColumn, colours().mutedText);
    }
}

void ChangesTable::addTotals(const report::Comparison& comparison)
{
    for (const report::TotalChange& total : comparison.totals) {
        const double difference = total.after - total.before;
        QTreeWidgetItem* item =
            addRow({qString(total.label), qString(report::formatValue(total.before, total.unit)),
                    qString(report::formatValue(total.after, total.unit)),
                    qString(report::formatDifference(difference, total.unit)), qString(report::formatRatio(total))});
        if (total.unit == report::Unit::Size) {
            item->setToolTip(BeforeColumn, exactBytesText(static_cast<Bytes>(total.before)));
            item->setToolTip(AfterColumn, exactBytesText(static_cast<Bytes>(total.after)));
        }
        if (total.unit != report::Unit::Count || difference == 0) {
            colourDifference(*item, difference);
        }
    }
}

void ChangesTable::addLayers(const report::Comparison& comparison, const Compilation& before, const Compilation& after)
{
    if (comparison.layers.empty()) {
        return;
    }
    addHeading("Layers, in cycles, by size of change");
    const auto cyclesOf = [](const Compilation& side, LayerId layer) {
        return exists(layer) ? countText(side.analysis.layers[layer].cycles) : "";
    };
    for (std::size_t i = 0; i < std::min(comparison.layers.size(), mostLayers); ++i) {
        const report::LayerChange& change = comparison.layers[i];
        QStringList remarks;
        if (change.liveBytes != 0) {
            remarks << qString(report::formatDifference(static_cast<double>(change.liveBytes), report::Unit::Size)) +
                           " live";
        }
        if (!change.remark.empty()) {
            remarks << qString(change.remark);
        }
        QTreeWidgetItem* item =
            addRow({qString(report::labelOf(change, before, after)), cyclesOf(before, change.layerBefore),
                    cyclesOf(after, change.layer),
                    qString(report::formatDifference(change.cycles, report::Unit::Count)), remarks.join("; ")});
        item->setData(LabelColumn, Qt::UserRole, indexOf(change.layer));
        colourDifference(*item, std::round(change.cycles));
    }
}

void ChangesTable::setSides(const std::array<NamedCompilation, 2>& sides)
{
    const QSignalBlocker blocker(this);
    const int scrolled = verticalScrollBar()->value();
    clear();
    const int room = columnWidth(BeforeColumn) - 10;
    setHeaderLabels({"", fontMetrics().elidedText(sides[0].name, Qt::ElideRight, room), sides[1].name, "Change", ""});
    for (const int column : {BeforeColumn, AfterColumn, DifferenceColumn}) {
        headerItem()->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
    }
    headerItem()->setToolTip(BeforeColumn, plainToolTip(sides[0].name));
    if (!sides[0].compilation || !sides[1].compilation) {
        return;
    }
    report::Comparison comparison = report::compare(*sides[0].compilation, *sides[1].compilation);
    // The columns' titles say this already.
    std::erase_if(comparison.settings,
                  [&](const report::SettingChange& setting) { return qString(setting.before) == sides[0].name; });
    addTotals(comparison);
    for (const std::string& caveat : comparison.caveats) {
        addCaveat(qString(caveat));
    }
    if (!comparison.settings.empty()) {
        addHeading("Settings that differ");
    }
    for (const report::SettingChange& setting : comparison.settings) {
        addRow({qString(setting.label), qString(setting.before), qString(setting.after)});
    }
    addLayers(comparison, *sides[0].compilation, *sides[1].compilation);
    doItemsLayout();
    verticalScrollBar()->setValue(scrolled);
}

} // namespace weir::ui
