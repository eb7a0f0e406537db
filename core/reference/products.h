#pragma once

#include "base/target_clones.h"

#include <cstdint>

/// The innermost loops of convolutions, for the reference kernels and the simulator. Every sum must fit 32 bits.
namespace weir::reference {

/// Rows of values, `stride` apart.
struct StridedRows {
    const std::int16_t* values;
    std::int64_t stride;
};

inline constexpr int filtersAtOnce = 4;
inline constexpr int productsAtOnce = 16;

/// Sets sums[p * filters + f] to the dot product of patch p and filter f, for two patches. `filters` is a multiple of
/// `filtersAtOnce`, and `length` of `productsAtOnce`.
void dotProducts(StridedRows patches, StridedRows weights, int filters, int length, std::int32_t* sums);

/// sums[i] += values[i] * weights[i]
void addProducts(const std::int16_t* values, const std::int16_t* weights, int count, std::int32_t* sums);
void addProducts(const std::int32_t* values, const std::int16_t* weights, int count, std::int32_t* sums);

} // namespace weir::reference
