#include "verify/compute/pixels.h"

#include "base/parallel.h"

#include <algorithm>

namespace weir::verify {

void forPixels(Extent output, std::int64_t workPerPixel, const Task& task, const std::function<void(PixelRange)>& body)
{
    constexpr std::int64_t workPerPart = 2'000'000;
    const std::int64_t pixels = std::int64_t{output.height} * output.width;
    const std::int64_t perPart = roundUp(ceilDiv(workPerPart, workPerPixel), 2);
    if (pixels <= perPart) {
        body({0, pixels});
        return;
    }
    parallelFor(static_cast<int>(ceilDiv(pixels, perPart)), [&](int part) {
        task.checkpoint();
        body({part * perPart, std::min(pixels, (part + 1) * perPart)});
    });
}

TapRange::TapRange(const program::WindowAxis& axis, int output, int outputSize)
    : origin(output * axis.stride - axis.padBefore)
{
    const auto tapsBefore = [&](int position) {
        const int distance = std::max(0, position - origin);
        return std::min(axis.taps, axis.dilation == 1 ? distance : ceilDiv(distance, 2));
    };
    taps = {tapsBefore(0), tapsBefore(axis.inputSize(outputSize))};
}

bool fitBits(std::span<const std::int64_t> sums, int bits)
{
    std::uint64_t seen = 0;
    for (const std::int64_t sum : sums) {
        seen |= static_cast<std::uint64_t>(sum) + (std::uint64_t{1} << (bits - 1));
    }
    return seen >> bits == 0;
}

} // namespace weir::verify
