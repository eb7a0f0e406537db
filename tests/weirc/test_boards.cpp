#include "support/cases.h"
#include "support/runner.h"
#include "workbench.h"

#include <QJsonArray>
#include <QJsonObject>
#include <QRegularExpression>
#include <QTest>

using namespace weir::test;

class TestBoards : public QObject {
    Q_OBJECT

private slots:
    void swiftYoloShipsOnTheWe2In192KiB()
    {
        WEIR_REQUIRE_CORPUS();
        const Workbench bench("real/swift_yolo");
        const Outcome outcome = bench.weirc("m.tflite --board himax-we2 --sram-budget 192K --export c,json");
        QCOMPARE(outcome.status, 0);
        WEIR_VERIFY_HAS(outcome.out, "himax-we2, U55-64");

        const QString header = bench.read("output/m_model.h");
        const auto defined = [&](const QString& name) {
            return QRegularExpression("#define M_" + name + " (\\d+)\n").match(header).captured(1).toLongLong();
        };
        WEIR_VERIFY_HAS(header, "#define M_ARENA_BYTES (M_PLANNED_ARENA_BYTES + M_RUNTIME_BYTES)\n");
        const qint64 arena = defined("PLANNED_ARENA_BYTES") + defined("RUNTIME_BYTES");
        const QJsonDocument report = QJsonDocument::fromJson(bench.read("output/m_report.json"));
        QCOMPARE_GT(defined("RUNTIME_BYTES"), 0);
        QCOMPARE_LE(arena, 192 * 1024);
        QCOMPARE(arena, report["totals"]["total_sram_bytes"].toInteger());

        const auto bound = QRegularExpression("bound by reading flash, which takes about (\\S+) ms of its (\\S+) ms")
                               .match(outcome.out);
        QVERIFY2(bound.hasMatch(), qPrintable(outcome.out));
        // All of the constants and commands cross a bus of 50 MB/s.
        const double onceThrough = report["totals"]["flash_bytes"].toDouble() / 50e3;
        QCOMPARE_LT(std::abs(bound.captured(1).toDouble() - onceThrough), 0.02 * onceThrough);
        QCOMPARE_GT(bound.captured(1).toDouble(), 0.85 * bound.captured(2).toDouble());
    }

    void boardsAreListedWithTheUsersOwn()
    {
        const Workbench bench;
        WEIR_VERIFY_HAS(bench.weirc("--list-boards").out, QRegularExpression("himax-we2 +U55-64 at 400 MHz"));
        bench.write("b.ini", "[Board.mine]\ninherit=Board.nxp-imx93\nsram_budget=384K\n");
        const QJsonArray boards = bench.weirc("--list-boards --config b.ini --json").json()["boards"].toArray();
        QCOMPARE_GT(boards.size(), 12);
        QCOMPARE(boards[0]["name"], "mine");
        QCOMPARE(boards[0]["accelerator"], "ethos-u65-256");
        QCOMPARE(boards[0]["sram_budget_bytes"], 393216);
        QVERIFY(boards[0]["cpu_core"].isNull());
        QCOMPARE(boards[1]["name"], "alif-e1");
    }

    void everyBoardCompilesWithinItsBudget()
    {
        const Workbench bench("ops/conv_1x1");
        const QJsonArray boards = bench.weirc("--list-boards --json").json()["boards"].toArray();
        QVERIFY(!boards.isEmpty());
        for (const QJsonValue board : boards) {
            const Outcome outcome = bench.weirc("m.tflite --json --board " + board["name"].toString());
            QVERIFY2(outcome.status == 0 && outcome.err.isEmpty(), qPrintable(outcome.err));
            QCOMPARE(outcome.json()["target"]["board"], board["name"]);
            QCOMPARE(outcome.json()["settings"]["sram_budget_bytes"], board["sram_budget_bytes"]);
        }
    }

    void aProjectAndItsCommandLineKeepWhatWasTried()
    {
        const Workbench bench;
        QCOMPARE(bench
                     .weirc("m.tflite --flash-bandwidth 10MB/s --board himax-we2 --npu-clock 200MHz --export command "
                            "--save-project p.weir")
                     .status,
                 0);
        const QByteArray first = bench.read("output/m_vela.tflite");
        QCOMPARE(bench.shell("rm output/m_vela.tflite && sh output/m_command.sh").status, 0);
        QCOMPARE(bench.read("output/m_vela.tflite"), first);
        const QJsonValue target = bench.weirc("p.weir --json").json()["target"];
        QCOMPARE(target["port_bytes_per_second"].toArray(), (QJsonArray{1.6e9, 10e6}));
        QCOMPARE(bench.weirc("p.weir --board alif-e1 --json").json()["target"]["clock_hz"].toDouble(), 160e6);
        WEIR_VERIFY_HAS(bench.weirc("inspect p.weir --show config").out, "--flash-bandwidth");
    }

    void aCompiledFileIsInspectedOnItsBoardAlone()
    {
        const Workbench bench;
        const QJsonDocument compiled = bench.weirc("m.tflite --board alif-e7-he -o c.tflite --json").json();
        const QJsonDocument inspected = bench.weirc("inspect c.tflite --board alif-e7-he --json").json();
        QCOMPARE(inspected["target"]["board"], "alif-e7-he");
        QCOMPARE(inspected["totals"]["seconds"], compiled["totals"]["seconds"]);

        const Outcome wrong = bench.weirc("inspect c.tflite --board alif-e7-hp");
        QCOMPARE(wrong.status, 1);
        WEIR_VERIFY_HAS(wrong.err, "compiled for ethos-u55-128, and board 'alif-e7-hp' has an ethos-u55-256; it suits "
                                   "the chip's other NPU, alif-e7-he");
        WEIR_VERIFY_HAS(bench.weirc("inspect c.tflite --board himax").err, "did you mean himax-we2?");
    }

    void adviceOffersTheChipsOtherNpu()
    {
        const Workbench bench;
        const double seconds =
            bench.weirc("m.tflite --board alif-e7-he --json").json()["totals"]["inference_seconds"].toDouble();
        const QString line = QString("m.tflite --json --time-budget %1s --board ").arg(0.6 * seconds);
        const QJsonValue best = bench.weirc("advise " + line + "alif-e7-he").json()["options"][0];
        QCOMPARE(best["changes"].toArray(), QJsonArray{"other-npu"});
        QCOMPARE(best["added_flags"].toArray(), (QJsonArray{"--board", "alif-e7-hp"}));
        QCOMPARE(best["fits"], true);
        QCOMPARE(best["inference_seconds"], bench.weirc(line + "alif-e7-hp").json()["totals"]["inference_seconds"]);
    }
};

WEIR_TEST(TestBoards)
#include "test_boards.moc"
