#include "verify/u55/kernels.h"

namespace weir::verify::u55 {

void KernelRun::checkAccumulators(std::span<const std::int64_t> sums) const
{
    if (!fitBits(sums, kernel.arithmetic.wideAccumulators ? 40 : 32)) {
        stage.outOfRange().accumulatorOverflow = true;
    }
}

void convolve(const KernelRun& run, const PackedWeights& weights, std::span<const ChannelScale> scales)
{
    const Convolution convolution{run.kernel, run.input, weights, run.task};
    if (convolveNarrowly(convolution, scales, run.output,
                         [&](std::span<std::int32_t> some) { run.stage.finishInPlace(some); })) {
        return;
    }
    const program::Rounding rounding = run.kernel.arithmetic.rounding;
    sumProducts(convolution, [&](std::int64_t pixel, std::span<std::int64_t> sums) {
        run.checkAccumulators(sums);
        for (std::size_t channel = 0; channel < scales.size(); ++channel) {
            sums[channel] = scaled(sums[channel] + scales[channel].bias, scales[channel].scale, rounding);
        }
        run.stage.finish(sums, &run.output.values[pixel * scales.size()]);
    });
}

} // namespace weir::verify::u55
