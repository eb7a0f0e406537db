#include "ui/views/timeline/usage_chart.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/views/timeline/strips.h"
#include "ui/widgets/painting.h"

#include <QPainter>

namespace weir::ui {

BaselineProfile::BaselineProfile(SharedCompilation other, AxisMode mode)
    : compilation(std::move(other)), axis(compilation->analysis, mode),
      profile(compilation->analysis, compilation->analysis.sram())
{
}

UsageChart::UsageChart(const Compilation& compilation, const TimeAxis& axis, const MemoryProfile& profile, int memory,
                       const BaselineProfile* baseline)
    : Track(compilation, axis), m_profile(profile), m_memory(memory), m_baseline(baseline)
{
}

std::optional<Bytes> UsageChart::limit() const
{
    return m_memory == 0 && !compilation().isInspection ? compilation().settings.effectiveLimit() : std::nullopt;
}

Bytes UsageChart::wantedTop() const
{
    const Bytes size = std::max(m_profile.memory().size, m_baseline ? m_baseline->profile.memory().size : 0);
    // A distant limit would flatten the picture, so it is only named.
    return std::max<Bytes>({size, limit() && *limit() <= size * 2 ? *limit() : 0, 16});
}

void UsageChart::paintContent(QPainter& painter)
{
    paintBands(painter);
    if (limit() && *limit() < m_profile.memory().size) {
        hatch(painter, viewport().boxOf(viewport().range, {*limit(), m_profile.memory().size}), colours().error, true);
    }
    if (m_baseline != nullptr) {
        paintBaseline(painter);
    }
    const std::vector<Level> lines = levels();
    for (const Level& level : lines) {
        painter.setPen(QPen(level.colour, 1, level.style));
        painter.drawLine(viewport().area.left(), level.y, viewport().area.right(), level.y);
    }
    paintPeaks(painter);
    labelLevels(painter, lines);
}

void UsageChart::paintBands(QPainter& painter) const
{
    const std::vector<MemoryProfile::Column> columns = m_profile.columns(axis(), viewport());
    std::vector<Bytes> below(columns.size());
    const auto stack = [&](const QColor& colour, const auto& bytesOf) {
        std::vector<QRect> strips;
        for (std::size_t i = 0; i < columns.size(); ++i) {
            const int bottom = viewport().yOf(below[i]);
            below[i] += bytesOf(m_profile.memory().live[columns[i].step]);
            if (const int top = viewport().yOf(below[i]); top < bottom) {
                strips.emplace_back(columns[i].left, top, columns[i].width, bottom - top);
            }
        }
        fillAll(painter, layFlat(strips), colour);
    };
    for (const analyse::Band band : analyse::allBands) {
        stack(colourOf(band), [band](const analyse::LiveBytes& live) { return live.neededOf(band); });
    }
    stack(prefetchColour(), [](const analyse::LiveBytes& live) { return live.prefetched; });
}

QString UsageChart::toolTipAt(QPoint point) const
{
    const int step = axis().stepAt(viewport().xAt(point.x()));
    if (step >= axis().stepCount()) {
        return {};
    }
    const analyse::LiveBytes& live = m_profile.memory().live[step];
    QString text = exactBytesText(live.total()) + " live";
    for (const analyse::Band band : analyse::allBands) {
        text +=
            live.neededOf(band) > 0 ? '\n' + qString(nameOf(band)) + ": " + bytesText(live.neededOf(band)) : QString();
    }
    return live.prefetched > 0 ? text + "\nprefetched weights: " + bytesText(live.prefetched) : text;
}

void UsageChart::paintBaseline(QPainter& painter) const
{
    Viewport stretched = viewport();
    stretched.range = {stretched.range.begin * m_baseline->stretch, stretched.range.end * m_baseline->stretch};
    // Dashes are lost in a line that jumps at every pixel, so it follows the highest of every few.
    constexpr int grain = 5;
    QPolygon line;
    for (const MemoryProfile::Column& column : m_baseline->profile.columns(m_baseline->axis, stretched)) {
        const int y = stretched.yOf(m_baseline->profile.memory().live[column.step].total());
        const int right = column.left + column.width;
        if (const auto size = line.size(); size > 0 && right - line[size - 2].x() <= grain) {
            line[size - 2].setY(std::min(y, line.last().y()));
            line.last() = {right, line[size - 2].y()};
        } else {
            line << QPoint(column.left, y) << QPoint(right, y);
        }
    }
    if (!line.isEmpty() && line.last().x() < stretched.area.right()) {
        line << QPoint(line.last().x(), stretched.yOf(0));
    }
    painter.setPen(colours().background);
    painter.drawPolyline(line);
    painter.setPen(QPen(colours().text, 1, Qt::DashLine));
    painter.drawPolyline(line);
}

/// Towards the middle, unless a label of this width would hide a lesser peak there and none on the other side.
bool UsageChart::hasMoreRoomOnLeft(int x, int width) const
{
    const QRect& area = viewport().area;
    const auto isClear = [&](int left) {
        const QRect span(left, area.top(), width, area.height());
        return area.contains(span) &&
               std::ranges::none_of(marks(), [&](const Mark& mark) { return mark.box.intersects(span); });
    };
    const bool leftIsClear = isClear(x - width);
    return leftIsClear != isClear(x) ? leftIsClear : x > area.center().x();
}

void UsageChart::paintPeaks(QPainter& painter)
{
    const std::vector<analyse::Peak>& peaks = m_profile.memory().peaks;
    const QRect& area = viewport().area;
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    for (int rank = static_cast<int>(peaks.size()) - 1; rank >= 0; --rank) {
        const QPoint tip(viewport().pixelOf(axis().xOf(peaks[rank].step + 0.5)),
                         viewport().yOf(peaks[rank].liveBytes) - 1);
        if (tip.x() < area.left() || tip.x() > area.right() + 1) {
            continue;
        }
        painter.setPen(colours().text);
        painter.setBrush(rank == 0 ? colours().text : colours().background);
        const QPolygon marker({tip, tip + QPoint(-4, -7), tip + QPoint(4, -7)});
        painter.drawPolygon(marker);
        QRect box = marker.boundingRect();
        if (rank == 0) {
            const QString label = "Peak " + bytesText(peaks[rank].liveBytes);
            const bool onLeft = hasMoreRoomOnLeft(tip.x(), painter.fontMetrics().horizontalAdvance(label) + 20);
            box |= drawChip(painter, tip + QPoint(onLeft ? -7 : 7, -1),
                            Qt::AlignBottom | (onLeft ? Qt::AlignRight : Qt::AlignLeft), area, label, colours().text,
                            colours().background);
        }
        addMark(box, PeakRef{m_memory, rank});
    }
    painter.restore();
}

std::vector<UsageChart::Level> UsageChart::levels() const
{
    std::vector<Level> levels;
    if (limit()) {
        const bool isAbove = static_cast<double>(*limit()) > viewport().topBytes;
        levels.push_back({viewport().yOf(*limit()) - 1, "Limit " + bytesText(*limit()) + (isAbove ? " ↑" : ""),
                          colours().error, Qt::DashLine});
    }
    const Bytes size = m_profile.memory().size;
    const bool isCache = m_profile.memory().region == program::cacheRegion;
    // ExecuTorch's planned memory is another.
    const char* name = isCache ? "Cache " : compilation().isForExecuTorch() ? "Scratch " : "Planned ";
    levels.push_back({viewport().yOf(size) - 1, name + bytesText(size), colours().mutedText, Qt::DotLine});
    return levels;
}

/// A label stands on its line, or on another that would cross it, as far to the right as it finds room.
void UsageChart::labelLevels(QPainter& painter, const std::vector<Level>& lines) const
{
    const QRect& area = viewport().area;
    const QFontMetrics metrics = painter.fontMetrics();
    std::vector<QRect> taken;
    for (const Mark& mark : marks()) {
        taken.push_back(mark.box);
    }
    for (const Level& level : lines) {
        QRect box(0, 0, metrics.horizontalAdvance(level.label) + 10, metrics.height() + 1);
        int floor = level.y;
        for (const Level& other : lines) {
            floor = other.y < floor && other.y >= floor - box.height() ? other.y : floor;
        }
        box.moveTopRight({area.right(), std::max(area.top(), floor - box.height())});
        const auto collides = [&box](const QRect& other) { return other.intersects(box); };
        while (box.left() > area.left() && std::any_of(taken.begin(), taken.end(), collides)) {
            box.translate(-4, 0);
        }
        taken.push_back(drawChip(painter, box.topLeft(), Qt::AlignLeft | Qt::AlignTop, area, level.label,
                                 colours().background, level.colour));
    }
}

void UsageChart::paintHighlight(QPainter& painter, const Highlight& highlight, bool isSelected) const
{
    for (const Mark& mark : marks()) {
        // The highest stands out already.
        if (mark.subject == highlight.subject() && (!isSelected || std::get<PeakRef>(mark.subject).rank > 0)) {
            drawOutline(painter, mark.box.adjusted(-2, -2, 2, 2), isSelected);
        }
    }
}

} // namespace weir::ui
