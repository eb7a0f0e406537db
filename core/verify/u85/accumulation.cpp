#include "verify/u85/chip.h"
#include "verify/u85/kernels.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace weir::verify::u85 {
namespace {

/// Takes the sums over one pixel's window, joins them to what the accumulators start from, and keeps or scales them.
class SumStage {
public:
    SumStage(const KernelRun& run, const Accumulation& accumulation)
        : m_run(run), m_arithmetic(run.kernel.arithmetic), m_scales(accumulation.scales), m_sums(accumulation.sums)
    {
        if (m_arithmetic.keepsSums) {
            m_sums.resize(run.kernel.size);
        }
        m_scalers.reserve(m_scales.size());
        for (const ChannelScale& channel : m_scales) {
            m_scalers.emplace_back(channel.scale, m_arithmetic.rounding, m_arithmetic.roundingOffset);
        }
    }

    /// `divider` stands in for every channel's scale.
    void operator()(std::int64_t pixel, std::span<std::int64_t> sums, const Scaler* divider = nullptr) const
    {
        if (m_arithmetic.sumsStart != program::SumsStart::Reset) {
            join(sums, &m_sums.values[pixel * sums.size()]);
        }
        for (std::size_t channel = 0; channel < m_scales.size(); ++channel) {
            sums[channel] += m_scales[channel].bias;
        }
        if (!fitBits(sums, accumulatorBitsOf(m_run.kernel))) {
            m_run.stage.outOfRange().accumulatorOverflow = true;
        }
        if (m_arithmetic.keepsSums) {
            std::ranges::copy(sums, &m_sums.values[pixel * sums.size()]);
            return;
        }
        for (std::size_t channel = 0; channel < sums.size(); ++channel) {
            sums[channel] = (divider != nullptr ? *divider : m_scalers[channel])(sums[channel]);
        }
        m_run.stage.finish(pixel, sums);
    }

private:
    void join(std::span<std::int64_t> sums, const std::int64_t* start) const
    {
        const program::KernelKind kind = m_arithmetic.kind;
        for (std::int64_t& sum : sums) {
            // What is beyond the accumulators is reported; this only keeps the arithmetic defined.
            const std::int64_t earlier = std::clamp(*start++, -(std::int64_t{1} << 60), std::int64_t{1} << 60);
            sum = kind == program::KernelKind::MaxPool   ? std::max(sum, earlier)
                  : kind == program::KernelKind::MinPool ? std::min(sum, earlier)
                                                         : sum + earlier;
        }
    }

    const KernelRun& m_run;
    const program::Arithmetic& m_arithmetic;
    std::span<const ChannelScale> m_scales;
    WideTensor& m_sums;
    std::vector<Scaler> m_scalers;
};

/// Each channel of one window, as its mode combines it. Returns how many of its positions are not padding.
int gatherWindow(const KernelRun& run, std::int64_t pixel, std::vector<std::int64_t>& results)
{
    using enum program::KernelKind;
    const program::KernelKind kind = run.kernel.arithmetic.kind;
    int count = 0;
    const auto gather = [&](std::int64_t start, auto combine) {
        std::ranges::fill(results, start);
        forEachTap(run.kernel, run.input, pixel, [&](const std::int32_t* values, int y, int x) {
            ++count;
            for (std::int64_t& result : results) {
                result = combine(result, *values++, kind == ArgMaxY ? y : x);
            }
        });
    };
    using Value = std::int64_t;
    if (kind == MaxPool) {
        gather(INT32_MIN, [](Value most, Value value, int /*tap*/) { return std::max(most, value); });
    } else if (kind == MinPool) {
        gather(INT32_MAX, [](Value least, Value value, int /*tap*/) { return std::min(least, value); });
    } else if (kind == ArgMaxX || kind == ArgMaxY) {
        // Meanwhile the value is above the tap, which counts down so that the first of equals is the largest.
        gather(INT64_MIN,
               [](Value best, Value value, int tap) { return std::max(best, value * 65536 + (65535 - tap)); });
        for (std::int64_t& result : results) {
            result = count == 0 ? 0 : (65535 - (result & 65535)) * 65536 + (result >> 16 & 65535);
        }
    } else if (kind == PassSums) {
        std::ranges::fill(results, 0);
    } else {
        gather(0, [](Value sum, Value value, int /*tap*/) { return sum + value; });
    }
    return count;
}

Scaler dividerBy(int count, const program::Arithmetic& arithmetic)
{
    const int bits = std::bit_width(static_cast<unsigned>(count - 1));
    const auto multiplier = static_cast<std::uint32_t>((((std::int64_t{1} << 30) + 1) << bits) / count);
    return {{multiplier, 30 + bits}, arithmetic.rounding, arithmetic.roundingOffset};
}

template <typename Part>
PackedWeights packedPartOf(const KernelRun& run, Part part)
{
    std::vector<std::vector<std::int16_t>> filter(1);
    filter[0].reserve(run.secondInput.values.size());
    for (const std::int32_t value : run.secondInput.values) {
        filter[0].push_back(static_cast<std::int16_t>(part(value)));
    }
    return packWeights(run.kernel, filter);
}

} // namespace

void convolve(const KernelRun& run, const Accumulation& accumulation, const PackedWeights& weights)
{
    const program::Arithmetic& arithmetic = run.kernel.arithmetic;
    const Convolution convolution{run.kernel, run.input, weights, run.task};
    const bool isPlain = arithmetic.sumsStart == program::SumsStart::Reset && !arithmetic.keepsSums &&
                         run.kernel.ofm.type != program::ElementType::Int64;
    const auto finish = [&](std::span<std::int32_t> some) { run.stage.finishInPlace(some); };
    if (!isPlain || !convolveNarrowly(convolution, accumulation.scales, run.stage.narrowResults(), finish)) {
        const SumStage stage(run, accumulation);
        sumProducts(convolution, [&](std::int64_t pixel, std::span<std::int64_t> sums) { stage(pixel, sums); });
    }
}

void multiplyMatrices(const KernelRun& run, const Accumulation& accumulation)
{
    const PackedWeights low = packedPartOf(run, [](int value) { return value % 256; });
    if (std::ranges::all_of(run.secondInput.values, [](int value) { return std::abs(value) < 256; })) {
        convolve(run, accumulation, low);
        return;
    }
    // The inner loops take weights of 9 bits, so wider ones go through them in two parts.
    WideTensor highSums;
    highSums.resize(run.kernel.size);
    const PackedWeights high = packedPartOf(run, [](int value) { return value / 256; });
    sumProducts({run.kernel, run.input, high, run.task}, [&](std::int64_t pixel, std::span<std::int64_t> sums) {
        std::ranges::copy(sums, &highSums.values[pixel * sums.size()]);
    });
    const SumStage stage(run, accumulation);
    sumProducts({run.kernel, run.input, low, run.task}, [&](std::int64_t pixel, std::span<std::int64_t> sums) {
        for (std::size_t channel = 0; channel < sums.size(); ++channel) {
            sums[channel] += 256 * highSums.values[pixel * sums.size() + channel];
        }
        stage(pixel, sums);
    });
}

void pool(const KernelRun& run, const Accumulation& accumulation)
{
    const program::Kernel& kernel = run.kernel;
    const program::KernelKind kind = kernel.arithmetic.kind;
    const SumStage stage(run, accumulation);
    const std::int64_t positions = std::int64_t{kernel.window.y.taps} * kernel.window.x.taps;
    forPixels(kernel.size, 8 * (positions + 4) * kernel.ifmDepth, run.task, [&](PixelRange pixels) {
        std::vector<std::int64_t> results(kernel.ifmDepth);
        const std::span<std::int64_t> outputs(results.data(), kernel.size.depth);
        for (std::int64_t pixel = pixels.begin; pixel < pixels.end; ++pixel) {
            const int count = gatherWindow(run, pixel, results);
            if (kind == program::KernelKind::ReduceSum) {
                results[0] = std::accumulate(results.begin(), results.end(), std::int64_t{0});
            }
            if (kind == program::KernelKind::AveragePool) {
                const Scaler divider = dividerBy(std::max(count, 1), kernel.arithmetic);
                stage(pixel, outputs, &divider);
            } else {
                stage(pixel, outputs);
            }
        }
    });
}

} // namespace weir::verify::u85
