#include "samples.h"

#include <algorithm>
#include <random>

namespace weir::test {
namespace {

// RapidCheck reads its seed from here, unless the user has chosen one.
const bool isSeeded = setenv("RC_PARAMS", "seed=1 max_success=300", 0) == 0;

int bell(std::mt19937& random, double deviation, int largest)
{
    const double value = std::normal_distribution<>(0, deviation)(random);
    return std::clamp(static_cast<int>(std::lround(value)), -largest, largest);
}

} // namespace

std::vector<std::int16_t> mixedWeights(std::size_t count, std::uint32_t seed)
{
    std::mt19937 random(seed);
    const auto below = [&](unsigned end) { return static_cast<int>(random() % end); };
    const int longestStretch = 4 << below(15);
    std::vector<std::int16_t> weights;
    while (weights.size() < count) {
        const int kind = below(6);
        const int zerosPercent = below(2) == 0 ? 0 : below(101);
        const int scale = 1 << below(8);
        const int offset = below(511) - 255;
        const unsigned levels = 1 + below(40);
        for (int left = 1 + below(longestStretch); left > 0 && weights.size() < count; --left) {
            int weight = 0;
            switch (kind) {
            case 0: weight = bell(random, scale, 255); break;
            case 1: weight = below(2 * scale + 1) - scale; break;
            case 2: weight = (offset + 255 + below(levels) * scale) % 511 - 255; break;
            case 3: weight = below(50) == 0 ? offset : bell(random, 1, 255); break;
            case 4: weight = (255 - below(levels)) * (below(2) == 0 ? 1 : -1); break;
            default: break;
            }
            weights.push_back(static_cast<std::int16_t>(below(100) < zerosPercent ? 0 : weight));
        }
    }
    return weights;
}

weights::SharedFilter bellFilter(int outputs, int kernel, int inputs, double deviation)
{
    std::mt19937 random(outputs);
    std::vector<std::int16_t> values(static_cast<std::size_t>(outputs) * kernel * kernel * inputs);
    std::generate(values.begin(), values.end(), [&] { return bell(random, deviation, 127); });
    return std::make_shared<weights::Filter>(weights::Filter{outputs, kernel, kernel, inputs, std::move(values)});
}

} // namespace weir::test
