#include "support/cases.h"
#include "support/runner.h"
#include "ui/theme/text.h"
#include "ui/views/advice/advice_view.h"
#include "ui/views/limit/limit_slider.h"
#include "ui/views/tradeoff/tradeoff_plot.h"
#include "ui/window/views.h"
#include "user.h"

#include <QTest>

using namespace weir;

class TestOverview : public QObject {
    Q_OBJECT

    static std::filesystem::path model(std::string_view name = "nets/cascade_separable")
    {
        return test::caseNamed(name).folder / "model.tflite";
    }

    static const advise::Advice& adviceOf(test::User& user) { return user.find<ui::AdviceView>().advice(); }

private Q_SLOTS:
    void eachPointIsWhatAClickGives_data()
    {
        QTest::addColumn<Accelerator>("accelerator");
        QTest::addColumn<QString>("mode");
        QTest::newRow("shared") << Accelerator::U55x128 << "Shared_Sram";
        QTest::newRow("SRAM only") << Accelerator::U55x128 << "Sram_Only";
        QTest::newRow("dedicated") << Accelerator::U65x256 << "Dedicated_Sram";
    }

    void eachPointIsWhatAClickGives()
    {
        QFETCH(Accelerator, accelerator);
        QFETCH(QString, mode);
        test::User user(model());
        user.document().setTarget({.accelerator = accelerator, .memoryMode = mode.toStdString()});
        user.settle();
        auto& plot = user.find<ui::TradeoffPlot>();
        const FrontierNeeds points = plot.picture().lines.at(0).schedules;
        QCOMPARE_GE(points.size(), 2U);
        const Budgets tight = {points.front().sramBytes, points.back().flashBytes, points.back().seconds()};
        for (const int point : {0, static_cast<int>(points.size()) - 1}) {
            user.window().tuner().edit([&](Settings& settings) { settings.budgets = tight; });
            user.settle();
            QTest::mouseClick(&plot, Qt::LeftButton, {}, plot.positionOf(0, point).toPoint());
            const Compilation& result = user.result();
            QCOMPARE(result.chosen, point);
            QCOMPARE(result.needs.sramBytes, points[point].sramBytes);
            QCOMPARE(result.needs.flashBytes, points[point].flashBytes);
            QCOMPARE(result.needs.seconds(), points[point].seconds());
            user.press(QKeySequence::Undo);
            QVERIFY(user.settings().budgets == tight);
        }
    }

    void stepsStopAtTheBudget()
    {
        test::User user(model());
        const Bytes second = user.find<ui::TradeoffPlot>().picture().at({0, 1}).sramBytes;
        user.type("sramBudget", QString::number(second));
        QCOMPARE(user.result().chosen, 1);
        user.press(Qt::Key_BracketRight);
        QVERIFY(user.result().chosen == 1 && user.settings().budgets.sramBytes == second);
        user.press(Qt::Key_BracketLeft);
        QCOMPARE(user.result().chosen, 0);
    }

    void theBaselineIsAPoint()
    {
        const test::Case example = test::caseNamed("nets/resnet_blocks");
        test::User user(example.folder / "model.tflite");
        user.click("comparePageButton");
        user.willName(ui::pathText(example.velaFiles().at("u55-128-size")));
        user.click("compareWithFileCard");
        user.settle();
        user.click("overviewPageButton");
        const auto& baseline = user.find<ui::TradeoffPlot>().picture().baseline.value();
        QCOMPARE(baseline.label, "u55-128-size.tflite");
        QCOMPARE(baseline.needs.sramBytes, user.document().baseline()->needs.sramBytes);
    }

    void applyIsOneStepThatGivesTheListedFigures()
    {
        test::User user(model());
        user.type("sramBudget", "2K");
        user.document().setTarget({.accelerator = Accelerator::U65x256, .memoryMode = "Shared_Sram"});
        QVERIFY(!user.result().fits);
        const ui::Tuning before = user.document().tuning();
        const advise::Option first = adviceOf(user).options.at(0);
        QVERIFY(first.target != before.target);

        user.click("apply1");
        QVERIFY(user.document().tuning() == (ui::Tuning{first.target, first.settings}));
        QVERIFY(user.result().fits);
        QCOMPARE(user.result().needs.sramBytes, first.result.needs.sramBytes);
        QCOMPARE(user.result().needs.seconds(), first.result.needs.seconds());
        user.press(QKeySequence::Undo);
        QVERIFY(user.document().tuning() == before);
    }

    void adviceWaitsForADragAndForItsPage()
    {
        test::User user(model());
        user.type("limitField", "2K");
        const Settings listed = user.result().settings;
        auto& slider = user.find<ui::LimitSlider>();
        QTest::mousePress(&slider, Qt::LeftButton, {}, QPoint(slider.width() / 2, 10));
        QVERIFY(user.result().settings != listed && adviceOf(user).present.settings == listed);
        QVERIFY(!user.find("apply1").isEnabled());
        QTest::mouseRelease(&slider, Qt::LeftButton);
        const Settings dragged = user.result().settings;
        QVERIFY(adviceOf(user).present.settings == dragged);

        user.click("schedulePageButton");
        user.click("Size");
        QVERIFY(user.result().settings != dragged && adviceOf(user).present.settings == dragged);
        user.click("overviewPageButton");
        user.settle();
        QVERIFY(adviceOf(user).present.settings == user.settings());
    }

    void anEditIsOneStepAndEveryViewShowsIt()
    {
        test::User user(model("nets/float_interface"));
        QCOMPARE_GT(user.result().analysis.totals.cpuOperators, 0);
        user.click("integerIo");
        QCOMPARE(user.result().analysis.totals.cpuOperators, 0);
        for (const QString& view : ui::viewNames()) {
            user.window().revealView(view);
            QVERIFY(!user.window().grab().isNull());
        }
        user.press(QKeySequence::Undo);
        QCOMPARE_GT(user.result().analysis.totals.cpuOperators, 0);
        QVERIFY(!user.find("integerIo").property("checked").toBool());
    }

    void anEditThatDoesNotApplyLosesNothing()
    {
        test::User user(model("nets/cascade_conv_chain"));
        user.type("inputSize", "32x24");
        const Model& resized = *user.result().model;
        QCOMPARE(resized.tensors[resized.inputs[0]].shape[1], 32);
        QVERIFY(user.textOf("editMessage").contains("accuracy"));
        const SharedCompilation before = user.document().compilation();

        user.type("cutAt", "nowhere");
        QVERIFY2(user.textOf("editMessage").contains("'nowhere'"), qPrintable(user.textOf("editMessage")));
        QCOMPARE(user.textOf("cutAt"), "nowhere");
        user.type("inputSize", "large");
        QVERIFY(user.textOf("editMessage").startsWith("Not applied: 'large'"));
        user.click("channelsLast");
        QVERIFY2(user.textOf("editMessage").contains("TRANSPOSE"), qPrintable(user.textOf("editMessage")));
        QVERIFY(!user.find("channelsLast").property("checked").toBool());
        QVERIFY(user.document().compilation() == before && user.document().canExport());
    }

    void aCompiledFileIsOnePointAndTakesNoAdvice()
    {
        test::User user(test::caseNamed("nets/resnet_blocks").velaFiles().at("u55-128-size"));
        user.click("overviewPageButton");
        const ui::TradeoffPicture& picture = user.find<ui::TradeoffPlot>().picture();
        QCOMPARE(picture.at({0, 0}).sramBytes, user.result().needs.sramBytes);
        QVERIFY(!picture.canChoose && !user.window().view("advice")->isVisible());
        QVERIFY(user.textOf("leastSram").startsWith("The peak of SRAM") && user.textOf("timeBound").contains("NPU"));
    }
};

WEIR_TEST(TestOverview)
#include "test_overview.moc"
