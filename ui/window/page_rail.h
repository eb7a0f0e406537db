#pragma once

#include <QWidget>

namespace weir::ui {

/// The column of pages at the window's side.
class PageRail : public QWidget {
public:
    PageRail();

    /// The action is checked while its page is on show.
    void addPage(QAction* action, const QString& icon);

protected:
    void paintEvent(QPaintEvent* event) override;
};

} // namespace weir::ui
