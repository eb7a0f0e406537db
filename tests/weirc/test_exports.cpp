#include "support/runner.h"
#include "workbench.h"

#include <QTest>

using namespace weir::test;

class TestExports : public QObject {
    Q_OBJECT

private slots:
    void aCompiledFileGivesTheSourcesOfItsCompile()
    {
        const Workbench bench("nets/float_interface");
        QCOMPARE(bench.weirc("m.tflite --board himax-we2 -o own/c.tflite --export c --c-name c").status, 0);
        QCOMPARE(bench.weirc("inspect own/c.tflite --board himax-we2 --export c --output-dir again").out,
                 "Wrote again/c_model.h\nWrote again/c_model.c\n");
        QCOMPARE(bench.read("again/c_model.c"), bench.read("own/c_model.c"));
        const auto macrosOf = [&](const char* file) { return bench.shell(QString("grep '^#' ") + file).out; };
        WEIR_VERIFY_HAS(macrosOf("again/c_model.h"), "C_OPERATOR_COUNT 3");
        QCOMPARE(macrosOf("again/c_model.h"), macrosOf("own/c_model.h"));

        const Outcome plain = bench.weirc("own/c.tflite --export c");
        QCOMPARE(plain.out, "Wrote output/c_model.h\nWrote output/c_model.c\n");
        WEIR_VERIFY_HAS(plain.err, "does not record its memories");
        for (const char* line : {"own/c.tflite", "own/c.tflite --export c -o d.tflite"}) {
            QCOMPARE(bench.weirc(line).status, 1);
            WEIR_VERIFY_HAS(bench.weirc(line).err, "already compiled");
        }
    }

    void aModelThatDoesNotFitGetsAReportButNoSources()
    {
        const Workbench bench;
        QCOMPARE(bench.weirc("inspect m.tflite --sram-budget 1K --export c,html").status, 3);
        QCOMPARE(bench.files(), QStringList{"m.tflite"});
        QCOMPARE(bench.weirc("inspect m.tflite --sram-budget 1K --export html --name 'my net'").status, 0);
        QCOMPARE(bench.files(), (QStringList{"m.tflite", "output/my net_report.html"}));
        WEIR_VERIFY_HAS(bench.read("output/my net_report.html"), "Does not fit");
    }

    void aComparisonIsWrittenAsAReport()
    {
        const Workbench bench;
        QCOMPARE(bench.weirc("m.tflite --optimise Size -o c.tflite --export html").status, 0);
        QVERIFY(!bench.read("m_report.html").contains("id=\"comparison\""));
        WEIR_VERIFY_HAS(bench.weirc("compare c.tflite m.tflite --export html").out, "Wrote output/m_report.html");
        WEIR_VERIFY_HAS(bench.read("output/m_report.html"), "Baseline: c.tflite");
    }

    void misuseIsRefused()
    {
        const Workbench bench;
        for (const char* line : {"inspect m.tflite --output-dir x", "compare m.tflite --export c",
                                 "m.tflite --name a/b", "inspect m.tflite --dump graph --export c"}) {
            QCOMPARE(bench.weirc(line).status, 2);
        }
        QCOMPARE(bench.files(), QStringList{"m.tflite"});
    }

    void deployIsAPartToShow()
    {
        const Workbench bench;
        WEIR_VERIFY_HAS(bench.weirc("inspect m.tflite --board himax-we2 --show deploy").out,
                        "Fits the SRAM and flash budgets");
    }
};

WEIR_TEST(TestExports)
#include "test_exports.moc"
