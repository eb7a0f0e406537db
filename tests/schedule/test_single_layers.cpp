#include "compiled.h"
#include "emit/emit.h"
#include "lower/lower.h"
#include "schedule/prepare/prepare.h"
#include "schedule/variants/run_table.h"
#include "support/runner.h"

#include <QTest>

using namespace weir;
using namespace weir::test;

namespace {

using Layer = std::function<TensorId(ModelBuilder&, TensorId)>;

std::shared_ptr<const Model> modelOf(const Shape& input, const Layer& layer, DataType type = DataType::Int8)
{
    ModelBuilder net(type);
    return loadBuilt(net.finish({layer(net, net.input(input))}));
}

/// The schedules of one lowering alone: the usual one, unless it takes some alternatives.
schedule::Frontier withoutAlternatives(const Model& model, const Settings& settings, lower::Alternatives taken = {})
{
    lower::LoweringSettings lowering = {&npu::capabilitiesOf(settings.target.accelerator)};
    lowering.alternatives = std::move(taken);
    graph::Graph graph = lower::lowerModel(model, lowering);
    graph.alternatives.clear();
    weights::Cache weights;
    return schedule::FrontierSearch(std::make_shared<const graph::Graph>(std::move(graph)), settings, weights,
                                    emit::measureSchedule, {})
        .frontier({}, {});
}

Layer resizedTo(int side, bool alignCorners)
{
    return [=](ModelBuilder& net, TensorId x) {
        return net.apply(OpCode::ResizeNearestNeighbor, {x, net.integers({side, side})},
                         {.alignCorners = alignCorners});
    };
}

Layer transposedTo(const std::vector<int>& order)
{
    return [=](ModelBuilder& net, TensorId x) { return net.transpose(x, order); };
}

} // namespace

class TestSingleLayers : public QObject {
    Q_OBJECT

private slots:
    void anAlternativeLoweringIsTakenWhereItIsFaster_data()
    {
        QTest::addColumn<std::shared_ptr<const Model>>("model");
        QTest::addColumn<QString>("profile");
        const auto row = [](const char* name, const char* profile, const Shape& input, const Layer& layer) {
            QTest::newRow(name) << modelOf(input, layer) << QString(profile);
        };
        const Shape image{1, 64, 64, 3};
        const auto widelyDilated = [](ModelBuilder& net, TensorId x) {
            return net.depthwise(x, {.kernel = 3, .dilation = 4});
        };
        const auto spread = [](int kernel, int depth) {
            return [=](ModelBuilder& net, TensorId x) {
                return net.transposeConv(x, depth, {.kernel = kernel, .stride = 2});
            };
        };
        row("a dilation in whole rows", "u65-512-ded", image, widelyDilated);
        row("a transposed convolution in whole rows", "u65-512-ded", image, spread(3, 16));
        row("a small one over zeros", "u65-512-ded", {1, 5, 4, 8}, spread(3, 6));
        row("one in columns", "u85-256-perf", image, spread(4, 8));
        row("a doubling with aligned corners", "u65-512-ded", image, resizedTo(127, true));
        row("a lone pixel by a resize", "u85-256-perf", {1, 1, 1, 24}, resizedTo(40, false));
        row("a stride with spare outputs", "u85-1024-ded", image,
            [](ModelBuilder& net, TensorId x) { return net.depthwise(x, {.kernel = 5, .stride = 4}); });
        row("a stride with spare columns", "u55-128-size", {1, 18, 17, 3},
            [](ModelBuilder& net, TensorId x) { return net.conv(x, 8, {.kernel = 7, .stride = 5, .strideWidth = 4}); });
        row("repeats as copies", "u85-256-perf", {24, 1, 40},
            [](ModelBuilder& net, TensorId x) { return net.apply(OpCode::Tile, {x, net.integers({1, 16, 1})}); });
        row("a transposition as it is stored", "u85-1024-ded", image, transposedTo({0, 2, 1, 3}));
        row("a transposition in tiles", "u65-512-ded", {1, 100, 1, 40}, transposedTo({0, 3, 1, 2}));
    }

    void anAlternativeLoweringIsTakenWhereItIsFaster()
    {
        QFETCH(const std::shared_ptr<const Model>, model);
        QFETCH(const QString, profile);
        Settings settings = profileNamed(profile.toStdString());
        // With a cache, the usual lowering would gain nearly as much by staging its ends.
        settings.limit = profile.endsWith("ded") ? 0 : settings.limit;
        schedule::Frontier usual = withoutAlternatives(*model, settings);
        if (std::exchange(settings.strategy, Strategy::Performance) == Strategy::Size) {
            // The very least goes to whichever is smaller, however slow.
            settings.limit = usual.front()->schedule.sramBytes() * 17 / 16;
        }
        std::erase_if(
            usual, [&](const auto& point) { return settings.limit && point->schedule.sramBytes() > *settings.limit; });
        QCOMPARE_LT(cyclesOf(*compileAndVerify(model, settings)), 0.7 * usual.back()->cost.cycles);
    }

    void aSmallNetworkTakesWhatSavesAKernelsTime_data()
    {
        QTest::addColumn<std::shared_ptr<const Model>>("model");
        QTest::addColumn<QString>("profile");
        QTest::addColumn<lower::Alternative>("alternative");
        const auto row = [](const char* name, lower::Alternative alternative, const char* profile, const Shape& input,
                            const Layer& layer, DataType type = DataType::Int8) {
            QTest::newRow(name) << modelOf(input, layer, type) << QString(profile) << alternative;
        };
        using enum lower::Alternative;
        row("one channel as a convolution", AsStated, "u85-256-perf", {1, 13, 11, 1},
            [](ModelBuilder& net, TensorId x) { return net.conv(x, 1, {.kernel = 3}); });
        row("a table on a flat grid", FlatGrids, "u55-128-perf", {1, 32, 33, 3},
            [](ModelBuilder& net, TensorId x) { return net.apply(OpCode::Tanh, {x}); });
        row(
            "a small maximum in two steps", PartialResults, "u85-256-perf", {1, 7, 7, 96},
            [](ModelBuilder& net, TensorId x) { return net.apply(OpCode::ReduceMax, {x, net.integers({1, 2})}); },
            DataType::Int16);
        row("a part that is read again", CopiedParts, "u65-512-ded", {1, 48, 48, 1}, [](ModelBuilder& net, TensorId x) {
            const TensorId part = net.conv(x, 32, {.kernel = 3});
            const TensorId more = net.conv(part, 48, {.kernel = 5});
            net[more].quantisation = net[part].quantisation;
            return net.concat({part, more}, 3);
        });
        row("a gather by one DMA", IndexedGather, "u85-256-perf", {1, 70, 8}, [](ModelBuilder& net, TensorId x) {
            return net.apply(OpCode::Gather, {x, net.integers({69, 3, 3, 41, 0, 17, 60, 8})}, {.axis = 1});
        });
        row(
            "a maximum with its columns apart", SeparateColumns, "u85-256-perf", {1, 40, 16, 12},
            [](ModelBuilder& net, TensorId x) { return net.apply(OpCode::ReduceMax, {x, net.integers({1, 2})}); },
            DataType::Int16);
        row("a small constant matrix as an operand", ConstantProduct, "u85-256-perf", {1, 7, 20},
            [](ModelBuilder& net, TensorId x) {
                return net.apply(OpCode::BatchMatmul, {x, net.noise({1, 20, 12}, x)});
            });
        row("a softmax into DRAM", LastSoftmax, "u85-1024-ded", {1, 32, 32, 21},
            [](ModelBuilder& net, TensorId x) { return net.softmax(x); });
    }

    void aSmallNetworkTakesWhatSavesAKernelsTime()
    {
        QFETCH(const std::shared_ptr<const Model>, model);
        QFETCH(const QString, profile);
        QFETCH(const lower::Alternative, alternative);
        const Settings settings = profileNamed(profile.toStdString());
        const Cycles withIt = withoutAlternatives(*model, settings, {alternative}).back()->cost.cycles;
        QCOMPARE_LT(withIt, 0.97 * withoutAlternatives(*model, settings).back()->cost.cycles);
        QCOMPARE_LE(cyclesOf(*compileAndVerify(model, settings)), withIt);
    }

    void theFirstKernelStartsAfterAThinSliceOfItsWeights()
    {
        const auto model = modelOf({1, 40, 40, 48}, [](ModelBuilder& net, TensorId x) {
            return net.conv(x, 32, {.kernel = 7, .stride = 2, .padding = PaddingMode::Valid});
        });
        const SharedCompilation result = compileAndVerify(model, profileNamed("u85-256-perf"));
        QCOMPARE(commandsOf<program::Kernel>(*result).front().note.channels, (Range{0, 16}));
        QCOMPARE(countDmas(*result, program::DmaPurpose::Weights), 2);
    }

    void aPoolSkipsTheColumnsBetweenItsWindows()
    {
        const auto model = modelOf({1, 40, 40, 32}, [](ModelBuilder& net, TensorId x) {
            return net.maxPool(x, {.kernel = 2, .stride = 8, .padding = PaddingMode::Valid});
        });
        const SharedCompilation result = compileAndVerify(model, profileNamed("u55-128-perf"));
        constexpr double bytesOfRowsUnderWindows = 10 * 40 * 32;
        QCOMPARE_LT(result->analysis.totals.portBytes[0], bytesOfRowsUnderWindows);
    }

    void tapsThatSeeOnlyPaddingTakeNoFlash()
    {
        const auto model = modelOf({1, 64, 1, 32}, [](ModelBuilder& net, TensorId x) {
            return net.conv(net.depthwise(x, {.kernel = 5}), 32, {.kernel = 5});
        });
        const SharedCompilation result = compileAndVerify(model, settingsFor(Strategy::Performance));
        constexpr Bytes weights = 5 * 5 * 32 * 32;
        QCOMPARE_LT(result->analysis.totals.constantBytes, weights / 3);
        for (const program::Command& command : commandsOf<program::Kernel>(*result)) {
            const program::Window& window = std::get<program::Kernel>(command.action).window;
            QCOMPARE(window.y.taps * window.x.taps, 5);
        }
    }

    void aMeanNeedsNoSramForPartialSums()
    {
        const auto model = modelOf({1, 40, 40, 24}, [](ModelBuilder& net, TensorId x) { return net.mean(x, {1, 2}); });
        const Settings settings = settingsFor(Strategy::Size);
        constexpr Bytes ends = 40 * 40 * 24 + 32;
        QCOMPARE(compileAndVerify(model, settings)->sramBytes(), ends);
        QCOMPARE_GT(withoutAlternatives(*model, settings).front()->schedule.sramBytes(), ends);
    }

    void aDilatedLayerOnAShallowInputNeedsOnlyItsEnds()
    {
        const auto model = modelOf({1, 96, 24, 3}, [](ModelBuilder& net, TensorId x) {
            return net.conv(x, 24, {.kernel = 3, .dilation = 6});
        });
        QCOMPARE_LE(compileAndVerify(model, profileNamed("u85-256-size"))->sramBytes(), 96 * 24 * (3 + 24));
    }

    void endsThatSeveralKernelsTouchAreStagedInTheCache()
    {
        const auto model = modelOf({1, 3, 4, 7}, [](ModelBuilder& net, TensorId x) {
            return net.apply(OpCode::Tile, {x, net.integers({1, 2, 3, 1})});
        });
        Settings settings = profileNamed("u65-512-ded");
        const SharedCompilation staged = compileAndVerify(model, settings);
        QCOMPARE(countDmas(*staged, program::DmaPurpose::Copy), 2);
        settings.limit = 0;
        QCOMPARE_LT(cyclesOf(*staged), 0.7 * cyclesOf(*compileAndVerify(model, settings)));
    }

    void kernelsThatEachWriteAPartAreNotChargedForTheWhole()
    {
        const auto model = modelOf({1, 48, 50, 24}, [](ModelBuilder& net, TensorId x) {
            return net.apply(OpCode::Tile, {x, net.integers({1, 2, 3, 4})});
        });
        const Settings settings = profileNamed("u65-512-ded");
        const schedule::Workload workload =
            schedule::prepareWorkload(std::make_shared<const graph::Graph>(lower::lowerModel(
                                          *model, {&npu::capabilitiesOf(settings.target.accelerator)})),
                                      settings);
        const schedule::NodeCosts costs(workload);
        schedule::SearchWork work;
        const schedule::RunTable runs(workload, costs, nullptr, work, {});
        Cycles sketched = 0;
        for (int node = 0; node < workload.nodeCount(); ++node) {
            sketched += runs.sketch(runs.runsFrom(node).begin).cost({}, 0);
        }
        // A sketch that errs high lets a slower lowering rule this one out.
        QCOMPARE_LE(sketched, runs.costWhenFastest());
    }

    void noNearbyBlockOfAShortProgramIsFaster()
    {
        const auto model =
            modelOf({1, 6, 6, 8}, [](ModelBuilder& net, TensorId x) { return net.apply(OpCode::Tanh, {x}); });
        for (const char* profile : {"u65-512-ded", "u85-1024-ded"}) {
            const auto best = withoutAlternatives(*model, profileNamed(profile)).front();
            const schedule::Workload& workload = *best->schedule.workload;
            const schedule::Node& node = workload.nodes.front();
            const program::Kernel kernel =
                schedule::kernelFor(workload, node, 0, {{0, node.height()}, {0, node.depth()}}, false, {});
            const auto nearby = workload.npu->nearbySetups(best->schedule.nodes.front().setup, kernel);
            QVERIFY(!nearby.empty());
            for (const npu::KernelSetup& setup : nearby) {
                schedule::Schedule other = best->schedule;
                other.nodes.front().setup = setup;
                QCOMPARE_GE(emit::measureSchedule(other).cycles, best->cost.cycles);
            }
        }
    }

    void weightsAreBufferedBesideTensorsInDram()
    {
        const auto model = modelOf(
            {1, 96, 96, 8}, [](ModelBuilder& net, TensorId x) { return net.conv(x, 16, {.kernel = 7, .stride = 2}); });
        QCOMPARE(countDmas(*compileAndVerify(model, profileNamed("u65-512-ded")), program::DmaPurpose::Weights), 1);
    }

    void theArenaHasNoBytesThatNothingUses()
    {
        const auto model = modelOf(
            {1, 20, 20, 64}, [](ModelBuilder& net, TensorId x) { return net.conv(x, 16, {.kernel = 7, .stride = 2}); });
        const SharedCompilation result = compileAndVerify(model, settingsFor(Strategy::Performance));
        Bytes used = 0;
        for (const program::BufferNote& buffer : result->program.notes.value().buffers) {
            used += roundUp(buffer.bytes.size(), alignment);
        }
        QCOMPARE_LE(result->sramBytes(), used);
    }
};

WEIR_TEST(TestSingleLayers)
#include "test_single_layers.moc"
