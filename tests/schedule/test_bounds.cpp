#include "compiled.h"
#include "emit/emit.h"
#include "lower/lower.h"
#include "schedule/frontier.h"
#include "schedule/search/solver.h"
#include "support/runner.h"

#include <QTest>

#include <atomic>
#include <random>

#undef emit // Qt's macro hides core's namespace.

using namespace weir;
using namespace weir::schedule;
using namespace weir::test;

namespace {

/// One network under one profile, below the Compiler and its caches.
struct Search {
    Search(const QString& name, const QString& profile)
        : model(caseNamed("nets/" + name.toStdString()).model()), settings(profileNamed(profile.toStdString())),
          graph(std::make_shared<const graph::Graph>(
              lower::lowerModel(*model, {&npu::capabilitiesOf(settings.target.accelerator)}, {})))
    {
    }

    std::vector<FrontierPoint> points(std::optional<Bytes> upTo, const Measure& measure)
    {
        std::vector<FrontierPoint> found;
        const auto bound = upTo ? std::optional(SearchBound{*upTo}) : std::nullopt;
        for (const auto& [schedule, cost] : searchFrontier(graph, settings, bound, weights, measure, {})) {
            found.push_back({schedule.sramBytes(), cost.cycles});
        }
        return found;
    }

    std::shared_ptr<const Model> model;
    Settings settings;
    std::shared_ptr<const graph::Graph> graph;
    weights::Cache weights;
};

} // namespace

class TestBounds : public QObject {
    Q_OBJECT

    static void listCases()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("profile");
        for (const char* name : {"cascade_conv_chain", "inception_branches", "mobilenet_blocks"}) {
            for (const char* profile : {"u55-128-perf", "u55-256-sram", "u65-512-ded"}) {
                QTest::addRow("%s, %s", name, profile) << QString(name) << QString(profile);
            }
        }
    }

private slots:
    void noScheduleBeatsTheBoundForItsLimit_data() { listCases(); }

    void noScheduleBeatsTheBoundForItsLimit()
    {
        QFETCH(const QString, name);
        QFETCH(const QString, profile);
        Search search(name, profile);
        const Solver solver(search.graph, search.settings, search.weights, {});
        Cycles above = std::numeric_limits<Cycles>::infinity();
        for (Bytes limit = solver.leastLimit(); limit < 400000; limit = roundUp(limit * 5 / 4 + 500, alignment)) {
            const Cycles bound = solver.leastCycles(limit);
            QVERIFY(0 < bound && bound <= std::exchange(above, bound));
            if (const auto solution = solver.solve(limit)) {
                QVERIFY(emit::measureSchedule(solution->schedule).cycles >= bound);
            }
        }
    }

    void aLimitSparesTheSpansThatItRulesOut()
    {
        Search search("cascade_conv_chain", "u65-512-ded");
        std::atomic<int> placed = 0;
        const Measure counting = [&](const Schedule& schedule) {
            ++placed;
            return emit::measureSchedule(schedule);
        };
        const std::vector<FrontierPoint> whole = search.points({}, counting);
        const int inAll = placed.exchange(0);

        QCOMPARE(search.points(0, counting).size(), 1U);
        QCOMPARE(placed.exchange(0), 1);

        // No span lies above this limit, so only the bound can have spared any.
        const std::vector<FrontierPoint> pruned = search.points(std::numeric_limits<Bytes>::max(), counting);
        QVERIFY(placed < inAll);
        QCOMPARE(pruned.back().sramBytes, whole.back().sramBytes);
    }

    void theChoiceIsTheWholeFrontiersEvenIfTheBoundIsWrong_data() { listCases(); }

    void theChoiceIsTheWholeFrontiersEvenIfTheBoundIsWrong()
    {
        QFETCH(const QString, name);
        QFETCH(const QString, profile);
        Search search(name, profile);
        // A quarter of the schedules seem far faster than they are.
        const Measure erratic = [](const Schedule& schedule) {
            ProgramCost cost = emit::measureSchedule(schedule);
            std::mt19937 random(static_cast<std::uint32_t>(schedule.sramBytes()));
            cost.cycles *= random() % 4 == 0 ? 0.3 : 1;
            return cost;
        };
        const std::vector<FrontierPoint> whole = search.points({}, erratic);
        for (Bytes limit = whole.front().sramBytes; limit < 400000; limit = 2 * limit + 5000) {
            const std::vector<FrontierPoint> pruned = search.points(limit, erratic);
            for (const Strategy strategy : {Strategy::Size, Strategy::Balanced, Strategy::Performance}) {
                QCOMPARE(pruned[choosePoint(pruned, strategy, limit)].sramBytes,
                         whole[choosePoint(whole, strategy, limit)].sramBytes);
            }
        }
    }
};

WEIR_TEST(TestBounds)
#include "test_bounds.moc"
