#include "match/matched.h"
#include "report/comparison.h"
#include "report/exports.h"
#include "report/text.h"
#include "support/case_rows.h"
#include "support/model_builder.h"

using namespace weir;

namespace {

const report::LayerChange& changeOf(const report::Comparison& comparison, int layer)
{
    return comparison.layers.at(
        std::ranges::find(comparison.layers, analyse::LayerId{layer}, &report::LayerChange::layer) -
        comparison.layers.begin());
}

report::Comparison comparisonOfPins(const Pin& before, const Pin& after)
{
    ModelBuilder net;
    const TensorId x = net.conv(net.input({1, 32, 32, 16}), 32, {.kernel = 3});
    const auto model = test::loadBuilt(net.finish({net.conv(x, 64, {.kernel = 3})}));
    const auto with = [&](const Pin& pin) {
        Settings settings = test::profileNamed("u55-128-perf");
        settings.pins = {pin};
        return test::compiled(model, settings);
    };
    return report::compare(*with(before), *with(after));
}

} // namespace

class TestLayerChanges : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void rowsAddUpToTheTotalsAndHaveCauses_data() { test::addCaseRows({"nets"}); }

    void rowsAddUpToTheTotalsAndHaveCauses()
    {
        const test::Case found = test::currentCase();
        const SharedCompilation ours = test::compiled(found.name, "u55-128-size");
        const SharedCompilation vela =
            test::orThrow(matchToSource(*test::inspectedVela(found, "u55-128-size"), ours->model));
        for (const auto& [before, after] : {std::pair{vela, ours}, {ours, vela}}) {
            const report::Comparison comparison = report::compare(*before, *after);
            std::array<double, 2> seconds{};
            int unmatchedRows = 0;
            for (const auto* rows : {&comparison.layers, &comparison.unchangedLayers}) {
                for (const report::LayerChange& row : *rows) {
                    seconds = {seconds[0] + row.before.seconds(), seconds[1] + row.after.seconds()};
                    unmatchedRows += row.isUnmatched ? 1 : 0;
                    QVERIFY2(std::abs(row.cycles) < 0.5 || !row.causes.empty(), row.label.c_str());
                }
            }
            QVERIFY(std::abs(seconds[0] - before->needs.seconds()) < 1e-12);
            QVERIFY(std::abs(seconds[1] - after->needs.seconds()) < 1e-12);
            QCOMPARE(unmatchedRows, exists(vela->match->unmatched) ? 1 : 0);
        }
        WEIR_VERIFY_HOLDS(report::inspectText(*vela), "tied to");
        WEIR_VERIFY_HOLDS(report::reportJson(*vela, "vela", true), "tied_share");
    }

    void layersThatCannotBeToldApartShareTheUnmatchedRow()
    {
        // Four dense layers with one set of weights, side by side.
        const SharedCompilation ours = test::compiled("layers/time_distributed_dense", "u55-128-perf");
        const SharedCompilation file = test::orThrow(matchToSource(*test::reopened(*ours), ours->model));
        QCOMPARE(file->match->unmatchedLayers.size(), 4U);
        QCOMPARE(file->analysis.layers[file->match->unmatched].name, "unmatched");
        const report::Comparison comparison = report::compare(*file, *ours);
        QCOMPARE(comparison.layers.size(), 1U);
        const report::LayerChange& row = comparison.layers.front();
        QVERIFY(row.isUnmatched && row.before.cycles > 0 && std::abs(row.cycles) < 0.5);
        WEIR_VERIFY_HOLDS(row.remark, "#2, #4, #6, #8");
    }

    void eachCauseIsNamed()
    {
        const OperatorId second{1};
        const Pin buffered{PinKind::BufferWeights, second, 0};
        WEIR_VERIFY_HOLDS(changeOf(comparisonOfPins(buffered, {PinKind::DirectWeights, second, 0}), 1).remark,
                          "weights read from flash, were buffered");
        WEIR_VERIFY_HOLDS(
            changeOf(comparisonOfPins({PinKind::StripeHeight, second, 16}, {PinKind::StripeHeight, second, 1}), 1)
                .remark,
            "2 to 32 stripes; block ");

        // It takes fewer of the NPU's cycles there, but more time.
        const report::Comparison onCpu = comparisonOfPins(buffered, {PinKind::KeepOnCpu, second, 0});
        const report::LayerChange& moved = onCpu.layers.front();
        QCOMPARE(moved.remark, "NPU to CPU");
        QVERIFY(moved.cycles < 0 && moved.seconds() > 0);
        QVERIFY(report::formatTimeDifference(moved).starts_with("~ +"));
    }
};

WEIR_TEST(TestLayerChanges)
#include "test_layer_changes.moc"
