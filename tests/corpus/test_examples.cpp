#include "corpus.h"
#include "support/profiles.h"
#include "support/runner.h"

using namespace weir;

namespace {

test::Judgement judgeExample(const std::string& name, const Settings& settings)
{
    const auto model = test::modelAt(test::sourceDirectory() / "resources" / "examples" / (name + ".tflite"));
    Compiler compiler(model);
    return test::judge(compiler, settings, {test::referenceSet(*model, test::seededInputs(*model, 1))});
}

bool hasCommand(const test::Judgement& judgement, bool (*matches)(const program::Command&))
{
    const std::vector<program::Command>& commands = judgement.compilation->program.segments.front().commands;
    return std::any_of(commands.begin(), commands.end(), matches);
}

} // namespace

/// Each example shows what resources/examples/README.md says of it.
class TestExamples : public QObject {
    Q_OBJECT

private slots:
    void theLimitMovesSramAndTime()
    {
        const test::Judgement small = judgeExample("image_classifier", test::profileNamed("u55-128-size"));
        const test::Judgement fast = judgeExample("image_classifier", test::profileNamed("u55-128-perf"));
        WEIR_VERIFY_EMPTY(small.fault + fast.fault);
        const std::vector<FrontierPoint>& frontier = small.compilation->frontier;
        QVERIFY(frontier.size() >= 5);
        QVERIFY(frontier.back().sramBytes > frontier.front().sramBytes * 3 / 2);
        QVERIFY(frontier.front().cycles > frontier.back().cycles * 1.5);
        QVERIFY(!small.compilation->program.notes->cascades.empty());
        QVERIFY(hasCommand(fast, [](const program::Command& command) {
            return command.note.purpose == program::DmaPurpose::Weights;
        }));
    }

    void aReshapeBecomesANop()
    {
        const test::Judgement judgement = judgeExample("keyword_spotter", test::profileNamed("u55-128-perf"));
        WEIR_VERIFY_EMPTY(judgement.fault);
        QVERIFY(hasCommand(judgement, [](const program::Command& command) {
            return std::holds_alternative<program::Nop>(command.action);
        }));
    }

    void cpuOperatorsSplitTheGraph()
    {
        const test::Judgement judgement = judgeExample("segmenter", test::profileNamed("u55-128-perf"));
        WEIR_VERIFY_EMPTY(judgement.fault);
        QCOMPARE(judgement.cpuOperators, 3);
        QCOMPARE(judgement.npuRegions, 2);
    }
};

WEIR_TEST(TestExamples)
#include "test_examples.moc"
