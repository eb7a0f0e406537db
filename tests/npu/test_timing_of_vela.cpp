#include "formats/formats.h"
#include "npu/read_program.h"
#include "npu/timing.h"
#include "support/case_rows.h"
#include "support/profiles.h"
#include "support/runner.h"

#include <QTest>

using namespace weir;

/// The model must give the values of docs/hardware/timing.md and u85/timing.md for Vela's files.
class TestTimingOfVela : public QObject {
    Q_OBJECT

    static npu::Timing timingOf(const std::string& name, const std::string& profile)
    {
        const auto compiled = test::modelAt(
            test::caseNamed(name.find('/') == std::string::npos ? "real/" + name : name).velaFile(profile));
        return npu::estimateTiming(npu::readProgram(*compiled).value(), test::profileNamed(profile).target);
    }

    /// Within 0.02%, as docs/benchmarks.md says. The expected figures are whole cycles.
    static bool isClose(double actual, double expected)
    {
        return std::abs(std::round(actual) - expected) <= 0.0002 * expected;
    }

private slots:
    void initTestCase() { WEIR_REQUIRE_CORPUS(); }

    void everyMeasuredFile_data() { test::addNamedRows({"vela-measured.csv", "vela-measured-u85.csv"}); }
    void everyMeasuredFile()
    {
        const auto rows = test::rowsAt(*test::corpusDirectory() / QTest::currentDataTag());
        int compared = 0;
        double worst = 0;
        for (const auto& row : rows) {
            const test::Case found = test::caseNamed("real/" + row.at("case"));
            if (!found.velaFiles().contains(row.at("profile")) && !found.velaU85Files().contains(row.at("profile"))) {
                continue; // The corpus leaves out some files of its largest models.
            }
            ++compared;
            const double cycles = timingOf(row.at("case"), row.at("profile")).total;
            const double expected = std::stod(row.at("cycles"));
            worst = std::max(worst, std::abs(std::round(cycles) / expected - 1));
            QVERIFY2(isClose(cycles, expected),
                     (row.at("case") + " " + row.at("profile") + ": " + std::to_string(cycles)).c_str());
        }
        QVERIFY(compared >= 48);
        qInfo("The largest difference over %d files is %.3f%%", compared, worst * 100);
    }

    void otherAccelerators()
    {
        struct Published {
            const char* name;
            const char* profile;
            double macCycles;
            std::array<double, 2> portBytes;
            double cycles;
        };
        for (const Published& expected : {
                 Published{"hello_world", "u55-128-perf", 160, {80, 1232}, 1398},
                 Published{"mlperf_vww", "u55-32-size", 552532, {993728, 149364}, 780170},
                 Published{"ds_cnn_int16", "u55-64-perf", 242312, {528576, 37112}, 261186},
                 Published{"fomo", "u55-256-sram", 98768, {1124480, 0}, 185500},
                 Published{"micro_wake_word_vad", "u55-256-sram", 4340, {27556, 0}, 7264},
                 Published{"micro_speech", "u65-256-ded", 14436, {16112, 27776}, 27365},
                 Published{"selfie_segmenter", "u65-256-ded", 853536, {4594608, 3916468}, 2609395},
                 Published{"mlperf_wakeword", "u65-512-ded", 6508, {72288, 62084}, 34853},
                 Published{"movenet", "u65-512-ded", 1044536, {19999136, 6443120}, 3603296},
                 Published{"hello_world", "u85-256-perf", 16, {96, 1372}, 1801},
                 Published{"mlperf_kws", "u85-256-perf", 34432, {325616, 37520}, 52305},
                 Published{"ops/dw_s4", "u85-256-perf", 600, {3696, 2268}, 3180},
                 Published{"ops/matmul_basic", "u85-512-sram", 28, {1352, 0}, 499},
                 Published{"nets/cascade_elementwise", "u85-2048-ded", 10776, {392560, 38436}, 28808},
             }) {
            const npu::Timing timing = timingOf(expected.name, expected.profile);
            QCOMPARE(timing.macCycles, expected.macCycles);
            QCOMPARE(std::round(timing.portBytes[0]), expected.portBytes[0]);
            QCOMPARE(std::round(timing.portBytes[1]), expected.portBytes[1]);
            QVERIFY2(isClose(timing.total, expected.cycles), (expected.name + std::to_string(timing.total)).c_str());
        }
    }
};

WEIR_TEST(TestTimingOfVela)
#include "test_timing_of_vela.moc"
