#include "base/invariant.h"
#include "example.h"
#include "npu/disassembly.h"
#include "npu/u55/decode.h"
#include "npu/u55/encode.h"
#include "support/case_rows.h"
#include "support/runner.h"

#include <QTest>

using namespace weir;
using namespace weir::program;
using namespace weir::npu;
using namespace weir::npu::u55;

namespace {

/// Clears what the hardware does not look at.
Action essenceOf(Action action)
{
    auto* kernel = std::get_if<Kernel>(&action);
    if (kernel == nullptr) {
        return action;
    }
    const auto clearStrides = [](FeatureMap& map, Extent box) {
        map.strideY = box.height > 1 ? map.strideY : 0;
        map.strideC = map.layout == Layout::Bricks && box.depth > brickDepth ? map.strideC : 0;
    };
    clearStrides(kernel->ifm, kernel->ifmSize());
    clearStrides(kernel->ifm2, kernel->ifm2Size());
    clearStrides(kernel->ofm, kernel->size);
    Activation& activation = kernel->arithmetic.activation;
    if (kernel->ofm.type == ElementType::Int32 && !activation.clipsAsInt8) {
        activation.minimum = activation.maximum = kernel->ofm.zeroPoint = 0;
    }
    return action;
}

Segment encoded(const std::vector<Action>& actions, RegisterWrites writes = RegisterWrites::Fewest)
{
    Segment segment;
    for (const Action& action : actions) {
        segment.commands.push_back({action});
    }
    encode(segment, Accelerator::U55x128, writes);
    return segment;
}

QString namesIn(const Segment& segment, int command)
{
    QStringList names;
    for (const Instruction& instruction : disassemble(segment, Accelerator::U55x128, command)) {
        names << QString::fromStdString(std::string(instruction.name));
    }
    return names.join(' ');
}

void checkRoundTrip(const std::filesystem::path& file, std::size_t& theirWords, std::size_t& ourWords)
{
    const Program program = readProgram(*test::modelAt(file)).value();
    for (const Segment& theirs : program.segments) {
        if (theirs.onCpu()) {
            continue;
        }
        Segment ours = theirs;
        encode(ours, program.accelerator);
        const DecodedStream read = decodeStream(ours.words, program.accelerator);
        QVERIFY2(read.faults.empty() && read.commands.size() == theirs.commands.size(), file.c_str());
        for (std::size_t i = 0; i < read.commands.size(); ++i) {
            QVERIFY2(essenceOf(read.commands[i].action) == essenceOf(theirs.commands[i].action),
                     fmt::format("{}, command {}", file.string(), i).c_str());
            QVERIFY(read.commands[i].words == ours.commands[i].words);
        }
        QVERIFY2(ours.words.size() <= theirs.words.size(), file.c_str());
        theirWords += theirs.words.size();
        ourWords += ours.words.size();
    }
}

} // namespace

class TestEncode : public QObject {
    Q_OBJECT

private slots:
    void velasStreamsSurviveAndShrink_data() { test::addNamedRows({"ops", "nets", "real", "field"}); }

    void velasStreamsSurviveAndShrink()
    {
        WEIR_REQUIRE_CASE(QTest::currentDataTag());
        std::size_t theirWords = 0;
        std::size_t ourWords = 0;
        for (const test::Case& each : test::casesOf(QTest::currentDataTag())) {
            for (const auto& [profile, file] : each.velaFiles()) {
                checkRoundTrip(file, theirWords, ourWords);
            }
        }
        qInfo("%zu words for Vela's %zu", ourWords, theirWords);
        QVERIFY(ourWords < theirWords);
    }

    void nextStripeWritesOnlyItsAddresses()
    {
        const Kernel first = test::exampleKernel();
        Kernel second = first;
        second.ifm.bases[0] += 288;
        second.ofm.bases[0] += 432;
        const Segment segment = encoded({first, second, second});
        QCOMPARE(namesIn(segment, 1), "IFM_BASE0 OFM_BASE0 CONV");
        QCOMPARE(namesIn(segment, 2), "CONV");
    }

    void leavesAloneWhatDoesNotMatter()
    {
        const Kernel whole = test::exampleKernel();
        Kernel wrapped = whole;
        wrapped.ifm.height0 = wrapped.ifm.height1 = 2;
        wrapped.ifm.bases[2] = 64;
        Kernel row = whole;
        row.size.height = row.ofm.height0 = row.ofm.height1 = 1;
        row.ofm.strideY = 1000;
        row.ofm.strideC = 5;
        const Segment segment = encoded({whole, wrapped, whole, row});
        QCOMPARE(namesIn(segment, 1), "IFM_BASE2 IFM_HEIGHT0_M1 IFM_HEIGHT1_M1 CONV");
        QCOMPARE(namesIn(segment, 2), "IFM_HEIGHT0_M1 IFM_HEIGHT1_M1 CONV");
        QCOMPARE(namesIn(segment, 3), "IFM_HEIGHT0_M1 IFM_HEIGHT1_M1 OFM_HEIGHT0_M1 OFM_HEIGHT1_M1 OFM_HEIGHT_M1 CONV");

        const Segment literal = encoded({whole, wrapped, whole, row}, RegisterWrites::All);
        QCOMPARE(namesIn(literal, 2), "IFM_BASE2 IFM_HEIGHT0_M1 IFM_HEIGHT1_M1 CONV");
        QCOMPARE(namesIn(literal, 3),
                 "IFM_HEIGHT0_M1 IFM_HEIGHT1_M1 OFM_HEIGHT0_M1 OFM_HEIGHT1_M1 OFM_STRIDE_Y OFM_HEIGHT_M1 CONV");
    }

    void replacesAStrideThatBricksCannotKeep()
    {
        Kernel dense = test::exampleKernel();
        dense.size.height = 1;
        Kernel bricks = dense;
        bricks.ofm.layout = Layout::Bricks;
        bricks.ofm.strideY = bricks.ofm.strideC = 96;
        QCOMPARE(namesIn(encoded({dense, bricks}), 1), "OFM_STRIDE_X OFM_STRIDE_Y OFM_STRIDE_C OFM_PRECISION CONV");
    }

    void nhwcAfterBricksGetsTheElementSizeAgain()
    {
        const Kernel dense = test::exampleKernel();
        Kernel bricks = dense;
        bricks.ofm.layout = Layout::Bricks;
        bricks.ofm.strideY = bricks.ofm.strideC = 96;
        const DecodedStream read = decodeStream(encoded({bricks, dense}).words, Accelerator::U55x128);
        QCOMPARE(std::get<Kernel>(read.commands.at(1).action).ofm.strideC, 1);
    }

    void aRoomyTileIsCutToItsBox()
    {
        const Kernel exact = test::exampleKernel();
        Kernel roomy = exact;
        for (FeatureMap* map : {&roomy.ifm, &roomy.ofm}) {
            map->width0 = map->height0 = map->height1 = 100;
        }
        QVERIFY(encoded({roomy}).words == encoded({exact}).words);
    }

    void registersGoAheadOfWaits()
    {
        const Segment segment = encoded({Wait{}, Nop{}, Wait{Wait::Queue::Kernels, 1}, test::exampleKernel(), Wait{}});
        QVERIFY(segment.commands[0].words.size() > 50);
        QVERIFY(segment.commands[1].words.empty());
        QCOMPARE(segment.commands[3].words.size(), 1);
        QVERIFY(namesIn(segment, 3).startsWith("IFM_REGION") && !namesIn(segment, 3).contains("WAIT"));
        QCOMPARE(namesIn(segment, 1), "");
        QCOMPARE(segment.words.back(), 0xFFFF0000U);
    }

    void refusesWhatDoesNotFit()
    {
        const std::vector<void (*)(Kernel&)> changes = {
            [](Kernel& kernel) { kernel.window.y.padBefore = 128; },
            [](Kernel& kernel) { kernel.window.x.stride = 5; },
            [](Kernel& kernel) { kernel.window.x.dilation = 3; },
            [](Kernel& kernel) { kernel.size.depth = 65537; },
            [](Kernel& kernel) { kernel.block.height = 0; },
            [](Kernel& kernel) { kernel.ifm.bases[0] = -16; },
            [](Kernel& kernel) { kernel.ofm.bases[0] = Bytes{1} << 32; },
            [](Kernel& kernel) { kernel.ifm.zeroPoint = 32768; },
            [](Kernel& kernel) { kernel.tableSlot = 8; },
            [](Kernel& kernel) { kernel.weights.cores[1].end = 16; },
            [](Kernel& kernel) { kernel.scales.cores[0].end = 1 << 20; },
            [](Kernel& kernel) { kernel.arithmetic = {.usesGlobalScale = true, .outputScale = {1, 64}}; },
        };
        for (const auto change : changes) {
            Kernel kernel = test::exampleKernel();
            change(kernel);
            QVERIFY_THROWS_EXCEPTION(BrokenInvariant, encoded({kernel}));
        }
    }
};

WEIR_TEST(TestEncode)
#include "test_encode.moc"
