#include "lower/operators/weighted.h"

#include "lower/formula.h"
#include "lower/hardware.h"
#include "lower/scales.h"

#include <algorithm>

namespace weir::lower {
namespace {

using weights::Filter;

/// The reference sums int16 in 64 bits and scales by 15, unless the bias is int32.
bool sumsIn64Bits(const Site& site, const Weighted& operands)
{
    const DataType bias = site.has(operands.bias) ? site.input(operands.bias).type : site.op.options.biasType;
    return site.input(operands.data).type == DataType::Int16 && bias != DataType::Int32;
}

std::vector<double> factorsOf(const Site& site, const Weighted& operands)
{
    const Tensor& input = site.input(operands.data);
    const std::vector<float>& scales = site.input(operands.weights).quantisation.scales;
    const bool isMixed = input.type == DataType::UInt8 || (operands.isMatrixProduct && scales.size() == 1);
    std::vector<double> factors;
    factors.reserve(scales.size());
    for (const float scale : scales) {
        factors.push_back(isMixed ? mixedFactor(input.scale(), scale, site.output().scale())
                                  : double{input.scale()} * scale / site.output().scale());
    }
    return factors;
}

Finding unusableWeights(const Site& site, const Weighted& operands)
{
    const Tensor& weights = site.input(operands.weights);
    const bool isUnsigned = site.input(operands.data).type == DataType::UInt8;
    if (isUnsigned ? weights.type != DataType::UInt8
                   : weights.type != DataType::Int8 && weights.type != DataType::Int4) {
        return fmt::format("They are {}.", nameOf(weights.type));
    }
    const Quantisation& quantisation = weights.quantisation;
    const auto scales = std::ssize(quantisation.scales);
    if (scales != 1 && (scales == 0 || isUnsigned || scales != weights.shape[operands.channelAxis])) {
        return fmt::format("They have {} scales.", scales);
    }
    const auto offset = std::ranges::find_if(quantisation.zeroPoints, [](std::int64_t point) { return point != 0; });
    if (offset != quantisation.zeroPoints.end() && !isUnsigned && (scales > 1 || !operands.isMatrixProduct)) {
        return fmt::format("They have the zero point {}.", *offset);
    }
    return std::nullopt;
}

Finding overflowingSum(const Site& site, const Weighted& operands)
{
    const Tensor& weights = site.input(operands.weights);
    const int channels = weights.shape[operands.channelAxis];
    if (weights.elements() / channels * hardware::maxWeight > hardware::maxWeightSum) {
        const std::vector<std::int16_t> values = centredValuesOf(weights);
        const int inner = productOf(weights.shape, operands.channelAxis + 1, static_cast<int>(weights.shape.size()));
        std::vector<std::int64_t> sums(channels);
        for (std::size_t i = 0; i < values.size(); ++i) {
            sums[i / inner % channels] += std::abs(values[i]);
        }
        if (const std::int64_t sum = std::ranges::max(sums); sum > hardware::maxWeightSum) {
            return fmt::format("One channel's weights add up to {}.", formatCount(sum));
        }
    }
    for (const std::int64_t bias :
         site.has(operands.bias) ? integersOf(site.input(operands.bias)) : std::vector<std::int64_t>{}) {
        if (bias > hardware::maxBias || bias < -hardware::maxBias) {
            return fmt::format("One bias is {}.", formatCount(bias));
        }
    }
    return std::nullopt;
}

void foldShuffle(Filter& filter, Array& input)
{
    // Zero weights for the channels in between pay only if they are used for several pixels.
    const int longest = filter.inputs * (input.elements() > filter.inputs ? 2 : 1);
    if (const auto scattered = scatteredChannelsOf(input, longest)) {
        filter = spreadOver(filter, scattered->places, scattered->stretch.shape.back());
        input = scattered->stretch;
    }
}

/// The window's columns once `factor` columns of the input count as one.
isa::WindowAxis foldedColumns(const isa::WindowAxis& axis, int factor)
{
    const int padBefore = ceilDiv(axis.padBefore, factor);
    const int taps = ceilDiv(axis.extent() + padBefore * factor - axis.padBefore, factor);
    return {.taps = taps, .stride = axis.stride / factor, .padBefore = padBefore};
}

/// Steps of the MAC array for each output, in the better of the two weight orders (docs/hardware/timing.md).
int macSteps(int taps, int depth, int elementBytes)
{
    return std::min(taps * ceilDiv(depth, 32 / elementBytes), ceilDiv(taps, 4 / elementBytes) * ceilDiv(depth, 8));
}

/// Folding brings a stride within the hardware's, and fills the MAC array better when the input is shallow.
int bestFold(const isa::Window& window, const Array& input, const Shape& output)
{
    const auto strides = stridesOf(input);
    const int width = input.shape[2];
    const int depth = input.shape[3];
    if (!strides || (*strides)[2].stride != depth * input.elementBytes || output[2] == 1 || window.x.padBefore < 0) {
        return 1;
    }
    const bool mustFold = window.x.stride > hardware::maxStride && window.x.taps > 1;
    int best = 1;
    int leastSteps =
        mustFold ? std::numeric_limits<int>::max() : macSteps(window.y.taps * window.x.taps, depth, input.elementBytes);
    for (int factor = 2; factor <= window.x.stride && (mustFold || factor * depth <= 16); ++factor) {
        const isa::WindowAxis columns = foldedColumns(window.x, factor);
        const int usable = roundDown(width, factor);
        const int steps = macSteps(window.y.taps * columns.taps, factor * depth, input.elementBytes);
        if (window.x.stride % factor == 0 && columns.stride <= hardware::maxStride && steps < leastSteps &&
            (usable == width || window.x.inputSize(output[2]) <= usable) && factor * depth <= hardware::maxSize) {
            best = factor;
            leastSteps = steps;
        }
    }
    return best;
}

void foldWidthIntoDepth(isa::Window& window, Filter& filter, Array& input, int factor)
{
    const isa::WindowAxis columns = foldedColumns(window.x, factor);
    const int shift = columns.padBefore * factor - window.x.padBefore;
    Filter folded{filter.outputs, filter.height, columns.taps, filter.inputs * factor, {}};
    folded.values.resize(std::size_t{1} * folded.outputs * folded.height * folded.width * folded.inputs);
    for (int row = 0; row < filter.outputs * filter.height; ++row) {
        for (int tap = 0; tap < filter.width; ++tap) {
            const int column = row * columns.taps * factor + shift + tap * window.x.dilation;
            std::copy_n(&filter.values[(row * filter.width + tap) * filter.inputs], filter.inputs,
                        &folded.values[column * filter.inputs]);
        }
    }
    const int width = input.shape[2] / factor;
    input = sliced(input, 2, {0, width * factor}).reshaped({input.shape[0], input.shape[1], width, folded.inputs});
    window.x = columns;
    filter = std::move(folded);
}

} // namespace

std::vector<Condition> Weighted::conditions() const
{
    std::vector<Condition> all = {sharedType(quantisedTypes(), {data}), singleScales({data}), clampingActivation(),
                                  constantInputs("Weights and biases", {weights, bias})};
    std::ranges::copy(numericConditions(), std::back_inserter(all));
    all.push_back(factorCondition());
    return all;
}

Condition Weighted::factorCondition() const
{
    return moderateFactor([self = *this](const Site& site) { return std::ranges::max(factorsOf(site, self)); });
}

std::vector<Condition> Weighted::numericConditions() const
{
    const Weighted self = *this;
    return {
        {"Weights must be uint8 for a uint8 input and otherwise symmetric int8 or int4, with one scale or one for each "
         "output channel.",
         "Quantise the weights symmetrically to int8.", [=](const Site& site) { return unusableWeights(site, self); }},
        {"The magnitudes of one channel's weights must add up to at most 8,323,072, and a bias must fit 40 bits.",
         "Split the layer along its input channels.", [=](const Site& site) { return overflowingSum(site, self); }},
        {"With `--conservative`, an int16 layer needs an int64 bias or none.",
         "Convert the model with int64 biases, or turn the conservative setting off.",
         [=](const Site& site) {
             return findingIf(site.request.conservative && site.input(self.data).type == DataType::Int16 &&
                                  !sumsIn64Bits(site, self),
                              "Its bias is int32.");
         }},
    };
}

Compute Weighted::kernel(const Site& site, int channels) const
{
    const bool isShort = sumsIn64Bits(site, *this);
    Compute kernel = Formula(isa::KernelKind::Convolution, {}, isShort ? isa::Rounding::Natural : isa::Rounding::Double)
                         .clampedTo(clampOf(site.op.options.activation, site.output()))
                         .kernel(formatOf(site.input(data)), formatOf(site.output()));
    const std::vector<double> factors = factorsOf(site, *this);
    const auto biases = site.has(bias) ? integersOf(site.input(bias)) : std::vector<std::int64_t>(channels);
    for (int channel = 0; channel < channels; ++channel) {
        const double factor = factors[factors.size() == 1 ? 0 : channel];
        kernel.records.push_back(
            {biases[channel], isShort ? scaleOf(reference::quantiseMultiplier16(factor)) : scaleOf(factor)});
    }
    return kernel;
}

Condition filterFits(std::function<Finding(const Site&)> fault)
{
    return {"The window must be at most 64 on its shorter side and 4,096 in area, pad by at most 127, span at most "
            "65,536 channels "
            "and take at most 4,096 kernels.",
            "Use a smaller window or stride, or split the layer into several.", std::move(fault)};
}

std::vector<std::int16_t> centredValuesOf(const Tensor& weights)
{
    std::vector<std::int16_t> values(weights.elements());
    const std::uint8_t* bytes = weights.data->data();
    const int zeroPoint = weights.zeroPoint();
    if (weights.type == DataType::Int8) {
        std::transform(bytes, bytes + values.size(), values.begin(),
                       [=](std::uint8_t byte) { return static_cast<std::int8_t>(byte) - zeroPoint; });
    } else {
        std::ranges::transform(integersOf(weights), values.begin(), [=](std::int64_t x) { return x - zeroPoint; });
    }
    return values;
}

double mixedFactor(float input, float weights, float output)
{
    return double{input * weights} / output;
}

Compute summingKernel(const isa::Window& window, int channels, Format input, Format output, weights::ScaleRecord record,
                      isa::Rounding rounding)
{
    Compute kernel = Formula(isa::KernelKind::Depthwise, {}, rounding).kernel(input, output);
    const std::size_t count = std::size_t{1} * channels * window.y.taps * window.x.taps;
    kernel.window = window;
    kernel.filter = shareFilter({channels, window.y.taps, window.x.taps, 1, std::vector<std::int16_t>(count, 1)});
    kernel.records.assign(channels, record);
    return kernel;
}

void convolve(Builder& builder, Compute kernel, Filter filter, Array input, const Array& output)
{
    foldBorder(builder, kernel, input, output.shape, [&](int fill) { return fill == kernel.input.zeroPoint; });
    foldShuffle(filter, input);
    input = builder.addressable(input);
    if (const int factor = bestFold(kernel.window, input, output.shape); factor > 1) {
        foldWidthIntoDepth(kernel.window, filter, input, factor);
    }
    kernel.filter = shareFilter(std::move(filter));
    slide(builder, kernel, input, output);
}

void multiplyRows(Builder& builder, Compute kernel, Filter filter, Array input, const Array& output)
{
    foldShuffle(filter, input);
    kernel.filter = shareFilter(std::move(filter));
    applyPerPixel(builder, std::move(kernel), input, output);
}

} // namespace weir::lower
