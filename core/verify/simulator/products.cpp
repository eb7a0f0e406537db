#include "verify/simulator/products.h"

#if defined(WEIR_TARGET_CLONES) && defined(__x86_64__)
#define WEIR_FOR_EACH_TARGET __attribute__((target_clones("avx2", "default")))
#else
#define WEIR_FOR_EACH_TARGET
#endif

namespace weir::verify {

WEIR_FOR_EACH_TARGET void addDotProducts(Rows patches, Rows weights, int filters, int length, std::int64_t* sums)
{
    const std::int16_t* first = patches.values;
    const std::int16_t* second = first + patches.stride;
    for (int filter = 0; filter < filters; filter += 4) {
        const std::int16_t* row = weights.values + filter * weights.stride;
        std::int32_t ofFirst[4] = {};
        std::int32_t ofSecond[4] = {};
        for (int i = 0; i < (length & ~15); ++i) {
#pragma GCC unroll 4
            for (int f = 0; f < 4; ++f) {
                ofFirst[f] += first[i] * row[f * weights.stride + i];
                ofSecond[f] += second[i] * row[f * weights.stride + i];
            }
        }
#pragma GCC unroll 4
        for (int f = 0; f < 4; ++f) {
            sums[filter + f] += ofFirst[f];
            sums[filters + filter + f] += ofSecond[f];
        }
    }
}

WEIR_FOR_EACH_TARGET void addProducts(const std::int32_t* values, const std::int16_t* weights, int count,
                                      std::int64_t* sums)
{
    for (int i = 0; i < count; ++i) {
        sums[i] += static_cast<std::int32_t>(values[i] * weights[i]);
    }
}

} // namespace weir::verify
