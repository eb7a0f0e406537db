#include "reference/products.h"
#include "reference/tflite/weighted_layer.h"

namespace weir::reference {
namespace {

using Shorts = std::vector<std::int16_t>;

WEIR_FOR_EACH_TARGET void centreBytes(const std::uint8_t* bytes, std::int64_t count, int flip, int zeroPoint,
                                      std::int16_t* __restrict values)
{
    for (std::int64_t i = 0; i < count; ++i) {
        values[i] = static_cast<std::int16_t>((bytes[i] ^ flip) - flip - zeroPoint);
    }
}

/// Rows of `length` values less their zero point, `stride` apart in `size` values that are otherwise 0.
Shorts centredRows(BlobView bytes, const Tensor& tensor, std::int64_t length, std::int64_t stride, std::int64_t size)
{
    Shorts values(size);
    for (std::int64_t row = 0; row * length < std::ssize(bytes); ++row) {
        centreBytes(&bytes[row * length], length, tensor.type == DataType::Int8 ? 0x80 : 0, tensor.zeroPoint(),
                    &values[row * stride]);
    }
    return values;
}

Shorts centredBytes(BlobView bytes, const Tensor& tensor)
{
    return centredRows(bytes, tensor, std::ssize(bytes), 0, std::ssize(bytes));
}

/// A requantisation whose factors are below 1, and whose biased sums fit 32 bits.
struct NarrowScales {
    std::vector<std::int32_t> biases;
    std::vector<std::int32_t> mantissas;
    std::vector<std::int32_t> shifts; ///< After the high half of the product has been taken.
    std::int32_t zeroPoint = 0;
    std::int32_t lowest = 0; ///< Less the zero point.
    std::int32_t highest = 0;
};

std::optional<NarrowScales> narrowScalesOf(const WeightedLayer& layer, const ChannelScaling& wide)
{
    NarrowScales scales{.zeroPoint = wide.zeroPoint,
                        .lowest = static_cast<std::int32_t>(wide.range.lowest - wide.zeroPoint),
                        .highest = static_cast<std::int32_t>(wide.range.highest - wide.zeroPoint)};
    for (int channel = 0; channel < layer.channels; ++channel) {
        const auto [mantissa, shift] = wide.multipliers[channel];
        if (std::abs(wide.biases[channel]) + layer.patchSize() * 255 * 255 > INT32_MAX || mantissa < 0 ||
            (mantissa > 0 && shift < 31)) {
            return std::nullopt;
        }
        scales.biases.push_back(static_cast<std::int32_t>(wide.biases[channel]));
        scales.mantissas.push_back(static_cast<std::int32_t>(mantissa));
        scales.shifts.push_back(std::max(shift - 31, 0));
    }
    return scales;
}

/// scaleDouble(), in the 32 bits that vector instructions have.
WEIR_FOR_EACH_TARGET void requantisePixel(const NarrowScales& scales, std::int32_t* __restrict sums,
                                          std::uint8_t* __restrict stored)
{
    const std::size_t count = scales.biases.size();
    for (std::size_t i = 0; i < count; ++i) {
        const std::int64_t product = std::int64_t{sums[i] + scales.biases[i]} * scales.mantissas[i];
        const auto high = static_cast<std::int32_t>(static_cast<std::uint64_t>(product + (1 << 30)) >> 31);
        const auto mask = static_cast<std::int32_t>((1U << scales.shifts[i]) - 1);
        const std::int32_t roundsUp = (high & mask) > (mask >> 1) + (high < 0 ? 1 : 0) ? 1 : 0;
        sums[i] = std::min(std::max((high >> scales.shifts[i]) + roundsUp, scales.lowest), scales.highest);
    }
    for (std::size_t i = 0; i < count; ++i) {
        stored[i] = static_cast<std::uint8_t>(sums[i] + scales.zeroPoint);
    }
}

void convolveEachChannel(const WeightedLayer& layer, const Shorts& input, const NarrowScales& scales, Blob& output)
{
    const Shorts weights = centredBytes(layer.weightBytes, layer.weights);
    layer.forPixels([&](std::int64_t begin, std::int64_t end) {
        std::vector<std::int32_t> sums(layer.channels);
        for (std::int64_t pixel = begin; pixel < end; ++pixel) {
            std::fill(sums.begin(), sums.end(), 0);
            layer.forEachTap(input, pixel, [&](std::int64_t tap, const std::int16_t* values) {
                if (values) {
                    addProducts(values, &weights[tap * layer.channels], layer.channels, sums.data());
                }
            });
            requantisePixel(scales, sums.data(), &output[pixel * layer.channels]);
        }
    });
}

void convolveAllChannels(const WeightedLayer& layer, const Shorts& input, const NarrowScales& scales, Blob& output)
{
    const std::int64_t stride = roundUp(layer.patchSize(), productsAtOnce);
    const int filters = roundUp(layer.channels, filtersAtOnce);
    const Shorts weights = centredRows(layer.weightBytes, layer.weights, layer.patchSize(), stride, filters * stride);
    layer.forPixels([&](std::int64_t begin, std::int64_t end) {
        Shorts patches(2 * stride);
        std::vector<std::int32_t> sums(std::size_t{2} * filters);
        for (std::int64_t first = begin; first < end; first += 2) {
            const std::int64_t count = std::min<std::int64_t>(2, end - first);
            for (std::int64_t i = 0; i < count; ++i) {
                layer.forEachTap(input, first + i, [&](std::int64_t tap, const std::int16_t* values) {
                    std::int16_t* patch = &patches[i * stride + tap * layer.depth];
                    values ? std::copy_n(values, layer.depth, patch) : std::fill_n(patch, layer.depth, 0);
                });
            }
            dotProducts({patches.data(), stride}, {weights.data(), stride}, filters, static_cast<int>(stride),
                        sums.data());
            for (std::int64_t i = 0; i < count; ++i) {
                requantisePixel(scales, &sums[i * filters], &output[(first + i) * layer.channels]);
            }
        }
    });
}

bool holdsBytes(const Tensor& tensor)
{
    return bitsOf(tensor.type) == 8 && rangeOf(tensor.type).clamp(tensor.zeroPoint()) == tensor.zeroPoint();
}

} // namespace

std::optional<Blob> convolveBytes(const WeightedLayer& layer, const ChannelScaling& requantisation)
{
    const bool isOrdinary = holdsBytes(layer.input) && holdsBytes(layer.weights) && layer.groups == 1 &&
                            layer.imagesPerFilter == 0 && (!layer.isDepthwise || layer.channels == layer.depth) &&
                            layer.patchSize() > 0 &&
                            std::ssize(layer.weightBytes) == layer.patchSize() * layer.channels;
    const std::optional<NarrowScales> scales = isOrdinary ? narrowScalesOf(layer, requantisation) : std::nullopt;
    if (!scales) {
        return std::nullopt;
    }
    Blob output(layer.pixels() * layer.channels);
    (layer.isDepthwise ? convolveEachChannel : convolveAllChannels)(layer, centredBytes(layer.inputBytes, layer.input),
                                                                    *scales, output);
    return output;
}

} // namespace weir::reference
