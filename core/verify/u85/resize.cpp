#include "verify/u85/kernels.h"

#include <algorithm>

namespace weir::verify::u85 {
namespace {

/// The two inputs around one output on an axis, and their weights.
struct Neighbours {
    std::array<int, 2> inputs;
    std::array<std::int64_t, 2> weights = {1, 0};

    Neighbours(const program::ResizeAxis& axis, int output, program::KernelKind kind)
    {
        const int before = axis.inputAt(output);
        const std::int64_t fraction =
            std::int64_t{output} * axis.step + axis.offset - std::int64_t{before} * axis.denominator;
        inputs = {std::max(before, 0), std::min(before + 1, axis.inputSize - 1)};
        if (kind == program::KernelKind::ResizeBilinear) {
            weights = {axis.denominator - fraction, fraction};
        } else if (kind == program::KernelKind::ResizeNearest && 2 * fraction >= axis.denominator) {
            weights = {0, 1};
        }
    }
};

} // namespace

void resize(const KernelRun& run)
{
    const program::Kernel& kernel = run.kernel;
    const program::Arithmetic& arithmetic = kernel.arithmetic;
    const Scaler scaler({1, arithmetic.outputScale.shift}, arithmetic.rounding, arithmetic.roundingOffset);
    forPixels(kernel.size, std::int64_t{64} * kernel.size.depth, run.task, [&](PixelRange pixels) {
        std::vector<std::int64_t> results(kernel.size.depth);
        for (auto pixel = static_cast<int>(pixels.begin); pixel < pixels.end; ++pixel) {
            const Neighbours rows(kernel.window.resizeY, pixel / kernel.size.width, arithmetic.kind);
            const Neighbours columns(kernel.window.resizeX, pixel % kernel.size.width, arithmetic.kind);
            std::ranges::fill(results, 0);
            for (int corner = 0; corner < 4; ++corner) {
                const std::int64_t weight = rows.weights[corner / 2] * columns.weights[corner % 2] * 65536;
                const std::int32_t* values = run.input.pixel(rows.inputs[corner / 2], columns.inputs[corner % 2]);
                for (int channel = 0; channel < kernel.size.depth && weight != 0; ++channel) {
                    results[channel] += weight * values[channel];
                }
            }
            std::ranges::transform(results, results.begin(), scaler);
            run.stage.finish(pixel, results);
        }
    });
}

} // namespace weir::verify::u85
