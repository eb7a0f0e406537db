#pragma once

#include "lower/arrays/builder.h"

/// Reductions over the dimensions that `isReduced` marks (docs/hardware/lowering.md, sections 4.2 and 4.3). A result
/// has the other dimensions that are longer than 1.
namespace weir::lower {

/// What turns a sum into a result.
struct Requantisation {
    program::Scale scale;
    program::Rounding rounding;
    ElementFormat format;
};

/// Sums the elements less their zero point, and rounds once.
[[nodiscard]] Array reduceSum(Builder& builder, const Array& input, const std::vector<bool>& isReduced,
                              const Requantisation& requantisation);

/// The greatest stored value, or the least. The input has no zero point.
[[nodiscard]] Array reduceExtreme(Builder& builder, const Array& input, const std::vector<bool>& isReduced,
                                  bool isLeast);

/// The first position of that value along one dimension, in 4 or 8 bytes.
[[nodiscard]] Array indexOfExtreme(Builder& builder, const Array& input, const std::vector<bool>& isReduced,
                                   bool isLeast, int indexBytes);

/// The same, for an NPU with a pool that finds the position.
[[nodiscard]] Array indexByPool(Builder& builder, const Array& input, const std::vector<bool>& isReduced, bool isLeast,
                                int indexBytes);

} // namespace weir::lower
