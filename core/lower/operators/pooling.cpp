#include "lower/formula.h"
#include "lower/hardware.h"
#include "lower/operators/families.h"
#include "lower/operators/weighted.h"
#include "lower/scales.h"

#include <algorithm>
#include <bit>

// The reference pools stored values and never rescales, so zero points are 0 throughout.
namespace weir::lower {
namespace {

using program::KernelKind;

program::Window poolWindow(const Site& site)
{
    return windowOf(site.op.options, site.op.options.filterHeight, site.op.options.filterWidth, site.input().shape);
}

ValueRange poolClamp(const Site& site)
{
    return clampOf(site.op.options.activation, site.output());
}

Compute poolKernel(const Site& site, const Formula& formula)
{
    const Format raw = formatOf(site.input()).raw();
    Compute kernel = formula.clampedTo(poolClamp(site)).kernel(raw, raw);
    kernel.window = poolWindow(site);
    return kernel;
}

/// With wide strides on both axes, each output would take a kernel of its own.
bool takesAxesInTurn(const Site& site)
{
    const program::Window window = poolWindow(site);
    const Shape& input = site.input().shape;
    const Shape& output = site.output().shape;
    return std::max(window.y.stride, window.x.stride) > hardware::maxStride && output[1] > 1 && output[2] > 1 &&
           input[2] * input[3] <= hardware::maxSize &&
           !windowFault(KernelKind::MaxPool, {window.y, {}}, {input[0], input[1], 1, 1}, {input[0], output[1], 1, 1}) &&
           !windowFault(KernelKind::MaxPool, {{}, window.x}, {input[0] * output[1], 1, input[2], 1},
                        {input[0] * output[1], 1, output[2], 1});
}

void poolAxesInTurn(Builder& builder, const Site& site, Compute kernel, const Array& input)
{
    const program::Window window = kernel.window;
    const Shape& in = input.shape;
    const Shape& out = site.output().shape;
    const Array rows = builder.allocateLike(input, {in[0], out[1], 1, in[2] * in[3]});
    kernel.window = {window.y, {}};
    slide(builder, kernel, input.reshaped({in[0], in[1], 1, in[2] * in[3]}), rows);

    // If the windows tile each row, all rows make one long line.
    const int lines = window.x.taps <= window.x.stride && out[2] * window.x.stride == in[2] ? 1 : in[0] * out[1];
    const int joined = in[0] * out[1] / lines;
    kernel.window = {{}, window.x};
    slide(builder, kernel, rows.reshaped({lines, 1, joined * in[2], in[3]}),
          builder.produce(site.op.outputs[0]).reshaped({lines, 1, joined * out[2], in[3]}));
}

void lowerMaxPool(Builder& builder, const Site& site)
{
    Compute kernel = poolKernel(site, Formula(KernelKind::MaxPool));
    Array input = builder.arrayOf(site.op.input(0));
    if (takesAxesInTurn(site)) {
        poolAxesInTurn(builder, site, std::move(kernel), input);
        return;
    }
    // The hardware skips padding, which is the same as a border that can never win.
    foldBorder(builder, kernel, input, site.output().shape, [&](int fill) { return fill <= poolClamp(site).lowest; });
    slideChannelwise(builder, std::move(kernel), input, site.op.outputs[0], site.output().shape);
}

bool isPaddedPool(const Site& site)
{
    return reachesPadding(poolWindow(site), site.input().shape, site.output().shape);
}

bool needsDivisorMap(const Site& site)
{
    return isPaddedPool(site) &&
           std::max(site.op.options.filterHeight, site.op.options.filterWidth) > hardware::maxPaddedAverage;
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

    explicit DivisorMap(const Site& site)
        : rows(coveredAlong(poolWindow(site).y, site.input().shape[1], site.output().shape[1])),
          columns(coveredAlong(poolWindow(site).x, site.input().shape[2], site.output().shape[2])),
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

void averageThroughSums(Builder& builder, const Site& site, const Array& input)
{
    const Array output = builder.produce(site.op.outputs[0]).raw();
    const Array sums = builder.allocate(output.shape, plainInt32);
    slide(builder, summingKernel(poolWindow(site), output.shape[3], output.format, plainInt32), input, sums);
    const DivisorMap map(site);
    std::vector<std::int64_t> multipliers;
    for (const std::int64_t rows : map.rows) {
        for (const std::int64_t columns : map.columns) {
            multipliers.push_back((std::int64_t{1} << map.shift) / (rows * columns) + 1);
        }
    }
    applyInto(builder, Formula(KernelKind::Mul, {1, map.shift}, program::Rounding::Natural).clampedTo(poolClamp(site)),
              sums, builder.constant(multipliers, {output.shape[1], output.shape[2], 1}, plainInt32), output);
}

/// A pool would not count a border that became padding. A depthwise kernel does, as the zero point.
bool averageOverBorder(Builder& builder, const Site& site, Array input)
{
    const auto bordered = builder.borderOf(input);
    const int count = site.op.options.filterHeight * site.op.options.filterWidth;
    if (!bordered || isPaddedPool(site) || count > hardware::maxFilterArea ||
        (input.elementBytes > 1 && bordered->fill != 0)) {
        return false;
    }
    Compute kernel = summingKernel(poolWindow(site), input.shape[3], {input.format.type, bordered->fill},
                                   input.format.raw(), {std::int64_t{count} * bordered->fill, dividingScale(count)});
    kernel.arithmetic.activation.minimum = poolClamp(site).lowest;
    kernel.arithmetic.activation.maximum = poolClamp(site).highest;
    if (!foldBorder(builder, kernel, input, site.output().shape, [](int) { return true; })) {
        return false;
    }
    slideChannelwise(builder, std::move(kernel), input, site.op.outputs[0], site.output().shape);
    return true;
}

void lowerAveragePool(Builder& builder, const Site& site)
{
    const Array input = builder.arrayOf(site.op.input(0));
    if (needsDivisorMap(site)) {
        averageThroughSums(builder, site, input);
    } else if (!averageOverBorder(builder, site, input)) {
        const program::Scale scale = dividingScale(site.op.options.filterHeight * site.op.options.filterWidth);
        slideChannelwise(builder, poolKernel(site, rescale(scale, program::Rounding::Natural)), input,
                         site.op.outputs[0], site.output().shape);
    }
}

Finding poolWindowFault(const Site& site)
{
    const bool isMax = site.op.code == OpCode::MaxPool2D;
    const KernelKind kind = isMax                   ? KernelKind::MaxPool
                            : needsDivisorMap(site) ? KernelKind::Depthwise
                                                    : KernelKind::AveragePool;
    return isMax && takesAxesInTurn(site)
               ? std::nullopt
               : windowFault(kind, poolWindow(site), site.input().shape, site.output().shape);
}

Finding inexactAverage(const Site& site)
{
    const int bits = bitsOf(site.input().type);
    const int count = site.op.options.filterHeight * site.op.options.filterWidth;
    return findingIf(needsDivisorMap(site) ? !DivisorMap(site).isExact(bits) : bits == 16 && count >= 32768,
                     "Its window holds {} values.", count);
}

} // namespace

std::vector<Rule> poolingRules()
{
    std::vector<Condition> conditions = {
        sharedType(quantisedTypes()),
        singleScales(),
        clampingActivation(),
        {"The window must be at most 256 on its shorter side and 65,536 in area, pad by at most 127, span at most "
         "65,536 channels and take at most 4,096 kernels.",
         "Pool in two steps.", poolWindowFault},
    };
    const Rule maximum{{OpCode::MaxPool2D},
                       "A max pool. With a stride above 3 it takes rows and columns in turn.",
                       conditions,
                       lowerMaxPool};
    conditions.push_back({"The division must be exact: an int16 window holds fewer than 32,768 values, and a padded "
                          "window over 8x8 is within a filter's limits and holds at most a few thousand.",
                          "Use VALID padding, or a smaller window.", inexactAverage});
    return {maximum,
            {{OpCode::AveragePool2D},
             "An average pool. A padded window over 8x8 is summed and then multiplied by a map of reciprocals.",
             conditions,
             lowerAveragePool}};
}

} // namespace weir::lower
