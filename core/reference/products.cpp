#include "reference/products.h"

namespace weir::reference {
namespace {

WEIR_FOR_EACH_TARGET void dotProductsOfPair(StridedRows patches, StridedRows weights, int filters, int length,
                                            std::int32_t* __restrict sums)
{
    const std::int16_t* first = patches.values;
    const std::int16_t* second = first + patches.stride;
    for (int filter = 0; filter < filters; filter += filtersAtOnce) {
        const std::int16_t* row = weights.values + filter * weights.stride;
        std::int32_t ofFirst[filtersAtOnce] = {};
        std::int32_t ofSecond[filtersAtOnce] = {};
        for (int i = 0; i < (length & -productsAtOnce); ++i) {
#pragma GCC unroll 4
            for (int f = 0; f < filtersAtOnce; ++f) {
                ofFirst[f] += first[i] * row[f * weights.stride + i];
                ofSecond[f] += second[i] * row[f * weights.stride + i];
            }
        }
#pragma GCC unroll 4
        for (int f = 0; f < filtersAtOnce; ++f) {
            sums[filter + f] = ofFirst[f];
            sums[filters + filter + f] = ofSecond[f];
        }
    }
}

WEIR_FOR_EACH_TARGET void addShortProducts(const std::int16_t* values, const std::int16_t* weights, int count,
                                           std::int32_t* __restrict sums)
{
    for (int i = 0; i < count; ++i) {
        sums[i] += values[i] * weights[i];
    }
}

WEIR_FOR_EACH_TARGET void addLongProducts(const std::int32_t* values, const std::int16_t* weights, int count,
                                          std::int32_t* __restrict sums)
{
    for (int i = 0; i < count; ++i) {
        sums[i] += values[i] * weights[i];
    }
}

} // namespace

void dotProducts(StridedRows patches, StridedRows weights, int filters, int length, std::int32_t* sums)
{
    dotProductsOfPair(patches, weights, filters, length, sums);
}

void addProducts(const std::int16_t* values, const std::int16_t* weights, int count, std::int32_t* sums)
{
    addShortProducts(values, weights, count, sums);
}

void addProducts(const std::int32_t* values, const std::int16_t* weights, int count, std::int32_t* sums)
{
    addLongProducts(values, weights, count, sums);
}

} // namespace weir::reference
