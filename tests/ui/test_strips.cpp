#include "support/runner.h"
#include "ui/views/timeline/strips.h"

#include <QTest>

#include <map>
#include <random>

using namespace weir::ui;

namespace {

/// How many of the boxes cover each pixel.
std::map<std::pair<int, int>, int> coverOf(const std::vector<QRect>& boxes)
{
    std::map<std::pair<int, int>, int> cover;
    for (const QRect& box : boxes) {
        for (int x = box.left(); x <= box.right(); ++x) {
            for (int y = box.top(); y <= box.bottom(); ++y) {
                ++cover[{x, y}];
            }
        }
    }
    return cover;
}

} // namespace

class TestStrips : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void lyingFlatCoversTheSamePixels()
    {
        std::mt19937 random(1);
        const auto below = [&](int end) { return static_cast<int>(random() % end); };
        for (int shape = 0; shape < 200; ++shape) {
            std::vector<QRect> strips;
            for (int left = 0; strips.size() < 20; left += below(8) == 0 ? below(3) : strips.back().width()) {
                strips.emplace_back(left, below(10), 1 + below(3), 1 + below(12));
            }
            QVERIFY(coverOf(layFlat(strips)) == coverOf(strips));
        }
    }

    void eachRowOfAHillIsOneFill()
    {
        const std::vector<QRect> hill = {{0, 20, 5, 10}, {5, 10, 5, 20}, {10, 0, 5, 30}, {15, 10, 5, 20}};
        int rows = 0;
        for (const QRect& box : layFlat(hill)) {
            rows += box.height();
        }
        QCOMPARE(rows, 30);
    }
};

WEIR_TEST(TestStrips)
#include "test_strips.moc"
