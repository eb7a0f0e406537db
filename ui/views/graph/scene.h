#pragma once

#include "ui/views/graph/items.h"

#include <QGraphicsScene>

namespace weir::ui {

/// The laid-out network. Only a new network, a fold or a new placement moves its nodes; a new schedule changes colours
/// and frames.
class GraphScene : public QGraphicsScene {
public:
    explicit GraphScene(const Selection& selection);
    ~GraphScene() override;

    void setNetwork(Network network, SharedCompilation compilation);

    /// Returns whether the nodes have moved.
    bool setCompilation(SharedCompilation compilation);
    void setColouring(Colouring colouring);

    /// Shows the fused and removed operators of a layer as nodes of their own, or folds them back into it.
    void setGuestsShown(LayerId host, bool shown);
    void setAllGuestsShown(bool shown);

    /// The layer that a fused or removed one folds into, if any.
    [[nodiscard]] LayerId hostOf(LayerId layer) const { return m_hosts.has(layer) ? m_hosts[layer] : none<LayerId>; }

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
    bool adoptPlacements();
    void addShapeLabels();
    void addFrames();
    [[nodiscard]] QPainterPath outlineAround(const std::set<int>& nodes) const;

    GraphState m_state;
    Network m_unfolded;
    std::vector<std::vector<LayerId>> m_folds;
    GraphLayout m_layout;
    std::vector<QRectF> m_boxesByTop; ///< These two keep the cost of a frame independent of the size of the graph.
    std::vector<std::vector<LayoutLink>> m_linksInto;
    QStringList m_tags;
    IdVector<LayerId, LayerId> m_hosts;
    std::set<LayerId> m_toggledHosts; ///< Those that differ from the rest in showing their guests.
    bool m_showsGuests = false;
    IdVector<LayerId, int> m_nodeOfLayer;
    std::vector<NodeItem*> m_nodes;
    std::vector<FrameItem*> m_frames;
    std::vector<FrameLabel*> m_labels;
};

} // namespace weir::ui
