#include "npu/u85/weight_order.h"

#include "base/invariant.h"
#include "npu/u85/kernel_mode.h"
#include "npu/window_pieces.h"
#include "weights/alternating_encoding.h"
#include "weights/fast_format.h"
#include "weights/instruction_set.h"
#include "weights/phased_encoding.h"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace weir::npu::u85 {
namespace {

constexpr int quad = 4; ///< Output channels go to the decoders so many at a time.
constexpr int emptySlot = -1;

/// The taps of one sub-kernel, as y * width + x: phase by phase, and in each back and forth along the rows.
std::vector<int> tapsOfTile(int width, Range rows, Range columns, const WeightLayout& layout)
{
    std::vector<int> taps;
    for (int phase = 0; phase < layout.phasesY * layout.phasesX; ++phase) {
        bool isBackward = false;
        for (int y = rows.begin + phase / layout.phasesX; y < rows.end; y += layout.phasesY) {
            const auto first = std::ssize(taps);
            for (int x = columns.begin + phase % layout.phasesX; x < columns.end; x += layout.phasesX) {
                taps.push_back(y * width + x);
            }
            if (std::exchange(isBackward, !isBackward)) {
                std::reverse(taps.begin() + first, taps.end());
            }
        }
    }
    return taps;
}

/// Each sub-kernel's taps, in whole batches with their gaps.
std::vector<std::vector<int>> slotsOfTiles(const weights::Filter& filter, const WeightLayout& layout)
{
    const int batch = layout.steps.batch;
    const int period = batch + layout.steps.gap;
    std::vector<std::vector<int>> tiles;
    for (int left = 0; left < filter.width; left += layout.tileWidth) {
        for (int top = 0; top < filter.height; top += layout.tileHeight) {
            const std::vector<int> taps =
                tapsOfTile(filter.width, {top, std::min(top + layout.tileHeight, filter.height)},
                           {left, std::min(left + layout.tileWidth, filter.width)}, layout);
            std::vector<int>& slots = tiles.emplace_back(ceilDiv<int>(taps.size(), batch) * period, emptySlot);
            for (int tap = 0; tap < std::ssize(taps); ++tap) {
                slots[tap / batch * period + tap % batch] = taps[tap];
            }
        }
    }
    return tiles;
}

class Orderer {
public:
    Orderer(const weights::Filter& filter, const WeightLayout& layout, Range channels, int decoder)
        : m_filter(filter), m_layout(layout), m_tiles(slotsOfTiles(filter, layout)), m_channels(channels),
          m_decoders(layout.coding.isFast ? Range{0, layout.decoders} : Range{decoder, decoder + 1}),
          m_channelSize(std::int64_t{filter.height} * filter.width * filter.inputs),
          m_paddedInputs(roundUp(filter.inputs, layout.steps.unit))
    {
    }

    std::vector<std::int16_t> order(bool isBackward)
    {
        std::size_t slots = 0;
        for (const std::vector<int>& tile : m_tiles) {
            slots += tile.size();
        }
        const int outputs = roundUp(m_channels.size(), m_layout.group) / m_layout.decoders * m_decoders.size();
        std::vector<std::int16_t> sequence(slots * outputs * m_paddedInputs);
        m_next = sequence.data();
        const int inputBlocks = ceilDiv(m_paddedInputs, m_layout.inputBlock);
        for (int output = m_channels.begin; output < m_channels.end; output += m_layout.blockDepth) {
            for (int step = 0; step < inputBlocks; ++step) {
                const int input = (isBackward ? inputBlocks - 1 - step : step) * m_layout.inputBlock;
                for (const std::vector<int>& tile : m_tiles) {
                    copyBlock({output, std::min(output + m_layout.blockDepth, m_channels.end)},
                              {input, std::min(input + m_layout.inputBlock, m_paddedInputs)}, tile);
                }
            }
            isBackward = !isBackward;
        }
        return sequence;
    }

private:
    void copyBlock(Range outputs, Range inputs, std::span<const int> slots)
    {
        const WeightSteps& steps = m_layout.steps;
        const std::size_t period = steps.batch + steps.gap;
        for (int input = inputs.begin; input < inputs.end; input += steps.unit) {
            for (int output = outputs.begin; output < outputs.end; output += m_layout.group) {
                for (std::size_t batch = 0; batch < slots.size(); batch += period) {
                    for (int decoder = m_decoders.begin; decoder < m_decoders.end; ++decoder) {
                        for (const int tap : slots.subspan(batch, period)) {
                            copySlot({output + quad * decoder, output + m_layout.group}, tap, input);
                        }
                    }
                }
            }
        }
    }

    /// One tap of one unit of inputs, for a decoder's quads of a group. The first of those begins `outputs`.
    void copySlot(Range outputs, int tap, int firstInput)
    {
        const WeightSteps& steps = m_layout.steps;
        std::int16_t* to = std::exchange(m_next, m_next + steps.unit * m_layout.group / m_layout.decoders);
        const int endOfInputs = tap == emptySlot ? 0 : std::min(firstInput + steps.unit, m_filter.inputs);
        for (int input = firstInput; input < endOfInputs; input += steps.row) {
            const int columns = std::min(steps.row, endOfInputs - input);
            for (int output = outputs.begin; output < outputs.end; output += quad * m_layout.decoders) {
                const std::int64_t first = output * m_channelSize + std::int64_t{tap} * m_filter.inputs + input;
                if (const int rows = std::min(quad, m_channels.end - output); rows > 0) {
                    copyQuad(first, rows, columns, to);
                }
                to += quad * steps.row;
            }
        }
    }

    void copyQuad(std::int64_t first, int rows, int columns, std::int16_t* to) const
    {
        if (m_narrow == nullptr) {
            copyRows(m_filter.values.data() + first, rows, columns, to, [](std::int16_t value) { return value; });
        } else {
            copyRows(m_narrow->bytes->data() + first, rows, columns, to,
                     [flip = m_narrow->flip, offset = m_narrow->offset](std::uint8_t byte) {
                         return weights::NarrowValues::widen(byte, flip, offset);
                     });
        }
    }

    template <typename Stored, typename Widen>
    void copyRows(const Stored* from, int rows, int columns, std::int16_t* to, Widen widen) const
    {
        constexpr int usualRow = 8;
        const int pitch = m_layout.steps.row;
        for (int row = 0; row < rows; ++row) {
            const Stored* source = from + row * m_channelSize;
            if (columns == usualRow) {
                // A constant length, and a copy that nothing aliases, make this a few instructions.
                std::array<Stored, usualRow> some;
                std::memcpy(some.data(), source, sizeof some);
                std::transform(some.begin(), some.end(), to + row * pitch, widen);
            } else {
                std::transform(source, source + columns, to + row * pitch, widen);
            }
        }
    }

    const weights::Filter& m_filter;
    const weights::NarrowValues* m_narrow = m_filter.values.narrow();
    const WeightLayout& m_layout;
    std::vector<std::vector<int>> m_tiles;
    Range m_channels;
    Range m_decoders;
    std::int64_t m_channelSize;
    int m_paddedInputs;
    std::int16_t* m_next = nullptr;
};

int inputsOfFilter(const program::Kernel& kernel)
{
    return kernel.arithmetic.kind == program::KernelKind::Depthwise ? 1 : kernel.ifmDepth;
}

/// The kernel as far as its weights know it.
program::Kernel kernelReading(const weights::Filter& filter, const program::Window& window, const FilterUse& use,
                              WeightFormat format, const ChipSpec& spec)
{
    program::Kernel kernel = {.arithmetic = {.kind = use.kind, .wideAccumulators = use.wideAccumulators},
                              .window = window,
                              .size = {1, 1, filter.outputs},
                              .ifmDepth = filter.inputs,
                              .ifm = {.type = use.inputType},
                              .block = {1, 1, format.blockDepth}};
    if (kernel.window.y.stride > widestStride) {
        kernel.window.y.stride = 1; // Each row is a kernel of its own.
    }
    KernelMode::numbered(format.mode).applyTo(kernel, spec);
    return kernel;
}

/// For the depth slices that begin with an even block (`firstBlock` 0), or with an odd one (1).
weights::SharedEncoding encodeFrom(int firstBlock, const weights::Filter& filter, const program::Kernel& kernel,
                                   const ChipSpec& spec, bool conservative, const Task& task)
{
    const WeightLayout layout = weightLayoutOf(kernel, spec);
    ensure(layout.blockDepth % layout.group == 0, "an OFM block holds whole groups of channels");
    const weights::StreamOrder order = {
        .cores = layout.coding.isFast ? 1 : layout.decoders,
        .blockDepth = layout.granule,
        .arrange =
            [layout, firstBlock](const weights::Filter& own, Range channels, int decoder) {
                return orderWeights(own, layout, channels, decoder,
                                    (channels.begin / layout.blockDepth + firstBlock) % 2 == 1);
            },
        .records = {.biasBytes = layout.wideAccumulators ? 6 : 4,
                    .multiplierBytes = layout.wideAccumulators ? 2 : 4,
                    .recordMultiple = std::max(program::brickDepth, layout.group)}};
    if (!layout.coding.isFast) {
        return weights::encode(filter, order, conservative, task);
    }
    const int bits = layout.coding.isSparse ? weights::rawFastBits : weights::fastBitsOf(filter);
    return weights::encodeFast(filter, order, bits, layout.group, weightsPerGroup(kernel, spec));
}

weights::SharedEncoding encodeFor(const weights::Filter& filter, const program::Kernel& kernel, const ChipSpec& spec,
                                  bool conservative, const Task& task)
{
    weights::SharedEncoding fromEvenBlock = encodeFrom(0, filter, kernel, spec, conservative, task);
    const WeightLayout layout = weightLayoutOf(kernel, spec);
    if (!layout.alternates || fromEvenBlock->granule() / layout.blockDepth % 2 == 0) {
        return fromEvenBlock;
    }
    return weights::alternating(layout.blockDepth, std::move(fromEvenBlock), [filter, kernel, spec, conservative] {
        return encodeFrom(1, filter, kernel, spec, conservative, {});
    });
}

} // namespace

WeightLayout weightLayoutOf(const program::Kernel& kernel, const ChipSpec& spec)
{
    const program::Window& window = kernel.window;
    const bool isDepthwise = kernel.arithmetic.kind == program::KernelKind::Depthwise;
    const auto phasesOf = [&](const program::WindowAxis& axis) {
        return isDepthwise || kernel.partKernelFirst ? std::min(axis.stride, axis.taps) : 1;
    };
    WeightLayout layout = {.decoders = spec.decoders,
                           .group = microBlockOf(kernel, spec).depth,
                           .inputBlock = isDepthwise ? 1 : jobDepth(kernel, spec),
                           .steps = weightStepsOf(kernel, spec),
                           .tileHeight = std::min(tapsPerPiece(window.y), window.y.taps),
                           .tileWidth = std::min(tapsPerPiece(window.x), window.x.taps),
                           .phasesY = phasesOf(window.y),
                           .phasesX = phasesOf(window.x),
                           .coding = kernel.weightCoding,
                           .wideAccumulators = kernel.arithmetic.wideAccumulators};
    const int inputs = inputsOfFilter(kernel);
    const int whole = roundUp(kernel.size.depth, std::lcm(program::brickDepth, layout.group));
    layout.blockDepth = std::lcm(program::brickDepth, layout.group);
    if (inputs > layout.steps.unit || window.y.taps > layout.tileHeight || window.x.taps > layout.tileWidth) {
        layout.blockDepth = kernel.block.depth >= kernel.size.depth ? whole : kernel.block.depth;
    }
    // A slice that begins with an odd block then needs a second encoding. A deep filter has slices enough without.
    constexpr int deepestToEncodeTwice = 128;
    layout.alternates = inputs > layout.inputBlock && layout.blockDepth < whole;
    layout.granule = layout.blockDepth * (layout.alternates && whole > deepestToEncodeTwice ? 2 : 1);
    return layout;
}

std::int64_t weightsPerGroup(const program::Kernel& kernel, const ChipSpec& spec)
{
    const WeightSteps steps = weightStepsOf(kernel, spec);
    const double slots =
        sumOverPieces(kernel.window, [&](int taps) { return ceilDiv(taps, steps.batch) * (steps.batch + steps.gap); });
    return static_cast<std::int64_t>(slots) * roundUp(inputsOfFilter(kernel), steps.unit) *
           microBlockOf(kernel, spec).depth;
}

Bytes paddingBytesOf(const program::Kernel& kernel, const ChipSpec& spec)
{
    if (kernel.arithmetic.kind != program::KernelKind::Convolution || kernel.weightCoding.isFast) {
        return 0;
    }
    const std::int64_t rows = std::int64_t{kernel.window.y.taps} * kernel.window.x.taps * kernel.size.depth;
    const std::int64_t real = rows * kernel.ifmDepth;
    const std::int64_t listed =
        weightsPerGroup(kernel, spec) * ceilDiv(kernel.size.depth, microBlockOf(kernel, spec).depth);
    const std::int64_t inRows = rows * roundUp(kernel.ifmDepth, weightStepsOf(kernel, spec).row) - real;
    // Zeros that end a row of inputs are too few for a slice of their own. They are spelt, or every weight has a run.
    const std::int64_t bitsInRows = std::min(8 * inRows, real + std::min(inRows, real + inRows / 2));
    return (bitsInRows + (listed - real - inRows) / 8) / 8;
}

std::vector<std::int16_t> orderWeights(const weights::Filter& filter, const WeightLayout& layout, Range channels,
                                       int decoder, bool isAfterOddBlocks)
{
    Orderer orderer(filter, layout, channels, decoder);
    return weights::compiledFor(weights::fastestInstructions(), [&] { return orderer.order(isAfterOddBlocks); });
}

bool isTwoOfFourSparse(const weights::Filter& filter)
{
    constexpr int largestSparseWeight = 127;
    const weights::NarrowValues* narrow = filter.values.narrow();
    const std::int16_t* wide = narrow == nullptr ? filter.values.data() : nullptr;
    int others = 0;
    for (std::size_t i = 0, count = filter.values.size(); i < count; ++i) {
        const int weight = narrow == nullptr ? wide[i] : narrow->widen((*narrow->bytes)[i]);
        others = (i % filter.inputs % 4 == 0 ? 0 : others) + (weight != 0 ? 1 : 0);
        if (others > 2 || std::abs(weight) > largestSparseWeight) {
            return false;
        }
    }
    return true;
}

weights::SharedEncoding encodeFilter(const FilterUse& use, WeightFormat format, const ChipSpec& spec,
                                     weights::Cache& cache, const Task& task)
{
    const auto encode = [&](const weights::Filter& filter, const program::Window& window) {
        return encodeFor(filter, kernelReading(filter, window, use, format, spec), spec, use.conservative, task);
    };
    const program::PhaseSteps steps = format.phases;
    const program::Window first = steps.takesApart() ? program::windowOfPhase(use.window, steps, {}) : use.window;
    const WeightLayout layout = weightLayoutOf(kernelReading(*use.filter, first, use, format, spec), spec);
    if (!steps.takesApart()) {
        return cache.encoding(use.filter, std::pair(layout, use.conservative),
                              [&] { return encode(*use.filter, use.window); });
    }
    const std::tuple key(layout, use.conservative, format, use.window.y.dilation, use.window.x.dilation);
    return cache.encoding(use.filter, key, [&] {
        return weights::encodeInPhases(*use.filter, use.window, steps, format.blockDepth, encode);
    });
}

} // namespace weir::npu::u85
