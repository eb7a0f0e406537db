#include "ui/views/timeline/strips.h"

#include <algorithm>
#include <deque>

namespace weir::ui {

std::vector<QRect> layFlat(std::span<const QRect> strips)
{
    std::vector<QRect> flat;
    std::deque<QRect> open; // From top to bottom, they cover the last strip. Their right edges are not yet known.
    int right = 0;
    const auto close = [&](const QRect& band, int top, int bottom) {
        flat.emplace_back(QPoint(band.left(), top), QPoint(right, bottom));
    };
    const auto closeAll = [&] {
        for (; !open.empty(); open.pop_back()) {
            close(open.back(), open.back().top(), open.back().bottom());
        }
    };
    for (const QRect& strip : strips) {
        if (open.empty() || strip.left() != right + 1 || strip.bottom() < open.front().top() ||
            strip.top() > open.back().bottom()) {
            closeAll();
            open.push_back(strip);
        }
        for (; open.front().bottom() < strip.top(); open.pop_front()) {
            close(open.front(), open.front().top(), open.front().bottom());
        }
        for (; open.back().top() > strip.bottom(); open.pop_back()) {
            close(open.back(), open.back().top(), open.back().bottom());
        }
        if (QRect& first = open.front(); first.top() < strip.top()) {
            close(first, first.top(), strip.top() - 1);
            first.setTop(strip.top());
        } else if (first.top() > strip.top()) {
            open.emplace_front(strip.topLeft(), QPoint(strip.right(), first.top() - 1));
        }
        if (QRect& last = open.back(); last.bottom() > strip.bottom()) {
            close(last, strip.bottom() + 1, last.bottom());
            last.setBottom(strip.bottom());
        } else if (last.bottom() < strip.bottom()) {
            open.emplace_back(QPoint(strip.left(), last.bottom() + 1), strip.bottomRight());
        }
        right = strip.right();
    }
    closeAll();
    return flat;
}

std::vector<QRect> edgesOf(std::span<const QRect> strips, const QRect& box)
{
    std::vector<QRect> edges;
    for (const bool atTop : {true, false}) {
        for (const QRect& strip : strips) {
            if (strip.height() <= 3) {
                continue;
            }
            const QRect line(strip.left(), atTop ? strip.top() : strip.bottom(), strip.width(), 1);
            if (!edges.empty() && edges.back().bottomRight() + QPoint(1, 0) == line.topLeft()) {
                edges.back().setRight(line.right());
            } else {
                edges.push_back(line);
            }
        }
    }
    for (const QRect& strip : strips) {
        if (strip.height() > 3 && strip.left() <= box.left()) {
            edges.emplace_back(strip.topLeft(), strip.bottomLeft());
        }
        if (strip.height() > 3 && strip.right() >= box.right()) {
            edges.emplace_back(strip.topRight(), strip.bottomRight());
        }
    }
    return edges;
}

QRect roomAmong(std::span<const QRect> strips, int width)
{
    QRect best;
    const std::size_t stride = strips.size() / 24 + 1;
    for (std::size_t first = 0; first < strips.size(); first += stride) {
        QRect room = strips[first];
        for (std::size_t i = first + 1;
             i < strips.size() && room.width() < width && strips[i].left() <= room.right() + 1; ++i) {
            const QRect& next = strips[i];
            if (next.left() == room.right() + 1 && next.top() < room.bottom() && next.bottom() > room.top()) {
                room.setCoords(room.left(), std::max(room.top(), next.top()), next.right(),
                               std::min(room.bottom(), next.bottom()));
            }
        }
        if (room.width() >= width && room.height() > best.height()) {
            best = room;
        }
    }
    return best;
}

} // namespace weir::ui
