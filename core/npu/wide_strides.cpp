#include "npu/wide_strides.h"

#include "base/invariant.h"

namespace weir::npu {
namespace {

/// Every `step`th position from `first`.
struct Positions {
    int first = 0;
    int step = 1;
};

/// What one phase reads along one axis, for some of the outputs.
struct PhaseAlongAxis {
    program::WindowAxis window;
    Positions inputs;
    bool reachesInput = false;
};

PhaseAlongAxis phaseAlong(const program::WindowAxis& whole, int inputs, Range outputs, int step, int firstTap)
{
    program::WindowAxis window = program::axisOfPhase(whole, step, firstTap);
    const int start = outputs.begin * whole.stride - whole.padBefore + firstTap * whole.dilation;
    const int wanted = window.inputSize(outputs.size());
    const int end = std::min(wanted, ceilDiv(std::max(inputs - start, 0), step));
    window.padBefore = ceilDiv(std::max(-start, 0), step);
    window.padAfter = wanted - end;
    return {window, {start + window.padBefore * step, step}, window.padBefore < end};
}

/// Of a map that wraps at most once.
program::FeatureMap partOfMap(const program::FeatureMap& whole, Positions rows, Positions columns, int firstChannel,
                              Extent size)
{
    program::FeatureMap part = whole;
    part.bases = {};
    part.strideY *= rows.step;
    part.strideX *= columns.step;
    part.placeAt(whole.addressOf(rows.first, columns.first, firstChannel), std::max(size.height, size.width));
    if (const int beforeWrap = ceilDiv(std::max(whole.height0 - rows.first, 0), rows.step);
        beforeWrap > 0 && beforeWrap < size.height) {
        part.wrapAfter(beforeWrap, whole.addressOf(rows.first + beforeWrap * rows.step, columns.first, firstChannel));
    }
    return part;
}

void keepSums(program::Kernel& kernel)
{
    kernel.arithmetic.keepsSums = true;
    kernel.arithmetic.activation.function = program::ActivationFunction::None;
    kernel.arithmetic.activation.tableFormat = program::TableFormat::Implied;
    kernel.ofm = {.region = program::noRegion,
                  .type = kernel.ofm.type,
                  .layout = kernel.ofm.layout,
                  .zeroPoint = kernel.ofm.zeroPoint};
}

bool makesSingleRows(const program::Window& window, program::PhaseSteps steps, int maxStride)
{
    return window.y.stride > maxStride && steps.rows == 1;
}

class KernelSplitter {
public:
    KernelSplitter(const program::Kernel& whole, const KernelSetup& setup, int maxStride)
        : m_whole(whole), m_steps(setup.phases), m_input(whole.ifmSize()),
          m_makesSingleRows(makesSingleRows(whole.window, m_steps, maxStride)),
          m_unit(m_steps.takesApart() ? setup.block : whole.size)
    {
        m_unit.height = m_makesSingleRows ? 1 : m_unit.height;
    }

    std::vector<KernelPart> run()
    {
        const Extent& size = m_whole.size;
        for (int y = 0; y < size.height; y += m_unit.height) {
            for (int x = 0; x < size.width; x += m_unit.width) {
                for (int c = 0; c < size.depth; c += m_unit.depth) {
                    addPhases({y, std::min(y + m_unit.height, size.height)},
                              {x, std::min(x + m_unit.width, size.width)}, {c, std::min(c + m_unit.depth, size.depth)});
                }
            }
        }
        return std::move(m_parts);
    }

private:
    void addPhases(Range rows, Range columns, Range channels)
    {
        const program::Window& window = m_whole.window;
        const bool takesAllChannels = program::sumsOverDepth(m_whole.arithmetic.kind);
        const std::size_t first = m_parts.size();
        for (int number = 0; number < program::phaseCount(window, m_steps); ++number) {
            const program::Phase phase = program::phaseNumbered(number, window, m_steps);
            const PhaseAlongAxis y = phaseAlong(window.y, m_input.height, rows, m_steps.rows, phase.row);
            const PhaseAlongAxis x = phaseAlong(window.x, m_input.width, columns, m_steps.columns, phase.column);
            if (!y.reachesInput || !x.reachesInput) {
                continue;
            }
            program::Kernel kernel = m_whole;
            kernel.window = {y.window, x.window};
            kernel.window.y.stride = m_makesSingleRows ? 1 : y.window.stride;
            kernel.size = {rows.size(), columns.size(), channels.size()};
            kernel.ifmDepth = takesAllChannels ? m_whole.ifmDepth : channels.size();
            kernel.ifm =
                partOfMap(m_whole.ifm, y.inputs, x.inputs, takesAllChannels ? 0 : channels.begin, kernel.ifmSize());
            kernel.ofm = partOfMap(m_whole.ofm, {rows.begin}, {columns.begin}, channels.begin, kernel.size);
            if (m_parts.size() > first) {
                keepSums(m_parts.back().kernel);
                kernel.arithmetic.sumsStart = program::SumsStart::Kept;
            }
            m_parts.push_back({kernel, rows, columns.begin, channels, number});
        }
        ensure(m_parts.size() > first, "every window reaches the input");
    }

    const program::Kernel& m_whole;
    program::PhaseSteps m_steps;
    Extent m_input;
    bool m_makesSingleRows;
    Extent m_unit; ///< What one kernel makes at most.
    std::vector<KernelPart> m_parts;
};

} // namespace

std::vector<KernelPart> partsOf(const program::Kernel& whole, const KernelSetup& setup, int maxStride)
{
    ensure(!whole.rearrangesOutput() && !whole.isInChain(), "a kernel that is taken apart stores its output in order");
    return KernelSplitter(whole, setup, maxStride).run();
}

program::Kernel largestPartOf(program::Kernel whole, program::PhaseSteps steps, int maxStride)
{
    if (makesSingleRows(whole.window, steps, maxStride)) {
        whole.size.height = 1;
        whole.window.y = {.taps = whole.window.y.taps, .dilation = whole.window.y.dilation};
    }
    if (steps.takesApart()) {
        whole.window = program::windowOfPhase(whole.window, steps, {});
        whole.ifm.strideX *= steps.columns;
    }
    return whole;
}

} // namespace weir::npu
