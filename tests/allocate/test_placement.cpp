#include "allocate/gaps.h"
#include "allocate/holes.h"
#include "allocate/live_ranges.h"
#include "support/runner.h"

#include <QTest>

#include <random>

using namespace weir;
using namespace weir::allocate;

class TestPlacement : public QObject {
    Q_OBJECT

private slots:
    void anOutputSlidesOverItsInput()
    {
        // Four rows of 16 bytes in, four out, one at a time.
        PlacementProblem problem = {
            .sizes = {64, 64}, .gaps = Gaps(2), .addresses = {16, {}}, .capacity = 80, .liveOuts = {1}};
        for (Bytes row = 0; row < 64; row += 16) {
            problem.gaps.keepApart(0, {row, 64}, 1, {0, row + 16});
        }
        QCOMPARE(place(problem, End::Bottom).value()[1].value(), 0);
        problem.addresses[0] = 0;
        QVERIFY(!place(problem, End::Bottom));
    }

    void climbingFindsWhatTheFirstOrderMisses()
    {
        // The survivor can lie against the input, but only if the temporary takes the end.
        PlacementProblem problem = {.sizes = {64, 64, 16},
                                    .gaps = Gaps(3),
                                    .addresses = {32, {}, {}},
                                    .capacity = 96,
                                    .liveOuts = {1},
                                    .temporaries = {2}};
        problem.gaps.keepApart(0, {0, 64}, 1, {0, 16});
        problem.gaps.keepApart(2, {0, 16}, 0, {0, 64});
        problem.gaps.keepApart(2, {0, 16}, 1, {0, 64});
        const auto addresses = place(problem, End::Bottom).value();
        QCOMPARE(addresses[2].value(), 0);
        QCOMPARE(addresses[1].value(), 16);
    }

    void itemsThatLiveTogetherNeverMeet()
    {
        std::mt19937 random(1);
        for (int round = 0; round < 200; ++round) {
            std::vector<LiveRange> items(12);
            PlacementProblem problem = {
                .gaps = Gaps(12), .addresses = std::vector<std::optional<Bytes>>(12), .capacity = 12 * 160};
            for (int item = 0; item < 12; ++item) {
                const int begin = static_cast<int>(random() % 8);
                items[item] = {static_cast<Bytes>(random() % 10 + 1) * 16,
                               {begin, begin + 1 + static_cast<int>(random() % 4)}};
                problem.sizes.push_back(items[item].size);
                (item % 3 == 0 ? problem.liveOuts : problem.temporaries).push_back(item);
                for (int other = 0; other < item; ++other) {
                    if (items[item].steps.overlaps(items[other].steps)) {
                        problem.gaps.keepApart(item, {0, items[item].size}, other, {0, items[other].size});
                    }
                }
            }
            const std::vector<Bytes> byLiveRange = placeByLiveRange(items).addresses;
            const auto byGaps = place(problem, round % 2 == 0 ? End::Bottom : End::Top).value();
            for (int item = 0; item < 12; ++item) {
                QVERIFY(*byGaps[item] >= 0 && *byGaps[item] + items[item].size <= problem.capacity);
                for (int other = 0; other < item; ++other) {
                    const auto meet = [&](Bytes a, Bytes b) {
                        return items[item].steps.overlaps(items[other].steps) &&
                               ByteRange{a, a + items[item].size}.overlaps({b, b + items[other].size});
                    };
                    QVERIFY(!meet(byLiveRange[item], byLiveRange[other]));
                    QVERIFY(!meet(*byGaps[item], *byGaps[other]));
                }
            }
        }
    }

    void holesSplitAndShrink()
    {
        Holes holes(100);
        holes.take({20, 30});
        holes.take({25, 60});
        QVERIFY(holes.largest() == (ByteRange{60, 100}));
        QVERIFY(holes.bestFit(20) == (ByteRange{0, 20}));
        QVERIFY(holes.bestFit(41).empty());
    }

    void holesBelowTheLeastSizeAreForgotten()
    {
        Holes holes(100, 25);
        holes.take({20, 30});
        QVERIFY(holes.bestFit(1) == (ByteRange{30, 100}));
        holes.take({50, 80});
        QVERIFY(holes.empty());
    }
};

WEIR_TEST(TestPlacement)
#include "test_placement.moc"
