#include "search.h"
#include "support/families.h"
#include "support/runner.h"

#include <QTest>

using namespace weir;
using namespace weir::schedule;
using namespace weir::test;

namespace {

/// What a compile under a profile does, less the writing of its file.
struct Effort {
    Effort(const Model& built, const std::string& profile)
    {
        const Settings settings = profileNamed(profile);
        const Search search(*loadBuilt(built), settings);
        const Bytes limit = settings.effectiveLimit().value_or(std::numeric_limits<Bytes>::max());
        nodes = search.search.frontier(SearchBound{limit, 1}, {}).front()->schedule.workload->nodeCount();
        const SearchWork& work = search.search.work();
        runs = work.runs;
        cuts = work.cuts;
        stripes = work.stripes;
        variants = work.variants;
        placements = work.placements;
        probes = work.probes;
    }

    [[nodiscard]] std::string text() const
    {
        return fmt::format("{} nodes: {} runs, {} cuts, {} stripes, {} variants, {} placements, {} probes", nodes, runs,
                           cuts, stripes, variants, placements, probes);
    }

    std::int64_t nodes = 0;
    std::int64_t runs = 0;
    std::int64_t cuts = 0;
    std::int64_t stripes = 0;
    std::int64_t variants = 0;
    std::int64_t placements = 0;
    std::int64_t probes = 0;
};

} // namespace

class TestWork : public QObject {
    Q_OBJECT

private slots:
    void theEffortIsBoundedByTheNetworksSize_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("profile");
        for (const Family& family : families()) {
            for (const char* profile : {"u55-128-perf", "u65-512-ded", "u85-1024-ded"}) {
                const std::string name(family.name);
                QTest::addRow("%s, %s", name.c_str(), profile) << QString::fromStdString(name) << QString(profile);
            }
        }
    }

    void theEffortIsBoundedByTheNetworksSize()
    {
        QFETCH(const QString, name);
        QFETCH(const QString, profile);
        const Family& family = familyNamed(name.toStdString());
        const Effort effort(family.build(family.sizes[1]), profile.toStdString());
        const std::int64_t size = effort.nodes + 100;
        // A U85's network is searched with and without chains, and its kernels have more plans.
        const bool isU85 = profile.startsWith("u85");
        QVERIFY2(effort.runs <= (isU85 ? 18 : 12) * size && effort.cuts <= 80 * size && effort.stripes <= 5000 * size &&
                     effort.variants <= (isU85 ? 300 : 100) * size && effort.placements <= 60 * size &&
                     effort.probes <= 20,
                 effort.text().c_str());
    }

    void theSmallStepsOfASoftmaxDoNotMultiplyItsCascades()
    {
        const Effort effort(familyNamed("transformer_tokens").build(196), "u55-128-perf");
        QVERIFY2(effort.runs <= 2 * effort.nodes && effort.stripes <= 60 * effort.nodes, effort.text().c_str());
    }

    void theChoicesOfASmallNetworkDoNotMultiply()
    {
        ModelBuilder net;
        TensorId x = net.conv(net.input({1, 49, 10, 1}), 8, {.kernel = 3, .stride = 2});
        x = net.apply(OpCode::Tanh, {net.add(x, net.conv(x, 8, {.kernel = 3}))});
        std::atomic<int> timed = 0;
        const Search search(*loadBuilt(net.finish({net.concat({x, net.conv(x, 8, {.kernel = 3})}, 3)})),
                            profileNamed("u85-1024-ded"), [&](const Schedule& schedule) {
                                ++timed;
                                return emit::measureSchedule(schedule);
                            });
        QVERIFY(!search.points({}).empty());
        QCOMPARE_LE(timed / search.search.work().probes, 200);
    }

    void aRepeatedBlockIsWorkedOutOnce()
    {
        const Family& family = familyNamed("residual_blocks");
        for (const char* profile : {"u55-128-perf", "u65-512-ded"}) {
            const Effort few(family.build(20), profile);
            const Effort many(family.build(200), profile);
            QVERIFY2(many.stripes <= 2 * few.stripes && many.variants <= 3 * few.variants &&
                         many.placements <= 12 * few.placements && many.cuts <= 12 * few.cuts,
                     (few.text() + "; " + many.text()).c_str());
        }
    }

    void whatLoweringsShareIsWorkedOutOnce()
    {
        const Settings settings = profileNamed("u65-512-ded");
        graph::Graph graph = lower::lowerModel(*loadBuilt(familyNamed("image_pixels").build(320)),
                                               {&npu::capabilitiesOf(settings.target.accelerator)});
        const auto stripesWith = [&](std::size_t copies) {
            graph.alternatives.clear();
            graph.alternatives.assign(copies, std::make_shared<const graph::Graph>(graph));
            weights::Cache weights;
            const FrontierSearch search(std::make_shared<const graph::Graph>(graph), settings, weights,
                                        emit::measureSchedule, {});
            (void)search.frontier({}, {});
            return static_cast<double>(search.work().stripes);
        };
        // Threads that meet the same run at once both count it.
        QCOMPARE_LT(stripesWith(4), 1.5 * stripesWith(0));
    }

    void spillsDoNotMultiplyWithTheLiveTensors()
    {
        const Effort effort(familyNamed("long_skips").build(60), "u65-512-ded");
        QVERIFY2(effort.cuts <= 7 * effort.nodes * effort.probes, effort.text().c_str());
    }
};

WEIR_TEST(TestWork)
#include "test_work.moc"
