#include "raw_model.h"

namespace weir::test {
namespace {

using Ints = std::vector<int>;

constexpr std::size_t trailerOffset = 4096;
const Blob rawConstant = {1, 2, 3, 4};
const Blob rawCustomOptions = {9, 8, 7};

std::vector<flatbuffers::Offset<tflite::wire::Tensor>> rawTensors(flatbuffers::FlatBufferBuilder& out,
                                                                  const RawStyle& style)
{
    using namespace tflite::wire;
    const std::vector<float> scales = {0.5F};
    const std::vector<float> minimum = {-3};
    const Ints shape = {1, 4};
    const Ints placeholder = {1, 1};
    const Ints dynamic = {1, -1};
    const auto quantisation = CreateQuantizationParametersDirect(out, &minimum, nullptr, &scales);
    const std::vector dimensions = {CreateDimensionMetadata(out, DimensionType::SPARSE_CSR, 0,
                                                            SparseIndexVector::Int32Vector,
                                                            CreateInt32VectorDirect(out, &shape).Union())};
    const auto sparsity = style.sparse ? CreateSparsityParametersDirect(out, &shape, nullptr, &dimensions) : 0;
    const auto type = TensorType::INT8;
    return {CreateTensorDirect(out, &shape, type, 0, "unused"),
            CreateTensorDirect(out, &shape, type, 0, "x", quantisation),
            CreateTensorDirect(out, &shape, type, 1, "factor", quantisation, false, sparsity, nullptr, false, nullptr,
                               style.externalBuffer ? 1 : 0),
            CreateTensorDirect(out, style.dynamicOutput ? &placeholder : &shape, type, 0, "product", quantisation,
                               false, 0, style.dynamicOutput ? &dynamic : nullptr),
            CreateTensorDirect(out, &shape, type, 0, "y", quantisation)};
}

std::vector<flatbuffers::Offset<tflite::wire::Operator>> rawOperators(flatbuffers::FlatBufferBuilder& out,
                                                                      const RawStyle& style)
{
    using namespace tflite::wire;
    MulOptionsBuilder builder(out);
    builder.add_fused_activation_function(ActivationFunctionType::RELU6);
    out.AddElement<int>(flatbuffers::FieldIndexToOffset(1), style.newerField ? 1 : 0, 0);
    const auto options = builder.Finish().Union();
    const auto tag = style.newerOptions ? static_cast<BuiltinOptions>(250) : BuiltinOptions::MulOptions;
    const Ints factors = {1, 2};
    const Ints product = {3};
    const Ints withOmitted = {3, -1};
    const Ints result = {4};
    return {CreateOperatorDirect(out, 0, &factors, &product, tag, options),
            CreateOperatorDirect(out, 1, &withOmitted, &result, BuiltinOptions::NONE, 0,
                                 style.dataOutside ? nullptr : &rawCustomOptions, CustomOptionsFormat::FLEXBUFFERS,
                                 nullptr, nullptr, style.dataOutside ? trailerOffset + 4 : 0,
                                 style.dataOutside ? 3 : 0)};
}

} // namespace

Blob rawModel(const RawStyle& style)
{
    using namespace tflite::wire;
    constexpr int mul = 18;
    constexpr int custom = 32;
    flatbuffers::FlatBufferBuilder out;
    std::vector buffers = {CreateBuffer(out), style.dataOutside ? CreateBuffer(out, 0, trailerOffset, 4)
                                                                : CreateBufferDirect(out, &rawConstant)};
    std::vector<flatbuffers::Offset<Metadata>> metadata;
    for (const std::string& name : style.metadata) {
        const Blob bytes(name.begin(), name.end());
        metadata.push_back(CreateMetadataDirect(out, name.c_str(), buffers.size()));
        buffers.push_back(CreateBufferDirect(out, &bytes));
    }
    const std::vector codes = {CreateOperatorCodeDirect(out, mul, nullptr, 2, style.oldOpcodeOnly ? 0 : mul),
                               CreateOperatorCodeDirect(out, custom, "Mine", 1, style.oldOpcodeOnly ? 0 : custom)};
    const auto tensors = rawTensors(out, style);
    const auto operators = rawOperators(out, style);
    const Ints inputs = {1};
    const Ints outputs = {4};
    const std::vector graphs = {CreateSubGraphDirect(out, &tensors, &inputs, &outputs, &operators, "main")};
    const std::vector inputNames = {CreateTensorMapDirect(out, "image", 1)};
    const std::vector outputNames = {CreateTensorMapDirect(out, "scores", 4)};
    const std::vector signatures = {CreateSignatureDefDirect(out, &inputNames, &outputNames, "serve")};
    FinishModelBuffer(out,
                      CreateModelDirect(out, 3, &codes, &graphs, nullptr, &buffers, nullptr, &metadata, &signatures));
    Blob file(out.GetBufferPointer(), out.GetBufferPointer() + out.GetSize());
    if (style.dataOutside) {
        file.resize(trailerOffset);
        file.insert(file.end(), rawConstant.begin(), rawConstant.end());
        file.insert(file.end(), rawCustomOptions.begin(), rawCustomOptions.end());
    }
    return file;
}

formats::Package allOnCpu(const weir::Model& model)
{
    formats::Package container;
    for (const OperatorId id : model.operators.ids()) {
        container.steps.push_back({.cpuOperator = id, .subgraph = model.subgraphOf(id)});
    }
    return container;
}

} // namespace weir::test
