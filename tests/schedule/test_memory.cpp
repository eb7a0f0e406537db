#include "compiled.h"
#include "support/runner.h"

#include <QTest>

using namespace weir;
using namespace weir::test;

/// Each technique for memory, by the bytes that it saves.
class TestMemory : public QObject {
    Q_OBJECT

    static Bytes leastBytes(const std::shared_ptr<const Model>& model, std::set<Technique> disabled = {})
    {
        return compileAndVerify(model, settingsFor(Strategy::Size, std::move(disabled)))->sramBytes();
    }

    static std::shared_ptr<const Model> bulge(int depth)
    {
        ModelBuilder net;
        const TensorId wide = net.conv(net.input({1, 32, 16, 1}), depth);
        return loadBuilt(net.finish({net.conv(wide, 1, {.kernel = 3})}));
    }

private slots:
    void aRollingBufferIsAsTallAsItsReadersWindow()
    {
        const SharedCompilation result = compileAndVerify(bulge(64), settingsFor(Strategy::Size));
        const std::vector<program::BufferNote> rolling = buffersOf(*result, program::BufferKind::Rolling);
        QCOMPARE(rolling.size(), 1);
        QCOMPARE(rolling.front().bytes.size(), 3 * 16 * 64);
        QVERIFY(result->sramBytes() <= 3 * 16 * 64 + 2 * 32 * 16);
        QVERIFY(leastBytes(bulge(64), {Technique::Cascades}) >= 32 * 16 * 64);
        QVERIFY(result->program.notes->cascades.front().bytesSaved > 28 * 16 * 64);
    }

    void ringsStayThatShortThroughStridesAndSkips()
    {
        const auto result = compileAndVerify(caseNamed("nets/resnet_blocks").model(), settingsFor(Strategy::Size));
        const std::vector<program::BufferNote> rings = buffersOf(*result, program::BufferKind::Rolling);
        QCOMPARE_GE(rings.size(), 8U);
        for (const program::BufferNote& ring : rings) {
            QCOMPARE_LE(ring.bytes.size(), 3 * ring.rowBytes);
        }
    }

    void seventeenChannelsCostLessThanThirtyTwo()
    {
        QVERIFY(leastBytes(bulge(17)) < leastBytes(bulge(32)) * 3 / 4);
        QCOMPARE(leastBytes(bulge(17), {Technique::DenseLayout}), leastBytes(bulge(32), {Technique::DenseLayout}));
    }

    void outputLiesOverConsumedInputInAlternateDirections()
    {
        ModelBuilder net;
        TensorId x = net.input({1, 32, 16, 16});
        for (int layer = 0; layer < 12; ++layer) {
            x = net.depthwise(x);
        }
        const auto model = loadBuilt(net.finish({x}));
        constexpr Bytes row = 16 * 16;
        QCOMPARE(leastBytes(model, {Technique::Cascades}), 34 * row);
        QVERIFY(leastBytes(model, {Technique::Cascades, Technique::BottomUp}) > 44 * row);
        QCOMPARE(leastBytes(model, {Technique::Cascades, Technique::Overlay}), 64 * row);
    }

    void layersThatShareAnInputTakeTurnsToLieOverIt()
    {
        ModelBuilder net;
        const TensorId input = net.input({1, 32, 16, 32});
        const auto model =
            loadBuilt(net.finish({net.concat({net.conv(input, 16), net.conv(input, 16, {.kernel = 3})}, 3)}));
        constexpr Bytes row = 16 * 32;
        QCOMPARE_LE(leastBytes(model), 36 * row);
        QCOMPARE_GE(leastBytes(model, {Technique::Cascades}), 48 * row);
    }

    void aCascadeCrossesASkipConnection()
    {
        ModelBuilder net;
        const TensorId skip = net.conv(net.input({1, 32, 16, 1}), 32);
        const TensorId sum = net.add(skip, net.conv(net.depthwise(skip), 32));
        const auto model = loadBuilt(net.finish({net.conv(sum, 1)}));
        constexpr Bytes tensor = 32 * 16 * 32;
        QVERIFY(leastBytes(model) < tensor / 3);
        QVERIFY(leastBytes(model, {Technique::Forks}) > tensor);
    }

    void aCascadeCrossesAConcatenationAPadAndAnUpscaling()
    {
        ModelBuilder net;
        const TensorId x = net.input({1, 32, 16, 1});
        const TensorId joined = net.concat({net.conv(x, 32), net.conv(x, 32, {.kernel = 3})}, 3);
        const TensorId padded = net.pad(joined, {0, 0, 1, 1, 1, 1, 0, 0});
        const TensorId pooled = net.depthwise(padded, {.kernel = 3, .padding = PaddingMode::Valid});
        const TensorId doubled = net.apply(OpCode::ResizeNearestNeighbor, {pooled, net.integers({64, 32})});
        QVERIFY(leastBytes(loadBuilt(net.finish({net.conv(doubled, 1)}))) < 32 * 16 * 64 / 2);
    }

    void aSequenceIsStripedAlongItsWidth()
    {
        ModelBuilder net;
        const TensorId wide = net.conv(net.input({1, 1, 256, 2}), 64, {.kernel = 1, .kernelWidth = 5});
        const auto model = loadBuilt(net.finish({net.conv(wide, 2, {.kernel = 1, .kernelWidth = 9})}));
        QVERIFY(leastBytes(model) < 256 * 64 / 4);
        QVERIFY(leastBytes(model, {Technique::WidthStripes}) > 256 * 64);
    }

    void anElementwiseOperationWorksInPlace()
    {
        ModelBuilder net;
        const auto model = loadBuilt(net.finish({net.add(net.input({1, 8, 8, 16}), net.input({1, 8, 8, 16}))}));
        QCOMPARE(leastBytes(model), 2 * 1024);
        QCOMPARE(leastBytes(model, {Technique::InPlace, Technique::Overlay}), 3 * 1024);
    }

    void aBranchThatFreesATensorRunsFirst()
    {
        ModelBuilder net;
        const TensorId early = net.dense(net.input({1, 4}), 4000);
        const TensorId small = net.dense(early, 4);
        const TensorId late = net.dense(net.dense(small, 4000), 4);
        const auto model = loadBuilt(net.finish({late, net.dense(early, 8), net.dense(small, 2)}));
        QVERIFY(leastBytes(model) < 4200);
    }

    void anUnusedInputHasBytesOfItsOwn()
    {
        ModelBuilder net;
        const TensorId used = net.input({1, 64});
        const TensorId unused = net.input({1, 64});
        const auto result = compileAndVerify(loadBuilt(net.finish({net.dense(used, 4)})), settingsFor(Strategy::Size));
        QVERIFY(std::abs(result->program.offsets.at(used) - result->program.offsets.at(unused)) >= 64);
    }
};

WEIR_TEST(TestMemory)
#include "test_memory.moc"
