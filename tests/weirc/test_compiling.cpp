#include "support/runner.h"
#include "workbench.h"

#include <QJsonArray>
#include <QTest>

using namespace weir::test;

class TestCompiling : public QObject {
    Q_OBJECT

private slots:
    void writesTheFilesThatScriptsExpect()
    {
        const Workbench bench;
        const Outcome outcome = bench.weirc("--accel=ethos-u55-128 m.tflite --config Arm/vela.ini --system-config "
                                            "Ethos_U55_Deep_Embedded --memory-mode Sram_Only");
        QCOMPARE(outcome.status, 0);
        QCOMPARE(outcome.err, "");
        WEIR_VERIFY_HAS(outcome.out, "U55-128, Ethos_U55_Deep_Embedded, Sram_Only");
        QCOMPARE(bench.files(),
                 (QStringList{"m.tflite", "output/m_summary_Ethos_U55_Deep_Embedded.csv", "output/m_vela.tflite"}));
        QCOMPARE(bench.weirc("verify output/m_vela.tflite --model m.tflite --json").json()["verdict"], "exact");
    }

    void writesEveryExport()
    {
        const Workbench bench;
        QCOMPARE(bench
                     .weirc("compile m.tflite -q --verify -o 'a b/файл.tflite' --export c,json --export "
                            "csv,trace,command --c-name net")
                     .out,
                 "");
        QCOMPARE(bench.files(),
                 (QStringList{"a b/m_command.sh", "a b/m_layers.csv", "a b/m_report.json", "a b/m_trace.json",
                              "a b/net_model.c", "a b/net_model.h", "a b/файл.tflite", "m.tflite"}));
    }

    void aMissingKernelIsAWarning()
    {
        const Workbench bench("faults/no_kernel_topk");
        for (const char* line : {"m.tflite", "m.tflite --quiet", "m.tflite --json"}) {
            const Outcome outcome = bench.weirc(line);
            QCOMPARE(outcome.status, 0);
            WEIR_VERIFY_HAS(outcome.err, "warning: TFLite Micro has no kernel for TOPK_V2");
            WEIR_VERIFY_HAS(outcome.err, "register a kernel of your own");
        }
        const Outcome inspected = bench.weirc("inspect output/m_vela.tflite");
        QCOMPARE(inspected.status, 0);
        WEIR_VERIFY_HAS(inspected.out, "warning: TFLite Micro has no kernel for TOPK_V2");
    }

    void anAllowanceTakesThePlaceOfTheComputedFigure()
    {
        const Workbench bench;
        QCOMPARE(bench.weirc("m.tflite --export c --runtime-allowance 2K").err, "");
        WEIR_VERIFY_HAS(bench.read("output/m_model.h"), "#define M_RUNTIME_BYTES 2048\n");
        WEIR_VERIFY_HAS(bench.weirc("m.tflite --export c --runtime-allowance 0").err, "TFLite Micro needs 480");
        WEIR_VERIFY_HAS(bench.read("output/m_model.h"), "#define M_RUNTIME_BYTES 0\n");
    }

    void flagsReachTheCompiler()
    {
        const Workbench bench;
        const auto total = [&](const QString& flags, const char* key) {
            return bench.weirc("m.tflite --json " + flags).json()["totals"][key].toInteger(-1);
        };
        const qint64 least = total("--optimise Size", "sram_bytes");
        QCOMPARE_GT(total("", "sram_bytes"), least);
        QCOMPARE_LE(total("--optimise Balanced", "sram_bytes"), total("", "sram_bytes"));
        QCOMPARE_GT(total("--optimise Size --disable cascades", "sram_bytes"), least);
        QCOMPARE(total("", "cpu_operators"), 0);
        QCOMPARE_GT(total("--ignore-ops MEAN,DEPTHWISE_CONV_2D", "cpu_operators"), 1);
        QCOMPARE(total("--pin keep-on-cpu:1", "cpu_operators"), 1);
        QVERIFY(!bench.weirc("m.tflite --json --optimise Size").json()["unconfirmed"].toArray().empty());
        QCOMPARE(bench.weirc("m.tflite --json --optimise Size --conservative").json()["unconfirmed"], QJsonArray());
    }

    void askingForAReportChangesNoByte()
    {
        const Workbench bench;
        for (const QString flags : {"--optimise Size", "--arena-cache-size 50K", "--optimise Balanced"}) {
            QCOMPARE(bench.weirc("m.tflite -o plain.tflite " + flags).status, 0);
            QCOMPARE(bench.weirc("m.tflite -o reported.tflite --json " + flags).status, 0);
            QVERIFY(bench.read("plain.tflite") == bench.read("reported.tflite"));
        }
    }

    void theLimitIsHard()
    {
        const Workbench bench;
        const qint64 least =
            bench.weirc("inspect m.tflite --optimise Size --json").json()["totals"]["sram_bytes"].toInteger();
        const QString tooTight = QString("m.tflite --arena-cache-size %1").arg(least - 1);
        const Outcome refused = bench.weirc(tooTight);
        QCOMPARE(refused.status, 3);
        WEIR_VERIFY_HAS(refused.err, QString("Raise --arena-cache-size to %1").arg(least));
        QCOMPARE(bench.weirc(tooTight + " --json").json()["fits"], false);
        QCOMPARE(bench.files(), QStringList{"m.tflite"});

        const Outcome allowed = bench.weirc(tooTight + " --allow-overflow -o over.tflite");
        QCOMPARE(allowed.status, 0);
        WEIR_VERIFY_HAS(allowed.err, "warning: m.tflite: The model does not fit");
        WEIR_VERIFY_HAS(allowed.out, "iB: does not fit\n");
        WEIR_VERIFY_HAS(bench.weirc(QString("m.tflite --arena-cache-size %1 -o just.tflite").arg(least)).out,
                        "iB: fits\n");
        QVERIFY(bench.read("over.tflite") == bench.read("just.tflite"));
    }

    void projectsAndCommandLinesGiveTheSameBytes()
    {
        const Workbench bench;
        bench.write("my board.ini",
                    "[System_Config.Slow]\ninherit=System_Config.Ethos_U55_Deep_Embedded\nSram_read_latency=99");
        QCOMPARE(bench
                     .weirc("m.tflite --config 'my board.ini' --accelerator-config u55-64 --optimise Balanced "
                            "--arena-cache-size 200K "
                            "--cop-format COP2 --cpu-tensor-alignment 1K "
                            "--pin end-cascade:1 --disable prefetch --conservative --save-project tuned/p.weir -o "
                            "first.tflite --export command")
                     .status,
                 0);
        QCOMPARE(bench.shell("cd tuned && weirc p.weir --threads 1").err, "");
        QVERIFY(bench.read("tuned/output/m_vela.tflite") == bench.read("first.tflite"));
        QCOMPARE(bench.shell("sh m_command.sh").status, 0);
        QVERIFY(bench.read("output/m_vela.tflite") == bench.read("first.tflite"));
        QCOMPARE(bench.weirc("tuned/p.weir --accelerator-config u55-32 --json").json()["target"]["accelerator"],
                 "ethos-u55-32");
    }

    void aChangedOrMissingModelIsExplained()
    {
        const Workbench bench;
        QCOMPARE(bench.weirc("m.tflite --pin end-cascade:3 --save-project p.weir").status, 0);
        bench.write("m.tflite", caseFile("nets/reshape_bypass"));
        const Outcome changed = bench.weirc("p.weir --save-project q.weir");
        QCOMPARE(changed.status, 0);
        WEIR_VERIFY_HAS(changed.err, "has changed since the project was saved");
        WEIR_VERIFY_HAS(changed.err, "is not applied");
        WEIR_VERIFY_HAS(bench.read("q.weir"), "end-cascade");

        const Outcome missing = bench.shell("rm m.tflite && weirc p.weir");
        QCOMPARE(missing.status, 1);
        WEIR_VERIFY_HAS(missing.err, "it is the \"model\" of p.weir");
    }

    void aFloatModelIsWrittenThroughWithAWarning()
    {
        const Workbench bench("nets/all_float");
        const Outcome outcome = bench.weirc("m.tflite -q");
        QCOMPARE(outcome.status, 0);
        WEIR_VERIFY_HAS(outcome.err, "quantis");
        QVERIFY(bench.read("output/m_vela.tflite") == bench.read("m.tflite"));
    }
};

WEIR_TEST(TestCompiling)
#include "test_compiling.moc"
