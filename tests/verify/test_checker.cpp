#include "editable_file.h"
#include "npu/payload.h"
#include "npu/u55/registers.h"
#include "support/case_rows.h"
#include "support/runner.h"

#include <QJsonArray>
#include <QTest>

using namespace weir;
using namespace weir::program;
using npu::payloadOf;
using namespace npu::u55;

namespace {

using KernelChange = void (*)(Kernel&);

/// One of Vela's files, of which the last kernel is changed.
struct Subject {
    const char* name;
    const char* profile;
};

constexpr Subject convolution = {"ops/conv_then_tanh", "u55-128-perf"};
constexpr Subject average = {"ops/avgpool_3x3_same", "u55-128-perf"};
constexpr Subject product = {"ops/mul_square", "u55-128-perf"};

struct Variation {
    const char* expected;
    Subject subject;
    KernelChange change;
};

verify::Findings findingsFor(const Variation& variation)
{
    test::EditableFile editable(variation.subject.name, variation.subject.profile);
    editable.setArenaBytes(20'000);
    Kernel& kernel = *editable.kernels().back();
    kernel.ofm.bases[0] = 10'000;
    variation.change(kernel);
    return editable.checked();
}

void dropTable(Kernel& kernel)
{
    kernel.arithmetic.activation.function = ActivationFunction::None;
}

void widen(FeatureMap& map, ElementType type)
{
    map.type = type;
    map.strideX *= bytesOf(type);
    map.strideY *= bytesOf(type);
}

void wrap(FeatureMap& map)
{
    map.height0 = map.height1 = 1;
    map.bases[2] = 5000;
}

void useBricks(FeatureMap& map)
{
    map.layout = Layout::Bricks;
    map.strideY = map.strideC = brickDepth * map.width0;
}

void dropWindow(Kernel& kernel)
{
    kernel.window = {};
    kernel.arithmetic.usesGlobalScale = true;
}

void sumChannels(Kernel& kernel)
{
    dropWindow(kernel);
    kernel.arithmetic.kind = KernelKind::ReduceSum;
    kernel.size.depth = 1;
    widen(kernel.ofm, ElementType::Int32);
}

/// Of two equal inputs, which stay clear of the output.
void makeElementwise(Kernel& kernel, KernelKind kind, ElementType type)
{
    kernel.arithmetic.kind = kind;
    kernel.arithmetic.outputScale = {};
    kernel.arithmetic.usesGlobalScale = kind <= KernelKind::Sub;
    kernel.block = {2, 2, 16};
    kernel.shram.secondInputStart = 12;
    for (FeatureMap* map : {&kernel.ifm, &kernel.ifm2, &kernel.ofm}) {
        widen(*map, type);
        map->zeroPoint = 0;
    }
}

/// What the checker names once these registers hold more than the encoder gives them.
QString behavioursWith(Subject subject, const std::vector<std::pair<Code, int>>& increases)
{
    test::EditableFile editable(subject.name, subject.profile);
    Model model = editable.rebuilt();
    std::vector<std::uint32_t> words = editable.program().segments[0].words;
    for (std::size_t word = 0; word < words.size(); ++word) {
        const Code code = Registers::codeOf(words[word]).value();
        const bool isLong = specOf(code).isLong();
        word += isLong ? 1 : 0;
        for (const auto& [changed, increase] : increases) {
            words[word] += changed == code ? increase << (isLong ? 0 : 16) : 0;
        }
    }
    model.tensors[model.operators.front().inputs[0]].data = share(payloadOf(words, editable.program().accelerator));
    const verify::Findings findings = verify::checkStreams(model).value();
    return test::rulesIn(findings) + test::behavioursIn(findings);
}

} // namespace

class TestChecker : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void illegalStreams_data() { test::addNamedRows({"illegal-streams", "illegal-streams-u85"}); }
    void illegalStreams()
    {
        const std::filesystem::path folder = test::dataDirectory() / QTest::currentDataTag();
        const QJsonArray streams = test::jsonAt(folder / "index.json")["streams"].toArray();
        QVERIFY(!streams.empty());
        for (const auto& stream : streams) {
            const QJsonObject entry = stream.toObject();
            const auto compiled = test::modelAt(folder / entry["file"].toString().toStdString());
            const verify::Findings findings = verify::checkStreams(*compiled).value();
            const QString file = entry["file"].toString() + ": ";
            QCOMPARE(file + test::rulesIn(findings), file + entry["rule"].toString());
            QCOMPARE(findings.violations.front().word, entry["first_offending_word"].toInt());
        }
    }

    void rulesThatNoStoredStreamBreaks()
    {
        const std::vector<Variation> variations = {
            {"", convolution, [](Kernel&) {}},
            {"bounds", convolution, [](Kernel& k) { k.ofm.bases[0] = 20'000 - 6 * 6 * 12 + 1; }},
            {"bounds", convolution, [](Kernel& k) { k.ofm = {.region = constantsRegion, .width0 = 6, .height0 = 6}; }},
            {"bounds", convolution, [](Kernel& k) { k.ifm.region = 3; }},
            {"bounds", convolution, [](Kernel& k) { k.ofm.strideY = -4000; }},
            {"bounds", convolution, [](Kernel& k) { k.weights.cores[0].end += 1024; }},
            {"stream-length", convolution, [](Kernel& k) { k.scales.cores[0].end -= 16; }},
            {"alignment", convolution, [](Kernel& k) { k.weights.cores[0].end -= 8; }},
            {"field-range", convolution, [](Kernel& k) { k.arithmetic.activation.maximum = -129; }},
            {"kernel-limits", convolution, [](Kernel& k) { k.window.x.stride = 4; }},
            {"kernel-limits", convolution, [](Kernel& k) { k.window.y.taps = 65; }},
            {"kernel-limits", average, [](Kernel& k) { k.window.x.taps = 9; }},
            {"kernel-limits", average, [](Kernel& k) { k.window.x.dilation = 2; }},
            {"kernel-limits", product, [](Kernel& k) { k.window.upscale = Upscale::Nearest; }},
            {"operand-types", convolution, [](Kernel& k) { k.ifm.type = ElementType::Int32; }},
            {"operand-types", average, [](Kernel& k) { k.ifmDepth += 1; }},
            {"operand-types", product, [](Kernel& k) { k.ifm2.type = ElementType::Int16; }},
            {"operand-types", product, [](Kernel& k) { k.arithmetic.kind = KernelKind::ShiftLeft; }},
            {"self-overlap", convolution, [](Kernel& k) { k.ofm.strideX -= 1; }},
            {"", product, [](Kernel& k) { k.ofm.bases[0] = k.ifm.bases[0]; }},
            {"self-overlap", product, [](Kernel& k) { k.ofm.bases[0] = k.ifm.bases[0] + 1; }},
        };
        for (const Variation& variation : variations) {
            const QString rules = test::rulesIn(findingsFor(variation));
            QVERIFY2(rules == variation.expected,
                     qPrintable(QString("%1: %2").arg(&variation - &variations[0]).arg(rules)));
        }
    }

    void namesWhatWeirMayUse()
    {
        const std::vector<Variation> variations = {
            {"wrapped-nhwc", convolution, [](Kernel& k) { wrap(k.ifm); }},
            {"int32-convolution-output", convolution,
             [](Kernel& k) { dropTable(k), k.ifm.type = ElementType::UInt8, widen(k.ofm, ElementType::Int32); }},
            {"convolution-changes-sign", convolution, [](Kernel& k) { k.ifm.type = ElementType::UInt8; }},
            {"int16-double-rounding", convolution,
             [](Kernel& k) { dropTable(k), widen(k.ifm, ElementType::Int16), widen(k.ofm, ElementType::Int16); }},
            {"computed-weights", convolution, [](Kernel& k) { k.weights.region = arenaRegion; }},
        };
        for (const Variation& variation : variations) {
            const verify::Findings findings = findingsFor(variation);
            QCOMPARE(test::behavioursIn(findings), variation.expected);
            QCOMPARE(test::rulesIn(findings), "");
            QVERIFY(findings.unconfirmed.front().isAllowed);
        }
    }

    void namesWhatWeirMustNotUse()
    {
        const std::vector<Variation> variations = {
            {"spare-accumulator-banks", convolution, [](Kernel& k) { k.shram.accumulatorStart -= 8; }},
            {"wrapped-second-input", product, [](Kernel& k) { useBricks(k.ifm2), wrap(k.ifm2); }},
            {"truncating-rounding", convolution, [](Kernel& k) { k.arithmetic.rounding = Rounding::Truncate; }},
            {"untested-stride", convolution, [](Kernel& k) { k.ifm.strideY = 0; }},
            {"untested-stride", convolution, [](Kernel& k) { k.ifm.strideX = -8; }},
            {"side-tiles", convolution, [](Kernel& k) { k.ifm.width0 = 3; }},
            {"untested-scale", convolution, [](Kernel& k) { k.arithmetic.usesGlobalScale = true; }},
            {"untested-upscaling", convolution, [](Kernel& k) { k.window.upscale = Upscale::Nearest; }},
            {"untested-clamp", convolution, [](Kernel& k) { k.arithmetic.activation.minimum = 0; }},
            {"untested-curve", convolution,
             [](Kernel& k) { k.arithmetic.activation.function = ActivationFunction::Tanh; }},
            {"untested-table", convolution, [](Kernel& k) { k.arithmetic.activation.clipsAsInt8 = true; }},
            {"untested-zero-points", average, [](Kernel& k) { k.ifm.zeroPoint = 3; }},
            {"untested-zero-points", average, [](Kernel& k) { sumChannels(k), k.ifm.zeroPoint = 3; }},
            {"untested-scale", average,
             [](Kernel& k) { k.arithmetic.usesGlobalScale = true, k.arithmetic.outputScale = {3, 1}; }},
            {"window-of-padding", average, [](Kernel& k) { k.window.y.padBefore = 3; }},
            {"untested-types", product, [](Kernel& k) { k.ifm2.type = ElementType::UInt8; }},
            {"untested-operand-scales", product,
             [](Kernel& k) { k.arithmetic.kind = KernelKind::Add, k.arithmetic.scaleB.multiplier = 2; }},
        };
        for (const Variation& variation : variations) {
            const verify::Findings findings = findingsFor(variation);
            QCOMPARE(test::behavioursIn(findings), variation.expected);
            QVERIFY(!findings.unconfirmed.front().isAllowed);
        }
    }

    void namesLargeTilesBeyondWhatVelaShows()
    {
        QCOMPARE(behavioursWith(product, {{Code::IfmHeight0, 2}, {Code::IfmHeight1, 2}, {Code::IfmWidth0, 2}}), "");
        QCOMPARE(behavioursWith(product, {{Code::IfmHeight0, 3}, {Code::IfmHeight1, 3}}), "large-tile");
        QCOMPARE(behavioursWith(product, {{Code::IfmWidth0, 3}}), "large-tile");
        for (const int map : {ifm2Registers, ofmRegisters}) {
            QCOMPARE(behavioursWith(product, {{Code::IfmHeight0 + map, 1}, {Code::IfmHeight1 + map, 1}}), "large-tile");
            QCOMPARE(behavioursWith(product, {{Code::IfmWidth0 + map, 1}}), "large-tile");
        }
    }

    void namesAStaleChannelStride()
    {
        for (const int map : {ifmRegisters, ifm2Registers, ofmRegisters}) {
            QCOMPARE(behavioursWith(product, {{Code::IfmStrideC + map, 95}}), "stale-stride-c");
            QCOMPARE(behavioursWith(product, {{Code::IfmStrideC + map, 3}}), "");
        }
    }

    /// Vela emits these only for TOSA.
    void acceptsWhatOtherFormatsConfirm()
    {
        using enum ElementType;
        const std::vector<Variation> variations = {
            {"equal zero points, padded", average, [](Kernel& k) { k.ifm.zeroPoint = k.ofm.zeroPoint = 21; }},
            {"unequal zero points, unpadded", average,
             [](Kernel& k) {
                 dropWindow(k), k.window.x.taps = 2, --k.size.width, k.ifm.zeroPoint = 127, k.ofm.zeroPoint = 100;
             }},
            {"copy to int16", average, [](Kernel& k) { dropWindow(k), widen(k.ofm, Int16); }},
            {"sum of int8", average, sumChannels},
            {"convolution to int32", convolution, [](Kernel& k) { dropTable(k), widen(k.ofm, Int32); }},
            {"convolution from int16 to int8", convolution,
             [](Kernel& k) { widen(k.ifm, Int16), k.arithmetic.rounding = Rounding::Natural; }},
            {"pad beyond the kernel", convolution, [](Kernel& k) { k.window.y.padBefore = 4; }},
            {"an operand rounded once", product,
             [](Kernel& k) {
                 makeElementwise(k, KernelKind::Add, Int8);
                 k.arithmetic.operandScaling = OperandScaling::ScaleA;
                 k.arithmetic.roundingA.mode = Rounding::Natural;
             }},
            {"minimum of int32", product, [](Kernel& k) { makeElementwise(k, KernelKind::Min, Int32); }},
            {"maximum of int32", product, [](Kernel& k) { makeElementwise(k, KernelKind::Max, Int32); }},
        };
        for (const Variation& variation : variations) {
            const verify::Findings findings = findingsFor(variation);
            const QString names = test::rulesIn(findings) + test::behavioursIn(findings);
            QVERIFY2(names.isEmpty(), qPrintable(variation.expected + (": " + names)));
        }
    }

    void acceptsTablesWhereOtherFormatsConfirmThem()
    {
        using enum ElementType;
        const auto useTable = [](Kernel& k, ElementType output) {
            const int highest = output == Int8 ? INT8_MAX : INT16_MAX;
            k.ofm.type = output;
            k.arithmetic.activation = {ActivationFunction::Table, -highest - 1, highest};
            k.arithmetic.rounding = Rounding::Natural;
        };
        const auto isNamed = [&](Subject subject, ElementType output, KernelChange change) {
            test::EditableFile editable(subject.name, subject.profile);
            editable.setArenaBytes(20'000);
            Kernel& kernel = *editable.kernels().back();
            change(kernel);
            useTable(kernel, output);
            const verify::Findings findings = editable.checked();
            return test::behavioursIn(findings).contains("untested-table");
        };
        QVERIFY(!isNamed(convolution, Int16, [](Kernel& k) { widen(k.ifm, Int16); }));
        QVERIFY(!isNamed(average, Int16, [](Kernel& k) { sumChannels(k), widen(k.ifm, Int16); }));
        QVERIFY(!isNamed(product, Int16, [](Kernel& k) { makeElementwise(k, KernelKind::Sub, Int16); }));
        QVERIFY(!isNamed(product, Int8, [](Kernel& k) { makeElementwise(k, KernelKind::Mul, Int32); }));
        QVERIFY(isNamed(convolution, Int16, [](Kernel&) {}));
        QVERIFY(isNamed(product, Int16, [](Kernel& k) { makeElementwise(k, KernelKind::Mul, Int16); }));
    }

    void dmasOfAU65MayRaceEachOther()
    {
        test::EditableFile editable("ops/exp", "u65-512-ded");
        editable.setArenaBytes(4096);
        const Command there = {Dma{constantsRegion, 0, arenaRegion, 2048, 64}};
        const Command onward = {Dma{arenaRegion, 2048, arenaRegion, 3072, 64}};
        editable.commands() = {there, onward};
        QCOMPARE(test::rulesIn(editable.checked()), "dma-wait");
        editable.commands() = {there, {Wait{}}, onward};
        QCOMPARE(test::rulesIn(editable.checked()), "");
        editable.commands() = {{Dma{arenaRegion, 2048, arenaRegion, 2064, 64}}};
        QCOMPARE(test::rulesIn(editable.checked()), "self-overlap");
    }

    void scratchMustCoverThePlan()
    {
        test::EditableFile editable(convolution.name, convolution.profile);
        editable.setArenaBytes(512);
        QCOMPARE(test::rulesIn(editable.checked()), "bounds plan");
    }
};

WEIR_TEST(TestChecker)
#include "test_checker.moc"
