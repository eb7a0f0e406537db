#include "corpus.h"
#include "support/profiles.h"
#include "support/runner.h"

using namespace weir;

class TestReal : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { WEIR_REQUIRE_CORPUS(); }

    void exactAndLegal_data() { test::addCaseRows({"real"}); }
    void exactAndLegal() { WEIR_VERIFY_EMPTY(test::faultsOf(test::currentCase())); }

    void fewerCpuOperatorsInAll()
    {
        int ours = 0;
        int velas = 0;
        for (const test::Case& sample : test::casesOf("real")) {
            // Where Vela has none, the test above has shown that we have none.
            if (const int count = test::velaCpuOperators(sample).value(); count > 0) {
                Compiler compiler(sample.model());
                const test::Judgement judgement = test::judge(compiler, test::profileNamed("u55-128-perf"), {});
                WEIR_VERIFY_EMPTY(judgement.fault);
                ours += judgement.cpuOperators;
                velas += count;
            }
        }
        qInfo("CPU operators: %d, against Vela's %d", ours, velas);
        QVERIFY(ours < velas || qEnvironmentVariableIsSet("WEIR_CASES"));
    }
};

WEIR_TEST(TestReal)
#include "test_real.moc"
