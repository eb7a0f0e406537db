#pragma once

#include "report/problems.h"

#include <QStandardItem>

namespace weir::ui {

/// The columns of the tree of problems, and the roles of its first.
struct ProblemColumns {
    enum Column { Title, Count, Time, Memory, ColumnCount };

    static constexpr int layerRole = Qt::UserRole + 3;    ///< The index of a case's layer.
    static constexpr int identityRole = Qt::UserRole + 4; ///< The same for a problem after a recompile.
};

/// A problem's row. Under it are its rule, its remedy and its cases, the costliest first.
[[nodiscard]] QList<QStandardItem*> rowOf(const report::Problem& problem, const Compilation& compilation);

} // namespace weir::ui
