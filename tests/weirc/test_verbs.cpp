#include "support/cases.h"
#include "support/runner.h"
#include "workbench.h"

#include <QJsonArray>
#include <QJsonObject>
#include <QTest>

using namespace weir::test;

class TestVerbs : public QObject {
    Q_OBJECT

    Workbench m_bench;

private slots:
    void initTestCase()
    {
        QCOMPARE(
            m_bench
                .weirc("m.tflite --accelerator-config ethos-u55-64 --optimise Size -o c.tflite --save-project p.weir")
                .status,
            0);
    }

    void eachHasHelp()
    {
        for (const QString verb : {"inspect", "run", "verify", "sweep", "compare", "advise", "board-test"}) {
            const Outcome outcome = m_bench.weirc(verb + " --help");
            QCOMPARE(outcome.status, 0);
            WEIR_VERIFY_HAS(outcome.out, "Usage: weirc " + verb);
            WEIR_VERIFY_HAS(m_bench.weirc("--help").out, "weirc " + verb);
        }
    }

    void inspectTimesACompiledFileAsItsSource()
    {
        const auto totals = [&](const QString& line) {
            return m_bench.weirc("inspect --json " + line).json()["totals"];
        };
        QCOMPARE_GT(totals("c.tflite")["cycles"].toInteger(), 0);
        QCOMPARE(totals("c.tflite")["cycles"], totals("p.weir")["cycles"]);
        QCOMPARE(totals("c.tflite")["sram_bytes"], totals("p.weir")["sram_bytes"]);
        const Outcome slow = m_bench.weirc("inspect c.tflite --json --system-config Ethos_U55_Deep_Embedded");
        QCOMPARE(slow.json()["target"]["clock_hz"].toDouble(), 200e6);
        WEIR_VERIFY_HAS(m_bench.weirc("inspect c.tflite --show registers").out, "IFM_PRECISION");
        WEIR_VERIFY_HAS(m_bench.weirc("inspect p.weir --show config").out, "built-in:");
        WEIR_VERIFY_HAS(m_bench.weirc("inspect c.tflite --show interface").out, "zero point");
    }

    void inspectDumpsAStage()
    {
        const Outcome graph = m_bench.weirc("inspect p.weir --dump graph");
        const Outcome schedule = m_bench.weirc("inspect p.weir --dump schedule");
        QVERIFY(graph.status == 0 && schedule.status == 0);
        WEIR_VERIFY_HAS(graph.out, "depthwise");
        WEIR_VERIFY_HAS(schedule.out, "cascade");
        QCOMPARE(m_bench.weirc("inspect p.weir --dump graph --optimise Performance").out, graph.out);
        QVERIFY(m_bench.weirc("inspect p.weir --dump schedule --optimise Performance").out != schedule.out);
        QCOMPARE(m_bench.weirc("inspect c.tflite --dump graph").status, 1);
        QCOMPARE(m_bench.weirc("inspect p.weir --dump tree").status, 2);
    }

    void runGivesTensorFlowsOutputs()
    {
        const DataSet data = caseNamed("nets/cascade_separable").dataSets().at(0);
        m_bench.write("in.bin", byteArrayOf(data.inputs.at(0)));
        for (const auto& [file, result] : {std::pair{"m.tflite", "m"}, {"c.tflite", "c"}, {"p.weir", "m"}}) {
            QCOMPARE(
                m_bench.weirc(QString("run %1 -i in.bin --output-dir %1.out --output-format bin").arg(file)).status, 0);
            QVERIFY(m_bench.read(QString("%1.out/%2_output0.bin").arg(file, result)) ==
                    byteArrayOf(data.outputs.at(0)));
        }
        const auto values = [&](const QString& line) {
            return m_bench.weirc("run --json " + line).json()["outputs"][0]["values"];
        };
        QCOMPARE(values("c.tflite --seed 2"), values("m.tflite --seed 2"));
        QVERIFY(values("c.tflite --seed 2") != values("c.tflite --seed 3"));
    }

    void verifyFindsADamagedWeight()
    {
        QCOMPARE(m_bench.weirc("verify p.weir --runs 1 --json").json()["verdict"], "exact");
        QCOMPARE(m_bench.weirc("verify c.tflite --json").json()["verdict"], "not-compared");

        QByteArray model = m_bench.read("m.tflite");
        const weir::Model source = *caseNamed("nets/cascade_separable").model();
        const weir::Blob& weights = *source.tensors[source.operators.front().inputs[1]].data;
        const QByteArray filter(reinterpret_cast<const char*>(weights.data()), std::ssize(weights));
        m_bench.write("other.tflite", model.replace(filter, filter.mid(1) + filter[0]));
        const Outcome outcome = m_bench.weirc("verify c.tflite --model other.tflite --json");
        QCOMPARE(outcome.status, 1);
        QCOMPARE(outcome.json()["verdict"], "mismatch");
        WEIR_VERIFY_HAS(m_bench.weirc("verify c.tflite --model other.tflite").out, "The first layer that differs");
    }

    void verifyTakesAnExportWithNothingOnTheNpu()
    {
        const std::pair<const char*, QString> cases[] = {{"faults/all_on_cpu", "--ignore-ops BATCH_MATMUL"},
                                                         {"nets/all_float", ""}};
        for (const auto& [name, flags] : cases) {
            const Workbench bench(name);
            QCOMPARE(bench.weirc("m.tflite -o c.tflite " + flags).status, 0);
            QVERIFY(!bench.read("c.tflite").contains("COP1"));
            const Outcome outcome = bench.weirc("verify c.tflite --model m.tflite --json");
            QCOMPARE(outcome.status, 0);
            QCOMPARE(outcome.json()["verdict"], "exact");
            bench.write("other.tflite", m_bench.read("m.tflite"));
            QCOMPARE(bench.weirc("verify c.tflite --model other.tflite").status, 1);
        }
    }

    void sweepListsSchedulesThatCanBeCompiled()
    {
        const QJsonArray curves = m_bench.weirc("sweep p.weir --also ethos-u65-256 --json").json()["curves"].toArray();
        QCOMPARE(curves.size(), 2);
        const QJsonArray points = curves[0]["points"].toArray();
        QCOMPARE_GT(points.size(), 2);
        QCOMPARE(m_bench.weirc("sweep p.weir --csv").out.count('\n'), points.size() + 1);
        const QString limit = QString::number(points[1]["sram_bytes"].toInteger());
        QCOMPARE(m_bench.weirc("inspect p.weir --json --optimise Performance --arena-cache-size " + limit)
                     .json()["totals"]["cycles"],
                 points[1]["cycles"]);

        const double between = (points[0]["seconds"].toDouble() + points[1]["seconds"].toDouble()) / 2;
        const Outcome within = m_bench.weirc(QString("sweep p.weir --json --time-budget %1s").arg(between, 0, 'g', 12));
        QCOMPARE(within.json()["curves"][0]["points"][0]["sram_bytes"], points[1]["sram_bytes"]);
        QCOMPARE(m_bench.weirc("sweep p.weir --time-budget 1us").status, 3);
    }

    void compareUsesOneTarget()
    {
        const QJsonDocument strategies = m_bench.weirc("compare m.tflite --json").json();
        QCOMPARE_GT(strategies["differences"]["sram_bytes"].toInteger(), 0);
        QCOMPARE_LT(strategies["differences"]["cycles"].toInteger(), 0);
        const QJsonDocument files = m_bench.weirc("compare c.tflite m.tflite --optimise Size --json").json();
        QCOMPARE(files["after"]["target"]["accelerator"], "ethos-u55-64");
        QCOMPARE(files["differences"]["cycles"].toInteger(-1), 0);
    }

    void aCompiledFileTakesTheLayersOfItsSource()
    {
        const QJsonArray own = m_bench.weirc("inspect p.weir --json").json()["layers"].toArray();
        const QJsonDocument file = m_bench.weirc("inspect c.tflite --model m.tflite --json").json();
        QCOMPARE(file["match"]["tied_share"].toDouble(), 1);
        QCOMPARE(file["layers"].toArray().size(), own.size());
        QCOMPARE(file["layers"][2]["name"], own[2].toObject()["name"]);

        QCOMPARE(m_bench.weirc("m.tflite --accelerator-config ethos-u55-64 -o fast.tflite").status, 0);
        for (const char* sides : {"c.tflite m.tflite", "m.tflite c.tflite", "c.tflite fast.tflite --model m.tflite"}) {
            WEIR_VERIFY_HAS(m_bench.weirc(QString("compare ") + sides).out, " stripe");
        }
        WEIR_VERIFY_HAS(m_bench.weirc("compare c.tflite fast.tflite").out, "by totals alone");

        m_bench.write("other.tflite", caseFile("nets/resnet_blocks"));
        WEIR_VERIFY_HAS(m_bench.weirc("compare c.tflite other.tflite").out, "is not the compiled file's source");
        const Outcome wrong = m_bench.weirc("inspect c.tflite --model other.tflite");
        QCOMPARE(wrong.status, 1);
        WEIR_VERIFY_HAS(wrong.err, "other.tflite: the model is not the compiled file's source");
        WEIR_VERIFY_HAS(m_bench.weirc("inspect m.tflite --model m.tflite").err, "is not compiled");
    }
};

WEIR_TEST(TestVerbs)
#include "test_verbs.moc"
