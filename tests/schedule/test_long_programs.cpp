#include "advise/advice.h"
#include "report/problems.h"
#include "search.h"
#include "support/families.h"
#include "support/runner.h"

#include <QTest>

#undef emit // Qt's macro hides core's namespace.

using namespace weir;
using namespace weir::schedule;
using namespace weir::test;

namespace {

/// Its least arena takes four kernels for each token, head and block.
std::shared_ptr<const Model> withManyRows()
{
    ModelBuilder net;
    TensorId x = net.input({4, 128, 4});
    for (int block = 0; block < 16; ++block) {
        const TensorId scores = net.apply(OpCode::BatchMatmul, {x, x}, {.adjointRight = true});
        x = net.apply(OpCode::BatchMatmul, {net.softmax(scores), x});
    }
    return loadBuilt(net.finish({x}));
}

std::shared_ptr<const Model> withManyNodes()
{
    return loadBuilt(familyNamed("transformer_tokens").build(400));
}

Settings limitedTo(Bytes limit, Strategy strategy = Strategy::Performance)
{
    Settings settings = settingsFor(strategy);
    settings.limit = limit;
    return settings;
}

bool mentionsThinnerStripes(const Compilation& compilation)
{
    return std::ranges::count(report::findProblems(compilation), "thinner-stripes", &report::Problem::kind) > 0;
}

Cycles cyclesWithin(const std::vector<FrontierPoint>& points, Bytes limit)
{
    return points[choosePoint(points, Strategy::Performance, limit)].cycles;
}

} // namespace

class TestLongPrograms : public QObject {
    Q_OBJECT

private slots:
    void sizeSparesCommandsAndSaysSo()
    {
        Compiler compiler(withManyRows());
        const SharedCompilation usual = compileAndVerify(compiler, settingsFor(Strategy::Size));
        QVERIFY(mentionsThinnerStripes(*usual));

        const SharedCompilation thinnest =
            compileAndVerify(compiler, limitedTo(usual->sramBytes() - 16, Strategy::Size));
        QVERIFY(thinnest->fits && !mentionsThinnerStripes(*thinnest));
        QCOMPARE_GT(thinnest->analysis.totals.kernels, usual->analysis.totals.kernels * 5 / 4);
        QCOMPARE_LE(usual->analysis.totals.kernels, 27'000);
        const Bytes promised = usual->frontier.front().bytesWithThinnerStripes.value_or(0);
        QCOMPARE_LE(std::abs(thinnest->sramBytes() - promised), promised / 20);
    }

    void convolutionsKeepTheirThinnestStripes()
    {
        ModelBuilder net;
        TensorId x = net.input({1, 256, 8, 1});
        for (int block = 0; block < 40; ++block) {
            x = net.conv(net.conv(net.conv(x, 32, {.kernel = 3}), 32), 1, {.kernel = 3});
        }
        const SharedCompilation smallest =
            Compiler(loadBuilt(net.finish({x}))).compileOnce(settingsFor(Strategy::Size)).value();
        QCOMPARE_GT(smallest->analysis.totals.kernels, 25'000);
        QVERIFY(!mentionsThinnerStripes(*smallest));
    }

    void aLimitIsRefusedOnlyIfTheThinnestStripesMissIt()
    {
        Compiler compiler(withManyRows());
        const Bytes usual = compiler.compileOnce(settingsFor(Strategy::Size)).value()->sramBytes();
        const SharedCompilation refused = compiler.compileOnce(limitedTo(1024)).value();
        QVERIFY(!refused->fits);
        QCOMPARE_LT(refused->sramBytes(), usual);

        Cycles slower = std::numeric_limits<Cycles>::infinity();
        for (const Bytes limit : {refused->sramBytes(), (refused->sramBytes() + usual) / 2, usual - 16, usual}) {
            const SharedCompilation once = Compiler(withManyRows()).compileOnce(limitedTo(limit)).value();
            const SharedCompilation whole = compiler.compile(limitedTo(limit)).value();
            QVERIFY(once->fits && *once->file == *whole->file);
            QCOMPARE_LE(cyclesOf(*once), slower);
            QCOMPARE(whole->smallestSchedule()->sram().size, whole->frontier.front().sramBytes);
            slower = cyclesOf(*once);
        }
    }

    void theAdviceAsksForNoMoreSramThanTheThinnestStripesNeed()
    {
        Compiler compiler(withManyRows());
        const SharedCompilation refused = compiler.compile(limitedTo(1024)).value();
        const advise::Advice advice = advise::findAdvice(compiler, *refused, {}).value();
        QCOMPARE(advice.options.at(0).settings.limit, roundUp(refused->sramBytes(), Bytes{1024}));
    }

    void anSramBudgetTriesThinnerStripesToo()
    {
        Compiler compiler(withManyRows());
        Settings settings = settingsFor(Strategy::Performance);
        settings.budgets.sramBytes = compiler.compileOnce(settingsFor(Strategy::Size)).value()->needs.sramBytes - 16;
        QVERIFY(compiler.compileOnce(settings).value()->fits);
    }

    void theUsualCacheTakesFewProbes()
    {
        const Search search(*withManyNodes(), profileNamed("u65-512-ded"));
        const std::vector<FrontierPoint> pruned =
            search.points(SearchBound{.upTo = 393'216, .slack = 1, .willBeRefined = true}, 393'216);
        QCOMPARE_LE(search.search.work().probes.load(), 5);
        QCOMPARE(cyclesWithin(pruned, 393'216), cyclesWithin(search.points({}, 393'216), 393'216));
    }

    void aLimitAboveACliffDoesNotFallOffIt()
    {
        // Time triples below a cliff, and just above it a smaller schedule is faster than the largest.
        for (const auto& [cliff, limit] : {std::pair(200'000, 280'000), {365'000, 380'000}}) {
            const Search search(*withManyNodes(), profileNamed("u65-512-ded"), [cliff](const Schedule& schedule) {
                const Bytes bytes = schedule.sramBytes();
                return ProgramCost{.cycles = bytes < cliff ? 3e9 : bytes < 385'000 ? 0.9e9 : 1e9};
            });
            const SearchBound bound = {.upTo = limit, .slack = 1, .willBeRefined = true};
            QCOMPARE(cyclesWithin(search.points(bound, limit), limit), 0.9e9);
            QCOMPARE(cyclesWithin(search.points({}, limit), limit), 0.9e9);
        }
    }

    void aStreamThatTheDriverRefusesIsNoChoice()
    {
        const std::shared_ptr<const Model> model = caseNamed("nets/mobilenet_blocks").model();
        const std::vector<FrontierPoint> all = Search(*model, profileNamed("u55-128-perf")).points({});
        const Bytes refused = all[all.size() / 2].sramBytes;
        const Search search(*model, profileNamed("u55-128-perf"), [&](const Schedule& schedule) {
            ProgramCost cost = emit::measureSchedule(schedule);
            cost.fitsDriver = schedule.sramBytes() != refused;
            return cost;
        });
        const std::vector<FrontierPoint> points = search.points({}, refused);
        QCOMPARE(std::ranges::count(points, refused, &FrontierPoint::sramBytes), 0);
        QCOMPARE(points.back().cycles, all.back().cycles);
    }
};

WEIR_TEST(TestLongPrograms)
#include "test_long_programs.moc"
