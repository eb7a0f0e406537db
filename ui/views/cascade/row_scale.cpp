#include "ui/views/cascade/row_scale.h"

#include <algorithm>

namespace weir::ui {

RowScale::RowScale(int rows, Range pixels, int wanted, int focus) : m_rows(std::max(1, rows)), m_pixels(pixels)
{
    constexpr int fewestRows = 12;
    constexpr int leastHeight = 3;
    constexpr int mostHeight = 10;
    const int room = pixels.size() * 2 / 3;
    if (std::int64_t{m_rows} * thinnestRow <= pixels.size() || room < leastHeight) {
        return;
    }
    const int count = std::min(std::max(wanted, fewestRows), room / leastHeight);
    m_magnifiedRow = std::min(room / count, mostHeight);
    const int first = std::clamp(focus - count / 2, 0, m_rows - count);
    m_window = {first, first + count};
}

int RowScale::yOf(int row) const
{
    row = std::clamp(row, 0, m_rows);
    const int magnified = std::clamp(row - m_window.begin, 0, m_window.size());
    const std::int64_t rest = m_pixels.size() - m_window.size() * m_magnifiedRow;
    return m_pixels.begin + magnified * m_magnifiedRow +
           static_cast<int>((row - magnified) * rest / (m_rows - m_window.size()));
}

} // namespace weir::ui
