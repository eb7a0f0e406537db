#include "lower/kernels/window_parts.h"

#include "lower/kernels/finding.h"

#include <algorithm>
#include <numeric>

// A view that takes every nth input divides the dilation, or the stride, by n. The outputs then fall into phases, each
// of which reads one such view. A phase is cut further where it is too long, where its stride is still too wide, and
// where its windows leave the input altogether.
namespace weir::lower {
namespace {

/// The window positions of `outputs` over the elements `inputs`. The window's pads are relative to those.
struct Phase {
    Slice outputs;
    Slice inputs;
    program::WindowAxis window;

    [[nodiscard]] std::int64_t startOf(int output) const
    {
        return std::int64_t{output} * window.stride - window.padBefore;
    }

    enum class Reach { Nothing, Padding, Inside };

    [[nodiscard]] Reach reachOf(int output) const
    {
        const std::int64_t start = startOf(output);
        if (start + window.extent() <= 0 || start >= inputs.count || inputs.count == 0) {
            return Reach::Nothing;
        }
        return start < 0 || start + window.extent() > inputs.count ? Reach::Padding : Reach::Inside;
    }

    [[nodiscard]] WindowPart part(const Capabilities& capabilities, int first, int count) const
    {
        const Slice made{outputs.first + first * outputs.step, count, outputs.step};
        if (reachOf(first) == Reach::Nothing) {
            return {made, {0, 0}, {}};
        }
        const auto start = static_cast<int>(startOf(first));
        const auto end = static_cast<int>(startOf(first + count - 1) + window.extent());
        program::WindowAxis own = window;
        own.stride = count == 1 ? 1 : window.stride;
        own.padBefore = std::max(0, -start);
        own.padAfter = std::max(0, end - inputs.count);
        // Rows that no window reaches stay in the view, which then agrees with the tensor's other users.
        const int begin = std::max(0, start);
        const bool keepsTail = first + count == outputs.count && inputs.count - begin <= capabilities.maxSize;
        const int length = (keepsTail ? inputs.count : std::min(end, inputs.count)) - begin;
        return {made, {inputs.first + begin * inputs.step, length, inputs.step}, own};
    }
};

/// The step through the input that brings the dilation, and where it can the stride, within the hardware's.
int inputStepFor(const Capabilities& capabilities, const program::WindowAxis& window)
{
    if (window.taps == 1) {
        return window.stride > capabilities.maxStride ? window.stride : 1;
    }
    if (window.stride % window.dilation == 0 &&
        (window.stride > capabilities.maxStride || window.dilation > capabilities.maxDilation)) {
        return window.dilation;
    }
    return window.dilation % capabilities.maxDilation == 0 ? window.dilation / capabilities.maxDilation
                                                           : window.dilation;
}

void appendParts(const Capabilities& capabilities, std::vector<WindowPart>& parts, const Phase& phase, WideStride wide)
{
    const bool isWide = phase.window.stride > capabilities.maxStride && wide != WideStride::Kept;
    const int longest = isWide ? capabilities.maxSize
                               : std::max(1, (capabilities.maxSize - phase.window.extent()) / phase.window.stride + 1);
    const auto joins = [&](Phase::Reach a, Phase::Reach b) {
        if (a == Phase::Reach::Nothing || b == Phase::Reach::Nothing) {
            return a == b;
        }
        return !isWide || (wide == WideStride::Unrolled && a == Phase::Reach::Inside && b == a);
    };
    for (int first = 0; first < phase.outputs.count && std::ssize(parts) <= mostKernelsPerOperator;) {
        int count = 1;
        while (first + count < phase.outputs.count && count < longest &&
               joins(phase.reachOf(first), phase.reachOf(first + count))) {
            ++count;
        }
        parts.push_back(phase.part(capabilities, first, count));
        first += count;
    }
}

} // namespace

std::vector<WindowPart> partsOf(const Capabilities& capabilities, program::WindowAxis window, int inputs, int outputs,
                                WideStride wide)
{
    window.stride = outputs == 1 ? 1 : window.stride;
    window.dilation = window.taps == 1 ? 1 : window.dilation;
    const int step = inputStepFor(capabilities, window);
    const int phases = step / std::gcd(step, window.stride);
    std::vector<WindowPart> parts;
    for (int phase = 0; phase < std::min(phases, outputs); ++phase) {
        const int start = phase * window.stride - window.padBefore;
        const int base = (start % step + step) % step;
        appendParts(capabilities, parts,
                    {.outputs = {phase, ceilDiv(outputs - phase, phases), phases},
                     .inputs = {base, ceilDiv(std::max(0, inputs - base), step), step},
                     .window = {.taps = window.taps,
                                .stride = window.stride / (step / phases),
                                .dilation = std::max(1, window.dilation / step),
                                .padBefore = (base - start) / step}},
                    wide);
    }
    return parts;
}

} // namespace weir::lower
