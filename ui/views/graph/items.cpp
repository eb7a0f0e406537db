#include "ui/views/graph/items.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/views/graph/node_text.h"
#include "ui/widgets/painting.h"
#include "ui/widgets/wording.h"

#include <QApplication>
#include <QPainter>
#include <QStyleOptionGraphicsItem>

#include <algorithm>

namespace weir::ui {
namespace {

using analyse::Placement;

bool isLegible(const QPainter& painter)
{
    return painter.worldTransform().m11() > 0.4;
}

void paintBadges(QPainter& painter, const QRectF& box, bool onCpu, bool pinned)
{
    painter.setFont(boldFont());
    // On a narrow node the badge stands on the edge, clear of the text.
    const bool isWide = box.width() >= sizeOf(NodeForm::Wide).width();
    if (onCpu) {
        drawChip(painter, box.topRight().toPoint() + (isWide ? QPoint(-4, 3) : QPoint(pinned ? -8 : 4, -12)),
                 Qt::AlignRight | Qt::AlignTop, box.toRect().adjusted(-7, -12, 7, 0), "CPU", colours().cpu, Qt::black);
    }
    if (pinned) {
        drawPinBadge(painter, box.topRight() + QPointF(-2, 2));
    }
}

} // namespace

double GraphState::heatOf(const Network::Node& node) const
{
    double heat = 0;
    for (const LayerId id : node.layers) {
        const analyse::Layer& layer = compilation->analysis.layers[id];
        heat = colouring == Colouring::Cycles ? heat + layer.cycles : std::max<double>(heat, layer.liveBytes);
    }
    return heat;
}

QColor GraphState::colourOf(const Network::Node& node) const
{
    if (node.layers.empty()) {
        return colours().modelIo;
    }
    if (!compilation) {
        return colours().border;
    }
    if (colouring != Colouring::Placement && heatOf(node) > 0) {
        return heatColour(heatOf(node) / hottest);
    }
    if (node.kind == Network::Kind::Fold) {
        return colours().rolling;
    }
    const Placement placement = compilation->analysis.layers[node.layers.front()].placement;
    return placement == Placement::Npu   ? colours().featureMap
           : placement == Placement::Cpu ? colours().cpu
                                         : colours().border;
}

BufferId GraphState::bufferOf(const Network::Value& value) const
{
    if (compilation && exists(value.tensor)) {
        for (const BufferId id : compilation->analysis.buffers.ids()) {
            const std::vector<TensorId>& tensors = compilation->analysis.buffers[id].tensors;
            if (std::find(tensors.begin(), tensors.end(), value.tensor) != tensors.end()) {
                return id;
            }
        }
    }
    return value.buffer;
}

bool GraphState::holds(const Highlight& highlight, const Network::Value& value) const
{
    const auto* id = highlight.as<BufferId>();
    if (id == nullptr || !compilation) {
        return false;
    }
    const std::vector<TensorId>& tensors = compilation->analysis.buffers[*id].tensors;
    return *id == value.buffer || std::find(tensors.begin(), tensors.end(), value.tensor) != tensors.end();
}

bool GraphState::holds(const Highlight& highlight, const Network::Node& node) const
{
    if (node.layers.empty()) {
        return holds(highlight, network.tensors[node.tensor]);
    }
    // A cascade is marked by its frame.
    const bool marksNodes = highlight.as<CascadeId>() == nullptr || node.kind == Network::Kind::Fold;
    return marksNodes && std::any_of(node.layers.begin(), node.layers.end(),
                                     [&](LayerId id) { return highlight.layers().contains(id); });
}

bool GraphState::isPinned(const Network::Node& node) const
{
    return compilation && !compilation->isInspection &&
           std::ranges::any_of(compilation->settings.pins, [&](const Pin& pin) {
               return std::ranges::find(node.layers, LayerId{indexOf(pin.op)}) != node.layers.end();
           });
}

QString GraphItem::description() const
{
    return m_state.compilation ? describeSubject(*m_state.compilation, subject()) : QString();
}

NodeItem::NodeItem(const GraphState& state, int node, const QRectF& box) : GraphItem(state), m_node(node), m_box(box)
{
    setZValue(2);
}

const analyse::Layer* NodeItem::layer() const
{
    const bool known = state().compilation && node().kind == Network::Kind::Layer;
    return known ? &state().compilation->analysis.layers[node().layers.front()] : nullptr;
}

Subject NodeItem::subject() const
{
    if (node().layers.empty()) {
        const BufferId buffer = state().bufferOf(state().network.tensors[node().tensor]);
        return exists(buffer) ? Subject(buffer) : Subject();
    }
    if (node().kind == Network::Kind::Fold && state().compilation) {
        if (const CascadeId id = state().compilation->analysis.layers[node().layers.front()].cascade; exists(id)) {
            return id;
        }
    }
    return node().layers.front();
}

QString NodeItem::description() const
{
    return layer() != nullptr ? GraphItem::description() : node().title + " · " + node().type + '\n' + node().fullName;
}

QPainterPath NodeItem::shape() const
{
    QPainterPath path;
    path.addRect(m_box);
    return path;
}

void NodeItem::paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/, QWidget* /*widget*/)
{
    const Colours& c = colours();
    const QColor colour = state().colourOf(node());
    const Placement placement = layer() != nullptr ? layer()->placement : Placement::Npu;
    const bool isFaint = placement == Placement::Fused || placement == Placement::Removed;
    const bool isHot = state().compilation && state().colouring != Colouring::Placement && state().heatOf(node()) > 0;
    const double radius = node().layers.empty() ? std::min(m_box.height() / 2, m_box.width() / 5) : 5;

    painter->setPen(Qt::NoPen);
    if (state().matches.contains(m_node)) {
        painter->setBrush(tint(c.weights, 0.6));
        painter->drawRoundedRect(m_box.adjusted(-4, -4, 4, 4), radius + 3, radius + 3);
    }
    const QColor fill = isHot ? colour : isFaint ? c.background : tint(colour, isLegible(*painter) ? 0.16 : 0.6);
    painter->setBrush(fill);
    painter->setPen(QPen(isFaint ? tint(c.text, 0.4)
                         : isHot ? c.border
                                 : colour,
                         1, isFaint ? Qt::DashLine : Qt::SolidLine));
    painter->drawRoundedRect(m_box, radius, radius);
    if (placement == Placement::Cpu) {
        hatch(*painter, m_box.adjusted(2, 1, -2, -1), isHot ? c.cpu : tint(c.cpu, 0.45));
    }
    if (const bool selected = state().holds(state().selection->selected(), node());
        selected || state().holds(state().selection->hovered(), node())) {
        drawOutline(*painter, m_box, selected, radius);
    }
    if (isLegible(*painter)) {
        const QColor ink = isHot ? labelColourOn(fill) : isFaint ? c.mutedText : c.text;
        paintText(*painter, ink, isHot ? ink : c.mutedText);
        paintBadges(*painter, m_box, placement == Placement::Cpu, state().isPinned(node()));
    }
}

void NodeItem::paintText(QPainter& painter, const QColor& ink, const QColor& faintInk) const
{
    QString figure = node().shape;
    double badgeRoom = state().isPinned(node()) ? 5 : 0;
    if (const analyse::Layer* known = layer()) {
        badgeRoom = known->placement == Placement::Cpu ? 36 : badgeRoom;
        if (exists(known->host)) {
            figure = QString("fused into #%1").arg(indexOf(known->host));
        } else if (known->placement == Placement::Removed) {
            figure = "removed";
        }
    }
    if (state().compilation && state().colouring != Colouring::Placement && state().heatOf(node()) > 0) {
        const double heat = state().heatOf(node());
        figure = state().colouring == Colouring::Cycles ? timeText(state().compilation->analysis, heat)
                                                        : bytesText(static_cast<Bytes>(heat));
    }

    paintNodeText(painter, m_box,
                  {node().title, node().type.toLower(), figure, ink, faintInk,
                   node().layers.empty() ? std::min(14.0, m_box.width() / 9) : 7, badgeRoom});
}

LinkItem::LinkItem(const GraphState& state, const LayoutLink& link, double width)
    : GraphItem(state), m_link(link), m_width(width)
{
    setZValue(1);
    setFlag(ItemUsesExtendedStyleOption);
}

Subject LinkItem::subject() const
{
    const BufferId buffer = state().bufferOf(state().network.tensors[m_link.edge]);
    return exists(buffer) ? Subject(buffer) : Subject();
}

QString LinkItem::description() const
{
    return state().network.tensors[m_link.edge].description;
}

QRectF LinkItem::boundingRect() const
{
    return QRectF(m_link.from, QPointF(m_link.to.x(), m_link.bottom)).normalized().adjusted(-8, -4, 8, 4);
}

QPainterPath LinkItem::curve() const
{
    const QPointF end = m_link.to - QPointF(0, m_link.target >= 0 ? 6 : 0);
    const QPointF bend(0, (end.y() - m_link.from.y()) * 0.6);
    QPainterPath path(m_link.from);
    path.cubicTo(m_link.from + bend, end - bend, end);
    return path;
}

QPainterPath LinkItem::shape() const
{
    QPainterPath path = curve();
    path.lineTo(m_link.to.x(), m_link.bottom);
    QPainterPathStroker stroker;
    stroker.setWidth(8);
    return stroker.createStroke(path);
}

void LinkItem::paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* /*widget*/)
{
    const Network::Value& value = state().network.tensors[m_link.edge];
    const bool marked =
        state().holds(state().selection->selected(), value) || state().holds(state().selection->hovered(), value);
    const QColor colour = tint(colours().text, marked ? 1 : 0.42);
    painter->setPen(QPen(colour, m_width, Qt::SolidLine, Qt::FlatCap));
    painter->setBrush(Qt::NoBrush);
    if (option->exposedRect.top() < m_link.to.y()) {
        painter->drawPath(curve());
    }
    if (m_link.target < 0) {
        const QRectF drop(m_link.to.x() - m_width / 2, m_link.to.y() - 0.5, m_width, m_link.bottom - m_link.to.y() + 1);
        painter->fillRect(drop & option->exposedRect.adjusted(-2, -2, 2, 2), colour);
        return;
    }
    const double half = 3 + m_width / 2;
    painter->setPen(Qt::NoPen);
    painter->setBrush(colour);
    painter->drawPolygon(QPolygonF({m_link.to, m_link.to + QPointF(-half, -7), m_link.to + QPointF(half, -7)}));
}

FrameItem::FrameItem(const GraphState& state, CascadeId cascade, const QPainterPath& outline)
    : GraphItem(state), m_cascade(cascade), m_outline(outline)
{
}

void FrameItem::paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/, QWidget* /*widget*/)
{
    const Colours& c = colours();
    const bool selected = state().selection->selected().subject() == subject();
    const bool hovered = state().selection->hovered().subject() == subject();
    painter->setPen(QPen(selected || hovered ? c.text : c.rolling, selected ? 2 : 1));
    painter->setBrush(tint(c.rolling, 0.11));
    painter->drawPath(m_outline);
}

FrameLabel::FrameLabel(const GraphState& state, CascadeId cascade, const QRectF& head)
    : GraphItem(state), m_cascade(cascade),
      m_line(head.left() - 2, head.top() - FrameItem::margins.top() + 2, head.width() + 4, 16)
{
    setZValue(1.5);
}

void FrameLabel::paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/, QWidget* /*widget*/)
{
    if (!isLegible(*painter)) {
        return;
    }
    const Colours& c = colours();
    const analyse::Cascade& cascade = state().compilation->analysis.cascades[m_cascade];
    const QRect line = m_line.toRect();
    const QColor patch = tint(c.rolling, 0.11);
    painter->setFont(boldFont());
    drawChip(*painter, line.topLeft() + QPoint(10, 0), Qt::AlignLeft | Qt::AlignTop, line, qString(cascade.name), patch,
             c.text);
    themedIcon("chevron-down").paint(painter, foldButton().adjusted(3, 3, -3, -3).toRect());
    if (cascade.bytesSaved > 0 && m_line.width() >= sizeOf(NodeForm::Wide).width()) {
        painter->setFont(QApplication::font());
        // It ends short of the corner, where the first node may have a pin.
        drawChip(*painter, line.topRight() - QPoint(7, 0), Qt::AlignRight | Qt::AlignTop, line,
                 "−" + bytesText(cascade.bytesSaved), patch, c.mutedText);
    }
}

} // namespace weir::ui
