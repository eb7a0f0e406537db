#pragma once

#include "ui/state/selection.h"
#include "ui/views/graph/node_text.h"

#include <QGraphicsItem>

namespace weir::ui {

enum class Colouring { Family, Placement, Time, LiveBytes };

/// What the items read when they paint, so that a change costs only a repaint of the visible ones.
struct GraphState {
    const Selection* selection = nullptr;
    SharedCompilation compilation;
    Network network;
    NodeText text;
    Colouring colouring = Colouring::Family;
    double hottest = 0;
    std::set<int> matches; ///< Nodes that the search has found.

    [[nodiscard]] bool showsHeat() const { return compilation && colouring >= Colouring::Time; }
    [[nodiscard]] QString heatText(double heat) const;

    /// What the colouring measures: seconds or bytes.
    [[nodiscard]] double heatOf(const Network::Node& node) const;
    [[nodiscard]] QColor colourOf(const Network::Node& node) const;
    [[nodiscard]] bool isPinned(const Network::Node& node) const;
    [[nodiscard]] BufferId bufferOf(const Network::Value& value) const;
    [[nodiscard]] bool holds(const Highlight& highlight, const Network::Value& value) const;
    [[nodiscard]] bool holds(const Highlight& highlight, const Network::Node& node) const;
};

class GraphItem : public QGraphicsItem {
public:
    explicit GraphItem(const GraphState& state) : m_state(state) {}

    [[nodiscard]] virtual Subject subject() const = 0;
    [[nodiscard]] virtual QString description() const;

protected:
    [[nodiscard]] const GraphState& state() const { return m_state; }

private:
    const GraphState& m_state;
};

class NodeItem : public GraphItem {
public:
    NodeItem(const GraphState& state, int node, const QRectF& box);

    [[nodiscard]] const Network::Node& node() const { return state().network.nodes[m_node]; }
    [[nodiscard]] Subject subject() const override;
    [[nodiscard]] QString description() const override;
    [[nodiscard]] QRectF unfoldButton() const { return state().text.guestsOf(node(), m_box); }
    [[nodiscard]] QRectF boundingRect() const override { return m_box.adjusted(-8, -8, 8, 5); }
    [[nodiscard]] QPainterPath shape() const override;
    void paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget) override;

private:
    [[nodiscard]] const analyse::Layer* layer() const;
    [[nodiscard]] QString name() const;

    int m_node;
    QRectF m_box;
};

class LinkItem : public GraphItem {
public:
    LinkItem(const GraphState& state, const LayoutLink& link, double width);

    [[nodiscard]] Subject subject() const override;
    [[nodiscard]] QString description() const override;
    [[nodiscard]] QRectF boundingRect() const override;
    [[nodiscard]] QPainterPath shape() const override;
    void paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget) override;

private:
    LayoutLink m_link;
    double m_width;
};

/// A tensor's shape, beside its edge.
class ShapeLabel : public GraphItem {
public:
    ShapeLabel(const GraphState& state, int edge, const QRectF& box);

    [[nodiscard]] Subject subject() const override;
    [[nodiscard]] QString description() const override { return state().network.tensors[m_edge].description; }
    [[nodiscard]] QRectF boundingRect() const override { return m_box; }
    void paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget) override;

private:
    int m_edge;
    QRectF m_box;
};

/// Where the curved part of a link passes a height.
[[nodiscard]] double xAlong(const LayoutLink& link, double y);

class FrameItem : public GraphItem {
public:
    FrameItem(const GraphState& state, CascadeId cascade, const QPainterPath& outline);

    [[nodiscard]] Subject subject() const override { return m_cascade; }
    [[nodiscard]] QRectF boundingRect() const override { return m_outline.boundingRect().adjusted(-2, -2, 2, 2); }
    [[nodiscard]] QPainterPath shape() const override { return m_outline; }
    void paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget) override;

    /// How far a frame reaches beyond its nodes.
    static constexpr QMarginsF margins{7, 19, 7, 6};

private:
    CascadeId m_cascade;
    QPainterPath m_outline;
};

/// A frame's name, which lies over the edges as the frame lies under them.
class FrameLabel : public GraphItem {
public:
    /// `head` is the box of the cascade's first node.
    FrameLabel(const GraphState& state, CascadeId cascade, const QRectF& head);

    [[nodiscard]] QRectF foldButton() const { return {m_line.topLeft(), QSizeF(m_line.height(), m_line.height())}; }
    [[nodiscard]] Subject subject() const override { return m_cascade; }
    [[nodiscard]] QRectF boundingRect() const override { return m_line; }
    void paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget) override;

private:
    CascadeId m_cascade;
    QRectF m_line;
};

} // namespace weir::ui
