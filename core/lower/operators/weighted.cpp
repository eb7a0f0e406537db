#include "lower/operators/weighted.h"

#include "lower/formula.h"
#include "lower/hardware.h"
#include "lower/operators/shallow_input.h"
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
    Compute kernel =
        Formula(program::KernelKind::Convolution, {}, isShort ? program::Rounding::Natural : program::Rounding::Double)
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
            "65,536 channels and take at most 4,096 kernels.",
            "Use a smaller window or stride, or split the layer into several.", std::move(fault)};
}

weights::Values centredValuesOf(const Tensor& weights)
{
    const int zeroPoint = weights.zeroPoint();
    if (weights.type == DataType::Int8 || weights.type == DataType::UInt8) {
        return {weights.data, static_cast<std::size_t>(weights.elements()), weights.type == DataType::Int8, zeroPoint};
    }
    std::vector<std::int16_t> values(weights.elements());
    std::ranges::transform(integersOf(weights), values.begin(), [=](std::int64_t x) { return x - zeroPoint; });
    return values;
}

double mixedFactor(float input, float weights, float output)
{
    return double{input * weights} / output;
}

Compute summingKernel(const program::Window& window, int channels, Format input, Format output,
                      weights::ScaleRecord record, program::Rounding rounding)
{
    Compute kernel = Formula(program::KernelKind::Depthwise, {}, rounding).kernel(input, output);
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
    Convolving convolving{kernel.window, std::move(filter), builder.addressable(input), output.shape};
    unfoldColumns(builder, convolving);
    foldWidthIntoDepth(convolving);
    kernel.window = convolving.window;
    kernel.filter = shareFilter(std::move(convolving.filter));
    slide(builder, kernel, convolving.input, output);
}

void multiplyRows(Builder& builder, Compute kernel, Filter filter, Array input, const Array& output)
{
    foldShuffle(filter, input);
    kernel.filter = shareFilter(std::move(filter));
    applyPerPixel(builder, std::move(kernel), input, output);
}

} // namespace weir::lower
