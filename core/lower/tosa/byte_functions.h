#pragma once

#include "lower/tosa/network.h"

#include <array>

namespace weir::lower::tosa {

/// A tensor each of whose elements depends only on the element in its place in one tensor of 8 bits.
struct ByteFunction {
    TensorId source = none<TensorId>;       ///< None if it is the same everywhere.
    std::array<std::int32_t, 256> values{}; ///< For each byte of the source.
    std::vector<TensorId> steps;            ///< The tensors after the source, itself last.
};

/// Null for a tensor that is no such thing.
using ByteFunctions = IdVector<TensorId, std::shared_ptr<const ByteFunction>>;

/// The reference kernels work out the values. A function starts as far back as it can without making anything twice,
/// or as it must: x * sigmoid(x) starts at x.
[[nodiscard]] ByteFunctions byteFunctionsOf(const Network& network);

} // namespace weir::lower::tosa
