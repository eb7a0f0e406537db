#include "analyse/queries.h"
#include "support/compiled.h"
#include "support/model_builder.h"
#include "support/runner.h"

#include <QTest>

#include <set>

using namespace weir;
using namespace weir::analyse;

namespace {

/// The same commands, with memories on `ports` that take next to no time.
Analysis withInstantMemory(const Compilation& compilation, std::initializer_list<int> ports)
{
    Target target = compilation.settings.target;
    for (const int port : ports) {
        target.ports[port] = {.clockScale = 1e6, .maxReads = 1'000'000, .maxWrites = 1'000'000};
    }
    return analyseProgram(compilation.program, *compilation.model, target, compilation.settings.effectiveCpu());
}

/// Judges each verdict by what faster memories do for the layer. Returns those that this contradicts.
std::string falseBounds(const Compilation& compilation, std::set<Bound>& seen)
{
    const std::array without = {withInstantMemory(compilation, {0}), withInstantMemory(compilation, {1})};
    const Analysis withNeither = withInstantMemory(compilation, {0, 1});
    const int sramPort = compilation.settings.target.cachePort;
    std::string faults;
    for (const LayerId id : compilation.analysis.layers.ids()) {
        const Layer& layer = compilation.analysis.layers[id];
        const std::array left = {without[0].layers[id].cycles, without[1].layers[id].cycles};
        bool holds = layer.cycles == 0;
        if (layer.bound == Bound::Compute) {
            // The largest of three causes is at least a third of the time.
            holds = std::min(left[0], left[1]) >= layer.cycles / 3;
        } else if (layer.bound != Bound::None) {
            // Speeding up one memory can uncover a wait for the other, so the culprit is also tried by itself.
            const int port = layer.bound == Bound::Sram ? sramPort : 1 - sramPort;
            holds = left[port] + 1 < layer.cycles || left[1 - port] > withNeither.layers[id].cycles + 1;
        }
        if (!holds || std::max(layer.portCycles[0], layer.portCycles[1]) > layer.cycles + 1e-3) {
            faults += fmt::format(
                "#{} is bound by {}, but takes {:.0f} and {:.0f} of its {:.0f} cycles with an instant port. ",
                indexOf(id), nameOf(layer.bound), left[0], left[1], layer.cycles);
        }
        seen.insert(layer.bound);
    }
    return faults;
}

} // namespace

class TestBound : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void weightsThatArriveInGoodTimeAreNotBlamed()
    {
        ModelBuilder net;
        const TensorId x = net.conv(net.input({1, 16, 16, 64}), 64, {.kernel = 3});
        const TensorId y = net.conv(x, 64, {.kernel = 3, .stride = 2});
        const Settings settings = test::profileNamed("u55-128-perf");
        const SharedCompilation compilation = test::compiled(test::loadBuilt(net.finish({y})), settings);
        const Layer& layer = compilation->analysis.layers.back();
        const Memory& flash = settings.target.ports[1];
        const double bytesPerCycle = specOf(settings.target.accelerator).busBytes * flash.clockScale;
        QCOMPARE_GT(layer.portBytes[1] / bytesPerCycle, layer.cycles);
        QCOMPARE(nameOf(layer.bound), "compute");
        QCOMPARE_LT(layer.portCycles[1], layer.cycles / 10);
    }

    void aResNetsBusyLayerIsBoundByCompute()
    {
        WEIR_REQUIRE_CORPUS();
        const SharedCompilation compilation = test::compiled("real/mlperf_resnet", "u55-128-perf");
        const Layer& layer = compilation->analysis.layers[LayerId{9}];
        QCOMPARE_GT(layer.macUtilisation, 0.95);
        QCOMPARE(nameOf(layer.bound), "compute");
    }

    void weightsThatAreWaitedForBlameTheirMemory()
    {
        ModelBuilder net;
        const auto model = test::loadBuilt(net.finish({net.dense(net.input({1, 1024}), 256)}));
        for (const auto& [profile, memory] : {std::pair{"u55-128-perf", "flash"}, {"u65-512-ded", "DRAM"}}) {
            const SharedCompilation compilation = test::compiled(model, test::profileNamed(profile));
            QCOMPARE(nameOf(compilation->analysis.layers.front().bound), memory);
            QVERIFY(explainTime(compilation->analysis, LayerId{0}).starts_with(fmt::format("Bound by {}", memory)));
        }
    }

    void agreesWithWhatAFasterMemoryWouldSave()
    {
        std::set<Bound> seen;
        std::string faults;
        for (const test::Case& found : test::casesOf("nets")) {
            for (const char* profile : {"u55-128-size", "u55-128-perf", "u55-256-sram", "u65-256-ded"}) {
                const std::string wrong =
                    falseBounds(*test::compiled(found.model(), test::profileNamed(profile)), seen);
                faults += wrong.empty() ? "" : fmt::format("{}, {}: {}\n", found.name, profile, wrong);
            }
        }
        QVERIFY2(faults.empty(), faults.c_str());
        QCOMPARE(seen.size(), 5U);
    }
};

WEIR_TEST(TestBound)
#include "test_bound.moc"
