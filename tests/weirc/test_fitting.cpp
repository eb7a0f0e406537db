#include "support/cases.h"
#include "support/runner.h"
#include "workbench.h"

#include <QJsonArray>
#include <QJsonObject>
#include <QTest>

using namespace weir::test;

class TestFitting : public QObject {
    Q_OBJECT

    static QString wordsOf(const QJsonValue& flags)
    {
        return " '" + flags.toVariant().toStringList().join("' '") + "'";
    }

    /// Compiles and verifies with the first advice, which must be these flags and give exactly its figures.
    static void followFirstAdvice(const char* caseName, const QString& budget, const QString& addedFlags)
    {
        const Workbench bench(caseName);
        const QString settings = " m.tflite --accelerator-config ethos-u55-128 " + budget;
        const QJsonDocument advice = bench.weirc("advise --json" + settings).json();
        QCOMPARE(advice["present"]["fits"], false);
        const QJsonValue first = advice["options"][0];
        QCOMPARE(first["added_flags"].toVariant().toStringList().join(' '), addedFlags);
        const Outcome outcome = bench.weirc("m.tflite --json --verify" + wordsOf(first["flags"]));
        QCOMPARE(outcome.status, 0);
        QCOMPARE(outcome.err, "");
        const QJsonValue totals = outcome.json()["totals"];
        for (const char* key : {"sram_bytes", "total_sram_bytes", "flash_bytes", "file_bytes", "inference_seconds"}) {
            QCOMPARE(totals[key], first[key]);
        }
        QCOMPARE(totals["cpu_operators"].toInt(-1), 0);
    }

private slots:
    void aMissedBudgetIsStatus3WithTheLeastThatWouldDo()
    {
        const Workbench bench("nets/float_interface");
        for (const QString budget : {"--sram-budget 1", "--flash-budget 1", "--time-budget 1us"}) {
            const Outcome outcome = bench.weirc("m.tflite " + budget);
            QCOMPARE(outcome.status, 3);
            const QString flag = budget.section(' ', 0, 0);
            const QString least = outcome.err.section("Raise " + flag + " to ", 1).section(',', 0, 0);
            QCOMPARE(bench.weirc(QString("inspect m.tflite --json %1 %2").arg(flag, least)).json()["fits"], true);
        }
        for (const QString nonsense :
             {"--sram-budget 0", "--flash-budget lots", "--time-budget 15", "--resize-input 9"}) {
            QCOMPARE(bench.weirc("m.tflite " + nonsense).status, 2);
        }
        QCOMPARE(bench.files(), QStringList{"m.tflite"});
    }

    void aRefusalEndsWithTheBestAdvice()
    {
        const QStringList lines =
            Workbench("nets/float_interface").weirc("m.tflite --sram-budget 6K").err.trimmed().split('\n');
        WEIR_VERIFY_HAS(lines.at(lines.size() - 3), "would make it fit");
        WEIR_VERIFY_HAS(lines.at(lines.size() - 2), "add --integer-io");
    }

    void editsTravelInAProjectAndReachVerify()
    {
        const Workbench bench("nets/float_interface");
        const QString edits = " --integer-io --cut-at '#11' --resize-input 12x16";
        const Outcome outcome = bench.weirc("m.tflite -o c.tflite --verify --save-project p.weir" + edits);
        QCOMPARE(outcome.status, 0);
        WEIR_VERIFY_HAS(outcome.out, "Input 0 is now int8 1x12x16x3, not float32 1x20x20x3");
        WEIR_VERIFY_HAS(outcome.err, "Check its accuracy again");
        WEIR_VERIFY_HAS(bench.read("p.weir"), "\"version\": 2");
        QCOMPARE(bench.weirc("p.weir -o d.tflite").status, 0);
        QVERIFY(bench.read("c.tflite") == bench.read("d.tflite"));

        bench.write("in.bin", QByteArray(12 * 16 * 3, 'a'));
        for (const QString& line : QStringList{"p.weir -i in.bin", "m.tflite" + edits, "c.tflite --model p.weir",
                                               "c.tflite -i in.bin --model m.tflite" + edits}) {
            QCOMPARE(bench.weirc("verify --json " + line).json()["verdict"], "exact");
        }
        const Outcome unedited = bench.weirc("verify c.tflite --model m.tflite");
        QCOMPARE(unedited.status, 1);
        WEIR_VERIFY_HAS(unedited.err, "If it was compiled with edits");
    }

    void anEditThatDoesNotApplyWritesNothing()
    {
        const Workbench bench;
        for (const QString edit : {"--integer-io", "--channels-last", "--cut-at nowhere"}) {
            const Outcome outcome = bench.weirc("m.tflite " + edit);
            QCOMPARE(outcome.status, 1);
            WEIR_VERIFY_HAS(outcome.err, "m.tflite: " + edit.section(' ', 0, 0));
        }
        QCOMPARE(bench.files(), QStringList{"m.tflite"});
    }

    void mobilenetFits200K()
    {
        WEIR_REQUIRE_CORPUS();
        followFirstAdvice("real/mobilenet_v2", "--sram-budget 200K", "--channels-last");
    }

    void selfieSegmenterFits400K()
    {
        WEIR_REQUIRE_CORPUS();
        followFirstAdvice("real/selfie_segmenter", "--sram-budget 400K", "--integer-io");
    }

    void movenetFits256KWithNothingOnTheCpu()
    {
        WEIR_REQUIRE_CORPUS();
        followFirstAdvice("real/movenet", "--sram-budget 256K", "--cut-at Reshape_2,Sigmoid,#282,#285");
    }
};

WEIR_TEST(TestFitting)
#include "test_fitting.moc"
