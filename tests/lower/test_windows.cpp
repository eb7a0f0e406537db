#include "lower/lowered.h"
#include "support/runner.h"

using namespace weir;
using test::Lowered;

/// Windows and sizes beyond the limits of one kernel.
class TestWindows : public QObject {
    Q_OBJECT

private slots:
    void anyStrideAndDilationIsExact()
    {
        for (int seed = 0; seed < 400; ++seed) {
            ModelBuilder net(seed % 4 == 0 ? DataType::Int16 : DataType::Int8, seed);
            const auto draw = [&](int most) { return static_cast<int>(net.draw(1, most)); };
            const TensorId x =
                net.input({draw(2), seed % 3 == 0 ? 1 : draw(14), seed % 5 == 0 ? 1 : draw(20), draw(4)});
            const WindowSpec pool{.kernel = draw(4), .stride = draw(6), .kernelWidth = draw(5), .strideWidth = draw(8)};
            WindowSpec dilated = pool;
            dilated.dilation = draw(6);
            dilated.dilationWidth = draw(9);
            const Lowered lowered(
                net.finish({net.conv(x, 3, dilated), net.depthwise(x, dilated, draw(2)), net.maxPool(x, pool),
                            net.averagePool(x, pool), net.transposeConv(x, 2, pool)}));
            WEIR_VERIFY_EMPTY(lowered.fault());
            QCOMPARE(lowered.cpuOperators(), 0);
        }
    }

    void everyBilinearResizeIsExactOrLeftToTheCpu()
    {
        int onNpu = 0;
        for (int seed = 0; seed < 3000; ++seed) {
            ModelBuilder net(std::array{DataType::Int8, DataType::UInt8, DataType::Int16}[seed % 3], seed);
            const auto draw = [&](int most) { return static_cast<int>(net.draw(1, most)); };
            const auto inputs = [&] { return draw(3) == 1 ? 1 : draw(9); };
            const auto outputs = [&] { return draw(3) == 1 ? draw(40) : 1 << draw(5); };
            const int mode = draw(3);
            const TensorId x = net.input({1, inputs(), inputs(), 8});
            const TensorId size = net.integers({outputs(), outputs()});
            Options options;
            options.alignCorners = mode == 1;
            options.halfPixelCentres = mode == 2;
            const Lowered lowered(net.finish({net.apply(OpCode::ResizeBilinear, {x, size}, options)}));
            if (lowered.cpuOperators() == 0) {
                WEIR_VERIFY_EMPTY(lowered.fault());
                ++onNpu;
            }
        }
        QCOMPARE_GT(onNpu, 500);
    }

    void sizesBeyondTheHardwareAreSplit()
    {
        ModelBuilder net;
        const TensorId x = net.input({1, 1, 70001, 1});
        const Lowered lowered(
            net.finish({net.add(x, net.conv(x, 1, {.kernel = 1, .kernelWidth = 3})), net.mean(x, {2})}));
        WEIR_VERIFY_EMPTY(lowered.fault());
        QCOMPARE(lowered.cpuOperators(), 0);
    }

    void anOutputBoxGivesTheBoxOfEachInput()
    {
        ModelBuilder net;
        const TensorId x = net.conv(net.input({1, 9, 9, 32}), 16, {.kernel = 3, .stride = 2});
        const Lowered lowered(net.finish({net.mul(net.depthwise(x), net.noise({16}, x))}));
        WEIR_VERIFY_LOWERED(lowered, "conv depthwise mul");
        const graph::ViewBox box{{0, 2}, {3, 5}, {8, 16}};
        QCOMPARE(lowered.kernel(0).inputBox(0, box), (graph::ViewBox{{0, 4}, {5, 9}, {0, 32}}));
        QCOMPARE(lowered.kernel(1).inputBox(0, box), (graph::ViewBox{{0, 3}, {2, 5}, {8, 16}}));
        QCOMPARE(lowered.kernel(2).inputBox(0, box), box);
        QCOMPARE(lowered.kernel(2).inputBox(1, box), (graph::ViewBox{{0, 1}, {0, 1}, {8, 16}}));
    }

    void longSequenceWithAWideStrideIsOneKernel()
    {
        ModelBuilder net;
        const WindowSpec window{
            .kernel = 5, .stride = 4, .padding = PaddingMode::Valid, .kernelWidth = 1, .strideWidth = 1};
        const Lowered lowered(net.finish({net.depthwise(net.input({1, 400, 1, 8}), window)}));
        WEIR_VERIFY_LOWERED(lowered, "depthwise");
    }

    void patchEmbeddingIsOneOperation()
    {
        ModelBuilder net;
        const Lowered lowered(net.finish({net.conv(net.input({1, 24, 32, 3}), 16, {.kernel = 8, .stride = 8})}));
        WEIR_VERIFY_LOWERED(lowered, "conv");
        QCOMPARE(lowered.kernel(0).window.y.stride, 8);
    }

    void dilatedSequenceIsOneOperation()
    {
        for (const bool isRow : {false, true}) {
            ModelBuilder net;
            const WindowSpec window = isRow ? WindowSpec{.kernelWidth = 3, .dilationWidth = 8}
                                            : WindowSpec{.kernel = 3, .dilation = 8, .kernelWidth = 1};
            const TensorId x = net.input({1, isRow ? 1 : 64, isRow ? 64 : 1, 8});
            const Lowered lowered(net.finish({net.depthwise(net.conv(x, 8, window), window)}));
            WEIR_VERIFY_LOWERED(lowered, "conv depthwise");
        }
    }

    void shallowStridedInputFoldsIntoDepth()
    {
        ModelBuilder net;
        const Lowered lowered(net.finish({net.conv(net.input({1, 16, 16, 3}), 8, {.kernel = 3, .stride = 2})}));
        WEIR_VERIFY_LOWERED(lowered, "conv");
        QCOMPARE(lowered.kernel(0).input().size, (Extent{16, 8, 6}));
    }

    void spectrogramIsUnfoldedFirst()
    {
        ModelBuilder net;
        const Lowered lowered(
            net.finish({net.conv(net.input({1, 49, 10, 1}), 64, {.kernel = 10, .stride = 2, .kernelWidth = 4})}));
        WEIR_VERIFY_LOWERED(lowered, "conv conv");
        QCOMPARE(lowered.kernel(1).input().size, (Extent{49, 5, 4}));
    }

    void shallowKernelsAreDeepened()
    {
        ModelBuilder net;
        const TensorId x = net.conv(net.input({1, 32, 48, 8}), 2);
        const Lowered lowered(net.finish({net.add(x, net.noise({1, 32, 48, 2}, x))}));
        WEIR_VERIFY_LOWERED(lowered, "conv add");
        QCOMPARE(lowered.kernel(0).output.size, (Extent{32, 12, 8}));
        QCOMPARE(lowered.kernel(1).output.size.depth % 8, 0);
    }

    void constantIsReadInLongRuns()
    {
        ModelBuilder net;
        const TensorId x = net.split(net.input({100, 4, 4}), 2, 1)[0];
        const Lowered lowered(net.finish({net.mul(x, net.noise({100, 2, 4}, x))}));
        WEIR_VERIFY_LOWERED(lowered, "mul");
        QCOMPARE(lowered.kernel(0).inputs[1].size, (Extent{2, 100, 4}));
        QCOMPARE(lowered.kernel(0).inputs[1].strideX, 4);
    }

    void transposedConvolutionMultipliesNoZeros()
    {
        ModelBuilder net;
        const Lowered lowered(
            net.finish({net.transposeConv(net.input({1, 6, 6, 16}), 16, {.kernel = 3, .stride = 2})}));
        WEIR_VERIFY_LOWERED(lowered, "conv conv conv conv");
        std::size_t weights = 0;
        for (int phase = 0; phase < 4; ++phase) {
            weights += lowered.kernel(phase).filter->values.size();
        }
        QCOMPARE(weights, 16 * 3 * 3 * 16);
    }

    void meanIsOneKernelWhereItFits()
    {
        ModelBuilder net;
        const TensorId x = net.input({1, 7, 7, 20});
        const Lowered lowered(net.finish({net.mean(x, {1, 2}), net.mean(x, {3})}));
        WEIR_VERIFY_LOWERED(lowered, "depthwise conv");
    }

    void largeMeansAreRoundedOnce()
    {
        for (const Shape& shape :
             {Shape{1, 20, 30, 3}, {1, 72, 100, 2}, {1, 70, 131, 2}, {1, 1, 4099, 2}, {2, 67, 67, 2}}) {
            for (const DataType type : {DataType::UInt8, DataType::Int16}) {
                ModelBuilder net(type);
                const Lowered lowered(net.finish({net.mean(net.input(shape), {1, 2})}));
                WEIR_VERIFY_EMPTY(lowered.fault());
                QCOMPARE(lowered.cpuOperators(), 0);
            }
        }
    }

    void batchOfRowsIsSquared()
    {
        ModelBuilder net;
        const TensorId x = net.dense(net.input({64, 20}), 24);
        const Lowered lowered(net.finish({net.add(x, net.dense(x, 24))}));
        WEIR_VERIFY_LOWERED(lowered, "conv conv add");
        for (int operation = 0; operation < 3; ++operation) {
            QCOMPARE(lowered.kernel(operation).output.size, (Extent{8, 8, 24}));
        }
    }

    void softmaxKeepsItsRows()
    {
        ModelBuilder net;
        const Lowered lowered(net.finish({net.softmax(net.input({1, 12, 10, 7}))}));
        WEIR_VERIFY_EMPTY(lowered.fault());
        QCOMPARE(lowered.graph.operations.count(), 26);
        for (int operation = 1; operation < 26; ++operation) {
            QCOMPARE(lowered.kernel(operation).output.size.height, 12);
        }
    }
};

WEIR_TEST(TestWindows)
#include "test_windows.moc"
