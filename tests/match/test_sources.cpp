#include "match/matched.h"
#include "support/case_rows.h"
#include "support/model_builder.h"

using namespace weir;

namespace {

Model residualNet(OpCode join = OpCode::Add)
{
    ModelBuilder net;
    const TensorId x = net.conv(net.input({1, 16, 16, 8}), 16, {.kernel = 3});
    const TensorId sum = net.add(x, net.depthwise(x));
    net.lastOperator().code = join;
    return net.finish({net.softmax(net.dense(net.mean(sum, {1, 2}), 10))});
}

SharedCompilation exportOf(const Model& built, const Settings& settings = test::profileNamed("u55-128-perf"))
{
    return test::reopened(*test::compiled(test::loadBuilt(built), settings));
}

std::string whyNotTheSource(const Compilation& file, const Model& source)
{
    return test::errorOf(matchToSource(file, test::loadBuilt(source)));
}

/// With one byte of an operand of operator #1 changed.
Model withOtherConstant(int operand)
{
    Model model = residualNet();
    SharedBlob& data = model.tensors[model.operators[OperatorId{1}].inputs[operand]].data;
    Blob bytes = *data;
    bytes[4] ^= 1U;
    data = share(std::move(bytes));
    return model;
}

} // namespace

class TestSources : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void namesAreNotNeeded()
    {
        Model nameless = residualNet();
        for (Tensor& tensor : nameless.tensors) {
            tensor.name.clear();
        }
        Settings settings = test::profileNamed("u55-128-size");
        settings.ignoredOps = {OpCode::Add};
        const SharedCompilation matched =
            test::orThrow(matchToSource(*exportOf(nameless, settings), test::loadBuilt(nameless)));
        QVERIFY(!exists(matched->match->unmatched));
        QCOMPARE(matched->analysis.layers.count(), 6);
        for (const analyse::Layer& layer : matched->analysis.layers) {
            QCOMPARE(layer.placement, layer.type == "ADD" ? analyse::Placement::Cpu : analyse::Placement::Npu);
            QVERIFY(!layer.steps.empty());
        }
    }

    void oneOtherWeightOrBiasIsNoticed()
    {
        const SharedCompilation file = exportOf(residualNet());
        WEIR_VERIFY_HOLDS(whyNotTheSource(*file, residualNet()), "no error");
        for (const int operand : {1, 2}) {
            WEIR_VERIFY_HOLDS(whyNotTheSource(*file, withOtherConstant(operand)),
                              "the file has other weights than its #1 DEPTHWISE_CONV_2D");
        }
    }

    void otherWeightsOnTheCpuAreNoticed()
    {
        Settings settings = test::profileNamed("u55-128-perf");
        settings.ignoredOps = {OpCode::DepthwiseConv2D};
        WEIR_VERIFY_HOLDS(whyNotTheSource(*exportOf(residualNet(), settings), withOtherConstant(1)),
                          "its #1 DEPTHWISE_CONV_2D");
    }

    void anotherOperatorIsNoticed()
    {
        WEIR_VERIFY_HOLDS(whyNotTheSource(*exportOf(residualNet()), residualNet(OpCode::Mul)),
                          "nothing in the file computes its #2 MUL");
    }

    void anotherModelIsNoticed()
    {
        const SharedCompilation file = exportOf(residualNet());
        WEIR_VERIFY_HOLDS(test::errorOf(matchToSource(*file, test::caseNamed("nets/yolo_neck").model())),
                          "is not the compiled file's source, since it has no tensor");
        WEIR_VERIFY_HOLDS(test::errorOf(matchToSource(*file, file->model)), "compiled too");
        const SharedCompilation warned = matchedIfPossible(file, {test::caseNamed("nets/yolo_neck").model()});
        QVERIFY(!warned->match);
        WEIR_VERIFY_HOLDS(warned->warnings.at(0), "is not the compiled file's source");
    }

    void aFileThatEndsEarlyKeepsItsOwnOutputs()
    {
        Model cut = residualNet();
        cut.outputs = cut.operators[OperatorId{2}].outputs;
        const SharedCompilation file = exportOf(cut);
        const SharedCompilation matched = test::orThrow(matchToSource(*file, test::loadBuilt(residualNet())));
        QCOMPARE(matched->model->outputs, cut.outputs);
        QCOMPARE(matched->program.offsets.at(cut.outputs[0]), file->program.offsets.at(file->model->outputs[0]));
        QVERIFY(!exists(matched->match->unmatched) && matched->match->unmatchedLayers.empty());
        QCOMPARE(matched->analysis.layers.back().placement, analyse::Placement::Removed);
    }

    void branchesSideBySideInAConcatenationAreToldApart()
    {
        ModelBuilder net;
        const TensorId x = net.input({1, 8, 8, 16});
        const TensorId left = net.conv(x, 16);
        const TensorId right = net.conv(x, 32);
        net[right].quantisation = net[left].quantisation;
        const Model model = net.finish({net.concat({left, right}, 3)});
        const SharedCompilation file = exportOf(model);
        QCOMPARE(file->analysis.operations.count(), 1);
        const SharedCompilation matched = test::orThrow(matchToSource(*file, test::loadBuilt(model)));
        QCOMPARE(matched->analysis.operations.count(), 2);
        for (const analyse::OperationUse& operation : matched->analysis.operations) {
            QCOMPARE(operation.size.depth, matched->analysis.layers[operation.layer].shape.back());
        }
        WEIR_VERIFY_EMPTY(test::changedTotals(*file, *matched));
    }
};

WEIR_TEST(TestSources)
#include "test_sources.moc"
