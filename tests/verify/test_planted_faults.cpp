#include "editable_file.h"
#include "support/command_at.h"
#include "support/runner.h"

#include <QTest>

#include <cstring>
#include <set>

using namespace weir;
using namespace weir::program;

namespace {

/// A 3x3 convolution from 6x6x8 to 6x6x12, which a test reschedules in stripes of one row.
class StripedConvolution : public test::EditableFile {
public:
    static constexpr int rows = 6;
    static constexpr Bytes inputRow = 48;
    static constexpr Bytes outputRow = 72;
    static constexpr Bytes spare = 2048;

    StripedConvolution() : EditableFile("ops/conv_then_tanh", "u55-128-perf"), whole(*kernels().back())
    {
        setArenaBytes(4096);
        commands().pop_back();
    }

    /// Output row `y`, from an input of which row r lies in slot r mod `height`.
    void addStripe(int y, Bytes input, int height, Bytes output)
    {
        Kernel stripe = whole;
        stripe.size.height = 1;
        stripe.window.y.padBefore = y == 0 ? 1 : 0;
        stripe.window.y.padAfter = y == rows - 1 ? 1 : 0;
        const int slot = std::max(0, y - 1) % height;
        stripe.ifm.bases = {input + slot * inputRow, 0, input, 0};
        stripe.ifm.height0 = stripe.ifm.height1 = height - slot;
        stripe.ofm.bases[0] = output + y * outputRow;
        commands().push_back({stripe});
    }

    void addCopy(Bytes from, Bytes to, Bytes length)
    {
        commands().push_back({Wait{Wait::Queue::Kernels}});
        commands().push_back({Dma{arenaRegion, from, arenaRegion, to, length}});
        commands().push_back({Wait{Wait::Queue::Dmas}});
    }

    const Kernel whole;
};

verify::Verification throughRollingBuffer(int height)
{
    StripedConvolution layer;
    for (int y = -1; y < layer.rows; ++y) {
        if (const int next = y + 1; next < layer.rows) {
            layer.addCopy(layer.whole.ifm.bases[0] + next * layer.inputRow,
                          layer.spare + next % height * layer.inputRow, layer.inputRow);
        }
        if (y >= 0) {
            layer.addStripe(y, layer.spare, height, layer.whole.ofm.bases[0]);
        }
    }
    return layer.verified();
}

verify::Verification withOutputBelowInputBy(Bytes distance)
{
    StripedConvolution layer;
    layer.addCopy(layer.whole.ifm.bases[0], layer.spare, layer.rows * layer.inputRow);
    for (int y = 0; y < layer.rows; ++y) {
        layer.addStripe(y, layer.spare, layer.rows, layer.spare - distance);
    }
    layer.addCopy(layer.spare - distance, layer.whole.ofm.bases[0], layer.rows * layer.outputRow);
    return layer.verified();
}

/// The convolution of the source whose biases a kernel's records hold.
OperatorId layerWithBiasesOf(const Model& source, BlobView records)
{
    std::int32_t first = 0;
    std::memcpy(&first, records.data(), sizeof first);
    for (const OperatorId id : source.operators.ids()) {
        const TensorId bias = source.operators[id].input(2);
        if (exists(bias) && source.tensors[bias].isConstant() && integersOf(source.tensors[bias]).front() == first) {
            return id;
        }
    }
    return none<OperatorId>;
}

} // namespace

/// Each test first shows that the program passes without its fault.
class TestPlantedFaults : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void rollingBufferARowShort()
    {
        QCOMPARE(test::verdictOf(throughRollingBuffer(3)), "exact");
        const verify::Verification oneShort = throughRollingBuffer(2);
        QCOMPARE(test::verdictOf(oneShort), "mismatch");
        QCOMPARE(indexOf(oneShort.firstDifference->layer), 0);
    }

    void overlayTooClose()
    {
        // The last stripe ends at 6 * 72 and still reads the input from 4 * 48 on.
        const verify::Verification least = withOutputBelowInputBy(240);
        QCOMPARE(test::verdictOf(least), "exact");
        QCOMPARE(test::behavioursIn(least.findings), "");

        // Only the checker can see this, since the simulator reads all input before it writes.
        const verify::Verification close = withOutputBelowInputBy(224);
        QCOMPARE(test::verdictOf(close), "illegal");
        QCOMPARE(test::rulesIn(close.findings), "self-overlap");

        QCOMPARE(test::verdictOf(withOutputBelowInputBy(96)), "mismatch");
    }

    void droppedWait()
    {
        test::EditableFile legal("nets/weight_heavy", "u55-128-perf");
        QCOMPARE(test::verdictOf(legal.verified()), "exact");
        std::set<QString> caught;
        for (std::size_t i = 0; i < legal.commands().size(); ++i) {
            if (const auto* wait = std::get_if<Wait>(&legal.commands()[i].action)) {
                test::EditableFile faulty = legal;
                faulty.commands().erase(faulty.commands().begin() + static_cast<int>(i));
                const QString rule = wait->queue == Wait::Queue::Dmas ? "dma-wait" : "kernel-wait";
                QCOMPARE(test::rulesIn(faulty.checked()), rule);
                caught.insert(rule);
            }
        }
        QCOMPARE(caught.size(), 2U);
    }

    void droppedDma()
    {
        test::EditableFile editable("ops/conv_then_tanh", "u55-128-perf");
        editable.commands().erase(editable.commands().begin());
        QCOMPARE(test::rulesIn(editable.verified().findings), "lut-load unwritten-read");
    }

    void missingStripe()
    {
        StripedConvolution layer;
        for (const int y : {0, 1, 2, 4, 5}) {
            layer.addStripe(y, layer.whole.ifm.bases[0], layer.rows, layer.whole.ofm.bases[0]);
        }
        const verify::Verification verification = layer.verified();
        QCOMPARE(test::verdictOf(verification), "mismatch");
        QVERIFY(test::mentions(verification.findings.violations.at(0).detail, "byte 216 holds nothing"));
    }

    void weightsForAnotherOrder()
    {
        test::EditableFile editable("ops/conv_then_tanh", "u55-128-perf");
        editable.kernels().back()->partKernelFirst = false;
        const verify::Verification verification = editable.verified();
        QCOMPARE(test::verdictOf(verification), "illegal");
        QCOMPARE(test::rulesIn(verification.findings), "weight-stream");
    }

    void tableThatLeavesInt16()
    {
        test::EditableFile editable("ops/exp_i16", "u55-128-perf");
        QCOMPARE(test::behavioursIn(editable.verified().findings), "");
        std::fill_n(&editable.constants()[std::get<Dma>(editable.commands()[0].action).source], 4, 0x7F);
        QCOMPARE(test::behavioursIn(editable.verified().findings), "table-out-of-range");
    }

    void wrongRounding()
    {
        test::EditableFile editable("nets/cascade_conv_chain", "u55-128-size");
        QCOMPARE(test::verdictOf(editable.verified()), "exact");
        for (Kernel* kernel : editable.kernels()) {
            kernel->arithmetic.rounding = Rounding::Natural;
        }
        const verify::Verification verification = editable.verified();
        QCOMPARE(test::verdictOf(verification), "mismatch");
        QCOMPARE(test::rulesIn(verification.findings), "");
        QCOMPARE(indexOf(verification.firstDifference->layer), 0);
    }

    void sharedBias_data()
    {
        QTest::addColumn<QString>("name");
        for (const char* name : {"cascade_separable", "resnet_blocks", "mobilenet_blocks", "cascade_dilated"}) {
            QTest::newRow(name) << QString("nets/") + name;
        }
    }

    /// Gives each convolution in turn the biases of the one before, and expects it to be named, without notes.
    void sharedBias()
    {
        QFETCH(QString, name);
        test::EditableFile legal(name.toStdString(), "u55-128-size");
        QCOMPARE(test::verdictOf(legal.verified()), "exact");
        std::map<ByteRange, OperatorId> layers;
        for (const Kernel* kernel : legal.kernels()) {
            if (hasWeights(kernel->arithmetic.kind) && kernel->scales.region == constantsRegion) {
                const ByteRange records = kernel->scales.cores[0];
                layers[records] = layerWithBiasesOf(legal.source(), BlobView(legal.constants()).subspan(records.begin));
            }
        }
        std::erase_if(layers, [](const auto& layer) { return !exists(layer.second); });
        QVERIFY(layers.size() > 2);
        for (auto lender = layers.begin(), layer = std::next(lender); layer != layers.end(); lender = layer++) {
            test::EditableFile faulty = legal;
            for (Bytes at = 0; at + 10 <= std::min(lender->first.size(), layer->first.size()); at += 10) {
                std::copy_n(&legal.constants()[lender->first.begin + at], 5,
                            &faulty.constants()[layer->first.begin + at]);
            }
            const verify::Verification verification = faulty.verified();
            QCOMPARE(test::verdictOf(verification), "mismatch");
            QCOMPARE(indexOf(verification.firstDifference->layer), indexOf(layer->second));
            const int command = test::commandAt(faulty.program().segments[0], verification.firstDifference->word);
            QVERIFY(std::get<Kernel>(faulty.commands().at(command).action).scales.cores[0] == layer->first);
        }
    }
};

WEIR_TEST(TestPlantedFaults)
#include "test_planted_faults.moc"
