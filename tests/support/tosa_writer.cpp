#include "support/tosa_writer.h"

#include <tosa_generated.h>

#include <map>

namespace weir::test {
namespace {

namespace wire = tosa::wire;
using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;
using tosa::Op;

wire::DType storedType(DataType type)
{
    using enum wire::DType;
    static const std::map<DataType, wire::DType> types = {
        {DataType::Bool, BOOL},   {DataType::Int4, INT4}, {DataType::Int8, INT8},   {DataType::Int16, INT16},
        {DataType::Int32, INT32}, {tosa::int48, INT48},   {DataType::Float32, FP32}};
    return types.contains(type) ? types.at(type) : UNKNOWN;
}

Blob storedData(const Tensor& tensor)
{
    Blob bytes;
    for (std::size_t i = 0; tensor.isConstant() && i < tensor.data->size(); ++i) {
        if (tensor.type != tosa::int48 || i % 8 < 6) {
            bytes.push_back((*tensor.data)[i]);
        }
    }
    return bytes;
}

/// Null for an operator whose table holds nothing.
Offset<void> writeAttributes(FlatBufferBuilder& file, const tosa::Node& node, DataType type)
{
    const tosa::Attributes& all = node.attributes;
    if (node.op == Op::ArgMax || node.op == Op::Reverse || (node.op >= Op::ReduceAll && node.op <= Op::Concat)) {
        return wire::CreateAlongAxis(file, all.axis).Union();
    }
    switch (node.op) {
    case Op::AvgPool2D:
    case Op::MaxPool2D: return wire::CreatePoolDirect(file, &all.kernel, &all.stride, &all.pad).Union();
    case Op::Conv2D:
    case Op::Conv3D:
    case Op::DepthwiseConv2D: return wire::CreateConvolutionDirect(file, &all.pad, &all.stride, &all.dilation).Union();
    case Op::TransposeConv2D: return wire::CreateTransposedConvolutionDirect(file, &all.pad, &all.stride).Union();
    case Op::Clamp: {
        const Blob minimum = bytesOf(std::vector<std::int64_t>{all.minimum}, type);
        const Blob maximum = bytesOf(std::vector<std::int64_t>{all.maximum}, type);
        return wire::CreateClampDirect(file, &minimum, &maximum).Union();
    }
    case Op::ArithmeticRightShift: return wire::CreateShift(file, all.rounds).Union();
    case Op::Transpose: return wire::CreateTransposeDirect(file, &all.perms).Union();
    case Op::Resize:
        return wire::CreateResize(file, all.isBilinear ? wire::ResizeMode::BILINEAR : wire::ResizeMode::NEAREST)
            .Union();
    case Op::Rescale: {
        const auto mode = all.roundsTwice ? wire::RoundingMode::DOUBLE_ROUND : wire::RoundingMode::SINGLE_ROUND;
        return wire::CreateRescale(file, all.scale32, mode, all.perChannel, all.inputUnsigned, all.outputUnsigned)
            .Union();
    }
    default: return {};
    }
}

std::vector<Offset<flatbuffers::String>> writeNames(FlatBufferBuilder& file, const Model& model,
                                                    const std::vector<TensorId>& ids)
{
    std::vector<Offset<flatbuffers::String>> names;
    names.reserve(ids.size());
    for (const TensorId id : ids) {
        names.push_back(file.CreateString(model.tensors[id].name));
    }
    return names;
}

Offset<wire::Operator> writeNode(FlatBufferBuilder& file, const Model& model, const tosa::Node& node)
{
    const Offset<void> table =
        writeAttributes(file, node, node.outputs.empty() ? DataType::Int8 : model.tensors[node.output()].type);
    const auto inputs = writeNames(file, model, node.inputs);
    const auto outputs = writeNames(file, model, node.outputs);
    const wire::Attribute tag = table.IsNull() ? wire::Attribute::NONE : static_cast<wire::Attribute>(node.op);
    return wire::CreateOperatorDirect(file, static_cast<std::uint32_t>(node.op), tag, table, &inputs, &outputs);
}

} // namespace

Blob writeTosa(const TosaGraph& graph)
{
    const Model& model = graph.model;
    FlatBufferBuilder file;
    std::vector<Offset<wire::Tensor>> tensors;
    std::vector<Offset<wire::Shape>> shapes;
    std::vector<Offset<wire::Operator>> operators;
    for (const TensorId id : model.tensors.ids()) {
        const Tensor& tensor = model.tensors[id];
        const bool isShape = tensor.name.starts_with("shape");
        if (isShape) {
            shapes.push_back(wire::CreateShapeDirect(file, tensor.name.c_str(), tensor.elements(), tensor.data.get()));
        } else {
            const Blob data = storedData(tensor);
            tensors.push_back(
                wire::CreateTensorDirect(file, tensor.name.c_str(), &tensor.shape, storedType(tensor.type), &data));
        }
        if (tensor.isConstant()) {
            operators.push_back(writeNode(file, model, {isShape ? Op::ConstShape : Op::Const, {}, {id}}));
        }
    }
    for (const tosa::Node& node : graph.nodes) {
        operators.push_back(writeNode(file, model, node));
    }
    const auto inputs = writeNames(file, model, model.inputs);
    const auto outputs = writeNames(file, model, model.outputs);
    const std::vector blocks = {
        wire::CreateBlockDirect(file, "main", &operators, &tensors, &inputs, &outputs, &shapes)};
    const std::vector regions = {wire::CreateRegionDirect(file, "main", &blocks)};
    const auto version = wire::CreateVersion(file, graph.majorVersion, graph.minorVersion, 0, false);
    wire::FinishGraphBuffer(file, wire::CreateGraphDirect(file, version, &regions));
    return {file.GetBufferPointer(), file.GetBufferPointer() + file.GetSize()};
}

} // namespace weir::test
