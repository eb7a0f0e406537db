#include "loop.h"

#include "board/board_test.h"
#include "compiler/behaviour_uses.h"
#include "settings/names.h"
#include "support/case_rows.h"
#include "support/judge.h"
#include "support/model_builder.h"

#include <fmt/ranges.h>

#include <mutex>

using namespace weir;
using board::Verdict;
using test::SetUpFault;

namespace {

/// A case whose export relies on a behaviour, on one family.
struct Reliant {
    Behaviour behaviour;
    const char* u55;
    const char* u85;
};

const std::vector<Reliant> reliantCases = {
    {Behaviour::AverageLastBit, "", ""},
    {Behaviour::WeightOffsetOne, "", ""},
    {Behaviour::WrappedNhwc, "nets/cascade_conv_chain", "nets/cascade_conv_chain"},
    {Behaviour::TanhLastBit, "ops/tanh_i16", "ops/tanh_i16"},
    {Behaviour::SigmoidLastBit, "ops/logistic_i16", "ops/logistic_i16"},
    {Behaviour::Int16NarrowAccumulators, nullptr, "ops/conv_bias32_i16"},
    {Behaviour::ConvolutionChangesSign, "nets/uint8_interface", nullptr},
    {Behaviour::MatrixLayout, nullptr, "ops/matmul_broadcast"},
};

/// Null unless there is a case that is known to rely on it. Empty for the small network.
const char* reliantCaseOf(Behaviour behaviour, bool isU85)
{
    const auto found = std::ranges::find(reliantCases, behaviour, &Reliant::behaviour);
    return found == reliantCases.end() ? nullptr : isU85 ? found->u85 : found->u55;
}

/// Most plants leave the small network's export as it was, and it need be built only once.
std::string logOf(const Compilation& compilation, const test::StandInBoard& board)
{
    struct Built {
        std::mutex mutex;
        std::optional<test::BuiltBoardTest> test;
    };
    static std::mutex mutex;
    static std::map<std::string, Built> built;
    std::unique_lock lock(mutex);
    Built& one = built[board::exportHashOf(compilation)];
    lock.unlock();
    // Waiting for it could block a worker that its owner is waiting for.
    const std::unique_lock running(one.mutex, std::try_to_lock);
    if (!running) {
        return test::standInLog(compilation, board);
    }
    return (one.test ? *one.test : one.test.emplace(compilation)).run(board);
}

std::string faultWithMisread(const std::string& profile, Behaviour behaviour)
{
    const char* reliant = reliantCaseOf(behaviour, profile.starts_with("u85"));
    const auto model = reliant != nullptr && *reliant != 0 ? test::caseNamed(reliant).model() : test::smallNetwork();
    Compiler compiler(model);
    const SharedCompilation first = test::orThrow(compiler.compileOnce(test::profileNamed(profile)));
    const test::StandInBoard device = {first->settings.target, behaviour};
    const board::Measurement before = test::measured(*first, logOf(*first, device));
    if (before.profile.refuted != Behaviours{behaviour}) {
        return fmt::format("it refutes [{}]", fmt::join(namesOf(before.profile.refuted), " "));
    }
    if (before.probes.size() != board::probesOf(device.target.accelerator).size() || before.transfers.empty()) {
        return "the rest of the run was lost";
    }
    const std::string failures = test::failuresOf(before);
    if (reliant != nullptr && failures != nameOf(behaviour) + " wrong-result") {
        return "the model should go wrong by it, and the failures are: " + failures;
    }
    if ((before.verdict == Verdict::Failed) != mayRelyOn(*first, behaviour)) {
        return "the verdict is " + before.headline;
    }
    if (before.verdict != Verdict::Failed) {
        return before.verdict == Verdict::Passed ? "" : before.headline;
    }
    if (before.diagnoses.front().remedy.find("--avoid " + nameOf(behaviour)) == std::string::npos) {
        return "the remedy is " + before.diagnoses.front().remedy;
    }
    const test::Judgement next = test::judge(compiler, test::onSavedBoard(*first, before),
                                             {test::referenceSet(*model, test::seededInputs(*model, 1))});
    if (!next.fault.empty()) {
        return next.fault;
    }
    const board::Measurement after = test::measured(*next.compilation, logOf(*next.compilation, device));
    if (!next.compilation->findings.unconfirmed.empty()) {
        return "it still warns of " + next.compilation->findings.unconfirmed.front().name;
    }
    return after.verdict == Verdict::Passed ? "" : "the next compile fails by " + test::failuresOf(after);
}

} // namespace

class TestPlanted : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void eachOtherReadingIsDiagnosedAndThenAvoided_data()
    {
        std::vector<std::string> rows;
        for (const char* profile : {"u55-128-size", "u85-256-size"}) {
            for (const verify::Probe& probe : board::probesOf(test::profileNamed(profile).target.accelerator)) {
                if (probe.behaviour) {
                    rows.push_back(fmt::format("{} {}", profile, probe.name()));
                }
            }
        }
        test::addJudgedRows(rows, [](const std::string& row) {
            const std::size_t space = row.find(' ');
            return faultWithMisread(row.substr(0, space), parseBehaviour(row.substr(space)).value());
        });
    }

    void eachOtherReadingIsDiagnosedAndThenAvoided() { WEIR_VERIFY_JUDGED_ROW(); }

    void eachFaultOfTheSetUpHasItsOwnMessage()
    {
        const std::vector<std::pair<SetUpFault, std::string>> faults = {
            {SetUpFault::NoFastMemory, "fast-memory"},
            {SetUpFault::SmallFastMemory, "fast-size"},
            {SetUpFault::UnreachableFastMemory, "fast-reach"},
            {SetUpFault::StaleCache, "cache-clean cache-invalidate"},
            {SetUpFault::NoCacheClean, "cache-clean"},
            {SetUpFault::NoCacheInvalidate, "cache-invalidate"},
            {SetUpFault::UnreachableArena, "arena"},
            {SetUpFault::UnreachableConstants, "constants"},
            {SetUpFault::UnreachableCommands, "commands"},
            {SetUpFault::MisalignedArena, "arena-alignment"},
            {SetUpFault::SmallArena, "arena-size"},
            {SetUpFault::NoInterrupt, "interrupt"},
            {SetUpFault::NoDriver, "driver"}};
        for (const char* profile : {"u65-256-ded", "u85-1024-ded"}) {
            const SharedCompilation compilation = test::compiled(test::smallNetwork(), test::profileNamed(profile));
            const test::BuiltBoardTest built(*compilation);
            for (const auto& [fault, expected] : faults) {
                const auto result =
                    test::measured(*compilation, built.run({.target = compilation->settings.target, .fault = fault}));
                QCOMPARE(test::failuresOf(result).c_str(), expected.c_str());
                QCOMPARE(result.verdict, Verdict::Failed);
                QVERIFY(result.profile.refuted.empty() && !result.diagnoses.front().remedy.empty());
                // The test then keeps the cache coherent itself.
                QCOMPARE(result.total.has_value(), expected.starts_with("cache"));
            }
        }
    }

    void theRemedyForTheFastMemoryPassesOnThatBoard()
    {
        for (const char* profile : {"u65-256-ded", "u85-1024-ded"}) {
            const SharedCompilation first = test::compiled(test::smallNetwork(), test::profileNamed(profile));
            for (const SetUpFault fault : {SetUpFault::SmallFastMemory, SetUpFault::NoFastMemory}) {
                const test::StandInBoard device = {.target = first->settings.target, .fault = fault};
                const SharedCompilation next =
                    test::compiledWithRemedy(*first, test::measured(*first, logOf(*first, device)));
                QCOMPARE(test::measured(*next, logOf(*next, device)).verdict, Verdict::Passed);
            }
        }
    }

    void theWrongAcceleratorIsNamed()
    {
        for (const auto& [stated, real] : {std::pair{"u55-128-size", "u55-64-perf"},
                                           {"u85-256-size", "u85-128-size"},
                                           {"u55-256-sram", "u65-256-ded"}}) {
            const test::StandInBoard device = {test::profileNamed(real).target};
            const SharedCompilation first = test::compiled(test::smallNetwork(), test::profileNamed(stated));
            const board::Measurement result = test::measured(*first, logOf(*first, device));
            QCOMPARE(test::failuresOf(result).c_str(), "accelerator");
            WEIR_VERIFY_HOLDS(result.diagnoses.front().remedy,
                              "--accelerator-config " + nameOf(device.target.accelerator));
            const SharedCompilation next = test::compiledWithRemedy(*first, result);
            QCOMPARE(test::measured(*next, logOf(*next, device)).verdict, Verdict::Passed);
        }
    }

    void aWrongKernelIsNarrowedDownToItsLayerOrCascade()
    {
        const auto spoilDepthwise = [](program::Kernel& kernel) {
            kernel.ifm.zeroPoint += kernel.arithmetic.kind == program::KernelKind::Depthwise ? 3 : 0;
        };
        for (const char* profile : {"u55-128-size", "u65-256-ded", "u85-256-perf"}) {
            const SharedCompilation compilation = test::compiled(test::smallNetwork(), test::profileNamed(profile));
            const board::Measurement result = test::measured(
                *compilation, logOf(*compilation, {.target = compilation->settings.target, .alter = spoilDepthwise}));
            const auto wrong = std::ranges::find(result.diagnoses, "wrong-result", &board::Diagnosis::key);
            QVERIFY(wrong != result.diagnoses.end());
            QVERIFY2(std::ranges::count(wrong->layers, analyse::LayerId{1}) == 1, wrong->finding.c_str());
            QCOMPARE_LT(wrong->layers.size(), compilation->analysis.layers.size());
        }
    }

    void theRemediesOfAnUnexplainedFaultEndInAPass()
    {
        // No probe has a stride of 2.
        const auto spoilStrided = [](program::Kernel& kernel) {
            kernel.ifm.zeroPoint += kernel.window.y.stride == 2 && kernel.ifmSize().depth == 24 ? 3 : 0;
        };
        SharedCompilation compilation = test::compiled(test::smallNetwork(), test::profileNamed("u55-128-size"));
        const test::StandInBoard device = {.target = compilation->settings.target, .alter = spoilStrided};
        board::Measurement result = test::measured(*compilation, logOf(*compilation, device));
        for (int trial = 0; trial < 3 && result.verdict == Verdict::Failed; ++trial) {
            compilation = test::compiledWithRemedy(*compilation, result);
            result = test::measured(*compilation, logOf(*compilation, device));
        }
        QCOMPARE(result.verdict, Verdict::Passed);
        QVERIFY(compilation->settings.pins == std::vector{Pin({PinKind::KeepOnCpu, OperatorId{4}})});
    }

    void aTosaGraphGoesRoundTheLoop()
    {
        for (const char* profile : {"u55-128-size", "u85-256-size"}) {
            const SharedCompilation first = test::compiled("tosa/net_ds_cnn", profile);
            const test::StandInBoard device = {first->settings.target, Behaviour::StaleRegisters};
            const board::Measurement before = test::measured(*first, logOf(*first, device));
            QVERIFY(before.verdict == Verdict::Failed && before.profile.refuted == Behaviours{*device.misread});
            const SharedCompilation next = test::compiledWithRemedy(*first, before);
            QCOMPARE(test::measured(*next, logOf(*next, device)).verdict, Verdict::Passed);
        }
    }

    void nothingIsRefutedIfTheSimplestKernelsFail()
    {
        const SharedCompilation compilation = test::compiled(test::smallNetwork(), test::profileNamed("u55-128-size"));
        const test::StandInBoard device = {.target = compilation->settings.target,
                                           .alter = [](program::Kernel& kernel) { ++kernel.ofm.zeroPoint; }};
        const board::Measurement result = test::measured(*compilation, logOf(*compilation, device));
        QCOMPARE(test::failuresOf(result).c_str(), "basics wrong-result");
        QVERIFY(result.profile == BehaviourProfile());
    }

    void withoutACounterResultsAreStillCompared()
    {
        const SharedCompilation compilation = test::compiled(test::smallNetwork(), test::profileNamed("u55-128-size"));
        const board::Measurement result = test::measured(
            *compilation,
            logOf(*compilation, {.target = compilation->settings.target, .fault = SetUpFault::StoppedCounter}));
        QCOMPARE(result.verdict, Verdict::Passed);
        QCOMPARE(result.diagnoses.front().key.c_str(), "counter");
        QVERIFY(!result.total && !result.calibration && !result.parts.front().seconds);
    }

    void aSkippedProbeSettlesNothing()
    {
        const SharedCompilation compilation = test::compiled(test::smallNetwork(), test::profileNamed("u55-128-size"));
        const test::BuiltBoardTest built(*compilation, "large-tile weight-offset-one weight");
        const auto result =
            test::measured(*compilation, built.run({compilation->settings.target, Behaviour::LargeTile}));
        QCOMPARE(std::ranges::count(result.probes, board::JobResult::Skipped, &board::ProbeResult::result), 2);
        QVERIFY(result.profile.refuted.empty() && !result.profile.confirmed.contains(Behaviour::WeightOffsetOne));
        QCOMPARE(result.diagnoses.front().key.c_str(), "weight-offset-one");
    }
};

WEIR_TEST(TestPlanted)
#include "test_planted.moc"
