#include "npu/u55/weight_order.h"

#include "base/invariant.h"
#include "npu/u55/chip_spec.h"
#include "weights/encode.h"
#include "weights/instruction_set.h"

#include <algorithm>
#include <cstring>

namespace weir::npu::u55 {
namespace {

constexpr int inputUnit = 8;
constexpr int paddingTap = -1;

/// The taps of each sub-kernel, as y * width + x.
std::vector<std::vector<int>> subKernelsOf(const weights::Filter& filter, const WeightLayout& layout)
{
    std::vector<std::vector<int>> tiles;
    for (int top = 0; top < filter.height; top += layout.tileHeight) {
        for (int left = 0; left < filter.width; left += layout.tileWidth) {
            std::vector<int>& taps = tiles.emplace_back();
            for (int y = top; y < std::min(top + layout.tileHeight, filter.height); ++y) {
                for (int x = left; x < std::min(left + layout.tileWidth, filter.width); ++x) {
                    taps.push_back(y * filter.width + x);
                }
            }
            taps.resize(roundUp(taps.size(), layout.tapMultiple), paddingTap);
        }
    }
    return tiles;
}

/// Output channels are counted within the core's share.
class Orderer {
public:
    Orderer(const weights::Filter& filter, const WeightLayout& layout, Range channels, int core)
        : m_filter(filter), m_layout(layout), m_tiles(subKernelsOf(filter, layout)),
          m_channelSize(std::int64_t{filter.height} * filter.width * filter.inputs),
          m_first(m_channelSize * (channels.begin + core)),
          m_outputs((channels.size() + layout.cores - 1 - core) / layout.cores),
          m_unit(layout.traversal == Traversal::Depthwise ? 1 : inputUnit),
          m_paddedInputs(roundUp(filter.inputs, layout.traversal == Traversal::DepthFirst ? layout.inputBlock : m_unit))
    {
    }

    std::vector<std::int16_t> order()
    {
        std::size_t taps = 0;
        for (const std::vector<int>& tile : m_tiles) {
            taps += tile.size();
        }
        std::vector<std::int16_t> sequence(taps * roundUp(m_outputs, m_layout.group) * m_paddedInputs);
        m_next = sequence.data();

        const int depth = ceilDiv(m_layout.blockDepth, m_layout.cores);
        for (int output = 0; output < m_outputs; output += depth) {
            for (int input = 0; input < m_paddedInputs; input += m_layout.inputBlock) {
                for (const std::vector<int>& tile : m_tiles) {
                    copyBlock({output, std::min(output + depth, m_outputs)},
                              {input, std::min(input + m_layout.inputBlock, m_paddedInputs)}, tile);
                }
            }
        }
        return sequence;
    }

private:
    void copyBlock(Range outputs, Range inputs, const std::vector<int>& taps)
    {
        // Part-kernel-first takes the units of an IFM block one by one; depth-first takes them all for each tap.
        const int step = m_layout.traversal == Traversal::DepthFirst ? inputs.size() : m_unit;
        for (int first = inputs.begin; first < inputs.end; first += step) {
            for (int output = outputs.begin; output < outputs.end; output += m_layout.group) {
                for (const int tap : taps) {
                    for (int input = first; input < first + step; input += m_unit) {
                        copyMicroBlock(output, tap, input);
                    }
                }
            }
        }
    }

    void copyMicroBlock(int output, int tap, int input)
    {
        const int columns = tap == paddingTap ? 0 : std::min(m_unit, m_filter.inputs - input);
        const int rows = columns > 0 ? std::min(m_layout.group, m_outputs - output) : 0;
        const std::int64_t stride = m_channelSize * m_layout.cores;
        const std::int64_t first = m_first + output * stride + std::int64_t{tap} * m_filter.inputs + input;
        if (m_narrow == nullptr) {
            copyRows(m_filter.values.data() + first, stride, rows, columns, [](std::int16_t value) { return value; });
        } else {
            copyRows(m_narrow->bytes->data() + first, stride, rows, columns,
                     [flip = m_narrow->flip, offset = m_narrow->offset](std::uint8_t byte) {
                         return weights::NarrowValues::widen(byte, flip, offset);
                     });
        }
        m_next += m_layout.group * m_unit;
    }

    template <typename Stored, typename Widen>
    void copyRows(const Stored* from, std::int64_t stride, int rows, int columns, Widen widen) const
    {
        std::int16_t* to = m_next;
        if (columns < inputUnit) {
            for (int row = 0; row < rows; ++row) {
                std::transform(from + row * stride, from + row * stride + columns, to + row * m_unit, widen);
            }
            return;
        }
        for (int row = 0; row < rows; ++row) {
            // A constant length, and a copy that nothing aliases, make this a few instructions.
            std::array<Stored, inputUnit> unit;
            std::memcpy(unit.data(), from + row * stride, sizeof unit);
            std::transform(unit.begin(), unit.end(), to + row * inputUnit, widen);
        }
    }

    const weights::Filter& m_filter;
    const weights::NarrowValues* m_narrow = m_filter.values.narrow();
    const WeightLayout& m_layout;
    std::vector<std::vector<int>> m_tiles;
    std::int64_t m_channelSize;
    std::int64_t m_first;
    int m_outputs;
    int m_unit;
    int m_paddedInputs;
    std::int16_t* m_next = nullptr;
};

bool blockDepthMatters(const weights::Filter& filter, const WeightLayout& layout)
{
    const bool isOneTile = filter.height <= layout.tileHeight && filter.width <= layout.tileWidth;
    return !isOneTile ||
           filter.inputs > (layout.traversal == Traversal::PartKernelFirst ? inputUnit : layout.inputBlock);
}

} // namespace

WeightLayout layoutOf(const weights::Filter& filter, const WeightParameters& parameters)
{
    const auto isDilation = [](int dilation) { return dilation == 1 || dilation == 2; };
    ensure(isDilation(parameters.dilationY) && isDilation(parameters.dilationX), "the hardware dilates by 1 or 2");
    ensure(parameters.traversal != Traversal::Depthwise || filter.inputs == 1, "a depthwise filter has one input");
    ensure(!filter.values.empty() &&
               std::ssize(filter.values) == std::int64_t{filter.outputs} * filter.height * filter.width * filter.inputs,
           "a filter's values match its shape");

    const ChipSpec& spec = chipSpecOf(parameters.accelerator);
    const bool isWide = parameters.ifmBits > 8;
    WeightLayout layout{.traversal = parameters.traversal,
                        .cores = spec.cores,
                        .group = spec.microBlock.depth,
                        .tileHeight = std::min(8 / parameters.dilationY, filter.height),
                        .tileWidth = std::min(8 / parameters.dilationX, filter.width)};
    switch (parameters.traversal) {
    case Traversal::DepthFirst: layout.inputBlock = isWide ? 16 : 32; break;
    case Traversal::PartKernelFirst:
        layout.inputBlock = 16;
        layout.tapMultiple = isWide ? 2 : 4;
        break;
    case Traversal::Depthwise:
        layout.inputBlock = 1;
        layout.tapMultiple = 4;
        break;
    }
    if (blockDepthMatters(filter, layout)) {
        layout.blockDepth =
            parameters.blockDepth >= filter.outputs ? roundUp(filter.outputs, 16) : parameters.blockDepth;
        ensure(layout.blockDepth > 0 && layout.blockDepth % (layout.group * layout.cores) == 0,
               "an OFM block holds whole groups of channels");
    }
    return layout;
}

std::vector<std::int16_t> orderWeights(const weights::Filter& filter, const WeightLayout& layout, Range channels,
                                       int core)
{
    Orderer orderer(filter, layout, channels, core);
    return weights::compiledFor(weights::fastestInstructions(), [&] { return orderer.order(); });
}

weights::SharedEncoding encodeFilter(weights::Cache& cache, const weights::SharedFilter& filter,
                                     const WeightParameters& parameters, const Task& task)
{
    const WeightLayout layout = layoutOf(*filter, parameters);
    const auto arrange = [layout](const weights::Filter& kept, Range channels, int core) {
        return orderWeights(kept, layout, channels, core);
    };
    return cache.encoding(filter, std::pair(layout, parameters.conservative), [&] {
        return weights::encode(*filter, {layout.cores, layout.blockDepth, arrange, {.lists = layout.cores}},
                               parameters.conservative, task);
    });
}

} // namespace weir::npu::u55
