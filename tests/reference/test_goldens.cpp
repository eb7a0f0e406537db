#include "reference/interpreter.h"
#include "support/case_rows.h"
#include "support/runner.h"

using namespace weir;

/// The reference kernels earn their trust here, on TensorFlow Lite's outputs.
class TestGoldens : public QObject {
    Q_OBJECT

private slots:
    void outputsMatch_data() { test::addCaseRows({"ops", "nets", "forms", "real", "field"}); }

    void outputsMatch()
    {
        const auto model = test::currentCase().model();
        const auto sets = test::currentCase().dataSets();
        QVERIFY(!sets.empty());
        for (const test::DataSet& set : sets) {
            const auto outputs = reference::runModel(*model, set.inputs);
            QVERIFY2(outputs, test::errorOf(outputs).c_str());
            WEIR_VERIFY_EMPTY(test::differenceOf(*model, *outputs, set.outputs, test::toleranceOf(*model)));
        }
    }

    void aWrongByteIsSeen()
    {
        const test::Case sample = test::caseNamed("ops/conv_1x1");
        const test::Values expected = sample.dataSets().front().outputs;
        test::Values wrong = expected;
        wrong[0][5] ^= 1;
        WEIR_VERIFY_HOLDS(test::differenceOf(*sample.model(), wrong, expected), "element 5");
    }
};

WEIR_TEST(TestGoldens)
#include "test_goldens.moc"
