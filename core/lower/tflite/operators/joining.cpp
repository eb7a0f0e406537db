#include "lower/kernels/concatenation.h"
#include "lower/kernels/elementwise.h"
#include "lower/kernels/gather.h"
#include "lower/tflite/attributes.h"
#include "lower/tflite/conditions.h"
#include "lower/tflite/operators/rule_groups.h"
#include "lower/tflite/tabulate.h"

#include <algorithm>

namespace weir::lower::tflite {
namespace {

/// The reference rescales the parts of a uint8 concatenation. Other types move as they are.
std::shared_ptr<const ByteMap> rescalingOfPart(const OperatorContext& context, TensorId part)
{
    const Tensor& tensor = context.model.tensors[part];
    if (context.op.code != OpCode::Concatenation || tensor.type != DataType::UInt8 ||
        tensor.quantisation == context.output().quantisation) {
        return nullptr;
    }
    Model model;
    const TensorId from = model.tensors.add({.type = tensor.type, .quantisation = tensor.quantisation});
    const TensorId to = model.tensors.add({.type = tensor.type, .quantisation = context.output().quantisation});
    return tabulate(model, {{OpCode::Concatenation, {from}, {to}}}, from);
}

/// A copy that rescales a part just as its map does, if there is one. It takes half the time of a table.
std::optional<Compute> copyLike(const ByteMap& map, const Tensor& part, const Tensor& whole)
{
    const double factor = double{part.scale()} / whole.scale();
    if (!(factor > 0 && factor < 256) || formatOf(part).zeroPoint != part.zeroPoint()) {
        return std::nullopt;
    }
    const program::Scale scale = scaleOf(factor);
    for (int byte = 0; byte < 256; ++byte) {
        const std::int64_t scaled = reference::scaleNatural(byte - part.zeroPoint(), {scale.multiplier, scale.shift});
        if (ValueRange{0, 255}.clamp(scaled + formatOf(whole).zeroPoint) != map[byte]) {
            return std::nullopt;
        }
    }
    return rescale(scale, program::Rounding::Natural).kernel(formatOf(part), formatOf(whole));
}

/// The layout of the parts if they agree, so that transposes around the concatenation cancel.
std::vector<int> sharedOrderOf(const Builder& builder, const std::vector<Array>& parts, int axis)
{
    const auto leader = std::ranges::max_element(
        parts, {}, [&](const Array& part) { return std::pair(builder.constantOf(part) == nullptr, part.shape[axis]); });
    const std::vector<int> order = memoryOrderOf(*leader);
    const bool isShared = std::ranges::all_of(parts, [&](const Array& part) {
        return builder.constantOf(part) || part.shape[axis] == 1 || memoryOrderOf(part) == order;
    });
    return isShared ? order : std::vector<int>();
}

void lowerJoin(TensorBuilder& builder, const OperatorContext& context)
{
    const int axis = Operands::resolveAxis(context.op.options.axis, context.output().shape.size());
    std::vector<Array> given;
    std::vector<std::shared_ptr<const ByteMap>> maps;
    std::vector<std::optional<Compute>> copies;
    for (const TensorId id : context.op.inputs) {
        if (context.model.tensors[id].elements() > 0) {
            Shape shape = context.output().shape;
            shape[axis] = context.op.code == OpCode::Pack ? 1 : context.model.tensors[id].shape[axis];
            given.push_back(builder.arrayOf(id).reshaped(shape));
            maps.push_back(rescalingOfPart(context, id));
            copies.push_back(maps.back() ? copyLike(*maps.back(), context.model.tensors[id], context.output())
                                         : std::nullopt);
        }
    }
    const bool keepsBytes = std::ranges::all_of(maps, std::logical_not());
    const std::vector<Array> parts = keepsBytes ? fewestParts(builder, given, axis) : given;
    const Array whole = builder.produce(context.op.outputs[0], sharedOrderOf(builder, parts, axis));
    int first = 0;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        Move& move = builder.move(parts[i], sliced(whole, axis, {first, parts[i].shape[axis]}));
        move.map = maps[i];
        move.kernel = copies[i];
        first += parts[i].shape[axis];
    }
    if (keepsBytes) {
        builder.noteConcatenation({whole, std::move(given), axis});
    }
}

void lowerTile(TensorBuilder& builder, const OperatorContext& context)
{
    builder.define(context.op.outputs[0],
                   tiledCopies(builder, builder.arrayOf(context.op.input(0)), context.integers(1)));
}

void lowerBroadcast(TensorBuilder& builder, const OperatorContext& context)
{
    const Array input = builder.arrayOf(context.op.input(context.op.code == OpCode::Fill ? 1 : 0));
    const Array source = input.elements() == 1 ? input.reshaped({}) : builder.separable(input);
    builder.define(context.op.outputs[0], broadcast(source, context.output().shape));
}

} // namespace

std::vector<OperatorRule> joiningRules()
{
    const Condition noActivation{"It must have no fused activation.", "Make the activation an operator of its own.",
                                 [](const OperatorContext& context) {
                                     return findingIf(context.op.options.activation != FusedActivation::None,
                                                      "It has one.");
                                 }};
    const std::string repeats = "A view that elementwise readers broadcast, and copies for other readers.";
    return {
        {.codes = {OpCode::Concatenation, OpCode::Pack},
         .forms = {{"Each producer writes into its part, and an earlier concatenation of some of the parts lies inside "
                    "it. A part is copied if it is an input, a constant or a CPU operator's result, or if holding the "
                    "whole for it would take more SRAM.",
                    {noActivation},
                    lowerJoin}}},
        {.codes = {OpCode::Tile}, .forms = {{repeats, {constantInputs("The repeats", {1})}, lowerTile}}},
        {.codes = {OpCode::BroadcastTo}, .forms = {{repeats, {constantInputs("The shape", {1})}, lowerBroadcast}}},
        {.codes = {OpCode::Fill}, .forms = {{repeats, {constantInputs("The shape", {0})}, lowerBroadcast}}},
    };
}

} // namespace weir::lower::tflite
