#include "search.h"
#include "support/runner.h"

#include <QTest>

#include <random>

#undef emit // Qt's macro hides core's namespace.

using namespace weir;
using namespace weir::schedule;
using namespace weir::test;

class TestBounds : public QObject {
    Q_OBJECT

    static void listCases()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("profile");
        for (const char* name : {"nets/cascade_conv_chain", "nets/inception_branches", "nets/mobilenet_blocks"}) {
            for (const char* profile : {"u55-128-perf", "u55-256-sram", "u65-512-ded"}) {
                QTest::addRow("%s, %s", name, profile) << QString(name) << QString(profile);
            }
        }
    }

    /// A quarter of the schedules seem far faster than they are.
    static ProgramCost erratic(const Schedule& schedule)
    {
        ProgramCost cost = emit::measureSchedule(schedule);
        std::mt19937 random(static_cast<std::uint32_t>(schedule.sramBytes()));
        cost.cycles *= random() % 4 == 0 ? 0.3 : 1;
        return cost;
    }

private slots:
    void aLimitSparesTheSpansThatItRulesOut()
    {
        const auto probesFor = [](std::optional<SearchBound> bound) {
            const Search search(*caseNamed("nets/mobilenet_blocks").model(), profileNamed("u65-512-ded"));
            const Bytes largest = search.points(bound).back().sramBytes;
            return std::pair(search.search.work().probes.load(), largest);
        };
        const auto [inAll, largest] = probesFor({});
        QCOMPARE(probesFor(SearchBound{0}).first, 1);

        // No span lies above this limit, so only their times can have spared any.
        const auto [pruned, largestFound] = probesFor(SearchBound{std::numeric_limits<Bytes>::max()});
        QVERIFY(pruned < inAll);
        QCOMPARE(largestFound, largest);
    }

    void theChoiceIsTheWholeFrontiersEvenIfTheBoundIsWrong_data() { listCases(); }

    void theChoiceIsTheWholeFrontiersEvenIfTheBoundIsWrong()
    {
        QFETCH(const QString, name);
        QFETCH(const QString, profile);
        const Search search(*caseNamed(name.toStdString()).model(), profileNamed(profile.toStdString()), erratic);
        for (Bytes limit = search.points({}).front().sramBytes; limit < 400000; limit = limit * 3 / 2 + 3000) {
            const std::vector<FrontierPoint> whole = search.points({}, limit);
            for (const Strategy strategy : {Strategy::Size, Strategy::Balanced, Strategy::Performance}) {
                const std::vector<FrontierPoint> pruned =
                    search.points(SearchBound{.upTo = limit,
                                              .slack = strategy == Strategy::Balanced ? balancedSlack : 1,
                                              .willBeRefined = true},
                                  limit);
                QCOMPARE(pruned[choosePoint(pruned, strategy, limit)].sramBytes,
                         whole[choosePoint(whole, strategy, limit)].sramBytes);
            }
        }
    }

    void closingInOnALimitIsNeverSlowerForALargerOne_data() { listCases(); }

    void closingInOnALimitIsNeverSlowerForALargerOne()
    {
        QFETCH(const QString, name);
        QFETCH(const QString, profile);
        for (const Measure& measure : {Measure(emit::measureSchedule), Measure(erratic)}) {
            const Search search(*caseNamed(name.toStdString()).model(), profileNamed(profile.toStdString()), measure);
            const auto chosenFor = [&](Bytes limit) {
                const std::vector<FrontierPoint> points = search.points({}, limit);
                return points[choosePoint(points, Strategy::Performance, limit)];
            };
            const std::vector<FrontierPoint> whole = search.points({});
            Cycles before = whole.front().cycles;
            for (Bytes limit = whole.front().sramBytes; limit < whole.back().sramBytes; limit += limit / 40 + 200) {
                const FrontierPoint chosen = chosenFor(limit);
                QVERIFY(chosen.sramBytes <= limit && chosen.cycles <= std::exchange(before, chosen.cycles));
                QCOMPARE(chosenFor(chosen.sramBytes).cycles, chosen.cycles);
            }
        }
    }

    void aLimitBetweenTwoSchedulesCanGetOneOfItsOwn()
    {
        const Search search(*caseNamed("nets/mobilenet_blocks").model(), profileNamed("u55-128-perf"));
        const std::vector<FrontierPoint> whole = search.points({});
        int improved = 0;
        for (std::size_t point = 1; point < whole.size(); ++point) {
            improved += search.points({}, whole[point].sramBytes - 1).size() > whole.size() ? 1 : 0;
        }
        QVERIFY(improved > 0);
    }
};

WEIR_TEST(TestBounds)
#include "test_bounds.moc"
