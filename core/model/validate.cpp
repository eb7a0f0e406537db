#include "model/validate.h"

#include "base/text.h"
#include "model/calls.h"
#include "model/dataflow.h"
#include "model/limits.h"
#include "model/shapes.h"

#include <algorithm>
#include <cmath>

namespace weir {
namespace {

Result<> checkData(const Tensor& tensor)
{
    const bool hasPlainData = tensor.isConstant() && !tensor.isOpaque && bitsOf(tensor.type) > 0;
    if (hasPlainData && std::ssize(*tensor.data) != tensor.bytes()) {
        return fail("its buffer has {} bytes, but {} of {} needs {}", formatCount(std::ssize(*tensor.data)),
                    formatShape(tensor.shape), nameOf(tensor.type), formatCount(tensor.bytes()));
    }
    return {};
}

Result<> checkQuantisation(const Tensor& tensor)
{
    const Quantisation& quantisation = tensor.quantisation;
    const auto count = std::ssize(quantisation.scales);
    if (count != std::ssize(quantisation.zeroPoints)) {
        return fail("it has {} scales but {} zero points", count, quantisation.zeroPoints.size());
    }
    const int axis = quantisation.axis;
    if (count > 1 && (axis < 0 || axis >= std::ssize(tensor.shape) || tensor.shape[axis] != count)) {
        return fail("it has {} scales along axis {}, but its shape is {}", count, axis, formatShape(tensor.shape));
    }
    if (!isInteger(tensor.type) || tensor.type == DataType::Bool) {
        return {};
    }
    // A bias's scale is the product of two others, may round to 0, and is never used.
    const bool mayBeZero = bitsOf(tensor.type) >= 32;
    for (const float scale : quantisation.scales) {
        if (!std::isfinite(scale) || scale < 0 || (scale == 0 && !mayBeZero)) {
            return fail("its scale is {}, but must be positive and finite. Quantise the model again", scale);
        }
    }
    const ValueRange range = rangeOf(mayBeZero ? DataType::Int32 : tensor.type);
    for (const std::int64_t zeroPoint : quantisation.zeroPoints) {
        if (range.clamp(zeroPoint) != zeroPoint) {
            return fail("its zero point, {}, is outside the range of {}", zeroPoint, nameOf(tensor.type));
        }
    }
    return {};
}

Result<> checkIndices(const Subgraph& graph, const std::vector<TensorId>& ids, std::string_view role, bool mayOmit)
{
    for (std::size_t position = 0; position < ids.size(); ++position) {
        const int index = indexOf(ids[position]);
        if (!graph.tensors.contains(ids[position]) && (exists(ids[position]) || !mayOmit)) {
            return fail("{} {} is tensor {}, but there are {} tensors", role, position,
                        index < 0 ? index : index - graph.tensors.first, graph.tensors.count);
        }
    }
    return {};
}

Result<> checkTensorsAndIndices(const Model& model, const Subgraph& graph)
{
    for (const TensorId id : graph.tensors) {
        if (const auto valid = checkTensor(model.tensors[id]); !valid) {
            return fail("{}: {}", describe(model, id), valid.error().message);
        }
    }
    for (const OperatorId id : graph.operators) {
        const Operator& op = model.operators[id];
        const auto valid = checkIndices(graph, op.inputs, "input", true)
                               .and_then([&] { return checkIndices(graph, op.outputs, "output", false); })
                               .and_then([&] { return checkIndices(graph, op.intermediates, "intermediate", true); });
        if (!valid) {
            return fail("{}: {}", describe(model, id), valid.error().message);
        }
    }
    return checkIndices(graph, graph.inputs, "the graph's input", false).and_then([&] {
        return checkIndices(graph, graph.outputs, "the graph's output", false);
    });
}

Result<> checkTotalSize(const Model& model)
{
    Bytes total = 0;
    for (const Tensor& tensor : model.tensors) {
        total += tensor.bytes();
    }
    if (total > limits::allTensorBytes) {
        return fail("its tensors take {} in all, and Weir's limit is {}", formatBytes(total),
                    formatBytes(limits::allTensorBytes));
    }
    return {};
}

} // namespace

Result<> checkShape(const Tensor& tensor)
{
    if (std::ssize(tensor.shape) > limits::rank) {
        return fail("it has {} axes, and Weir's limit is {}", tensor.shape.size(), limits::rank);
    }
    std::int64_t elements = 1;
    for (const int size : tensor.shape) {
        if (size < 0) {
            return fail("its shape, {}, has a negative size. Convert the model with fixed sizes",
                        formatShape(tensor.shape));
        }
        elements *= std::max(size, 1);
        if (elements > limits::tensorElements || elements * bitsOf(tensor.type) / 8 > limits::tensorBytes) {
            return fail("its shape, {}, is beyond Weir's limit of {} elements and {}", formatShape(tensor.shape),
                        formatCount(limits::tensorElements), formatBytes(limits::tensorBytes));
        }
    }
    return {};
}

Result<> checkTensor(const Tensor& tensor)
{
    return checkShape(tensor).and_then([&] { return checkData(tensor); }).and_then([&] {
        return checkQuantisation(tensor);
    });
}

Result<> validateWiring(const Model& model)
{
    for (int index = 0; index < model.subgraphCount(); ++index) {
        if (const auto valid = checkTensorsAndIndices(model, model.subgraph(index)); !valid) {
            return index == 0 ? valid : fail("subgraph {}: {}", index, valid.error().message);
        }
    }
    return checkDataflow(model).and_then([&] { return checkCalls(model); });
}

Result<> validateOperators(const Model& model)
{
    // The operators of a TOSA model are checked before they are grouped into layers, and ExecuTorch's are never run.
    if (auto valid = checkTotalSize(model); !valid || model.dialect != Dialect::Tflite) {
        return valid;
    }
    for (const OperatorId id : model.operators.ids()) {
        const Operands operands(model, model.operators[id]);
        const bool isExempt = model.operators[id].isDropped || operands.hasOpaqueTensor();
        if (const auto valid = isExempt ? Result<>() : checkOperands(operands); !valid) {
            return fail("{}: {}", describe(model, id), valid.error().message);
        }
    }
    return {};
}

Result<> validate(const Model& model)
{
    return validateWiring(model).and_then([&] { return validateOperators(model); });
}

std::string describe(const Model& graph, TensorId id)
{
    const std::string& name = graph.tensors[id].name;
    return name.empty() ? fmt::format("tensor {}", indexOf(id))
                        : fmt::format("tensor {} ({})", indexOf(id), inQuotes(name));
}

std::string describe(const Model& graph, OperatorId id)
{
    const Operator& op = graph.operators[id];
    return fmt::format("operator {} ({})", indexOf(id),
                       op.code == OpCode::Custom ? inQuotes(op.customCode) : op.typeName());
}

} // namespace weir
