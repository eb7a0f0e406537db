#pragma once

#include "base/parallel.h"
#include "model/window.h"
#include "reference/tflite/kernels.h"

#include <algorithm>
#include <optional>

namespace weir::reference {

/// For each output position of one axis and each tap, the input position, or a negative number for none.
class Taps {
public:
    Taps() = default;

    Taps(int inputs, int outputs, AxisWindow window, PaddingMode mode, bool isTransposed)
        : m_inputs(inputs), m_outputs(outputs), m_window(window),
          m_before(padAxis(isTransposed ? outputs : inputs, window, mode).before), m_isTransposed(isTransposed)
    {
    }

    [[nodiscard]] int inputs() const { return m_inputs; }
    [[nodiscard]] int outputs() const { return m_outputs; }
    [[nodiscard]] int kernel() const { return m_window.kernel; }

    [[nodiscard]] std::int64_t source(std::int64_t output, int tap) const
    {
        std::int64_t position = output * m_window.stride + std::int64_t{tap} * m_window.dilation - m_before;
        if (m_isTransposed) {
            const std::int64_t spread = output + m_before - tap;
            position = spread % m_window.stride == 0 ? spread / m_window.stride : -1;
        }
        return position < m_inputs ? position : -1;
    }

private:
    int m_inputs = 1;
    int m_outputs = 1;
    AxisWindow m_window;
    int m_before = 0;
    bool m_isTransposed = false;
};

/// Every weighted layer, as a convolution. A matrix product has one pixel to an image.
struct WeightedLayer {
    const Tensor& input;
    const Tensor& weights;
    BlobView inputBytes;
    BlobView weightBytes;
    int biasPosition = 0;
    std::int64_t images = 1;
    Taps rows;
    Taps columns;
    int depth = 0;
    int channels = 0;
    int groups = 1;
    bool isDepthwise = false;
    std::int64_t imagesPerFilter = 0; ///< If not 0, the weights are one filter for each so many images.

    [[nodiscard]] std::int64_t patchSize() const
    {
        return std::int64_t{rows.kernel()} * columns.kernel() * (isDepthwise ? 1 : depth / groups);
    }

    [[nodiscard]] std::int64_t pixels() const { return images * rows.outputs() * columns.outputs(); }

    /// Calls `body` with the number of each tap of an output pixel, and the input pixel under it: null in the padding.
    template <typename Value, typename Body>
    void forEachTap(const std::vector<Value>& values, std::int64_t pixel, const Body& body) const
    {
        const std::int64_t outputRow = pixel / columns.outputs();
        const std::int64_t outputX = pixel % columns.outputs();
        const std::int64_t image = outputRow / rows.outputs();
        const std::int64_t outputY = outputRow % rows.outputs();
        for (int row = 0; row < rows.kernel(); ++row) {
            const std::int64_t y = rows.source(outputY, row);
            for (int column = 0; column < columns.kernel(); ++column) {
                const std::int64_t x = columns.source(outputX, column);
                const std::int64_t under = (image * rows.inputs() + y) * columns.inputs() + x;
                body(std::int64_t{row} * columns.kernel() + column,
                     y < 0 || x < 0 ? nullptr : values.data() + under * depth);
            }
        }
    }

    /// Calls `body` for ranges of the output's pixels, on several threads.
    template <typename Body>
    void forPixels(const Body& body) const
    {
        constexpr std::int64_t productsPerJob = 1 << 21;
        constexpr std::int64_t productsPerResult = 16;
        const std::int64_t perJob = roundUp(ceilDiv(productsPerJob, (patchSize() + productsPerResult) * channels), 2);
        parallelFor(static_cast<int>(ceilDiv(pixels(), perJob)),
                    [&](int job) { body(job * perJob, std::min(pixels(), (job + 1) * perJob)); });
    }
};

/// How the sums of an integer layer become stored values.
struct ChannelScaling {
    Integers biases;
    std::vector<Multiplier> multipliers;
    int zeroPoint = 0;
    ValueRange range;
};

/// The output of an ordinary layer of 8-bit values, many times faster than the general loops give it.
/// Nothing for any other layer.
[[nodiscard]] std::optional<Blob> convolveBytes(const WeightedLayer& layer, const ChannelScaling& requantisation);

} // namespace weir::reference
