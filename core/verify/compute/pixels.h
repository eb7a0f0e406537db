#pragma once

#include "base/task.h"
#include "verify/common/tracked_memory.h"

/// Going through a kernel's output pixels, and the windows under them.
namespace weir::verify {

using PixelRange = Interval<std::int64_t>;

/// Calls `body` for ranges of an output's pixels, on several threads if `workPerPixel` makes that pay.
void forPixels(Extent output, std::int64_t workPerPixel, const Task& task, const std::function<void(PixelRange)>& body);

/// The taps of one output position that are not padding, and the input position under tap 0.
struct TapRange {
    Range taps;
    int origin = 0;

    TapRange(const program::WindowAxis& axis, int output, int outputSize);
};

/// Calls `visit(values, y, x)` for each tap of an output pixel that is not padding, with the input pixel there.
template <typename Visit>
void forEachTap(const program::Kernel& kernel, const DenseTensor& input, std::int64_t pixel, Visit visit)
{
    const program::Window& window = kernel.window;
    const TapRange rows(window.y, static_cast<int>(pixel) / kernel.size.width, kernel.size.height);
    const TapRange columns(window.x, static_cast<int>(pixel) % kernel.size.width, kernel.size.width);
    for (int y = rows.taps.begin; y < rows.taps.end; ++y) {
        for (int x = columns.taps.begin; x < columns.taps.end; ++x) {
            visit(input.pixel(rows.origin + y * window.y.dilation, columns.origin + x * window.x.dilation), y, x);
        }
    }
}

/// Whether every sum is a signed number of so many bits.
[[nodiscard]] bool fitBits(std::span<const std::int64_t> sums, int bits);

} // namespace weir::verify
