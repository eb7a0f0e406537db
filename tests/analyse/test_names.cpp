#include "analyse/names.h"
#include "base/text.h"
#include "support/runner.h"

#include <QTest>

using namespace weir;

namespace {

std::vector<std::string> namesFor(const std::vector<std::string>& outputs, const std::string& signature = "")
{
    Model model;
    for (const std::string& name : outputs) {
        model.operators.add(
            {.code = OpCode::Conv2D, .outputs = {model.tensors.add({.name = name, .signatureName = signature})}});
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
        QTest::newRow("last weighted part") << "m/act/Relu;m/a/Conv2D;m/b/depthwise1;m/c/add" << "b";
        QTest::newRow("last part") << "m/a/Relu;m/b/add" << "b";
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
