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
        const auto isBypassed = [](const lower::Outcome& outcome) {
            return outcome.kind == lower::Outcome::Kind::Bypassed;
        };
        QCOMPARE(std::count_if(result->outcomes.begin(), result->outcomes.end(), isBypassed), 2);
        QCOMPARE(countDmas(*result, isa::DmaPurpose::Copy), 0);
        QCOMPARE(commandsOf<isa::Nop>(*result).size(), 0);
    }

    void anInputThatIsAlsoAnOutputIsCopied()
    {
        const SharedCompilation result = compileCase("nets/reshape_input_to_output");
        QCOMPARE(countDmas(*result, isa::DmaPurpose::Copy), 1);
        for (const isa::Command& command : commandsOf<isa::Dma>(*result)) {
            if (command.note.purpose == isa::DmaPurpose::Copy) {
                QCOMPARE(std::get<isa::Dma>(command.action).length, 112); // 105 bytes, rounded up.
            }
        }
    }

    void aCopyOntoItselfIsANopWithoutWords()
    {
        const SharedCompilation shared = compileCase("ops/reshape_only");
        const std::vector<isa::Command> nops = commandsOf<isa::Nop>(*shared);
        QCOMPARE(nops.size(), 1);
        QVERIFY(nops.front().words.empty());
        QCOMPARE(shared->program.arenaBytes, 112);

        const SharedCompilation apart = compileCase("ops/reshape_only", {Technique::InPlace});
        QCOMPARE(commandsOf<isa::Nop>(*apart).size(), 0);
        QCOMPARE(countDmas(*apart, isa::DmaPurpose::Copy), 1);
    }

    void sharedWeightsHaveOneStreamAndRecordsOfTheirOwn()
    {
        const SharedCompilation result = compileCase("nets/shared_weights_unrolled", {Technique::WeightBuffering});
        std::map<Bytes, std::set<Bytes>> recordsOfStream;
        int recordsOnly = 0;
        for (const isa::Command& command : commandsOf<isa::Kernel>(*result)) {
            if (const auto& kernel = std::get<isa::Kernel>(command.action); isa::hasWeights(kernel.arithmetic.kind)) {
                recordsOfStream[kernel.weights.cores[0].begin].insert(kernel.scales.cores[0].begin);
                recordsOnly += command.note.sharing == isa::WeightSharing::RecordsOnly ? 1 : 0;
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
        for (const isa::Segment& segment : result->program.segments) {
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
