#include "base/invariant.h"
#include "samples.h"
#include "support/runner.h"
#include "support/weight_streams.h"
#include "verify/compute/weight_stream.h"

#include <QTest>

#include <numeric>

using namespace weir;
using Sequence = std::vector<std::int16_t>;

namespace {

Blob streamOf(const std::vector<Sequence>& pieces, bool conservative = false)
{
    std::vector<weights::BitString> compressed;
    compressed.reserve(pieces.size());
    for (const Sequence& piece : pieces) {
        compressed.push_back(test::compress(piece, conservative));
    }
    Blob stream;
    test::appendStreamOf(compressed, stream);
    return stream;
}

/// Empty if the stream is legal and holds exactly these weights.
std::string faultOf(const Blob& stream, const Sequence& expected)
{
    const auto decoded = verify::decodeWeightStream(stream, std::ssize(expected));
    if (!decoded) {
        return decoded.error().message;
    }
    return *decoded == expected ? "" : "other weights";
}

Sequence repeated(const Sequence& pattern, int times)
{
    Sequence all;
    for (int i = 0; i < times; ++i) {
        all.insert(all.end(), pattern.begin(), pattern.end());
    }
    return all;
}

} // namespace

class TestCompress : public QObject {
    Q_OBJECT

private slots:
    void joinedPiecesDecodeToTheirWeights()
    {
        QVERIFY(rc::check([] {
            std::vector<Sequence> pieces(test::anyBetween(1, 3));
            Sequence all;
            for (Sequence& piece : pieces) {
                piece =
                    test::mixedWeights(test::anyBetween(1, 1 << test::anyBetween(0, 16)), test::anyBetween(0, 1 << 30));
                all.insert(all.end(), piece.begin(), piece.end());
            }
            RC_ASSERT(faultOf(streamOf(pieces, test::anyBetween(0, 1) == 1), all) == "");
        }));
    }

    void longStretchesOfPaddingCostLittle()
    {
        Sequence dense;
        Sequence padded;
        for (int weight = 0; weight < 8192; ++weight) {
            dense.push_back(static_cast<std::int16_t>(weight * 7919 % 255 - 127));
            padded.push_back(dense.back());
            padded.resize(padded.size() + (weight % 256 == 255 ? 256 : 0));
        }
        QCOMPARE(faultOf(streamOf({padded}), padded), "");
        QCOMPARE_LT(streamOf({padded}).size(), streamOf({dense}).size() * 108 / 100);
    }

    void everyInstructionSetGivesTheSameBytes()
    {
        if (weights::fastestInstructions() == weights::InstructionSet::Portable) {
            QSKIP("This processor runs only the portable code, which the other tests cover");
        }
        QVERIFY(rc::check([] {
            const Sequence piece =
                test::mixedWeights(test::anyBetween(1, 1 << test::anyBetween(0, 16)), test::anyBetween(0, 1 << 30));
            const bool conservative = test::anyBetween(0, 1) == 1;
            Blob portable;
            test::appendStreamOf(std::array{test::compress(piece, conservative, weights::InstructionSet::Portable)},
                                 portable);
            RC_ASSERT(portable == streamOf({piece}, conservative));
        }));
    }

    void sizes_data()
    {
        QTest::addColumn<Sequence>("weights");
        QTest::addColumn<int>("mostBytes");
        Sequence everyValue(511);
        std::iota(everyValue.begin(), everyValue.end(), -255);
        Sequence padded = test::bellFilter(1, 1, 64)->values;
        padded.resize(1024);

        QTest::newRow("one weight") << Sequence{-255} << 16;
        QTest::newRow("one zero") << Sequence{0} << 16;
        QTest::newRow("zeros take an eighth of a bit") << Sequence(128'000) << 2'064;
        QTest::newRow("two values take a bit") << repeated({200, -255}, 4'000) << 1'024;
        QTest::newRow("every value takes nine bits") << repeated(everyValue, 8) << 4'624;
        QTest::newRow("one more than a slice holds") << Sequence(32'768, 7) << 4'128;
        QTest::newRow("long padding is nearly free") << repeated(padded, 16) << 16 * (64 + 960 / 64 + 16);
    }

    void sizes()
    {
        QFETCH(Sequence, weights);
        QFETCH(int, mostBytes);
        const Blob stream = streamOf({weights});
        QCOMPARE(faultOf(stream, weights), "");
        QCOMPARE_LE(std::ssize(stream), mostBytes);
    }

    void conservativeStreamsAvoidDirectOffsetOne()
    {
        const auto directOffset = [](bool conservative) {
            const Blob stream = streamOf({test::bellFilter(16, 1, 256)->values}, conservative);
            return (weights::loadWord<std::uint32_t>(stream.data()) >> 23) & 31;
        };
        QCOMPARE(directOffset(false), 1U);
        QCOMPARE(directOffset(true), 0U);
    }

    void aWeightOutOfRangeIsOurBug()
    {
        QVERIFY_THROWS_EXCEPTION(BrokenInvariant, streamOf({{1, 256}}));
        QVERIFY_THROWS_EXCEPTION(BrokenInvariant, streamOf({Sequence(100, -256)}));
    }
};

WEIR_TEST(TestCompress)
#include "test_compress.moc"
