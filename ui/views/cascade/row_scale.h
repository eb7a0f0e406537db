#pragma once

#include "base/geometry.h"

namespace weir::ui {

/// Where a tensor's rows lie in a band of pixels. If they would be too thin to see, a window of them is magnified, and
/// the rest give way.
class RowScale {
public:
    static constexpr int thinnestRow = 2;

    RowScale() = default;

    /// The window would hold `wanted` rows, and is centred on `focus`.
    RowScale(int rows, Range pixels, int wanted, int focus);

    /// Of the top of a row, or for the number of rows, of the bottom of the last.
    [[nodiscard]] int yOf(int row) const;

    /// Empty if no rows are magnified.
    [[nodiscard]] Range window() const { return m_window; }

private:
    int m_rows = 1;
    Range m_pixels;
    Range m_window;
    int m_magnifiedRow = 0; ///< Its height.
};

} // namespace weir::ui
