#include "corpus.h"
#include "formats/formats.h"
#include "npu/read_program.h"
#include "npu/u55/decode.h"
#include "support/profiles.h"
#include "support/runner.h"

#include <cmath>

using namespace weir;

class TestReal : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { WEIR_REQUIRE_CORPUS(); }

    void exactAndLegal_data() { test::addJudgedCases({"real"}, test::faultsOf); }
    void exactAndLegal() { WEIR_VERIFY_JUDGED_ROW(); }

    void conservativeNeedsLessSramThanVela()
    {
        // As in the benchmarks, the mean leaves out models that are too small for their schedule to matter.
        constexpr Bytes leastArenaToCount = 16'000;
        Settings settings = test::profileNamed("u55-128-size");
        settings.conservative = true;
        double sumOfLogs = 0;
        int count = 0;
        const std::vector<test::Case> cases = test::casesOf("real");
        const auto judgements = test::inParallel(cases, [&](const test::Case& sample) {
            Compiler compiler(sample.model());
            return test::judge(compiler, settings, {});
        });
        for (std::size_t i = 0; i < cases.size(); ++i) {
            const test::Case& sample = cases[i];
            const test::Judgement& judgement = judgements[i];
            WEIR_VERIFY_EMPTY(judgement.fault);
            const Bytes ours = judgement.compilation->sramBytes();
            const Bytes velas = npu::readProgram(*test::modelAt(sample.velaFiles().at("u55-128-size")))->arenaBytes;
            QVERIFY2(ours <= velas, fmt::format("{}: {} bytes, against {}", sample.name, ours, velas).c_str());
            if (velas >= leastArenaToCount) {
                sumOfLogs += std::log(static_cast<double>(ours) / static_cast<double>(velas));
                ++count;
            }
        }
        qInfo("Conservative least arena: %.3f of Vela's", std::exp(sumOfLogs / count));
        QVERIFY(std::exp(sumOfLogs / count) <= 0.62 || qEnvironmentVariableIsSet("WEIR_CASES"));
    }

    /// Near this limit, a stripe of one row follows taller ones. Their block would leave it spare accumulator banks.
    void aLastStripeOfOneRowUsesNothingUnconfirmed()
    {
        const test::Case sample = test::caseNamed("real/mlperf_vww");
        Compiler compiler(sample.model());
        Settings settings = test::profileNamed("u65-512-ded");
        settings.conservative = true;
        settings.limit = 29'760;
        WEIR_VERIFY_EMPTY(test::judge(compiler, settings, sample.dataSets()).fault);
    }

    void cascadesThatAvoidSpillsSpareCycles()
    {
        Compiler compiler(test::caseNamed("real/mobilenet_v2").model());
        Settings settings = test::profileNamed("u65-512-ded");
        const SharedCompilation striped = compiler.compile(settings).value();
        settings.disabled = {Technique::Cascades, Technique::Overlay};
        const SharedCompilation whole = compiler.compile(settings).value();
        const Cycles measured = striped->frontier[striped->chosen].cycles - whole->frontier[whole->chosen].cycles;
        Cycles stated = 0;
        for (const program::CascadeNote& cascade : striped->program.notes->cascades) {
            stated += cascade.cyclesAdded;
        }
        qInfo("Cascades add %.0f cycles, and are said to add %.0f", measured, stated);
        QCOMPARE_LT(measured, 0);
        QCOMPARE_LT(std::abs(stated / measured - 1), 0.3);
    }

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
