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

void lowerJoin(TensorBuilder& builder, const OperatorContext& context)
{
    const int axis = Operands::resolveAxis(context.op.options.axis, context.output().shape.size());
    std::vector<std::pair<TensorId, Array>> parts;
    for (const TensorId id : context.op.inputs) {
        if (context.model.tensors[id].elements() > 0) {
            Shape shape = context.output().shape;
            shape[axis] = context.op.code == OpCode::Pack ? 1 : context.model.tensors[id].shape[axis];
            parts.emplace_back(id, builder.arrayOf(id).reshaped(shape));
        }
    }
    // The result takes the layout of its parts if they agree, so that transposes around it cancel.
    const auto leader = std::ranges::max_element(parts, {}, [&](const auto& part) {
        return std::pair(builder.constantOf(part.second) == nullptr, part.second.shape[axis]);
    });
    const std::vector<int> order = memoryOrderOf(leader->second);
    const bool isShared = std::ranges::all_of(parts, [&](const auto& part) {
        return builder.constantOf(part.second) || part.second.shape[axis] == 1 || memoryOrderOf(part.second) == order;
    });
    const Array whole = builder.produce(context.op.outputs[0], isShared ? order : std::vector<int>());
    int first = 0;
    for (const auto& [id, part] : parts) {
        builder.move(part, sliced(whole, axis, {first, part.shape[axis]})).map = rescalingOfPart(context, id);
        first += part.shape[axis];
    }
}

void lowerTile(TensorBuilder& builder, const OperatorContext& context)
{
    const Array input = builder.separable(builder.arrayOf(context.op.input(0)));
    const std::vector<int> repeats = context.integers(1);
    std::vector<Axes> dimensions = *dimensionsOf(input);
    for (std::size_t i = 0; i < dimensions.size(); ++i) {
        dimensions[i].insert(dimensions[i].begin(), {repeats[i], 0});
    }
    builder.define(context.op.outputs[0], withDimensions(input, dimensions));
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
         .forms =
             {{"Each producer writes into its part. A part is copied if it is an input, a constant or a CPU operator's "
               "result, or if holding the whole for it would take more SRAM.",
               {noActivation},
               lowerJoin}}},
        {.codes = {OpCode::Tile}, .forms = {{repeats, {constantInputs("The repeats", {1})}, lowerTile}}},
        {.codes = {OpCode::BroadcastTo}, .forms = {{repeats, {constantInputs("The shape", {1})}, lowerBroadcast}}},
        {.codes = {OpCode::Fill}, .forms = {{repeats, {constantInputs("The shape", {0})}, lowerBroadcast}}},
    };
}

} // namespace weir::lower::tflite
