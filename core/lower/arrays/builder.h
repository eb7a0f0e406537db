#pragma once

#include "lower/arrays/working_graph.h"

#include <span>

namespace weir::lower {

/// An array inside a border of one value.
struct PaddedArray {
    Array inner;
    Shape before; ///< The border ahead of it in each dimension.
    int fill = 0;
    OperatorId pad = none<OperatorId>;
};

/// An array that is the double of another in height and width, by repetition.
struct DoubledArray {
    Array result;
    Array source;
    OperatorId resize = none<OperatorId>;
};

/// An array that holds others side by side along one dimension.
struct ConcatenatedArray {
    Array whole;
    std::vector<Array> parts;
    int dimension = 0;
};

class Builder;

/// How to compute some rows of a batch of matrices without the rest. Row i of such a tile is rotated left by i places
/// (kernels/matrix_product.cpp says why).
struct TileRecipe {
    int rows = 0; ///< Of one matrix.
    int columns = 0;
    std::function<Array(Builder&, int matrix, Slice rows)> compute;
};

/// Adds operations on arrays to a working graph, for one source operator after another.
class Builder {
public:
    explicit Builder(WorkingGraph& graph) : m_graph(graph) {}

    [[nodiscard]] const Capabilities& capabilities() const { return m_graph.capabilities; }
    [[nodiscard]] bool unfoldsColumns() const { return m_graph.unfoldsColumns; }
    [[nodiscard]] double shareOfTiles() const { return m_graph.shareOfTiles; }
    [[nodiscard]] bool takes(Alternative alternative, Bytes concerned) { return m_graph.takes(alternative, concerned); }
    [[nodiscard]] bool takes(Alternative alternative, const Array& concerned)
    {
        return takes(alternative, concerned.bytes());
    }
    [[nodiscard]] bool avoids(Behaviour behaviour) const { return m_graph.avoids(behaviour); }
    [[nodiscard]] Avoidance avoidance() const { return {m_graph.conservative, m_graph.avoided}; }

    /// The operations that follow belong to the first of these operators, and the rest are fused into them.
    void begin(std::vector<OperatorId> operators) { m_operators = std::move(operators); }
    void fuse(OperatorId other) { m_operators.push_back(other); }

    [[nodiscard]] Array allocate(const Shape& shape, ElementFormat format, const std::vector<int>& order = {});
    [[nodiscard]] Array allocateLike(const Array& like, const Shape& shape, const std::vector<int>& order = {});
    [[nodiscard]] Array constant(const std::vector<std::int64_t>& elements, const Shape& shape, ElementFormat format);
    [[nodiscard]] bool isModelInput(const Array& array) const { return m_graph.values[array.value].isInput; }
    [[nodiscard]] SharedBlob constantOf(const Array& array) const { return m_graph.values[array.value].constant; }
    [[nodiscard]] bool isWholeValue(const Array& array) const;

    /// A copy with its dimensions in row-major order, or in this one. The copy of a constant is a constant.
    [[nodiscard]] Array packed(const Array& array, const std::vector<int>& order = {});
    /// A constant of bytes after the map, made once however often it is asked for.
    [[nodiscard]] Array mappedConstant(const Array& array, const ByteMap& map);
    /// The array, or a copy of it, for which dimensionsOf() succeeds.
    [[nodiscard]] Array separable(const Array& array);
    /// The array, or a copy of it, with one stride for each dimension and its last dimension contiguous.
    [[nodiscard]] Array addressable(const Array& array);

    void add(Compute compute);
    void addLookup(ValueId table, const graph::Lookup& lookup, ValueId result);
    Move& move(const Array& from, const Array& to);
    void fill(const Array& to, std::int64_t element);

    /// Remembers how a value was padded, so that its readers can do without it.
    void noteBorder(const Array& whole, const Array& inner, const Shape& before, int fill);
    /// What lies inside the border, in the dimensions of `array`, if that is all of a padded value.
    [[nodiscard]] std::optional<PaddedArray> borderOf(const Array& array) const;
    void noteDoubling(const Array& result, const Array& source);
    [[nodiscard]] std::optional<DoubledArray> doublingOf(const Array& array) const;
    void noteConcatenation(ConcatenatedArray concatenation);
    /// The longest one whose parts are the first of these. Null if there is none.
    [[nodiscard]] const ConcatenatedArray* concatenationAtStartOf(std::span<const Array> parts, int dimension) const;
    /// Whether the caller may leave this array incomplete, which is then noted (WorkingGraph::expectsTiles).
    [[nodiscard]] bool leavesIncomplete(const Array& array);
    void noteTallerTiles(Bytes added) { m_graph.bytesOfTallerTiles = std::max(m_graph.bytesOfTallerTiles, added); }
    /// The operations of the recipe will belong to the current operators.
    void noteTileRecipe(const Array& array, TileRecipe recipe);
    /// Lasts as long as the builder. Null if several operators read the array, which then must exist whole anyway.
    [[nodiscard]] const TileRecipe* tileRecipeOf(const Array& array) const;

protected:
    [[nodiscard]] WorkingGraph& graph() const { return m_graph; }
    [[nodiscard]] const std::vector<OperatorId>& operators() const { return m_operators; }

    /// Any copy that this layout makes necessary will belong to the current operator.
    void noteRearrangement(const Array& array);
    void noteSeveralReaders(ValueId value) { m_readBySeveral.insert(value); }
    /// A move that belongs to the operator that rearranged `from`, or else to `owner`.
    void copyFor(OperatorId owner, const Array& from, const Array& to);

private:
    WorkingGraph& m_graph;
    std::vector<OperatorId> m_operators;
    std::multimap<ValueId, std::pair<Array, OperatorId>> m_rearrangements;
    std::multimap<ValueId, std::pair<Array, Array>> m_packed;
    std::map<std::pair<ValueId, ByteMap>, ValueId> m_mappedConstants;
    std::map<ValueId, std::pair<Array, PaddedArray>> m_borders;
    std::map<ValueId, DoubledArray> m_doublings;
    std::multimap<ValueId, ConcatenatedArray> m_concatenations; ///< By the value of the first part.
    std::multimap<ValueId, std::pair<Array, TileRecipe>> m_tileRecipes;
    std::set<ValueId> m_readBySeveral;
};

} // namespace weir::lower
