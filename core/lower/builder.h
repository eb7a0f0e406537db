#pragma once

#include "lower/draft.h"
#include "lower/lower.h"

namespace weir::lower {

/// An array inside a border of one value.
struct Bordered {
    Array inner;
    Shape before; ///< The border ahead of it in each dimension.
    int fill = 0;
    OperatorId pad = none<OperatorId>;
};

/// An array that is the double of another in height and width, by repetition.
struct Doubled {
    Array result;
    Array source;
    OperatorId resize = none<OperatorId>;
};

/// How the NPU reads a tensor's elements. Types that it can only move are seen as int16 or uint8.
[[nodiscard]] Format formatOf(const Tensor& tensor);

/// Collects the steps of one operator after another, and knows where each tensor lies.
class Builder {
public:
    Builder(const Model& graph, const Request& request, Draft& draft);

    /// Adds to the same draft, for the same operators, from a graph that lowering has made up.
    [[nodiscard]] Builder over(const Model& madeUp);

    [[nodiscard]] const Request& request() const { return m_request; }
    [[nodiscard]] Draft& draft() { return m_draft; }

    /// The steps that follow belong to the first of these operators, and the rest are fused into them.
    void begin(std::vector<OperatorId> operators) { m_operators = std::move(operators); }
    void fuse(OperatorId other) { m_operators.push_back(other); }

    /// Whether one operator alone reads a tensor, and the NPU computes it.
    [[nodiscard]] bool isPassedOn(TensorId id) const;
    [[nodiscard]] Array arrayOf(TensorId id);
    void define(TensorId id, const Array& array);
    /// Makes room for a tensor that is about to be computed, in row-major order or another order of its dimensions.
    Array produce(TensorId id, const std::vector<int>& order = {});
    /// The value that the runtime knows as this tensor, into which it is copied if it has been defined elsewhere.
    ValueId expose(TensorId id);

    [[nodiscard]] Array allocate(const Shape& shape, Format format, const std::vector<int>& order = {});
    [[nodiscard]] Array allocateLike(const Array& model, const Shape& shape, const std::vector<int>& order = {});
    [[nodiscard]] Array constant(const std::vector<std::int64_t>& elements, const Shape& shape, Format format);
    [[nodiscard]] SharedBlob constantOf(const Array& array) const { return m_draft.values[array.value].constant; }
    [[nodiscard]] bool isWholeValue(const Array& array) const;

    /// A copy with its dimensions in row-major order, or in this one. The copy of a constant is a constant.
    [[nodiscard]] Array packed(const Array& array, const std::vector<int>& order = {});
    /// The array, or a copy of it, for which dimensionsOf() succeeds.
    [[nodiscard]] Array separable(const Array& array);
    /// The array, or a copy of it, with one stride for each dimension and its last dimension contiguous.
    [[nodiscard]] Array addressable(const Array& array);

    void add(Compute compute);
    Move& move(const Array& from, const Array& to);
    void fill(const Array& to, std::int64_t element);
    void callCpu(const Operator& op);

    /// Remembers how a value was padded, so that its readers can do without it.
    void noteBorder(const Array& whole, const Array& inner, const Shape& before, int fill);
    /// What lies inside the border, in the dimensions of `array`, if that is all of a padded value.
    [[nodiscard]] std::optional<Bordered> borderOf(const Array& array) const;
    void noteDoubling(const Array& result, const Array& source);
    [[nodiscard]] std::optional<Doubled> doublingOf(const Array& array) const;

private:
    void nameTensor(ValueId value, TensorId id);
    [[nodiscard]] Array arrayOver(ValueId value, const Tensor& tensor) const;
    [[nodiscard]] std::vector<OperatorId> ownersOfCopy(const Array& array) const;

    const Model& m_graph;
    const Request& m_request;
    Draft& m_draft;
    bool m_namesTensors = true; ///< Whether they are the model's own.
    std::vector<OperatorId> m_operators;
    IdVector<TensorId, std::optional<Array>> m_arrays;
    IdVector<TensorId, ValueId> m_exposed;
    IdVector<TensorId, OperatorId> m_definers;
    IdVector<TensorId, int> m_readers;
    /// The operator that last rearranged a value's elements, which is charged with any copy that this leads to.
    std::multimap<ValueId, std::pair<Array, OperatorId>> m_rearrangements;
    std::multimap<ValueId, std::pair<Array, Array>> m_packed;
    std::map<ValueId, std::pair<Array, Bordered>> m_borders;
    std::map<ValueId, Doubled> m_doublings;
};

} // namespace weir::lower
