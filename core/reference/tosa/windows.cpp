#include "base/geometry.h"
#include "base/parallel.h"
#include "reference/tosa/pointwise.h"

#include <algorithm>
#include <bit>

// Convolutions, products, pools and resizes. Of a sum, only the final value is checked against its type.
namespace weir::reference::tosa {
namespace {

using Centred = std::vector<std::int16_t>;

Centred centred(const Values& values, std::int64_t zeroPoint)
{
    Centred result(values.size());
    std::ranges::transform(values, result.begin(), [=](std::int64_t value) { return value - zeroPoint; });
    return result;
}

/// One of each pair is a weight of at most 9 bits, so that 128 products fit 32.
std::int64_t dotWithWeights(const std::int16_t* values, const std::int16_t* weights, int count)
{
    constexpr int stretch = 128;
    std::int64_t total = 0;
    for (int first = 0; first < count; first += stretch) {
        const int end = std::min(first + stretch, count);
        std::int32_t sum = 0;
        for (int i = first; i < end; ++i) {
            sum += values[i] * weights[i];
        }
        total += sum;
    }
    return total;
}

/// A tap of a window, and the input under it.
struct Tap {
    std::int64_t tap = 0;
    std::int64_t input = 0;
};

/// The taps that meet an input for one output position on one axis.
std::vector<Tap> tapsAlong(const Call& call, int axis, int taps, std::int64_t output)
{
    const Attributes& attributes = call.node.attributes;
    const int stride = attributes.stride[axis];
    const int before = attributes.pad[2 * axis];
    const int dilation = attributes.dilation.empty() ? 1 : attributes.dilation[axis];
    const bool isTransposed = call.node.op == Op::TransposeConv2D;
    std::vector<Tap> found;
    for (std::int64_t tap = 0; tap < taps; ++tap) {
        const std::int64_t spread = output - before - tap;
        const std::int64_t input = isTransposed ? spread / stride : output * stride + tap * dilation - before;
        if ((!isTransposed || spread % stride == 0) && input >= 0 && input < call.shape(0)[axis + 1]) {
            found.push_back({tap, input});
        }
    }
    return found;
}

/// The same over all spatial axes, for an output pixel. Taps and input pixels are counted in row-major order.
std::vector<Tap> tapsOf(const Call& call, std::span<const int> kernel, std::int64_t pixel)
{
    const Shape& output = call.output().shape;
    std::int64_t inner = elementsOf({output.begin() + 1, output.end() - 1});
    std::vector<Tap> all{{0, pixel / inner}};
    for (int axis = 0; axis < std::ssize(kernel); ++axis) {
        inner /= output[axis + 1];
        const std::vector<Tap> along = tapsAlong(call, axis, kernel[axis], pixel / inner % output[axis + 1]);
        std::vector<Tap> longer;
        longer.reserve(all.size() * along.size());
        for (const Tap& outer : all) {
            for (const Tap& own : along) {
                longer.push_back(
                    {outer.tap * kernel[axis] + own.tap, outer.input * call.shape(0)[axis + 1] + own.input});
            }
        }
        all = std::move(longer);
    }
    return all;
}

/// The result, from a function that fills the channels of one pixel.
Values forEachPixel(const Call& call, const std::function<void(std::int64_t, std::span<std::int64_t>)>& fill)
{
    constexpr std::int64_t pixelsAtOnce = 256;
    const std::int64_t depth = call.output().shape.back();
    Values result(call.output().elements());
    const std::int64_t pixels = std::ssize(result) / depth;
    parallelFor(static_cast<int>(ceilDiv(pixels, pixelsAtOnce)), [&](int part) {
        for (std::int64_t pixel = part * pixelsAtOnce; pixel < std::min(pixels, (part + 1) * pixelsAtOnce); ++pixel) {
            fill(pixel, std::span(result).subspan(pixel * depth, depth));
        }
    });
    return result;
}

/// The two inputs around an output of a RESIZE on one axis, and their weights.
std::array<std::pair<std::int64_t, std::int64_t>, 2> neighboursAlong(const Call& call, int axis, std::int64_t output)
{
    const std::int64_t n = call.values(1)[2 * axis];
    const std::int64_t position = output * call.values(1)[2 * axis + 1] + call.values(2)[axis];
    const std::int64_t first = (position + n) / n - 1;
    const std::int64_t fraction = position - first * n;
    const ValueRange inside{0, call.shape(0)[axis + 1] - 1};
    if (!call.node.attributes.isBilinear) {
        return {{{inside.clamp(first + (2 * fraction >= n ? 1 : 0)), 1}, {0, 0}}};
    }
    return {{{inside.clamp(first), n - fraction}, {inside.clamp(first + 1), fraction}}};
}

} // namespace

Values runConvolution(const Call& call)
{
    const bool isDepthwise = call.node.op == Op::DepthwiseConv2D;
    const Centred input = centred(call.values(0), call.values(3)[0]);
    const Centred weights = centred(call.values(1), call.values(4)[0]);
    const Values& biases = call.values(2);
    const Shape& shape = call.shape(1);
    const auto kernel = std::span(shape).subspan(isDepthwise ? 0 : 1, shape.size() - 2);
    const int depth = call.shape(0).back();
    const int channels = call.output().shape.back();
    const std::int64_t weightsEach = std::ssize(weights) / channels;
    return forEachPixel(call, [&](std::int64_t pixel, std::span<std::int64_t> sums) {
        for (int channel = 0; channel < channels; ++channel) {
            sums[channel] = biases[biases.size() == 1 ? 0 : channel];
        }
        for (const auto& [tap, from] : tapsOf(call, kernel, pixel)) {
            const std::int16_t* values = &input[from * depth];
            for (int channel = 0; channel < channels; ++channel) {
                sums[channel] += isDepthwise
                                     ? values[channel / shape[3]] * weights[tap * channels + channel]
                                     : dotWithWeights(values, &weights[channel * weightsEach + tap * depth], depth);
            }
        }
    });
}

Values runMatMul(const Call& call)
{
    const Centred left = centred(call.values(0), call.values(2)[0]);
    const Centred right = centred(call.values(1), call.values(3)[0]);
    const int rows = call.shape(0)[1];
    const int depth = call.shape(0)[2];
    return forEachPixel(call, [&](std::int64_t row, std::span<std::int64_t> sums) {
        for (int k = 0; k < depth; ++k) {
            const int factor = left[row * depth + k];
            const std::int16_t* others = &right[(row / rows * depth + k) * sums.size()];
            for (std::int64_t& sum : sums) {
                sum += factor * *others++;
            }
        }
    });
}

Values runPool(const Call& call)
{
    const bool averages = call.node.op == Op::AvgPool2D;
    const ValueRange range = rangeOf(call.output().type);
    const Values& input = call.values(0);
    return forEachPixel(call, [&](std::int64_t pixel, std::span<std::int64_t> results) {
        const std::vector<Tap> taps = tapsOf(call, call.node.attributes.kernel, pixel);
        std::ranges::fill(results, averages ? 0 : range.lowest);
        for (const Tap& tap : taps) {
            const std::int64_t* values = &input[tap.input * results.size()];
            for (std::int64_t& result : results) {
                result = averages ? result + *values - call.values(1)[0] : std::max(result, *values);
                ++values;
            }
        }
        const int bits = static_cast<int>(std::bit_width(taps.size() - 1));
        const std::int64_t multiplier = (((std::int64_t{1} << 30) + 1) << bits) / std::ssize(taps);
        for (std::int64_t& sum : results.first(averages ? results.size() : 0)) {
            // An overflow is passed on, for the caller to find.
            const bool fits = sum >= INT32_MIN && sum <= INT32_MAX;
            sum = fits ? range.clamp(applyScale(sum, multiplier, 30 + bits) + call.values(2)[0]) : sum;
        }
    });
}

Values runResize(const Call& call)
{
    const Shape& from = call.shape(0);
    const Shape& to = call.output().shape;
    return forEachPixel(call, [&](std::int64_t pixel, std::span<std::int64_t> sums) {
        const std::int64_t image = pixel / to[2] / to[1];
        for (const auto& [y, down] : neighboursAlong(call, 0, pixel / to[2] % to[1])) {
            for (const auto& [x, across] : neighboursAlong(call, 1, pixel % to[2])) {
                const std::int64_t* values = &call.values(0)[((image * from[1] + y) * from[2] + x) * from[3]];
                for (std::int64_t& sum : sums) {
                    sum += down * across * *values++;
                }
            }
        }
    });
}

} // namespace weir::reference::tosa
