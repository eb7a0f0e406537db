#include "analyse/stages.h"
#include "base/large_blob.h"

#include <fmt/core.h>

namespace weir::analyse {
namespace {

/// Appends steps, and shares the time out among them.
class StepWriter {
public:
    explicit StepWriter(Analysis& analysis) : m_steps(analysis.steps), m_lanes(analysis.lanes) {}

    void addCpu(int segment, Bytes written)
    {
        append(StepKind::Cpu, m_lanes.cpu, {m_now, m_now}, m_now).bytes = written;
        m_steps.back().segment = segment;
        ++m_cpuOperators;
    }

    void addStream(int index, const program::Segment& segment, const npu::SegmentTiming& timing)
    {
        m_kernels.clear();
        m_dmas.clear();
        m_chainHead = noStep;
        for (int i = 0; i < std::ssize(segment.commands); ++i) {
            const program::Command& command = segment.commands[i];
            const npu::CommandTiming& time = timing.commands[i];
            std::visit([&](const auto& action) { add(action, time); }, command.action);
            Step& step = m_steps.back();
            step.segment = index;
            step.command = i;
            step.note = command.note;
            step.reached = time.reached;
            step.portCycles = time.portCycles;
            step.portBytes = time.portBytes;
            step.traffic = time.portBytes[0] + time.portBytes[1];
        }
        if (!m_steps.empty()) {
            m_now = m_steps.back().span.end = std::max(m_now, timing.end);
        }
    }

private:
    Step& append(StepKind kind, std::vector<int>& lane, TimeRange slice, Cycles currentUntil)
    {
        // Kernels overlap in the pipeline, and so do a U65's two transfers. The later one gives way.
        slice.begin = std::max(slice.begin, lane.empty() ? 0 : m_steps[lane.back()].slice.end);
        slice.end = std::max(slice.end, slice.begin);
        lane.push_back(static_cast<int>(m_steps.size()));
        Step& step = m_steps.emplace_back();
        step.kind = kind;
        step.cpuBefore = m_cpuOperators;
        step.slice = slice;
        step.span = {m_now, std::max(m_now, currentUntil)};
        m_now = step.span.end;
        return step;
    }

    void add(const program::Kernel& kernel, const npu::CommandTiming& time)
    {
        append(StepKind::Kernel, m_lanes.kernels, {time.start, time.end}, time.end).bytes =
            kernel.ofm.isInMemory() ? kernel.size.elements() * program::bytesOf(kernel.ofm.type) : 0;
        const int step = m_lanes.kernels.back();
        if (!kernel.isChainLink() || m_chainHead == noStep) {
            m_kernels.push_back(step);
            m_chainHead = kernel.ofm.isChained() ? step : noStep;
        } else if (!kernel.ofm.isChained()) {
            for (int member = m_chainHead; member <= step; ++member) {
                m_steps[member].chainSteps = {m_chainHead, step + 1};
            }
            m_chainHead = noStep;
        }
    }

    void add(const program::Dma& dma, const npu::CommandTiming& time)
    {
        // Loads run behind kernels, and what is left of them shows at the wait. A copy is a layer's own work.
        const bool isLoad = dma.sourceRegion == program::constantsRegion && !dma.isIndexed();
        append(StepKind::Dma, m_lanes.dmas, {time.start, time.end}, isLoad ? time.issue : time.end).bytes = dma.bytes();
        m_dmas.push_back(m_lanes.dmas.back());
    }

    void add(const program::Wait& wait, const npu::CommandTiming& time)
    {
        const std::vector<int>& queue = wait.queue == program::Wait::Queue::Kernels ? m_kernels : m_dmas;
        append(StepKind::Wait, m_lanes.waits, {time.reached, time.issue}, time.issue).cause =
            wait.unfinished < std::ssize(queue) ? queue[queue.size() - 1 - wait.unfinished] : noStep;
    }

    void add(const program::Branch& /*branch*/, const npu::CommandTiming& time)
    {
        append(StepKind::Wait, m_lanes.waits, {time.reached, time.issue}, time.issue);
    }

    void add(const program::Nop& nop, const npu::CommandTiming& /*time*/)
    {
        append(StepKind::Nop, m_lanes.dmas, {m_now, m_now}, m_now).bytes = nop.bytes.size();
    }

    std::vector<Step>& m_steps;
    StepLanes& m_lanes;
    std::vector<int> m_kernels; ///< Of this stream, without links.
    std::vector<int> m_dmas;
    int m_chainHead = noStep; ///< While a chain is open.
    Cycles m_now = 0;
    int m_cpuOperators = 0;
};

} // namespace

void addSteps(Analysis& analysis, const program::Program& program, const Model& model, const npu::Timing& timing)
{
    std::size_t count = 0;
    for (const program::Segment& segment : program.segments) {
        count += segment.onCpu() ? 1 : segment.commands.size();
    }
    reserveLarge(analysis.steps, count);

    StepWriter writer(analysis);
    for (int i = 0; i < std::ssize(program.segments); ++i) {
        const program::Segment& segment = program.segments[i];
        if (!segment.onCpu()) {
            writer.addStream(i, segment, timing.segments[i]);
            continue;
        }
        Bytes written = 0;
        for (const TensorId output : model.operators[segment.cpuOperator].outputs) {
            written += model.tensors.has(output) ? model.tensors[output].bytes() : 0;
        }
        writer.addCpu(i, written);
    }
}

std::string_view nameOf(StepKind kind)
{
    static constexpr std::array names = {"kernel", "DMA", "wait", "NOP", "CPU"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string_view nameOf(program::KernelKind kind)
{
    static constexpr std::array names = {"convolution",
                                         "depthwise",
                                         "max pool",
                                         "average pool",
                                         "reduce sum",
                                         "sum pool",
                                         "copy or rescale",
                                         "min pool",
                                         "arg max",
                                         "arg max",
                                         "matrix product",
                                         "bilinear resize",
                                         "replicating resize",
                                         "nearest resize",
                                         "multiply",
                                         "add",
                                         "subtract",
                                         "minimum",
                                         "maximum",
                                         "leaky ReLU",
                                         "absolute",
                                         "leading zeros",
                                         "shift right",
                                         "shift left",
                                         "logical shift right",
                                         "divide",
                                         "equal",
                                         "not equal",
                                         "greater or equal",
                                         "greater",
                                         "and",
                                         "or",
                                         "xor",
                                         "not",
                                         "and not"};
    static_assert(names.size() == program::kernelKindCount);
    return names.at(static_cast<std::size_t>(kind));
}

std::string_view nameOf(program::WeightCoding coding)
{
    static constexpr std::array names = {"standard", "fast", "sparse", "fast sparse"};
    return names.at((coding.isFast ? 1 : 0) + (coding.isSparse ? 2 : 0));
}

bool transposesByStrides(const program::Kernel& kernel)
{
    return program::isPool(kernel.arithmetic.kind) && kernel.window == program::Window{} && !kernel.usesTable() &&
           kernel.ofm.isInMemory() && kernel.ofm.layout == program::Layout::Nhwc && kernel.size.height > 1 &&
           kernel.size.width > 1 && kernel.ofm.strideY > 0 && kernel.ofm.strideY < kernel.ofm.strideX;
}

std::string typeOf(const program::Kernel& kernel)
{
    using enum program::KernelKind;
    const program::KernelKind kind = kernel.arithmetic.kind;
    if (kind == ReduceSum || kind >= ArgMaxX) {
        return std::string(nameOf(kind));
    }
    if (kernel.arithmetic.keepsSums || kernel.arithmetic.sumsStart == program::SumsStart::Kept) {
        return kind == PassSums ? "load sums" : fmt::format("{} in parts", nameOf(kind));
    }
    if (!program::hasWeights(kind) && kernel.window.y.taps * kernel.window.x.taps == 1) {
        return kernel.usesTable()                                ? "lookup table"
               : kernel.outputOrder != program::AxisOrder::Hwc   ? "transpose"
               : kernel.reversal != program::Reversal::None      ? "reverse"
               : kernel.window.upscale != program::Upscale::None ? "upscale"
                                                                 : "copy or rescale";
    }
    return fmt::format("{} {}x{}", nameOf(kind), kernel.window.y.taps, kernel.window.x.taps);
}

} // namespace weir::analyse
