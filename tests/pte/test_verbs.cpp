#include "pte/programs.h"
#include "weirc/workbench.h"

#include <QJsonArray>
#include <QJsonObject>

using namespace weir::test;

class TestVerbs : public QObject {
    Q_OBJECT

    Workbench m_bench;
    SampleProgram m_sample;

private Q_SLOTS:
    void initTestCase()
    {
        m_bench.write("m.pte", byteArrayOf(writePte(m_sample.methods, PteLayout::Segments)));
        m_bench.write("none.pte", byteArrayOf(writePte({m_sample.methods.front()})));
        QCOMPARE(m_bench.shell("mkdir kept").status, 0);
        for (int graph = 0; graph < 4; ++graph) {
            m_bench.write(QString("kept/tag%1.tosa").arg(graph), byteArrayOf(*m_sample.graphs[graph]->model->file));
        }
        m_bench.write("kept/out.tosa", m_bench.read("kept/tag0.tosa"));
    }

    void inspectTakesAnyPartInItsOwnSystem()
    {
        const QJsonDocument whole = m_bench.weirc("inspect m.pte --json").json();
        QCOMPARE(whole["target"]["system"], "Ethos_U55_Deep_Embedded");
        QCOMPARE(whole["executorch"]["calls"].toArray().size(), 8);
        QCOMPARE(whole["executorch"]["methods"][2]["planned_bytes"], 9216);
        QVERIFY(whole["runtime"].isNull() && whole["deployment"]["resolver"].isNull());

        const QJsonDocument part = m_bench.weirc("inspect m.pte --method decode --delegate 1 --json").json();
        QCOMPARE(part["executorch"]["delegate"], 1);
        QCOMPARE(part["totals"]["cycles"], std::round(m_sample.graphs[3]->analysis.cycles));
        WEIR_VERIFY_HAS(m_bench.weirc("inspect m.pte --memory-mode Sram_Only --show summary").out,
                        "Sram_Only (but the file was compiled for U55-64, Ethos_U55_Deep_Embedded, Shared_Sram)");
        WEIR_VERIFY_HAS(m_bench.weirc("inspect none.pte --board himax-we2").out, "no Ethos-U delegate");
    }

    void verifyTakesEveryMethodAndAFolder()
    {
        const Outcome all = m_bench.weirc("verify m.pte --model kept --json");
        QCOMPARE(all.json()["verdict"], "exact");
        QCOMPARE(all.json()["delegates"].toArray().size(), 4);
        QCOMPARE(all.json()["delegates"][1]["source"], "tag0.tosa");
        QCOMPARE(m_bench.weirc("verify m.pte --json").json()["verdict"], "not-compared");
        const Outcome wrong = m_bench.weirc("verify m.pte --delegate 0 --model kept/tag1.tosa");
        QCOMPARE(wrong.status, 1);
        QVERIFY2(wrong.out.startsWith("Wrong"), qPrintable(wrong.out + wrong.err));
    }

    void aDelegateRunsAndComparesAsItsGraphDoes()
    {
        m_bench.write("in.bin", byteArrayOf(seededInputs(*m_sample.graphs[1]->model, 5).at(0)));
        for (const char* file : {"m.pte --delegate 1", "kept/tag1.tosa"}) {
            QCOMPARE(m_bench.weirc(QString("run %1 -i in.bin --output-dir o --output-format bin").arg(file)).status, 0);
        }
        QCOMPARE(m_bench.read("o/m_output0.bin").size(), 256);
        QCOMPARE(m_bench.read("o/m_output0.bin"), m_bench.read("o/tag1_output0.bin"));
        WEIR_VERIFY_HAS(m_bench.weirc("compare m.pte kept/tag1.tosa").out, "delegate 1 of method 'forward'");
        WEIR_VERIFY_HAS(m_bench.weirc("board-test m.pte --delegate 1").out, "--method=forward' --delegate 1");
    }

    void whatCannotApplySaysWhatToDo()
    {
        for (const auto& [line, words] : {std::pair{"m.pte", "give a partition's .tosa"},
                                          {"advise m.pte", "give a partition's .tosa"},
                                          {"sweep m.pte", "give a partition's .tosa"},
                                          {"compare m.pte", "give a partition's .tosa"},
                                          {"inspect m.pte --dump graph", "give a partition's .tosa"},
                                          {"inspect m.pte --model kept/tag0.tosa", "Verify compares a delegate"},
                                          {"inspect m.pte --method nothing", "'decode', 'forward'"},
                                          {"inspect m.pte --delegate 0 --export c", "leave out --delegate"},
                                          {"inspect m.pte --accelerator-config ethos-u85-256", "ethos-u55-64"},
                                          {"inspect m.tflite --delegate 0", "no .pte was given"},
                                          {"run m.pte", "Choose one (--delegate): method 'forward' has 0, 1, 2"},
                                          {"verify m.pte --model m.tflite", "no TOSA graph"},
                                          {"verify none.pte", "nothing to verify"}}) {
            const Outcome outcome = m_bench.weirc(line);
            QVERIFY2(outcome.status == 1 && outcome.err.contains(words), qPrintable(line + (": " + outcome.err)));
        }
    }
};

WEIR_TEST(TestVerbs)
#include "test_verbs.moc"
