#include "base/parallel.h"
#include "compiled.h"
#include "settings/names.h"
#include "support/runner.h"

#include <QTest>

#include <random>

using namespace weir;
using namespace weir::test;

class TestFrontier : public QObject {
    Q_OBJECT

    static void listCases()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("profile");
        const std::vector<Profile>& all = profiles();
        std::size_t turn = 0;
        for (const char* name : {"cascade_elementwise", "cascade_two_peaks", "resnet_blocks", "unet_skips", "yolo_neck",
                                 "audio_conv1d", "sandwich_options", "many_tables"}) {
            QTest::newRow(name) << QString("nets/") + name << QString::fromStdString(all[turn++ % all.size()].name);
        }
    }

private slots:
    void theLimitIsHardAndMoreMemoryIsNeverSlower_data() { listCases(); }

    void theLimitIsHardAndMoreMemoryIsNeverSlower()
    {
        QFETCH(const QString, name);
        QFETCH(const QString, profile);
        Compiler compiler(caseNamed(name.toStdString()).model());
        Settings settings = profileNamed(profile.toStdString());
        settings.strategy = Strategy::Size;
        const Bytes least = compiler.compile(settings).value()->sramBytes();
        if (least > 0) {
            settings.limit = least - 1;
            QVERIFY(!compiler.compile(settings).value()->fits);
        }

        settings.strategy = Strategy::Performance;
        std::mt19937 random(1);
        Cycles slowest = std::numeric_limits<Cycles>::max();
        for (Bytes limit = least; limit < 400000; limit += static_cast<Bytes>(random() % (limit / 2 + 4000))) {
            settings.limit = limit;
            const SharedCompilation result = compiler.compile(settings).value();
            QVERIFY(result->fits && result->sramBytes() <= limit);
            QCOMPARE(result->sramBytes(), result->frontier[result->chosen].sramBytes);
            QVERIFY(cyclesOf(*result) <= slowest);
            QVERIFY(*compiler.compileOnce(settings).value()->file == *result->file);
            slowest = cyclesOf(*result);
        }
    }

    void resultsStayCorrectWithEachTechniqueOff_data() { listCases(); }

    void resultsStayCorrectWithEachTechniqueOff()
    {
        QFETCH(const QString, name);
        QFETCH(const QString, profile);
        Compiler compiler(caseNamed(name.toStdString()).model());
        for (const Technique technique : allTechniques) {
            Settings settings = profileNamed(profile.toStdString());
            settings.disabled = {technique};
            const std::vector<FrontierPoint> frontier = compiler.sweep(settings).value();
            settings.strategy = Strategy::Performance;
            settings.limit = frontier[frontier.size() / 3].sramBytes;
            QVERIFY2(compileAndVerify(compiler, settings)->fits, nameOf(technique).c_str());
        }
    }

    void conservativeUsesNothingUnconfirmed_data() { listCases(); }

    void conservativeUsesNothingUnconfirmed()
    {
        QFETCH(const QString, name);
        QFETCH(const QString, profile);
        Compiler compiler(caseNamed(name.toStdString()).model());
        Settings settings = profileNamed(profile.toStdString());
        settings.conservative = true;
        settings.strategy = Strategy::Performance;
        const std::vector<FrontierPoint> frontier = compiler.sweep(settings).value();
        for (const std::size_t point : {std::size_t{0}, frontier.size() / 2, frontier.size() - 1}) {
            settings.limit = frontier[point].sramBytes;
            const verify::Findings findings = compileAndVerify(compiler, settings)->findings;
            QVERIFY2(findings.unconfirmed.empty(),
                     findings.unconfirmed.empty() ? "" : findings.unconfirmed.front().name.c_str());
        }
    }

    void eachStrategyTakesItsPoint()
    {
        const std::vector<FrontierPoint> frontier = {{100, 900}, {200, 509}, {300, 505}, {400, 500}};
        QCOMPARE(choosePoint(frontier, Strategy::Size, {}), 0);
        QCOMPARE(choosePoint(frontier, Strategy::Performance, {}), 3);
        QCOMPARE(choosePoint(frontier, Strategy::Performance, 399), 2);
        QCOMPARE(choosePoint(frontier, Strategy::Balanced, {}), 1);
        QCOMPARE(choosePoint(frontier, Strategy::Balanced, 99), 0);
    }

    void theBytesDependOnNeitherThreadsNorCaches()
    {
        const auto model = caseNamed("nets/mobilenet_blocks").model();
        Settings settings = settingsFor(Strategy::Performance);
        settings.limit = 40000;
        Blob alone;
        withThreadLimit(1, [&] { alone = *Compiler(model).compile(settings).value()->file; });
        Compiler used(model);
        QVERIFY(used.compile(settingsFor(Strategy::Size, {Technique::Overlay})));
        QVERIFY(used.compile(profileNamed("u55-256-sram")));
        QVERIFY(*used.compile(settings).value()->file == alone);
    }

    void aCancelledCompileLeavesTheCompilerWhole()
    {
        const auto model = caseNamed("nets/mobilenet_blocks").model();
        const Settings settings = settingsFor(Strategy::Size);
        Compiler compiler(model);
        Task task;
        task = Task([&task](std::string_view phase, double) {
            if (phase == "Timing schedules") {
                task.cancel();
            }
        });
        QVERIFY_THROWS_EXCEPTION(Cancelled, (void)compiler.compile(settings, task));
        QVERIFY(*compiler.compile(settings).value()->file == *Compiler(model).compile(settings).value()->file);
    }
};

WEIR_TEST(TestFrontier)
#include "test_frontier.moc"
