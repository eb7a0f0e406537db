#include "base/invariant.h"
#include "base/parallel.h"
#include "npu/u55/chip_spec.h"
#include "npu/u55/weight_order.h"
#include "samples.h"
#include "support/runner.h"
#include "support/weight_streams.h"
#include "verify/u55/weight_order.h"
#include "weights/records.h"

#include <QTest>

#include <algorithm>
#include <atomic>
#include <utility>

using namespace weir;
using namespace weir::weights;
using npu::u55::encodeFilter;
using npu::u55::Traversal;
using npu::u55::WeightParameters;

namespace {

WeightParameters anyFormat()
{
    return {.accelerator = allAccelerators[test::anyBetween(0, 5)],
            .traversal = static_cast<Traversal>(test::anyBetween(0, 2)),
            .ifmBits = 8 * test::anyBetween(1, 2),
            .dilationY = test::anyBetween(1, 2),
            .dilationX = test::anyBetween(1, 2),
            .blockDepth = 16 * test::anyBetween(1, 4)};
}

SharedFilter anyFilter(Traversal traversal)
{
    const int largestKernel = test::anyBetween(0, 3) == 0 ? 10 : 3;
    Filter filter{test::anyBetween(1, 100), test::anyBetween(1, largestKernel), test::anyBetween(1, largestKernel),
                  traversal == Traversal::Depthwise ? 1 : test::anyBetween(1, 1 << test::anyBetween(2, 7))};
    filter.values =
        test::mixedWeights(filter.outputs * filter.height * filter.width * filter.inputs, test::anyBetween(0, 1 << 30));
    return std::make_shared<Filter>(std::move(filter));
}

/// Decodes one core's stream as the hardware would for an operation over `channels`.
void assertSliceDecodes(const Filter& filter, const WeightParameters& format, const Encoding& encoding, Range channels,
                        int core)
{
    const npu::u55::ChipSpec& spec = npu::u55::chipSpecOf(format.accelerator);
    const std::size_t size = filter.values.size() / filter.outputs;
    std::vector<std::int16_t> expected;
    for (int channel = channels.begin + core; channel < channels.end; channel += spec.cores) {
        expected.insert(expected.end(), filter.values.begin() + channel * size,
                        filter.values.begin() + (channel + 1) * size);
    }
    Blob bytes = {1, 2, 3};
    encoding.appendStream(channels, core, bytes);
    const BlobView stream = BlobView(bytes).subspan(3);
    RC_ASSERT(std::ssize(stream) == encoding.streamBytes(channels, core));
    RC_ASSERT(stream.empty() == expected.empty());
    if (!expected.empty()) {
        const auto decoded =
            verify::u55::decodeWeights(stream, {static_cast<verify::u55::WeightOrder::Traversal>(format.traversal),
                                                static_cast<int>(expected.size() / size), filter.height, filter.width,
                                                filter.inputs, format.blockDepth / spec.cores, spec.microBlock.depth,
                                                format.ifmBits / 8, format.dilationY, format.dilationX});
        RC_ASSERT((decoded ? std::string() : decoded.error().message) == "");
        RC_ASSERT((*decoded == expected));
    }
}

SharedEncoding encodeAfresh(const SharedFilter& filter, const WeightParameters& format)
{
    Cache cache;
    return encodeFilter(cache, filter, format);
}

Blob wholeStream(const SharedFilter& filter, const WeightParameters& format)
{
    Blob stream;
    encodeAfresh(filter, format)->appendStream({0, filter->outputs}, 0, stream);
    return stream;
}

} // namespace

class TestCache : public QObject {
    Q_OBJECT

private slots:
    void everyDepthSliceDecodesToItsChannels()
    {
        QVERIFY(rc::check([] {
            const WeightParameters format = anyFormat();
            const SharedFilter filter = anyFilter(format.traversal);
            const auto encoding = encodeAfresh(filter, format);
            const int granule = encoding->granule();
            RC_ASSERT(granule % 16 == 0);
            const int granules = ceilDiv(filter->outputs, granule);
            const int first = test::anyBetween(0, granules - 1);
            const Range channels{first * granule,
                                 std::min(test::anyBetween(first + 1, granules) * granule, filter->outputs)};
            for (int core = 0; core < specOf(format.accelerator).cores; ++core) {
                assertSliceDecodes(*filter, format, *encoding, channels, core);
            }
        }));
    }

    void granulesAreAsFineAsIsCheap()
    {
        Cache cache;
        QCOMPARE(encodeFilter(cache, test::bellFilter(256, 1, 256), {})->granule(), 16);
        QCOMPARE(encodeFilter(cache, test::bellFilter(256, 1, 256), {.blockDepth = 48})->granule(), 48);
        QCOMPARE(encodeFilter(cache, test::bellFilter(256, 3, 32), {.blockDepth = 128})->granule(), 16);

        const SharedFilter narrow = test::bellFilter(512, 1, 32, 2);
        const auto encoding = encodeFilter(cache, narrow, {});
        QCOMPARE_GT(encoding->granule(), 16);
        QCOMPARE_LT(encoding->granule(), 512);
        const BitString uncut =
            test::compress(npu::u55::orderWeights(*narrow, npu::u55::layoutOf(*narrow, {}), {0, 512}, 0), false);
        QCOMPARE_LE(encoding->streamBytes({0, 512}, 0), streamBytesFor(uncut.size()) * 1.005 + alignment);
        QVERIFY_THROWS_EXCEPTION(BrokenInvariant, (void)encoding->streamBytes({16, 512}, 0));
    }

    void formatsWithOneStreamShareAnEncoding()
    {
        Cache cache;
        const SharedFilter filter = test::bellFilter(64, 3, 32);
        const auto first = encodeFilter(cache, filter, {});
        QCOMPARE(encodeFilter(cache, filter, {.accelerator = Accelerator::U55x64, .dilationX = 2, .blockDepth = 32}),
                 first);
        for (const WeightParameters& other :
             {WeightParameters{.accelerator = Accelerator::U55x32},
              WeightParameters{.accelerator = Accelerator::U65x512},
              WeightParameters{.traversal = Traversal::PartKernelFirst}, WeightParameters{.ifmBits = 16},
              WeightParameters{.conservative = true}}) {
            QCOMPARE_NE(encodeFilter(cache, filter, other), first);
        }
    }

    void aDeadFiltersEncodingIsDroppedAndNeverReused()
    {
        Cache cache;
        const std::weak_ptr<const Encoding> first = encodeFilter(cache, test::bellFilter(16, 1, 8), {});
        for (int inputs = 1; inputs <= 8; ++inputs) {
            const SharedFilter filter = test::bellFilter(16, 1, 32 * inputs);
            QCOMPARE(encodeFilter(cache, filter, {})->streamBytes({0, 16}, 0), std::ssize(wholeStream(filter, {})));
        }
        QVERIFY(first.expired());
    }

    void aModelsOwnBytesEncodeAsTheirValuesDo()
    {
        QVERIFY(rc::check([] {
            const WeightParameters format = anyFormat();
            Filter narrow = *anyFilter(format.traversal);
            Filter wide = narrow;
            const bool isSigned = test::anyBetween(0, 1) == 1;
            const int zeroPoint = isSigned ? test::anyBetween(-128, 127) : test::anyBetween(0, 255);
            const Blob bytes(wide.values.begin(), wide.values.end());
            std::ranges::transform(bytes, wide.values.begin(), [&](std::uint8_t byte) {
                return (isSigned ? static_cast<std::int8_t>(byte) : byte) - zeroPoint;
            });
            narrow.values = Values(share(bytes), bytes.size(), isSigned, zeroPoint);
            RC_ASSERT((narrow == wide));
            RC_ASSERT(wholeStream(std::make_shared<Filter>(narrow), format) ==
                      wholeStream(std::make_shared<Filter>(wide), format));

            Filter changed = narrow;
            ++changed.values[0];
            RC_ASSERT(!(changed == narrow));
            RC_ASSERT(std::ranges::equal(std::as_const(narrow).values, wide.values));
        }));
    }

    void aStreamIsTheSameOnceItIsKept()
    {
        const auto encoding = encodeAfresh(test::bellFilter(64, 3, 32), {});
        std::array<Blob, 3> streams;
        for (Blob& stream : streams) {
            encoding->appendStream({0, 64}, 0, stream);
        }
        QVERIFY(!streams[0].empty() && streams[1] == streams[0] && streams[2] == streams[0]);
    }

    void threadsChangeNothing()
    {
        const SharedFilter filter = test::bellFilter(64, 3, 512);
        Blob alone;
        withThreadLimit(1, [&] { alone = wholeStream(filter, {}); });
        QVERIFY(wholeStream(filter, {}) == alone);

        Cache cache;
        std::atomic<int> made = 0;
        const auto encode = [&] {
            ++made;
            return encodeAfresh(filter, {});
        };
        parallelFor(8, [&](int) { (void)cache.encoding(filter, 0, encode); });
        QCOMPARE(made.load(), 1);
    }

    void aCancelledEncodingCanBeAskedForAgain()
    {
        Cache cache;
        const SharedFilter filter = test::bellFilter(64, 1, 256);
        const Task task;
        task.cancel();
        QVERIFY_THROWS_EXCEPTION(Cancelled, (void)encodeFilter(cache, filter, {}, task));
        QCOMPARE(encodeFilter(cache, filter, {})->streamBytes({0, 64}, 0), std::ssize(wholeStream(filter, {})));
    }

    void recordsAlternateBetweenCores()
    {
        const std::vector<ScaleRecord> records = {{1, {2, 3}}, {-2, {0x8000'0001, 63}}, {4, {5, 6}}};
        Blob list;
        appendRecordList(records, 1, {.lists = 2}, list);
        QCOMPARE(list, (Blob{0xFE, 0xFF, 0xFF, 0xFF, 0xFF, 1, 0, 0, 0x80, 63, 0, 0, 0, 0, 0, 0}));
        appendRecordList(records, 0, {.lists = 2}, list);
        QCOMPARE(std::ssize(list), 16 + 32);
        QCOMPARE((Blob{list[16], list[26]}), (Blob{1, 4}));
    }
};

WEIR_TEST(TestCache)
#include "test_cache.moc"
