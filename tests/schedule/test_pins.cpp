#include "compiled.h"
#include "support/runner.h"

#include <QTest>

using namespace weir;
using namespace weir::test;

class TestPins : public QObject {
    Q_OBJECT

    static SharedCompilation pinned(Strategy strategy, std::vector<Pin> pins)
    {
        Settings settings = settingsFor(strategy);
        settings.pins = std::move(pins);
        return compileAndVerify(caseNamed("nets/cascade_conv_chain").model(), settings);
    }

    static const program::OperationNote& noteOf(const Compilation& result, int op)
    {
        const auto& operations = result.program.notes->operations;
        return *std::find_if(operations.begin(), operations.end(),
                             [&](const program::OperationNote& note) { return indexOf(note.operators.front()) == op; });
    }

    static bool isBuffered(const Compilation& result, int op)
    {
        const std::vector<program::BufferNote> buffers = buffersOf(result, program::BufferKind::Weights);
        return std::any_of(buffers.begin(), buffers.end(),
                           [&](const program::BufferNote& buffer) { return indexOf(buffer.owner) == op; });
    }

private slots:
    void aCascadeEndsWhereItIsPinned()
    {
        const SharedCompilation free = pinned(Strategy::Size, {});
        QVERIFY(noteOf(*free, 0).cascade == noteOf(*free, 2).cascade);
        const SharedCompilation cut = pinned(Strategy::Size, {{PinKind::EndCascade, OperatorId{1}}});
        QVERIFY(noteOf(*cut, 1).cascade != noteOf(*cut, 2).cascade);
        QVERIFY(cut->sramBytes() > free->sramBytes());
        QCOMPARE(cut->program.notes->cascades[noteOf(*cut, 1).cascade].endReason, "A constraint ends it here.");
    }

    void aStripeHasThePinnedHeight()
    {
        for (const Strategy strategy : {Strategy::Size, Strategy::Performance}) {
            for (const int rows : {1, 5, 8, 64}) {
                const SharedCompilation result = pinned(strategy, {{PinKind::StripeHeight, OperatorId{1}, rows}});
                QVERIFY(result->unmetPins.empty());
                QCOMPARE(noteOf(*result, 1).stripeRows, rows);
            }
        }
    }

    void weightsAreBufferedOrNotAsPinned()
    {
        QVERIFY(!isBuffered(*pinned(Strategy::Size, {}), 1));
        QVERIFY(isBuffered(*pinned(Strategy::Size, {{PinKind::BufferWeights, OperatorId{1}}}), 1));
        QVERIFY(isBuffered(*pinned(Strategy::Performance, {}), 1));
        QVERIFY(!isBuffered(*pinned(Strategy::Performance, {{PinKind::DirectWeights, OperatorId{1}}}), 1));
    }

    void aPinThatCannotHoldSaysWhy()
    {
        const SharedCompilation result = pinned(Strategy::Size, {{PinKind::StripeHeight, OperatorId{1}, 65},
                                                                 {PinKind::KeepOnCpu, OperatorId{3}},
                                                                 {PinKind::BufferWeights, OperatorId{3}},
                                                                 {PinKind::EndCascade, OperatorId{99}}});
        QVERIFY(result->outcomes[OperatorId{3}].kind == graph::Outcome::Kind::Cpu);
        QCOMPARE(result->unmetPins.size(), 3);
        QCOMPARE(result->unmetPins[0].reason, "A stripe of 65 rows was asked for, and the output has 64.");
        QCOMPARE(result->unmetPins[1].reason, "The operator runs no kernel on the NPU.");
        QCOMPARE(result->unmetPins[2].reason, "The model has no such operator.");
    }
};

WEIR_TEST(TestPins)
#include "test_pins.moc"
