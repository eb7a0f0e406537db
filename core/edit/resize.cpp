#include "edit/resize.h"

#include "base/require.h"
#include "edit/resized_operator.h"
#include "edit/wiring.h"
#include "model/calls.h"
#include "model/validate.h"
#include "reference/resolve_shapes.h"

#include <algorithm>

namespace weir::edit {
namespace {

void requireValid(const Result<>& valid)
{
    if (!valid) {
        refuse("{}", valid.error().message);
    }
}

/// A file that leaves the size open says by itself how its shapes follow.
void resolveOpenSizes(Model& model)
{
    for (Tensor& tensor : model.tensors) {
        tensor.whyShapeIsUnknown.clear();
    }
    reference::resolveShapes(model);
}

void followSizes(Model& model, const Model& before)
{
    std::set<TensorId> fromSizes;
    for (const OperatorId id : liveOperatorsOf(model)) {
        const Operator& op = model.operators[id];
        const auto readsSizes = [&] {
            return std::ranges::any_of(op.inputs, [&](TensorId input) { return fromSizes.contains(input); });
        };
        const bool hasNewShape = std::ranges::any_of(op.inputs, [&](TensorId input) {
            return exists(input) && model.tensors[input].shape != before.tensors[input].shape;
        });
        if (!hasNewShape && !readsSizes()) {
            continue;
        }
        if (const Result<> done = attempt([&] { resizeOperator(model, before, id); }); !done) {
            refuse("{} fixes the size: {}", describe(model, id), done.error().message);
        }
        if (op.code == OpCode::Shape || readsSizes()) {
            fromSizes.insert(op.outputs.begin(), op.outputs.end());
        }
    }
}

} // namespace

void resizeModel(Model& model, const ImageInputs& images, ImageSize size)
{
    for (const OperatorId id : liveOperatorsOf(model)) {
        require(calleesOf(model.operators[id]).empty(), "{} fixes the size: it runs another subgraph",
                describe(model, id));
    }
    const Model before = model;
    bool isOpen = false;
    for (const auto& [id, heightAxis] : images.heightAxisOf) {
        Tensor& input = model.tensors[id];
        Shape shape = input.shape;
        shape[heightAxis] = size.height;
        shape[heightAxis + 1] = size.width;
        isOpen = isOpen || !input.hasKnownShape();
        if (input.hasKnownShape()) {
            setShape(input, std::move(shape));
        } else {
            input.shape = std::move(shape);
        }
        requireValid(checkShape(input));
    }
    if (isOpen) {
        resolveOpenSizes(model);
    } else {
        followSizes(model, before);
    }
    requireValid(validateOperators(model));
}

} // namespace weir::edit
