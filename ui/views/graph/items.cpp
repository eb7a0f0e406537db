#include "ui/views/graph/items.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"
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

/// Of the curved part of a link, up to its arrowhead.
std::array<QPointF, 4> controlPointsOf(const LayoutLink& link)
{
    const QPointF end = link.to - QPointF(0, link.target >= 0 ? 6 : 0);
    const QPointF bend(0, (end.y() - link.from.y()) * 0.6);
    return {link.from, link.from + bend, end - bend, end};
}

QPainterPath curveOf(const LayoutLink& link)
{
    const auto [start, second, third, end] = controlPointsOf(link);
    QPainterPath path(start);
    path.cubicTo(second, third, end);
    return path;
}

Subject subjectOfEdge(const GraphState& state, int edge)
{
    const BufferId buffer = state.bufferOf(state.network.tensors[edge]);
    return exists(buffer) ? Subject(buffer) : Subject();
}

} // namespace

double GraphState::heatOf(const Network::Node& node) const
{
    double heat = 0;
    for (const LayerId id : node.layers) {
        const analyse::Layer& layer = compilation->analysis.layers[id];
        heat = colouring == Colouring::Time ? heat + compilation->analysis.secondsOf(layer)
                                            : std::max<double>(heat, layer.liveBytes);
    }
    return heat;
}

QString GraphState::heatText(double heat) const
{
    return colouring == Colouring::Time ? qString(formatSeconds(heat)) : bytesText(static_cast<Bytes>(heat));
}

QColor GraphState::colourOf(const Network::Node& node) const
{
    if (node.layers.empty()) {
        return colours().modelIo;
    }
    if (node.isRefused) {
        return colours().error;
    }
    if (showsHeat()) {
        return heatOf(node) > 0 ? heatColour(heatOf(node) / hottest) : colours().border;
    }
    if (node.kind == Network::Kind::Fold) {
        return colours().rolling;
    }
    if (!compilation || colouring == Colouring::Family) {
        return ui::colourOf(node.family);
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
        return subjectOfEdge(state(), node().tensor);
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
    if (layer() == nullptr) {
        return node().title + " · " + node().type + '\n' + node().fullName;
    }
    QString text = GraphItem::description();
    const analyse::Analysis& analysis = state().compilation->analysis;
    for (const LayerId guest : std::span(node().layers).subspan(1)) {
        text += "\n+ " + layerText(analysis, guest) + " · " + qString(analysis.layers[guest].type) + ", " +
                qString(nameOf(analysis.layers[guest].placement));
    }
    return node().guests.isEmpty() ? text : text + "\nClick the + to unfold them.";
}

QPainterPath NodeItem::shape() const
{
    QPainterPath path;
    path.addRect(m_box);
    return path;
}

QString NodeItem::name() const
{
    if (!state().showsHeat() || node().layers.empty()) {
        return node().title;
    }
    const QString figure = layer() != nullptr && state().colouring == Colouring::Time
                               ? layerTimeText(state().compilation->analysis, *layer())
                           : state().heatOf(node()) > 0 ? state().heatText(state().heatOf(node()))
                                                        : QString();
    return figure.isEmpty() ? node().title : node().title.section(' ', 0, 0) + " · " + figure;
}

void NodeItem::paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/, QWidget* /*widget*/)
{
    const Colours& c = colours();
    const Placement placement = layer() != nullptr ? layer()->placement : Placement::Npu;
    const bool isFaint = placement == Placement::Fused || placement == Placement::Removed;
    const QColor colour = state().colourOf(node());
    const QColor heading = isFaint || node().layers.empty() ? tint(colour, 0.25) : colour;
    constexpr double radius = 5;

    painter->setPen(Qt::NoPen);
    if (state().matches.contains(m_node)) {
        painter->setBrush(tint(c.weights, 0.6));
        painter->drawRoundedRect(m_box.adjusted(-4, -4, 4, 4), radius + 3, radius + 3);
    }
    if (node().isRefused) {
        painter->setBrush(tint(c.error, 0.35));
        painter->drawRoundedRect(m_box.adjusted(-5, -5, 5, 5), radius + 4, radius + 4);
    }
    painter->setBrush(heading);
    painter->setPen(isFaint ? QPen(tint(c.text, 0.5), 1, Qt::DashLine) : QPen(colour, 1));
    painter->drawRoundedRect(m_box, radius, radius);
    if (isLegible(*painter)) {
        const QRectF body = m_box.adjusted(0.5, m_box.height() / 2, -0.5, -0.5);
        painter->setPen(Qt::NoPen);
        painter->setBrush(c.background);
        painter->drawRoundedRect(body, radius - 1, radius - 1);
        painter->fillRect(QRectF(body.topLeft(), QSizeF(body.width(), radius)), c.background);
        if (placement == Placement::Cpu) {
            hatch(*painter, body.adjusted(1, 0, -1, -1), tint(c.cpu, 0.35));
        }
        state().text.paint(*painter, node(), m_box, name(), labelColourOn(heading), isFaint ? c.mutedText : c.text);
    }
    if (const bool selected = state().holds(state().selection->selected(), node());
        selected || state().holds(state().selection->hovered(), node())) {
        drawOutline(*painter, m_box.adjusted(-2, -2, 2, 2), selected, radius + 2);
    }
    if (isLegible(*painter) && state().isPinned(node())) {
        drawPinBadge(*painter, m_box.topRight());
    }
}

LinkItem::LinkItem(const GraphState& state, const LayoutLink& link, double width)
    : GraphItem(state), m_link(link), m_width(width)
{
    setZValue(1);
    setFlag(ItemUsesExtendedStyleOption);
}

Subject LinkItem::subject() const
{
    return subjectOfEdge(state(), m_link.edge);
}

QString LinkItem::description() const
{
    return state().network.tensors[m_link.edge].description;
}

QRectF LinkItem::boundingRect() const
{
    return QRectF(m_link.from, QPointF(m_link.to.x(), m_link.bottom)).normalized().adjusted(-8, -4, 8, 4);
}

double xAlong(const LayoutLink& link, double y)
{
    const auto [start, second, third, end] = controlPointsOf(link);
    Interval<double> times{0, 1};
    QPointF point;
    for (int round = 0; round < 8; ++round) {
        const double t = (times.begin + times.end) / 2;
        const double u = 1 - t;
        point = u * u * u * start + 3 * u * t * (u * second + t * third) + t * t * t * end;
        (point.y() < y ? times.begin : times.end) = t;
    }
    return point.x();
}

QPainterPath LinkItem::shape() const
{
    QPainterPath path = curveOf(m_link);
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
        painter->drawPath(curveOf(m_link));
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

ShapeLabel::ShapeLabel(const GraphState& state, int edge, const QRectF& box)
    : GraphItem(state), m_edge(edge), m_box(box)
{
    setZValue(1.2);
}

Subject ShapeLabel::subject() const
{
    return subjectOfEdge(state(), m_edge);
}

void ShapeLabel::paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/, QWidget* /*widget*/)
{
    if (isLegible(*painter)) {
        painter->setFont(smallFont());
        drawFitting(*painter, m_box, {state().network.tensors[m_edge].shape}, colours().mutedText, Qt::AlignHCenter);
    }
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
}

} // namespace weir::ui
