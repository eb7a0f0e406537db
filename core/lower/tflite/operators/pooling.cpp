#include "lower/kernels/convolution.h"
#include "lower/kernels/elementwise.h"
#include "lower/kernels/window.h"
#include "lower/tflite/attributes.h"
#include "lower/tflite/conditions.h"
#include "lower/tflite/operators/rule_groups.h"
#include "lower/tflite/operators/weighted.h"

#include <algorithm>
#include <bit>

// The reference pools stored values and never rescales, so zero points are 0 throughout.
namespace weir::lower::tflite {
namespace {

using program::KernelKind;

program::Window poolWindow(const OperatorContext& context)
{
    return windowOf(context.op.options, context.op.options.filterHeight, context.op.options.filterWidth,
                    context.input().shape);
}

ValueRange poolClamp(const OperatorContext& context)
{
    return clampOf(context.op.options.activation, context.output());
}

Compute poolKernel(const OperatorContext& context, const KernelSpec& spec)
{
    const ElementFormat raw = formatOf(context.input()).raw();
    Compute kernel = spec.clampedTo(poolClamp(context)).kernel(raw, raw);
    kernel.window = poolWindow(context);
    return kernel;
}

/// With wide strides on both axes, each output would take a kernel of its own.
bool takesAxesInTurn(const OperatorContext& context)
{
    const program::Window window = poolWindow(context);
    const Shape& input = context.input().shape;
    const Shape& output = context.output().shape;
    const Capabilities& capabilities = context.capabilities();
    return std::max(window.y.stride, window.x.stride) > capabilities.maxStride && output[1] > 1 && output[2] > 1 &&
           input[2] * input[3] <= capabilities.maxSize &&
           !windowFault(capabilities, KernelKind::MaxPool, {window.y, {}}, {input[0], input[1], 1, 1},
                        {input[0], output[1], 1, 1}) &&
           !windowFault(capabilities, KernelKind::MaxPool, {{}, window.x}, {input[0] * output[1], 1, input[2], 1},
                        {input[0] * output[1], 1, output[2], 1});
}

void poolAxesInTurn(TensorBuilder& builder, const OperatorContext& context)
{
    Compute kernel = poolKernel(context, KernelSpec(KernelKind::MaxPool));
    const Array input = builder.arrayOf(context.op.input(0));
    const program::Window window = kernel.window;
    const Shape& in = input.shape;
    const Shape& out = context.output().shape;
    const Array rows = builder.allocateLike(input, {in[0], out[1], 1, in[2] * in[3]});
    kernel.window = {window.y, {}};
    slideWindow(builder, kernel, input.reshaped({in[0], in[1], 1, in[2] * in[3]}), rows);

    // If the windows tile each row, all rows make one long line.
    const int lines = window.x.taps <= window.x.stride && out[2] * window.x.stride == in[2] ? 1 : in[0] * out[1];
    const int joined = in[0] * out[1] / lines;
    kernel.window = {{}, window.x};
    slideWindow(builder, kernel, rows.reshaped({lines, 1, joined * in[2], in[3]}),
                builder.produce(context.op.outputs[0]).reshaped({lines, 1, joined * out[2], in[3]}));
}

void lowerMaxPool(TensorBuilder& builder, const OperatorContext& context)
{
    Compute kernel = poolKernel(context, KernelSpec(KernelKind::MaxPool));
    Array input = builder.arrayOf(context.op.input(0));
    // The hardware skips padding, which is the same as a border that can never win.
    foldBorder(builder, kernel, input, context.output().shape,
               [&](int fill) { return fill <= poolClamp(context).lowest; });
    builder.define(context.op.outputs[0], slideChannelwise(builder, std::move(kernel), input, context.output().shape));
}

bool isPaddedPool(const OperatorContext& context)
{
    return reachesPadding(poolWindow(context), context.input().shape, context.output().shape);
}

bool needsDivisorMap(const OperatorContext& context)
{
    return isPaddedPool(context) && std::max(context.op.options.filterHeight, context.op.options.filterWidth) >
                                        context.capabilities().maxPaddedAverage;
}

/// How many real inputs each window covers along one axis.
std::vector<std::int64_t> coveredAlong(const program::WindowAxis& axis, int inputs, int outputs)
{
    requireRoomFor(outputs, 4 * sizeof(std::int64_t));
    std::vector<std::int64_t> counts;
    for (int output = 0; output < outputs; ++output) {
        const int start = output * axis.stride - axis.padBefore;
        counts.push_back(Range{start, start + axis.taps}.intersection({0, inputs}).size());
    }
    return counts;
}

/// Multipliers just above the reciprocal of each window's count.
struct DivisorMap {
    std::vector<std::int64_t> rows;
    std::vector<std::int64_t> columns;
    int shift;

    explicit DivisorMap(const OperatorContext& context)
        : rows(coveredAlong(poolWindow(context).y, context.input().shape[1], context.output().shape[1])),
          columns(coveredAlong(poolWindow(context).x, context.input().shape[2], context.output().shape[2])),
          shift(29 + std::bit_width(static_cast<std::uint64_t>(std::ranges::min(rows) * std::ranges::min(columns))))
    {
        requireRoomFor(std::ssize(rows) * std::ssize(columns), sizeof(std::int64_t));
    }

    [[nodiscard]] std::int64_t largestCount() const { return std::ranges::max(rows) * std::ranges::max(columns); }

    /// The multiplier's excess must move no quotient as far as the next value that a sum can give.
    [[nodiscard]] bool isExact(int bits) const
    {
        return (largestCount() * largestCount() << (bits + 1)) < std::int64_t{1} << shift;
    }
};

void averageThroughSums(TensorBuilder& builder, const OperatorContext& context)
{
    const Array input = builder.arrayOf(context.op.input(0));
    const Array output = builder.produce(context.op.outputs[0]).raw();
    const Array sums = builder.allocate(output.shape, plainInt32);
    slideWindow(builder, summingKernel(poolWindow(context), output.shape[3], output.format, plainInt32), input, sums);
    const DivisorMap map(context);
    std::vector<std::int64_t> multipliers;
    for (const std::int64_t rows : map.rows) {
        for (const std::int64_t columns : map.columns) {
            multipliers.push_back((std::int64_t{1} << map.shift) / (rows * columns) + 1);
        }
    }
    applyInto(builder,
              KernelSpec(KernelKind::Mul, {1, map.shift}, program::Rounding::Natural).clampedTo(poolClamp(context)),
              sums, builder.constant(multipliers, {output.shape[1], output.shape[2], 1}, plainInt32), output);
}

/// A pool would not count a border that became padding. A depthwise kernel does, as the zero point.
bool averageOverBorder(TensorBuilder& builder, const OperatorContext& context, Array input)
{
    const auto bordered = builder.borderOf(input);
    const int count = context.op.options.filterHeight * context.op.options.filterWidth;
    if (!bordered || isPaddedPool(context) || count > context.capabilities().maxFilterArea ||
        isWiderThanKnown(context, poolWindow(context)) || (input.elementBytes > 1 && bordered->fill != 0)) {
        return false;
    }
    Compute kernel =
        summingKernel(poolWindow(context), input.shape[3], {input.format.type, bordered->fill}, input.format.raw(),
                      {std::int64_t{count} * bordered->fill, dividingScale(context.capabilities(), count)});
    kernel.arithmetic.activation.minimum = poolClamp(context).lowest;
    kernel.arithmetic.activation.maximum = poolClamp(context).highest;
    if (!foldBorder(builder, kernel, input, context.output().shape, [](int) { return true; })) {
        return false;
    }
    builder.define(context.op.outputs[0], slideChannelwise(builder, std::move(kernel), input, context.output().shape));
    return true;
}

void lowerAveragePool(TensorBuilder& builder, const OperatorContext& context)
{
    const Array input = builder.arrayOf(context.op.input(0));
    if (!averageOverBorder(builder, context, input)) {
        const program::Scale scale =
            dividingScale(context.capabilities(), context.op.options.filterHeight * context.op.options.filterWidth);
        Compute kernel = poolKernel(context, rescale(scale, program::Rounding::Natural));
        builder.define(context.op.outputs[0],
                       slideChannelwise(builder, std::move(kernel), input, context.output().shape));
    }
}

Condition poolFits(KernelKind kind)
{
    return windowFits(kind, "Pool in two steps.", [kind](const OperatorContext& context) {
        return windowFault(context.capabilities(), kind, poolWindow(context), context.input().shape,
                           context.output().shape);
    });
}

/// Of int16 values, for the multiplier of dividingScale().
int fewestInexact(const Capabilities& capabilities)
{
    return 1 << (capabilities.multiplierBits - 17);
}

Condition exactDivision(Sentence rule, bool (*isExact)(const OperatorContext&, int count))
{
    return {std::move(rule), "Use VALID padding, or a smaller window.", [isExact](const OperatorContext& context) {
                const int count = context.op.options.filterHeight * context.op.options.filterWidth;
                return findingIf(!isExact(context, count), "Its window holds {} values.", count);
            }};
}

} // namespace

std::vector<OperatorRule> poolingRules()
{
    const std::vector<Condition> shared = {sharedType(quantisedTypes()), singleScales(), clampingActivation()};
    const Condition exactScale =
        exactDivision(Sentence("For an exact division, an int16 window must hold fewer than {} values.", fewestInexact),
                      [](const OperatorContext& context, int count) {
                          return bitsOf(context.input().type) < 16 || count < fewestInexact(context.capabilities());
                      });
    const Condition exactMap = exactDivision(
        "For an exact division, a large padded window must hold at most a few thousand values.",
        [](const OperatorContext& context, int) { return DivisorMap(context).isExact(bitsOf(context.input().type)); });
    return {
        {.codes = {OpCode::MaxPool2D},
         .conditions = shared,
         .forms =
             {{.description = Sentence("With a stride above {}, a max pool of the rows and then one of the columns.",
                                       &Capabilities::maxStride),
               .lower = poolAxesInTurn,
               .appliesTo = takesAxesInTurn},
              {.description = "A max pool.", .conditions = {poolFits(KernelKind::MaxPool)}, .lower = lowerMaxPool}}},
        {.codes = {OpCode::AveragePool2D},
         .conditions = shared,
         .forms = {{.description = Sentence("An average pool, unless the window is padded and over {0}x{0}.",
                                            &Capabilities::maxPaddedAverage),
                    .conditions = {poolFits(KernelKind::AveragePool), exactScale},
                    .lower = lowerAveragePool,
                    .appliesTo = std::not_fn(needsDivisorMap)},
                   {.description = "A sum of each window, multiplied by a map of reciprocals.",
                    .conditions = {poolFits(KernelKind::Depthwise), exactMap},
                    .lower = averageThroughSums,
                    .appliesTo = needsDivisorMap}}},
    };
}

} // namespace weir::lower::tflite
