#include "report/budgets.h"
#include "report/problems.h"
#include "report/text.h"
#include "support/compiled.h"
#include "support/model_builder.h"
#include "support/runner.h"

#include <QTest>

using namespace weir;

namespace {

std::vector<report::Problem> problemsOfKind(const Compilation& compilation, std::string_view kind)
{
    std::vector<report::Problem> problems = report::findProblems(compilation);
    std::erase_if(problems, [&](const report::Problem& problem) { return problem.kind != kind; });
    return problems;
}

} // namespace

class TestProblems : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aLimitThatIsTooLow()
    {
        Settings settings = test::profileNamed("u55-128-perf");
        settings.limit = 1000;
        const SharedCompilation compilation =
            test::compiled(test::caseNamed("nets/cascade_conv_chain").model(), settings);
        const Bytes needed = compilation->frontier[0].sramBytes;
        QCOMPARE(problemsOfKind(*compilation, "does-not-fit").at(0).costBytes, needed - 1000);
        const std::string text = report::doesNotFitText(*compilation);
        const analyse::BufferId largest = compilation->analysis.sram().peaks[0].terms[0].buffer;
        for (const std::string& part : {formatCount(needed), std::string("1,000"), formatCount(needed - 1000),
                                        compilation->analysis.buffers[largest].name}) {
            QVERIFY2(text.find(part) != std::string::npos, text.c_str());
        }
    }

    void aSmallSavingAtAHighPriceIsNamed()
    {
        Compilation c = *test::compiled("nets/cascade_conv_chain", "u55-128-size");
        const auto adviceWith = [&](FrontierPoint larger) {
            c.frontier = {{.sramBytes = 80'000, .cycles = 1e6, .constantBytes = 10'000, .streamBytes = 50'000}, larger};
            c.frontier.back().constantBytes = 10'000;
            return problemsOfKind(c, "costly-saving");
        };
        QCOMPARE(adviceWith({.sramBytes = 84'000, .cycles = 9e5, .streamBytes = 48'000}).size(), 0U);
        QCOMPARE(adviceWith({.sramBytes = 89'000, .cycles = 9e5, .streamBytes = 42'000}).size(), 0U);
        QCOMPARE(adviceWith({.sramBytes = 99'000, .cycles = 1e5, .streamBytes = 1'000}).size(), 0U);
        QCOMPARE(adviceWith({.sramBytes = 84'000, .cycles = 4e5, .streamBytes = 50'000}).at(0).costCycles, 6e5);
        WEIR_VERIFY_HOLDS(adviceWith({.sramBytes = 84'000, .cycles = 9e5, .streamBytes = 10'480}).at(0).rule,
                          "(5.0%), the model would take 20.0 KiB in place of 58.6 KiB");
        WEIR_VERIFY_HOLDS(report::summaryText(c), "--optimise Performance --arena-cache-size 84000");
    }

    void theRemedyForACostlySavingGivesItsFigures()
    {
        const SharedCompilation smallest = test::compiled("faults/stride4_pool", "u55-128-size");
        const report::Problem problem = problemsOfKind(*smallest, "costly-saving").at(0);
        Settings settings = test::profileNamed("u55-128-perf");
        settings.limit = std::stoll(problem.remedy.substr(problem.remedy.rfind(' ')));
        const SharedCompilation larger = test::compiled(smallest->model, settings);
        WEIR_VERIFY_HOLDS(problem.rule, "would take " + formatBytes(larger->analysis.totals.flashBytes));
        QCOMPARE(std::llround(problem.costCycles), std::llround(smallest->analysis.cycles - larger->analysis.cycles));
    }

    void operatorsThatShareARuleShareARow()
    {
        ModelBuilder net;
        const TensorId pooled = net.maxPool(net.input({1, 8, 8, 16}), {.kernel = 2});
        const Model model = net.finish({net.maxPool(net.conv(pooled, 16), {.kernel = 2})});
        Settings settings = test::profileNamed("u55-128-perf");
        settings.ignoredOps = {OpCode::MaxPool2D};
        const SharedCompilation compilation = test::compiled(test::loadBuilt(model), settings);
        const std::vector<report::Problem> problems = problemsOfKind(*compilation, "cpu-operator");
        QCOMPARE(problems.size(), 1U);
        QCOMPARE(problems[0].cases.size(), 2U);
        QCOMPARE(problems[0].cases[1].layer, analyse::LayerId{2});
        QVERIFY(report::timePhrase(*compilation).ends_with("(NPU only)"));
    }

    void aCompiledFileHasARowForEachTypeWithItsTime()
    {
        const SharedCompilation c = test::inspectedVela(test::caseNamed("nets/float_interface"), "u55-128-perf");
        std::set<std::string> titles;
        Cycles cycles = 0;
        for (const report::Problem& problem : problemsOfKind(*c, "cpu-operator")) {
            titles.insert(problem.title);
            cycles += problem.costCycles;
        }
        QCOMPARE(titles, (std::set<std::string>{"DEQUANTIZE runs on the CPU", "QUANTIZE runs on the CPU"}));
        QCOMPARE(c->analysis.secondsOf(cycles), c->needs.cpu.seconds);
    }

    void onlyASmallKnownCostIsMinor()
    {
        ModelBuilder net;
        const TensorId x = net.mean(net.conv(net.input({1, 64, 64, 64}), 16, {.kernel = 5}), {1, 2});
        const Tensor like = net[x];
        const TensorId mystery = net.applyAs({.inputs = {x}, .customCode = "Mystery"}, like);
        const auto model = test::loadBuilt(net.finish({net.apply(OpCode::Logistic, {x}), mystery}));
        Settings settings = test::profileNamed("u55-128-size");
        settings.ignoredOps = {OpCode::Logistic};
        settings.limit = test::compiled(model, settings)->sramBytes() - 16;
        std::set<std::string> minor;
        std::set<std::string> kinds;
        for (const report::Problem& problem : report::findProblems(*test::compiled(model, settings))) {
            (problem.isMinor ? minor : kinds).insert(problem.isMinor ? problem.title : problem.kind);
        }
        QCOMPARE(minor, std::set<std::string>{"LOGISTIC runs on the CPU"});
        QVERIFY(kinds.contains("does-not-fit") && kinds.contains("cpu-operator"));
    }

    void aFloatModelIsOneProblem()
    {
        const std::vector<report::Problem> problems =
            report::findProblems(*test::compiled("nets/all_float", "u55-128-perf"));
        QCOMPARE(problems.size(), 1U);
        QCOMPARE(problems[0].kind, "float-model");
    }

    void aFloatInterfaceCostsItsBytes()
    {
        const SharedCompilation compilation = test::compiled("nets/float_interface", "u55-128-perf");
        const Model& model = *compilation->model;
        QVERIFY(!report::needsQuantisation(*compilation));
        QCOMPARE(problemsOfKind(*compilation, "float-interface").at(0).costBytes,
                 model.tensors[model.inputs[0]].bytes() + model.tensors[model.outputs[0]].bytes());
    }

    void aLeadingTranspose()
    {
        ModelBuilder net;
        const Model model =
            net.finish({net.conv(net.transpose(net.input({1, 3, 16, 16}), {0, 2, 3, 1}), 16, {.kernel = 3})});
        const SharedCompilation compilation =
            test::compiled(test::loadBuilt(model), test::profileNamed("u55-128-perf"));
        QCOMPARE(problemsOfKind(*compilation, "leading-transpose").at(0).costBytes, 3 * 16 * 16);
    }

    void heavyChannelPadding()
    {
        const auto paddingFor = [](int depth) {
            ModelBuilder net;
            const Model model = net.finish({net.conv(net.conv(net.input({1, 16, 16, 4}), depth), 4)});
            Settings settings = test::profileNamed("u55-128-perf");
            settings.disabled = {Technique::DenseLayout, Technique::Cascades};
            return problemsOfKind(*test::compiled(test::loadBuilt(model), settings), "channel-padding");
        };
        QCOMPARE(paddingFor(17).at(0).costBytes, 16 * 16 * 15);
        QVERIFY(paddingFor(32).empty());
    }

    void aBrokenRuleLeadsToItsLayer()
    {
        int located = 0;
        for (const auto& entry : std::filesystem::directory_iterator(test::dataDirectory() / "illegal-streams")) {
            const auto inspected =
                entry.path().extension() == ".tflite" ? inspectCompiled(test::modelAt(entry.path()), {}) : fail("");
            for (const report::Problem& problem :
                 inspected ? problemsOfKind(**inspected, "illegal-stream") : std::vector<report::Problem>{}) {
                located += exists(problem.cases.at(0).layer) ? 1 : 0;
            }
        }
        QVERIFY(located >= 10);
    }
};

WEIR_TEST(TestProblems)
#include "test_problems.moc"
