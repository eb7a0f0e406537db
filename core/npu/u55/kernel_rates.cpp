#include "npu/u55/kernel_rates.h"

#include "npu/u55/blocks.h"
#include "npu/window_pieces.h"

namespace weir::npu::u55 {
namespace {

using program::KernelKind;

double stepsOfPiece(const program::Kernel& kernel, int taps)
{
    switch (kernel.arithmetic.kind) {
    case KernelKind::Convolution:
        return kernel.partKernelFirst ? ceilDiv(taps, program::bytesOf(kernel.ifm.type) == 2 ? 2 : 4) : taps;
    case KernelKind::ReduceSum: return taps;
    case KernelKind::Depthwise: return ceilDiv(taps, 4);
    case KernelKind::MaxPool:
    case KernelKind::AveragePool: return std::max(taps, 4);
    default: return 0;
    }
}

double stepsOfWindow(const program::Kernel& kernel)
{
    return sumOverPieces(kernel.window, [&](int taps) { return stepsOfPiece(kernel, taps); });
}

/// Cycles for each element.
double outputRate(const program::Kernel& kernel, const ChipSpec& spec)
{
    using ByMacCount = std::array<double, 4>;
    const program::Arithmetic& arithmetic = kernel.arithmetic;
    const KernelKind kind = arithmetic.kind;
    const auto rates = [&]() -> ByMacCount {
        if (program::isElementwise(kind) && kernel.ifm.type == program::ElementType::Int32) {
            return program::isBinary(kind) ? ByMacCount{3, 1.5, 1.25, 1.125} : ByMacCount{2, 1, 0.75, 0.625};
        }
        if (kind == KernelKind::Mul && kernel.ofm.type == program::ElementType::Int32) {
            return {3, 1.5, 0.75, 0.5};
        }
        if (kind == KernelKind::Mul || (arithmetic.wideAccumulators && !program::isElementwise(kind))) {
            return {3, 1.5, 0.75, 0.375};
        }
        if (kind == KernelKind::Add || kind == KernelKind::Sub) {
            const bool factors = arithmetic.operandScaling == program::OperandScaling::Factors;
            return factors ? ByMacCount{4, 2, 1, 0.5} : ByMacCount{6, 3, 1.5, 0.75};
        }
        return kind == KernelKind::MaxPool ? ByMacCount{1, 0.5, 0.25, 0.125} : ByMacCount{2, 1, 0.5, 0.25};
    }();
    const int column = spec.macsPerCore == 256 ? 3 : spec.macsPerCore / 64;
    const double least = arithmetic.activation.function == program::ActivationFunction::None ? 0 : 1;
    return std::max(rates[column], least) / spec.cores;
}

} // namespace

KernelRates::KernelRates(const program::Kernel& kernel, const Hardware& hardware)
    : m_kernel(kernel), m_hardware(hardware), m_microBlock(hardware.spec().microBlock), m_inputSize(kernel.ifmSize()),
      m_steps(stepsOfWindow(kernel)), m_outputRate(outputRate(kernel, hardware.spec())),
      m_inputLatency(hardware.reads(kernel.ifm.region).latency())
{
    if (kernel.readsIfm2()) {
        m_inputLatency = std::max(m_inputLatency, hardware.reads(kernel.ifm2.region).latency());
    }
    if (m_microBlock.height == 2 && kernel.arithmetic.kind == KernelKind::Convolution && kernel.size.height == 1 &&
        kernel.window.y.extent() == 1 && kernel.size.width % 2 == 0) {
        m_microBlock.height = 1;
        m_microBlock.width = 4;
    }
}

Cycles KernelRates::macCycles(int height, int width, int depth, int inputChannels) const
{
    const ChipSpec& spec = m_hardware.spec();
    const int inPlane = ceilDiv(height, m_microBlock.height) * ceilDiv(width, m_microBlock.width);
    const double steps = m_steps * ceilDiv(depth, spec.cores * m_microBlock.depth);
    const int elementBytes = program::bytesOf(m_kernel.ifm.type);
    switch (m_kernel.arithmetic.kind) {
    case KernelKind::Depthwise: return steps * 4 * std::max(inPlane * elementBytes, m_microBlock.depth);
    case KernelKind::MaxPool:
    case KernelKind::AveragePool: return steps * inPlane * (spec.macsPerCore == 32 ? 1 : elementBytes);
    default:
        return steps * (m_kernel.partKernelFirst ? ceilDiv(inputChannels, 8) : 1) * 4 *
               std::max(inPlane, m_microBlock.depth);
    }
}

MacArrayUse KernelRates::macArrayUse() const
{
    constexpr int lanes = 8;
    constexpr int bytesInStep = 4; // Of each lane: they hold taps, or else further channels.
    const int elementBytes = program::bytesOf(m_kernel.ifm.type);
    const int inStep = std::max(1, bytesInStep / elementBytes);
    const bool isDepthwise = m_kernel.arithmetic.kind == KernelKind::Depthwise;
    const int tapsInStep = isDepthwise ? bytesInStep : (m_kernel.partKernelFirst ? inStep : 1);
    const int height = std::min(m_kernel.block.height, m_kernel.size.height);
    const int width = std::min(m_kernel.block.width, m_kernel.size.width);
    const int inPlane = ceilDiv(height, m_microBlock.height) * ceilDiv(width, m_microBlock.width);
    const int fewestInPlane = isDepthwise ? m_microBlock.depth / elementBytes : m_microBlock.depth;
    const int depth = m_kernel.ifmDepth;
    return {.inputLanes = isDepthwise
                              ? Occupied{1, lanes}
                              : Occupied{depth, roundUp(depth, m_kernel.partKernelFirst ? lanes : lanes * inStep)},
            .outputLanes = {m_kernel.size.depth,
                            roundUp(m_kernel.size.depth, m_hardware.spec().cores * m_microBlock.depth)},
            .taps = {m_kernel.window.y.taps * m_kernel.window.x.taps, static_cast<int>(m_steps) * tapsInStep},
            .pixels = {height * width, std::max(inPlane, fewestInPlane) * m_microBlock.height * m_microBlock.width},
            .cyclesPerProduct = elementBytes};
}

Transfer KernelRates::inputRow(Range columns, int channels) const
{
    const Channel& channel = m_hardware.reads(m_kernel.ifm.region);
    Transfer row;
    forEachPiece(m_kernel.window.x, columns, m_inputSize.width, m_kernel.window.upscale != program::Upscale::None,
                 [&](int width) { row += channel.row(m_kernel.ifm, width, channels); });
    return row;
}

BlockWork KernelRates::block(Range rows, Range columns, int depth) const
{
    const program::Kernel& kernel = m_kernel;
    const int height = rows.size();
    const int width = columns.size();
    const bool sums = program::sumsOverDepth(kernel.arithmetic.kind);
    const bool hasWeights = program::hasWeights(kernel.arithmetic.kind);
    int inputRows = 0;
    forEachPiece(kernel.window.y, rows, m_inputSize.height, kernel.window.upscale != program::Upscale::None,
                 [&](int count) { inputRows += count; });

    BlockWork work;
    const auto read = [&](int region, const Transfer& transfer, int times) {
        work.ports[m_hardware.portOf(region)].reads += transfer * times;
        return transfer.time;
    };
    const auto jobsOf = [&](int channels, int count) {
        BlockWork::Job job;
        job.fetch = read(kernel.ifm.region, inputRow(columns, channels) * inputRows, count);
        job.mac = m_steps > 0 ? macCycles(height, width, depth, channels) : 0;
        job.macOrWeights = job.mac;
        if (hasWeights) {
            const double share = static_cast<double>(depth) * (sums ? channels : 1) /
                                 (static_cast<double>(kernel.size.depth) * (sums ? kernel.ifmDepth : 1));
            const Transfer weights = m_hardware.reads(kernel.weights.region).stream(share * kernel.weights.bytes());
            job.macOrWeights = std::max(job.mac, read(kernel.weights.region, weights, count));
        }
        return job;
    };

    const int allChannels = sums ? kernel.ifmDepth : depth;
    const int jobChannels = std::min(jobDepth(kernel), allChannels);
    const int leftOver = allChannels % jobChannels;
    work.jobs = ceilDiv(allChannels, jobChannels);
    work.ordinary = jobsOf(jobChannels, allChannels / jobChannels);
    work.last = leftOver > 0 ? jobsOf(leftOver, 1) : work.ordinary;
    if (kernel.readsIfm2()) {
        const Transfer row =
            m_hardware.reads(kernel.ifm2.region)
                .row(kernel.ifm2, kernel.broadcast.columns ? 1 : width, kernel.broadcast.channels ? 1 : depth);
        work.last.fetch += read(kernel.ifm2.region, row * (kernel.broadcast.rows ? 1 : height), 1);
        work.ordinary = work.last;
    }

    const Transfer written = m_hardware.writes(kernel.ofm.region).row(kernel.ofm, width, depth) * height;
    work.ports[m_hardware.portOf(kernel.ofm.region)].writes += written;
    work.output = m_outputRate * height * width * roundUp(depth, m_microBlock.depth);
    work.outputOrWrites = std::max(work.output, written.time);
    if (hasWeights) {
        const Transfer records = m_hardware.reads(kernel.scales.region).run(Bytes{10} * depth);
        work.outputOrWrites = std::max(work.outputOrWrites, read(kernel.scales.region, records, 1));
    }
    return work;
}

} // namespace weir::npu::u55
