#include "reference/interpreter.h"
#include "support/case_rows.h"
#include "support/runner.h"

using namespace weir;

/// The reference kernels earn their trust here, on TensorFlow Lite's outputs.
class TestGoldens : public QObject {
    Q_OBJECT

private slots:
    void outputsMatch_data()
    {
        test::addJudgedCases({"ops", "nets", "forms", "real", "field"}, [](const test::Case& sample) {
            const auto model = sample.model();
            const auto sets = sample.dataSets();
            std::string fault = sets.empty() ? "it has no data" : "";
            for (const test::DataSet& set : sets) {
                const auto outputs = reference::runModel(*model, set.inputs);
                fault += outputs ? test::differenceOf(*model, *outputs, set.outputs, test::toleranceOf(*model))
                                 : test::errorOf(outputs);
            }
            return fault;
        });
    }

    void outputsMatch() { WEIR_VERIFY_JUDGED_ROW(); }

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
