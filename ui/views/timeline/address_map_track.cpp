#include "ui/views/timeline/address_map_track.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/views/timeline/strips.h"
#include "ui/widgets/painting.h"

#include <QPainter>

#include <unordered_map>

namespace weir::ui {
namespace {

/// Narrower allocations show only their live bytes. In a crowd, thin frames would hide those and take most of the time.
int narrowestFrameAmong(std::size_t buffers)
{
    return buffers > 100 ? 40 : 5;
}

} // namespace

void findLiveBytes(const analyse::Buffer& buffer, int step, std::vector<ByteRange>& pieces)
{
    pieces.clear();
    const auto isLive = [step](const analyse::RowLife& row) { return row.steps.contains(step); };
    const auto end = buffer.rows.end();
    for (auto row = std::find_if(buffer.rows.begin(), end, isLive); row != end; row = std::find_if(row, end, isLive)) {
        const int firstSlot = row->slot;
        int endSlot = firstSlot;
        for (; row != end && row->slot == endSlot && isLive(*row); ++row) {
            ++endSlot;
        }
        const ByteRange bytes = {buffer.bytes.begin + firstSlot * buffer.rowBytes,
                                 endSlot >= buffer.slots ? buffer.bytes.end
                                                         : buffer.bytes.begin + endSlot * buffer.rowBytes};
        if (!pieces.empty() && pieces.back().end == bytes.begin) {
            pieces.back().end = bytes.end;
        } else {
            pieces.push_back(bytes);
        }
    }
    // A full ring is one piece, wherever its oldest row lies.
    if (pieces.size() == 2 && pieces.back().end == pieces.front().begin) {
        pieces = {{pieces.back().begin, pieces.front().end}};
    }
}

AddressMapTrack::AddressMapTrack(const Compilation& compilation, const TimeAxis& axis, const MemoryProfile& profile)
    : Track(compilation, axis), m_profile(profile), m_shades(analysis().buffers.size())
{
    // Buffers that slide past each other are the ones that most need telling apart.
    std::array<int, analyse::allBands.size()> turns{};
    for (const BufferId id : analysis().buffers.ids()) {
        const analyse::Buffer& buffer = analysis().buffers[id];
        int& turn = turns[static_cast<std::size_t>(analyse::bandOf(buffer.kind))];
        for (const BufferId other : buffer.sharesWith) {
            if (other < id && analysis().buffers[other].kind == buffer.kind) {
                turn = m_shades[other] + 1;
            }
        }
        m_shades[id] = turn++;
    }
}

QRect AddressMapTrack::boxOf(BufferId id) const
{
    const analyse::Buffer& buffer = analysis().buffers[id];
    return viewport().boxOf(axis().extentOf(buffer.steps), buffer.bytes);
}

QColor AddressMapTrack::fillOf(BufferId id) const
{
    return shadeOf(colourOf(analysis().buffers[id].kind), m_shades[id]);
}

int AddressMapTrack::firstUseOf(BufferId id) const
{
    const int step = analysis().buffers[id].prefetchedUntil;
    return step > 0 ? viewport().pixelOf(axis().xOf(step)) : INT_MIN;
}

void AddressMapTrack::paintLive(QPainter& painter, const Shown& shown) const
{
    std::vector<QRect> boxes = layFlat(shown.live);
    if (const int firstUse = firstUseOf(shown.id); firstUse > shown.box.left()) {
        fillAll(painter, boxes, prefetchColour());
        std::erase_if(boxes, [firstUse](const QRect& box) { return box.right() < firstUse; });
        for (QRect& box : boxes) {
            box.setLeft(std::max(box.left(), firstUse));
        }
    }
    fillAll(painter, boxes, fillOf(shown.id));
}

void AddressMapTrack::addLive(Shown& shown, const MemoryProfile::Column& column, ByteRange bytes) const
{
    const int bottom = viewport().yOf(bytes.begin);
    const int height = std::max(1, bottom - viewport().yOf(bytes.end));
    const QRect strip(column.left, bottom - height, column.width, height);
    // A ring has at most two live pieces, so a strip can only continue one of the last two.
    for (auto last = shown.live.rbegin(); last != shown.live.rend() && last - shown.live.rbegin() < 2; ++last) {
        if (last->right() + 1 == strip.left() && last->top() == strip.top() && last->height() == height) {
            last->setRight(strip.right());
            return;
        }
    }
    shown.live.push_back(strip);
}

void AddressMapTrack::gather()
{
    m_shown.clear();
    std::unordered_map<BufferId, std::size_t> places;
    std::vector<ByteRange> pieces;
    for (const MemoryProfile::Column& column : m_profile.columns(axis(), viewport())) {
        for (const BufferId id : m_profile.buffersNear(column.step)) {
            const analyse::Buffer& buffer = analysis().buffers[id];
            if (!buffer.steps.contains(column.step)) {
                continue;
            }
            const auto [place, isNew] = places.try_emplace(id, m_shown.size());
            if (isNew) {
                m_shown.push_back({id, boxOf(id), {}});
            }
            findLiveBytes(buffer, column.step, pieces);
            for (const ByteRange piece : pieces) {
                addLive(m_shown[place->second], column, piece);
            }
        }
    }
}

void AddressMapTrack::paintContent(QPainter& painter)
{
    gather();
    const int narrowestFrame = narrowestFrameAmong(m_shown.size());
    std::vector<const Shown*> framed;
    for (const Shown& shown : m_shown) {
        addMark(shown.box, shown.id);
        if (shown.box.width() >= narrowestFrame) {
            framed.push_back(&shown);
            painter.fillRect(shown.box, tint(colourOf(analysis().buffers[shown.id].kind), 0.15));
        }
    }
    const QColor sharedInk = tint(colours().text, 0.3);
    for (const Shown* shown : framed) {
        for (const BufferId other : analysis().buffers[shown->id].sharesWith) {
            if (const QRect both = shown->box & boxOf(other); other < shown->id && both.width() >= narrowestFrame) {
                stipple(painter, both, sharedInk);
            }
        }
    }
    // The frame of a buffer that shares storage would cut across the other's live rows, so it goes beneath them.
    const auto paintFrames = [&](bool ofSharers) {
        painter.setBrush(Qt::NoBrush);
        for (const Shown* shown : framed) {
            const analyse::Buffer& buffer = analysis().buffers[shown->id];
            if (shown->box.height() > 3 && buffer.sharesWith.empty() != ofSharers) {
                const bool isFaint = ofSharers || buffer.kind == program::BufferKind::Weights;
                painter.setPen(isFaint ? tint(colourOf(buffer.kind), 0.6) : colourOf(buffer.kind).darker(135));
                painter.drawRect(shown->box.adjusted(0, 0, -1, -1));
            }
        }
    };
    paintFrames(true);
    for (const Shown& shown : m_shown) {
        paintLive(painter, shown);
        if (const analyse::Buffer& buffer = analysis().buffers[shown.id];
            shown.box.width() >= narrowestFrame && !buffer.sharesWith.empty()) {
            fillAll(painter, edgesOf(shown.live, shown.box), colourOf(buffer.kind).darker(135));
        }
    }
    paintFrames(false);
    std::vector<QRect> taken;
    for (const Shown* shown : framed) {
        if (shown->box.width() > 24 && shown->box.height() >= painter.fontMetrics().height() - 3) {
            paintLabel(painter, *shown, taken);
        }
    }
}

void AddressMapTrack::paintLabel(QPainter& painter, const Shown& shown, std::vector<QRect>& taken) const
{
    const analyse::Buffer& buffer = analysis().buffers[shown.id];
    const QFontMetricsF metrics(painter.font());
    const QString name = qString(buffer.name);
    const QString brief = buffer.kind == program::BufferKind::ModelOutput ? "output"
                          : exists(buffer.writer)                         ? QString("#%1").arg(indexOf(buffer.writer))
                          : buffer.holdsInput                             ? "input"
                                                                          : "state";
    for (const QString& text : {name + " · " + bytesText(buffer.bytes.size()), name, brief}) {
        QRect box(0, 0, qCeil(quickWidthOf(text, metrics)) + 6, qRound(metrics.height()) - 3);
        const QRect room = box.width() > shown.box.width() ? QRect() : roomAmong(shown.live, box.width());
        box.moveCenter(room.center());
        const auto collides = [&box](const QRect& other) { return other.intersects(box); };
        if (room.height() >= box.height() && std::none_of(taken.begin(), taken.end(), collides)) {
            const QColor fill = box.center().x() < firstUseOf(shown.id) ? prefetchColour() : fillOf(shown.id);
            drawFitting(painter, box, {text}, labelColourOn(fill), Qt::AlignHCenter);
            taken.push_back(box);
            return;
        }
    }
}

Subject AddressMapTrack::subjectAt(QPoint point) const
{
    const auto holds = [point](const QRect& strip) { return strip.contains(point); };
    const auto top = std::find_if(m_shown.rbegin(), m_shown.rend(), [&](const Shown& shown) {
        return std::any_of(shown.live.begin(), shown.live.end(), holds);
    });
    return top != m_shown.rend() ? top->id : Track::subjectAt(point);
}

void AddressMapTrack::paintHighlight(QPainter& painter, const Highlight& highlight, bool isSelected) const
{
    // These have so many buffers, all in one place, that outlines would only hide them.
    if (highlight.as<PeakRef>() != nullptr || highlight.as<CascadeId>() != nullptr) {
        return;
    }
    const bool isMoment = highlight.as<StepRef>() != nullptr;
    std::vector<ByteRange> pieces;
    for (const BufferId id : highlight.buffers()) {
        const analyse::Buffer& buffer = analysis().buffers[id];
        if (buffer.steps.empty() || buffer.region != m_profile.memory().region) {
            continue;
        }
        if (!isMoment) {
            drawOutline(painter, boxOf(id), isSelected);
            continue;
        }
        findLiveBytes(buffer, highlight.steps().begin, pieces);
        for (const ByteRange piece : pieces) {
            drawOutline(painter, viewport().boxOf(axis().extentOf(highlight.steps()), piece), isSelected);
        }
    }
}

} // namespace weir::ui
