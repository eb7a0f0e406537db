#include "ui/views/timeline/lane.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/painting.h"
#include "ui/widgets/wording.h"

#include <QPainter>

namespace weir::ui {

using analyse::StepKind;

namespace {

/// The first text that fits, clear of the hatching.
void drawOnPatch(QPainter& painter, const QRect& box, const QStringList& texts, const QColor& patch)
{
    const QFontMetricsF metrics(painter.font());
    for (const QString& text : texts) {
        QRect label(0, 0, qCeil(quickWidthOf(text, metrics)) + 4, std::min(box.height(), qRound(metrics.height()) - 3));
        if (label.width() + 4 <= box.width()) {
            label.moveCenter(box.center());
            painter.fillRect(label, patch);
            drawFitting(painter, label, {text}, colours().text, Qt::AlignHCenter);
            return;
        }
    }
}

} // namespace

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
        } else if (kind == LaneKind::Dmas && !slice.extent.empty()) {
            m_waits.push_back(slice);
        }
    }
    for (int index = 0; kind == LaneKind::Kernels && index < std::ssize(analysis().stalls); ++index) {
        // On the axis of steps, a kernel fills its own.
        if (const analyse::Stall& stall = analysis().stalls[index];
            axis.isTime() || analysis().steps[stall.step].kind != StepKind::Kernel) {
            m_stalls.push_back({axis.extentOf(stall.step, stall.time), index});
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
        if (box.width() > 1) {
            painter.fillRect(box.left(), box.center().y(), box.width(), 1, c.weights);
            drawOnPatch(painter, box & viewport().area, {"waits for kernels", "waits"}, c.background);
            addMark(box, StepRef{slice.index});
        }
    });
    paintGaps(painter);
    paintWork(painter);
    if (m_kind == LaneKind::Cpu) {
        labelUnknownTime(painter);
    }
    int clearFrom = INT_MIN;
    forVisible(m_nops, [&](const Slice& slice, const QRect& box) {
        if (box.center().x() >= clearFrom) {
            paintNop(painter, box, slice.index);
            clearFrom = box.center().x() + 8;
        }
    });
}

void Lane::paintGaps(QPainter& painter)
{
    std::array<std::vector<QRect>, analyse::allStallCauses.size()> runs;
    forVisible(m_stalls, [&](const Slice& slice, const QRect& box) {
        const analyse::Stall& stall = analysis().stalls[slice.index];
        addMark(box, StepRef{stall.step});
        std::vector<QRect>& same = runs[static_cast<std::size_t>(stall.cause)];
        if (!same.empty() && box.left() <= same.back().right() + 1) {
            same.back().setRight(box.right());
        } else {
            same.push_back(box);
        }
    });
    m_stallMarks = m_stalls.empty() ? 0 : std::ssize(marks());
    for (const analyse::StallCause cause : analyse::allStallCauses) {
        const std::vector<QRect>& boxes = runs[static_cast<std::size_t>(cause)];
        paintStalls(painter, boxes, cause);
        for (const QRect& box : boxes) {
            if (box.width() >= 40) {
                const QString name = qString(nameOf(cause));
                drawOnPatch(painter, box & viewport().area, {"stall: " + name, name}, tint(colourOf(cause), 0.2));
            }
        }
    }
}

/// Beside the first such operator, if that is too narrow to say so itself.
void Lane::labelUnknownTime(QPainter& painter) const
{
    const auto first = std::ranges::find_if(
        marks(), [this](const Mark& mark) { return isUntimed(std::get<StepRef>(mark.subject).step); });
    if (first == marks().end() || first->box.width() > painter.fontMetrics().horizontalAdvance("unknown") + 10) {
        return;
    }
    QRect before = viewport().area;
    QRect after = before;
    before.setLeft((first == marks().begin() ? before.left() : std::prev(first)->box.right()) + 4);
    before.setRight(first->box.left() - 4);
    after.setLeft(first->box.right() + 4);
    after.setRight((std::next(first) == marks().end() ? after.right() : std::next(first)->box.left()) - 4);
    const bool isBefore = before.width() > after.width();
    drawFitting(painter, isBefore ? before : after, {"time unknown", "unknown"}, colours().mutedText,
                isBefore ? Qt::AlignRight : Qt::AlignLeft);
}

bool Lane::isUntimed(int step) const
{
    return m_kind == LaneKind::Cpu && !analysis().layers[analysis().steps[step].layer].cpuTime;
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
        if (isUntimed(slice.index)) {
            painter.fillRect(box, tint(c.cpu, 0.2));
            hatch(painter, box, c.cpu);
            const QString layer = layerText(analysis(), analysis().steps[slice.index].layer);
            drawOnPatch(painter, box & viewport().area, {layer + " · time unknown", "unknown", "?"}, tint(c.cpu, 0.2));
            return;
        }
        const QColor& fill = shades[isCascade ? 0 : std::abs(indexOf(analysis().steps[slice.index].layer)) % 2];
        painter.fillRect(box, fill);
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
        choices = {cascade.bytesSaved > 0 ? span + " · saves up to " + bytesText(cascade.bytesSaved) : span, span,
                   name};
    } else if (const analyse::Step& step = analysis().steps[index]; exists(step.layer)) {
        const QString number = QString("#%1").arg(indexOf(step.layer));
        const QString name = layerText(analysis(), step.layer);
        if (m_kind == LaneKind::Cpu) {
            const analyse::Layer& layer = analysis().layers[step.layer];
            const QString type = number + ' ' + qString(layer.type);
            choices = {type + " · " + layerTimeText(analysis(), layer), type, number};
        } else if (m_kind == LaneKind::Dmas) {
            const QString what = ' ' + purposeText(step.note.purpose);
            choices = {number + what + ", " + bytesText(step.bytes), number + what, number};
        } else {
            choices = {name, number};
            if (exists(step.chain)) {
                const QString chain = " · " + qString(analysis().chains[step.chain].name);
                choices = {name + chain, name, number + chain, number};
            }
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
        // Outlines around a layer's stalls would hide their hatching, and its kernels between them.
        if (&mark - marks().data() < m_stallMarks && highlight.as<StepRef>() == nullptr) {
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
