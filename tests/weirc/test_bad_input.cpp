#include "support/runner.h"
#include "workbench.h"

#include <QTest>

using namespace weir::test;

class TestBadInput : public QObject {
    Q_OBJECT

    Workbench m_bench;

private slots:
    void initTestCase()
    {
        m_bench.write("empty.tflite", "");
        m_bench.write("cut.tflite", m_bench.read("m.tflite").left(900));
        m_bench.write("foreign.tflite", "Not a model at all, only some words.");
        m_bench.write("bad.ini", "[System_Config.A]\ncore_clock=fast");
        m_bench.write("new.weir", R"({"format": "weir-project", "version": 9})");
        m_bench.write("short.bin", "abc");
        m_bench.write("mixed.tflite", caseFile("nets/float_interface"));
        QCOMPARE(m_bench
                     .shell("weirc m.tflite -o c.tflite --save-project p.weir && mkdir linked && ln -s ../m.tflite "
                            "linked/m_vela.tflite")
                     .status,
                 0);
    }

    void getsOneMessageAndWritesNothing_data()
    {
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("message");
        const auto row = [](const char* line, int status, const char* message) {
            QTest::newRow(line) << status << message;
        };
        row("--json", 2, "name a model or a project");
        row("absent.tflite", 1, "absent.tflite: cannot read it: No such file");
        row("linked", 1, "linked: cannot read it: Is a directory");
        row("empty.tflite", 1, "empty.tflite: the file is empty");
        row("cut.tflite", 1, "cut.tflite: ");
        row("foreign.tflite", 1, "foreign.tflite: ");
        row("c.tflite", 1, "already compiled");
        row("new.weir", 1, "use a newer Weir");
        row("m.tflite extra.tflite", 2, "one argument too many: 'extra.tflite'");
        row("inspct m.tflite", 2, "did you mean inspect?");
        row("m.tflite --optimize Size", 2, "did you mean --optimise?");
        row("m.tflite -z", 2, "unknown option '-z'");
        row("m.tflite --output x", 2, "could mean --output-dir, --output-file or --output-format");
        row("m.tflite --output-dir --json", 2, "--output-dir needs a value");
        row("m.tflite --output-dir ''", 2, "--output-dir: the value is empty");
        row("m.tflite --conservative=no", 2, "takes no value");
        row("m.tflite --accelerator-config ethos-u85-64", 2, "there is no accelerator 'ethos-u85-64'");
        row("m.tflite --arena-cache-size -5", 2, "'-5' is not a size");
        row("m.tflite --ignore-ops SOFTMAX,MAEN", 2, "--ignore-ops: there is no operator 'MAEN'");
        row("m.tflite --cpu-tensor-alignment 48", 2, "48 is not a power of two");
        row("m.tflite --separate-io-regions", 2, "--separate-io-regions needs --cop-format COP2");
        row("m.tflite --pin end-cascade:999", 1, "has no operator #999");
        row("m.tflite --config absent.ini", 1, "absent.ini: cannot read it");
        row("m.tflite --config bad.ini", 1, "bad.ini:2: core_clock: 'fast' is not a number");
        row("m.tflite --memory-mode Shared_Ram", 1, "did you mean Shared_Sram?");
        row("m.tflite --memory-mode Dedicated_Sram", 1, "the arena in OffChipFlash");
        row("mixed.tflite --output-format raw", 1, "wholly on the NPU");
        row("m.tflite -o m.tflite --export json", 1, "never overwrites");
        row("m.tflite -o new/../m.tflite", 1, "never overwrites");
        row("m.tflite --output-dir linked", 1, "never overwrites");
        row("p.weir --save-project p.weir", 1, "never overwrites");
        row("m.tflite --output-dir short.bin", 1, "cannot make its folder");
        row("inspect m.tflite >/dev/full", 1, "cannot write to standard output");
        row("inspect", 2, "FILE is required");
        row("inspect c.tflite --accelerator-config ethos-u55-32", 1, "compiled for ethos-u55-256");
        row("run m.tflite --input short.bin", 1, "short.bin");
        row("verify c.tflite --model mixed.tflite", 1, "c.tflite: ");
        row("verify m.tflite --model m.tflite", 1, "not the compiled file");
        row("verify m.tflite --model c.tflite", 1, "already compiled");
        row("sweep m.tflite --time-budget 15", 2, "is not a time");
        row("compare m.tflite absent.tflite", 1, "absent.tflite: cannot read it");
    }

    void getsOneMessageAndWritesNothing()
    {
        QFETCH(int, status);
        QFETCH(QString, message);
        const QStringList before = m_bench.files();
        const Outcome outcome = m_bench.weirc(QTest::currentDataTag());
        WEIR_VERIFY_HAS(outcome.err, message);
        QVERIFY2(outcome.err.startsWith("weirc: error: ") && outcome.err.count('\n') == 1, qPrintable(outcome.err));
        QCOMPARE(outcome.status, status);
        QCOMPARE(outcome.out, "");
        QCOMPARE(m_bench.files(), before);
        QVERIFY(m_bench.read("m.tflite") == caseFile("nets/cascade_separable"));
    }

    void aFailedWriteKeepsTheOldFile()
    {
        const Workbench bench;
        bench.write("out.tflite", "old");
        const Outcome outcome = bench.shell("ulimit -f 1; weirc m.tflite -o out.tflite");
        QCOMPARE(outcome.status, 1);
        WEIR_VERIFY_HAS(outcome.err, "out.tflite: cannot write it");
        QCOMPARE(bench.read("out.tflite"), "old");
        QCOMPARE(bench.files(), (QStringList{"m.tflite", "out.tflite"}));
    }
};

WEIR_TEST(TestBadInput)
#include "test_bad_input.moc"
