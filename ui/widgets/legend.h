#pragma once

#include <QWidget>

#include <functional>

namespace weir::ui {

/// A row of swatches with their meanings. Short of room, it takes two lines, and leaves the rest to its tooltip.
class Legend : public QWidget {
public:
    struct Entry {
        QString label;
        std::function<void(QPainter& painter, const QRect& swatch)> paint;
    };

    void setEntries(std::vector<Entry> entries);
    [[nodiscard]] QSize sizeHint() const override;
    [[nodiscard]] QSize minimumSizeHint() const override { return {0, sizeHint().height()}; }

    /// On one line, for a saved picture.
    void paintWhole(QPainter& painter, QPoint topLeft) const;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void paintLines(QPainter& painter, const QRect& area, int lines) const;

    std::vector<Entry> m_entries;
};

} // namespace weir::ui
