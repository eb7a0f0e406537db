#include "ui/views/cascade/diagram.h"

#include "analyse/rewrites.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/painting.h"
#include "ui/widgets/wording.h"

#include <QApplication>
#include <QPainter>

#include <algorithm>

namespace weir::ui {
namespace {

using analyse::SlotState;

constexpr int slotMargin = 8;
constexpr int captionLines = 3;

/// The stripe that is running or, failing that, ran last; null before the first.
const analyse::StripeUse* latestStripe(const std::vector<analyse::StripeUse>& stripes, int step)
{
    const auto next = std::partition_point(stripes.begin(), stripes.end(), [step](const analyse::StripeUse& stripe) {
        return stripe.steps.begin <= step;
    });
    return next == stripes.begin() ? nullptr : &*std::prev(next);
}

} // namespace

QColor paintSlot(QPainter& painter, const QRect& box, SlotState state, const QColor& colour)
{
    const Colours& c = colours();
    const double share = std::array{0.0, 1.0, 0.4, 0.4, c.isDark ? 0.16 : 0.1}[static_cast<std::size_t>(state)];
    painter.fillRect(box, tint(colour, share));
    if (state == SlotState::Reading) {
        drawOutline(painter, box, false);
    } else if (state == SlotState::Empty) {
        painter.setPen(c.border);
        painter.setBrush(Qt::NoBrush);
        painter.drawRect(box.adjusted(0, 0, -1, -1));
    }
    return state == SlotState::Writing ? labelColourOn(colour) : state == SlotState::Dead ? c.mutedText : c.text;
}

CascadeDiagram::CascadeDiagram(SharedCompilation compilation, CascadeId cascade)
    : m_compilation(std::move(compilation)), m_cascade(cascade), m_line(QFontMetrics(QApplication::font()).height())
{
    // Midway, every buffer is in use.
    m_step = analysis().cascades[cascade].steps.begin + analysis().cascades[cascade].steps.size() / 2;
    int highestRow = 10;
    for (const BufferId buffer : analysis().cascades[cascade].buffers) {
        const analyse::Buffer& known = analysis().buffers[buffer];
        const bool rolls = known.kind == program::BufferKind::Rolling;
        highestRow = std::max(highestRow, rolls ? known.shape.height - 1 : 0);
        m_columnOf[buffer] = static_cast<int>(m_columns.size());
        m_columns.push_back({buffer, {}, rolls ? known.slots : 0});
    }
    const QFontMetrics small(smallFont());
    m_slotSize = {small.horizontalAdvance(QString(QString::number(highestRow).size(), '0')) + 7, small.height() + 2};
    for (const program::OperationId operation : analysis().cascades[cascade].operations) {
        addProducer(operation);
    }
}

void CascadeDiagram::addProducer(program::OperationId operation)
{
    const analyse::OperationUse& use = analysis().operations[operation];
    if (!m_columnOf.contains(use.output)) {
        return;
    }
    const Model& model = *m_compilation->model;
    const std::string rewrite =
        exists(use.layer) ? analyse::rewriteOf(analysis(), m_compilation->program, model, use.layer) : "";
    if (const QString note = QString("* #%1: ").arg(indexOf(use.layer)) + withTimesSigns(rewrite);
        !rewrite.empty() && !m_notes.contains(note)) {
        m_notes << note;
    }
    std::vector<Producer>& producers = m_columns[m_columnOf.at(use.output)].producers;
    producers.push_back({operation, analyse::stripesOf(analysis(), operation),
                         withTimesSigns(analyse::modelTypeOf(analysis(), model, operation)), !rewrite.empty()});
    const auto touch = [this](const program::Access& access) {
        if (const auto column = m_columnOf.find(access.buffer); column != m_columnOf.end()) {
            int& most = m_columns[column->second].rowsAtWork;
            most = std::max(most, access.rows.size());
        }
    };
    for (const analyse::StripeUse& stripe : producers.back().stripes) {
        touch(stripe.output);
        std::ranges::for_each(stripe.inputs, touch);
    }
}

/// The middle of the rows that were last written to it or read from it or, before any, of those that will be first.
int CascadeDiagram::focusOf(const Column& column) const
{
    Range rows;
    int latest = INT_MIN;
    const auto consider = [&](const program::Access& access, int step) {
        const int rank = step <= m_step ? step : -step;
        if (access.buffer == column.buffer && rank > latest) {
            latest = rank;
            rows = access.rows;
        }
    };
    for (const Column& other : m_columns) {
        for (const Producer& producer : other.producers) {
            if (!producer.stripes.empty()) {
                const analyse::StripeUse* ran = latestStripe(producer.stripes, m_step);
                const analyse::StripeUse& stripe = ran != nullptr ? *ran : producer.stripes.front();
                consider(stripe.output, stripe.steps.begin);
                for (const program::Access& input : stripe.inputs) {
                    consider(input, stripe.steps.begin);
                }
            }
        }
    }
    return (rows.begin + rows.end) / 2;
}

void CascadeDiagram::setStep(int step)
{
    m_step = step;
    for (Column& column : m_columns) {
        const int rows = analysis().buffers[column.buffer].shape.height;
        const bool isThin = rows > m_tensorBand.size() / RowScale::thinnestRow;
        column.scale = RowScale(rows, m_tensorBand, column.rowsAtWork + 4, isThin ? focusOf(column) : 0);
    }
}

int CascadeDiagram::mostSlots() const
{
    int most = 0;
    for (const Column& column : m_columns) {
        const analyse::Buffer& buffer = analysis().buffers[column.buffer];
        most = std::max(most, buffer.kind == program::BufferKind::Rolling ? buffer.slots : 0);
    }
    return most;
}

int CascadeDiagram::leastWidth() const
{
    // Seeing the whole cascade matters more than long labels, but slots should not take many lines.
    const int forSlots = ceilDiv(mostSlots(), 10) * m_slotSize.width() + slotMargin;
    return static_cast<int>(m_columns.size()) * std::clamp(forSlots, m_line * 11 / 2, m_line * 12);
}

int CascadeDiagram::pitchFor(int width) const
{
    return std::min(std::max(width, leastWidth()) / std::max(1, static_cast<int>(m_columns.size())), m_line * 15);
}

int CascadeDiagram::slotsInLine(int pitch) const
{
    return std::max(1, (pitch - slotMargin) / m_slotSize.width());
}

int CascadeDiagram::leastHeightFor(int width) const
{
    constexpr int tensorLines = 10;
    return (3 + tensorLines + captionLines + 1) * m_line + slotLines(pitchFor(width)) * m_slotSize.height();
}

void CascadeDiagram::setSize(QSize size)
{
    m_pitch = pitchFor(size.width());
    m_left = std::max(0, (size.width() - m_pitch * static_cast<int>(m_columns.size())) / 2);
    const int bottom = std::max(size.height(), leastHeightFor(size.width())) - 6;
    m_slotBand = {bottom - slotLines(m_pitch) * m_slotSize.height(), bottom};
    m_tensorBand = {2 * m_line + 14, m_slotBand.begin - captionLines * m_line - 10};
    setStep(m_step);
}

int CascadeDiagram::centreOf(int column) const
{
    return m_left + column * m_pitch + m_pitch / 2;
}

QRect CascadeDiagram::operationBox(int column) const
{
    // It stands between its input and its output, or over the one tensor that is both.
    const int left = centreOf(column) - (m_columns.size() == 1 ? m_pitch / 2 : m_pitch) + 2;
    return {std::max(2, left), 3, m_pitch - 3, 2 * m_line + 2};
}

QRect CascadeDiagram::captionBox(int column) const
{
    return {centreOf(column) - m_pitch / 2 + 2, m_tensorBand.end + 6, m_pitch - 4, captionLines * m_line};
}

QRect CascadeDiagram::boxOf(const program::Access& rows) const
{
    const int column = m_columnOf.at(rows.buffer);
    const RowScale& scale = m_columns[column].scale;
    const int tensorWidth = m_pitch * 3 / 10;
    return {centreOf(column) - tensorWidth / 2, scale.yOf(rows.rows.begin), tensorWidth,
            std::max(1, scale.yOf(rows.rows.end) - scale.yOf(rows.rows.begin))};
}

QRect CascadeDiagram::slotBox(BufferId buffer, int slot) const
{
    const int count = analysis().buffers[buffer].slots;
    const int inLine = ceilDiv(count, ceilDiv(count, slotsInLine(m_pitch)));
    const int left = centreOf(m_columnOf.at(buffer)) - inLine * m_slotSize.width() / 2;
    return {QPoint(left + slot % inLine * m_slotSize.width(), m_slotBand.begin + slot / inLine * m_slotSize.height()),
            m_slotSize - QSize(1, 1)};
}

const CascadeDiagram::Producer& CascadeDiagram::producerAt(const Column& column, int step) const
{
    const auto running = std::find_if(column.producers.begin(), column.producers.end(), [&](const Producer& producer) {
        return producer.operation == analysis().steps[step].note.operation;
    });
    return running == column.producers.end() ? column.producers.front() : *running;
}

void CascadeDiagram::paint(QPainter& painter, const QRect& exposed, const Selection& selection,
                           const std::vector<program::Access>& needed) const
{
    const int step = m_step;
    // A flow may come from far to the left, so all are painted; they are few and cheap.
    for (const bool isActive : {false, true}) {
        for (const Column& column : m_columns) {
            for (const Producer& producer : column.producers) {
                const analyse::StripeUse* stripe = latestStripe(producer.stripes, step);
                if (!producer.stripes.empty() && isActive == (stripe != nullptr && stripe->steps.contains(step))) {
                    paintFlow(painter, stripe != nullptr ? *stripe : producer.stripes.front(), isActive);
                }
            }
        }
    }
    for (int column = 0; column < std::ssize(m_columns); ++column) {
        if (centreOf(column) + m_pitch < exposed.left() || centreOf(column) - m_pitch > exposed.right()) {
            continue;
        }
        const BufferId buffer = m_columns[column].buffer;
        const std::vector<analyse::Slot> slots = analyse::slotsAt(analysis(), buffer, step);
        paintOperation(painter, column, selection);
        paintTensor(painter, m_columns[column], step, slots);
        paintMagnifier(painter, m_columns[column]);
        paintSlots(painter, exposed, column, slots);
        paintCaption(painter, column);
        if (const bool selected = selection.selected().subject() == Subject(buffer);
            selected || selection.hovered().subject() == Subject(buffer)) {
            drawOutline(painter, boxOf({buffer, {0, INT_MAX}}).adjusted(-2, -2, 2, 2), selected);
        }
    }
    for (const program::Access& rows : needed) {
        paintNeeded(painter, rows);
    }
}

void CascadeDiagram::paintFlow(QPainter& painter, const analyse::StripeUse& stripe, bool isActive) const
{
    // Idle flows are opaque, since many would add up to a stronger colour than the active one's.
    QColor fill = tint(colours().featureMap, isActive ? 1 : 0.12);
    fill.setAlphaF(isActive ? 0.45F : 1.0F);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setBrush(fill);
    painter.setPen(QPen(tint(colours().featureMap, isActive ? 1 : 0.35), 1));
    for (const program::Access& input : stripe.inputs) {
        if (m_columnOf.contains(input.buffer) && m_columnOf.contains(stripe.output.buffer) &&
            input.buffer != stripe.output.buffer) {
            const QRectF from = boxOf(input);
            const QRectF to = boxOf(stripe.output);
            painter.drawPolygon(QPolygonF({from.topRight(), to.topLeft(), to.bottomLeft(), from.bottomRight()}));
        }
    }
    painter.restore();
}

/// From the longest to the shortest. Operations that write in place share a column, and so a title.
QStringList CascadeDiagram::titlesOf(const Column& column, const Producer& shown) const
{
    constexpr int briefest = 3;
    const auto titleOf = [this](const Producer& producer, int detail) {
        QString type = QString(producer.type).replace("convolution", "conv");
        if (detail > 0) {
            type.replace("depthwise", "dw").replace("average pool", "avg").replace("max pool", "max");
        }
        type = detail < briefest - 1 ? type : type.section(' ', 0, 0);
        return QString("#%1").arg(indexOf(analysis().operations[producer.operation].layer)) +
               (detail < briefest ? ' ' + type : QString()) + (producer.isRewritten ? "*" : "");
    };
    QStringList titles;
    for (int detail = 0; detail <= briefest; ++detail) {
        QStringList parts;
        for (const Producer& producer : column.producers) {
            parts << titleOf(producer, detail);
        }
        titles << parts.join(", ");
    }
    return titles << titleOf(shown, briefest);
}

void CascadeDiagram::paintOperation(QPainter& painter, int column, const Selection& selection) const
{
    if (m_columns[column].producers.empty()) {
        return;
    }
    const Producer& producer = producerAt(m_columns[column], m_step);
    const analyse::OperationUse& operation = analysis().operations[producer.operation];
    const analyse::Step& step = analysis().steps[m_step];
    const bool isActive = step.kind == analyse::StepKind::Kernel && step.note.operation == producer.operation;
    const QRect box = operationBox(column);
    const QColor fill = tint(colours().featureMap, isActive ? 1 : 0.14);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(fill);
    painter.drawRoundedRect(box, 4, 4);
    if (const bool selected = selection.selected().subject() == Subject(operation.layer);
        selected || selection.hovered().layers().contains(operation.layer)) {
        drawOutline(painter, box, selected, 4);
    }
    const QRect line(box.left() + 2, box.top() + 1, box.width() - 4, m_line);
    const QColor ink = isActive ? labelColourOn(fill) : colours().text;
    const QString stripes = countText(operation.stripes);
    const QString rows = countOf(operation.stripeRows, "row");
    drawFitting(painter, line.translated(0, m_line),
                {countOf(operation.stripes, "stripe") + " of " + rows, stripes + " × " + rows,
                 stripes + " × " + countText(operation.stripeRows)},
                isActive ? ink : colours().mutedText, Qt::AlignHCenter);
    const auto isPinned = [this](const Producer& any) {
        return !pinsOn(*m_compilation, analysis().operations[any.operation].layer).isEmpty();
    };
    if (std::any_of(m_columns[column].producers.begin(), m_columns[column].producers.end(), isPinned)) {
        drawPinBadge(painter, QPointF(box.center().x(), box.bottom() + 9));
    }
    painter.setFont(boldFont());
    drawFitting(painter, line, titlesOf(m_columns[column], producer), ink, Qt::AlignHCenter);
    painter.restore();
}

void CascadeDiagram::paintTensor(QPainter& painter, const Column& column, int step,
                                 const std::vector<analyse::Slot>& slots) const
{
    const analyse::Buffer& buffer = analysis().buffers[column.buffer];
    const QColor colour = colourOf(buffer.kind);
    const QRect whole = boxOf({column.buffer, {0, buffer.shape.height}});
    std::vector<SlotState> states;
    states.reserve(buffer.rows.size());
    for (const analyse::RowLife& row : buffer.rows) {
        states.push_back(!row.steps.empty() && row.steps.end <= step ? SlotState::Dead : SlotState::Empty);
    }
    for (const analyse::Slot& slot : slots) {
        if (slot.row >= 0) {
            states[slot.row] = slot.state;
        }
    }
    paintSlot(painter, whole, SlotState::Empty, colour);
    if (!column.producers.empty() && column.scale.window().empty() &&
        std::ssize(column.producers.front().stripes) * 4 <= whole.height()) {
        for (const analyse::StripeUse& stripe : column.producers.front().stripes) {
            painter.fillRect(whole.left(), column.scale.yOf(stripe.output.rows.begin), whole.width(), 1,
                             colours().border);
        }
    }
    // Live rows go last, so that they win where many rows share a pixel.
    for (const SlotState state : {SlotState::Dead, SlotState::Kept, SlotState::Reading, SlotState::Writing}) {
        for (auto run = std::find(states.begin(), states.end(), state); run != states.end();) {
            const auto end = std::find_if(run, states.end(), [state](SlotState other) { return other != state; });
            QRect box = boxOf(
                {column.buffer, {static_cast<int>(run - states.begin()), static_cast<int>(end - states.begin())}});
            box.setHeight(std::max(box.height(), state == SlotState::Reading ? 4 : 2));
            paintSlot(painter, state == SlotState::Dead ? box & whole.adjusted(1, 1, -1, -1) : box, state, colour);
            run = std::find(end, states.end(), state);
        }
    }
}

/// A frame around the magnified rows, with a line between each two, and the numbers of the first and the last.
void CascadeDiagram::paintMagnifier(QPainter& painter, const Column& column) const
{
    const Range rows = column.scale.window();
    if (rows.empty()) {
        return;
    }
    const QRect box = boxOf({column.buffer, rows});
    QColor line = colours().mutedText;
    line.setAlphaF(0.25F);
    for (int row = rows.begin + 1; row < rows.end; ++row) {
        painter.fillRect(box.left() + 1, column.scale.yOf(row), box.width() - 2, 1, line);
    }
    painter.setPen(colours().mutedText);
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(box.adjusted(-3, -1, 2, 0));
    painter.setFont(smallFont());
    QRect label(box.right() + 6, box.top() - 2, m_pitch, painter.fontMetrics().ascent());
    drawFitting(painter, label, {QString::number(rows.begin)}, colours().mutedText);
    label.moveBottom(box.bottom() + 2);
    drawFitting(painter, label, {QString::number(rows.end - 1)}, colours().mutedText);
    painter.setFont(QApplication::font());
}

void CascadeDiagram::paintSlots(QPainter& painter, const QRect& exposed, int column,
                                const std::vector<analyse::Slot>& slots) const
{
    const BufferId id = m_columns[column].buffer;
    if (analysis().buffers[id].kind != program::BufferKind::Rolling) {
        return;
    }
    painter.setFont(smallFont());
    for (int slot = 0; slot < std::ssize(slots); ++slot) {
        if (const QRect box = slotBox(id, slot); box.intersects(exposed)) {
            painter.setPen(paintSlot(painter, box, slots[slot].state, colours().rolling));
            painter.drawText(box, Qt::AlignCenter, slots[slot].row >= 0 ? QString::number(slots[slot].row) : QString());
        }
    }
    painter.setFont(QApplication::font());
}

void CascadeDiagram::paintCaption(QPainter& painter, int column) const
{
    const analyse::Buffer& buffer = analysis().buffers[m_columns[column].buffer];
    const bool rolls = buffer.kind == program::BufferKind::Rolling;
    QRect line = captionBox(column);
    line.setHeight(m_line);
    const QString rows = QString("%1 of %2").arg(buffer.slots).arg(buffer.shape.height);
    const QString bytes = bytesText(buffer.bytes.size());
    drawFitting(painter, line,
                {extentText(analyse::modelShapeOf(*m_compilation->model, buffer)), countOf(buffer.shape.height, "row")},
                colours().text, Qt::AlignHCenter);
    line.adjust(4, 0, -4, 0); // Or the phrases of neighbours read as one.
    drawFitting(painter, line.translated(0, m_line),
                rolls                       ? QStringList{"holds " + rows + " rows", rows + " rows", rows}
                : buffer.sharesWith.empty() ? QStringList{"held whole"}
                                            : QStringList{"shares its storage", "shared"},
                colours().mutedText, Qt::AlignHCenter);
    drawFitting(painter, line.translated(0, 2 * m_line),
                {rolls ? bytes + " of " + bytesText(buffer.wholeBytes()) : bytes, bytes}, colours().mutedText,
                Qt::AlignHCenter);
}

void CascadeDiagram::paintNeeded(QPainter& painter, const program::Access& rows) const
{
    if (!m_columnOf.contains(rows.buffer)) {
        return;
    }
    const QRect box = boxOf(rows).adjusted(-3, 0, 3, 0);
    drawOutline(painter, box, true);
    drawChip(painter, {box.right() + 4, box.center().y()}, Qt::AlignLeft | Qt::AlignVCenter,
             QRect(0, m_tensorBand.begin, INT_MAX / 2, m_tensorBand.size()), spanText(rows.rows), colours().text,
             colours().background);
}

CascadeDiagram::Hit CascadeDiagram::hitAt(QPoint point) const
{
    for (int index = 0; index < std::ssize(m_columns); ++index) {
        const Column& column = m_columns[index];
        if (!column.producers.empty() && operationBox(index).contains(point)) {
            const LayerId layer = analysis().operations[column.producers.front().operation].layer;
            return {exists(layer) ? Subject(layer) : Subject(), {}};
        }
        // Of several that write these rows, the last completes them.
        for (auto producer = column.producers.rbegin(); producer != column.producers.rend(); ++producer) {
            for (const analyse::StripeUse& stripe : producer->stripes) {
                if (boxOf(stripe.output).contains(point)) {
                    return {column.buffer, stripe};
                }
            }
        }
        if (boxOf({column.buffer, {0, INT_MAX}}).contains(point) ||
            captionBox(index).adjusted(0, 0, 0, m_slotBand.size() + 4).contains(point)) {
            return {column.buffer, {}};
        }
    }
    return {};
}

} // namespace weir::ui
