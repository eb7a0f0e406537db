#include "tflite/writer.h"

#include "tflite/file_builder.h"
#include "tflite/options.h"

#include <algorithm>

namespace weir::tflite {
namespace {

IndexList listOf(FileBuilder& file, const std::vector<TensorId>& ids)
{
    std::vector<std::int32_t> indices(ids.size());
    std::transform(ids.begin(), ids.end(), indices.begin(), indexOf<TensorId>);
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
    return wire::CreateTensor(file.out(), shape, static_cast<wire::TensorType>(tensor.type), buffer,
                              file.text(tensor.name), parameters, tensor.isVariable, 0, 0, true);
}

Offset<wire::Operator> writeOperator(FileBuilder& file, const Subgraph& graph, const Operator& op)
{
    const std::uint32_t code = file.addCode(op.code, op.customCode, 1);
    const IndexList inputs = listOf(file, op.inputs);
    const IndexList outputs = listOf(file, op.outputs);
    const IndexList intermediates = op.intermediates.empty() ? 0 : listOf(file, op.intermediates);
    const WrittenOptions options = writeOptions(file.out(), graph, op);
    return wire::CreateOperator(file.out(), code, inputs, outputs, options.tag, options.table, 0,
                                wire::CustomOptionsFormat::FLEXBUFFERS, 0, intermediates);
}

Offset<wire::SubGraph> writeSubgraph(FileBuilder& file, const Subgraph& graph)
{
    std::vector<Offset<wire::Tensor>> tensors;
    tensors.reserve(graph.tensors.size());
    for (const Tensor& tensor : graph.tensors) {
        tensors.push_back(writeTensor(file, tensor));
    }
    std::vector<Offset<wire::Operator>> operators;
    operators.reserve(graph.operators.size());
    for (const Operator& op : graph.operators) {
        operators.push_back(writeOperator(file, graph, op));
    }
    const auto tensorList = file.out().CreateVector(tensors);
    const IndexList inputs = listOf(file, graph.inputs);
    const IndexList outputs = listOf(file, graph.outputs);
    return wire::CreateSubGraph(file.out(), tensorList, inputs, outputs, file.out().CreateVector(operators));
}

std::vector<Offset<wire::TensorMap>> writeSignatureNames(FileBuilder& file, const Model& model,
                                                         const std::vector<TensorId>& ids)
{
    std::vector<Offset<wire::TensorMap>> names;
    for (const TensorId id : ids) {
        if (model.tensors.has(id) && !model.tensors[id].signatureName.empty()) {
            names.push_back(wire::CreateTensorMap(file.out(), file.text(model.tensors[id].signatureName), indexOf(id)));
        }
    }
    return names;
}

} // namespace

Blob writeModel(const Model& model)
{
    FileBuilder file;
    std::vector<Offset<wire::SubGraph>> subgraphs = {writeSubgraph(file, model)};
    for (const Subgraph& callee : model.callees) {
        subgraphs.push_back(writeSubgraph(file, callee));
    }
    std::vector<Offset<wire::SignatureDef>> signatures;
    const auto inputs = writeSignatureNames(file, model, model.inputs);
    const auto outputs = writeSignatureNames(file, model, model.outputs);
    if (!inputs.empty() || !outputs.empty()) {
        signatures.push_back(wire::CreateSignatureDefDirect(file.out(), &inputs, &outputs, "serving_default"));
    }
    return file.finish(subgraphs, signatures, "Built by Weir");
}

} // namespace weir::tflite
