#include "support/runner.h"
#include "verify/u55/kernels.h"

#include <QTest>

#include <random>

using namespace weir;
using namespace weir::verify;
using namespace weir::verify::u55;
using program::Rounding;

/// The worked values of docs/hardware/arithmetic.md, and the paths that no stored stream takes.
class TestArithmetic : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void rounding()
    {
        struct Row {
            std::int64_t value;
            program::Scale scale;
            std::int64_t twice;
            std::int64_t natural;
            std::int64_t truncated;
        };
        for (const Row& row : {Row{5, {1U << 30, 32}, 2, 1, 1}, Row{-5, {1U << 30, 32}, -1, -1, -1},
                               Row{-6, {1U << 30, 32}, -2, -1, -1}, Row{-3, {1U << 30, 31}, -1, -1, -1},
                               Row{100000, {1518500250, 41}, 69, 69, 69}, Row{1LL << 40, {~0U, 63}, 512, 512, 511}}) {
            QCOMPARE(scaled(row.value, row.scale, Rounding::Double), row.twice);
            QCOMPARE(scaled(row.value, row.scale, Rounding::Natural), row.natural);
            QCOMPARE(scaled(row.value, row.scale, Rounding::Truncate), row.truncated);
        }
    }

    void narrowScalingEqualsWide()
    {
        std::mt19937_64 random(1);
        for (int i = 0; i < 100'000; ++i) {
            const std::int64_t value = static_cast<std::int64_t>(random()) >> (33 + random() % 30);
            const program::Scale scale = {static_cast<std::uint32_t>(random()), static_cast<int>(random() % 64)};
            const Rounding mode = i % 2 == 0 ? Rounding::Double : Rounding::Natural;
            QCOMPARE(scaled(value, scale, mode), scaledWide(value, scale, mode));
        }
    }

    /// Small sums take a vectorised path, which the first few rounds do not reach.
    void vectorScalingEqualsWide()
    {
        constexpr int depth = 37;
        std::mt19937 random(1);
        for (int shift = 27; shift < 64; ++shift) {
            for (const Rounding mode : {Rounding::Double, Rounding::Natural}) {
                const program::Kernel kernel{.arithmetic = {.kind = program::KernelKind::Depthwise, .rounding = mode},
                                             .size = {1, 1, depth},
                                             .ofm = {.type = program::ElementType::Int32}};
                DenseTensor input{kernel.size};
                std::vector<ChannelScale> scales;
                for (int channel = 0; channel < depth; ++channel) {
                    input.values.push_back(static_cast<std::int8_t>(random()));
                    const auto multiplier = static_cast<std::uint32_t>(channel % 2 == 0 ? 1U << 30 : random() >> 1);
                    scales.push_back({static_cast<std::int32_t>(random()) >> (5 + random() % 26), {multiplier, shift}});
                }
                const std::vector<std::vector<std::int16_t>> weights = {std::vector<std::int16_t>(depth, 3)};
                DenseTensor output = input;
                OutOfRangeFlags outOfRange;
                convolve({kernel, input, OutputStage(kernel, {}, outOfRange), output, {}}, packWeights(kernel, weights),
                         scales);
                for (int channel = 0; channel < depth; ++channel) {
                    const auto& [bias, scale] = scales[channel];
                    QCOMPARE(output.values[channel], scaledWide(3 * input.values[channel] + bias, scale, mode));
                }
            }
        }
    }

    /// A quarter of -2.
    void aScaledOperandHasItsOwnRounding()
    {
        for (const auto& [mode, expected] : {std::pair{Rounding::Double, -1}, {Rounding::Natural, 0}}) {
            const program::Kernel kernel{.arithmetic = {.kind = program::KernelKind::Add,
                                                        .operandScaling = program::OperandScaling::ScaleA,
                                                        .scaleA = {1U << 30, 32},
                                                        .roundingA = {mode}},
                                         .ifm = {.type = program::ElementType::Int16},
                                         .ofm = {.type = program::ElementType::Int32}};
            DenseTensor output{{}, {7}};
            OutOfRangeFlags outOfRange;
            applyElementwise({kernel, {{}, {-2}}, OutputStage(kernel, {}, outOfRange), output, {}}, {{}, {0}});
            QCOMPARE(output.values[0], expected);
        }
    }

    void shiftsOfNegativeNumbers()
    {
        const auto shift = [](program::KernelKind kind, Rounding mode, int value, int bits) {
            const program::Kernel kernel{.arithmetic = {.kind = kind, .rounding = mode},
                                         .ifm = {.type = program::ElementType::Int32},
                                         .ofm = {.type = program::ElementType::Int32}};
            DenseTensor output{{}, {0}};
            OutOfRangeFlags outOfRange;
            applyElementwise({kernel, {{}, {value}}, OutputStage(kernel, {}, outOfRange), output, {}}, {{}, {bits}});
            return outOfRange.shiftOutOfRange ? std::nullopt : std::optional(output.values[0]);
        };
        QVERIFY(shift(program::KernelKind::ShiftRight, Rounding::Natural, -6, 2) == -1);
        QVERIFY(shift(program::KernelKind::ShiftLeft, Rounding::Double, -6, 2) == -24);
        QVERIFY(!shift(program::KernelKind::ShiftRight, Rounding::Double, -6, 2));
        QVERIFY(!shift(program::KernelKind::ShiftLeft, Rounding::Double, -6, 30));
    }

    void curves()
    {
        const std::array inputs = {0, 1, 12288, -12288, 40000, -40000, -200000};
        const std::array tanh = {0, 3, 24956, -24956, 32671, -32671, -32767};
        const std::array sigmoid = {16384, 16385, 23956, 8812, 31551, 1217, 1};
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            QCOMPARE(builtInTanh(inputs[i]), tanh[i]);
            QCOMPARE(builtInSigmoid(inputs[i]), sigmoid[i]);
        }
    }

    void longSumsOfWideValues_data()
    {
        QTest::addColumn<int>("zeroPoint");
        QTest::addColumn<bool>("isWide");
        QTest::newRow("40 bits hold it") << 0 << true;
        QTest::newRow("32 bits overflow") << 0 << false;
        QTest::newRow("a zero point takes values beyond 16 bits") << 30001 << true;
    }

    void longSumsOfWideValues()
    {
        QFETCH(int, zeroPoint);
        QFETCH(bool, isWide);
        constexpr int depth = 1000;
        program::Kernel kernel{.arithmetic = {.kind = program::KernelKind::Convolution, .wideAccumulators = isWide},
                               .ifmDepth = depth,
                               .ifm = {.type = program::ElementType::Int16, .zeroPoint = zeroPoint},
                               .ofm = {.type = program::ElementType::Int32}};
        const DenseTensor input{{1, 1, depth}, std::vector<std::int32_t>(depth, -32768 - zeroPoint)};
        const std::vector<std::vector<std::int16_t>> weights = {std::vector<std::int16_t>(depth, 255)};
        const std::vector<ChannelScale> scales = {{0, {125, 13}}};
        DenseTensor output{{}, {0}};
        OutOfRangeFlags outOfRange;
        convolve({kernel, input, OutputStage(kernel, {}, outOfRange), output, {}}, packWeights(kernel, weights),
                 scales);
        QCOMPARE(output.values[0], std::llround((-32768.0 - zeroPoint) * 255 * depth * 125 / 8192));
        QCOMPARE(outOfRange.accumulatorOverflow.load(), !isWide);
    }
};

WEIR_TEST(TestArithmetic)
#include "test_arithmetic.moc"
