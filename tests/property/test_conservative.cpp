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
        const auto results = test::inParallel(seeds, [&](int seed) {
            const test::Judgement judgement = test::runTrial(test::randomNetwork(seed), seed, beConservative).judgement;
            const bool hasFailed = !judgement.fault.empty() || !judgement.compilation->findings.unconfirmed.empty();
            return std::pair{hasFailed,
                             hasFailed ? 0 : judgement.compilation->frontier[judgement.compilation->chosen].cascades};
        });
        int failures = 0;
        int cascades = 0;
        for (int seed = seeds.begin; seed < seeds.end; ++seed) {
            const auto [hasFailed, ownCascades] = results[seed - seeds.begin];
            cascades += ownCascades;
            if (hasFailed) {
                ++failures;
                test::reportFailure(test::randomNetwork(seed), seed, beConservative);
            }
        }
        QCOMPARE(failures, 0);
        // Most of what is unconfirmed could arise only in stripes.
        QVERIFY(seeds.size() < 100 || cascades > seeds.size() / 4);
    }

    void everyPointUsesNothingUnconfirmed_data()
    {
        test::addJudgedCases({"nets"}, [](const test::Case& sample) {
            Compiler compiler(sample.model());
            std::string faults;
            for (const char* profile : {"u55-256-sram", "u65-512-ded", "u85-256-perf"}) {
                Settings settings = test::profileNamed(profile);
                settings.conservative = true;
                const std::vector<FrontierPoint> frontier = compiler.sweep(settings).value();
                for (const FrontierPoint& point : frontier) {
                    settings.limit = point.sramBytes;
                    faults += test::judge(compiler, settings, {}).fault;
                }
            }
            return faults;
        });
    }

    void everyPointUsesNothingUnconfirmed() { WEIR_VERIFY_JUDGED_ROW(); }
};

WEIR_TEST(TestConservative)
#include "test_conservative.moc"
