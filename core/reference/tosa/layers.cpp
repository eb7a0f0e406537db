#include "reference/tosa/layers.h"

#include "base/require.h"
#include "model/limits.h"
#include "model/work.h"
#include "reference/tosa/kernels.h"

#include <algorithm>
#include <map>
#include <set>

namespace weir::reference::tosa {
namespace {

Values resultOf(const Call& call)
{
    const Op op = call.node.op;
    if (weir::tosa::isPointwise(op)) {
        return runPointwise(call);
    }
    if (weir::tosa::isConvolution(op)) {
        return runConvolution(call);
    }
    switch (op) {
    case Op::MatMul: return runMatMul(call);
    case Op::AvgPool2D:
    case Op::MaxPool2D: return runPool(call);
    case Op::Resize: return runResize(call);
    case Op::ArgMax:
    case Op::ReduceAll:
    case Op::ReduceAny:
    case Op::ReduceMax:
    case Op::ReduceMin:
    case Op::ReduceSum: return runReduction(call);
    default: return runMovement(call);
    }
}

void requireRunnable(const Model& model, const Node& node)
{
    require(weir::tosa::isIntegerNode(model, node), "Weir has kernels only for TOSA's integer profile");
    const auto isModest = [&](TensorId id) { return model.tensors[id].elements() <= limits::kernelElements; };
    require(std::ranges::all_of(node.inputs, isModest) && isModest(node.output()) &&
                weir::tosa::stepsOf(model, node) <= limits::kernelSteps,
            "it is too large for Weir's reference kernels");
}

} // namespace

void requirePredictable(const char* brokenRule, Op op)
{
    if (brokenRule != nullptr) {
        refuse("on these values, TOSA leaves the result of {} unpredictable, since {}", nameOf(op), brokenRule);
    }
}

Result<Blob> runLayer(const Model& model, const Operator& op, const std::vector<BlobView>& inputs)
{
    return attempt([&] {
        std::map<TensorId, Values> values;
        for (const Node& node : op.tosaLayer->nodes) {
            requireRunnable(model, node);
            Call call{model, node};
            for (const TensorId id : node.inputs) {
                const Tensor& tensor = model.tensors[id];
                if (!values.contains(id)) {
                    const BlobView bytes = tensor.isConstant()
                                               ? BlobView(*tensor.data)
                                               : inputs[std::ranges::find(op.inputs, id) - op.inputs.begin()];
                    values[id] = integersOf(bytes, tensor.type, tensor.elements());
                }
                call.inputs.push_back(&values[id]);
            }
            const Values& result = values[node.output()] = resultOf(call);
            const ValueRange range = weir::tosa::valuesOf(call.output().type);
            const auto fits = [range](std::int64_t value) { return range.clamp(value) == value; };
            requirePredictable(std::ranges::all_of(result, fits) ? nullptr : "a value overflows its type", node.op);
        }
        return bytesOf(values[op.outputs.front()], model.tensors[op.outputs.front()].type);
    });
}

void foldConstantLayers(Model& model)
{
    constexpr Bytes mostGrowth = 16384;
    // As workOf() counts it: about a second, and ten passes over the model's constants.
    double workLeft = 1e10 + 2000 * static_cast<double>(constantBytesOf(model));
    const std::set outputs(model.outputs.begin(), model.outputs.end());
    for (Operator& op : std::exchange(model.operators, {})) {
        std::vector<BlobView> inputs;
        std::int64_t elements = 0;
        for (const TensorId id : op.inputs) {
            if (const Tensor& tensor = model.tensors[id]; tensor.isConstant()) {
                inputs.emplace_back(*tensor.data);
                elements += tensor.elements();
            }
        }
        if (inputs.size() == op.inputs.size() && op.outputs.size() == 1 && !outputs.contains(op.outputs[0]) &&
            model.tensors[op.outputs[0]].elements() <= elements + mostGrowth && workOf(model, op) <= workLeft) {
            workLeft -= workOf(model, op);
            if (Result<Blob> result = runLayer(model, op, inputs)) {
                model.tensors[op.outputs[0]].data = share(std::move(*result));
                continue;
            }
        }
        model.operators.add(std::move(op));
    }
}

} // namespace weir::reference::tosa
