#include "npu/u85/kernel_rates.h"

#include "npu/window_pieces.h"

namespace weir::npu::u85 {
namespace {

constexpr Cycles pipelineDepth = 100;
constexpr int macLanes = 8; ///< Input channels in one cycle of a dense 8-bit convolution.

int macTapsOfPiece(const program::Kernel& kernel, int batch, int taps)
{
    const program::KernelKind kind = kernel.arithmetic.kind;
    if (!program::sumsOverDepth(kind)) {
        return std::max(taps, 4);
    }
    const int rest = taps % batch;
    return taps - rest + (rest > 0 ? std::max(rest, 2 * batch / 5) : 0);
}

/// Cycles for each element.
double outputRateOf(const program::Kernel& kernel, const ChipSpec& spec)
{
    using BySize = std::array<double, 5>; // Elements in a cycle.
    constexpr BySize halfSpeed = {1, 2, 4, 8, 16};
    const int input = program::bytesOf(kernel.ifm.type);
    const int output = program::bytesOf(kernel.ofm.type);
    if (kernel.arithmetic.keepsSums) {
        return 0;
    }
    if (kernel.arithmetic.kind == program::KernelKind::Div) {
        return 33;
    }
    const BySize speeds = [&]() -> BySize {
        if (kernel.ofm.isChained() && (input == 4 || output == 4)) {
            return halfSpeed;
        }
        if (output == 8) {
            return {1, 2, 2, 2, 4};
        }
        if (program::isBinary(kernel.arithmetic.kind) && input == 4) {
            return output == 4 ? BySize{1, 2, 4, 4, 8} : halfSpeed;
        }
        return output == 4 ? BySize{2, 4, 4, 4, 8} : output == 2 ? BySize{2, 4, 8, 8, 16} : BySize{2, 4, 8, 16, 32};
    }();
    using enum program::AxisOrder;
    const bool movesColumns = kernel.outputOrder == Whc || kernel.outputOrder == Wch || kernel.outputOrder == Cwh ||
                              kernel.reversal == program::Reversal::Columns;
    return 1 / std::min(speeds[spec.sizeIndex], movesColumns ? halfSpeed[spec.sizeIndex] : speeds[spec.sizeIndex]);
}

/// A box moves at most one pixel, or 16 bytes of it, in a cycle.
Transfer atPixelRate(Transfer transfer, Extent box, program::ElementType type)
{
    const double pixels = 1.0 * box.height * box.width * ceilDiv(box.depth * program::bytesOf(type), 16);
    transfer.time = std::max(transfer.time, pixels);
    return transfer;
}

} // namespace

KernelRates::KernelRates(const program::Kernel& head, std::span<const program::Kernel* const> links,
                         const Hardware& hardware)
    : m_head(head), m_tail(links.empty() ? head : *links.back()), m_links(links), m_hardware(hardware),
      m_spec(hardware.spec()), m_microBlock(microBlockOf(head, m_spec)), m_inputSize(head.ifmSize()),
      m_weightSteps(weightStepsOf(head, m_spec)), m_outputRate(outputRateOf(head, m_spec))
{
    const auto latencyOf = [&](const program::Kernel& kernel) {
        return std::max(kernel.readsIfm() ? hardware.reads(kernel.ifm.region).latency() : 0,
                        kernel.readsIfm2() ? hardware.reads(kernel.ifm2.region).latency() : 0);
    };
    m_inputLatency = latencyOf(head);
    for (const program::Kernel* link : links) {
        m_outputRate += outputRateOf(*link, m_spec);
        m_linkLatency = std::max(m_linkLatency, latencyOf(*link));
    }
    m_outputLatency = pipelineDepth + (m_tail.ofm.isInMemory() ? hardware.writes(m_tail.ofm.region).latency() : 0);
    const WeightSteps& steps = m_weightSteps;
    if (program::accumulates(head.arithmetic.kind)) {
        m_macTaps = sumOverPieces(head.window, [&](int taps) { return macTapsOfPiece(head, steps.batch, taps); });
    }
    if (program::hasWeights(head.arithmetic.kind)) {
        m_weightLatency = hardware.reads(head.weights.region).latency();
        m_listedTaps = sumOverPieces(head.window,
                                     [&](int taps) { return ceilDiv(taps, steps.batch) * (steps.batch + steps.gap); });
    }
}

int KernelRates::inputCopies() const
{
    return static_cast<int>(m_spec.inputBufferBytes / jobBytes(m_head, m_spec));
}

int KernelRates::keptJobs() const
{
    if (!program::sumsOverDepth(m_head.arithmetic.kind)) {
        return 0;
    }
    const program::Window& window = m_head.window;
    const int jobs = ceilDiv(m_head.ifmDepth, jobDepth(m_head, m_spec));
    const int pieces = ceilDiv(window.y.taps, tapsPerPiece(window.y)) * ceilDiv(window.x.taps, tapsPerPiece(window.x));
    const int copies = inputCopies();
    return copies >= std::int64_t{jobs} * pieces ? jobs : std::max(0, copies - 1) / pieces;
}

int KernelRates::channelsInStep() const
{
    return m_head.partKernelFirst ? m_weightSteps.unit : 32;
}

MacArrayUse KernelRates::macArrayUse() const
{
    const Extent& size = m_head.size;
    const int height = std::min(m_head.block.height, size.height);
    const int width = std::min(m_head.block.width, size.width);
    const bool sums = program::sumsOverDepth(m_head.arithmetic.kind);
    const int pixels = m_microBlock.height * m_microBlock.width;
    // What a micro-block leaves of the MACs goes to input channels.
    const int lanes = m_spec.macsPerCore / (pixels * m_microBlock.depth);
    return {.inputLanes =
                sums ? Occupied{m_head.ifmDepth, roundUp(m_head.ifmDepth, channelsInStep())} : Occupied{1, lanes},
            .outputLanes = {size.depth, roundUp(size.depth, m_microBlock.depth)},
            .taps = {m_head.window.y.taps * m_head.window.x.taps, static_cast<int>(m_macTaps)},
            .pixels = {height * width, roundUp(height, m_microBlock.height) * roundUp(width, m_microBlock.width)},
            .cyclesPerProduct = program::bytesOf(m_head.ifm.type)};
}

Transfer KernelRates::boxRead(const program::FeatureMap& map, Extent box, Bytes buffer) const
{
    const Transfer rows = m_hardware.reads(map.region).row(map, box.width, box.depth) * box.height;
    return m_hardware.throughBuffer(atPixelRate(rows, box, map.type), map.region, buffer);
}

Transfer KernelRates::inputOf(Range rows, Range columns, int channels) const
{
    const program::Window& window = m_head.window;
    if (!m_head.readsIfm()) {
        return {};
    }
    if (program::isElementwise(m_head.arithmetic.kind)) {
        return boxRead(m_head.ifm, m_head.ifmBroadcast.of({rows.size(), columns.size(), channels}),
                       m_spec.readBuffers.stream);
    }
    if (program::isResize(m_head.arithmetic.kind)) {
        return boxRead(m_head.ifm,
                       {window.resizeY.inputsUnder(rows).size(), window.resizeX.inputsUnder(columns).size(), channels},
                       m_spec.readBuffers.stream);
    }
    const bool isUpscaled = window.upscale != program::Upscale::None;
    int height = 0;
    forEachPiece(window.y, rows, m_inputSize.height, isUpscaled, [&](int count) { height += count; });
    Transfer all;
    forEachPiece(window.x, columns, m_inputSize.width, isUpscaled,
                 [&](int width) { all += boxRead(m_head.ifm, {height, width, channels}, m_spec.readBuffers.ifm); });
    return all;
}

Transfer KernelRates::outputOf(Extent block) const
{
    const program::FeatureMap& map = m_tail.ofm;
    const Extent box = program::storedSize(block, m_tail.outputOrder);
    const Channel& channel = m_hardware.writes(map.region);
    const bool isCut = map.layout == program::Layout::Nhwc && box.depth > program::brickDepth;
    const Transfer row = isCut ? channel.run(Bytes{program::brickDepth} * program::bytesOf(map.type)) *
                                     (1.0 * box.width * ceilDiv(box.depth, program::brickDepth))
                               : channel.row(map, box.width, box.depth);
    return atPixelRate(row * box.height, box, map.type);
}

Cycles KernelRates::decoderCycles(int depth, int channels, double bytes) const
{
    const double listed = m_listedTaps * roundUp(channels, m_weightSteps.unit) * roundUp(depth, m_microBlock.depth);
    if (m_head.weightCoding.isFast) {
        return std::max(listed / 64, bytes / 32);
    }
    const double real =
        1.0 * m_head.window.y.taps * m_head.window.x.taps * channels * depth / (m_head.weightCoding.isSparse ? 2 : 1);
    return (real / 8 + (listed - real) / 32) / m_spec.decoders;
}

/// Adds the weights of `count` such jobs to the block's traffic.
BlockWork::Job KernelRates::job(Range rows, Range columns, int depth, int channels, int count, BlockWork& work) const
{
    using enum program::KernelKind;
    const program::KernelKind kind = m_head.arithmetic.kind;
    BlockWork::Job job{inputOf(rows, columns, channels)};
    if (!program::accumulates(kind)) {
        return job;
    }
    const bool sums = program::sumsOverDepth(kind);
    const double microBlocks = 1.0 * ceilDiv(rows.size(), m_microBlock.height) *
                               ceilDiv(columns.size(), m_microBlock.width) * ceilDiv(depth, m_microBlock.depth);
    const double steps =
        sums ? 1.0 * roundUp(channels, channelsInStep()) / (macLanes * (m_head.weightCoding.isSparse ? 2 : 1)) : 1;
    job.mac = job.macOrWeights =
        microBlocks * (kind == PassSums ? 1 : program::bytesOf(m_head.ifm.type) * m_macTaps * steps);

    const auto addWeights = [&](int region, const Transfer& weights) {
        work.ports[m_hardware.portOf(region)].reads += weights * count;
        job.macOrWeights = std::max(job.macOrWeights, weights.time);
    };
    if (program::hasWeights(kind)) {
        const int region = m_head.weights.region;
        const double bytes = static_cast<double>(m_head.weights.bytes()) * depth / m_head.size.depth *
                             (sums ? 1.0 * channels / m_head.ifmDepth : 1);
        const Bytes buffer = m_head.weightCoding.isFast ? m_spec.readBuffers.fastWeights : m_spec.readBuffers.weights;
        addWeights(region, m_hardware.throughBuffer(m_hardware.reads(region).stream(bytes), region, buffer));
        job.macOrWeights = std::max(job.macOrWeights, decoderCycles(depth, sums ? channels : 1, bytes));
    } else if (kind == MatrixProduct && m_head.readsIfm2()) {
        addWeights(m_head.ifm2.region, boxRead(m_head.ifm2, {1, depth, channels}, m_spec.readBuffers.stream));
    }
    return job;
}

BlockWork KernelRates::block(Range rows, Range columns, int depth) const
{
    const Extent size = {rows.size(), columns.size(), depth};
    const int allChannels = program::sumsOverDepth(m_head.arithmetic.kind) ? m_head.ifmDepth : depth;
    const int jobChannels = std::min(jobDepth(m_head, m_spec), allChannels);
    const int leftOver = allChannels % jobChannels;
    BlockWork work;
    work.jobs = ceilDiv(allChannels, jobChannels);
    work.ordinary = job(rows, columns, depth, jobChannels, allChannels / jobChannels, work);
    work.last = leftOver > 0 ? job(rows, columns, depth, leftOver, 1, work) : work.ordinary;

    const auto read = [&](int region, const Transfer& transfer) {
        work.ports[m_hardware.portOf(region)].reads += transfer;
        return transfer.time;
    };
    const auto readOperand = [&](const program::FeatureMap& map, program::Broadcast broadcast) {
        return read(map.region, boxRead(map, broadcast.of(size), m_spec.readBuffers.stream));
    };
    if (m_head.readsIfm2() && m_head.arithmetic.kind != program::KernelKind::MatrixProduct) {
        work.secondInput = readOperand(m_head.ifm2, m_head.broadcast);
    }
    Cycles linkOperands = 0;
    for (const program::Kernel* link : m_links) {
        linkOperands += link->readsIfm() ? readOperand(link->ifm, link->ifmBroadcast) : 0;
        linkOperands += link->readsIfm2() ? readOperand(link->ifm2, link->broadcast) : 0;
    }
    work.output = m_outputRate * size.height * size.width * roundUp(depth, std::min(m_microBlock.depth, 16));
    work.outputOrTransfers = std::max(work.output, linkOperands);
    if (m_tail.ofm.isInMemory()) {
        const Transfer written = outputOf(size);
        work.ports[m_hardware.portOf(m_tail.ofm.region)].writes += written;
        work.outputOrTransfers = std::max(work.outputOrTransfers, written.time);
    }
    if (const int region = m_head.scales.region; m_head.scales.bytes() > 0) {
        const Transfer records = m_hardware.throughBuffer(m_hardware.reads(region).run(Bytes{10} * depth), region,
                                                          m_spec.readBuffers.scales);
        work.outputOrTransfers = std::max(work.outputOrTransfers, read(region, records));
    }
    return work;
}

} // namespace weir::npu::u85
