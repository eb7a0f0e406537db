#pragma once

#include <cstdint>

/// The innermost loops of the convolutions, which are built for several instruction sets.
namespace weir::verify {

/// Rows of values, `stride` apart.
struct Rows {
    const std::int16_t* values;
    std::int64_t stride;
};

/// Adds to sums[p * filters + f] the dot product of patch p and filter f, for two patches. `filters` is a multiple of
/// 4 and `length` of 16. Each dot product must fit 32 bits.
void addDotProducts(Rows patches, Rows weights, int filters, int length, std::int64_t* sums);

/// sums[i] += values[i] * weights[i]
void addProducts(const std::int32_t* values, const std::int16_t* weights, int count, std::int64_t* sums);

} // namespace weir::verify
