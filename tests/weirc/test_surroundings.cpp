#include "support/runner.h"
#include "workbench.h"

#include <QTest>

#include <csignal>

using namespace weir::test;

class TestSurroundings : public QObject {
    Q_OBJECT

    /// Replaces out.tflite, and meets the signal or else a full disk. The last line printed is the shell's status.
    static Outcome interruptedExport(const Workbench& bench, int signal = 0)
    {
        bench.write("out.tflite", "old");
        return bench.shell(QString("%1 '%2' m.tflite -q -o out.tflite; echo $?")
                               .arg(signal == 0 ? "" : QString("WEIR_TEST_SIGNAL=%1").arg(signal), UNLUCKY_WEIRC_PATH));
    }

    /// Exports four files, of which three are there already, under these settings of the faulty disk.
    static Outcome interruptedSet(const Workbench& bench, const QString& mishap)
    {
        for (const char* name : {"m_model.h", "m_layers.csv", "out.tflite"}) {
            bench.write(name, "old");
        }
        return bench.shell(
            QString("%1 '%2' m.tflite -q --export c,csv -o out.tflite; echo $?").arg(mishap, UNLUCKY_WEIRC_PATH));
    }

    static qsizetype oldFilesOf(const Workbench& bench)
    {
        return QList{bench.read("m_model.h"), bench.read("m_layers.csv"), bench.read("out.tflite")}.count("old");
    }

private slots:
    void aFailureAnywhereKeepsTheOldSet()
    {
        for (int file = 0; file < 4; ++file) {
            for (const QString& mishap : {QString("WEIR_TEST_GOOD_WRITES=%1").arg(file),
                                          QString("WEIR_TEST_GOOD_WRITES=4 WEIR_TEST_BAD_RENAME=%1").arg(file + 1)}) {
                const Workbench bench;
                const Outcome outcome = interruptedSet(bench, mishap);
                QCOMPARE(outcome.out, "1\n");
                WEIR_VERIFY_HAS(outcome.err, "No file was changed.");
                QCOMPARE(oldFilesOf(bench), 3);
                QCOMPARE(bench.files(), (QStringList{"m.tflite", "m_layers.csv", "m_model.h", "out.tflite"}));
            }
        }
    }

    void aSignalLeavesOneSetOrTheOther()
    {
        std::signal(SIGTERM, SIG_DFL);
        for (const int signal : {SIGTERM, SIGKILL}) {
            const Workbench bench;
            const QString mishap = QString("WEIR_TEST_GOOD_WRITES=3 WEIR_TEST_SIGNAL=%1").arg(signal);
            QCOMPARE(interruptedSet(bench, mishap).out.toInt(), 128 + signal);
            QCOMPARE(oldFilesOf(bench), signal == SIGKILL ? 3 : 0);
            QCOMPARE(bench.files().contains("m_model.c"), signal != SIGKILL);
        }
    }

    void aFullDiskKeepsTheOldFile()
    {
        const Workbench bench;
        const Outcome outcome = interruptedExport(bench);
        QCOMPARE(outcome.out, "1\n");
        WEIR_VERIFY_HAS(outcome.err, "out.tflite: cannot write it: No space left");
        QCOMPARE(bench.read("out.tflite"), "old");
        QCOMPARE(bench.files(), (QStringList{"m.tflite", "out.tflite"}));
    }

    void aPoliteSignalWaitsForTheNewFile()
    {
        for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
            const Workbench bench;
            // A test that was started in the background inherits some of these as ignored.
            std::signal(signal, SIG_DFL);
            QCOMPARE(interruptedExport(bench, signal).out.toInt(), 128 + signal);
            QCOMPARE(bench.files(), (QStringList{"m.tflite", "out.tflite"}));
            QCOMPARE(bench.shell("weirc m.tflite -o whole.tflite && cmp whole.tflite out.tflite").status, 0);
        }
    }

    void aKillKeepsTheOldFile()
    {
        const Workbench bench;
        QCOMPARE(interruptedExport(bench, SIGKILL).out.toInt(), 128 + SIGKILL);
        QCOMPARE(bench.read("out.tflite"), "old");
    }

    void aReadOnlyFolderIsLeftAlone()
    {
        const Workbench bench;
        bench.write("output/m_vela.tflite", "old");
        // Root could write there, so it gives up that right.
        const QString asUser =
            "$([ $(id -u) = 0 ] && echo setpriv --bounding-set -dac_override --inh-caps -dac_override) ";
        if (bench.shell("chmod a-w output && " + asUser + "test ! -w output").status != 0) {
            QSKIP("no folder can be made read-only here");
        }
        const Outcome outcome = bench.shell(asUser + "weirc m.tflite; echo $?; chmod u+w output");
        QCOMPARE(outcome.out, "1\n");
        WEIR_VERIFY_HAS(outcome.err, "cannot write it: Permission denied");
        QCOMPARE(bench.read("output/m_vela.tflite"), "old");
        QCOMPARE(bench.files(), (QStringList{"m.tflite", "output/m_vela.tflite"}));
    }

    void namesMayHaveSpacesAndOtherScripts()
    {
        const Workbench bench;
        bench.write("мои модели/音声 1.tflite", bench.read("m.tflite"));
        bench.write("لوحة a.ini", "[System_Config.Board]\ninherit=System_Config.Ethos_U55_High_End_Embedded");
        const Outcome outcome = bench.shell(
            "export LC_ALL=C; weirc 'мои модели/音声 1.tflite' --config 'لوحة a.ini' --output-dir 'é ü' --save-project "
            "'é ü/π 2.weir' && weirc 'é ü/π 2.weir' -o p.tflite && weirc m.tflite -o plain.tflite");
        QCOMPARE(outcome.err, "");
        QVERIFY(bench.read("é ü/音声 1_vela.tflite") == bench.read("plain.tflite"));
        QVERIFY(bench.read("p.tflite") == bench.read("plain.tflite"));
    }

    void aDecimalCommaChangesNothing()
    {
        const Workbench bench;
        bench.write("board.ini",
                    "[System_Config.B]\ninherit=System_Config.Ethos_U55_Deep_Embedded\nOffChipFlash_clock_scale=0.375");
        const QString german = "export LOCPATH=$PWD LC_ALL=de; ";
        if (bench.shell("localedef -i de_DE -f ISO-8859-1 ./de; " + german + "locale decimal_point").out != ",\n") {
            QSKIP("the package locales is not installed");
        }
        const QString compile =
            "weirc m.tflite --config board.ini --arena-cache-size 1.5M --export c,json,csv,trace >log "
            "&& mv log output && mv output ";
        QCOMPARE(bench.shell("export LC_ALL=C; " + compile + "plain").status, 0);
        QCOMPARE(bench.shell(german + compile + "comma && diff -r plain comma").status, 0);
    }

    void colourIsOnlyForTerminals()
    {
        const Workbench bench;
        const QString onTerminal = "TERM=xterm script -qec 'weirc absent.tflite' /dev/null </dev/null";
        WEIR_VERIFY_HAS(bench.shell("unset NO_COLOR; " + onTerminal).out, "\033[1;31merror:");
        QVERIFY(!bench.shell("NO_COLOR=1 " + onTerminal).out.contains('\033'));
        QVERIFY(!bench.shell("TERM=xterm weirc absent.tflite").err.contains('\033'));
    }
};

WEIR_TEST(TestSurroundings)
#include "test_surroundings.moc"
