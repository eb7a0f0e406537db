#include "compiled.h"
#include "emit/emit.h"
#include "lower/lower.h"
#include "schedule/dump.h"
#include "support/runner.h"

#include <QTest>

#undef emit // Qt's macro hides core's namespace.

using namespace weir;
using namespace weir::test;

class TestDump : public QObject {
    Q_OBJECT

private slots:
    void showsStoragesNodesCascadesLoadsAndSteps()
    {
        ModelBuilder net;
        const auto model = loadBuilt(net.finish({net.conv(net.conv(net.input({1, 8, 16, 4}), 32), 4)}));
        Settings settings = settingsFor(Strategy::Size);
        settings.pins = {{PinKind::StripeHeight, OperatorId{1}, 4}, {PinKind::BufferWeights, OperatorId{1}}};
        const auto graph = std::make_shared<const graph::Graph>(
            lower::lowerModel(*model, {&npu::capabilitiesOf(settings.target.accelerator)}, {}));
        weights::Cache cache;
        const schedule::Frontier frontier = schedule::FrontierSearch(graph, settings, cache, emit::measureSchedule, {})
                                                .frontier(schedule::SearchBound{0}, {});
        const std::string text = schedule::dump(frontier.front()->schedule);
        const std::string expected = "arena 2784 bytes, cache 0 bytes\n"
                                     "s0 v0 8x16x4 nhwc in arena 2272..2784\n"
                                     "s1 v1 8x16x32 bricks in arena 224..2272 rolling 4 rows\n"
                                     "s2 v2 8x16x4 nhwc in arena 2272..2784\n"
                                     "n0 conv v0[8x16x4 i8] -> v1[8x16x32 i8] #0, block 2x16x16 mode 1\n"
                                     "n1 conv v1[8x16x32 i8] -> v2[8x16x4 i8] #1, block 1x16x8 mode 0\n"
                                     "cascade of nodes 0..2\n"
                                     "w0 n1 channels 0..4 in arena 0..224\n"
                                     "run n0 rows 0..4 channels 0..32\n"
                                     "load w0\n"
                                     "run n1 rows 0..4 channels 0..4 with w0\n"
                                     "run n0 rows 4..8 channels 0..32\n"
                                     "run n1 rows 4..8 channels 0..4 with w0\n";
        QVERIFY2(text == expected, text.c_str());
    }
};

WEIR_TEST(TestDump)
#include "test_dump.moc"
