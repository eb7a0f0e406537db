#include "formats/tflite/writer.h"

#include "formats/tflite/file_builder.h"
#include "formats/tflite/options.h"

#include <algorithm>

namespace weir::tflite {
namespace {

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
