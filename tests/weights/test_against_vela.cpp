#include "formats/formats.h"
#include "npu/read_program.h"
#include "npu/u55/weight_order.h"
#include "support/cases.h"
#include "support/runner.h"
#include "verify/u55/weight_order.h"

#include <QTest>

#include <set>

using namespace weir;

namespace {

struct StreamSizes {
    Bytes vela = 0;
    Bytes ours = 0;
};

/// Where a kernel's weights lie among the constants, or were copied from.
Bytes originOf(const program::CoreRanges<program::mostWeightStreams>& weights, const std::vector<program::Dma>& copies)
{
    const Bytes address = weights.cores[0].begin;
    for (auto copy = copies.rbegin(); copy != copies.rend() && weights.region != program::constantsRegion; ++copy) {
        if (copy->destinationRegion == weights.region &&
            ByteRange{0, copy->length}.contains(address - copy->destination)) {
            return address - copy->destination + copy->source;
        }
    }
    return address;
}

Bytes reencodedBytes(BlobView stream, const program::Kernel& kernel, Accelerator accelerator)
{
    const verify::u55::WeightOrder order = verify::u55::weightOrderOf(kernel, 0, npu::u55::chipSpecOf(accelerator));
    const auto filter = std::make_shared<weights::Filter>(weights::Filter{
        order.outputs, order.height, order.width, order.inputs, verify::u55::decodeWeights(stream, order).value()});
    const npu::u55::WeightParameters format{accelerator,        static_cast<npu::u55::Traversal>(order.traversal),
                                            8 * order.ifmBytes, order.dilationY,
                                            order.dilationX,    kernel.block.depth};
    weights::Cache cache;
    return npu::u55::encodeFilter(cache, filter, format)->streamBytes({0, order.outputs}, 0);
}

/// Takes each distinct stream of one of Vela's files apart, and encodes its weights again in the same format.
StreamSizes streamSizesOf(const std::filesystem::path& file)
{
    const program::Program program = npu::readProgram(*test::modelAt(file)).value();
    StreamSizes sizes;
    std::set<Bytes> seen;
    std::vector<program::Dma> copies;
    for (const program::Segment& segment : program.segments) {
        for (const program::Command& command : segment.commands) {
            if (const auto* copy = std::get_if<program::Dma>(&command.action)) {
                copies.push_back(*copy);
            }
            const auto* kernel = std::get_if<program::Kernel>(&command.action);
            if (kernel != nullptr && kernel->weights.bytes() > 0 &&
                seen.insert(originOf(kernel->weights, copies)).second) {
                const BlobView stream =
                    BlobView(*segment.constants).subspan(originOf(kernel->weights, copies), kernel->weights.bytes());
                sizes.vela += std::ssize(stream);
                sizes.ours += reencodedBytes(stream, *kernel, program.accelerator);
            }
        }
    }
    return sizes;
}

} // namespace

class TestAgainstVela : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { WEIR_REQUIRE_CORPUS(); }

    void realModelsCompressBetter()
    {
        StreamSizes total;
        for (const test::Case& real : test::casesOf("real")) {
            const StreamSizes sizes = streamSizesOf(real.velaFiles().at("u55-128-size"));
            QVERIFY2(sizes.ours < sizes.vela, real.name.c_str());
            total = {total.vela + sizes.vela, total.ours + sizes.ours};
        }
        qInfo() << "Weight streams: Vela" << total.vela << "bytes, Weir" << total.ours;
        if (qEnvironmentVariableIsEmpty("WEIR_CASES")) {
            QCOMPARE_LE(total.ours, total.vela * 0.965);
        }
    }
};

WEIR_TEST(TestAgainstVela)
#include "test_against_vela.moc"
