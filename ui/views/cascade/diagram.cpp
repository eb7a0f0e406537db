#include "ui/views/cascade/diagram.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/painting.h"
#include "ui/widgets/wording.h"

#include <QApplication>
#include <QPainter>
#include <QRegularExpression>

#include <algorithm>

namespace weir::ui {
namespace {

using analyse::SlotState;

constexpr int slotMargin = 8;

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
    const double share = std::array{0.0, 1.0, 0.4, 0.4, 0.1}[static_cast<std::size_t>(state)];
    painter.fillRect(box, tint(colour, share));
    if (state == SlotState::Reading) {
        drawOutline(painter, box, false);
    } else if (state == SlotState::Empty) {
        painter.setPen(c.border);
        painter.setBrush(Qt::NoBrush);
        painter.drawRect(box.adjusted(0, 0, -1, -1));
    }
    return state == SlotState::Writing ? labelColourOn(colour) : state == SlotState::Dead ? tint(c.text, 0.45) : c.text;
}

CascadeDiagram::CascadeDiagram(SharedCompilation compilation, CascadeId cascade)
    : m_compilation(std::move(compilation)), m_cascade(cascade), m_line(QFontMetrics(QApplication::font()).height())
{
    // Midway, every buffer is in use.
    m_step = analysis().cascades[cascade].steps.begin + analysis().cascades[cascade].steps.size() / 2;
    for (const BufferId buffer : analysis().cascades[cascade].buffers) {
        m_columnOf[buffer] = static_cast<int>(m_columns.size());
        if (const analyse::Buffer& known = analysis().buffers[buffer]; known.kind == program::BufferKind::Rolling) {
            m_digits = std::max(m_digits, static_cast<int>(QString::number(known.shape.height - 1).size()));
        }
        m_columns.push_back({buffer, {}});
    }
    for (const program::OperationId operation : analysis().cascades[cascade].operations) {
        if (const auto column = m_columnOf.find(analysis().operations[operation].output); column != m_columnOf.end()) {
            m_columns[column->second].producers.push_back({operation, analyse::stripesOf(analysis(), operation)});
        }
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
    // Seeing the whole cascade matters more than long labels, but slots should have room for their numbers.
    const int forSlots = ceilDiv(mostSlots(), 2) * slotWidth() + slotMargin;
    return static_cast<int>(m_columns.size()) * std::clamp(forSlots, m_line * 4, m_line * 9);
}

void CascadeDiagram::setSize(QSize size)
{
    const int count = std::max(1, static_cast<int>(m_columns.size()));
    m_pitch = std::min(size.width() / count, m_line * 15);
    m_left = (size.width() - m_pitch * count) / 2;
    const int slotsInLine = std::max(1, (m_pitch - slotMargin) / slotWidth());
    const int lines = std::clamp(ceilDiv(mostSlots(), slotsInLine), 1, std::max(2, size.height() / (5 * m_line)));
    const int bottom = size.height() - 2 * m_line - 6;
    m_slotBand = {bottom - lines * (m_line + 3), bottom};
    m_tensorBand = {2 * m_line + 9, std::max(2 * m_line + 20, m_slotBand.begin - 6)};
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
    return {centreOf(column) - m_pitch / 2 + 2, m_slotBand.end + 2, m_pitch - 4, 2 * m_line};
}

QRect CascadeDiagram::boxOf(const program::Access& rows) const
{
    const int height = std::max(1, analysis().buffers[rows.buffer].shape.height);
    const auto yOf = [&](int row) {
        return m_tensorBand.begin + std::clamp(row, 0, height) * m_tensorBand.size() / height;
    };
    const int tensorWidth = m_pitch * 3 / 10;
    return {centreOf(m_columnOf.at(rows.buffer)) - tensorWidth / 2, yOf(rows.rows.begin), tensorWidth,
            std::max(1, yOf(rows.rows.end) - yOf(rows.rows.begin))};
}

QRect CascadeDiagram::slotBox(BufferId buffer, int slot) const
{
    const int count = analysis().buffers[buffer].slots;
    const int room = m_pitch - slotMargin;
    const int lines = std::clamp(ceilDiv(count, std::max(1, room / slotWidth())), 1, m_slotBand.size() / (m_line + 3));
    const int inLine = ceilDiv(count, lines);
    const double width = std::min(m_line * 1.8, static_cast<double>(room) / inLine);
    const auto xOf = [&](int place) {
        return centreOf(m_columnOf.at(buffer)) + qRound((place - inLine / 2.0) * width);
    };
    const int left = xOf(slot % inLine);
    return {left, m_slotBand.begin + slot / inLine * (m_line + 3), std::max(1, xOf(slot % inLine + 1) - left - 1),
            m_line + 2};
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
        paintSlots(painter, column, slots);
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
    QColor fill = colours().featureMap;
    fill.setAlphaF(isActive ? 0.45F : 0.12F);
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
    static const QRegularExpression window("(?<=\\d)x");
    const auto titleOf = [this](const Producer& producer, int detail) {
        const analyse::OperationUse& operation = analysis().operations[producer.operation];
        const QString type = qString(operation.type).replace("convolution", "conv").replace(window, "×");
        const QString brief = type.section(' ', 0, 0).replace("depthwise", "dw");
        return QString("#%1").arg(indexOf(operation.layer)) + (detail == 0   ? ' ' + type
                                                               : detail == 1 ? ' ' + brief
                                                                             : QString());
    };
    QStringList titles;
    for (int detail = 0; detail < 3; ++detail) {
        QStringList parts;
        for (const Producer& producer : column.producers) {
            parts << titleOf(producer, detail);
        }
        titles << parts.join(", ");
    }
    return titles << titleOf(shown, 2);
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
    if (!column.producers.empty() && std::ssize(column.producers.front().stripes) * 4 <= whole.height()) {
        for (const analyse::StripeUse& stripe : column.producers.front().stripes) {
            painter.fillRect(whole.left(), boxOf(stripe.output).top(), whole.width(), 1, colours().border);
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

void CascadeDiagram::paintSlots(QPainter& painter, int column, const std::vector<analyse::Slot>& slots) const
{
    const BufferId id = m_columns[column].buffer;
    const analyse::Buffer& buffer = analysis().buffers[id];
    if (buffer.kind != program::BufferKind::Rolling) {
        const QRect line(captionBox(column).left(), m_slotBand.begin, captionBox(column).width(), m_line + 2);
        drawFitting(painter, line,
                    buffer.sharesWith.empty() ? QStringList{"held whole", "whole"}
                                              : QStringList{"shares its storage", "shared"},
                    colours().mutedText, Qt::AlignHCenter);
        return;
    }
    for (int slot = 0; slot < std::ssize(slots); ++slot) {
        const QRect box = slotBox(id, slot);
        painter.setPen(paintSlot(painter, box, slots[slot].state, colourOf(buffer.kind)));
        const QString label = QString::number(slots[slot].row);
        if (slots[slot].row >= 0 && painter.fontMetrics().horizontalAdvance(label) <= box.width()) {
            painter.drawText(box, Qt::AlignCenter, label);
        }
    }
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
                rolls ? QStringList{rows + " rows", rows}
                      : QStringList{extentText(buffer.shape), countOf(buffer.shape.height, "row")},
                colours().text, Qt::AlignHCenter);
    drawFitting(painter, line.translated(0, m_line),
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
        if (!column.producers.empty()) {
            for (const analyse::StripeUse& stripe : column.producers.front().stripes) {
                if (boxOf(stripe.output).contains(point)) {
                    return {column.buffer, stripe};
                }
            }
        }
        if (boxOf({column.buffer, {0, INT_MAX}}).contains(point) ||
            captionBox(index).adjusted(0, -m_slotBand.size(), 0, 0).contains(point)) {
            return {column.buffer, {}};
        }
    }
    return {};
}

} // namespace weir::ui
