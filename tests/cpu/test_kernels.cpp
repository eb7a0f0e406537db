#include "cpu/runtime.h"
#include "support/case_rows.h"
#include "support/runner.h"

using namespace weir;

namespace {

struct Sample {
    OpCode code;
    std::vector<DataType> inputs;
    DataType output;
    std::string lack; ///< "*" for the whole kernel.
};

Model graphOf(const Sample& sample)
{
    Model graph;
    Operator op = {.code = sample.code, .outputs = {graph.tensors.add({.type = sample.output})}};
    for (const DataType type : sample.inputs) {
        op.inputs.push_back(graph.tensors.add({.type = type}));
    }
    graph.operators.add(op);
    return graph;
}

} // namespace

class TestKernels : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void operatorsAndTypes()
    {
        using enum DataType;
        const std::vector<Sample> samples = {
            {OpCode::Gelu, {Int8}, Int8, "*"},
            {OpCode::Select, {Bool, Int8, Int8}, Int8, "*"},
            {OpCode::SelectV2, {Bool, Int8, Int8}, Int8, ""},
            {OpCode::SelectV2, {Bool, Int32, Int32}, Int32, "int32"},
            {OpCode::Mul, {Int32, Int32}, Int32, ""},
            {OpCode::Mul, {UInt8, UInt8}, UInt8, "uint8"},
            {OpCode::FloorDiv, {Int32, Int32}, Int32, "int32"},
            {OpCode::Exp, {Int8}, Int8, "int8"},
            {OpCode::Reshape, {UInt8}, UInt8, ""},
            {OpCode::Concatenation, {UInt8, UInt8}, UInt8, "uint8"},
            {OpCode::Split, {Int32, UInt8}, UInt8, "uint8"},
            {OpCode::Fill, {Int32, Int16}, Int16, "int16"},
            {OpCode::Fill, {Int32, Int8}, Int8, "a computed shape"},
            {OpCode::Add, {Int32, Int32}, Int32, ""},
            {OpCode::EmbeddingLookup, {Int32, Int8}, Float32, ""},
            {OpCode::TransposeConv, {Int32, Int8, Int16}, Int16, ""},
            {OpCode::Dequantize, {UInt8}, Float32, ""},
            {OpCode::Dequantize, {Float16}, Float32, "float16"},
            {OpCode::Quantize, {Int8}, UInt8, ""},
            {OpCode::Quantize, {Float32}, UInt8, "float32 to uint8"},
            {OpCode::Quantize, {UInt8}, Int16, "uint8 to int16"},
            {OpCode::Quantize, {Float32}, Int32, "float32 to int32"},
            {OpCode::Cast, {Bool}, Float32, ""},
            {OpCode::Cast, {UInt8}, Float32, "uint8"},
            {OpCode::Cast, {Int32}, Int64, "int32 to int64"},
            {OpCode::ArgMax, {Int8, Int32}, Int32, ""},
            {OpCode::ArgMax, {Int8, Int32}, Int64, "int64 results"},
            {OpCode::Gather, {Int8, Int64}, Int8, "int64 indices"},
            {OpCode::FullyConnected, {Float32, Int8}, Float32, "float32 with int8 weights"},
        };
        for (const Sample& sample : samples) {
            Model model;
            model.addSubgraph({});
            model.addSubgraph(graphOf(sample));
            std::string found;
            for (const cpu::MissingKernel& missing : cpu::runtimeNeedsOf(model).missingKernels) {
                QCOMPARE(model.subgraphOf(missing.op), 2);
                found = missing.type + (missing.operands.empty() ? "*" : missing.operands);
            }
            QCOMPARE(found, sample.lack.empty() ? "" : nameOf(sample.code) + sample.lack);
        }
    }

    void formsThatMicroRefusedToLoad()
    {
        for (const auto& [name, operands] : {std::pair{"ops/add_plain_i32", "int32 with a scale"},
                                             {"ops/pad_all_axes", "int64 paddings"},
                                             {"forms/strided_slice_ellipsis", "an ellipsis or a new axis"}}) {
            QCOMPARE(cpu::runtimeNeedsOf(*test::caseNamed(name).model()).missingKernels.at(0).operands, operands);
        }
    }

    void theResolverServesAllSubgraphs()
    {
        const cpu::RuntimeNeeds needs = cpu::runtimeNeedsOf(*test::caseNamed("faults/while_body").model());
        QCOMPARE(needs.resolverMethods,
                 (std::set<std::string>{"AddAdd", "AddFullyConnected", "AddLess", "AddTanh", "AddWhile"}));
        QVERIFY(needs.missingKernels.empty());
    }
};

WEIR_TEST(TestKernels)
#include "test_kernels.moc"
