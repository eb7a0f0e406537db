#include "analyse/port_load.h"
#include "analyse/queries.h"
#include "support/compiled.h"
#include "support/model_builder.h"
#include "support/runner.h"

#include <QTest>

using namespace weir;
using namespace weir::analyse;

namespace {

void checkStalls(const Analysis& analysis)
{
    std::vector<TimeRange> parts;
    parts.reserve(analysis.lanes.kernels.size() + analysis.stalls.size());
    for (const int step : analysis.lanes.kernels) {
        parts.push_back(analysis.steps[step].slice);
    }
    for (const Stall& stall : analysis.stalls) {
        parts.push_back(stall.time);
        QCOMPARE(analysis.steps[stall.step].span.intersection(stall.time), stall.time);
        QCOMPARE(stall.transfer == noStep, stall.cause == StallCause::Commands);
        if (stall.transfer != noStep) {
            QCOMPARE(analysis.steps[stall.transfer].slice.intersection(stall.time), stall.time);
        }
    }
    std::ranges::sort(parts);
    Cycles now = 0;
    for (const TimeRange part : parts) {
        QCOMPARE_LT(std::abs(part.begin - now), 1e-3);
        now = part.end;
    }
    QCOMPARE_LT(std::abs(now - analysis.cycles), 1e-3);
}

void checkPorts(const Compilation& c)
{
    constexpr int samples = 200;
    for (const int port : {0, 1}) {
        const PortLoad load(c.analysis, c.program, c.settings.target, port);
        const Cycles interval = c.analysis.cycles / samples;
        for (int sample = 0; sample < samples; ++sample) {
            const Cycles busy = load.busyBefore((sample + 1) * interval) - load.busyBefore(sample * interval);
            QVERIFY(busy > -1e-6 && busy < interval + 1e-6);
        }
        // The words that end a stream belong to no step.
        constexpr Cycles lastWords = 32;
        QCOMPARE_LE(std::abs(load.busyBefore(c.analysis.cycles) - c.analysis.totals.portCycles[port]), lastWords);
    }
}

void checkPrefetch(const Analysis& analysis)
{
    for (int step = 0; step < std::ssize(analysis.steps); step += 3) {
        Bytes prefetched = 0;
        for (const LiveBuffer& term : liveAt(analysis, analysis.sram(), step).terms) {
            prefetched += term.isPrefetched ? term.bytes : 0;
            QVERIFY(!term.isPrefetched || analysis.steps[step].kind != StepKind::Kernel ||
                    analysis.steps[step].note.weights != term.buffer);
        }
        QCOMPARE(analysis.sram().live[step].prefetched, prefetched);
        QCOMPARE_LE(prefetched, analysis.sram().live[step].of(Band::Weights));
    }
}

} // namespace

class TestStalls : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void kernelsAndStallsFillTheTimeAndPortsAddUp()
    {
        StallCycles all;
        for (const char* name : {"nets/weight_heavy", "nets/many_tables", "nets/sandwich_simple", "nets/yolo_neck",
                                 "nets/reshape_input_to_output", "nets/multi_io", "nets/transformer_block"}) {
            std::vector<SharedCompilation> compilations = {test::inspectedVela(test::caseNamed(name), "u55-128-perf")};
            for (const char* profile : {"u55-128-size", "u55-64-perf", "u55-256-sram", "u65-512-ded"}) {
                compilations.push_back(test::compiled(name, profile));
            }
            Settings copying = test::profileNamed("u55-128-perf");
            copying.disabled = {Technique::InPlace};
            compilations.push_back(test::compiled(test::caseNamed(name).model(), copying));
            for (const SharedCompilation& compilation : compilations) {
                checkStalls(compilation->analysis);
                checkPorts(*compilation);
                checkPrefetch(compilation->analysis);
                QVERIFY2(!QTest::currentTestFailed(), name);
                for (const Stall& stall : compilation->analysis.stalls) {
                    all.add(stall);
                }
            }
        }
        QCOMPARE_GT(std::ranges::min(all.byCause), 0);
    }

    void aLayerThatWaitsForItsWeightsSaysSo()
    {
        ModelBuilder net;
        const Model model = net.finish({net.conv(net.input({1, 8, 8, 256}), 256, {.kernel = 3})});
        Settings settings = test::profileNamed("u55-128-perf");
        settings.target.ports[1].clockScale /= 8;
        settings.pins = {{PinKind::BufferWeights, OperatorId{0}}};
        const SharedCompilation c = test::compiled(test::loadBuilt(model), settings);
        const Layer& layer = c->analysis.layers.front();
        QCOMPARE_GT(layer.stalls.of(StallCause::Weights), layer.cycles / 2);
        QVERIFY(explainTime(c->analysis, LayerId{0}).ends_with("waiting for weights."));
        QCOMPARE_GT(PortLoad(c->analysis, c->program, settings.target, 1).busyBefore(layer.cycles / 2),
                    0.45 * layer.cycles);
    }
};

WEIR_TEST(TestStalls)
#include "test_stalls.moc"
