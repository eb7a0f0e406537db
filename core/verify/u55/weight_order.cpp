#include "verify/u55/weight_order.h"

#include "verify/compute/weight_stream.h"
#include "verify/u55/chip.h"
#include "verify/u55/operands.h"

#include <algorithm>

// The stream is walked in the hardware's order of blocks, sub-kernels and micro-blocks. Each weight goes to its place
// in the filter, and each place that is padding must hold zero.

namespace weir::verify::u55 {
namespace {

using Traversal = WeightOrder::Traversal;
constexpr int paddingTap = -1;

int inputUnit(const WeightOrder& order)
{
    return order.traversal == Traversal::Depthwise ? 1 : 8;
}

int inputBlock(const WeightOrder& order)
{
    if (order.traversal == Traversal::Depthwise) {
        return 1;
    }
    return order.traversal == Traversal::DepthFirst && order.ifmBytes == 1 ? 32 : 16;
}

int paddedInputs(const WeightOrder& order)
{
    return roundUp(order.inputs, order.traversal == Traversal::DepthFirst ? inputBlock(order) : inputUnit(order));
}

/// The taps of each sub-kernel, as indices into the whole kernel, with their padding.
std::vector<std::vector<int>> subKernelsOf(const WeightOrder& order)
{
    int multiple = order.traversal == Traversal::DepthFirst ? 1 : 4;
    if (order.traversal == Traversal::PartKernelFirst && order.ifmBytes == 2) {
        multiple = 2;
    }
    const int rows = 8 / order.dilationY;
    const int columns = 8 / order.dilationX;
    std::vector<std::vector<int>> subKernels;
    for (int top = 0; top < order.height; top += rows) {
        for (int left = 0; left < order.width; left += columns) {
            std::vector<int>& taps = subKernels.emplace_back();
            for (int y = top; y < std::min(order.height, top + rows); ++y) {
                for (int x = left; x < std::min(order.width, left + columns); ++x) {
                    taps.push_back(y * order.width + x);
                }
            }
            taps.resize(roundUp(taps.size(), multiple), paddingTap);
        }
    }
    return subKernels;
}

/// Takes the weights of a stream in turn, and puts each in its place.
class WeightReorderer {
public:
    WeightReorderer(const std::vector<std::int16_t>& stream, const WeightOrder& order)
        : m_order(order), m_next(stream.data()),
          m_filter(std::int64_t{order.outputs} * order.height * order.width * order.inputs)
    {
    }

    Result<std::vector<std::int16_t>> run()
    {
        const std::vector<std::vector<int>> subKernels = subKernelsOf(m_order);
        const int inputs = paddedInputs(m_order);
        for (int output = 0; output < m_order.outputs; output += m_order.blockDepth) {
            for (int input = 0; input < inputs; input += inputBlock(m_order)) {
                for (const std::vector<int>& taps : subKernels) {
                    takeSubKernel({output, std::min(m_order.outputs, output + m_order.blockDepth)},
                                  {input, std::min(inputs, input + inputBlock(m_order))}, taps);
                }
            }
        }
        if (m_padding != 0) {
            return fail("C6: a padding weight is not 0");
        }
        return std::move(m_filter);
    }

private:
    void takeSubKernel(Range outputs, Range inputs, const std::vector<int>& taps)
    {
        // Depth first, the units of an input block count fastest; in the other orders, slowest.
        const int unit = inputUnit(m_order);
        const int together = m_order.traversal == Traversal::DepthFirst ? inputs.size() : unit;
        for (int first = inputs.begin; first < inputs.end; first += together) {
            for (int group = outputs.begin; group < outputs.end; group += m_order.group) {
                for (const int tap : taps) {
                    for (int input = first; input < first + together; input += unit) {
                        takeMicroBlock({group, outputs.end}, tap, input);
                    }
                }
            }
        }
    }

    void takeMicroBlock(Range outputs, int tap, int input)
    {
        const int unit = inputUnit(m_order);
        const int realInputs = tap == paddingTap ? 0 : std::clamp(m_order.inputs - input, 0, unit);
        for (int output = outputs.begin; output < outputs.begin + m_order.group; ++output, m_next += unit) {
            const int real = output < outputs.end ? realInputs : 0;
            const std::int64_t place =
                (std::int64_t{output} * m_order.height * m_order.width + tap) * m_order.inputs + input;
            if (real > 0) {
                std::copy_n(m_next, real, m_filter.begin() + place);
            }
            for (int i = real; i < unit; ++i) {
                m_padding |= m_next[i];
            }
        }
    }

    const WeightOrder& m_order;
    const std::int16_t* m_next;
    std::vector<std::int16_t> m_filter;
    int m_padding = 0;
};

} // namespace

std::int64_t WeightOrder::streamWeights() const
{
    std::int64_t taps = 0;
    for (const std::vector<int>& subKernel : subKernelsOf(*this)) {
        taps += std::ssize(subKernel);
    }
    const int paddedOutputs = outputs / blockDepth * roundUp(blockDepth, group) + roundUp(outputs % blockDepth, group);
    return taps * paddedOutputs * paddedInputs(*this);
}

WeightOrder weightOrderOf(const program::Kernel& kernel, int core, const ChipSpec& npu)
{
    const bool isDepthwise = kernel.arithmetic.kind == program::KernelKind::Depthwise;
    const Traversal traversal = kernel.partKernelFirst ? Traversal::PartKernelFirst : Traversal::DepthFirst;
    return {.traversal = isDepthwise ? Traversal::Depthwise : traversal,
            .outputs = channelsOfCore(kernel, core, npu),
            .height = kernel.window.y.taps,
            .width = kernel.window.x.taps,
            .inputs = isDepthwise ? 1 : kernel.ifmDepth,
            .blockDepth = std::max(1, (kernel.block.depth + npu.cores - 1 - core) / npu.cores),
            .group = npu.microBlock.depth,
            .ifmBytes = program::bytesOf(kernel.ifm.type),
            .dilationY = kernel.window.y.dilation,
            .dilationX = kernel.window.x.dilation};
}

Result<std::vector<std::int16_t>> decodeWeights(BlobView stream, const WeightOrder& order)
{
    const std::int64_t count = order.streamWeights();
    Result<std::vector<std::int16_t>> weights = decodeWeightStream(stream, count);
    if (!weights) {
        return weights;
    }
    if (std::ssize(*weights) != count) {
        return fail("F7: it holds {} weights, and the operation takes {}", weights->size(), count);
    }
    return WeightReorderer(*weights, order).run();
}

} // namespace weir::verify::u55
