#include "support/case_rows.h"
#include "weirc/workbench.h"

using namespace weir::test;

class TestVerbs : public QObject {
    Q_OBJECT

    Workbench m_bench;

private Q_SLOTS:
    void initTestCase()
    {
        m_bench.write("m.tosa", byteArrayOf(bytesAt(caseNamed("tosa/et_mlp").modelFile())));
        const Outcome outcome =
            m_bench.weirc("m.tosa --accelerator-config ethos-u55-128 -o c.tflite --save-project p.weir");
        QCOMPARE(outcome.status, 0);
        WEIR_VERIFY_HAS(outcome.out, "Scratch");
        QVERIFY(!outcome.out.contains("TFLite Micro"));
    }

    void eachTakesAGraph()
    {
        for (const char* line :
             {"inspect p.weir --show layers", "inspect m.tosa --json", "sweep p.weir", "compare p.weir c.tflite",
              "verify p.weir", "advise p.weir --arena-cache-size 1K", "m.tosa --output-format raw"}) {
            const Outcome outcome = m_bench.weirc(line);
            QVERIFY2(outcome.status == 0, qPrintable(line + outcome.err));
        }
        QVERIFY(m_bench.files().contains("output/m_vela.npz"));
    }

    void runGivesTheStoredOutputs()
    {
        const DataSet data = caseNamed("tosa/et_mlp").dataSets().at(0);
        m_bench.write("in.bin", byteArrayOf(data.inputs.at(0)));
        for (const QString file : {"m.tosa", "c.tflite"}) {
            QCOMPARE(
                m_bench.weirc(QString("run %1 -i in.bin --output-dir %1.out --output-format bin").arg(file)).status, 0);
            QCOMPARE(m_bench.read(m_bench.files().filter(file + ".out/").value(0)), byteArrayOf(data.outputs.at(0)));
        }
    }

    void thereIsNoCpu()
    {
        const Outcome outcome = m_bench.weirc("p.weir --ignore-ops ADD");
        QCOMPARE(outcome.status, 1);
        WEIR_VERIFY_HAS(outcome.err, "wholly on the NPU");
    }
};

WEIR_TEST(TestVerbs)
#include "test_verbs.moc"
