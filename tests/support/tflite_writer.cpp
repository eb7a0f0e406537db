#include "support/tflite_writer.h"

#include "formats/tflite/file_builder.h"
#include "formats/tflite/options.h"

#include <algorithm>

namespace weir::tflite {
namespace {

using Tag = wire::BuiltinOptions;

struct WrittenOptions {
    wire::BuiltinOptions tag = wire::BuiltinOptions::NONE;
    flatbuffers::Offset<void> table;
};

/// A placeholder if there is none, since a test may be writing a damaged model.
const Tensor& firstOf(const Model& graph, const std::vector<TensorId>& ids)
{
    static const Tensor missing;
    return !ids.empty() && graph.tensors.has(ids.front()) ? graph.tensors[ids.front()] : missing;
}

std::optional<int> derivedField(std::string_view field, const Model& graph, const Operator& op)
{
    if (field == "num_splits" || field == "num") {
        return static_cast<int>(op.outputs.size());
    }
    if (field == "values_count") {
        return static_cast<int>(op.inputs.size());
    }
    if (field == "output_type" || field == "out_type") {
        return static_cast<int>(firstOf(graph, op.outputs).type);
    }
    if (field == "depth_multiplier") {
        const auto depthOf = [](const Tensor& tensor) {
            return tensor.shape.empty() ? 1 : std::max(tensor.shape.back(), 1);
        };
        return depthOf(firstOf(graph, op.outputs)) / depthOf(firstOf(graph, op.inputs));
    }
    return std::nullopt;
}

void writeField(flatbuffers::FlatBufferBuilder& out, const reflection::Field& field, double value)
{
    switch (field.type()->base_type()) {
    case reflection::Float: out.AddElement<float>(field.offset(), static_cast<float>(value)); break;
    case reflection::Int: out.AddElement<std::int32_t>(field.offset(), static_cast<std::int32_t>(value)); break;
    default: out.AddElement<std::int8_t>(field.offset(), static_cast<std::int8_t>(value));
    }
}

/// The axes of size 1 whose removal turns `input` into `output`.
std::vector<int> squeezedAxes(const Shape& input, const Shape& output)
{
    std::vector<int> axes;
    for (std::size_t axis = 0; axis < input.size(); ++axis) {
        const std::size_t kept = axis - axes.size();
        if (kept >= output.size() || output[kept] != input[axis]) {
            axes.push_back(static_cast<int>(axis));
        }
    }
    return axes;
}

/// Fields that only repeat what the tensors say, such as `depth_multiplier`, are filled in from those.
WrittenOptions writeOptions(flatbuffers::FlatBufferBuilder& out, const Model& graph, const Operator& op)
{
    const Tag tag = optionsTagOf(op.code);
    if (tag == Tag::NONE) {
        return {};
    }
    if (tag == Tag::VarHandleOptions) {
        return {tag, wire::CreateVarHandleOptionsDirect(out, "", op.options.variableName.c_str()).Union()};
    }
    if (tag == Tag::SqueezeOptions) {
        const auto axes = squeezedAxes(firstOf(graph, op.inputs).shape, firstOf(graph, op.outputs).shape);
        return {tag, wire::CreateSqueezeOptionsDirect(out, &axes).Union()};
    }
    const flatbuffers::uoffset_t start = out.StartTable();
    for (const reflection::Field* field : *layoutOf("BuiltinOptions", static_cast<int>(tag))->fields()) {
        const std::string_view name = textOf(field->name());
        if (const OptionMember* found = optionMemberOf(name)) {
            std::visit([&](auto member) { writeField(out, *field, static_cast<double>(op.options.*member)); }, *found);
        } else if (const auto value = derivedField(name, graph, op)) {
            writeField(out, *field, *value);
        }
    }
    return {tag, out.EndTable(start)};
}

int indexWithin(const Subgraph& graph, TensorId id)
{
    return indexOf(id) < 0 ? indexOf(id) : indexOf(id) - graph.tensors.first;
}

IndexList listOf(FileBuilder& file, const Subgraph& graph, const std::vector<TensorId>& ids)
{
    std::vector<std::int32_t> indices(ids.size());
    std::ranges::transform(ids, indices.begin(), [&](TensorId id) { return indexWithin(graph, id); });
    return file.list(indices);
}

Offset<wire::Tensor> writeTensor(FileBuilder& file, const Tensor& tensor)
{
    const Quantisation& quantisation = tensor.quantisation;
    const auto parameters = quantisation.empty()
                                ? 0
                                : wire::CreateQuantizationParametersDirect(
                                      file.out(), nullptr, nullptr, &quantisation.scales, &quantisation.zeroPoints,
                                      wire::QuantizationDetails::NONE, 0, quantisation.axis);
    const std::uint32_t buffer = tensor.isConstant() ? file.addBuffer(*tensor.data) : 0;
    const IndexList shape = file.list(tensor.shape);
    const bool hasRank = tensor.shapeSignature != Shape();
    const IndexList signature = tensor.shapeSignature && hasRank ? file.list(*tensor.shapeSignature) : 0;
    return wire::CreateTensor(file.out(), shape, static_cast<wire::TensorType>(tensor.type), buffer,
                              file.text(tensor.name), parameters, tensor.isVariable, 0, signature, hasRank);
}

Offset<wire::Operator> writeOperator(FileBuilder& file, const Model& model, const Subgraph& graph, const Operator& op)
{
    const std::uint32_t code = file.addCode(op.code, op.customCode, 1);
    const IndexList inputs = listOf(file, graph, op.inputs);
    const IndexList outputs = listOf(file, graph, op.outputs);
    const IndexList intermediates = op.intermediates.empty() ? 0 : listOf(file, graph, op.intermediates);
    const WrittenOptions options = writeOptions(file.out(), model, op);
    return wire::CreateOperator(file.out(), code, inputs, outputs, options.tag, options.table, 0,
                                wire::CustomOptionsFormat::FLEXBUFFERS, 0, intermediates);
}

Offset<wire::SubGraph> writeSubgraph(FileBuilder& file, const Model& model, const Subgraph& graph)
{
    std::vector<Offset<wire::Tensor>> tensors;
    for (const TensorId id : graph.tensors) {
        tensors.push_back(writeTensor(file, model.tensors[id]));
    }
    std::vector<Offset<wire::Operator>> operators;
    for (const OperatorId id : graph.operators) {
        operators.push_back(writeOperator(file, model, graph, model.operators[id]));
    }
    const auto tensorList = file.out().CreateVector(tensors);
    const IndexList inputs = listOf(file, graph, graph.inputs);
    const IndexList outputs = listOf(file, graph, graph.outputs);
    return wire::CreateSubGraph(file.out(), tensorList, inputs, outputs, file.out().CreateVector(operators));
}

std::vector<Offset<wire::TensorMap>> writeSignatureNames(FileBuilder& file, const Model& model, const Subgraph& graph,
                                                         const std::vector<TensorId>& ids)
{
    std::vector<Offset<wire::TensorMap>> names;
    for (const TensorId id : ids) {
        if (model.tensors.has(id) && !model.tensors[id].signatureName.empty()) {
            const auto name = file.text(model.tensors[id].signatureName);
            names.push_back(wire::CreateTensorMap(file.out(), name, indexWithin(graph, id)));
        }
    }
    return names;
}

} // namespace

Blob writeModel(const Model& model)
{
    FileBuilder file;
    std::vector<Offset<wire::SubGraph>> subgraphs;
    std::vector<Offset<wire::SignatureDef>> signatures;
    for (int index = 0; index < model.subgraphCount(); ++index) {
        const Subgraph graph = model.subgraph(index);
        subgraphs.push_back(writeSubgraph(file, model, graph));
        const auto inputs = writeSignatureNames(file, model, graph, graph.inputs);
        const auto outputs = writeSignatureNames(file, model, graph, graph.outputs);
        if (!graph.signatureKey.empty() || (index == 0 && inputs.size() + outputs.size() > 0)) {
            const char* key = graph.signatureKey.empty() ? "serving_default" : graph.signatureKey.c_str();
            signatures.push_back(wire::CreateSignatureDefDirect(file.out(), &inputs, &outputs, key, nullptr, index));
        }
    }
    return file.finish(subgraphs, signatures, "Built by Weir");
}

} // namespace weir::tflite
