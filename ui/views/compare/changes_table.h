#pragma once

#include "ui/state/subject.h"
#include "ui/views/compare/sides.h"

#include <QTreeView>

namespace weir::ui {

class ChangesModel;

/// A row for each layer that takes time on either side, by size of change, with the cause.
class ChangesTable : public QTreeView {
    Q_OBJECT

public:
    ChangesTable();

    void setComparison(const Sides& sides, const report::Comparison& comparison);

    /// Moves to the row of a layer of the second side, without selecting anything.
    void reveal(LayerId layer);

Q_SIGNALS:
    /// The layer of each side. Either may be none.
    void rowChosen(weir::analyse::LayerId before, weir::analyse::LayerId after);

protected:
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
    void paintEvent(QPaintEvent* event) override;

private:
    ChangesModel* m_model;
    QString m_placeholder;
    bool m_isRevealing = false;
};

} // namespace weir::ui
