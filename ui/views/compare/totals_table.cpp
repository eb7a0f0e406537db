#include "ui/views/compare/totals_table.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QHeaderView>
#include <QScrollBar>

namespace weir::ui {
namespace {

enum TotalsColumn { FigureColumn, FirstColumn, SecondColumn, DifferenceColumn, RatioColumn, TotalsColumnCount };

} // namespace

QColor colourOfChange(double difference)
{
    return difference > 0 ? colours().error : difference < 0 ? colours().rolling : colours().mutedText;
}

TotalsTable::TotalsTable()
{
    setObjectName("totals");
    setAccessibleName("Totals of both sides");
    setColumnCount(TotalsColumnCount);
    setRootIsDecorated(false);
    setUniformRowHeights(true);
    setFrameShape(QFrame::NoFrame);
    setTextElideMode(Qt::ElideMiddle);
    setSelectionMode(NoSelection);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    const auto widthOf = [this](const QString& text) { return fontMetrics().horizontalAdvance(text) + 14; };
    header()->setStretchLastSection(false);
    header()->setSectionResizeMode(FigureColumn, QHeaderView::Stretch);
    setColumnWidth(FirstColumn, widthOf("Performance"));
    setColumnWidth(SecondColumn, widthOf("Performance"));
    setColumnWidth(DifferenceColumn, widthOf("+10,000,000"));
    setColumnWidth(RatioColumn, widthOf("+100.0%"));
    setMinimumWidth(header()->length() - columnWidth(FigureColumn) + widthOf("Constants + commands") + 12);
}

QTreeWidgetItem* TotalsTable::addRow(const QStringList& cells)
{
    auto* item = new QTreeWidgetItem(this, cells);
    item->setSizeHint(FigureColumn, {0, fontMetrics().height() + 4});
    for (int column = FirstColumn; column < cells.size(); ++column) {
        item->setToolTip(column, cells[column].isEmpty() ? "" : plainToolTip(cells[column]));
        item->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
    }
    return item;
}

void TotalsTable::setComparison(const Sides& sides, const report::Comparison& comparison)
{
    const int scrolled = verticalScrollBar()->value();
    clear();
    // A file's name would not fit, and stands beside its timeline.
    const bool fits = fontMetrics().horizontalAdvance(sides[0].name) < columnWidth(FirstColumn) - 10;
    setHeaderLabels({"Totals", fits ? sides[0].name : "Baseline", sides[1].name, "Change", ""});
    for (const int column : {FirstColumn, SecondColumn, DifferenceColumn}) {
        headerItem()->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
    }
    for (const report::TotalChange& total : comparison.totals) {
        const double difference = total.after - total.before;
        const QString ratio = qString(report::formatRatio(total));
        QTreeWidgetItem* item = addRow({qString(total.label), qString(report::formatValue(total.before, total.unit)),
                                        qString(report::formatValue(total.after, total.unit)),
                                        qString(report::formatDifference(difference, total.unit)), ratio});
        if (total.unit == report::Unit::Size) {
            item->setToolTip(FirstColumn, exactBytesText(static_cast<Bytes>(total.before)));
            item->setToolTip(SecondColumn, exactBytesText(static_cast<Bytes>(total.after)));
        }
        for (const int column : {DifferenceColumn, RatioColumn}) {
            item->setForeground(column, colourOfChange(ratio.isEmpty() ? 0 : difference));
        }
    }
    for (const report::SettingChange& setting : comparison.settings) {
        // The columns' titles may say it already.
        if (qString(setting.before) != sides[0].name) {
            QTreeWidgetItem* item = addRow({qString(setting.label), qString(setting.before), qString(setting.after)});
            item->setIcon(FigureColumn, themedIcon("sliders", &Colours::weights));
            item->setToolTip(FigureColumn, "A setting that differs");
        }
    }
    doItemsLayout();
    verticalScrollBar()->setValue(scrolled);
}

} // namespace weir::ui
