#include "ui/views/timeline/track_layout.h"

#include <algorithm>

namespace weir::ui {

void TrackLayout::arrange(const std::vector<Wish>& wishes, int room, int foldedHeight)
{
    std::vector<Wish> granted = wishes;
    int stretches = 0;
    for (Wish& wish : granted) {
        if (m_folded.contains(wish.title)) {
            wish = {wish.title, foldedHeight};
        } else if (const auto chosen = m_heights.find(wish.title); chosen != m_heights.end()) {
            wish = {wish.title, chosen->second};
        }
        room -= wish.least;
        stretches += wish.stretch;
    }
    m_rows.clear();
    for (const Wish& wish : granted) {
        const int extra = wish.stretch > 0 ? std::max(0, room) * wish.stretch / stretches : 0;
        room -= extra;
        stretches -= wish.stretch;
        m_rows.push_back({wish.title, {height(), height() + wish.least + extra}, m_folded.contains(wish.title)});
    }
}

int TrackLayout::rowAt(int y) const
{
    const auto row = std::ranges::find_if(m_rows, [y](const Row& one) { return one.pixels.contains(y); });
    return row != m_rows.end() ? static_cast<int>(row - m_rows.begin()) : -1;
}

int TrackLayout::borderAt(int y) const
{
    const auto row = std::ranges::find_if(m_rows, [y](const Row& one) {
        return !one.isFolded && Range{one.pixels.end - 3, one.pixels.end + 2}.contains(y);
    });
    return row != m_rows.end() ? static_cast<int>(row - m_rows.begin()) : -1;
}

void TrackLayout::toggleFold(const QString& title)
{
    if (m_folded.erase(title) == 0) {
        m_folded.insert(title);
    }
}

void TrackLayout::moveBorder(int row, int y)
{
    constexpr int lowest = 16;
    constexpr int highest = 2000;
    if (row >= std::ssize(m_rows)) {
        return;
    }
    // Those above must keep still, or the border would leave the pointer.
    for (int above = 0; above < row; ++above) {
        if (!m_rows[above].isFolded) {
            m_heights[m_rows[above].title] = m_rows[above].pixels.size();
        }
    }
    m_heights[m_rows[row].title] = std::clamp(y - m_rows[row].pixels.begin, lowest, highest);
}

void TrackLayout::reset()
{
    m_folded.clear();
    m_heights.clear();
}

} // namespace weir::ui
