#include "support/compiled.h"
#include "support/model_builder.h"
#include "support/runner.h"

#include <QTest>

using namespace weir;
using namespace weir::analyse;

namespace {

using Network = std::function<TensorId(ModelBuilder&)>;

SharedCompilation compiledNet(const Network& network, const Settings& settings)
{
    ModelBuilder net;
    const TensorId output = network(net);
    return test::compiled(test::loadBuilt(net.finish({output})), settings);
}

double peakOf(const Compilation& compilation)
{
    const AcceleratorSpec& spec = specOf(compilation.settings.target.accelerator);
    return spec.cores * spec.macsPerCore;
}

} // namespace

class TestMacs : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void areTheModelsWhateverTheRewrite_data()
    {
        QTest::addColumn<Network>("network");
        QTest::addColumn<int>("macs");
        const auto row = [](const char* name, int macs, const Network& network) {
            QTest::newRow(name) << network << macs;
        };
        row("a shallow input, whose width is folded", 11'059'200,
            [](auto& net) { return net.conv(net.input({1, 320, 320, 3}), 16, {.kernel = 3, .stride = 2}); });
        row("a wide stride", 4 * 4 * 8 * 25 * 6,
            [](auto& net) { return net.conv(net.input({1, 16, 16, 6}), 8, {.kernel = 5, .stride = 4}); });
        row("a wide dilation", 12 * 12 * 8 * 9 * 8,
            [](auto& net) { return net.conv(net.input({1, 12, 12, 8}), 8, {.kernel = 3, .dilation = 3}); });
        row("groups in a batch", 2 * 8 * 8 * 16 * 9 * 2,
            [](auto& net) { return net.conv(net.input({2, 8, 8, 8}), 16, {.kernel = 3}, 4); });
        row("a depth multiplier", 8 * 8 * 12 * 9,
            [](auto& net) { return net.depthwise(net.input({1, 8, 8, 4}), {.kernel = 3}, 3); });
        row("a transposed convolution", 6 * 6 * 8 * 9 * 4,
            [](auto& net) { return net.transposeConv(net.input({1, 6, 6, 8}), 4, {.kernel = 3, .stride = 2}); });
        row("a dense layer on a sequence", 5 * 20 * 12,
            [](auto& net) { return net.dense(net.input({1, 5, 20}), 12, FusedActivation::None, false); });
        row("a product of computed matrices", 2 * 5 * 7 * 3, [](auto& net) {
            return net.apply(OpCode::BatchMatmul, {net.input({2, 7, 5}), net.input({2, 7, 3})}, {.adjointLeft = true});
        });
        row("an LSTM", 2 * 3 * 4 * 8 * (10 + 8), [](auto& net) { return net.lstm(net.input({2, 3, 10}), 8); });
        row("a mean", 0, [](auto& net) { return net.mean(net.input({1, 7, 7, 16}), {1, 2}); });
        row("a fused pad", 8 * 8 * 8 * 9 * 8, [](auto& net) {
            const TensorId padded = net.pad(net.input({1, 8, 8, 8}), {0, 0, 1, 1, 1, 1, 0, 0});
            return net.conv(padded, 8, {.kernel = 3, .padding = PaddingMode::Valid});
        });
    }

    void areTheModelsWhateverTheRewrite()
    {
        QFETCH(Network, network);
        QFETCH(int, macs);
        for (const char* profile : {"u55-128-size", "u65-512-ded"}) {
            const SharedCompilation compilation = compiledNet(network, test::profileNamed(profile));
            const Analysis& analysis = compilation->analysis;
            QCOMPARE(analysis.totals.cpuOperators, 0);
            QCOMPARE(analysis.layers.back().macs, macs);
            QCOMPARE(analysis.totals.macs, macs);
            QCOMPARE(analysis.totals.macUtilisation, macs / (analysis.cycles * peakOf(*compilation)));
        }
    }

    void productsThatAreLeftOutKeepNoMacBusy()
    {
        const SharedCompilation compilation = compiledNet(
            [](auto& net) { return net.split(net.conv(net.input({1, 32, 32, 32}), 64, {.kernel = 3}), 8, 3)[0]; },
            test::profileNamed("u55-128-perf"));
        const Layer& layer = compilation->analysis.layers.front();
        QCOMPARE(layer.macs, 32 * 32 * 64 * 9 * 32);
        QVERIFY(layer.macUtilisation > 0);
        QVERIFY(layer.macUtilisation * layer.cycles <= layer.computeCycles + 1e-6);
    }

    void thoseOfTheCpuAreNotCounted()
    {
        Settings settings = test::profileNamed("u55-128-perf");
        settings.pins = {{PinKind::KeepOnCpu, OperatorId{0}, 0}};
        const SharedCompilation compilation =
            compiledNet([](auto& net) { return net.depthwise(net.conv(net.input({1, 8, 8, 8}), 16)); }, settings);
        QCOMPARE(compilation->analysis.totals.cpuOperators, 1);
        QCOMPARE(compilation->analysis.layers.front().macs, 0);
        QCOMPARE(compilation->analysis.totals.macs, 8 * 8 * 16 * 9);
    }

    void addUpAndFitInTheTimeThatTheMacsWork()
    {
        int layers = 0;
        for (const char* group : {"ops", "forms"}) {
            for (const test::Case& found : test::casesOf(group)) {
                const SharedCompilation compilation = test::compiled(found.model(), test::profileNamed("u55-32-size"));
                std::int64_t sum = 0;
                for (const Layer& layer : compilation->analysis.layers) {
                    QVERIFY2(layer.macUtilisation * layer.cycles <= layer.computeCycles + 1e-6, found.name.c_str());
                    QVERIFY2((layer.macs > 0) == (layer.macUtilisation > 0), found.name.c_str());
                    sum += layer.macs;
                    layers += layer.macs > 0 ? 1 : 0;
                }
                QCOMPARE(compilation->analysis.totals.macs, sum);
            }
        }
        QVERIFY(layers > 50);
    }
};

WEIR_TEST(TestMacs)
#include "test_macs.moc"
