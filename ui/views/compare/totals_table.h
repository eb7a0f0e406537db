#pragma once

#include "ui/views/compare/sides.h"

#include <QTreeWidget>

namespace weir::ui {

/// The totals of two compilations, and the settings in which they differ.
class TotalsTable : public QTreeWidget {
public:
    TotalsTable();

    void setComparison(const Sides& sides, const report::Comparison& comparison);

private:
    QTreeWidgetItem* addRow(const QStringList& cells);
};

/// More is bad news, and less good.
[[nodiscard]] QColor colourOfChange(double difference);

} // namespace weir::ui
