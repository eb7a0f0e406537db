#include "verify/compute/products.h"

#include "reference/products.h"

#include <algorithm>
#include <numeric>

// The window under each output pixel is gathered into a row of 16-bit values, two pixels at a time, and multiplied
// with every filter. Where the weights and scales show that no sum can leave 32 bits, a vectorised path scales them;
// otherwise they are added and scaled in 64 bits.

namespace weir::verify {
namespace {

/// The cost of scaling and storing one result, in multiplications.
constexpr std::int64_t outputWork = 32;

/// Calls `visit(values, tap)`, with the taps numbered row by row.
template <typename Visit>
void forEachTap(const Convolution& run, std::int64_t pixel, Visit visit)
{
    const std::int64_t width = run.kernel.window.x.taps;
    forEachTap(run.kernel, run.input, pixel,
               [&](const std::int32_t* values, int y, int x) { visit(values, y * width + x); });
}

/// Scale records for which scaling needs only products of 32 bits, and gives results of 32 bits.
struct NarrowRecords {
    std::vector<std::int32_t> biases;
    std::vector<std::int32_t> multipliers;
    std::vector<std::int32_t> shifts; ///< Less 31.
    std::vector<std::int32_t> nudges; ///< In units of 2^30.
};

/// Nothing unless every input gives such sums.
std::optional<NarrowRecords> narrowRecordsOf(const program::Kernel& kernel, const PackedWeights& weights,
                                             std::span<const ChannelScale> scales)
{
    const program::Rounding rounding = kernel.arithmetic.rounding;
    if ((rounding != program::Rounding::Double && rounding != program::Rounding::Natural) ||
        kernel.arithmetic.roundingOffset != 0) {
        return std::nullopt;
    }
    NarrowRecords records;
    for (const auto& [bias, scale] : scales) {
        const int shift = scale.multiplier == 0 ? 31 : scale.shift;
        if (largestSumOf(kernel, weights) + std::abs(bias) > 1 << 29 || scale.multiplier > INT32_MAX || shift < 31 ||
            scale.shift > 62) {
            return std::nullopt;
        }
        records.biases.push_back(static_cast<std::int32_t>(bias));
        records.multipliers.push_back(static_cast<std::int32_t>(scale.multiplier));
        records.shifts.push_back(shift - 31);
        records.nudges.push_back(rounding == program::Rounding::Double && shift > 31 ? 1 : 0);
    }
    return records;
}

WEIR_FOR_EACH_TARGET void scaleNarrowSums(const NarrowRecords& records, const std::int32_t* sums,
                                          std::int32_t* __restrict results)
{
    const std::size_t count = records.biases.size();
    for (std::size_t i = 0; i < count; ++i) {
        const std::int32_t value = sums[i] + records.biases[i];
        const std::int32_t nudge = records.nudges[i];
        const auto product = static_cast<std::uint64_t>(std::int64_t{value} * records.multipliers[i]);
        const std::int32_t high = static_cast<std::int32_t>(product >> 30) + (value < 0 ? -nudge : nudge);
        results[i] = ((high >> records.shifts[i]) + 1) >> 1;
    }
}

void convolveDepthwise(const Convolution& run, PixelRange pixels, const PixelSums& take)
{
    const int depth = run.kernel.size.depth;
    std::vector<std::int64_t> sums(depth);
    for (std::int64_t pixel = pixels.begin; pixel < pixels.end; ++pixel) {
        std::fill(sums.begin(), sums.end(), 0);
        forEachTap(run, pixel, [&](const std::int32_t* values, std::int64_t tap) {
            for (int channel = 0; channel < depth; ++channel) {
                sums[channel] += std::int64_t{values[channel]} * run.weights.values[tap * depth + channel];
            }
        });
        take(pixel, sums);
    }
}

void convolveDepthwise(const Convolution& run, PixelRange pixels, const NarrowRecords& records, DenseTensor& output)
{
    const int depth = run.kernel.size.depth;
    std::vector<std::int32_t> sums(depth);
    for (std::int64_t pixel = pixels.begin; pixel < pixels.end; ++pixel) {
        std::fill(sums.begin(), sums.end(), 0);
        forEachTap(run, pixel, [&](const std::int32_t* values, std::int64_t tap) {
            reference::addProducts(values, &run.weights.values[tap * depth], depth, sums.data());
        });
        scaleNarrowSums(records, sums.data(), &output.values[pixel * depth]);
    }
}

bool inputFits16Bits(const program::FeatureMap& ifm)
{
    return program::bytesOf(ifm.type) == 1 ? std::abs(ifm.zeroPoint) <= 255
                                           : ifm.type == program::ElementType::Int16 && ifm.zeroPoint == 0;
}

/// The window under each of two output pixels, as 16-bit values, and its dot products with all filters.
class PatchPair {
public:
    explicit PatchPair(const Convolution& run)
        : m_run(run), m_weights(run.weights), m_filters(roundUp(run.kernel.size.depth, reference::filtersAtOnce)),
          m_patches(2 * run.weights.stride), m_narrowSums(2 * m_filters)
    {
    }

    /// The sums of the second pixel begin at filters().
    std::int64_t* sumsFor(PixelRange pixels)
    {
        m_sums.assign(m_narrowSums.size(), 0);
        if (inputFits16Bits(m_run.kernel.ifm)) {
            addPart(pixels, std::identity());
        } else {
            addPart(pixels, [](std::int32_t value) { return value >> 8; });
            std::for_each(m_sums.begin(), m_sums.end(), [](std::int64_t& sum) { sum *= 256; });
            addPart(pixels, [](std::int32_t value) { return value & 0xFF; });
        }
        return m_sums.data();
    }

    /// The same, if the input fits 16 bits and the sums 32.
    const std::int32_t* narrowSumsFor(PixelRange pixels)
    {
        gather(pixels, std::identity());
        multiply({0, m_weights.stride});
        return m_narrowSums.data();
    }

    [[nodiscard]] int filters() const { return m_filters; }

private:
    template <typename Part>
    void gather(PixelRange pixels, Part part)
    {
        const int depth = m_run.input.size.depth;
        if (m_run.kernel.window.isPadded()) {
            std::fill(m_patches.begin(), m_patches.end(), 0);
        }
        for (std::int64_t pixel = pixels.begin; pixel < pixels.end; ++pixel) {
            std::int16_t* patch = &m_patches[(pixel - pixels.begin) * m_weights.stride];
            forEachTap(m_run, pixel, [&](const std::int32_t* values, std::int64_t tap) {
                std::transform(values, values + depth, patch + tap * depth, part);
            });
        }
    }

    void multiply(Interval<std::int64_t> part)
    {
        reference::dotProducts({&m_patches[part.begin], m_weights.stride},
                               {&m_weights.values[part.begin], m_weights.stride}, m_filters,
                               static_cast<int>(part.size()), m_narrowSums.data());
    }

    template <typename Part>
    void addPart(PixelRange pixels, Part part)
    {
        gather(pixels, part);
        // So many products surely add up within 32 bits.
        const program::FeatureMap& ifm = m_run.kernel.ifm;
        const std::int64_t longest = program::bytesOf(ifm.type) == 1 && inputFits16Bits(ifm) ? 16384 : 256;
        for (std::int64_t first = 0; first < m_weights.stride; first += longest) {
            multiply({first, std::min(first + longest, m_weights.stride)});
            std::transform(m_sums.begin(), m_sums.end(), m_narrowSums.begin(), m_sums.begin(), std::plus());
        }
    }

    const Convolution& m_run;
    const PackedWeights& m_weights;
    int m_filters;
    std::vector<std::int16_t> m_patches;
    std::vector<std::int32_t> m_narrowSums;
    std::vector<std::int64_t> m_sums;
};

void convolveDense(const Convolution& run, PixelRange pixels, const PixelSums& take)
{
    PatchPair pair(run);
    for (std::int64_t first = pixels.begin; first < pixels.end; first += 2) {
        const PixelRange two = pixels.intersection({first, first + 2});
        std::int64_t* sums = pair.sumsFor(two);
        for (std::int64_t pixel = first; pixel < two.end; ++pixel, sums += pair.filters()) {
            take(pixel, {sums, static_cast<std::size_t>(run.kernel.size.depth)});
        }
    }
}

void convolveDense(const Convolution& run, PixelRange pixels, const NarrowRecords& records, DenseTensor& output)
{
    PatchPair pair(run);
    for (std::int64_t first = pixels.begin; first < pixels.end; first += 2) {
        const PixelRange two = pixels.intersection({first, first + 2});
        const std::int32_t* sums = pair.narrowSumsFor(two);
        for (std::int64_t pixel = first; pixel < two.end; ++pixel, sums += pair.filters()) {
            scaleNarrowSums(records, sums, &output.values[pixel * run.kernel.size.depth]);
        }
    }
}

/// `rest` chooses the wide or the narrow way.
template <typename... Rest>
void convolveSome(const Convolution& run, PixelRange pixels, Rest&... rest)
{
    run.kernel.arithmetic.kind == program::KernelKind::Depthwise ? convolveDepthwise(run, pixels, rest...)
                                                                 : convolveDense(run, pixels, rest...);
}

std::int64_t workPerPixelOf(const Convolution& run)
{
    const bool isDepthwise = run.kernel.arithmetic.kind == program::KernelKind::Depthwise;
    return (isDepthwise ? 4 : 1) * std::ssize(run.weights.values) + run.kernel.size.depth * outputWork;
}

} // namespace

PackedWeights packWeights(const program::Kernel& kernel, std::span<const std::vector<std::int16_t>> cores)
{
    const bool isDepthwise = kernel.arithmetic.kind == program::KernelKind::Depthwise;
    const std::int64_t depth = kernel.size.depth;
    const std::int64_t length =
        std::int64_t{kernel.window.y.taps} * kernel.window.x.taps * (isDepthwise ? 1 : kernel.ifmDepth);
    PackedWeights packed;
    packed.stride = roundUp(length, reference::productsAtOnce);
    packed.values.resize(isDepthwise ? length * depth : roundUp(depth, reference::filtersAtOnce) * packed.stride);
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

std::int64_t largestSumOf(const program::Kernel& kernel, const PackedWeights& weights)
{
    const ValueRange range = valuesOfType(kernel.ifm.type);
    return std::max(range.highest - kernel.ifm.zeroPoint, kernel.ifm.zeroPoint - range.lowest) * weights.largestSum;
}

void sumProducts(const Convolution& convolution, const PixelSums& take)
{
    forPixels(convolution.kernel.size, workPerPixelOf(convolution), convolution.task,
              [&](PixelRange pixels) { convolveSome(convolution, pixels, take); });
}

bool convolveNarrowly(const Convolution& convolution, std::span<const ChannelScale> scales, DenseTensor& output,
                      const std::function<void(std::span<std::int32_t>)>& finish)
{
    const program::Kernel& kernel = convolution.kernel;
    const std::optional<NarrowRecords> records =
        inputFits16Bits(kernel.ifm) ? narrowRecordsOf(kernel, convolution.weights, scales) : std::nullopt;
    if (!records) {
        return false;
    }
    forPixels(kernel.size, workPerPixelOf(convolution), convolution.task, [&](PixelRange pixels) {
        convolveSome(convolution, pixels, *records, output);
        finish(std::span(output.values).subspan(pixels.begin * kernel.size.depth, pixels.size() * kernel.size.depth));
    });
    return true;
}

} // namespace weir::verify
