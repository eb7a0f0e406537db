#include "trial.h"

#include "growth.h"
#include "support/case_rows.h"
#include "support/profiles.h"
#include "support/runner.h"

using namespace weir;

/// With `conservative`, the judge takes any unconfirmed use for a fault, in the compile's findings or the bare file's.
class TestConservative : public QObject {
    Q_OBJECT

private slots:
    void randomNetworksUseNothingUnconfirmed()
    {
        const test::Adjustment beConservative = [](Settings& settings) { settings.conservative = true; };
        const Range seeds = test::seedsToTry(300);
        int failures = 0;
        int cascades = 0;
        for (int seed = seeds.begin; seed < seeds.end; ++seed) {
            const Model model = test::randomNetwork(seed);
            const test::Judgement judgement = test::runTrial(model, seed, beConservative).judgement;
            if (judgement.fault.empty()) {
                QVERIFY(judgement.compilation->findings.unconfirmed.empty());
                cascades += judgement.compilation->frontier[judgement.compilation->chosen].cascades;
            } else {
                ++failures;
                test::reportFailure(model, seed, beConservative);
            }
        }
        QCOMPARE(failures, 0);
        // Most of what is unconfirmed could arise only in stripes.
        QVERIFY(seeds.size() < 100 || cascades > seeds.size() / 4);
    }

    void everyPointUsesNothingUnconfirmed_data() { test::addCaseRows({"nets"}); }

    void everyPointUsesNothingUnconfirmed()
    {
        Compiler compiler(test::currentCase().model());
        for (const char* profile : {"u55-256-sram", "u65-512-ded"}) {
            Settings settings = test::profileNamed(profile);
            settings.conservative = true;
            const std::vector<FrontierPoint> frontier = compiler.sweep(settings).value();
            for (const FrontierPoint& point : frontier) {
                settings.limit = point.sramBytes;
                WEIR_VERIFY_EMPTY(test::judge(compiler, settings, {}).fault);
            }
        }
    }
};

WEIR_TEST(TestConservative)
#include "test_conservative.moc"
