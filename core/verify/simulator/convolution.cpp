#include "verify/simulator/kernels.h"
#include "verify/simulator/products.h"

#include <algorithm>
#include <numeric>

namespace weir::verify {
namespace {

/// The cost of scaling and storing one result, in multiplications.
constexpr std::int64_t outputWork = 32;

/// Calls `visit(pixel, tap)` for each tap of an output pixel that is not padding.
template <typename Visit>
void forEachTap(const KernelRun& run, std::int64_t pixel, Visit visit)
{
    const isa::Window& window = run.kernel.window;
    const Extent size = run.output.size;
    const TapRange rows(window.y, static_cast<int>(pixel) / size.width, size.height);
    const TapRange columns(window.x, static_cast<int>(pixel) % size.width, size.width);
    for (int y = rows.taps.begin; y < rows.taps.end; ++y) {
        for (int x = columns.taps.begin; x < columns.taps.end; ++x) {
            visit(run.input.pixel(rows.origin + y * window.y.dilation, columns.origin + x * window.x.dilation),
                  std::int64_t{y} * window.x.taps + x);
        }
    }
}

void finishPixel(const KernelRun& run, std::int64_t pixel, std::int64_t* sums, std::span<const ChannelScale> scales)
{
    const isa::Arithmetic& arithmetic = run.kernel.arithmetic;
    const isa::Rounding rounding = arithmetic.rounding;
    run.checkAccumulators({sums, scales.size()});
    for (std::size_t channel = 0; channel < scales.size(); ++channel) {
        sums[channel] = scaled(sums[channel] + scales[channel].bias, scales[channel].scale, rounding);
    }
    run.stage.finish({sums, scales.size()}, &run.output.values[pixel * scales.size()]);
}

void convolveDepthwise(const KernelRun& run, const PackedWeights& weights, std::span<const ChannelScale> scales)
{
    const int depth = run.output.size.depth;
    run.forPixels(4 * std::ssize(weights.values) + depth * outputWork, [&](Interval<std::int64_t> pixels) {
        std::vector<std::int64_t> sums(depth);
        for (std::int64_t pixel = pixels.begin; pixel < pixels.end; ++pixel) {
            std::fill(sums.begin(), sums.end(), 0);
            forEachTap(run, pixel, [&](const std::int32_t* values, std::int64_t tap) {
                addProducts(values, &weights.values[tap * depth], depth, sums.data());
            });
            finishPixel(run, pixel, sums.data(), scales);
        }
    });
}

/// The window under each of two output pixels, as 16-bit values, and its dot products with all filters.
class PatchPair {
public:
    PatchPair(const KernelRun& run, const PackedWeights& weights)
        : m_run(run), m_weights(weights), m_filters(roundUp(run.output.size.depth, 4)), m_patches(2 * weights.stride),
          m_sums(2 * m_filters)
    {
        const isa::FeatureMap& ifm = run.kernel.ifm;
        const bool isSmall = isa::bytesOf(ifm.type) == 1 && std::abs(ifm.zeroPoint) <= 255;
        m_fits16Bits = isSmall || (ifm.type == isa::ElementType::Int16 && ifm.zeroPoint == 0);
        m_longestSum = isSmall ? 16384 : 256;
    }

    /// The sums of the second pixel begin at filters().
    std::int64_t* sumsFor(Interval<std::int64_t> pixels)
    {
        std::fill(m_sums.begin(), m_sums.end(), 0);
        if (!m_fits16Bits) {
            addPart(pixels, [](std::int32_t value) { return value >> 8; });
            std::for_each(m_sums.begin(), m_sums.end(), [](std::int64_t& sum) { sum *= 256; });
            addPart(pixels, [](std::int32_t value) { return value & 0xFF; });
        } else {
            addPart(pixels, [](std::int32_t value) { return value; });
        }
        return m_sums.data();
    }

    [[nodiscard]] int filters() const { return m_filters; }

private:
    template <typename Part>
    void addPart(Interval<std::int64_t> pixels, Part part)
    {
        const std::int64_t stride = m_weights.stride;
        const int depth = m_run.input.size.depth;
        if (m_run.kernel.window.isPadded()) {
            std::fill(m_patches.begin(), m_patches.end(), 0);
        }
        for (std::int64_t pixel = pixels.begin; pixel < pixels.end; ++pixel) {
            std::int16_t* patch = &m_patches[(pixel - pixels.begin) * stride];
            forEachTap(m_run, pixel, [&](const std::int32_t* values, std::int64_t tap) {
                std::transform(values, values + depth, patch + tap * depth, part);
            });
        }
        for (std::int64_t first = 0; first < stride; first += m_longestSum) {
            addDotProducts({&m_patches[first], stride}, {&m_weights.values[first], stride}, m_filters,
                           static_cast<int>(std::min(m_longestSum, stride - first)), m_sums.data());
        }
    }

    const KernelRun& m_run;
    const PackedWeights& m_weights;
    int m_filters;
    std::vector<std::int16_t> m_patches;
    std::vector<std::int64_t> m_sums;
    bool m_fits16Bits;
    std::int64_t m_longestSum; ///< How many products surely add up within 32 bits.
};

} // namespace

PackedWeights packWeights(const isa::Kernel& kernel, std::span<const std::vector<std::int16_t>> cores)
{
    const bool isDepthwise = kernel.arithmetic.kind == isa::KernelKind::Depthwise;
    const std::int64_t depth = kernel.size.depth;
    const std::int64_t length =
        std::int64_t{kernel.window.y.taps} * kernel.window.x.taps * (isDepthwise ? 1 : kernel.ifmDepth);
    PackedWeights packed;
    packed.stride = roundUp(length, 16);
    packed.values.resize(isDepthwise ? length * depth : roundUp(depth, 4) * packed.stride);
    for (std::int64_t channel = 0; channel < depth; ++channel) {
        const std::int16_t* filter = &cores[channel % std::ssize(cores)][channel / std::ssize(cores) * length];
        const auto addMagnitude = [](std::int64_t sum, int weight) { return sum + std::abs(weight); };
        packed.largestSum =
            std::max(packed.largestSum, std::accumulate(filter, filter + length, std::int64_t{0}, addMagnitude));
        if (!isDepthwise) {
            std::copy_n(filter, length, &packed.values[channel * packed.stride]);
            continue;
        }
        for (std::int64_t tap = 0; tap < length; ++tap) {
            packed.values[tap * depth + channel] = filter[tap];
        }
    }
    return packed;
}

void convolve(const KernelRun& run, const PackedWeights& weights, std::span<const ChannelScale> scales)
{
    if (run.kernel.arithmetic.kind == isa::KernelKind::Depthwise) {
        convolveDepthwise(run, weights, scales);
        return;
    }
    run.forPixels(std::ssize(weights.values) + std::ssize(scales) * outputWork, [&](Interval<std::int64_t> pixels) {
        PatchPair pair(run, weights);
        for (std::int64_t pixel = pixels.begin; pixel < pixels.end; pixel += 2) {
            std::int64_t* sums = pair.sumsFor({pixel, std::min(pixels.end, pixel + 2)});
            finishPixel(run, pixel, sums, scales);
            if (pixel + 1 < pixels.end) {
                finishPixel(run, pixel + 1, sums + pair.filters(), scales);
            }
        }
    });
}

} // namespace weir::verify
