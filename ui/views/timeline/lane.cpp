#include "ui/views/timeline/lane.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/painting.h"
#include "ui/widgets/wording.h"

#include <QPainter>

namespace weir::ui {

using analyse::StepKind;

Lane::Lane(const Compilation& compilation, const TimeAxis& axis, LaneKind kind) : Track(compilation, axis), m_kind(kind)
{
    if (kind == LaneKind::Cascades) {
        for (const CascadeId id : analysis().cascades.ids()) {
            m_work.push_back({axis.extentOf(analysis().cascades[id].steps), indexOf(id)});
        }
        std::sort(m_work.begin(), m_work.end(), [](const Slice& a, const Slice& b) { return a.extent < b.extent; });
        return;
    }
    for (int index = 0; index < axis.stepCount(); ++index) {
        const analyse::Step& step = analysis().steps[index];
        if (kindOf(analysis(), step) != kind) {
            continue;
        }
        const Slice slice{axis.sliceOf(index), index};
        if (step.kind != StepKind::Wait) {
            (step.kind == StepKind::Nop ? m_nops : m_work).push_back(slice);
        } else if (!slice.extent.empty()) {
            m_waits.push_back(slice);
        }
    }
}

LaneKind Lane::kindOf(const analyse::Analysis& analysis, const analyse::Step& step)
{
    switch (step.kind) {
    case StepKind::Kernel: return LaneKind::Kernels;
    case StepKind::Cpu: return LaneKind::Cpu;
    case StepKind::Wait:
        return step.cause != analyse::noStep && analysis.steps[step.cause].kind == StepKind::Kernel ? LaneKind::Dmas
                                                                                                    : LaneKind::Kernels;
    default: return LaneKind::Dmas;
    }
}

QRect Lane::boxOf(Interval<double> extent) const
{
    const int left = viewport().pixelOf(extent.begin);
    return {left, viewport().area.top() + 2, std::max(1, viewport().pixelOf(extent.end) - left),
            viewport().area.height() - 3};
}

void Lane::forVisible(const Slices& slices, const std::function<void(const Slice&, QRect)>& visit) const
{
    const auto firstReaching = [&](Slices::const_iterator from, double x) {
        return std::partition_point(from, slices.end(), [x](const Slice& slice) { return slice.extent.end < x; });
    };
    auto slice = firstReaching(slices.begin(), viewport().range.begin);
    while (slice != slices.end() && slice->extent.begin <= viewport().range.end) {
        const QRect box = boxOf(slice->extent);
        visit(*slice, box);
        slice = firstReaching(slice + 1, viewport().xAt(box.right() + 1.5));
    }
}

void Lane::paintContent(QPainter& painter)
{
    const Colours& c = colours();
    if (m_work.empty() && m_nops.empty()) {
        drawElided(painter, viewport().area.adjusted(6, 0, 0, 0), "none", tint(c.mutedText, 0.7));
    }
    forVisible(m_waits, [&](const Slice& slice, const QRect& box) {
        // Stalls too short to see would otherwise fill a lane that is nearly always busy.
        if (box.width() > 1) {
            painter.fillRect(box, tint(c.mutedText, 0.1));
            hatch(painter, box, c.mutedText);
            addMark(box, StepRef{slice.index});
        }
    });
    paintWork(painter);
    if (m_kind == LaneKind::Cpu && !marks().empty()) {
        // Its slices are seldom wide enough to say so themselves.
        const QRect& area = viewport().area;
        const QRect before = area.adjusted(6, 0, marks().front().box.left() - area.right() - 6, 0);
        const QRect after = area.adjusted(marks().front().box.right() - area.left() + 6, 0,
                                          marks().size() > 1 ? marks()[1].box.left() - area.right() : 0, 0);
        const bool isBefore = before.width() > after.width();
        drawFitting(painter, isBefore ? before : after, {"not estimated"}, c.mutedText,
                    isBefore ? Qt::AlignRight : Qt::AlignLeft);
    }
    int clearFrom = INT_MIN;
    forVisible(m_nops, [&](const Slice& slice, const QRect& box) {
        if (box.center().x() >= clearFrom) {
            paintNop(painter, box, slice.index);
            clearFrom = box.center().x() + 8;
        }
    });
}

void Lane::paintWork(QPainter& painter)
{
    const Colours& c = colours();
    const QColor colour = std::array{c.rolling, c.featureMap, c.weights, c.cpu}[static_cast<std::size_t>(m_kind)];
    const std::array shades = {colour, shadeOf(colour, m_kind == LaneKind::Kernels ? 1 : 0)};
    QRect merged;
    forVisible(m_work, [&](const Slice& slice, QRect box) {
        const bool isCascade = m_kind == LaneKind::Cascades;
        addMark(box, isCascade ? Subject(CascadeId{slice.index}) : Subject(StepRef{slice.index}));
        if (box.width() < 3 && !merged.isNull() && box.left() <= merged.right() + 1) {
            merged.setRight(box.right());
            return;
        }
        painter.fillRect(std::exchange(merged, box.width() < 3 ? box : QRect()), colour);
        if (box.width() < 3) {
            return;
        }
        box.setWidth(box.width() - 1);
        const QColor& fill = shades[isCascade ? 0 : std::abs(indexOf(analysis().steps[slice.index].layer)) % 2];
        painter.fillRect(box, fill);
        if (m_kind == LaneKind::Cpu) {
            hatch(painter, box, fill.lighter(125));
        }
        if (box.width() >= 20) {
            paintLabel(painter, (box & viewport().area).adjusted(3, 0, -2, 0), slice.index, fill);
        }
    });
    painter.fillRect(merged, colour);
}

void Lane::paintLabel(QPainter& painter, const QRect& box, int index, const QColor& fill) const
{
    QStringList choices; // The longest that fits is used.
    if (m_kind == LaneKind::Cascades) {
        const analyse::Cascade& cascade = analysis().cascades[CascadeId{index}];
        const QString name = qString(cascade.name);
        const QString span = name + " (" + layerSpanText(cascade) + ')';
        choices = {cascade.bytesSaved > 0 ? span + " · saves " + bytesText(cascade.bytesSaved) : span, span, name};
    } else if (const analyse::Step& step = analysis().steps[index]; exists(step.layer)) {
        const QString number = QString("#%1").arg(indexOf(step.layer));
        const QString name = layerText(analysis(), step.layer);
        if (m_kind == LaneKind::Cpu) {
            choices = {name + " · not estimated", number + " not estimated", number};
        } else if (m_kind == LaneKind::Dmas) {
            const QString what = ' ' + purposeText(step.note.purpose);
            choices = {number + what + ", " + bytesText(step.bytes), number + what, number};
        } else {
            choices = {name, number};
            if (exists(step.cascade)) {
                choices.prepend(name + " · rows " + spanText(step.note.outputRows));
            }
        }
    }
    drawFitting(painter, box, choices, labelColourOn(fill));
}

void Lane::paintNop(QPainter& painter, const QRect& box, int step)
{
    constexpr int reach = 5;
    const QPoint centre(std::clamp(box.center().x(), viewport().area.left() + reach, viewport().area.right() - reach),
                        box.center().y());
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(colours().text, 1.2));
    painter.setBrush(colours().background);
    painter.drawPolygon(QPolygon({centre + QPoint(0, -reach), centre + QPoint(reach, 0), centre + QPoint(0, reach),
                                  centre + QPoint(-reach, 0)}));
    painter.restore();
    addMark(QRect(centre.x() - reach, box.top(), 2 * reach + 1, box.height()), StepRef{step});
}

void Lane::paintHighlight(QPainter& painter, const Highlight& highlight, bool isSelected) const
{
    const bool isCascade = highlight.as<CascadeId>() != nullptr;
    if (highlight.isEmpty() || isCascade != (m_kind == LaneKind::Cascades)) {
        return;
    }
    for (const Mark& mark : marks()) {
        const auto* step = std::get_if<StepRef>(&mark.subject);
        if (step ? !highlight.covers(step->step, analysis().steps[step->step]) : mark.subject != highlight.subject()) {
            continue;
        }
        if (mark.box.width() > 5) {
            drawOutline(painter, mark.box, isSelected);
        } else {
            // An outline would hide so narrow a slice.
            painter.fillRect(mark.box.left(), mark.box.top() - 1, mark.box.width(), 3, colours().text);
            painter.fillRect(mark.box.left(), mark.box.bottom() - 1, mark.box.width(), 3, colours().text);
        }
    }
}

} // namespace weir::ui
