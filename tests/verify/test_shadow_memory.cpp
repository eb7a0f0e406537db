#include "support/runner.h"
#include "verify/dataflow/shadow_memory.h"

#include <QTest>

#include <random>
#include <set>

using namespace weir;
using verify::ByteTag;
using verify::StridedRuns;

namespace {

constexpr int shadowBytes = 600;

StridedRuns anyRuns(std::mt19937& random)
{
    const Bytes period = 2 + random() % 24;
    const Bytes count = random() % 4 == 0 ? 1 : 1 + random() % 16;
    const Bytes run = count == 1 ? random() % 100 : 1 + random() % (period - 1);
    return {static_cast<Bytes>(random() % 200), run, count, period};
}

std::set<Bytes> addressesUnder(const StridedRuns& runs)
{
    std::set<Bytes> addresses;
    for (Bytes i = 0; i < runs.count * runs.run; ++i) {
        addresses.insert(runs.begin + i / runs.run * runs.period + i % runs.run);
    }
    return addresses;
}

} // namespace

class TestShadowMemory : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void agreesWithATagForEveryByte()
    {
        for (int seed = 0; seed < 100; ++seed) {
            std::mt19937 random(seed);
            verify::ShadowMemory shadow;
            std::vector<Bytes> origins(shadowBytes);
            for (int step = 0; step < 30; ++step) {
                const StridedRuns written = anyRuns(random);
                const Bytes origin = 1 + random() % 4;
                shadow.write(written, {.origin = origin});
                for (const Bytes address : addressesUnder(written)) {
                    origins[address] = origin;
                }

                const StridedRuns read = anyRuns(random);
                const std::set<Bytes> addresses = addressesUnder(read);
                std::set<Bytes> expected;
                for (const Bytes address : addresses) {
                    expected.insert(origins[address]);
                }
                std::set<Bytes> found;
                shadow.visit(read, [&](ByteTag tag, Bytes address) {
                    found.insert(addresses.contains(address) && origins[address] == tag.origin ? tag.origin : -1);
                });
                QVERIFY2(found == expected, qPrintable(QString("seed %1, step %2").arg(seed).arg(step)));
            }
        }
    }

    void interleavedChannelsCostNothingForEachPixel()
    {
        constexpr std::int64_t pixels = 1'000'000'000;
        verify::ShadowMemory shadow;
        const auto originsSeen = [&] {
            std::multiset<Bytes> origins;
            shadow.visit({0, 6 * pixels}, [&](ByteTag tag, Bytes /*address*/) { origins.insert(tag.origin); });
            return origins;
        };
        shadow.write({0, 2, pixels, 6}, {.origin = 1});
        shadow.write({4, 2, pixels, 6}, {.origin = 1});
        QVERIFY(originsSeen().contains(0) && originsSeen().size() < 10);
        shadow.write({2, 2, pixels, 6}, {.origin = 1});
        QVERIFY(!originsSeen().contains(0) && originsSeen().size() < 10);
    }
};

WEIR_TEST(TestShadowMemory)
#include "test_shadow_memory.moc"
