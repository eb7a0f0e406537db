#include "editable_file.h"
#include "support/runner.h"
#include "support/weight_streams.h"
#include "verify/compute/weight_stream.h"
#include "verify/u55/weight_order.h"
#include "verify/u85/weights.h"

#include <QJsonArray>
#include <QTest>

#include <cstring>
#include <random>

using namespace weir;
using namespace weir::verify;
using namespace weir::verify::u55;

namespace {

using Weights = std::vector<std::int16_t>;

Blob bytesOfHex(const QJsonValue& hex)
{
    const QByteArray bytes = QByteArray::fromHex(hex.toString().toLatin1());
    return {bytes.begin(), bytes.end()};
}

/// One entry of the index, with its file.
struct WeightVector {
    QJsonObject entry;
    Blob file;

    [[nodiscard]] BlobView part(const char* name) const { return slice(file, entry["parts"][name]); }
    [[nodiscard]] static BlobView slice(BlobView bytes, const QJsonValue& place)
    {
        return bytes.subspan(place[0].toInt(), place[1].toInt());
    }

    [[nodiscard]] Weights weights() const
    {
        Weights values(part("weights").size() / 2);
        std::memcpy(values.data(), part("weights").data(), 2 * values.size());
        return values;
    }

    /// `operation` has the order and the block depth.
    [[nodiscard]] program::Kernel kernelOf(const QJsonObject& operation, int channels) const
    {
        program::Kernel kernel;
        const bool isDepthwise = operation["order"] == "depthwise";
        kernel.arithmetic.kind = isDepthwise ? program::KernelKind::Depthwise : program::KernelKind::Convolution;
        kernel.partKernelFirst = operation["order"].toString().startsWith("part-kernel");
        kernel.size.depth = channels;
        kernel.ifmDepth = entry["shape_ohwi"][3].toInt();
        kernel.window.y = {.taps = entry["shape_ohwi"][1].toInt(), .dilation = entry["dilation_xy"][1].toInt()};
        kernel.window.x = {.taps = entry["shape_ohwi"][2].toInt(), .dilation = entry["dilation_xy"][0].toInt()};
        kernel.ifm.type = entry["ifm_bits"] == 16 ? program::ElementType::Int16 : program::ElementType::Int8;
        kernel.block.depth = operation["ofm_block_depth"].toInt();
        return kernel;
    }

    [[nodiscard]] Accelerator accelerator() const
    {
        return *acceleratorNamed(entry["accelerator"].toString().toStdString());
    }

    [[nodiscard]] WeightOrder orderOf(const QJsonObject& operation, int channels, int core) const
    {
        return weightOrderOf(kernelOf(operation, channels), core, npu::u55::chipSpecOf(accelerator()));
    }

    [[nodiscard]] u85::WeightOrder u85OrderOf(const QJsonObject& operation) const
    {
        program::Kernel kernel = kernelOf(operation, operation["channels"].toInt());
        kernel.window.x.stride = entry["stride_xy"][0].toInt();
        kernel.window.y.stride = entry["stride_xy"][1].toInt();
        kernel.microBlock.height = operation["microblock_hw"][0].toInt();
        kernel.microBlock.width = operation["microblock_hw"][1].toInt();
        kernel.weightCoding = {operation["format"] == "fast", operation["sparse"].toBool()};
        return u85::weightOrderOf(kernel, u85::chipSpecOf(accelerator()));
    }
};

} // namespace

class TestWeightDecoder : public QObject {
    Q_OBJECT

    const std::filesystem::path m_folder = test::dataDirectory() / "weight-vectors";
    const QJsonObject m_index = test::jsonAt(m_folder / "index.json");

    [[nodiscard]] std::vector<WeightVector> vectorsOf(const char* kind) const
    {
        std::vector<WeightVector> vectors;
        for (const QJsonValueRef entry : m_index["vectors"].toArray()) {
            const QJsonObject object = entry.toObject();
            if (object["kind"] == kind) {
                vectors.push_back({object, test::bytesAt(m_folder / object["file"].toString().toStdString())});
            }
        }
        return vectors;
    }

private Q_SLOTS:
    void workedExample()
    {
        const Weights expected = {0, 0, 3, -1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 3, 3, 0, -6, -1, 0, 0, 0};
        QVERIFY(decodeWeightStream(bytesOfHex(m_index["example"]["hex"]), 25).value() == expected);
        QVERIFY(decodeWeightStream(bytesOfHex(m_index["example"]["hex"]), 24).error().message.starts_with("F7"));
    }

    void streams()
    {
        const std::vector<WeightVector> vectors = vectorsOf("stream");
        QVERIFY(!vectors.empty());
        for (const WeightVector& vector : vectors) {
            QVERIFY2(decodeWeightStream(vector.part("stream"), INT32_MAX).value() == vector.weights(),
                     qPrintable(vector.entry["file"].toString()));
        }
    }

    void choicesAreThoseThatTheIndexLists()
    {
        for (const WeightVector& vector : vectorsOf("stream")) {
            const StreamChoices choices = choicesIn(vector.part("stream"));
            const QJsonArray features = vector.entry["features"].toArray();
            QCOMPARE(choices.hasOffsetOne, features.contains("DIROFS 1"));
            QCOMPARE(choices.hasNarrowRawSlice, features.contains("uncompressed, no palette, 6 bits"));
            QVERIFY(!choices.hasCodeBeyondWidth || !vector.entry["encoder"].toString().endsWith("core"));
        }
    }

    /// The last piece's own header says what to expect, and is found only if the skim keeps in step through the first.
    void skimmingFindsOneWideCodeAmongThousands()
    {
        std::mt19937 random(1);
        const auto anyWeights = [&](int limit) {
            const unsigned zeros = std::array{0, 0, 50, 95}[random() % 4];
            const int spread = 1 + limit / static_cast<int>(1 + random() % 4);
            const auto draw = [&] { return static_cast<int>(random() % (2 * spread + 1)) - spread; };
            Weights values(500 + random() % 3000);
            for (std::int16_t& value : values) {
                const int weight = std::clamp(draw() * std::abs(draw()) / spread, 1 - limit, limit - 1);
                value = static_cast<std::int16_t>(random() % 100 < zeros ? 0 : weight);
            }
            return values;
        };
        std::array<int, 2> seen{};
        for (int round = 0; round < 600; ++round) {
            const int limit = 4 << random() % 6;
            Weights last = anyWeights(limit);
            last[random() % last.size()] = static_cast<std::int16_t>(round % 2 == 0 ? limit : 1 - limit);
            Blob alone;
            test::appendStreamOf(std::array{test::compress(last, false)}, alone);
            std::uint64_t header = 0;
            std::memcpy(&header, alone.data(), sizeof header);
            const int largestCode = round % 2 == 0 ? 2 * limit : 2 * limit - 1;
            const bool isWide = (header >> 28 & 31) == 0 && largestCode >> (2 + (header >> 33 & 7)) != 0;

            Blob stream;
            test::appendStreamOf(
                std::array{test::compress(anyWeights(4 << random() % 6), true), test::compress(last, false)}, stream);
            QCOMPARE(choicesIn(stream).hasCodeBeyondWidth, isWide);
            QCOMPARE(choicesIn(stream).hasOffsetOne, (header >> 23 & 31) == 1);
            ++seen[isWide ? 1 : 0];
        }
        QCOMPARE_GT(std::min(seen[0], seen[1]), 30);
    }

    void refusals()
    {
        QVERIFY(!m_index["refused"].toArray().empty());
        for (const QJsonValueRef entry : m_index["refused"].toArray()) {
            const QJsonObject refused = entry.toObject();
            const auto weights = decodeWeightStream(bytesOfHex(refused["hex"]), INT32_MAX);
            QVERIFY2(!weights, qPrintable(refused["why"].toString()));
            QCOMPARE(QString::fromStdString(weights.error().message).left(2), refused["rule"].toString());
        }
        // A slice of 32,768 indices.
        const auto tooLong = decodeWeightStream(bytesOfHex("feff430000000000000000000000ffff"), INT32_MAX);
        QVERIFY(tooLong.error().message.starts_with("C4"));
    }

    void orders()
    {
        const std::vector<WeightVector> vectors = vectorsOf("order");
        QVERIFY(!vectors.empty());
        for (const WeightVector& vector : vectors) {
            WeightOrder order = vector.orderOf(vector.entry, vector.entry["shape_ohwi"][0].toInt(), 0);
            QCOMPARE(order.streamWeights(), vector.entry["padded_count"].toInt());
            QVERIFY2(decodeWeights(vector.part("stream"), order).value() == vector.weights(),
                     qPrintable(vector.entry["file"].toString()));
        }
    }

    void refusesAStreamForAnotherShape()
    {
        const WeightVector vector = vectorsOf("order").front();
        WeightOrder order = vector.orderOf(vector.entry, vector.entry["shape_ohwi"][0].toInt(), 0);
        order.outputs -= 1;
        QVERIFY(decodeWeights(vector.part("stream"), order).error().message.starts_with("C6"));
        order.outputs += 16;
        QVERIFY(decodeWeights(vector.part("stream"), order).error().message.starts_with("F7"));
    }

    void layers()
    {
        int streams = 0;
        for (const WeightVector& vector : vectorsOf("layer")) {
            const Weights all = vector.weights();
            const std::int64_t filter = std::ssize(all) / vector.entry["shape_ohwi"][0].toInt();
            for (const QJsonValueRef entry : vector.entry["operations"].toArray()) {
                const QJsonObject operation = entry.toObject();
                const int channels = operation["channels"].toInt();
                const int cores = vector.entry["accelerator"] == "ethos-u65-512" ? 2 : 1;
                for (int core = 0; core < std::min(cores, channels); ++core, ++streams) {
                    Weights expected;
                    for (int channel = core; channel < channels; channel += cores) {
                        const auto first = all.begin() + (operation["first_channel"].toInt() + channel) * filter;
                        expected.insert(expected.end(), first, first + filter);
                    }
                    const BlobView stream =
                        WeightVector::slice(vector.part("image"), operation["cores"][core]["weights"]);
                    QVERIFY2(decodeWeights(stream, vector.orderOf(operation, channels, core)).value() == expected,
                             qPrintable(vector.entry["file"].toString()));
                }
            }
        }
        QVERIFY(streams > 4);
    }

    void u85Layers()
    {
        const std::filesystem::path folder = test::dataDirectory() / "weight-vectors-u85";
        const QJsonArray entries = test::jsonAt(folder / "index.json")["vectors"].toArray();
        QVERIFY(!entries.empty());
        for (const auto& listed : entries) {
            const QJsonObject entry = listed.toObject();
            const std::string name = entry["file"].toString().toStdString();
            const WeightVector vector{entry, test::bytesAt(folder / name)};
            const Weights all = vector.weights();
            const std::int64_t filter = std::ssize(all) / entry["shape_ohwi"][0].toInt();
            for (const QJsonValueRef each : entry["operations"].toArray()) {
                const QJsonObject operation = each.toObject();
                const u85::WeightOrder order = vector.u85OrderOf(operation);
                QVERIFY2(order.streamWeights() == operation["padded_count"].toInt(), name.c_str());
                std::vector<BlobView> streams;
                for (const QJsonValueRef place : operation["streams"].toArray()) {
                    streams.push_back(WeightVector::slice(vector.part("image"), place));
                }
                const auto first = all.begin() + operation["first_channel"].toInt() * filter;
                const auto decoded = u85::decodeWeights(streams, order);
                QVERIFY2(decoded, (name + ": " + (decoded ? "" : decoded.error().message)).c_str());
                QVERIFY2(*decoded == Weights(first, first + order.outputs * filter), name.c_str());

                const auto records =
                    u85::decodeScaleRecords(WeightVector::slice(vector.part("image"), operation["scales"]),
                                            order.outputs, operation["accumulator_bits"] == 48)
                        .value();
                for (int channel = 0; channel < order.outputs; ++channel) {
                    const ChannelScale& record = records[channel];
                    QCOMPARE((QJsonArray{qint64{record.bias}, qint64{record.scale.multiplier}, record.scale.shift}),
                             operation["bias_scale_shift"][channel].toArray());
                }
            }
        }
    }
};

WEIR_TEST(TestWeightDecoder)
#include "test_weight_decoder.moc"
