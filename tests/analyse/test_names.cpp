#include "analyse/names.h"
#include "base/text.h"
#include "support/cases.h"
#include "support/runner.h"

#include <QTest>

#include <set>

using namespace weir;

namespace {

std::vector<std::string> namesFor(const std::vector<std::string>& outputs, const std::string& signature = "",
                                  OpCode code = OpCode::Conv2D, const std::string& weightsName = "")
{
    Model model;
    const TensorId weights = model.tensors.add({.name = weightsName});
    TensorId x = model.tensors.add({});
    for (const std::string& name : outputs) {
        const TensorId y = model.tensors.add({.name = name, .signatureName = signature});
        model.operators.add({.code = code, .inputs = {std::exchange(x, y), weights}, .outputs = {y}});
    }
    return analyse::shortOperatorNames(model);
}

} // namespace

class TestNames : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void shortName_data()
    {
        QTest::addColumn<QString>("full");
        QTest::addColumn<QString>("expected");
        QTest::newRow("first BiasAdd") << "m/act_3/Relu;m/dw_1/BiasAdd;m/conv_9/BiasAdd" << "dw_1";
        QTest::newRow("the part that suits") << "m/act/Relu;m/b/depthwise1;m/a/Conv2D;m/c/add" << "a";
        QTest::newRow("in the first's scope") << "m/a/bn/Norm;n/b/Conv2D;m/a/Conv2D1" << "a";
        QTest::newRow("else the first") << "m/a/Relu;m/b/add" << "a";
        QTest::newRow("a trailing constant")
            << "m/tf.math.add/Add;m/tf.nn.convolution_3/convolution;Const_89" << "tf.nn.convolution_3";
        QTest::newRow("only a constant") << "Const_89" << "conv_2d";
        QTest::newRow("two segments") << "net/logits" << "logits";
        QTest::newRow("exporter's suffix") << "stem_te_transform_conv_12" << "stem";
        QTest::newRow("port number") << "scores:0" << "scores";
        QTest::newRow("digits") << "1234" << "conv_2d";
        QTest::newRow("Identity") << "Identity_1" << "conv_2d";
        QTest::newRow("partitioned call") << "StatefulPartitionedCall:0" << "conv_2d";
        QTest::newRow("only separators") << ";;//;" << "conv_2d";
    }

    void shortName()
    {
        QFETCH(QString, full);
        QTEST(QString::fromStdString(namesFor({full.toStdString()}).front()), "expected");
    }

    void signatureComesBeforeType() { QCOMPARE(namesFor({"Identity"}, "boxes").front(), "boxes"); }

    void namesakesTakeTheNearestSegmentThatDiffers()
    {
        const std::vector<std::string> expected = {"block1/conv", "block2/conv", "head"};
        QCOMPARE(namesFor({"m/block1/unit/conv/Conv2D", "m/block2/unit/conv/Conv2D", "m/head/MatMul"}), expected);
    }

    void aSharedConstantLendsNoName()
    {
        const std::string shared = "n/b1/depthwise/Relu;n/b1/depthwise/depthwise;n/b10/excite/Conv/Conv2D";
        const std::vector<std::string> expected = {"b1/depthwise", "b2/depthwise"};
        QCOMPARE(namesFor({shared, "n/b2/depthwise/depthwise"}, "", OpCode::DepthwiseConv2D), expected);
        QCOMPARE(namesFor({"m/re_lu/Relu6;m/c16/Conv2D;m/c1/Conv2D"}, "", OpCode::Conv2D, "m/c1/Conv2D").front(), "c1");
    }

    void aNeighbourLendsItsScope()
    {
        const std::vector<std::string> expected = {"head/conv_2d", "head", "head/conv_2d (2)"};
        QCOMPARE(namesFor({"17", "m/head/Conv2D", "Identity"}), expected);
    }

    void noTwoAreTheSame()
    {
        const std::vector<std::string> expected = {"a", "a (3)", "a (2)", "conv_2d", "conv_2d (2)"};
        QCOMPARE(namesFor({"a", "a:0", "a (2)", "1", "2"}), expected);
    }

    void publicModelsShowTheirOwnLayers()
    {
        WEIR_REQUIRE_CORPUS();
        for (const test::Case& found : test::casesOf("real")) {
            const auto model = found.model();
            const auto names = analyse::shortOperatorNames(*model);
            for (const OperatorId id : names.ids()) {
                // Two convolutions that needed telling apart by a count would have taken the same layer's name.
                const Operator& op = model->operators[id];
                if ((op.code == OpCode::Conv2D || op.code == OpCode::DepthwiseConv2D) &&
                    model->tensors[op.outputs[0]].name.find(';') != std::string::npos) {
                    QVERIFY2(!names[id].ends_with(')') && !names[id].ends_with("conv_2d"),
                             (found.name + ": " + names[id]).c_str());
                }
            }
            QCOMPARE(std::set(names.begin(), names.end()).size(), names.size());
        }
        QCOMPARE(analyse::shortOperatorNames(*test::caseNamed("real/movenet").model()).at(12), "block_2_depthwise");
        QCOMPARE(analyse::shortOperatorNames(*test::caseNamed("real/yolo_fastest_face").model()).at(1), "conv2d");
        QCOMPARE(analyse::shortOperatorNames(*test::caseNamed("real/ssd_mobilenet_v3").model()).at(11),
                 "expanded_conv_1/depthwise");
    }

    void namesArePrintable()
    {
        QCOMPARE(printable("a\x1b[2J\nb"), "a?[2J?b");
        QCOMPARE(printable("caf\xC3\xA9 \xF0\x9F\x98\x80"), "caf\xC3\xA9 \xF0\x9F\x98\x80");
        QCOMPARE(printable("\xFF|\xC0\x80|\xED\xA0\x80|\xE2\x82"), "?|?"
                                                                   "?|?"
                                                                   "?"
                                                                   "?|?"
                                                                   "?");
    }
};

WEIR_TEST(TestNames)
#include "test_names.moc"
