#pragma once

#include "ui/views/graph/items.h"
#include "ui/views/graph/node_text.h"

#include <QGraphicsScene>

#include <cmath>
#include <map>

namespace weir::ui {

/// The laid-out network. Only a new network or a fold moves its nodes; a new compilation changes colours and frames.
class GraphScene : public QGraphicsScene {
public:
    explicit GraphScene(const Selection& selection);
    ~GraphScene() override;

    void setNetwork(Network network, SharedCompilation compilation);
    void setCompilation(SharedCompilation compilation);
    void setColouring(Colouring colouring);

    /// Gives the nodes the widest form in which the graph is at most `width` across, or else the narrowest.
    void fitInto(double width);

    /// The same graph with wide nodes, for a picture.
    [[nodiscard]] std::unique_ptr<GraphScene> widened() const;

    void fold(const std::vector<CascadeId>& cascades);

    /// The fold that holds this layer or, for none, all.
    void unfold(LayerId layer);
    [[nodiscard]] bool hasFolds() const { return !m_folds.empty(); }

    /// Marks the layers that a query finds, and returns them.
    std::vector<LayerId> search(const QString& query);

    [[nodiscard]] const GraphState& state() const { return m_state; }
    [[nodiscard]] const GraphLayout& layout() const { return m_layout; }
    [[nodiscard]] const std::vector<FrameItem*>& frames() const { return m_frames; }

    /// The node that shows a layer, or -1.
    [[nodiscard]] int nodeOf(LayerId layer) const;
    [[nodiscard]] Subject subjectOf(int node) const { return m_nodes[node]->subject(); }

private:
    void layOut();
    [[nodiscard]] NodeForm fittingForm();
    void addFrames();
    [[nodiscard]] QPainterPath outlineAround(const std::set<int>& nodes) const;

    GraphState m_state;
    Network m_unfolded;
    std::vector<std::vector<LayerId>> m_folds;
    GraphLayout m_layout;
    std::vector<QRectF> m_boxesByTop; ///< These two keep the cost of a frame independent of the size of the graph.
    std::vector<std::vector<LayoutLink>> m_linksInto;
    NodeForm m_form = NodeForm::Wide;
    double m_room = INFINITY;
    std::map<NodeForm, double> m_widths; ///< Of the unfolded graph, so that folding keeps the form.
    IdVector<LayerId, int> m_nodeOfLayer;
    std::vector<NodeItem*> m_nodes;
    std::vector<FrameItem*> m_frames;
    std::vector<FrameLabel*> m_labels;
};

} // namespace weir::ui
