#include "analyse/queries.h"
#include "support/case_rows.h"
#include "support/compiled.h"
#include "support/runner.h"

#include <QTest>

using namespace weir;
using namespace weir::analyse;

namespace {

void checkTime(const Analysis& analysis)
{
    Cycles now = 0;
    for (const Step& step : analysis.steps) {
        QCOMPARE(step.span.begin, now);
        QVERIFY(step.span.end >= now);
        QVERIFY(exists(step.layer));
        now = step.span.end;
    }
    Cycles ofLayers = 0;
    for (const Layer& layer : analysis.layers) {
        ofLayers += layer.cycles;
    }
    QVERIFY(std::abs(now - analysis.cycles) < 1e-3);
    QVERIFY(std::abs(ofLayers - analysis.cycles) < 1e-3);
    for (const std::vector<int>* lane : {&analysis.lanes.kernels, &analysis.lanes.dmas, &analysis.lanes.waits}) {
        for (std::size_t i = 1; i < lane->size(); ++i) {
            QVERIFY(analysis.steps[(*lane)[i - 1]].slice.end <= analysis.steps[(*lane)[i]].slice.begin);
        }
    }
    for (const int wait : analysis.lanes.waits) {
        QVERIFY(analysis.steps[wait].cause < wait);
    }
    for (std::size_t i = 1; i < analysis.cascades.size(); ++i) {
        QVERIFY(analysis.cascades.at(i - 1).time.end <= analysis.cascades.at(i).time.begin);
    }
}

void checkMemory(const Analysis& analysis, const MemoryUse& memory)
{
    Bytes most = 0;
    for (const LiveBytes& live : memory.live) {
        QVERIFY(*std::min_element(live.bands.begin(), live.bands.end()) >= 0);
        most = std::max(most, live.total());
    }
    QVERIFY(most <= memory.size);
    QCOMPARE(memory.peaks.at(0).liveBytes, most);
    for (int step = 0; step < std::ssize(memory.live); step += 7) {
        LiveBytes sum;
        for (const LiveBuffer& term : liveAt(analysis, memory, step).terms) {
            sum.bands.at(static_cast<std::size_t>(bandOf(analysis.buffers[term.buffer].kind))) += term.bytes;
        }
        QCOMPARE(sum.bands, memory.live[step].bands);
    }
}

void checkChains(const Analysis& analysis)
{
    for (const Chain& chain : analysis.chains) {
        QVERIFY(chain.operations.size() > 1 && chain.chainedBytes > 0);
        for (const int head : chain.heads) {
            const Range steps = analysis.steps[head].chainSteps;
            QCOMPARE(steps.begin, head);
            for (int step = head; step < steps.end - 1; ++step) {
                QVERIFY(analysis.steps[step].kind != StepKind::Kernel ||
                        !exists(analysis.steps[step].note.output.buffer));
            }
            QVERIFY(exists(analysis.steps[steps.end - 1].note.output.buffer));
        }
    }
}

void checkSums(const Analysis& analysis)
{
    checkChains(analysis);
    checkTime(analysis);
    for (const MemoryUse& memory : analysis.memories) {
        checkMemory(analysis, memory);
    }
}

} // namespace

/// Whatever the program, the parts must add up to the whole.
class TestSums : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void ofVelasFiles_data() { test::addNamedRows({"ops", "nets", "real"}); }

    void ofVelasFiles()
    {
        WEIR_REQUIRE_CASE(QTest::currentDataTag());
        int files = 0;
        for (const test::Case& found : test::casesOf(QTest::currentDataTag())) {
            auto paths = found.velaFiles();
            paths.merge(found.velaU85Files());
            for (const auto& [profile, path] : paths) {
                const auto inspected =
                    profile == "u55-128-size" || profile == "u65-512-ded" || profile.starts_with("u85-256")
                        ? inspectCompiled(test::modelAt(path), {})
                        : fail("");
                if (inspected) {
                    checkSums((*inspected)->analysis);
                    QVERIFY2(!QTest::currentTestFailed(), path.c_str());
                    ++files;
                }
            }
        }
        QCOMPARE_GT(files, 25);
    }

    void aChainIsOneRunOfItsMembers()
    {
        const auto file = test::modelAt(test::caseNamed("ops/squared_difference_basic").velaFile("u85-256-perf"));
        const SharedCompilation inspected = inspectCompiled(file, {}).value();
        QVERIFY(!inspected->analysis.chains.empty());
        checkSums(inspected->analysis);
    }

    void ofOurOwn()
    {
        for (const char* name : {"nets/cascade_separable", "nets/resnet_blocks", "nets/reshape_shared_input",
                                 "nets/sandwich_simple", "nets/multi_io", "nets/weight_heavy"}) {
            for (const char* profile : {"u55-128-size", "u55-128-perf", "u65-512-ded"}) {
                checkSums(test::compiled(name, profile)->analysis);
                QVERIFY2(!QTest::currentTestFailed(), fmt::format("{} {}", name, profile).c_str());
            }
        }
    }

    void cpuOperatorsKeepTheirTensorsLive()
    {
        const auto check = [](const Compilation& compilation) {
            const Model& model = *compilation.model;
            QVERIFY(!compilation.analysis.lanes.cpu.empty());
            for (const int step : compilation.analysis.lanes.cpu) {
                const Layer& layer = compilation.analysis.layers[compilation.analysis.steps[step].layer];
                const Operator& op = model.operators[layer.op];
                QVERIFY(layer.liveBytes >= model.tensors[op.inputs[0]].bytes() + model.tensors[op.outputs[0]].bytes());
            }
        };
        check(*test::compiled("nets/all_float", "u55-128-perf"));
        check(*test::inspectedVela(test::caseNamed("nets/float_interface"), "u55-128-perf"));
    }

    void sharedWeightsAreChargedOnce()
    {
        const SharedCompilation compilation = test::compiled("nets/shared_weights_conv", "u55-128-perf");
        Bytes charged = 0;
        int sharers = 0;
        for (const Layer& layer : compilation->analysis.layers) {
            charged += layer.weightBytes;
            sharers += layer.sharing != program::WeightSharing::Own ? 1 : 0;
        }
        QVERIFY(sharers > 0);
        QVERIFY(charged > 0 && charged <= compilation->analysis.totals.constantBytes);
    }
};

WEIR_TEST(TestSums)
#include "test_sums.moc"
