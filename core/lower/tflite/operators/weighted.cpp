#include "lower/tflite/operators/weighted.h"

#include "lower/kernels/elementwise.h"
#include "lower/kernels/window.h"
#include "lower/tflite/attributes.h"
#include "lower/tflite/conditions.h"

#include <algorithm>

namespace weir::lower::tflite {
namespace {

/// The reference sums int16 in 64 bits and scales by 15, unless the bias is int32.
bool sumsIn64Bits(const OperatorContext& context, const WeightedOperands& operands)
{
    const DataType bias = context.has(operands.bias) ? context.input(operands.bias).type : context.op.options.biasType;
    return context.input(operands.data).type == DataType::Int16 && bias != DataType::Int32;
}

std::vector<double> factorsOf(const OperatorContext& context, const WeightedOperands& operands)
{
    const Tensor& input = context.input(operands.data);
    const std::vector<float>& scales = context.input(operands.weights).quantisation.scales;
    const bool isMixed = input.type == DataType::UInt8 || (operands.isMatrixProduct && scales.size() == 1);
    std::vector<double> factors;
    factors.reserve(scales.size());
    for (const float scale : scales) {
        factors.push_back(isMixed ? mixedFactor(input.scale(), scale, context.output().scale())
                                  : double{input.scale()} * scale / context.output().scale());
    }
    return factors;
}

Finding unusableWeights(const OperatorContext& context, const WeightedOperands& operands)
{
    const Tensor& weights = context.input(operands.weights);
    const bool isUnsigned = context.input(operands.data).type == DataType::UInt8;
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

/// Of the magnitudes, for each output channel.
std::vector<std::int64_t> weightSumsOf(const Tensor& weights, int channelAxis)
{
    const std::vector<std::int16_t> values = centredValuesOf(weights);
    const int inner = productOf(weights.shape, channelAxis + 1, static_cast<int>(weights.shape.size()));
    std::vector<std::int64_t> sums(weights.shape[channelAxis]);
    for (std::size_t i = 0; i < values.size(); ++i) {
        sums[i / inner % sums.size()] += std::abs(values[i]);
    }
    return sums;
}

Finding overflowingSum(const OperatorContext& context, const WeightedOperands& operands)
{
    const Tensor& weights = context.input(operands.weights);
    const Capabilities& capabilities = context.capabilities();
    const int channels = weights.shape[operands.channelAxis];
    if (weights.elements() / channels * capabilities.maxWeight > capabilities.maxWeightSum) {
        if (const std::int64_t sum = std::ranges::max(weightSumsOf(weights, operands.channelAxis));
            sum > capabilities.maxWeightSum) {
            return fmt::format("One channel's weights add up to {}.", formatCount(sum));
        }
    }
    for (const std::int64_t bias :
         context.has(operands.bias) ? integersOf(context.input(operands.bias)) : std::vector<std::int64_t>{}) {
        if (bias > capabilities.maxBias() || bias < -capabilities.maxBias()) {
            return fmt::format("One bias is {}.", formatCount(bias));
        }
    }
    return std::nullopt;
}

/// Sums that are not of 64 bits in the reference must fit 32 before they are scaled, too.
double largestResultOf(const OperatorContext& context, const WeightedOperands& operands)
{
    const Tensor& weights = context.input(operands.weights);
    const int channels = weights.shape[operands.channelAxis];
    const std::vector<double> factors = factorsOf(context, operands);
    const double reach = reachOf(context.input(operands.data));
    const auto biases =
        context.has(operands.bias) ? integersOf(context.input(operands.bias)) : std::vector<std::int64_t>(channels);
    const auto largestWith = [&](const std::vector<double>& weightSums) {
        double largest = 0;
        for (int channel = 0; channel < channels; ++channel) {
            const double bias = std::abs(static_cast<double>(biases[channel]));
            largest =
                std::max({largest, (reach * weightSums[channel] + bias) * factors[factors.size() == 1 ? 0 : channel],
                          sumsIn64Bits(context, operands) ? 0 : bias});
        }
        return largest;
    };
    const double atMost =
        largestWith(std::vector<double>(channels, 255.0 * static_cast<double>(weights.elements()) / channels));
    if (atMost < 0x1p30) {
        return atMost;
    }
    const std::vector<std::int64_t> sums = weightSumsOf(weights, operands.channelAxis);
    return largestWith({sums.begin(), sums.end()});
}

} // namespace

std::vector<Condition> WeightedOperands::conditions() const
{
    std::vector<Condition> all = {sharedType(quantisedTypes(), {data}), singleScales({data}), clampingActivation(),
                                  constantInputs("Weights and biases", {weights, bias})};
    std::ranges::copy(numericConditions(), std::back_inserter(all));
    all.push_back(factorCondition());
    return all;
}

Condition WeightedOperands::factorCondition() const
{
    return moderateFactor(
        [self = *this](const OperatorContext& context) { return std::ranges::max(factorsOf(context, self)); });
}

std::vector<Condition> WeightedOperands::numericConditions() const
{
    const WeightedOperands self = *this;
    return {
        {"Weights must be uint8 for a uint8 input and otherwise symmetric int8 or int4, with one scale or one for each "
         "output channel.",
         "Quantise the weights symmetrically to int8.",
         [=](const OperatorContext& context) { return unusableWeights(context, self); }},
        {Sentence("The magnitudes of one channel's weights must add up to at most {}, and a bias must fit {} bits.",
                  &Capabilities::maxWeightSum, &Capabilities::wideAccumulatorBits),
         "Split the layer along its input channels.",
         [=](const OperatorContext& context) { return overflowingSum(context, self); }},
        staysWithinInt32([=](const OperatorContext& context) { return largestResultOf(context, self); }),
        {"With `--conservative`, an int16 layer needs an int64 bias or none.",
         "Convert the model with int64 biases, or turn the conservative setting off.",
         [=](const OperatorContext& context) {
             return findingIf(context.settings.conservative && context.input(self.data).type == DataType::Int16 &&
                                  !sumsIn64Bits(context, self),
                              "Its bias is int32.");
         }},
    };
}

Compute WeightedOperands::kernel(const OperatorContext& context, int channels) const
{
    const bool isShort = sumsIn64Bits(context, *this);
    Compute kernel = KernelSpec(program::KernelKind::Convolution, {},
                                isShort ? program::Rounding::Natural : program::Rounding::Double)
                         .clampedTo(clampOf(context.op.options.activation, context.output()))
                         .kernel(formatOf(context.input(data)), formatOf(context.output()));
    const std::vector<double> factors = factorsOf(context, *this);
    const auto biases = context.has(bias) ? integersOf(context.input(bias)) : std::vector<std::int64_t>(channels);
    for (int channel = 0; channel < channels; ++channel) {
        const double factor = factors[factors.size() == 1 ? 0 : channel];
        kernel.records.push_back(
            {biases[channel], isShort ? scaleOf(reference::quantiseMultiplier16(factor)) : scaleOf(factor)});
    }
    return kernel;
}

Condition filterFits(std::function<Finding(const OperatorContext&)> fault)
{
    return windowFits(program::KernelKind::Convolution,
                      "Use a smaller window or stride, or split the layer into several.", std::move(fault));
}

Condition knownFilterWidth(std::function<program::Window(const OperatorContext&)> windowOf)
{
    return {Sentence("With `--conservative`, the window must be at most {} on its longer side.",
                     &Capabilities::widestKnownFilter),
            "Use a smaller window, or turn the conservative setting off.",
            [windowOf = std::move(windowOf)](const OperatorContext& context) {
                const program::Window window = windowOf(context);
                return findingIf(isWiderThanKnown(context.capabilities(), context.settings.conservative, window),
                                 "It covers {}x{}.", window.y.extent(), window.x.extent());
            },
            [](const Capabilities& capabilities) { return capabilities.widestKnownFilter > 0; }};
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

} // namespace weir::lower::tflite
