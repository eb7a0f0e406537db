#include "edit/image_input.h"

#include "edit/wiring.h"

#include <algorithm>

namespace weir::edit {
namespace {

constexpr std::size_t imageRank = 4;

/// Layers take the channels last, so an input that has them first is rearranged on its way to the first layer.
bool hasChannelsFirst(const Model& model, TensorId input)
{
    std::set<TensorId> alike = {input};
    for (const OperatorId id : liveOperatorsOf(model)) {
        const Operator& op = model.operators[id];
        if (!(alike.contains(op.input(0)) || alike.contains(op.input(1))) || op.outputs.empty()) {
            continue;
        }
        const Tensor& result = model.tensors[op.outputs[0]];
        if (op.code == OpCode::Transpose && exists(op.input(1))) {
            const Tensor& order = model.tensors[op.inputs[1]];
            return order.isConstant() && isInteger(order.type) && !order.isOpaque && order.shape == Shape{imageRank} &&
                   integersOf(order).back() == 1;
        }
        if (op.code == OpCode::Reshape && alike.contains(op.input(0))) {
            const Shape& shape = model.tensors[op.inputs[0]].shape;
            return result.shape != shape && result.shape == Shape{shape[0], shape[2], shape[3], shape[1]};
        }
        if (op.code == OpCode::Conv2D || op.code == OpCode::DepthwiseConv2D || op.code == OpCode::AveragePool2D ||
            op.code == OpCode::MaxPool2D) {
            return false;
        }
        std::ranges::copy_if(op.outputs, std::inserter(alike, alike.end()),
                             [&](TensorId output) { return model.tensors[output].shape.size() == imageRank; });
    }
    return false;
}

} // namespace

Result<ImageInputs> imageInputsOf(const Model& model)
{
    ImageInputs images;
    for (const TensorId id : model.inputs) {
        const Tensor& input = model.tensors[id];
        if (input.shape.size() != imageRank) {
            continue;
        }
        const int axis = hasChannelsFirst(model, id) ? 2 : 1;
        const ImageSize size = {input.shape[axis], input.shape[axis + 1]};
        if (size == ImageSize{1, 1} && input.hasKnownShape()) {
            continue;
        }
        if (!images.heightAxisOf.empty() && size != images.size) {
            return fail("the model has inputs of {}x{} and of {}x{}, so it is not clear which is meant",
                        images.size.height, images.size.width, size.height, size.width);
        }
        images.size = size;
        images.heightAxisOf[id] = axis;
    }
    if (images.heightAxisOf.empty()) {
        return fail("no input is an image, which has four axes: batch, height, width and channels");
    }
    return images;
}

} // namespace weir::edit
