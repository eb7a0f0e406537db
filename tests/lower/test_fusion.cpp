#include "lower/lowered.h"
#include "support/runner.h"

using namespace weir;
using test::Lowered;
using Kind = graph::Outcome::Kind;

/// What fuses into its producer, and what folds into its reader.
class TestFusion : public QObject {
    Q_OBJECT

private slots:
    void tablesCompose()
    {
        ModelBuilder net;
        const TensorId x = net.conv(net.input({1, 6, 6, 4}), 8);
        const Lowered lowered(net.finish({net.apply(OpCode::HardSwish, {net.apply(OpCode::Tanh, {x})})}));
        WEIR_VERIFY_LOWERED(lowered, "conv");
        QCOMPARE(lowered.outcome(2).kind, Kind::Fused);
        QCOMPARE(indexOf(lowered.outcome(2).host), 0);
    }

    void siluIsOneTable()
    {
        ModelBuilder net;
        const TensorId x = net.conv(net.input({1, 6, 6, 4}), 8);
        const Lowered lowered(net.finish({net.mul(x, net.apply(OpCode::Logistic, {x}))}));
        WEIR_VERIFY_LOWERED(lowered, "conv");
    }

    void floatIslandIsOneTable()
    {
        ModelBuilder net;
        const TensorId real = net.convert(net.conv(net.input({1, 6, 6, 4}), 8), DataType::Float32);
        const Lowered lowered(net.finish({net.convert(net.apply(OpCode::Sin, {real}), DataType::Int8)}));
        WEIR_VERIFY_LOWERED(lowered, "conv");
        QCOMPARE(lowered.outcome(1).kind, Kind::Fused);
    }

    void secondReaderKeepsTheTableOff()
    {
        ModelBuilder net;
        const TensorId x = net.conv(net.input({1, 6, 6, 4}), 8);
        const Lowered lowered(net.finish({net.apply(OpCode::Tanh, {x}), net.conv(x, 4)}));
        WEIR_VERIFY_LOWERED(lowered, "conv average conv");
    }

    void tableStaysOffAnAverage()
    {
        ModelBuilder net;
        const Lowered lowered(
            net.finish({net.apply(OpCode::Tanh, {net.averagePool(net.input({1, 8, 8, 8}), {.kernel = 3})})}));
        WEIR_VERIFY_LOWERED(lowered, "average average");
    }

    void tableReachesThroughAConcatenation()
    {
        ModelBuilder net;
        const TensorId x = net.input({1, 8, 8, 4});
        const TensorId whole = net.concat({net.conv(x, 8), net.conv(x, 16)}, 3);
        const Lowered lowered(net.finish({net.apply(OpCode::Logistic, {whole})}));
        WEIR_VERIFY_LOWERED(lowered, "conv conv");
    }

    void reluIsAClamp()
    {
        for (const DataType type : {DataType::Int8, DataType::Int16}) {
            ModelBuilder net(type);
            const TensorId x = net.conv(net.input({1, 4, 4, 4}), 8);
            const TensorId y = net.apply(OpCode::Relu, {x});
            net[y].quantisation = net[x].quantisation;
            const Lowered lowered(net.finish({y}));
            WEIR_VERIFY_LOWERED(lowered, "conv");
            QVERIFY(!lowered.kernel(0).table);
        }
    }

    void convolutionReadsUnsignedInput()
    {
        ModelBuilder net;
        const TensorId bytes = net.input({1, 8, 8, 3}, DataType::UInt8);
        const TensorId x = net.convert(bytes, DataType::Int8);
        net[x].quantisation = {{net[bytes].scale()}, {net[bytes].zeroPoint() - 128}};
        const Model model = net.finish({net.conv(x, 8, {.kernel = 3})});
        const Lowered bold(model);
        const Lowered conservative(model, {.conservative = true});
        WEIR_VERIFY_LOWERED(bold, "conv");
        WEIR_VERIFY_LOWERED(conservative, "average conv");
    }

    void padFoldsIntoWindows()
    {
        ModelBuilder net;
        const TensorId x = net.pad(net.input({1, 8, 8, 8}), {0, 0, 1, 1, 1, 1, 0, 0});
        const WindowSpec window{.kernel = 3, .padding = PaddingMode::Valid};
        const Lowered lowered(
            net.finish({net.conv(x, 8, window), net.depthwise(x, window), net.averagePool(x, window)}));
        WEIR_VERIFY_LOWERED(lowered, "conv depthwise depthwise");
        QCOMPARE(lowered.outcome(0).kind, Kind::Fused);
    }

    void padOfWholeStepsFoldsThroughSpaceToBatch()
    {
        for (const auto& [before, kinds] : {std::pair(4, "conv conv conv"), {3, "conv average average conv conv"}}) {
            ModelBuilder net;
            const TensorId blocks = net.integers({1, 2});
            const TensorId x = net.conv(net.input({1, 1, 32, 8}), 8);
            const TensorId phases =
                net.apply(OpCode::SpaceToBatchNd, {x, blocks, net.integers({0, 0, before, 4 - before}, Shape{2, 2})});
            const TensorId y = net.conv(phases, 8, {.padding = PaddingMode::Valid, .kernelWidth = 3});
            const Lowered lowered(net.finish({net.conv(
                net.apply(OpCode::BatchToSpaceNd, {y, blocks, net.integers({0, 0, 0, 0}, Shape{2, 2})}), 8)}));
            WEIR_VERIFY_LOWERED(lowered, kinds);
        }
    }

    void padThatCanWinAMaxPoolStays()
    {
        ModelBuilder net;
        const TensorId x = net.pad(net.conv(net.input({1, 8, 8, 8}), 8), {0, 0, 1, 0, 0, 0, 0, 0});
        const Lowered lowered(net.finish({net.maxPool(x, {.kernel = 2, .padding = PaddingMode::Valid})}));
        WEIR_VERIFY_LOWERED(lowered, "conv average maxpool");
    }

    void aTableAloneGivesWayToAFasterKernel()
    {
        for (const auto& [name, kinds] : {std::pair("ops/abs", "abs"), {"ops/mul_square", "mul"}}) {
            const Lowered lowered(*test::caseNamed(name).model());
            WEIR_VERIFY_LOWERED(lowered, kinds);
            QVERIFY(!lowered.kernel(0).table);
        }
    }

    void wideLeakyReluIsExactAtAnySlope()
    {
        int maxima = 0;
        for (int seed = 0; seed < 60; ++seed) {
            ModelBuilder net(DataType::Int16, seed);
            const TensorId x = net.input({256, 256});
            const TensorId y = net.apply(OpCode::LeakyRelu, {x}, {.alpha = static_cast<float>(net.draw(1, 99)) / 100});
            net[y].quantisation.scales = {net[x].scale() * static_cast<float>(net.draw(3, 400)) / 10};
            const Lowered lowered(net.finish({y}));
            WEIR_VERIFY_EMPTY(lowered.fault());
            maxima += lowered.kinds().ends_with("max") ? 1 : 0;
        }
        QCOMPARE_GT(maxima, 30);
    }

    void depthPadMergesIntoAdd()
    {
        ModelBuilder net;
        const TensorId x = net.input({1, 8, 8, 24});
        const TensorId skip = net.pad(x, {0, 0, 0, 0, 0, 0, 0, 8});
        const Lowered lowered(net.finish({net.add(skip, net.conv(x, 32))}));
        WEIR_VERIFY_LOWERED(lowered, "conv add average");
        QCOMPARE(lowered.kernel(2).output.size.depth, 8);
    }

    void doublingFoldsOnlyWhereConfirmed()
    {
        ModelBuilder net;
        const TensorId x = net.apply(OpCode::ResizeNearestNeighbor, {net.input({1, 4, 4, 8}), net.integers({8, 8})});
        const TensorId unpadded = net.depthwise(x, {.kernel = 3, .padding = PaddingMode::Valid});
        const Lowered folded(net.finish({unpadded}));
        const Lowered apart(net.finish({net.depthwise(x)}));
        WEIR_VERIFY_LOWERED(folded, "depthwise");
        WEIR_VERIFY_LOWERED(apart, "average depthwise");
    }

    void equalWeightsAndTablesAreShared()
    {
        ModelBuilder net;
        const TensorId x = net.input({1, 8, 8, 8});
        const TensorId first = net.conv(x, 8);
        const Operator again = net.lastOperator();
        const TensorId second = net.applyAs({again.code, again.inputs, {}, again.options}, net[first]);
        const Lowered lowered(net.finish({net.apply(OpCode::Tanh, {first}), net.apply(OpCode::Tanh, {second})}));
        WEIR_VERIFY_LOWERED(lowered, "conv conv");
        QCOMPARE(lowered.kernel(0).filter, lowered.kernel(1).filter);
        QCOMPARE(lowered.kernel(0).table, lowered.kernel(1).table);
    }
};

WEIR_TEST(TestFusion)
#include "test_fusion.moc"
