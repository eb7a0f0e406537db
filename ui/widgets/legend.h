#pragma once

#include <QWidget>

#include <functional>

namespace weir::ui {

/// A row of swatches with their meanings. Those that do not fit are left to its tooltip.
class Legend : public QWidget {
public:
    struct Entry {
        QString label;
        std::function<void(QPainter& painter, const QRect& swatch)> paint;
    };

    void setEntries(std::vector<Entry> entries);
    [[nodiscard]] QSize sizeHint() const override;
    [[nodiscard]] QSize minimumSizeHint() const override { return {0, sizeHint().height()}; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    [[nodiscard]] int widthOf(const Entry& entry) const;

    std::vector<Entry> m_entries;
};

} // namespace weir::ui
