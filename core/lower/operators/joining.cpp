#include "lower/conditions.h"
#include "lower/operators/families.h"
#include "lower/tables.h"

#include <algorithm>

namespace weir::lower {
namespace {

/// The reference rescales the parts of a uint8 concatenation. Other types move as they are.
std::shared_ptr<const ByteMap> rescalingOfPart(const Site& site, TensorId part)
{
    const Tensor& tensor = site.graph.tensors[part];
    if (site.op.code != OpCode::Concatenation || tensor.type != DataType::UInt8 ||
        tensor.quantisation == site.output().quantisation) {
        return nullptr;
    }
    Model graph;
    const TensorId from = graph.tensors.add({.type = tensor.type, .quantisation = tensor.quantisation});
    const TensorId to = graph.tensors.add({.type = tensor.type, .quantisation = site.output().quantisation});
    return tabulate(graph, {{OpCode::Concatenation, {from}, {to}}}, from);
}

void lowerJoin(Builder& builder, const Site& site)
{
    const int axis = Operands::resolveAxis(site.op.options.axis, site.output().shape.size());
    std::vector<std::pair<TensorId, Array>> parts;
    for (const TensorId id : site.op.inputs) {
        if (site.graph.tensors[id].elements() > 0) {
            Shape shape = site.output().shape;
            shape[axis] = site.op.code == OpCode::Pack ? 1 : site.graph.tensors[id].shape[axis];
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
    const Array whole = builder.produce(site.op.outputs[0], isShared ? order : std::vector<int>());
    int first = 0;
    for (const auto& [id, part] : parts) {
        builder.move(part, sliced(whole, axis, {first, part.shape[axis]})).map = rescalingOfPart(site, id);
        first += part.shape[axis];
    }
}

void lowerTile(Builder& builder, const Site& site)
{
    const Array input = builder.separable(builder.arrayOf(site.op.input(0)));
    const std::vector<int> repeats = site.integers(1);
    std::vector<Axes> dimensions = *dimensionsOf(input);
    for (std::size_t i = 0; i < dimensions.size(); ++i) {
        dimensions[i].insert(dimensions[i].begin(), {repeats[i], 0});
    }
    builder.define(site.op.outputs[0], withDimensions(input, dimensions));
}

void lowerBroadcast(Builder& builder, const Site& site)
{
    const Array input = builder.arrayOf(site.op.input(site.op.code == OpCode::Fill ? 1 : 0));
    const Array source = input.elements() == 1 ? input.reshaped({}) : builder.separable(input);
    builder.define(site.op.outputs[0], broadcast(source, site.output().shape));
}

} // namespace

std::vector<Rule> joiningRules()
{
    const Condition noActivation{
        "It must have no fused activation.", "Make the activation an operator of its own.",
        [](const Site& site) { return findingIf(site.op.options.activation != FusedActivation::None, "It has one."); }};
    const std::string repeats = "A view that elementwise readers broadcast, and copies for other readers.";
    return {
        {{OpCode::Concatenation, OpCode::Pack},
         "Each producer writes into its part. A part is copied if it is an input, a constant or a CPU operator's "
         "result, or if holding the whole for it would take more SRAM.",
         {noActivation},
         lowerJoin},
        {{OpCode::Tile}, repeats, {constantInputs("The repeats", {1})}, lowerTile},
        {{OpCode::BroadcastTo}, repeats, {constantInputs("The shape", {1})}, lowerBroadcast},
        {{OpCode::Fill}, repeats, {constantInputs("The shape", {0})}, lowerBroadcast},
    };
}

} // namespace weir::lower
