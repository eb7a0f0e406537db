#include "compiled.h"
#include "support/runner.h"

#include <QTest>

using namespace weir;
using namespace weir::test;

class TestCopiesAndSharing : public QObject {
    Q_OBJECT

    static SharedCompilation compileCase(std::string_view name, std::set<Technique> disabled = {})
    {
        return compileAndVerify(caseNamed(name).model(), settingsFor(Strategy::Performance, std::move(disabled)));
    }

private slots:
    void aReshapeBetweenKernelsIsBypassed()
    {
        const SharedCompilation result = compileCase("nets/reshape_bypass");
        const auto isBypassed = [](const graph::Outcome& outcome) {
            return outcome.kind == graph::Outcome::Kind::Bypassed;
        };
        QCOMPARE(std::count_if(result->outcomes.begin(), result->outcomes.end(), isBypassed), 2);
        QCOMPARE(countDmas(*result, program::DmaPurpose::Copy), 0);
        QCOMPARE(commandsOf<program::Nop>(*result).size(), 0);
    }

    void anInputThatIsAlsoAnOutputIsCopiedOnlyIfItMayNotShare()
    {
        QCOMPARE(countDmas(*compileCase("nets/reshape_input_to_output"), program::DmaPurpose::Copy), 0);
        const SharedCompilation result = compileCase("nets/reshape_input_to_output", {Technique::InPlace});
        QCOMPARE(countDmas(*result, program::DmaPurpose::Copy), 1);
        for (const program::Command& command : commandsOf<program::Dma>(*result)) {
            if (command.note.purpose == program::DmaPurpose::Copy) {
                QCOMPARE(std::get<program::Dma>(command.action).length, 112); // 105 bytes, rounded up.
            }
        }
    }

    void aCopyOntoItselfIsANopWithoutWords()
    {
        const SharedCompilation shared = compileCase("ops/reshape_only");
        const std::vector<program::Command> nops = commandsOf<program::Nop>(*shared);
        QCOMPARE(nops.size(), 1);
        QVERIFY(nops.front().words.empty());
        QCOMPARE(shared->program.arenaBytes, 112);

        const SharedCompilation apart = compileCase("ops/reshape_only", {Technique::InPlace});
        QCOMPARE(commandsOf<program::Nop>(*apart).size(), 0);
        QCOMPARE(countDmas(*apart, program::DmaPurpose::Copy), 1);
    }

    void sharedWeightsHaveOneStreamAndRecordsOfTheirOwn()
    {
        const SharedCompilation result = compileCase("nets/shared_weights_unrolled", {Technique::WeightBuffering});
        std::map<Bytes, std::set<Bytes>> recordsOfStream;
        int recordsOnly = 0;
        for (const program::Command& command : commandsOf<program::Kernel>(*result)) {
            if (const auto& kernel = std::get<program::Kernel>(command.action);
                program::hasWeights(kernel.arithmetic.kind)) {
                recordsOfStream[kernel.weights.cores[0].begin].insert(kernel.scales.cores[0].begin);
                recordsOnly += command.note.sharing == program::WeightSharing::RecordsOnly ? 1 : 0;
            }
        }
        // Seven layers: the first, five that share, and the last.
        QCOMPARE(recordsOfStream.size(), 3);
        QCOMPARE(std::next(recordsOfStream.begin())->second.size(), 5);
        QCOMPARE(recordsOnly, 4);
    }

    void everyActivationInTheFileIsPlanned()
    {
        const SharedCompilation result = compileCase("nets/sandwich_options");
        int cpuOperators = 0;
        for (const program::Segment& segment : result->program.segments) {
            if (segment.onCpu()) {
                ++cpuOperators;
                QVERIFY(
                    result->program.offsets.contains(result->model->operators[segment.cpuOperator].outputs.front()));
            }
        }
        QVERIFY(cpuOperators >= 3);
    }
};

WEIR_TEST(TestCopiesAndSharing)
#include "test_copies_and_sharing.moc"
