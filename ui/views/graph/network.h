#pragma once

#include "ui/state/subject.h"
#include "ui/views/graph/layout.h"

#include <QString>

namespace weir::ui {

/// What the graph view draws, before it is laid out.
struct Network {
    enum class Kind { Layer, Input, Output, Fold };

    struct Node {
        Kind kind = Kind::Layer;
        std::vector<LayerId> layers; ///< Its own, then any that are folded into it.
        int tensor = -1;             ///< For an input or output: its entry in `tensors`.
        QString title;
        QString type;
        QString shape;
        QString fullName;
        analyse::Family family = analyse::Family::Other;
        QString guests;         ///< The fused and removed operators that are folded into it: "+ PAD".
        QString tag;            ///< "CPU", "fused", "removed", or the name of its chain.
        bool isDropped = false; ///< By an edit. It has no edges, and is never shown.
        bool isRefused = false; ///< The target cannot run it.
    };

    /// A source model's is known by its index, and a compiled file's by the buffer that was inferred.
    struct Value {
        TensorId tensor = none<TensorId>;
        BufferId buffer = none<BufferId>;
        Bytes bytes = 0;
        QString description;
        QString shape;
    };

    std::vector<Node> nodes;
    std::vector<LayoutEdge> edges;
    std::vector<Value> tensors; ///< One for each edge.
};

/// Node n is operator n.
[[nodiscard]] Network networkOf(const Model& model);

/// For a compiled file. Node n is layer n.
[[nodiscard]] Network networkOf(const analyse::Analysis& analysis);

/// For a compiled file, with the tensors that pass between an ExecuTorch method's calls.
[[nodiscard]] Network networkOf(const analyse::Analysis& analysis, const Model& compiled);

/// Makes one node of each group of layers, in a network that has no folds yet.
[[nodiscard]] Network foldGroups(const Network& network, const std::vector<std::vector<LayerId>>& groups);

/// For each layer, the one that it can be folded into, if it is fused or removed and that invents no edge.
[[nodiscard]] IdVector<LayerId, LayerId> hostsIn(const Network& network, const analyse::Analysis& analysis);

/// Takes each node of one layer into that of its host, if it has one, and leaves out those that are dropped.
[[nodiscard]] Network foldIntoHosts(const Network& network, const IdVector<LayerId, LayerId>& hosts);

/// The layers of each cascade, with the fused and bypassed ones that lie among them. No layer is in two.
[[nodiscard]] IdVector<CascadeId, std::vector<LayerId>> cascadeMembers(const Network& network,
                                                                       const analyse::Analysis& analysis);

} // namespace weir::ui
