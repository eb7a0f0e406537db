#include "compiled.h"
#include "emit/emit.h"
#include "formats/formats.h"
#include "npu/timing.h"
#include "npu/u55/encode.h"
#include "support/runner.h"
#include "verify/checker.h"

#include <QTest>

#undef emit // Qt's macro hides core's namespace.

using namespace weir;
using namespace weir::test;

/// Each technique for time, by the estimated cycles or the commands that it saves.
class TestSpeed : public QObject {
    Q_OBJECT

    static Cycles cyclesWithin(const std::shared_ptr<const Model>& model, std::optional<Bytes> limit,
                               std::set<Technique> disabled = {})
    {
        Settings settings = settingsFor(Strategy::Performance, std::move(disabled));
        settings.limit = limit;
        const SharedCompilation result = compileAndVerify(model, settings);
        return result->fits ? cyclesOf(*result) : throw std::runtime_error("it does not fit");
    }

private slots:
    void weightsStreamInSlicesThroughABufferSmallerThanThey()
    {
        ModelBuilder net;
        const auto model = loadBuilt(net.finish({net.conv(net.input({1, 16, 16, 64}), 128, {.kernel = 3})}));
        Settings settings = settingsFor(Strategy::Performance);
        settings.limit = 16 * 16 * (64 + 128) + 24 * 1024;
        const SharedCompilation result = compileAndVerify(model, settings);
        QVERIFY(countDmas(*result, program::DmaPurpose::Weights) >= 4);
        QVERIFY(cyclesOf(*result) < 0.7 * cyclesWithin(model, {}, {Technique::WeightBuffering}));
    }

    void laterWeightsArriveWhileEarlierLayersCompute()
    {
        ModelBuilder net;
        TensorId x = net.conv(net.input({1, 32, 32, 8}), 16, {.kernel = 5});
        x = net.dense(net.maxPool(x, {.kernel = 3, .stride = 3}), 32);
        const auto model = loadBuilt(net.finish({x}));
        QVERIFY(cyclesWithin(model, {}) < 0.8 * cyclesWithin(model, {}, {Technique::Prefetch}));
    }

    void weightsThatAreUsedAgainStayInSram()
    {
        ModelBuilder net;
        const auto model = loadBuilt(net.finish({net.lstm(net.input({1, 8, 32}), 32)}));
        const SharedCompilation result = compileAndVerify(model, settingsFor(Strategy::Performance));
        QVERIFY(countDmas(*result, program::DmaPurpose::Weights) <= 8);
        QVERIFY(cyclesOf(*result) < 0.9 * cyclesWithin(model, {}, {Technique::WeightBuffering}));
    }

    void aCascadeKeepsThePipelineFull_data()
    {
        QTest::addColumn<int>("technique");
        QTest::newRow("issue order") << static_cast<int>(Technique::Pipelining);
        QTest::newRow("block dependency") << static_cast<int>(Technique::BlockOverlap);
    }

    void aCascadeKeepsThePipelineFull()
    {
        QFETCH(const int, technique);
        // Stripes of a block or two, which would each wait for the one before.
        ModelBuilder net;
        const TensorId wide = net.conv(net.input({1, 96, 32, 1}), 16, {.kernel = 3});
        const auto model = loadBuilt(net.finish({net.conv(net.depthwise(net.conv(net.depthwise(wide), 16)), 1)}));
        constexpr Bytes limit = 12 * 1024;
        QVERIFY(cyclesWithin(model, limit) < 0.98 * cyclesWithin(model, limit, {static_cast<Technique>(technique)}));
    }

    void aCacheKeepsTrafficOffTheDram()
    {
        Compiler compiler(caseNamed("nets/mobilenet_blocks").model());
        Settings settings = profileNamed("u65-256-ded");
        const SharedCompilation cached = compileAndVerify(compiler, settings);
        settings.limit = 0;
        const SharedCompilation spilled = compileAndVerify(compiler, settings);
        QVERIFY(spilled->fits);
        QCOMPARE(spilled->program.cacheBytes, 0);
        QVERIFY(cached->program.cacheBytes > 0 && cached->program.arenaBytes < spilled->program.arenaBytes);
        const auto dramBytes = [&](const Compilation& result) {
            return npu::estimateTiming(result.program, settings.target).portBytes[settings.target.arenaPort];
        };
        QVERIFY(dramBytes(*cached) * 4 < dramBytes(*spilled));
        QVERIFY(cyclesOf(*cached) < cyclesOf(*spilled));
    }

    void bricksComeBackWhereThereIsRoomAndTheyAreFaster()
    {
        const auto model = caseNamed("nets/cascade_dilated_i16").model();
        const auto paddingOf = [&](Strategy strategy) {
            Bytes padding = 0;
            const SharedCompilation result = compileAndVerify(model, settingsFor(strategy));
            for (const program::BufferNote& buffer : result->program.notes->buffers) {
                padding += buffer.layout == program::Layout::Bricks ? buffer.bytes.size() - buffer.payloadBytes : 0;
            }
            return padding;
        };
        QCOMPARE(paddingOf(Strategy::Size), 0);
        QVERIFY(paddingOf(Strategy::Performance) > 0);
    }

    void everyWaitIsNeeded_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("profile");
        QTest::newRow("weights in an arena") << "nets/mobilenet_blocks" << "u55-128-perf";
        QTest::newRow("weights and tables") << "nets/squeeze_excite" << "u55-64-perf";
        QTest::newRow("weights in a cache") << "nets/mobilenet_blocks" << "u65-256-ded";
    }

    /// Without any one of its waits, the checker must find a race.
    void everyWaitIsNeeded()
    {
        QFETCH(const QString, name);
        QFETCH(const QString, profile);
        const auto model = caseNamed(name.toStdString()).model();
        // With room for all the weights, no load would have to wait for a kernel.
        Settings settings = profileNamed(profile.toStdString());
        const std::vector<FrontierPoint> frontier = Compiler(model).sweep(settings).value();
        std::set<program::Wait::Queue> queues;
        for (const std::size_t point : {frontier.size() / 3, frontier.size() / 2}) {
            settings.limit = frontier[point].sramBytes;
            const SharedCompilation result = compileAndVerify(model, settings);
            const auto isLegalWithout = [&](std::optional<std::size_t> command) {
                program::Program program = result->program;
                program::Segment& segment = program.segments.at(0);
                if (command) {
                    segment.commands.at(*command).action = program::Nop{};
                }
                npu::u55::encode(segment, program.accelerator);
                const SharedBlob file = share(emit::writeProgram(*model, {}, program).value());
                return verify::checkStreams(formats::readModel(file).value()).value().violations.empty();
            };
            QVERIFY(isLegalWithout(std::nullopt));

            const std::vector<program::Command>& commands = result->program.segments.at(0).commands;
            for (std::size_t index = 0; index < commands.size(); ++index) {
                if (const auto* wait = std::get_if<program::Wait>(&commands[index].action)) {
                    queues.insert(wait->queue);
                    QVERIFY2(!isLegalWithout(index), qPrintable(QString("command %1").arg(index)));
                }
            }
        }
        QCOMPARE(queues.size(), 2);
    }

    void aSliceThatNearlyHasRoomIsLoadedInTwoParts()
    {
        ModelBuilder net;
        const WindowSpec window = {.kernel = 7, .padding = PaddingMode::Valid};
        const auto model = loadBuilt(net.finish({net.conv(net.input({1, 14, 14, 96}), 20, window)}));
        Settings settings = settingsFor(Strategy::Performance);
        const SharedCompilation roomy = compileAndVerify(model, settings);
        settings.limit = roomy->program.arenaBytes - 64;
        const SharedCompilation tight = compileAndVerify(model, settings);
        QCOMPARE(countDmas(*tight, program::DmaPurpose::Weights), countDmas(*roomy, program::DmaPurpose::Weights) + 1);
        QCOMPARE_LT(cyclesOf(*tight), 1.03 * cyclesOf(*roomy));
        for (const analyse::LiveBytes& live : tight->analysis.memories.front().live) {
            QCOMPARE_LE(live.total(), tight->program.arenaBytes);
        }
    }

    void weightsAreReadInPlaceWhereNothingCouldHideTheirLoad()
    {
        ModelBuilder net;
        TensorId x = net.input({1, 1, 64, 24});
        for (int layer = 0; layer < 12; ++layer) {
            x = net.conv(x, layer % 2 == 0 ? 32 : 24, {.kernel = 1, .kernelWidth = 7 + layer % 3});
        }
        const auto model = loadBuilt(net.finish({x}));
        QCOMPARE_LT(cyclesWithin(model, {}), 1.02 * cyclesWithin(model, {}, {Technique::WeightBuffering}));
    }

    void aProjectionGoesFirstIfThatLeavesRoomForWeights()
    {
        ModelBuilder net;
        const TensorId x = net.conv(net.input({1, 25, 20, 16}), 128);
        const TensorId main = net.conv(net.conv(x, 128, {.kernel = 3, .stride = 2}), 128, {.kernel = 3});
        const auto model = loadBuilt(net.finish({net.add(main, net.conv(x, 128, {.stride = 2}))}));
        constexpr Bytes limit = 25 * 20 * 128 + 2 * 13 * 10 * 128;
        QCOMPARE_LT(cyclesWithin(model, limit), 0.9 * cyclesWithin(model, limit, {Technique::Reordering}));
    }

    void kernelsAloneNeedNoWait()
    {
        ModelBuilder net;
        const TensorId x = net.conv(net.input({1, 16, 16, 16}), 16, {.kernel = 3});
        const auto model = loadBuilt(net.finish({net.depthwise(x)}));
        const auto direct = compileAndVerify(model, settingsFor(Strategy::Size, {Technique::WeightBuffering}));
        QVERIFY(commandsOf<program::Kernel>(*direct).size() > 2);
        QCOMPARE(commandsOf<program::Wait>(*direct).size(), 0);
    }
};

WEIR_TEST(TestSpeed)
#include "test_speed.moc"
