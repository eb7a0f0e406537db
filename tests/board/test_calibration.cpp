#include "loop.h"

#include "settings/system_overrides.h"
#include "support/case_rows.h"

#include <cmath>

using namespace weir;

namespace {

bool isWithinATenth(double found, double planted)
{
    return std::abs(found / planted - 1) < 0.1;
}

board::Calibration calibrationOn(const Compilation& compilation, const Target& real)
{
    return test::measured(compilation, test::standInLog(compilation, {real})).calibration.value();
}

} // namespace

class TestCalibration : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void recoversFlashAtHalfSpeed_data()
    {
        test::addNamedRows({"u55-128-perf", "u55-32-size", "u85-256-perf", "u85-128-size"});
    }

    void recoversFlashAtHalfSpeed()
    {
        const SharedCompilation first = test::compiled("nets/weight_heavy", QTest::currentDataTag());
        const Target& stated = first->settings.target;
        const Target real = test::withFlashSpeed(stated, 0.5);
        const board::Measurement result = test::measured(*first, test::standInLog(*first, {real}));
        QCOMPARE(result.verdict, board::Verdict::Passed);
        QCOMPARE_GT(result.total->measured, 1.2 * result.total->estimated);
        QCOMPARE_GT(result.calibration->ofRegions->before, 0.15);
        QCOMPARE_LT(result.calibration->ofRegions->after, 0.02);

        const Settings saved = test::onSavedBoard(*first, result);
        QVERIFY(isWithinATenth(bandwidthOf(saved.target, saved.target.ports[1]), bandwidthOf(real, real.ports[1])));
        QVERIFY(saved.target.ports[0] == stated.ports[0] && saved.target.clockHz == stated.clockHz);

        // The search now has the real figures, so its estimate holds on the board.
        const SharedCompilation next = test::compiled(first->model, saved);
        const board::Measurement again = test::measured(*next, test::standInLog(*next, {real}));
        QCOMPARE(again.verdict, board::Verdict::Passed);
        QCOMPARE_LT(std::abs(again.total->measured / next->analysis.totals.seconds - 1), 0.02);
    }

    void recoversSeveralFiguresAtOnce_data()
    {
        test::addNamedRows({"u55-128-perf", "u55-256-sram", "u65-256-ded", "u85-256-perf", "u85-1024-ded"});
    }

    void recoversSeveralFiguresAtOnce()
    {
        const SharedCompilation compilation =
            test::compiled(test::smallNetwork(), test::profileNamed(QTest::currentDataTag()));
        Target real = compilation->settings.target;
        real.clockHz *= 0.8;
        real.ports[0].clockScale = 0.3;
        real.ports[0].readLatency = 12;
        real.ports[1].clockScale *= 0.25;
        real.ports[1].readLatency *= 2;
        const board::Calibration calibration = calibrationOn(*compilation, real);
        const Target& fitted = calibration.target;
        QVERIFY(isWithinATenth(fitted.clockHz, real.clockHz));
        QVERIFY(isWithinATenth(bandwidthOf(fitted, fitted.ports[0]), bandwidthOf(real, real.ports[0])));
        QVERIFY(
            isWithinATenth(fitted.ports[real.constantsPort].readLatency, real.ports[real.constantsPort].readLatency));
        QCOMPARE_LT(calibration.ofTransfers.after, 0.03);
        QCOMPARE_LT(calibration.ofParts->after, 0.05);
        QCOMPARE_GT(calibration.ofParts->before, 0.2);
    }

    void recoversAMemoryThatIsFasterThanItsLatencyAllowed()
    {
        const SharedCompilation compilation = test::compiled(test::smallNetwork(), test::profileNamed("u55-128-perf"));
        Target real = test::withFlashSpeed(compilation->settings.target, 3);
        real.ports[1].maxReads = 8;
        const Target fitted = calibrationOn(*compilation, real).target;
        QVERIFY(isWithinATenth(bandwidthOf(fitted, fitted.ports[1]), bandwidthOf(real, real.ports[1])));
    }
};

WEIR_TEST(TestCalibration)
#include "test_calibration.moc"
