#include "search.h"
#include "support/families.h"
#include "support/runner.h"

#include <QTest>
#include <mutex>

using namespace weir;
using namespace weir::test;

class TestWorstCases : public QObject {
    Q_OBJECT

private slots:
    void theOrderNeedsNoMoreThanVelas_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<Bytes>("velaBytes");
        QTest::newRow("each product just before its reader") << "faults/order_unrolled_rnn" << Bytes{288};
        QTest::newRow("the large output is converted first") << "faults/order_dequantise" << Bytes{31744};
    }

    void theOrderNeedsNoMoreThanVelas()
    {
        QFETCH(const QString, name);
        QFETCH(const Bytes, velaBytes);
        const auto model = caseNamed(name.toStdString()).model();
        QVERIFY(compileAndVerify(model, settingsFor(Strategy::Size))->sramBytes() <= velaBytes);
        QVERIFY(compileAndVerify(model, settingsFor(Strategy::Size, {Technique::Reordering}))->sramBytes() > velaBytes);
    }

    void aSequenceGrowsOverTheStepsThatHaveBeenRead()
    {
        constexpr int steps = 24;
        constexpr int width = 64;
        ModelBuilder net;
        std::vector<TensorId> parts = net.split(net.input({1, steps, width}), steps, 1);
        TensorId state = parts.front();
        for (TensorId& part : parts) {
            part = state =
                net.apply(OpCode::Tanh, {net.add(part, net.dense(state, width, FusedActivation::None, false))});
        }
        const auto model = loadBuilt(net.finish({net.concat(parts, 1)}));
        QVERIFY(compileAndVerify(model, settingsFor(Strategy::Size))->sramBytes() <= (steps + 4) * width);
        QVERIFY(compileAndVerify(model, settingsFor(Strategy::Size, {Technique::Overlay}))->sramBytes() >=
                2 * steps * width);
    }

    void aCacheFarSmallerThanTheTensorsIsUsed()
    {
        Compiler compiler(caseNamed("faults/large_image").model());
        Settings settings = profileNamed("u65-512-ded");
        const Cycles withCache = cyclesOf(*compiler.compileOnce(settings).value());
        settings.limit = 0;
        QVERIFY(withCache < cyclesOf(*compiler.compileOnce(settings).value()) / 2);
    }

    void aLongSkipIsCopiedOnlyWhereSramIsShort()
    {
        Compiler compiler(loadBuilt(familyNamed("unet_pixels").build(96)));
        const auto kernelOperations = [&](Strategy strategy) {
            return std::ranges::count(compiler.dump(Stage::Graph, settingsFor(strategy)).value(), '\n');
        };
        QVERIFY(kernelOperations(Strategy::Performance) < kernelOperations(Strategy::Size));
    }

    void slicesOfWeightsPayForFetchingTheInputAgain()
    {
        ModelBuilder net;
        TensorId x = net.input({1, 33, 33, 384});
        for (int layer = 0; layer < 4; ++layer) {
            x = net.conv(net.depthwise(x), 384);
        }
        std::mutex mutex;
        Cycles slowest = 0;
        const Search search(*loadBuilt(net.finish({x})), profileNamed("u85-1024-ded"), [&](const auto& schedule) {
            const schedule::ProgramCost cost = emit::measureSchedule(schedule);
            const std::scoped_lock lock(mutex);
            slowest = std::max(slowest, cost.cycles);
            return cost;
        });
        const Cycles withoutCache = search.points({}).front().cycles;
        QCOMPARE_LT(slowest, 1.1 * withoutCache);
    }

    void everyFamilyIsExactFromItsSmallestScheduleToItsFastest_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("profile");
        std::size_t turn = 0;
        for (const Family& family : families()) {
            const QString name = QString::fromStdString(std::string(family.name));
            QTest::newRow(qPrintable(name))
                << name << QString(std::array{"u55-128-perf", "u65-256-ded"}.at(turn++ % 2));
        }
    }

    void everyFamilyIsExactFromItsSmallestScheduleToItsFastest()
    {
        QFETCH(const QString, name);
        QFETCH(const QString, profile);
        const Family& family = familyNamed(name.toStdString());
        Compiler compiler(loadBuilt(family.build(family.sizes[0])));
        Settings settings = profileNamed(profile.toStdString());
        const std::vector<FrontierPoint> frontier = compiler.sweep(settings).value();
        for (const std::size_t point : {std::size_t{0}, frontier.size() / 2, frontier.size() - 1}) {
            settings.limit = frontier[point].sramBytes;
            QCOMPARE(compileAndVerify(compiler, settings)->sramBytes(), frontier[point].sramBytes);
        }
    }
};

WEIR_TEST(TestWorstCases)
#include "test_worst_cases.moc"
