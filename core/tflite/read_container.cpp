#include "model/validate.h"
#include "tflite/container.h"
#include "tflite/runtime_data.h"
#include "tflite/wire.h"

#include <algorithm>

namespace weir::tflite {
namespace {

Result<std::map<TensorId, Bytes>> readPlan(const Model& compiled)
{
    const wire::Metadata* entry = compiled.file ? findMetadata(rootOf(*compiled.file), planName) : nullptr;
    if (!entry) {
        return fail(
            "the file has no memory plan ({}), so a runtime would not put activations where the NPU looks for them",
            planName);
    }
    const std::vector<Bytes> plan = storedPlanOf(compiled);
    if (plan.empty()) {
        return fail("the memory plan does not have an entry for each of the file's tensors");
    }
    std::map<TensorId, Bytes> offsets;
    for (const TensorId id : compiled.tensors.ids()) {
        const Bytes offset = plan[indexOf(id)];
        if (offset < -1) {
            return fail("the memory plan gives {} the offset {}", describe(compiled, id), offset);
        }
        if (offset >= 0 && !compiled.tensors[id].isConstant()) {
            offsets[id] = offset;
        }
    }
    return offsets;
}

Result<> addNpuStep(const Model& compiled, const Operator& op, Container& container)
{
    if (op.inputs.size() < FirstActivationInput || !std::all_of(op.inputs.begin(), op.inputs.end(), exists<TensorId>)) {
        return fail("it lacks one of its inputs: command stream, constants, scratch and fast scratch");
    }
    const Tensor& payload = compiled.tensors[op.inputs[PayloadInput]];
    const Tensor& constants = compiled.tensors[op.inputs[ConstantsInput]];
    if (!payload.isConstant() || !constants.isConstant()) {
        return fail("its {} has no data", payload.isConstant() ? "tensor of constants" : "command stream");
    }
    container.steps.push_back({.payload = *payload.data,
                               .inputs = {op.inputs.begin() + FirstActivationInput, op.inputs.end()},
                               .outputs = op.outputs,
                               .constants = constants.data});
    container.arenaBytes = std::max(container.arenaBytes, compiled.tensors[op.inputs[ScratchInput]].bytes());
    if (op.inputs[FastScratchInput] != op.inputs[ScratchInput]) {
        container.fastBytes = std::max(container.fastBytes, compiled.tensors[op.inputs[FastScratchInput]].bytes());
    }
    return {};
}

} // namespace

Result<Container> readContainer(const Model& compiled)
{
    Container container;
    bool usesNpu = false;
    for (const OperatorId id : compiled.operators.ids()) {
        const Operator& op = compiled.operators[id];
        if (!isNpuOperator(op)) {
            container.steps.push_back({.cpuOperator = id});
        } else if (const auto added = addNpuStep(compiled, op, container); !added) {
            return fail("{}: {}", describe(compiled, id), added.error().message);
        }
        container.steps.back().subgraph = compiled.subgraphOf(id);
        usesNpu = usesNpu || isNpuOperator(op);
    }
    auto offsets = readPlan(compiled);
    if (!offsets && usesNpu) {
        return fail(offsets.error());
    }
    container.offsets = std::move(offsets).value_or(std::map<TensorId, Bytes>());
    for (const Operator& op : compiled.operators) {
        if (isNpuOperator(op)) {
            container.offsets.erase(op.inputs[ScratchInput]);
            container.offsets.erase(op.inputs[FastScratchInput]);
        }
    }
    return container;
}

} // namespace weir::tflite
