#include "reference/curves.h"
#include "reference/tflite/weighted_layer.h"
#include "support/runner.h"

#include <QTest>

using namespace weir;
using namespace weir::reference;

/// The values are those of docs/hardware/lowering.md and arithmetic.md.
class TestFixedPoint : public QObject {
    Q_OBJECT

private slots:
    void multipliers()
    {
        QCOMPARE(quantiseMultiplier(1), (Multiplier{1 << 30, 30}));
        QCOMPARE(quantiseMultiplier(0.5), (Multiplier{1 << 30, 31}));
        QCOMPARE(quantiseMultiplier(1.0 / 3), (Multiplier{1431655765, 32}));
        QCOMPARE(quantiseMultiplier(0.9999999999), (Multiplier{1 << 30, 30}));
        QCOMPARE(quantiseMultiplier(1e-10), Multiplier());
        QCOMPARE(quantiseMultiplier16(1.0 / 3), (Multiplier{21845, 16}));
    }

    void theTwoRoundingsDiffer()
    {
        const Multiplier quarter = quantiseMultiplier(0.25);
        QCOMPARE(scaleNatural(5, quarter), 1);
        QCOMPARE(scaleDouble(5, quarter), 2);
        QCOMPARE(scaleNatural(-6, quarter), -1);
        QCOMPARE(scaleDouble(-6, quarter), -2);
    }

    void hugeFactorsSaturate()
    {
        const Multiplier huge = quantiseMultiplier(std::numeric_limits<double>::infinity());
        QVERIFY(scaleDouble(1, huge) > std::numeric_limits<int>::max());
        QVERIFY(scaleDouble(-40'000, huge) < std::numeric_limits<int>::min());
        QCOMPARE(scaleDouble(0, huge), 0);
    }

    void activationsAreCutToTheType()
    {
        const Tensor output{.type = DataType::Int8, .quantisation = {{0.04F}, {-100}}};
        QCOMPARE(activationRange(FusedActivation::None, output), (ValueRange{-128, 127}));
        QCOMPARE(activationRange(FusedActivation::Relu6, output), (ValueRange{-100, 50}));
        QCOMPARE(activationRange(FusedActivation::Relu6, {.type = DataType::UInt8, .quantisation = {{0.01F}, {3}}}),
                 (ValueRange{3, 255}));
    }

    void curves()
    {
        QCOMPARE(tanhCurve(1), 3);
        QCOMPARE(tanhCurve(-12288), -24956);
        QCOMPARE(tanhCurve(-200000), -32767);
        QCOMPARE(sigmoidCurve(0), 16384);
        QCOMPARE(sigmoidCurve(-40000), 1217);
        QCOMPARE(sigmoidCurve(-200000), 1);
    }

    void softmaxKnots()
    {
        const auto ends = [](const Knots& knots) { return std::vector<int>{knots[0], knots[256], knots[512]}; };
        QCOMPARE(ends(softmaxExponentialKnots()), (std::vector{2, 221, 32767}));
        QCOMPARE(ends(softmaxReciprocalKnots()), (std::vector{32767, 21845, 16384}));
    }

    void vectorScalingEqualsTheDefinition()
    {
        constexpr int channels = 37;
        const Tensor bytes{.type = DataType::Int8};
        const Blob input = {1};
        const Blob weights(channels, 1);
        const reference::WeightedLayer layer{bytes, bytes, input, weights, 0, 1, {}, {}, 1, channels};
        for (int shift = 31; shift <= 62; ++shift) {
            reference::ChannelScaling scales{.zeroPoint = -3, .range = {-128, 127}};
            Blob expected;
            for (int channel = 0; channel < channels; ++channel) {
                // Sums at the ties of both roundings, and beside them.
                const std::int64_t sum =
                    ((channel / 3 - 6) * (std::int64_t{1} << std::min(shift - 31, 27))) + channel % 3 - 1;
                scales.biases.push_back(sum - 1);
                scales.multipliers.push_back({channel % 5 == 0 ? INT32_MAX : 1 << 30, shift});
                expected.push_back(scales.range.clamp(reference::scaleDouble(sum, scales.multipliers.back()) - 3));
            }
            QCOMPARE(reference::convolveBytes(layer, scales).value(), expected);
        }
    }

    void inverseSquareRootsAreClose()
    {
        for (int value = 1; value <= 255; ++value) {
            QVERIFY(std::abs(static_cast<double>(inverseSquareRoot(value)) - (1 << 20) / std::sqrt(value)) < 1.25);
        }
    }
};

WEIR_TEST(TestFixedPoint)
#include "test_fixed_point.moc"
