#include "base/files.h"
#include "report/exports.h"
#include "support/cases.h"
#include "support/runner.h"
#include "ui/state/project_state.h"
#include "ui/theme/text.h"
#include "user.h"

#include <QComboBox>
#include <QLineEdit>
#include <QSettings>
#include <QTest>

using namespace weir;

class TestBoards : public QObject {
    Q_OBJECT

    static std::filesystem::path model()
    {
        return absolute(test::caseNamed("nets/cascade_conv_chain").folder / "model.tflite");
    }

    static std::string boardOfNextRun()
    {
        ui::MainWindow next;
        next.restorePreferences();
        return next.workspace().document().tuning().target.board;
    }

private Q_SLOTS:
    void cleanup() { QSettings().clear(); }

    void choosingABoardIsOneStep()
    {
        test::User user(model());
        user.click("targetButton");
        user.choose("cpuCore", "Cortex-M33");
        QTest::keyClick(&user.find("targetPanel"), Qt::Key_Escape);
        const ui::Tuning before = user.document().tuning();

        user.choose("board", "Renesas RA8P1");
        QCOMPARE(user.result().settings.effectiveCpu(), (CpuSpec{CpuCore::CortexM85, 1e9}));
        QCOMPARE(user.textOf("targetButton").trimmed(), "U55-256 · 500 MHz · SRAM only");
        user.press(QKeySequence::Undo);
        QVERIFY(user.document().tuning() == before);
        QCOMPARE(user.find<QComboBox>("board").currentText(), "None");
    }

    void aTriedSpeedIsSavedReproducedAndUndone()
    {
        test::User user(model());
        user.choose("board", "Himax WE2");
        const double usual = user.result().analysis.totals.seconds;
        user.click("targetButton");
        QCOMPARE(user.find<QLineEdit>("flashBandwidth").placeholderText(), "50");
        QVERIFY(!user.find("dramBandwidth").isVisible());
        user.type("npuClock", "fast");
        QVERIFY2(user.textOf("targetHint").startsWith("'fast' is not a clock"), qPrintable(user.textOf("targetHint")));
        user.type("npuClock", "0.2 GHz");
        // A click elsewhere closes the panel, and takes what was typed.
        user.type("flashBandwidth", "5", false);
        user.find("targetPanel").close();
        QCOMPARE(user.document().tuning().target.overrides, (SystemOverrides{.clockHz = 200e6, .flashBandwidth = 5e6}));
        QCOMPARE_GT(user.result().analysis.totals.seconds, 2 * usual);
        QVERIFY(user.textOf("targetButton").endsWith("200 MHz · Shared SRAM (edited)"));

        QVERIFY(user.window().project().saveAs(user.path("p.weir")));
        const std::string line =
            report::commandLine(model().string(), user.document().tuning().target, user.settings());
        test::runInShell(ui::qString(line + " -o line.tflite && weirc p.weir -o project.tflite"), user.path("."));
        QVERIFY(test::bytesAt(user.path("line.tflite").toStdString()) == *user.result().file);
        QVERIFY(test::bytesAt(user.path("project.tflite").toStdString()) == *user.result().file);

        user.press(QKeySequence::Undo);
        user.press(QKeySequence::Undo);
        QCOMPARE(user.result().analysis.totals.seconds, usual);
        QCOMPARE(user.find<QLineEdit>("npuClock").text(), "");
    }

    void theLastBoardIsRemembered()
    {
        test::User user(model());
        user.window().restorePreferences();
        user.choose("board", "Alif Ensemble E7, HE");
        QCOMPARE(boardOfNextRun(), "alif-e7-he");
        user.choose("board", "None");
        QCOMPARE(boardOfNextRun(), "");

        QVERIFY(writeFile(user.path("b.ini").toStdString(), "[Board.mine]\ntitle=<b>Mine\naccelerator_config=u55-32"));
        user.press(QKeySequence("Ctrl+T"));
        user.willName(user.path("b.ini"));
        user.click("load");
        QCOMPARE(user.find<QComboBox>("board").currentText(), "<b>Mine");
        QCOMPARE(boardOfNextRun(), "mine");
        QVERIFY(QFile::remove(user.path("b.ini")));
        QCOMPARE(boardOfNextRun(), "");
    }

    void aCompiledFileTakesOnlyBoardsWithItsAccelerator()
    {
        test::User user(model());
        QVERIFY(writeFile(user.path("c.tflite").toStdString(), *user.result().file));
        user.choose("board", "Himax WE2");
        user.window().openFile(user.path("c.tflite"));
        QVERIFY(!user.result().settings.target.board);
        QVERIFY(user.document().warnings().join(' ').contains("board 'himax-we2' has an ethos-u55-64"));
        auto& box = user.find<QComboBox>("board");
        QCOMPARE(box.currentText(), "None");
        QVERIFY(!box.model()->index(box.findText("Himax", Qt::MatchStartsWith), 0).flags().testFlag(Qt::ItemIsEnabled));

        user.choose("board", "Alif Ensemble E1");
        QCOMPARE(user.result().settings.target.clockHz, 160e6);
        QVERIFY(user.document().warnings().isEmpty());
    }
};

WEIR_TEST(TestBoards)
#include "test_boards.moc"
