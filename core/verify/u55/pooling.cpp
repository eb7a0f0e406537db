#include "verify/u55/kernels.h"

#include <algorithm>
#include <numeric>

namespace weir::verify::u55 {
namespace {

/// The sum or the maximum of each channel over one window. Returns how many of its positions are not padding.
int gatherWindow(const KernelRun& run, std::int64_t pixel, std::vector<std::int64_t>& results)
{
    const Extent size = run.output.size;
    const TapRange rows(run.kernel.window.y, static_cast<int>(pixel) / size.width, size.height);
    const TapRange columns(run.kernel.window.x, static_cast<int>(pixel) % size.width, size.width);
    const bool takesMaximum = run.kernel.arithmetic.kind == program::KernelKind::MaxPool;
    std::fill(results.begin(), results.end(), takesMaximum ? INT32_MIN : 0);
    for (int y = rows.taps.begin; y < rows.taps.end; ++y) {
        for (int x = columns.taps.begin; x < columns.taps.end; ++x) {
            std::transform(results.begin(), results.end(), run.input.pixel(rows.origin + y, columns.origin + x),
                           results.begin(), [takesMaximum](std::int64_t result, std::int64_t value) {
                               return takesMaximum ? std::max(result, value) : result + value;
                           });
        }
    }
    return rows.taps.size() * columns.taps.size();
}

} // namespace

void pool(const KernelRun& run)
{
    const program::Kernel& kernel = run.kernel;
    const program::Arithmetic arithmetic = kernel.arithmetic;
    const bool divides = arithmetic.kind == program::KernelKind::AveragePool && kernel.window.isPadded();
    const std::int64_t positions = std::int64_t{kernel.window.y.taps} * kernel.window.x.taps;
    forPixels(run.output.size, 8 * (positions + 4) * kernel.ifmDepth, run.task, [&](PixelRange pixels) {
        std::vector<std::int64_t> results(kernel.ifmDepth);
        const std::span<std::int64_t> outputs(results.data(), kernel.size.depth);
        for (std::int64_t pixel = pixels.begin; pixel < pixels.end; ++pixel) {
            const int count = std::max(1, gatherWindow(run, pixel, results));
            if (arithmetic.kind == program::KernelKind::ReduceSum) {
                results[0] = std::accumulate(results.begin(), results.end(), std::int64_t{0});
            }
            run.checkAccumulators(outputs);
            for (std::int64_t& result : outputs) {
                if (divides) {
                    result = (2 * result + (result < 0 ? -count : count)) / (2 * std::int64_t{count});
                }
                result = scaled(result, arithmetic.outputScale, arithmetic.rounding);
            }
            run.stage.finish(outputs, &run.output.values[pixel * kernel.size.depth]);
        }
    });
}

} // namespace weir::verify::u55
