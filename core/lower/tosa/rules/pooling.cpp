#include "lower/kernels/pooling.h"

#include "lower/kernels/reduction.h"
#include "lower/kernels/window.h"
#include "lower/tosa/rules/rule_groups.h"

#include <bit>

namespace weir::lower::tosa {
namespace {

program::Window poolWindowOf(const Pattern& pattern)
{
    const Attributes& attributes = pattern.attributes();
    return {{attributes.kernel[0], attributes.stride[0], 1, attributes.pad[0]},
            {attributes.kernel[1], attributes.stride[1], 1, attributes.pad[2]}};
}

std::int64_t poolAreaOf(const Pattern& pattern)
{
    return std::int64_t{pattern.attributes().kernel[0]} * pattern.attributes().kernel[1];
}

bool isPaddedPool(const Pattern& pattern)
{
    return pattern.attributes().pad != std::vector{0, 0, 0, 0};
}

Compute maxPoolOf(const Pattern& pattern)
{
    Compute kernel = KernelSpec(KernelKind::MaxPool).kernel(formatOf(pattern.input()), formatOf(pattern.input()));
    kernel.window = poolWindowOf(pattern);
    return kernel;
}

bool hasWideStrides(const Pattern& pattern)
{
    return takesAxesInTurn(pattern.capabilities(), poolWindowOf(pattern), pattern.input().shape,
                           pattern.output().shape);
}

void lowerAxesInTurn(NetworkBuilder& builder, const Pattern& pattern)
{
    const Array input = builder.operand(pattern.node.inputs[0]);
    poolAxesInTurn(builder, maxPoolOf(pattern), input, builder.produce(pattern.result));
}

void lowerMaxPool(NetworkBuilder& builder, const Pattern& pattern)
{
    Compute kernel = maxPoolOf(pattern);
    Array input = builder.operand(pattern.node.inputs[0]);
    // The hardware skips padding, which is the same as a border that can never win.
    foldBorder(builder, kernel, input, pattern.output().shape,
               [&](int fill) { return fill == limitsOf(kernel.output.type).lowest; });
    builder.define(pattern.result, slideChannelwise(builder, std::move(kernel), input, pattern.output().shape));
}

/// The specification's own reciprocal of the window's area.
program::Scale reciprocalOfArea(const Pattern& pattern)
{
    const int bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(poolAreaOf(pattern) - 1)));
    return {static_cast<std::uint32_t>((((std::int64_t{1} << 30) + 1) << bits) / poolAreaOf(pattern)), 30 + bits};
}

ElementFormat averageFormatOf(const Pattern& pattern)
{
    return {formatOf(pattern.output()).type, pattern.integer(2)};
}

void lowerAverage(NetworkBuilder& builder, const Pattern& pattern)
{
    const Array input = builder.operand(pattern.node.inputs[0], pattern.integer(1));
    const Shape& shape = pattern.output().shape;
    // A padded average cannot change the zero point, but never saturates without that either.
    const ElementFormat format = isPaddedPool(pattern) ? input.format : averageFormatOf(pattern);
    Compute kernel = rescale(reciprocalOfArea(pattern), Rounding::Natural).kernel(input.format, format);
    kernel.window = poolWindowOf(pattern);
    const std::optional<Array> overBorder = averageOverBorder(builder, kernel, input, shape);
    const Array result = overBorder ? *overBorder : slideChannelwise(builder, kernel, input, shape);
    builder.define(pattern.result, converted(builder, result.as(format), averageFormatOf(pattern)));
}

bool isWholeImage(const Pattern& pattern)
{
    const Shape& shape = pattern.input().shape;
    const std::int64_t most = pattern.input().type == DataType::Int8 ? 1 << 23 : 1 << 16;
    return !isPaddedPool(pattern) && pattern.attributes().kernel == std::vector{shape[1], shape[2]} &&
           poolAreaOf(pattern) <= most && std::max(shape[0], shape[3]) <= pattern.capabilities().maxSize;
}

void lowerAsSum(NetworkBuilder& builder, const Pattern& pattern)
{
    const Array input = builder.operand(pattern.node.inputs[0], pattern.integer(1));
    builder.define(pattern.result, reduceSum(builder, input, {false, true, true, false},
                                             {reciprocalOfArea(pattern), Rounding::Natural, averageFormatOf(pattern)}));
}

void lowerThroughSums(NetworkBuilder& builder, const Pattern& pattern)
{
    const Array input = builder.operand(pattern.node.inputs[0], pattern.integer(1));
    averageThroughSums(builder, poolWindowOf(pattern), input,
                       builder.produce(pattern.result).as(averageFormatOf(pattern)), limitsOf(input.format.type));
}

Condition poolFits(KernelKind kind)
{
    return {windowRule(kind), "Pool in two steps.", [kind](const Pattern& pattern) {
                return windowFault(pattern.capabilities(), kind, poolWindowOf(pattern), pattern.input().shape,
                                   pattern.output().shape);
            }};
}

Finding inexactDivision(const Pattern& pattern)
{
    const DivisorMap map(poolWindowOf(pattern), pattern.input().shape, pattern.output().shape);
    return findingIf(!map.isExact(bitsOf(pattern.input().type)), "Its window holds {} values.", poolAreaOf(pattern));
}

bool needsDivisorMap(const Pattern& pattern)
{
    return isPaddedPool(pattern) &&
           (std::ranges::max(pattern.attributes().kernel) > pattern.capabilities().maxPaddedAverage ||
            pattern.settings.avoids(Behaviour::AverageLastBit));
}

} // namespace

std::vector<OperatorRule> poolingRules()
{
    const Condition exactMap{"For an exact division, a large padded window must hold at most a few thousand values.",
                             "Pad the input with an operator of its own, or use a smaller window.", inexactDivision};
    return {
        {.ops = {Op::MaxPool2D},
         .forms = {{.description =
                        Sentence("With a stride above {}, a max pool of the rows and then one of the columns.",
                                 &Capabilities::maxStride),
                    .lower = lowerAxesInTurn,
                    .appliesTo = hasWideStrides},
                   {"A max pool.", {poolFits(KernelKind::MaxPool)}, lowerMaxPool}}},
        {.ops = {Op::AvgPool2D},
         .forms = {{.description =
                        Sentence("An average pool, unless the window is padded and over {0}x{0}. A PAD before it "
                                 "is folded in.",
                                 &Capabilities::maxPaddedAverage),
                    .conditions = {poolFits(KernelKind::AveragePool)},
                    .lower = lowerAverage,
                    .appliesTo = std::not_fn(needsDivisorMap)},
                   {.description = "Over a whole image that is larger, as REDUCE_SUM.",
                    .lower = lowerAsSum,
                    .appliesTo = isWholeImage},
                   {.description = "A sum of each padded window, multiplied by a map of reciprocals.",
                    .conditions = {poolFits(KernelKind::Depthwise), exactMap},
                    .lower = lowerThroughSums,
                    .appliesTo = needsDivisorMap}}},
    };
}

} // namespace weir::lower::tosa
