#include "graph/dump.h"
#include "lower/lowered.h"
#include "support/runner.h"

using namespace weir;
using test::Lowered;
using Kind = graph::Outcome::Kind;

/// Operators that only move data, and the copies that they do and do not need.
class TestViews : public QObject {
    Q_OBJECT

private slots:
    void reshapeOfAPrivateResultIsBypassed()
    {
        ModelBuilder net;
        const Lowered lowered(net.finish({net.dense(net.reshape(net.conv(net.input({1, 4, 4, 3}), 8), {1, 128}), 10)}));
        WEIR_VERIFY_LOWERED(lowered, "conv conv");
        QCOMPARE(lowered.outcome(1).kind, Kind::Bypassed);
    }

    void reshapeOfAnInputOrASharedResultIsACopy()
    {
        ModelBuilder net;
        const TensorId x = net.conv(net.reshape(net.input({1, 48}), {1, 4, 4, 3}), 8);
        const Lowered lowered(net.finish({net.reshape(x, {128}), x}));
        WEIR_VERIFY_LOWERED(lowered, "copy conv copy");
        QCOMPARE(lowered.outcome(0).kind, Kind::Npu);
    }

    void producersWriteIntoNestedConcatenations()
    {
        ModelBuilder net;
        const TensorId x = net.input({1, 8, 8, 4});
        const TensorId a = net.conv(x, 16);
        const TensorId b = net.conv(x, 8);
        const TensorId c = net.conv(a, 8);
        net[b].quantisation = net[c].quantisation = net[a].quantisation;
        const Lowered lowered(net.finish({net.concat({net.concat({a, b}, 3), c}, 3)}));
        WEIR_VERIFY_EMPTY(lowered.fault());
        QCOMPARE(QString::fromStdString(graph::dump(lowered.graph)),
                 "v0 256 bytes input tensor 0\n"
                 "v1 2048 bytes output tensor 11\n"
                 "conv v0[8x8x4 i8] -> v1[8x8x16 i8 by 256,32] #0\n"
                 "conv v0[8x8x4 i8] -> v1+16[8x8x8 i8 by 256,32] #1\n"
                 "conv v1[8x8x16 i8 by 256,32] -> v1+24[8x8x8 i8 by 256,32] #2\n");
    }

    void longSkipIsCopiedLate()
    {
        ModelBuilder net;
        const TensorId skip = net.conv(net.input({1, 8, 8, 4}), 16);
        TensorId x = skip;
        for (int layer = 0; layer < 10; ++layer) {
            x = net.conv(x, 16);
        }
        net[x].quantisation = net[skip].quantisation;
        const Lowered lowered(net.finish({net.conv(net.concat({skip, x}, 3), 4)}));
        WEIR_VERIFY_EMPTY(lowered.fault());
        QVERIFY(lowered.kinds().ends_with("conv average conv"));
    }

    void branchesOfAFanAreNoSkips()
    {
        for (const int branches : {10, 100}) {
            ModelBuilder net;
            const TensorId x = net.input({1, 4, 4, 4});
            std::vector<TensorId> parts;
            for (int branch = 0; branch < branches; ++branch) {
                parts.push_back(net.conv(net.conv(x, 4), 8));
                net[parts.back()].quantisation = net[parts.front()].quantisation;
            }
            const Lowered lowered(net.finish({net.conv(net.concat(parts, 3), 4)}));
            WEIR_VERIFY_EMPTY(lowered.fault());
            QCOMPARE(lowered.graph.operations.count(), 2 * branches + 1);
        }
    }

    void concatenationsOfTheSamePartsLieInOneAnother()
    {
        for (const bool prepends : {false, true}) {
            for (const int layers : {12, 24, 60}) {
                ModelBuilder net;
                std::vector<TensorId> parts{net.conv(net.input({1, 4, 4, 3}), 8)};
                TensorId all = parts.front();
                for (int layer = 0; layer < layers; ++layer) {
                    const TensorId part = net.conv(all, 4);
                    net[part].quantisation = net[all].quantisation;
                    parts.insert(prepends ? parts.begin() : parts.end(), part);
                    all = net.concat(parts, 3);
                }
                const Lowered lowered(net.finish({net.conv(all, 4)}));
                WEIR_VERIFY_EMPTY(lowered.fault());
                QCOMPARE(lowered.graph.operations.count(), layers + 2);
                QCOMPARE(lowered.graph.values.count(), 3);
            }
        }
    }

    void neighbouringSlicesAreOnePart()
    {
        ModelBuilder net;
        const std::vector<TensorId> halves = net.split(net.conv(net.input({1, 6, 6, 8}), 32), 2, 3);
        const TensorId third = net.depthwise(halves[1]);
        net[third].quantisation = net[halves[0]].quantisation;
        const Lowered lowered(net.finish({net.conv(net.concat({halves[0], halves[1], third}, 3), 8)}));
        WEIR_VERIFY_LOWERED(lowered, "conv depthwise conv");
        const Lowered swapped(net.finish({net.conv(net.concat({halves[1], halves[0], third}, 3), 8)}));
        WEIR_VERIFY_LOWERED(swapped, "conv depthwise average average conv");
    }

    void partOfTwoConcatenationsKeepsNeitherAlive()
    {
        ModelBuilder net;
        const TensorId shared = net.conv(net.input({1, 8, 8, 4}), 8);
        const auto extended = [&](TensorId from) {
            const TensorId part = net.conv(from, 24);
            net[part].quantisation = net[shared].quantisation;
            return net.conv(net.concat({shared, part}, 3), 4);
        };
        const Lowered lowered(net.finish({extended(extended(shared))}));
        WEIR_VERIFY_LOWERED(lowered, "conv conv average conv conv average conv");
    }

    void splitIsAView()
    {
        ModelBuilder net;
        const std::vector<TensorId> parts = net.split(net.input({1, 6, 6, 32}), 2, 3);
        const Lowered lowered(net.finish({net.add(parts[0], net.depthwise(parts[1]))}));
        WEIR_VERIFY_LOWERED(lowered, "depthwise add");
    }

    void transposesCancelAcrossElementwiseOperators()
    {
        ModelBuilder net;
        const TensorId planar = net.transpose(net.conv(net.input({1, 6, 5, 4}), 8), {0, 3, 1, 2});
        const TensorId scaled = net.mul(planar, net.noise({8, 1, 1}, planar));
        const Lowered lowered(net.finish({net.conv(net.transpose(net.add(scaled, planar), {0, 2, 3, 1}), 8)}));
        WEIR_VERIFY_LOWERED(lowered, "conv mul add conv");
        QCOMPARE(lowered.kernel(2).output.size, (Extent{6, 5, 8}));
    }

    void transposeFusesIntoItsProducer()
    {
        ModelBuilder net;
        const Lowered lowered(net.finish({net.transpose(net.conv(net.input({1, 6, 5, 4}), 8), {0, 2, 1, 3})}));
        WEIR_VERIFY_LOWERED(lowered, "conv");
    }

    void transposeOfADenseResultGoesIntoItsWeights()
    {
        ModelBuilder net;
        const TensorId planar = net.reshape(net.dense(net.input({1, 10}), 120), {1, 6, 5, 4});
        const Lowered lowered(net.finish({net.depthwise(net.transpose(planar, {0, 2, 3, 1}))}));
        WEIR_VERIFY_LOWERED(lowered, "conv depthwise");
    }

    void channelShuffleGoesIntoWeights()
    {
        ModelBuilder net;
        const TensorId groups = net.reshape(net.maxPool(net.input({1, 6, 5, 24}), {.kernel = 2}), {1, 6, 5, 3, 8});
        const TensorId shuffled = net.reshape(net.transpose(groups, {0, 1, 2, 4, 3}), {1, 6, 5, 24});
        const Lowered lowered(net.finish({net.conv(net.depthwise(shuffled), 8)}));
        WEIR_VERIFY_LOWERED(lowered, "maxpool depthwise conv");
    }

    void gatheredChannelsGoIntoWeights()
    {
        ModelBuilder net;
        const auto pick = [&](TensorId x) {
            return net.apply(OpCode::Gather, {x, net.integers({3, 0, 5, 1, 2})}, {.axis = 3});
        };
        const Lowered lowered(net.finish({pick(net.conv(pick(net.input({1, 6, 5, 6})), 6, {.kernel = 3}))}));
        WEIR_VERIFY_LOWERED(lowered, "conv");
    }

    void planarImageIsInterleavedByAConvolution()
    {
        ModelBuilder net;
        const Lowered lowered(net.finish({net.transpose(net.input({1, 3, 64, 64}), {0, 2, 3, 1})}));
        WEIR_VERIFY_EMPTY(lowered.fault());
        QVERIFY(lowered.kernel(0).filter);
        QVERIFY(lowered.kernel(0).output.size.depth >= 24);
    }

    void unusedInputIsStillExposed()
    {
        ModelBuilder net;
        const TensorId unused = net.input({1, 4});
        const Lowered lowered(net.finish({net.conv(net.input({1, 4, 4, 3}), 8)}));
        WEIR_VERIFY_LOWERED(lowered, "conv");
        QCOMPARE(lowered.graph.values.front().exposedAs, unused);
    }
};

WEIR_TEST(TestViews)
#include "test_views.moc"
