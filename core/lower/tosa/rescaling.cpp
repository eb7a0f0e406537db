#include "lower/tosa/rescaling.h"

#include "graph/verifier.h"
#include "lower/kernels/convolution.h"
#include "lower/kernels/words.h"
#include "lower/tensor_builder.h"
#include "reference/tosa/pointwise.h"

#include <algorithm>

namespace weir::lower::tosa {
namespace {

using program::ElementType;
using program::KernelKind;
using program::Rounding;

Array rescaledConstant(Builder& builder, const Array& input, const Rescaling& rescaling)
{
    std::vector<std::int64_t> values = constantValuesOf(builder, input);
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = rescaling(values[i] - input.format.zeroPoint, static_cast<int>(i % rescaling.scales.size()));
    }
    return builder.constant(values, input.shape, rescaling.format);
}

/// A kernel has one shift, so there is one for each, which gives 0 in the channels of the others.
Array rescaledWords(Builder& builder, const Array& words, const Rescaling& rescaling)
{
    if (rescaling.wholeFactor() == 1U) {
        return converted(builder, words, rescaling.format);
    }
    std::map<int, std::vector<std::int64_t>> byShift;
    for (std::size_t channel = 0; channel < rescaling.scales.size(); ++channel) {
        const program::Scale scale = rescaling.scales[channel];
        byShift.try_emplace(scale.shift, rescaling.scales.size()).first->second[channel] = scale.multiplier;
    }
    const Shape shape = rescaling.isUniform() ? Shape() : Shape{words.shape.back()};
    const ElementFormat format = byShift.size() == 1 ? rescaling.format : plainInt32;
    std::optional<Array> total;
    for (const auto& [shift, multipliers] : byShift) {
        const Array part = apply(builder, KernelSpec(KernelKind::Mul, {1, shift}, rescaling.rounding), words,
                                 builder.constant(multipliers, shape, plainInt32), format);
        total = total ? apply(builder, KernelSpec(KernelKind::Add), *total, part) : part;
    }
    return converted(builder, *total, rescaling.format);
}

Array rescaledByRecords(Builder& builder, const Array& input, const Rescaling& rescaling)
{
    if (rescaling.isUniform()) {
        Array output = builder.allocate(input.shape, rescaling.format, memoryOrderOf(input));
        applyWeight(builder, input, 1, {0, rescaling.scale()}, output);
        return output;
    }
    Array output = builder.allocate(input.shape, rescaling.format);
    Compute kernel = summingKernel({}, input.shape.back(), input.format, output.format);
    std::ranges::transform(rescaling.scales, kernel.records.begin(),
                           [](program::Scale scale) { return weights::ScaleRecord{0, scale}; });
    applyPerPixel(builder, std::move(kernel), input, output);
    return output;
}

} // namespace

std::int64_t Rescaling::operator()(std::int64_t value, int channel) const
{
    const ValueRange range = format == plainInt32 ? ValueRange{INT32_MIN, INT32_MAX} : limitsOf(format.type);
    const auto [multiplier, shift] = scale(channel);
    return range.clamp(reference::tosa::applyScale(value, multiplier, shift, rounding == Rounding::Double) +
                       format.zeroPoint);
}

std::optional<std::uint32_t> Rescaling::wholeFactor() const
{
    const auto [multiplier, shift] = scale();
    const bool isWhole = isUniform() && shift < 32 && multiplier >> shift << shift == multiplier;
    return isWhole ? std::optional(multiplier >> shift) : std::nullopt;
}

Rescaling rescalingOf(const Model& model, const Node& node)
{
    const auto valuesAt = [&](int position) { return integersOf(model.tensors[node.inputs[position]]); };
    const std::vector<std::int64_t> multipliers = valuesAt(1);
    const std::vector<std::int64_t> shifts = valuesAt(2);
    Rescaling rescaling{std::vector<program::Scale>(shifts.size())};
    for (std::size_t i = 0; i < shifts.size(); ++i) {
        rescaling.scales[i] = {static_cast<std::uint32_t>(multipliers[i]), static_cast<int>(shifts[i])};
    }
    if (std::ranges::adjacent_find(rescaling.scales, std::not_equal_to()) == rescaling.scales.end()) {
        rescaling.scales.resize(1);
    }
    rescaling.rounding =
        node.attributes.roundsTwice && std::ranges::max(shifts) > 31 ? Rounding::Double : Rounding::Natural;
    rescaling.format = {formatOf(model.tensors[node.output()]).type, static_cast<int>(valuesAt(4).front())};
    return rescaling;
}

std::optional<NarrowOperand> narrowOperandOf(const Network& network, TensorId id)
{
    const Node* producer = isWide(network.tensor(id)) ? network.producerOf(id) : nullptr;
    const bool widens = producer && (producer->op == Op::Rescale || producer->op == Op::Cast);
    NarrowOperand operand{widens ? producer->inputs[0] : id};
    const Tensor& tensor = network.tensor(operand.tensor);
    if (tensor.type != DataType::Int8 && tensor.type != DataType::Int16) {
        return std::nullopt;
    }
    operand.format = formatOf(tensor);
    if (widens && producer->op == Op::Rescale) {
        operand.format.zeroPoint = static_cast<int>(integersOf(network.tensor(producer->inputs[3])).front());
        operand.widening = rescalingOf(network.model, *producer);
    }
    return operand.widening.isUniform() ? std::optional(operand) : std::nullopt;
}

bool TypeChoice::writes(KernelKind kind, ElementType from, ElementType to) const
{
    const bool copiesBySum = kind == KernelKind::AveragePool && capabilities.has(KernelKind::SumPool);
    return graph::hasSupportedTypes(
        capabilities, KernelSpec(copiesBySum ? KernelKind::SumPool : kind).kernel({from}, {to}), avoidance);
}

std::optional<ElementFormat> TypeChoice::formatFor(const npu::KernelKinds& kinds, ElementType from,
                                                   ElementFormat wanted) const
{
    for (const ElementFormat format : {wanted, program::bytesOf(wanted.type) == 1 ? plainInt16 : wanted, plainInt32}) {
        if (std::ranges::all_of(kinds, [&](KernelKind kind) { return writes(kind, from, format.type); })) {
            return format;
        }
    }
    return std::nullopt;
}

Array converted(Builder& builder, const Array& array, ElementFormat format)
{
    if (array.format == format) {
        return array;
    }
    const TypeChoice types{builder.capabilities(), builder.avoidance()};
    if (format != plainInt32 && array.elementBytes < 4 &&
        types.writes(KernelKind::AveragePool, array.format.type, format.type)) {
        return apply(builder, rescale(), array, format);
    }
    return Words(builder, array).saturatedTo(format);
}

Array rescaled(Builder& builder, const Array& input, const Rescaling& rescaling)
{
    if (builder.constantOf(input) && !input.repeats()) {
        return rescaledConstant(builder, input, rescaling);
    }
    if (rescaling.wholeFactor() == 1U || input.elementBytes == 4) {
        return rescaledWords(builder, input, rescaling);
    }
    const Capabilities& capabilities = builder.capabilities();
    const TypeChoice types{capabilities, builder.avoidance()};
    if (rescaling.isUniform() && rescaling.format != plainInt32 &&
        types.writes(KernelKind::AveragePool, input.format.type, rescaling.format.type)) {
        return apply(builder, rescale(rescaling.scale(), rescaling.rounding), input, rescaling.format);
    }
    const bool hasShortMultipliers =
        input.elementBytes == 2 && capabilities.wideMultiplierBits < capabilities.multiplierBits;
    if (rescaling.rounding == Rounding::Double ||
        (!rescaling.isUniform() && (hasShortMultipliers || input.shape.back() > capabilities.maxSize))) {
        return rescaledWords(builder, widened(builder, input), rescaling);
    }
    const ElementFormat format = types.formatFor({KernelKind::Depthwise}, input.format.type, rescaling.format).value();
    return converted(builder, rescaledByRecords(builder, input, rescaling.to(format)), rescaling.format);
}

} // namespace weir::lower::tosa
