#include "support/cases.h"
#include "support/runner.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/views/timeline/timeline_view.h"
#include "ui/widgets/wording.h"
#include "ui/window/recent_files.h"
#include "ui/window/views.h"
#include "user.h"

#include <QDir>
#include <QSettings>
#include <QStatusBar>
#include <QTest>

using namespace weir;

class TestPages : public QObject {
    Q_OBJECT

    static std::filesystem::path model(std::string_view name = "nets/cascade_conv_chain")
    {
        return test::caseNamed(name).folder / "model.tflite";
    }

    /// As a window that was left maximised comes back: small at first, and then at the screen's size.
    static void startAgain(test::User& user)
    {
        user.window().restorePreferences();
        user.window().showNormal();
        user.window().resize(1000, 600);
        user.window().revealView("schedule");
        user.settle();
        user.window().resize(1900, 1000);
        user.settle();
    }

private Q_SLOTS:
    void cleanup()
    {
        QSettings().clear();
        ui::Theme::instance().setMode(ui::ThemeMode::System);
    }

    void keysChangeThePageAndTheSelectionStays()
    {
        test::User user(model());
        QCOMPARE(user.window().currentPage().name, "overview");
        ui::Selection& selection = user.window().workspace().selection();
        selection.select(ui::LayerId{1});
        const double cursor = selection.cursor();
        const QStringList views = {"tradeoff", "timeline", "cascade", "compare", "verify"};
        for (const int page : {1, 2, 3, 4, 0}) {
            user.press(QKeySequence("Ctrl+" + QString::number(page + 1)));
            for (const QString& view : views) {
                QCOMPARE(user.window().view(view)->isVisible(), view == views[page]);
            }
            QVERIFY(user.find("sramFigure").isVisible());
            QVERIFY(selection.selected().subject() == ui::Subject(ui::LayerId{1}) && selection.cursor() == cursor);
        }
        user.window().openFile(ui::pathText(test::caseNamed("nets/resnet_blocks").velaFiles().at("u55-128-size")));
        user.settle();
        QCOMPARE(user.window().currentPage().name, "schedule");
    }

    void everyNameShowsItsViewInASmallWindow()
    {
        test::User user(model());
        for (const char* name : {"graph", "timeline", "inspector", "layers", "cascade", "commands", "problems",
                                 "tradeoff", "compare", "pins", "verify", "overview", "deploy"}) {
            QVERIFY2(ui::viewNames().contains(name), name);
            user.window().revealView(name);
            user.settle();
            const QWidget& view = *user.window().view(name);
            // With no constraints, that view is one line.
            const bool isOneLine = view.objectName() == "pins";
            const bool hasItsHeight =
                isOneLine ? view.height() >= view.fontMetrics().height() && view.height() < 80 : view.height() >= 80;
            QVERIFY2(view.isVisible() && view.width() >= 200 && hasItsHeight, name);
        }
        // A screen of 1366x768, less a title bar and a task bar.
        QCOMPARE_LE(user.window().minimumSizeHint().width(), 1366);
        QCOMPARE_LE(user.window().minimumSizeHint().height(), 680);
        QVERIFY(user.window().statusBar()->isVisible());
    }

    void aHiddenPageCatchesUpOnlyWhenShown()
    {
        test::User user(model());
        const ui::TimelinePlot& plot = user.window().viewAs<ui::TimelineView>("timeline").plot();
        QVERIFY(plot.tracks() == nullptr);
        user.click("schedulePageButton");
        const SharedCompilation first = user.document().compilation();
        user.click("overviewPageButton");
        user.click("Size");
        user.window().resize(1500, 800);
        user.settle();
        QCOMPARE(plot.tracks()->compilation, first);
        user.click("schedulePageButton");
        QVERIFY(plot.tracks()->compilation == user.document().compilation() && plot.tracks()->compilation != first);
    }

    void theStatusBarFollowsASplitCascade()
    {
        test::User user(model());
        user.click("Size");
        user.settle();
        ui::Selection& selection = user.window().workspace().selection();
        selection.select(ui::CascadeId{0});
        selection.hover(ui::CascadeId{0});
        const QString whole = user.textOf("status");
        user.window().tuner().edit([](Settings& settings) { settings.pins = {{PinKind::EndCascade, OperatorId{1}}}; });
        const QString split = ui::describeSubject(user.result(), ui::CascadeId{0}).replace('\n', " · ");
        QVERIFY(split != whole);
        QCOMPARE(user.textOf("status"), split);
    }

    void theFirstExampleHasCascadesAndItsBudgetGoesWithIt()
    {
        test::User user(model());
        user.window().openExample(ui::exampleNames().front());
        QVERIFY(user.result().fits && !user.result().analysis.cascades.empty());
        QVERIFY(user.textOf("cascadeCount").contains("a few rows at a time") && !user.window().isWindowModified());
        user.window().openFile(ui::pathText(model()));
        QVERIFY(user.result().settings.budgets == Budgets());
    }

    void aLayoutOutlivesASmallStart()
    {
        int graphWidth = 0;
        {
            test::User user(model());
            startAgain(user);
            const QWidget& graph = *user.window().view("graph");
            const QPoint separator = graph.mapTo(&user.window(), QPoint(graph.width() + 2, 100));
            graphWidth = graph.width() + 200;
            QWindow* window = user.window().windowHandle();
            QTest::mouseMove(window, separator);
            QTest::mousePress(window, Qt::LeftButton, {}, separator);
            QTest::mouseMove(window, separator + QPoint(200, 0));
            QTRY_COMPARE(graph.width(), graphWidth);
            QTest::mouseRelease(window, Qt::LeftButton, {}, separator + QPoint(200, 0));
            QVERIFY(user.window().close());
        }
        test::User user(model());
        startAgain(user);
        QCOMPARE(user.window().view("graph")->width(), graphWidth);
    }

    void storedPreferencesStillOpen_data()
    {
        QTest::addColumn<QString>("file");
        QTest::addColumn<int>("graphWidth");
        QTest::newRow("before pages") << "docks.conf" << 331;
        QTest::newRow("with pages") << "pages.conf" << 430;
    }

    void storedPreferencesStillOpen()
    {
        QFETCH(QString, file);
        QFETCH(int, graphWidth);
        const QSettings stored(ui::pathText(test::dataDirectory() / "preferences") + '/' + file, QSettings::IniFormat);
        for (const QString& key : stored.allKeys()) {
            QSettings().setValue(key, stored.value(key));
        }
        // Its recent file is named from the top of the source tree.
        const QString recent = stored.value("recentFiles").toString();
        const QString workingFolder = QDir::currentPath();
        QDir::setCurrent(ui::pathText(test::dataDirectory() / "../.."));
        const QStringList listed = ui::RecentFiles().paths();
        QDir::setCurrent(workingFolder);
        QCOMPARE(listed, QStringList(recent));

        test::User user(model());
        startAgain(user);
        QCOMPARE(user.window().view("graph")->width(), graphWidth);
        QVERIFY(user.window().view("commands")->isVisible() && user.window().view("inspector")->isVisible());
        QCOMPARE(user.window().view("inspector")->parentWidget()->height(), user.window().view("schedule")->height());
        QVERIFY(ui::colours().isDark);
    }
};

WEIR_TEST(TestPages)
#include "test_pages.moc"
