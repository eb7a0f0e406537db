#pragma once

#include "weights/filter.h"

#include <rapidcheck.h>

namespace weir::test {

/// Stretches of dense, sparse, clustered, constant, extreme and zero weights, so that every mode has its turn.
[[nodiscard]] std::vector<std::int16_t> mixedWeights(std::size_t count, std::uint32_t seed);

/// Like trained weights: a bell curve, cut off at 127.
[[nodiscard]] weights::SharedFilter bellFilter(int outputs, int kernel, int inputs, double deviation = 30);

/// Whatever RapidCheck's size.
[[nodiscard]] inline int anyBetween(int least, int most)
{
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

} // namespace weir::test
