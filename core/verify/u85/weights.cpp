#include "verify/u85/weights.h"

#include "npu/window_pieces.h"
#include "verify/common/compiled_file.h"
#include "verify/compute/weight_stream.h"

#include <algorithm>
#include <cstring>

// Each stream is expanded into a list of weights. The lists are then walked in the hardware's order of blocks, pieces
// and groups. Each weight goes to its place in the filter, and each place that is padding must hold zero.

namespace weir::verify::u85 {
namespace {

using WeightList = std::vector<std::int16_t>;

constexpr std::int64_t mostStreamWeights = std::int64_t{1} << 27;
constexpr int emptySlot = -1;
constexpr int quad = 4;

constexpr std::size_t fastHeaderBytes = 32;
constexpr std::size_t adjustByte = 13;
constexpr unsigned rawBit = 1;
constexpr unsigned smallBit = 2;

bool areZeros(BlobView bytes)
{
    return std::ranges::all_of(bytes, std::logical_not());
}

/// For up to 9 bits.
int bitsAt(BlobView bytes, std::size_t position, int count)
{
    const std::size_t byte = position / 8;
    const unsigned window = bytes[byte] | (byte + 1 < bytes.size() ? bytes[byte + 1] << 8U : 0U);
    return static_cast<int>(window >> position % 8 & ((1U << count) - 1));
}

Result<WeightList> decodeFastStream(BlobView stream, std::int64_t count, bool isSparse)
{
    if (stream.size() < fastHeaderBytes || stream[0] > smallBit || !areZeros(stream.subspan(1, adjustByte - 1))) {
        return fail("the header of the fast format is cut short, or has bits that must be 0");
    }
    const bool isRaw = stream[0] == rawBit;
    const int adjust = stream[adjustByte] - (stream[adjustByte] > 127 ? 256 : 0);
    if (!isRaw && (adjust != 0 || isSparse)) {
        return fail("fast weights that are adjusted or sparse must be raw");
    }
    const int bits = isRaw ? 8 : stream[0] == smallBit ? 2 : 4;
    const BlobView fields = stream.subspan(fastHeaderBytes);
    if (std::ssize(fields) != roundUp(count * bits, 256) / 8) {
        return fail("{} fast weights of {} bits do not take {} bytes", count, bits, stream.size());
    }
    if (!areZeros(fields.subspan(ceilDiv(count * bits, 8)))) {
        return fail("the bytes after the last fast weight are not 0");
    }
    std::array<int, 16> table{};
    for (std::size_t entry = 0; entry < table.size(); ++entry) {
        const int code = bitsAt(stream, 8 * (adjustByte + 1) + 9 * entry, 9);
        table[entry] = code % 2 == 0 ? code / 2 : -(code / 2);
    }
    WeightList weights(count);
    for (std::int64_t i = 0; i < count; ++i) {
        weights[i] = static_cast<std::int16_t>(isRaw ? static_cast<std::int8_t>(fields[i]) - adjust
                                                     : table[bitsAt(fields, i * bits, bits)]);
    }
    return weights;
}

/// One phase of a piece goes row by row, turning at each end.
void addPhase(std::vector<int>& taps, const WeightOrder& order, Range rows, Range columns)
{
    bool goesBack = false;
    for (int y = rows.begin; y < rows.end; y += order.phasesY, goesBack = !goesBack) {
        const auto first = std::ssize(taps);
        for (int x = columns.begin; x < columns.end; x += order.phasesX) {
            taps.push_back(y * order.width + x);
        }
        if (goesBack) {
            std::reverse(taps.begin() + first, taps.end());
        }
    }
}

/// The slots of each piece of the window: its taps, as indices into the whole window, in batches with their gaps.
std::vector<std::vector<int>> slotsOfPieces(const WeightOrder& order)
{
    std::vector<std::vector<int>> pieces;
    for (int left = 0; left < order.width; left += order.pieceColumns) {
        for (int top = 0; top < order.height; top += order.pieceRows) {
            std::vector<int> taps;
            for (int phase = 0; phase < order.phasesY * order.phasesX; ++phase) {
                addPhase(taps, order, {top + phase / order.phasesX, std::min(order.height, top + order.pieceRows)},
                         {left + phase % order.phasesX, std::min(order.width, left + order.pieceColumns)});
            }
            taps.resize(roundUp(taps.size(), order.steps.batch), emptySlot);
            std::vector<int>& slots = pieces.emplace_back();
            for (auto batch = taps.begin(); batch != taps.end(); batch += order.steps.batch) {
                slots.insert(slots.end(), batch, batch + order.steps.batch);
                slots.insert(slots.end(), order.steps.gap, emptySlot);
            }
        }
    }
    return pieces;
}

/// Takes the weights of the lists in turn, and puts each in its place.
class WeightReorderer {
public:
    WeightReorderer(const std::vector<WeightList>& lists, const WeightOrder& order)
        : m_order(order), m_filter(std::int64_t{order.outputs} * order.height * order.width * order.inputs)
    {
        std::ranges::transform(lists, m_next.begin(), [](const WeightList& list) { return list.data(); });
    }

    Result<WeightList> run()
    {
        const std::vector<std::vector<int>> pieces = slotsOfPieces(m_order);
        const int inputBlocks = ceilDiv(m_order.inputs, m_order.inputBlock);
        bool goesBack = false;
        for (int output = 0; output < m_order.outputs; output += m_order.blockDepth, goesBack = !goesBack) {
            for (int index = 0; index < inputBlocks; ++index) {
                const int input = (goesBack ? inputBlocks - 1 - index : index) * m_order.inputBlock;
                for (const std::vector<int>& slots : pieces) {
                    takePiece({output, std::min(m_order.outputs, output + m_order.blockDepth)},
                              {input, std::min(m_order.inputs, input + m_order.inputBlock)}, slots);
                }
            }
        }
        if (m_padding != 0) {
            return fail("a padding weight is not 0");
        }
        return std::move(m_filter);
    }

private:
    void takePiece(Range outputs, Range inputs, std::span<const int> slots)
    {
        const std::size_t batch = m_order.steps.batch + m_order.steps.gap;
        for (int unit = inputs.begin; unit < inputs.end; unit += m_order.steps.unit) {
            for (int group = outputs.begin; group < outputs.end; group += m_order.group) {
                for (std::size_t first = 0; first < slots.size(); first += batch) {
                    for (int decoder = 0; decoder < m_order.decoders; ++decoder) {
                        takeBatch({group, outputs.end}, unit, slots.subspan(first, batch), decoder);
                    }
                }
            }
        }
    }

    void takeBatch(Range outputs, int unit, std::span<const int> slots, int decoder)
    {
        const std::int16_t*& next = m_next[m_order.coding.isFast ? 0 : decoder];
        const int row = m_order.steps.row;
        for (const int tap : slots) {
            for (int input = unit; input < unit + m_order.steps.unit; input += row) {
                const int realInputs = tap == emptySlot ? 0 : std::clamp(m_order.inputs - input, 0, row);
                for (int own = 0; own < m_order.group / m_order.decoders; ++own, next += row) {
                    const int output = outputs.begin + (own / quad * m_order.decoders + decoder) * quad + own % quad;
                    const int real = output < outputs.end ? realInputs : 0;
                    if (real > 0) {
                        const std::int64_t pixel = std::int64_t{output} * m_order.height * m_order.width + tap;
                        std::copy_n(next, real, m_filter.begin() + pixel * m_order.inputs + input);
                    }
                    for (int i = real; i < row; ++i) {
                        m_padding |= next[i];
                    }
                }
            }
        }
    }

    const WeightOrder& m_order;
    std::array<const std::int16_t*, program::mostWeightStreams> m_next{};
    WeightList m_filter;
    int m_padding = 0;
};

/// A list has whole rows of input channels, so each four in it are an aligned four of those.
bool isTwoOfFour(const WeightList& list)
{
    for (auto four = list.begin(); four != list.end(); four += quad) {
        if (std::count(four, four + quad, 0) < 2 ||
            std::any_of(four, four + quad, [](int one) { return std::abs(one) > 127; })) {
            return false;
        }
    }
    return true;
}

Result<WeightList> decodeStandardStream(BlobView stream, std::int64_t count, std::size_t decoder)
{
    Result<WeightList> list = decodeWeightStream(stream, count);
    if (!list) {
        return fail("the stream of decoder {} breaks rule {}", decoder, list.error().message);
    }
    if (std::ssize(*list) != count) {
        return fail("the stream of decoder {} holds {} weights, and the operation takes {}", decoder, list->size(),
                    count);
    }
    return list;
}

} // namespace

std::int64_t WeightOrder::streamWeights() const
{
    std::int64_t slots = 0;
    for (const std::vector<int>& piece : slotsOfPieces(*this)) {
        slots += std::ssize(piece);
    }
    const int paddedOutputs = outputs / blockDepth * roundUp(blockDepth, group) + roundUp(outputs % blockDepth, group);
    return slots * paddedOutputs * roundUp(inputs, steps.unit);
}

WeightOrder weightOrderOf(const program::Kernel& kernel, const ChipSpec& npu)
{
    const bool isDepthwise = kernel.arithmetic.kind == program::KernelKind::Depthwise;
    const bool hasPhases = isDepthwise || kernel.partKernelFirst;
    const program::Window& window = kernel.window;
    return {.outputs = kernel.size.depth,
            .height = window.y.taps,
            .width = window.x.taps,
            .inputs = isDepthwise ? 1 : kernel.ifmDepth,
            .blockDepth = kernel.block.depth,
            .group = chip::microBlockOf(kernel, npu).depth,
            .inputBlock = isDepthwise ? 1 : chip::jobDepth(kernel, npu),
            .steps = chip::weightStepsOf(kernel, npu),
            .pieceRows = npu::tapsPerPiece(window.y),
            .pieceColumns = npu::tapsPerPiece(window.x),
            .phasesY = hasPhases ? window.y.stride : 1,
            .phasesX = hasPhases ? window.x.stride : 1,
            .decoders = npu.decoders,
            .coding = kernel.weightCoding};
}

Result<std::vector<std::int16_t>> decodeWeights(std::span<const BlobView> streams, const WeightOrder& order)
{
    const bool isTooLarge = 1.0 * order.outputs * order.height * order.width * order.inputs > mostStreamWeights;
    const std::int64_t count = isTooLarge ? INT64_MAX : order.streamWeights();
    if (count > mostStreamWeights) {
        return fail("there are too many");
    }
    std::vector<WeightList> lists(order.coding.isFast ? 1 : order.decoders);
    for (std::size_t decoder = 0; decoder < lists.size(); ++decoder) {
        Result<WeightList> list = order.coding.isFast
                                      ? decodeFastStream(streams[decoder], count, order.coding.isSparse)
                                      : decodeStandardStream(streams[decoder], count / order.decoders, decoder);
        if (!list) {
            return list;
        }
        if (order.coding.isSparse && !isTwoOfFour(*list)) {
            return fail("they are marked sparse, but some four have fewer than two zeros, or a weight beyond 127");
        }
        lists[decoder] = std::move(*list);
    }
    return WeightReorderer(lists, order).run();
}

bool isRawWithEmptyTable(BlobView stream)
{
    return stream.size() > fastHeaderBytes && stream[0] == rawBit &&
           areZeros(stream.first(fastHeaderBytes).subspan(adjustByte + 1)) &&
           !areZeros(stream.subspan(fastHeaderBytes));
}

Result<std::vector<ChannelScale>> decodeScaleRecords(BlobView records, int channels, bool wideAccumulators)
{
    const int biasBits = wideAccumulators ? 48 : 32;
    std::vector<ChannelScale> scales(channels);
    for (int channel = 0; channel < channels; ++channel) {
        const BlobView record = records.subspan(channel * scaleRecordBytes, scaleRecordBytes);
        std::int64_t low = 0;
        std::memcpy(&low, record.data(), sizeof low);
        if (low < 0 || record[recordShiftByte] > 63 || record.back() != 0) {
            return fail("the scale record of channel {} has bits that must be 0", channel);
        }
        scales[channel] = {low << (64 - biasBits) >> (64 - biasBits),
                           {static_cast<std::uint32_t>(low >> biasBits), record[recordShiftByte]}};
    }
    return scales;
}

} // namespace weir::verify::u85
