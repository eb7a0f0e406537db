#pragma once

#include <QWidget>

class QLabel;

namespace weir::ui {

/// What the Compare page shows while there is nothing to compare: a large button for each way to begin.
class CompareStartPage : public QWidget {
public:
    /// Each button shows its action's icon, text and status tip, and is there while the action is visible.
    explicit CompareStartPage(const QList<QAction*>& choices);

    void setHeading(const QString& text);

private:
    QLabel* m_heading;
};

} // namespace weir::ui
