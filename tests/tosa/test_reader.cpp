#include "compiler/compiler.h"
#include "formats/formats.h"
#include "reference/interpreter.h"
#include "support/case_rows.h"
#include "support/profiles.h"
#include "support/tosa_builder.h"

using namespace weir;
using tosa::Op;

namespace {

/// A convolution, its RESCALE and a CLAMP.
test::TosaGraph oneLayer()
{
    test::TosaBuilder net;
    const TensorId sums = net.sums(Op::Conv2D, net.input({1, 6, 6, 3}), {8, 3, 3, 3},
                                   {.stride = {1, 1}, .dilation = {1, 1}, .pad = {1, 1, 1, 1}});
    net.graph.model.outputs = {net.add(Op::Clamp, {net.narrowed(sums, DataType::Int8)}, {.maximum = 100})};
    return net.graph;
}

Result<Model> readBack(const test::TosaGraph& graph)
{
    return formats::readModel(share(test::writeTosa(graph)));
}

template <typename Change>
std::string errorAfter(const Change& change)
{
    test::TosaGraph graph = oneLayer();
    change(graph);
    return test::errorOf(readBack(graph));
}

Tensor& operandOf(test::TosaGraph& graph, int node, int position)
{
    return graph.model.tensors[graph.nodes[node].inputs[position]];
}

} // namespace

class TestReader : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aLayerHoldsItsRescaleAndClamp()
    {
        test::TosaGraph graph = oneLayer();
        const auto constants = static_cast<int>(std::ranges::count_if(graph.model.tensors, &Tensor::isConstant));
        std::ranges::reverse(graph.nodes);
        const Model model = readBack(graph).value();
        QCOMPARE(model.operators.count(), 1);
        const Operator& layer = model.operators.front();
        QCOMPARE(layer.typeName(), "CONV2D");
        QCOMPARE(layer.outputs, model.outputs);
        QCOMPARE(layer.tosaLayer->nodes.size(), 3U);
        QCOMPARE(layer.tosaLayer->main().fileIndex, constants + 2);
    }

    void otherVersionsAreNamed()
    {
        WEIR_VERIFY_HOLDS(errorAfter([](auto& graph) { graph.majorVersion = 0, graph.minorVersion = 80; }),
                          "TOSA 0.80");
        WEIR_VERIFY_HOLDS(errorAfter([](auto& graph) { graph.majorVersion = 2; }), "TOSA 2.0");
        WEIR_VERIFY_HOLDS(errorAfter([](auto& graph) { graph.nodes[2].op = static_cast<Op>(79); }),
                          "draft of TOSA 1.1");
        WEIR_VERIFY_HOLDS(errorAfter([](auto& graph) { graph.minorVersion = 1; }), "(no error)");
    }

    void meaningIsChecked()
    {
        WEIR_VERIFY_HOLDS(errorAfter([](auto& graph) { graph.nodes[0].attributes.stride = {2, 2}; }), "last window");
        WEIR_VERIFY_HOLDS(errorAfter([](auto& graph) { graph.nodes[0].attributes.pad = {1, 1}; }), "padding must be 4");
        WEIR_VERIFY_HOLDS(errorAfter([](auto& graph) { graph.nodes[0].inputs.pop_back(); }), "where it takes 5");
        WEIR_VERIFY_HOLDS(errorAfter([](auto& graph) { graph.nodes[2].attributes.minimum = 101; }),
                          "above its maximum");
        WEIR_VERIFY_HOLDS(errorAfter([](auto& graph) { graph.nodes[0].inputs[0] = graph.nodes[2].output(); }), "cycle");
        WEIR_VERIFY_HOLDS(errorAfter([](auto& graph) { graph.nodes.push_back(graph.nodes[2]); }),
                          "already has a value");
        WEIR_VERIFY_HOLDS(errorAfter([](auto& graph) { operandOf(graph, 0, 0).shape[1] = -1; }), "fixed sizes");
        WEIR_VERIFY_HOLDS(errorAfter([](auto& graph) { operandOf(graph, 0, 0).shape[1] = 7; }), "its inputs give");
        WEIR_VERIFY_HOLDS(errorAfter([](auto& graph) { operandOf(graph, 0, 1).data = share(Blob(5)); }),
                          "5 bytes of data");
        WEIR_VERIFY_HOLDS(errorAfter([](auto& graph) { operandOf(graph, 0, 1).name = "input_0"; }), "same name");
    }

    void dataMayBeLongerThanTheShapeNeeds()
    {
        WEIR_VERIFY_HOLDS(errorAfter([](auto& graph) { operandOf(graph, 0, 3).data = share(Blob(8)); }), "(no error)");
    }

    void everyTruncationIsRefused()
    {
        // The last few bytes may be padding.
        const Blob file = test::writeTosa(oneLayer());
        for (auto end = file.begin() + 8; end < file.end() - 16; ++end) {
            WEIR_VERIFY_HOLDS(test::errorOf(formats::readModel(share({file.begin(), end}))), "truncated");
        }
    }

    void floatsLoadButDoNotCompile()
    {
        test::TosaGraph graph;
        graph.model.inputs = {graph.model.tensors.add({.name = "x", .shape = {4}, .type = DataType::Float32})};
        graph.model.outputs = {graph.model.tensors.add({.name = "y", .shape = {4}, .type = DataType::Float32})};
        graph.nodes = {{Op::Tanh, graph.model.inputs, graph.model.outputs}};
        Compiler compiler(std::make_shared<const Model>(readBack(graph).value()));
        const std::string error = test::errorOf(compiler.compile(test::profileNamed("u85-256-perf")));
        WEIR_VERIFY_HOLDS(error, "TANH");
        WEIR_VERIFY_HOLDS(error, "float32");
    }

    void layersOfConstantsAreFolded()
    {
        test::TosaBuilder net;
        const TensorId turned = net.transposed(net.randomConstant({3, 4}, DataType::Int32, -9, 9), {1, 0});
        QCOMPARE(net.read({net.add(Op::Add, {net.input({4, 3}, DataType::Int32), turned})}).value().operators.count(),
                 1);
    }

    void theReferenceSaysWhatIsUnpredictable()
    {
        test::TosaBuilder net;
        const TensorId sum =
            net.add(Op::Add, {net.input({1}, DataType::Int32), net.constant({1}, DataType::Int32, {1})});
        const Blob largest = bytesOf(std::vector<std::int64_t>{INT32_MAX}, DataType::Int32);
        WEIR_VERIFY_HOLDS(test::errorOf(reference::runModel(net.read({sum}).value(), {largest})), "ADD unpredictable");
    }
};

WEIR_TEST(TestReader)
#include "test_reader.moc"
