#include "formats/tflite/package.h"
#include "formats/tflite/runtime_data.h"
#include "formats/tflite/wire.h"
#include "model/validate.h"

#include <algorithm>

namespace weir::tflite {
namespace {

using namespace formats;

Result<std::map<TensorId, Bytes>> readPlan(const Model& compiled)
{
    const wire::Metadata* entry = hasTfliteFile(compiled) ? findMetadata(rootOf(*compiled.file), planName) : nullptr;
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

Result<> addNpuStep(const Model& compiled, const Operator& op, Package& package)
{
    if (op.inputs.size() < FirstActivationInput || !std::all_of(op.inputs.begin(), op.inputs.end(), exists<TensorId>)) {
        return fail("it lacks one of its inputs: command stream, constants, scratch and fast scratch");
    }
    const Tensor& payload = compiled.tensors[op.inputs[PayloadInput]];
    const Tensor& constants = compiled.tensors[op.inputs[ConstantsInput]];
    if (!payload.isConstant() || !constants.isConstant()) {
        return fail("its {} has no data", payload.isConstant() ? "tensor of constants" : "command stream");
    }
    package.steps.push_back({.payload = payload.data,
                             .inputs = {op.inputs.begin() + FirstActivationInput, op.inputs.end()},
                             .outputs = op.outputs,
                             .constants = constants.data,
                             .arenaBytes = compiled.tensors[op.inputs[ScratchInput]].bytes()});
    package.arenaBytes = std::max(package.arenaBytes, package.steps.back().arenaBytes);
    if (op.inputs[FastScratchInput] != op.inputs[ScratchInput]) {
        package.fastBytes = std::max(package.fastBytes, compiled.tensors[op.inputs[FastScratchInput]].bytes());
    }
    return {};
}

} // namespace

Result<Package> readPackage(const Model& compiled)
{
    Package package;
    bool usesNpu = false;
    for (const OperatorId id : compiled.operators.ids()) {
        const Operator& op = compiled.operators[id];
        if (!isNpuOperator(op)) {
            package.steps.push_back({.cpuOperator = id});
        } else if (const auto added = addNpuStep(compiled, op, package); !added) {
            return fail("{}: {}", describe(compiled, id), added.error().message);
        }
        package.steps.back().subgraph = compiled.subgraphOf(id);
        usesNpu = usesNpu || isNpuOperator(op);
    }
    auto offsets = readPlan(compiled);
    if (!offsets && usesNpu) {
        return fail(offsets.error());
    }
    package.offsets = std::move(offsets).value_or(std::map<TensorId, Bytes>());
    for (const Operator& op : compiled.operators) {
        if (isNpuOperator(op)) {
            package.offsets.erase(op.inputs[ScratchInput]);
            package.offsets.erase(op.inputs[FastScratchInput]);
        }
    }
    return package;
}

} // namespace weir::tflite
