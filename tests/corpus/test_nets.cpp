#include "corpus.h"
#include "support/profiles.h"
#include "support/runner.h"

using namespace weir;

class TestNets : public QObject {
    Q_OBJECT

private slots:
    void exactAndLegal_data() { test::addCaseRows({"nets"}); }
    void exactAndLegal() { WEIR_VERIFY_EMPTY(test::faultsOf(test::currentCase())); }

    void conservativeSchedulesOverlayNothing()
    {
        const test::Case sample = test::caseNamed("nets/cascade_conv_chain");
        Compiler compiler(sample.model());
        for (const bool isConservative : {false, true}) {
            Settings settings = test::profileNamed("u55-128-size");
            settings.conservative = isConservative;
            const test::Judgement judgement = test::judge(compiler, settings, sample.dataSets());
            WEIR_VERIFY_EMPTY(judgement.fault);
            QCOMPARE(test::overlaysBuffers(judgement.compilation->program), !isConservative);
        }
    }
};

WEIR_TEST(TestNets)
#include "test_nets.moc"
