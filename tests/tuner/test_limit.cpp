#include "report/headline.h"
#include "support/cases.h"
#include "support/runner.h"
#include "ui/theme/text.h"
#include "ui/views/limit/limit_slider.h"
#include "ui/views/tradeoff/tradeoff_plot.h"
#include "ui/views/verdict/figure_card.h"
#include "user.h"

#include <QTest>

using namespace weir;

class TestLimit : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init()
    {
        m_user = std::make_unique<test::User>(test::caseNamed("nets/cascade_separable").folder / "model.tflite");
    }
    void cleanup() { m_user.reset(); }

    void viewsFollowWhileTheMouseIsDownAndTheDragIsOneStep()
    {
        test::User& user = *m_user;
        const ui::FrontierPoints frontier = user.result().frontier;
        QVERIFY(frontier.size() >= 3);
        auto& slider = user.find<ui::LimitSlider>();
        const auto at = [&](const FrontierPoint& point) { return QPoint(slider.positionOf(point.sramBytes), 10); };
        user.click("Size");
        QTest::mousePress(&slider, Qt::LeftButton, {}, at(frontier.back()));
        for (const FrontierPoint& point : {frontier[frontier.size() / 2], frontier.front()}) {
            QTest::mouseMove(&slider, at(point));
            QCOMPARE(slider.positionOf(user.result().sramBytes()), at(point).x());
            QCOMPARE(user.textOf("sramFigure"),
                     "SRAM " + ui::qString(report::kibPhrase(user.result().needs.sramBytes)));
            QCOMPARE(user.find<ui::TradeoffPlot>().picture().chosen, user.result().chosen);
        }
        QTest::mouseRelease(&slider, Qt::LeftButton, {}, at(frontier.front()));
        const Settings dragged = user.settings();
        user.press(QKeySequence::Undo);
        QVERIFY(!user.settings().limit && user.settings().strategy == Strategy::Size);
        user.press(QKeySequence("Ctrl+Shift+Z"));
        QVERIFY(user.settings() == dragged);
    }

    void theFieldEchoesAndRefuses()
    {
        test::User& user = *m_user;
        user.type("limitField", "0x64000");
        QCOMPARE(user.settings().limit, 409600);
        QCOMPARE(user.textOf("limitField"), "400K");
        QCOMPARE(user.textOf("limitEcho"), "= 409,600 bytes");
        user.type("limitField", "lots");
        QCOMPARE(user.settings().limit, 409600);
        QVERIFY(user.document().error().contains("lots"));
        user.type("limitField", "");
        QVERIFY(!user.settings().limit);
    }

    void bracketsStepThroughTheSchedules()
    {
        test::User& user = *m_user;
        const int last = user.result().chosen;
        user.press(Qt::Key_BracketLeft);
        user.press(Qt::Key_BracketLeft);
        QCOMPARE(user.result().chosen, last - 2);
        user.press(Qt::Key_BracketRight);
        QCOMPARE(user.result().chosen, last - 1);
    }

    void whatDoesNotFitCannotBeExportedAndOffersAnotherMode()
    {
        test::User& user = *m_user;
        user.type("limitField", "2K");
        QCOMPARE(user.textOf("verdict"), "Does not fit");
        QVERIFY(!user.find("exportButton").isEnabled());

        user.click("targetButton");
        user.choose("accelerator", "U65-256");
        user.choose("memoryMode", "Shared_Sram");
        QTest::keyClick(&user.find("targetPanel"), Qt::Key_Escape);
        QVERIFY(!user.result().fits);
        QVERIFY(user.textOf("optionTitle").startsWith("Use Dedicated"));
        user.click("apply1");
        QVERIFY(user.result().fits && user.settings().target.mode() == MemoryMode::DedicatedSram);
        QVERIFY(user.find("sramFigure").accessibleDescription().endsWith("in DRAM"));
    }

    void theScaleKeepsStill()
    {
        test::User& user = *m_user;
        const auto& slider = user.find<ui::LimitSlider>();
        const Bytes least = user.result().frontier.front().sramBytes;
        // It grows to hold the schedules that have no cascades, and does not shrink again.
        user.window().tuner().edit([](Settings& settings) { settings.disabled = {Technique::Cascades}; });
        const Bytes largest = user.result().frontier.back().sramBytes;
        const std::pair places(slider.positionOf(least), slider.positionOf(largest));
        QCOMPARE_LT(places.second, slider.positionOf(2 * largest));
        user.type("limitField", "2K");
        user.window().tuner().edit([](Settings& settings) { settings.disabled = {}; });
        QCOMPARE_LT(user.result().frontier.back().sramBytes, largest);
        QCOMPARE(std::pair(slider.positionOf(least), slider.positionOf(largest)), places);
    }

    void theCurveTakesClicksAndDrags()
    {
        test::User& user = *m_user;
        auto& plot = user.find<ui::TradeoffPlot>();
        QTest::mouseClick(&plot, Qt::LeftButton, {}, plot.positionOf(0, 0).toPoint());
        QCOMPARE(user.result().chosen, 0);
        QTest::mousePress(&plot, Qt::LeftButton, {}, QPoint(plot.width() / 2, 20));
        QTest::mouseMove(&plot, QPoint(plot.width() - 1, 20));
        QCOMPARE(user.result().chosen + 1, std::ssize(user.result().frontier));
        QTest::mouseRelease(&plot, Qt::LeftButton);
        user.press(QKeySequence::Undo);
        QCOMPARE(user.result().chosen, 0);
    }

    void aTimeBudgetFindsTheLeastSram()
    {
        test::User& user = *m_user;
        const ui::FrontierPoints frontier = user.result().frontier;
        const double between = user.result().analysis.secondsOf((frontier[0].cycles + frontier[1].cycles) / 2);
        user.click("Size");
        user.type("timeBudget", QString::number(between * 1e6, 'f', 4) + " us");
        QCOMPARE(user.result().chosen, 1);
        user.type("timeBudget", "1000000 fps");
        QVERIFY(user.textOf("tradeoffNote").contains("cannot"));
        QCOMPARE(user.textOf("verdict"), "Too slow");
        QCOMPARE(user.result().chosen + 1, std::ssize(frontier));
    }

    void compareShowsTheStrategiesAndThenTheBaseline()
    {
        test::User& user = *m_user;
        const ui::FrontierPoints frontier = user.result().frontier;
        const QString least = ui::bytesText(frontier.front().sramBytes);
        const QString most = ui::bytesText(frontier.back().sramBytes);
        user.click("comparePageButton");
        user.click("compareStrategiesCard");
        user.settle();
        const auto& table = user.find<QAbstractItemView>("totals");
        QVERIFY(test::contentOf(table).startsWith("SRAM planned|" + least + '|' + most + "|+"));
        QVERIFY(test::contentOf(user.find<QAbstractItemView>("changes")).contains("stripe"));
        user.press(Qt::Key_B);
        user.click("Size");
        user.settle();
        QCOMPARE(user.find<ui::FigureCard>("sramFigure").change(),
                 '-' + ui::bytesText(frontier.back().sramBytes - frontier.front().sramBytes));
        QVERIFY(test::contentOf(table).startsWith("SRAM planned|" + most + '|' + least + "|-"));
    }

private:
    std::unique_ptr<test::User> m_user;
};

WEIR_TEST(TestLimit)
#include "test_limit.moc"
