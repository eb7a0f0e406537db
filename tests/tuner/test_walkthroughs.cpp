#include "analyse/queries.h"
#include "report/headline.h"
#include "support/cases.h"
#include "support/runner.h"
#include "ui/theme/text.h"
#include "ui/views/tradeoff/tradeoff_plot.h"
#include "user.h"

#include <QAbstractButton>
#include <QMenuBar>
#include <QRegularExpression>
#include <QTest>

using namespace weir;

namespace {

std::filesystem::path realModel(const std::string& name)
{
    return test::caseNamed("real/" + name).folder / "model.tflite";
}

} // namespace

/// The walk-throughs of docs/guide.md, and other everyday tasks, on public models.
class TestWalkthroughs : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase() { WEIR_REQUIRE_CORPUS(); }

    void findTheLeastSram()
    {
        test::User user(realModel("mobilenet_v2"));
        user.click("Size");
        const Bytes least = user.result().sramBytes();
        QCOMPARE(user.textOf("sramFigure"), "SRAM " + ui::qString(report::kibPhrase(user.result().needs.sramBytes)));
        user.type("limitField", QString::number(least - 1));
        QCOMPARE(user.textOf("verdictDetail"), "1 B over the limit");
        user.press(Qt::Key_BracketRight);
        QVERIFY(user.result().fits && user.settings().limit == least);
    }

    void fitABudgetByTheFirstAdvice_data()
    {
        QTest::addColumn<int>("kib");
        QTest::addColumn<QString>("change");
        QTest::newRow("mobilenet_v2") << 200 << "channels last";
        QTest::newRow("selfie_segmenter") << 400 << "integers";
        QTest::newRow("movenet") << 256 << "cut";
    }

    void fitABudgetByTheFirstAdvice()
    {
        QFETCH(const int, kib);
        QFETCH(const QString, change);
        test::User user(realModel(QTest::currentDataTag()));
        user.type("sramBudget", QString::number(kib) + 'K');
        QCOMPARE(user.textOf("verdict"), "Does not fit");
        user.click("apply1");
        QCOMPARE(user.textOf("verdict"), "Fits");
        QCOMPARE(user.textOf("sramBudget"), QString::number(kib) + " KiB");
        QCOMPARE_LE(user.result().needs.sramBytes, kib * 1024);
        QCOMPARE(user.result().program.accelerator, Accelerator::U55x128);
        QCOMPARE(user.result().analysis.totals.cpuOperators, 0);
        QCOMPARE(user.find("channelsLast").property("checked").toBool(), change == "channels last");
        QCOMPARE(user.settings().edits.integerIo, change == "integers");
        QCOMPARE(user.settings().edits.cutAt.size(), change == "cut" ? 4U : 0U);
        QVERIFY(user.find("exportButton").isEnabled());
    }

    void shipOnABoard()
    {
        test::User user(realModel("swift_yolo"));
        user.choose("board", "Himax WE2 (Grove Vision AI V2)");
        user.type("sramBudget", "192K");
        QCOMPARE(user.textOf("verdict"), "Fits");
        user.click("exportButton");
        user.type("folder", user.path("exported"), false);
        user.find<QAbstractButton>("sources").setChecked(true);
        user.click("export");
        user.settle();

        const Blob bytes = test::bytesAt(ui::pathFrom(user.path("exported/model_model.h")));
        const QString header = ui::qString(std::string(bytes.begin(), bytes.end()));
        const auto defined = [&](const QString& name) {
            return QRegularExpression("#define MODEL_" + name + " (\\d+)\n").match(header).captured(1).toLongLong();
        };
        QCOMPARE(defined("PLANNED_ARENA_BYTES") + defined("RUNTIME_BYTES"), user.result().needs.sramBytes);
        QCOMPARE_LE(user.result().needs.sramBytes, 192 * 1024);
    }

    void findTheFastestWithinALimit()
    {
        test::User user(realModel("mlperf_resnet"));
        user.type("limitField", "20 KiB");
        const Compilation& result = user.result();
        QVERIFY(result.fits && result.sramBytes() <= 20480);
        for (const FrontierPoint& point : result.frontier) {
            QVERIFY(point.sramBytes > 20480 || point.cycles >= result.analysis.cycles - 1e-3);
        }
        QCOMPARE(user.textOf("sramFigure"), "SRAM " + ui::qString(report::kibPhrase(result.needs.sramBytes)));
        QCOMPARE(user.textOf("verdict"), result.needs.sramBytes > 20480 ? "The plan fits the limit" : "Fits");
    }

    void chooseBetweenAccelerators()
    {
        test::User user(realModel("mlperf_vww"));
        const double before = user.result().analysis.totals.seconds;
        user.willPick({"U55-256"});
        user.click("overlayButton");
        user.settle();
        auto& plot = user.find<ui::TradeoffPlot>();
        QCOMPARE(plot.picture().lines.at(1).label, "U55-256");
        const int fastest = static_cast<int>(plot.picture().lines[1].schedules.size()) - 1;
        QTest::mouseClick(&plot, Qt::LeftButton, {}, plot.positionOf(1, fastest).toPoint());
        QCOMPARE(user.result().program.accelerator, Accelerator::U55x256);
        QVERIFY(user.result().analysis.totals.seconds < before);
        QCOMPARE(plot.picture().lines.at(1).label, "U55-128");
        user.press(QKeySequence::Undo);
        QCOMPARE(user.result().analysis.totals.seconds, before);
    }

    void learnWhyAnOperatorIsOnTheCpu()
    {
        test::User user(realModel("movenet"));
        const Compilation& result = user.result();
        user.click("schedulePageButton");
        user.click("notes");
        QVERIFY(user.window().view("problems")->isVisible());
        const QString problems = test::contentOf(user.showTab("problems"));
        // The slowest, since what costs under 1% is folded away.
        const int slowest = std::ranges::max(result.analysis.lanes.cpu, {}, [&](int step) {
            return result.analysis.secondsOf(result.analysis.layers[result.analysis.steps[step].layer]);
        });
        const analyse::LayerId layer = result.analysis.steps[slowest].layer;
        const graph::CpuReason& reason = result.outcomes[result.analysis.layers[layer].op].reason;
        for (const std::string& part :
             {analyse::labelOf(result.analysis, layer), reason.rule, reason.finding, reason.remedy}) {
            QVERIFY2(!part.empty() && problems.contains(ui::qString(part)), qPrintable(problems));
        }
    }

    void compareWithVelasFile()
    {
        test::User user(realModel("mlperf_vww"));
        user.click("Size");
        user.settle();
        QMenuBar* bar = user.window().menuBar();
        const QList<QAction*> menus = bar->actions();
        const auto tune =
            std::find_if(menus.begin(), menus.end(), [](const QAction* menu) { return menu->text() == "&Tune"; });
        QTest::mouseClick(bar, Qt::LeftButton, {}, bar->actionGeometry(*tune).center());
        user.willName(ui::pathText(test::caseNamed("real/mlperf_vww").velaFiles().at("u55-128-size")));
        user.pick({"Compare with Vela's file"});
        QVERIFY(test::contentOf(user.showTab("compare")).contains("conv2d_1|CONV_2D|"));
        const QString table = test::contentOf(user.find<QAbstractItemView>("totals"));
        QVERIFY2(table.startsWith("SRAM planned|48.0 KiB|" + ui::bytesText(user.result().sramBytes()) + "|-"),
                 qPrintable(table));
        QCOMPARE(user.textOf("remark"), "against u55-128-size.tflite");
    }

    void pinSaveReopenVerifyAndExport()
    {
        test::User first(realModel("mlperf_vww"));
        first.type("limitField", "48K");
        const Blob unpinned = *first.result().file;
        first.pickFromLayerMenu(2, {"Fix the stripe height", "3 rows"});
        const Blob pinned = *first.result().file;
        QVERIFY(pinned != unpinned);
        first.willName(first.path("tuned.weir"));
        first.press(QKeySequence::Save);
        QVERIFY(first.window().close());

        test::User user(first.path("tuned.weir").toStdString());
        QVERIFY(user.result().settings == first.settings());
        user.click("verifyButton");
        QVERIFY(test::contentOf(user.showTab("verify")).startsWith("Verified: bit-exact"));
        user.exportFiles();
        QVERIFY(test::bytesAt(user.path("exported/model_vela.tflite").toStdString()) == pinned);
        test::runInShell("weirc tuned.weir", first.path("."));
        QVERIFY(test::bytesAt(first.path("output/model_vela.tflite").toStdString()) == pinned);
    }
};

WEIR_TEST(TestWalkthroughs)
#include "test_walkthroughs.moc"
