#include "advise/changes.h"
#include "advise/ranking.h"
#include "base/invariant.h"
#include "report/advice.h"
#include "settings/overrides.h"
#include "settings/setting_table.h"
#include "support/case_rows.h"
#include "support/compiled.h"
#include "support/model_builder.h"

using namespace weir;
using advise::ChangeKind;

namespace {

using Flags = std::vector<FlagValue>;

Project projectOf(const Flags& flags)
{
    Overrides overrides;
    for (const auto& [flag, text] : flags) {
        ensure(overrides.add(flag, text).has_value(), "the value suits its flag");
    }
    return overrides.over({});
}

SharedCompilation compiledWithFlags(const std::shared_ptr<const Model>& model, const Flags& flags)
{
    return test::compiled(model, applyProject(projectOf(flags), *model).value().settings);
}

advise::Advice adviceFor(const std::shared_ptr<const Model>& model, const Flags& flags)
{
    const Project project = projectOf(flags);
    Compiler compiler(model);
    const SharedCompilation present = test::orThrow(compiler.compile(applyProject(project, *model).value().settings));
    return advise::findAdvice(compiler, *present, project.target).value();
}

std::vector<ChangeKind> kindsOf(const advise::Option& option)
{
    std::vector<ChangeKind> kinds;
    std::ranges::transform(option.changes, std::back_inserter(kinds), &advise::Change::kind);
    return kinds;
}

/// It takes floats with the channels first, and ends in an operator that TFLite Micro lacks.
std::shared_ptr<const Model> awkwardDetector()
{
    ModelBuilder net;
    TensorId x = net.convert(net.input({1, 3, 32, 32}, DataType::Float32), DataType::Int8);
    x = net.conv(net.conv(net.transpose(x, {0, 2, 3, 1}), 8, {.kernel = 3, .stride = 2}), 8,
                 {.kernel = 3, .stride = 2});
    const TensorId scores = net.apply(OpCode::Logistic, {net.conv(x, 2)});
    const TensorId boxes = net.conv(x, 4);
    return test::loadBuilt(
        net.finish({net.applyAs({.inputs = {scores, boxes}, .customCode = "Decode"}, {.shape = {4}})}));
}

} // namespace

class TestAdvice : public QObject {
    Q_OBJECT

private slots:
    void anOptionsFlagsGiveExactlyItsFigures_data()
    {
        static const std::map<std::string, std::pair<std::string, Flags>> rows = {
            {"SRAM budget", {"", {{"--sram-budget", "3K"}}}},
            {"edited already",
             {"nets/float_interface", {{"--cut-at", "#11"}, {"--resize-input", "48x48"}, {"--sram-budget", "6K"}}}},
            {"limit", {"nets/float_interface", {{"--arena-cache-size", "2K"}, {"--optimise", "Balanced"}}}},
            {"Size", {"nets/cascade_separable", {{"--optimise", "Size"}, {"--accelerator-config", "ethos-u55-32"}}}},
            {"pins",
             {"nets/unet_skips",
              {{"--pin", "keep-on-cpu:2"}, {"--ignore-ops", "MAX_POOL_2D"}, {"--time-budget", "1ms"}}}},
            {"SRAM only", {"nets/unet_skips", {{"--memory-mode", "Sram_Only"}, {"--sram-budget", "40K"}}}},
            {"dedicated",
             {"nets/float_interface", {{"--accelerator-config", "ethos-u65-256"}, {"--time-budget", "30us"}}}},
            {"board",
             {"nets/float_interface", {{"--board", "himax-we2"}, {"--sram-budget", "2K"}, {"--flash-budget", "1M"}}}},
        };
        std::vector<std::string> names;
        std::ranges::transform(rows, std::back_inserter(names), [](const auto& row) { return row.first; });
        test::addJudgedRows(names, [](const std::string& name) -> std::string {
            const auto& [caseName, flags] = rows.at(name);
            const auto model = caseName.empty() ? awkwardDetector() : test::caseNamed(caseName).model();
            const advise::Advice advice = adviceFor(model, flags);
            for (const advise::Option& option : advice.options) {
                const SharedCompilation result = compiledWithFlags(model, flagValuesOf(option.target, option.settings));
                const auto isSame = [&](Resource one) {
                    return amountOf(result->needs, one) == amountOf(option.result.needs, one);
                };
                if (!std::ranges::all_of(allResources, isSame) || result->fits != option.result.fits() ||
                    result->analysis.totals.flashBytes != option.result.modelBytes) {
                    return "other figures for: " + report::titleOf(option);
                }
            }
            return advice.options.empty() ? "there is no option" : "";
        });
    }

    void anOptionsFlagsGiveExactlyItsFigures() { WEIR_VERIFY_JUDGED_ROW(); }

    void theLeastDisruptionThatShipsComesFirst()
    {
        const auto firstFor = [](const std::shared_ptr<const Model>& model, const Flags& flags) {
            const advise::Advice advice = adviceFor(model, flags);
            const bool isRanked = std::ranges::is_partitioned(
                advice.options, [](const advise::Option& option) { return advise::isShippable(option.result); });
            return isRanked && advise::isShippable(advice.options.at(0).result) ? kindsOf(advice.options[0])
                                                                                : std::vector<ChangeKind>();
        };
        const auto floats = test::caseNamed("nets/float_interface").model();
        QVERIFY(firstFor(floats, {{"--sram-budget", "6K"}}) == std::vector{ChangeKind::IntegerIo});
        QVERIFY(firstFor(awkwardDetector(), {}) == std::vector{ChangeKind::Cut});
        QVERIFY(firstFor(awkwardDetector(), {{"--sram-budget", "5K"}}).back() == ChangeKind::Cut);

        const auto chain = test::caseNamed("nets/cascade_conv_chain").model();
        const std::string least = std::to_string(compiledWithFlags(chain, {{"--optimise", "Size"}})->needs.sramBytes);
        QVERIFY(firstFor(chain, {{"--sram-budget", least}, {"--pin", "keep-on-cpu:1"}}) ==
                std::vector{ChangeKind::DropConstraint});
    }

    void leavingSramOnlyMovesTheModel()
    {
        const advise::Advice advice = adviceFor(test::caseNamed("nets/unet_skips").model(),
                                                {{"--memory-mode", "Sram_Only"}, {"--sram-budget", "1K"}});
        const auto option = std::ranges::find_if(
            advice.options, [](const advise::Option& one) { return report::titleOf(one) == "Use Shared SRAM mode"; });
        QVERIFY(option != advice.options.end());
        QCOMPARE(option->changes.at(0).asks, "The model moves out of SRAM.");
    }

    void moreSramIsTheLeastThatWillDo()
    {
        const auto model = test::caseNamed("nets/cascade_two_peaks").model();
        const std::vector<FrontierPoint> points = compiledWithFlags(model, {})->frontier;
        const FrontierPoint& middle = points[points.size() / 2];
        const advise::Advice advice =
            adviceFor(model, {{"--arena-cache-size", std::to_string(points[0].sramBytes)},
                              {"--time-budget", fmt::format("{}s", (middle.cycles + 1) / 500e6)}});
        const auto option = std::ranges::find_if(advice.options, [](const advise::Option& one) {
            return report::titleOf(one).starts_with("Set the plan limit");
        });
        QVERIFY(option != advice.options.end() && option->result.fits());
        QCOMPARE(option->settings.limit, roundUp(middle.sramBytes, 1024));
    }

    void theLargestInputIsTheLargestThatFits()
    {
        const auto model = test::caseNamed("nets/yolo_neck").model();
        const Bytes least = compiledWithFlags(model, {{"--optimise", "Size"}})->needs.sramBytes;
        const Flags flags = {{"--sram-budget", std::to_string(least / 2)}};
        const advise::Advice advice = adviceFor(model, flags);
        const auto option = std::ranges::find_if(
            advice.options, [](const advise::Option& one) { return advise::hasChange(one, ChangeKind::Resize); });
        QVERIFY(option != advice.options.end() && option->result.fits());
        Compiler compiler(model);
        Settings settings = option->settings;
        int larger = 0;
        for (const ImageSize size : advise::sizesBelow({64, 64})) {
            settings.edits.inputSize = size;
            if (size.height > option->settings.edits.inputSize->height && compiler.editedModel(settings.edits)) {
                QVERIFY(!compiler.assess(settings).value().fits());
                ++larger;
            }
        }
        QCOMPARE_GT(larger, 0);
    }

    void smallerSizesKeepTheShape()
    {
        QVERIFY(advise::sizesBelow({224, 224}).back() == (ImageSize{208, 208}));
        QVERIFY(advise::sizesBelow({144, 256}).at(3) == (ImageSize{80, 128}));
        QVERIFY(advise::sizesBelow({1, 100}).back() == (ImageSize{1, 96}));
    }

    void theListDoesNotDependOnThreads()
    {
        std::array<std::string, 2> lists;
        for (const int threads : {1, 4}) {
            withThreadLimit(threads, [&] {
                lists.at(threads / 4) =
                    report::adviceJson(adviceFor(awkwardDetector(), {{"--sram-budget", "3K"}}), "m");
            });
        }
        QCOMPARE(lists[0], lists[1]);
    }

    void cutsLieAtTheHeads()
    {
        const std::vector<advise::CutPoint> cuts = advise::cutPointsOf(*compiledWithFlags(awkwardDetector(), {}));
        QCOMPARE(cuts.size(), 2U);
        QVERIFY(cuts[0].tensors.size() == 2 && cuts[0].droppedOperators == 1);
        QVERIFY(cuts[1].tensors.size() == 2 && cuts[1].droppedOperators == 2);
    }

    void detectorsAreCutAtTheirHeads()
    {
        WEIR_REQUIRE_CORPUS();
        for (const auto& [name, heads] :
             {std::pair("real/movenet", 4U), {"real/ssd_mobilenet_v3", 12U}, {"real/swift_yolo", 3U}}) {
            const std::vector<advise::CutPoint> cuts =
                advise::cutPointsOf(*compiledWithFlags(test::caseNamed(name).model(), {}));
            QVERIFY(!cuts.empty());
            for (const advise::CutPoint& cut : cuts) {
                QCOMPARE(cut.tensors.size(), heads);
            }
        }
    }
};

WEIR_TEST(TestAdvice)
#include "test_advice.moc"
