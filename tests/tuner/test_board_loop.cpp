#include "user.h"

#include "base/files.h"
#include "base/invariant.h"
#include "board/stand_in/board.h"
#include "settings/system_overrides.h"
#include "support/cases.h"
#include "support/runner.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/views/layers/layer_model.h"
#include "ui/views/timeline/timeline_view.h"

#include <QAbstractItemView>
#include <QDialog>
#include <QDropEvent>
#include <QLabel>
#include <QMimeData>
#include <QProcess>
#include <QSettings>
#include <QTableView>
#include <QTest>

using namespace weir;

#define WEIR_VERIFY_SHOWS(text, part) QVERIFY2(QString(text).contains(part), qPrintable(text))

/// From the window to a stand-in for a board, and back.
class TestBoardLoop : public QObject {
    Q_OBJECT

    static std::filesystem::path modelOf(const char* name) { return test::caseNamed(name).modelFile(); }

    /// Writes the test from Deploy, runs it on `device`, and returns the file that a terminal saved.
    static QString runOnBoard(test::User& user, const test::StandInBoard& device, const QString& name = "log.txt")
    {
        user.click("deployPageButton");
        user.settle();
        user.click("deployBoardTest");
        user.type("folder", user.path("test"), false);
        user.click("write");
        user.settle();
        QString log = QString::fromStdString(test::BuiltBoardTest(ui::pathFrom(user.path("test"))).run(device));
        log.replace("\n", "\r\n[12:00:01] ").prepend("Booting...\r\n");
        ensure(writeFile(ui::pathFrom(user.path(name)), log.toStdString()).has_value(), "the log is written");
        return user.path(name);
    }

    static void drop(test::User& user, const QString& file)
    {
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(file)});
        QDragEnterEvent enter({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QDropEvent dropped({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QCoreApplication::sendEvent(&user.window(), &enter);
        QCoreApplication::sendEvent(&user.window(), &dropped);
        user.settle();
    }

    static QString findings(test::User& user)
    {
        user.click("board-testPageButton");
        user.settle();
        QStringList texts;
        for (const QLabel* label : user.find("boardFindings").findChildren<QLabel*>()) {
            texts << label->text();
        }
        return texts.join('\n');
    }

    static QString sheet(test::User& user, const QString& name)
    {
        return test::contentOf(user.find<QAbstractItemView>(name));
    }

    static board::SharedMeasurement measurementIn(test::User& user)
    {
        user.settle();
        return user.window().workspace().boardLog().measurement();
    }

    static void savePictureIfAsked(QWidget& widget, const QString& name)
    {
        if (const QString folder = qEnvironmentVariable("WEIR_SAVE"); !folder.isEmpty()) {
            widget.grab().save(QDir(folder).filePath(name + ".png"));
        }
    }

private Q_SLOTS:
    void cleanup()
    {
        QSettings().clear();
        ui::Theme::instance().setMode(ui::ThemeMode::System);
    }

    void aPlantedFaultIsDiagnosedAndItsRemedyPasses()
    {
        test::User user(modelOf("nets/cascade_conv_chain"));
        user.click("Size");
        const test::StandInBoard device = {user.result().settings.target, Behaviour::WrappedNhwc};
        WEIR_VERIFY_SHOWS(findings(user), "has not yet run on hardware");
        WEIR_VERIFY_SHOWS(sheet(user, "boardProfile"), "Unconfirmed");
        savePictureIfAsked(user.window(), "before");
        const QString log = runOnBoard(user, device);
        WEIR_VERIFY_SHOWS(findings(user), "1. The test is written\n" + user.path("test"));

        user.click("overviewPageButton");
        drop(user, log);
        QCOMPARE(user.window().currentPage().name, "board-test");
        QCOMPARE(user.textOf("verdict"), "Fails on the board");
        QCOMPARE(user.textOf("verdictDetail"), "The board refutes wrapped-nhwc");
        WEIR_VERIFY_SHOWS(findings(user), "The probe of wrapped-nhwc gave another result");
        WEIR_VERIFY_SHOWS(findings(user), "the first part to go wrong is cascade C1");
        QVERIFY(!findings(user).contains("--"));
        WEIR_VERIFY_SHOWS(sheet(user, "boardProfile"), "wrapped-nhwc\trelied on\tDoes not hold");
        savePictureIfAsked(user.window(), "failed");
        user.click("showWrongPart");
        user.settle();
        QVERIFY(user.window().workspace().selection().selected().subject() == ui::Subject(ui::CascadeId{0}));
        savePictureIfAsked(user.window(), "failed-timeline");
        user.click("deployPageButton");
        WEIR_VERIFY_SHOWS(sheet(user, "checks"), "Board test\tFailed");
        WEIR_VERIFY_SHOWS(user.textOf("boardSummary"), "Failed.");
        savePictureIfAsked(user.window(), "failed-deploy");

        user.click("remedy");
        user.click("applyRemedy");
        QVERIFY(user.result().settings.avoided == Behaviours{Behaviour::WrappedNhwc} && !measurementIn(user));
        WEIR_VERIFY_SHOWS(findings(user), "This export is untested");
        savePictureIfAsked(user.window(), "applied");
        QCOMPARE(user.textOf("stopAvoiding"), "Stop avoiding wrapped-nhwc");
        user.click("stopAvoiding");
        QCOMPARE(user.textOf("verdict"), "Fails on the board");
        user.press(QKeySequence::Undo);
        drop(user, log);
        WEIR_VERIFY_SHOWS(user.document().error(), "another export");

        user.willName(runOnBoard(user, device, "second run"));
        user.click("openStep");
        QCOMPARE(measurementIn(user)->verdict, board::Verdict::Passed);
        QCOMPARE(user.document().error(), "");
        savePictureIfAsked(user.window(), "passed");

        user.willName(user.path("mine.ini"));
        user.click("saveBoard");
        const Compilation& onMine = user.result();
        QVERIFY(onMine.settings.target.profile.refuted == Behaviours{Behaviour::WrappedNhwc});
        QVERIFY(onMine.settings.avoided.empty() && onMine.findings.unconfirmed.empty());
        QCOMPARE(measurementIn(user)->verdict, board::Verdict::Passed);
        QVERIFY(!sheet(user, "boardProfile").contains("Save it"));
    }

    void slowFlashIsMeasuredFittedAndTunedFor()
    {
        test::User user(modelOf("nets/weight_heavy"));
        user.choose("board", "Himax");
        const Target real = test::withFlashSpeed(user.result().settings.target, 0.5);
        const double estimate = user.result().needs.seconds();
        user.window().tuner().edit([&](Settings& settings) { settings.budgets.seconds = 1.1 * estimate; });
        QCOMPARE(user.textOf("verdict"), "Fits");
        drop(user, runOnBoard(user, {real}, "minicom.cap"));
        const QString measured = ui::qString(formatSeconds(measurementIn(user)->total.value().measured));
        QCOMPARE(user.textOf("verdict"), "Too slow");
        QCOMPARE(user.find("timeFigure").accessibleDescription(), "measured " + measured + " on the board");
        WEIR_VERIFY_SHOWS(findings(user), "Off-chip flash bandwidth is 0.5");
        WEIR_VERIFY_SHOWS(sheet(user, "measuredTimes"), "NPU region 1|" + measured);
        WEIR_VERIFY_SHOWS(sheet(user, "boardProfile"), "Error of the estimates");
        savePictureIfAsked(user.window(), "slow");

        auto& layers = dynamic_cast<QTableView&>(user.showTab("layers"));
        QVERIFY(!layers.isColumnHidden(ui::LayerModel::Measured));
        const ui::LayerId timed = measurementIn(user)->parts.back().layers.at(0);
        QCOMPARE(layers.model()->index(indexOf(timed), ui::LayerModel::Measured).data().toString(),
                 ui::qString(formatSeconds(measurementIn(user)->layers[timed].own.value().measured)));
        const ui::TimelinePlot& plot = user.window().viewAs<ui::TimelineView>("timeline").plot();
        const ui::MeasuredLane& lane = plot.tracks()->measured.value();
        QCOMPARE(lane.marks().size(), measurementIn(user)->parts.size());
        WEIR_VERIFY_SHOWS(lane.toolTipAt(lane.marks().back().box.center()), "measured on the board, est.");
        savePictureIfAsked(user.window(), "slow-schedule");

        QSettings().setValue("export/html", true);
        user.exportFiles();
        const Blob page = test::bytesAt(ui::pathFrom(user.path("exported/model_report.html")));
        QVERIFY(QString::fromStdString({page.begin(), page.end()}).contains(measured + " measured on the board"));

        user.click("board-testPageButton");
        user.settle();
        user.willName(user.path("slow.ini"));
        user.click("saveFitted");
        const Target fitted = user.result().settings.target;
        QCOMPARE(fitted.board.value().name.c_str(), "slow");
        QCOMPARE_LT(std::abs(bandwidthOf(fitted, fitted.ports[1]) / bandwidthOf(real, real.ports[1]) - 1), 0.1);
        savePictureIfAsked(user.window(), "slow-saved");
        drop(user, runOnBoard(user, {real}));
        QCOMPARE_LT(std::abs(measurementIn(user)->total.value().measured / user.result().needs.seconds() - 1), 0.02);
        QVERIFY(measurementIn(user)->diagnoses.empty());
        ui::Theme::instance().setMode(ui::ThemeMode::Dark);
        user.settle();
        savePictureIfAsked(user.window(), "slow-again");

        user.click("closeBoardLog");
        user.showTab("layers");
        QVERIFY(layers.isColumnHidden(ui::LayerModel::Measured) && !plot.tracks()->measured);
        QVERIFY(!user.find("timeFigure").accessibleDescription().contains("measured"));
    }

    void theWrongAcceleratorIsMendedWithOneClick()
    {
        test::User user(modelOf("tosa/linear"));
        user.choose("board", "Himax");
        const test::StandInBoard device = {defaultTarget(Accelerator::U85x256)};
        drop(user, runOnBoard(user, device));
        WEIR_VERIFY_SHOWS(findings(user), "The board has a U85-256, and the export is for a U55-64");
        QVERIFY(!user.find("saveBoard").isEnabled());
        savePictureIfAsked(user.window(), "accelerator");
        user.click("applyRemedy");
        QCOMPARE(user.result().program.accelerator, Accelerator::U85x256);
        drop(user, runOnBoard(user, device));
        QCOMPARE(measurementIn(user)->verdict, board::Verdict::Passed);
    }

    void aLayerOfACascadeGetsNoShareAndTheCpuIsLeftOut()
    {
        test::User user(modelOf("nets/cascade_conv_chain"));
        user.click("Size");
        user.window().tuner().edit([](Settings& settings) { settings.pins = {{PinKind::KeepOnCpu, OperatorId{3}}}; });
        drop(user, runOnBoard(user, {user.result().settings.target}));
        QVERIFY(user.find("timeFigure").accessibleDescription().startsWith("NPU measured"));
        const QAbstractItemModel& layers = *user.showTab("layers").model();
        const analyse::Analysis& analysis = user.result().analysis;
        QVERIFY(!analysis.cascades.empty());
        for (const ui::LayerId id : analysis.layers.ids()) {
            const QString cell = layers.index(indexOf(id), ui::LayerModel::Measured).data().toString();
            QCOMPARE(cell.startsWith("in C"), exists(analysis.layers[id].cascade));
            QVERIFY(cell.isEmpty() || analysis.layers[id].placement != analyse::Placement::Cpu);
        }
        savePictureIfAsked(user.window(), "cpu-schedule");
    }

    void aBadLogOrFolderSaysWhyAndLosesNothing()
    {
        test::User user(modelOf("ops/conv_then_tanh"));
        const QString log = runOnBoard(user, {user.result().settings.target});
        drop(user, log);
        QVERIFY(writeFile(ui::pathFrom(user.path("noise.log")), std::string_view("<b>boot</b>")));
        drop(user, user.path("noise.log"));
        WEIR_VERIFY_SHOWS(user.document().error(), "noise.log: it holds no board test's log");
        QCOMPARE(measurementIn(user)->verdict, board::Verdict::Passed);

        user.click("writeBoardTest");
        user.type("folder", log + "/below", false);
        user.click("write");
        WEIR_VERIFY_SHOWS(user.textOf("problem"), "No test was written");
        savePictureIfAsked(user.find("boardTestDialog"), "dialog");
        user.find<QDialog>("boardTestDialog").reject();

        QCOMPARE(QProcess::execute(WEIR_PROGRAM,
                                   {ui::pathText(user.document().path()), "--accelerator-config", "ethos-u55-128",
                                    "--measured", log, "--screenshot", user.path("window.svg")}),
                 0);
        const Blob picture = test::bytesAt(ui::pathFrom(user.path("window.svg")));
        QVERIFY(QString::fromStdString({picture.begin(), picture.end()}).contains("NPU region 1"));

        user.window().openFile(ui::pathText(modelOf("tosa/linear")));
        user.settle();
        QVERIFY(!user.window().workspace().boardLog().latest());
        ui::MainWindow empty;
        empty.openFile(log);
        WEIR_VERIFY_SHOWS(empty.workspace().document().error(), "First open the model");
    }
};

WEIR_TEST(TestBoardLoop)
#include "test_board_loop.moc"
