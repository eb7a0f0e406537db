#pragma once

#include "lower/arrays/builder.h"
#include "model/model.h"

namespace weir::lower {

/// How the NPU reads a tensor's elements. Types that it can only move are seen as int16 or uint8.
[[nodiscard]] ElementFormat formatOf(const Tensor& tensor);

/// A Builder that also knows where each of a model's tensors lies.
class TensorBuilder : public Builder {
public:
    TensorBuilder(const Model& model, WorkingGraph& graph);

    /// Adds to the same graph, for the same operators, from a model that lowering has made up.
    [[nodiscard]] TensorBuilder over(const Model& madeUp);

    /// Whether one operator alone reads a tensor, and the NPU computes it.
    [[nodiscard]] bool isPassedOn(TensorId id) const;
    [[nodiscard]] Array arrayOf(TensorId id);
    void define(TensorId id, const Array& array);
    /// Makes room for a tensor that is about to be computed, in row-major order or another order of its dimensions.
    Array produce(TensorId id, const std::vector<int>& order = {});

    /// Makes these tensors values that the runtime knows, and sets a flag of each: `isInput` or `isOutput`.
    void exposeInterface(const std::vector<TensorId>& tensors, bool Value::* flag);
    void callCpu(const Operator& op);

private:
    /// The value that the runtime knows as this tensor, into which it is copied if it has been defined elsewhere.
    ValueId expose(TensorId id);
    void nameTensor(ValueId value, TensorId id);

    const Model& m_model;
    bool m_namesTensors = true; ///< Whether they are the model's own.
    IdVector<TensorId, std::optional<Array>> m_arrays;
    IdVector<TensorId, ValueId> m_exposed;
    IdVector<TensorId, OperatorId> m_definers;
    IdVector<TensorId, int> m_readers;
};

} // namespace weir::lower
