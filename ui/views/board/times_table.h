#pragma once

#include "ui/state/workspace.h"

#include <QTreeWidget>

namespace weir::ui {

/// Each region, part and transfer, with its measured time beside its estimate. A click selects a part, and a double
/// click shows it on the timeline.
class TimesTable : public QTreeWidget {
public:
    explicit TimesTable(Workspace& workspace);

    /// `measurement` is of the compilation on show. If it is null or has no work, the table says `placeholder`.
    void setMeasurement(const board::Measurement* measurement, const QString& placeholder);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::map<const QTreeWidgetItem*, Subject> m_subjects;
    QString m_placeholder;
};

} // namespace weir::ui
