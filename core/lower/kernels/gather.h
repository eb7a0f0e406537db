#pragma once

#include "lower/arrays/builder.h"

#include <functional>

namespace weir::lower {

/// Evenly spaced outputs along one axis that come from evenly spaced inputs.
struct SlicePair {
    Slice output;
    Slice input; ///< Its step may be 0 or negative.
};

/// Covers a list of input positions, one for each output, with few pairs. `mayJoin` says whether two outputs may
/// follow each other in one.
[[nodiscard]] std::vector<SlicePair> slicePairsOf(const std::vector<int>& positions,
                                                  const std::function<bool(int, int)>& mayJoin = {});

/// The array with these positions along one dimension: a view if there is one, and otherwise a copy.
[[nodiscard]] Array gathered(Builder& builder, const Array& array, int dimension, const std::vector<int>& positions);

/// The same for a single slice, which may go backwards.
[[nodiscard]] Array slicedOrCopied(Builder& builder, const Array& array, int dimension, Slice slice);

/// The array with each position along one dimension repeated, as a view if there is one.
[[nodiscard]] Array repeated(Builder& builder, const Array& array, int dimension, int repeats);

/// The whole array repeated so many times along each dimension, as a view if there is one.
[[nodiscard]] Array tiledCopies(Builder& builder, const Array& array, const std::vector<int>& repeats);

/// The low bytes of each element, as many as `format` has, where they lie.
[[nodiscard]] Array lowPartsOf(Array array, ElementFormat format);

/// The array with a further dimension, along which each element is several of `format`.
[[nodiscard]] Array splitElements(const Array& array, ElementFormat format);

/// The reverse, as a new array of this shape.
[[nodiscard]] Array joinedElements(Builder& builder, const Array& parts, const Shape& shape, ElementFormat format);

/// result[p, i, n, j] = table[p, i, indices[p, n], j], by one indexed DMA. The indices are int32.
[[nodiscard]] Array lookedUp(Builder& builder, const Array& table, const Array& indices);

} // namespace weir::lower
