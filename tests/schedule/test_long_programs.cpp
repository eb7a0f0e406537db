#include "advise/advice.h"
#include "compiler/search_scope.h"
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

std::shared_ptr<const Model> selfAttention(const Shape& shape, int blocks)
{
    ModelBuilder net;
    TensorId x = net.input(shape);
    for (int block = 0; block < blocks; ++block) {
        const TensorId scores = net.apply(OpCode::BatchMatmul, {x, x}, {.adjointRight = true});
        x = net.apply(OpCode::BatchMatmul, {net.softmax(scores), x});
    }
    return loadBuilt(net.finish({x}));
}

/// Its least arena takes four kernels for each token, head and block.
std::shared_ptr<const Model> withManyRows()
{
    return selfAttention({4, 128, 4}, 16);
}

std::shared_ptr<const Model> withManyNodes()
{
    return loadBuilt(familyNamed("transformer_tokens").build(400));
}

/// In a cache of 64 KiB its products take more stripes than usual.
std::shared_ptr<const Model> withManyProducts(int heads, int blocks)
{
    return selfAttention({heads, 512, 16}, blocks);
}

Settings withCacheOf(Bytes bytes)
{
    Settings settings = profileNamed("u65-512-ded");
    settings.limit = bytes;
    return settings;
}

Settings limitedTo(Bytes limit, Strategy strategy = Strategy::Performance)
{
    Settings settings = settingsFor(strategy);
    settings.limit = limit;
    return settings;
}

bool mentions(const Compilation& compilation, std::string_view kind)
{
    return std::ranges::count(report::findProblems(compilation), kind, &report::Problem::kind) > 0;
}

bool mentionsThinnerStripes(const Compilation& compilation)
{
    return mentions(compilation, "thinner-stripes");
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

    void muchAttentionGetsTallerTiles()
    {
        Compiler compiler(withManyProducts(16, 3));
        const SharedCompilation usual = compileAndVerify(compiler, settingsFor(Strategy::Size));
        const SharedCompilation free = compiler.compileOnce(withAnyCommands(settingsFor(Strategy::Size))).value();
        QCOMPARE_LT(usual->analysis.operations.size(), free->analysis.operations.size() * 3 / 4);
        QVERIFY(mentionsThinnerStripes(*usual) && !mentionsThinnerStripes(*free));
        const Bytes promised = usual->frontier.front().bytesWithThinnerStripes.value_or(0);
        QCOMPARE_LE(std::abs(free->sramBytes() - promised), promised / 8);

        const SharedCompilation limited = compiler.compileOnce(limitedTo(free->sramBytes())).value();
        QVERIFY(limited->fits);
    }

    void aCacheSparesCommandsAndSaysSo()
    {
        Compiler compiler(withManyProducts(4, 6));
        const SharedCompilation usual = compileAndVerify(compiler, withCacheOf(65'536));
        QCOMPARE_LE(usual->analysis.totals.kernels, 25'000);
        QVERIFY(mentions(*usual, "more-commands"));

        const SharedCompilation free = compiler.compileOnce(withAnyCommands(withCacheOf(65'536))).value();
        QVERIFY(!mentions(*free, "more-commands"));
        QCOMPARE_GT(free->analysis.totals.kernels, usual->analysis.totals.kernels * 5 / 4);
        const double slowdown = cyclesOf(*usual) / cyclesOf(*free);
        QCOMPARE_GT(slowdown, 1.2);
        QCOMPARE_LT(std::abs(usual->frontier[usual->chosen].slowdownForFewCommands / slowdown - 1), 0.2);

        const auto allowsMore = [](const advise::Option& option) {
            return !option.settings.allows(Technique::FewCommands);
        };
        QVERIFY(std::ranges::any_of(advise::findAdvice(compiler, *usual, {}).value().options, allowsMore));
    }

    void aTimeBudgetTriesMoreCommands()
    {
        Compiler compiler(withManyProducts(4, 6));
        Settings settings = withCacheOf(65'536);
        const SharedCompilation usual = compiler.compileOnce(settings).value();
        settings.budgets.seconds = usual->needs.seconds() * 0.9;
        const SharedCompilation faster = compiler.compileOnce(settings).value();
        QVERIFY(faster->fits);
        QVERIFY(*faster->file == *compiler.compile(settings).value()->file);

        // Time is given up before flash.
        settings.budgets.flashBytes = usual->needs.flashBytes;
        const SharedCompilation small = compiler.compileOnce(settings).value();
        QVERIFY(small->exceeds(Resource::Time) && !small->exceeds(Resource::Flash));
    }

    void theKeptStreamsAreThoseOfTheirSchedule()
    {
        emit::Emitter emitter;
        const Search search(*withManyNodes(), profileNamed("u65-512-ded"),
                            [&](const Schedule& schedule) { return emitter.measure(schedule); });
        const Frontier frontier = search.search.frontier(SearchBound{.upTo = 393'216, .slack = 1}, {});
        for (const auto& point : {frontier.back(), frontier.back(), frontier.front()}) {
            const program::Segment fresh = emit::emitProgram(point->schedule).segments.at(0);
            const program::Segment kept = emitter.programOf(*point).segments.at(0);
            QVERIFY(kept.words == fresh.words && *kept.constants == *fresh.constants);
        }
        QCOMPARE_GT(frontier.back()->cost.serial, 0);
        (void)emitter.measure(frontier.back()->schedule);
        QCOMPARE(emitter.programOf(*frontier.front()).cacheBytes, 0);
    }

    void aLimitOnLongAttentionTakesFewProbes()
    {
        for (const auto& [limit, probes] : {std::pair(393'216, 3), {262'144, 3}, {300'000, 4}, {4096, 4}}) {
            const Search search(*withManyNodes(), profileNamed("u65-512-ded"));
            const std::vector<FrontierPoint> pruned =
                search.points(SearchBound{.upTo = limit, .slack = 1, .willBeRefined = true}, limit);
            QCOMPARE_LE(search.search.work().probes.load(), probes);
            QCOMPARE(cyclesWithin(pruned, limit), cyclesWithin(search.points({}, limit), limit));
        }
    }

    void oneCompileOfLongAttentionTakesWhatTheFrontierGives()
    {
        Compiler whole(withManyProducts(4, 4));
        std::vector<Bytes> limits = {0, 5000, 100'000, 300'000, 393'216, 1'000'000, 1 << 30};
        const std::vector<FrontierPoint> points = whole.sweep(withCacheOf(0)).value();
        for (const FrontierPoint& point : points) {
            QCOMPARE(whole.assess(withCacheOf(point.sramBytes)).value().needs.limitedBytes, point.sramBytes);
            limits.push_back(point.sramBytes);
        }
        QCOMPARE_GT(limits.size(), 12U);
        Compiler once(withManyProducts(4, 4));
        for (const Bytes limit : limits) {
            const FirmwareNeeds wanted = whole.assess(withCacheOf(limit)).value().needs;
            const FirmwareNeeds found = once.assessOnce(withCacheOf(limit)).value().needs;
            QCOMPARE_LE(found.limitedBytes, limit);
            QVERIFY(found.limitedBytes == wanted.limitedBytes && found.npuSeconds == wanted.npuSeconds);
        }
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
