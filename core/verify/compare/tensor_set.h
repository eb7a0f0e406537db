#pragma once

#include "model/model.h"

#include <algorithm>

namespace weir::verify {

/// A flag for each tensor of a graph.
class TensorSet {
public:
    explicit TensorSet(const Model& graph) : m_graph(graph), m_flags(graph.tensors.size()) {}

    void add(TensorId id)
    {
        if (exists(id)) {
            m_flags[indexOf(id)] = true;
        }
    }
    void add(const std::vector<TensorId>& ids)
    {
        std::for_each(ids.begin(), ids.end(), [this](TensorId id) { add(id); });
    }
    /// The operator's outputs, and the variables that it may change.
    void addResultsOf(const Operator& op)
    {
        add(op.outputs);
        for (const TensorId id : op.inputs) {
            if (op.code == OpCode::UnidirectionalSequenceLstm && exists(id) && m_graph.tensors[id].isVariable) {
                add(id);
            }
        }
    }
    void remove(TensorId id) { m_flags[indexOf(id)] = false; }

    [[nodiscard]] bool has(TensorId id) const { return exists(id) && m_flags[indexOf(id)]; }

    /// Adds all that is computed from its members, through calls, loops and resource variables. A SHAPE is not.
    void addDescendants();

    /// Adds all that its members are computed from, but neither the `barriers` nor what lies only behind those.
    void addAncestors(const std::vector<TensorId>& barriers = {});

private:
    const Model& m_graph;
    std::vector<bool> m_flags;
};

} // namespace weir::verify
