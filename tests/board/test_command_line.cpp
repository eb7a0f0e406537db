#include "weirc/workbench.h"

#include "support/cases.h"
#include "support/runner.h"

#include <QJsonArray>
#include <QJsonObject>
#include <QStandardPaths>
#include <QTest>

using namespace weir;

class TestCommandLine : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theWholeLoop()
    {
        const test::Workbench bench("nets/cascade_conv_chain");
        const QString device = "--board himax-we2 --flash-bandwidth 25MB/s --misread wrapped-nhwc";
        const auto runOnBoard = [&](const QString& flags) {
            return bench.weirc("board-test m.tflite --output-dir t " + flags).status +
                   bench.shell(QString("'%1' t %2 > log.txt").arg(STAND_IN_BOARD_PATH, device)).status;
        };
        QCOMPARE(runOnBoard("--board himax-we2 --optimise Size"), 0);
        const test::Outcome failed = bench.weirc(
            "inspect m.tflite --board himax-we2 --optimise Size --measured log.txt --save-board 'my board.ini'");
        QCOMPARE(failed.status, 1);
        WEIR_VERIFY_HAS(failed.out, "Compile without it (--avoid wrapped-nhwc)");
        WEIR_VERIFY_HAS(failed.out, "Off-chip flash bandwidth is 0.");
        WEIR_VERIFY_HAS(failed.out, "the first part to go wrong is cascade C1");
        WEIR_VERIFY_HAS(failed.out, "Compile with --config 'my board.ini' --board my-board");

        const QString saved = "--config 'my board.ini' --board my-board --optimise Size";
        WEIR_VERIFY_HAS(bench.weirc("inspect m.tflite --measured log.txt " + saved).err, "another export");
        QCOMPARE(runOnBoard(saved), 0);
        const test::Outcome passed =
            bench.weirc("inspect m.tflite --json --export html,json --measured log.txt " + saved);
        QCOMPARE(passed.status, 0);
        const QJsonDocument report = passed.json();
        QCOMPARE(report["measured"]["verdict"], "passed");
        QCOMPARE(report["settings"]["avoided"], QJsonArray{"wrapped-nhwc"});
        QCOMPARE(report["unconfirmed"], QJsonArray());
        QCOMPARE(bench.weirc("verify m.tflite --runs 1 --json " + saved).json()["unconfirmed"], QJsonArray());
        QCOMPARE_LT(std::abs(report["target"]["port_bytes_per_second"][1].toDouble() / 25e6 - 1), 0.1);
        QVERIFY(bench.read("output/m_report.html").contains("measured on the board"));
        QVERIFY(bench.read("output/m_report.json").contains("\"measured\""));

        // The compiled file has the same hash, although its layers are inferred.
        QCOMPARE(bench.weirc("m.tflite -o c.tflite " + saved).status, 0);
        QCOMPARE(bench.weirc("inspect c.tflite --measured log.txt " + saved).status, 0);
    }

    void takesATosaGraph()
    {
        const test::Workbench bench("ops/conv_then_tanh");
        const Blob graph = test::bytesAt(test::caseNamed("tosa/linear").modelFile());
        bench.write("m.tosa", QByteArray(reinterpret_cast<const char*>(graph.data()), std::ssize(graph)));
        const QString target = "--accelerator-config ethos-u85-256 --memory-mode Sram_Only";
        QCOMPARE(bench.weirc("board-test m.tosa --output-dir t " + target).status, 0);
        QCOMPARE(bench.shell(QString("'%1' t %2 > log.txt").arg(STAND_IN_BOARD_PATH, target)).status, 0);
        WEIR_VERIFY_HAS(bench.weirc("inspect m.tosa --measured log.txt " + target).out, "passed: The NPU gives");
    }

    void aUsersTextStaysOutOfTheCAndThePortIsKept()
    {
        const test::Workbench bench("ops/conv_then_tanh");
        bench.write("*/ {x} \"\n.tflite", bench.read("m.tflite"));
        bench.write("t/weir_board_port.h", "mine");
        const test::Outcome outcome = bench.weirc("board-test '*/ {x} \"\n.tflite' --output-dir t");
        QCOMPARE(outcome.status, 0);
        WEIR_VERIFY_HAS(outcome.out, "Kept the port file");
        QCOMPARE(bench.read("t/weir_board_port.h"), "mine");
        QVERIFY(bench.read("t/README-board-test.md").contains("weirc inspect '*/ {x} \"?.tflite'"));
        QCOMPARE(bench.weirc("board-test m.tflite --output-dir u").status, 0);
        for (const QString name : {"weir_board_data.h", "weir_board_test.h", "weir_board_test.c"}) {
            QCOMPARE(bench.read("t/" + name), bench.read("u/" + name));
        }
    }

    void releasedPrefixesAndNamesKeepTheirMeaning()
    {
        const test::Workbench bench("ops/conv_then_tanh");
        const QJsonDocument report = bench.weirc("inspect m.tflite --json --me Sram_Only --conf Arm/vela.ini").json();
        QCOMPARE(report["target"]["memory_mode"], "Sram_Only");
        WEIR_VERIFY_HAS(bench.weirc("board-tset m.tflite").err, "did you mean board-test");
        QCOMPARE(bench.weirc("inspect m.tflite --save-board b.ini").status, 2);
        bench.write("board-test", bench.read("m.tflite"));
        QCOMPARE(bench.weirc("board-test -o c.tflite").status, 0);
    }

    /// With the port as it is written. QEMU has neither an NPU nor a cycle counter.
    void runsOnACortexM55()
    {
        for (const char* program : {"arm-none-eabi-gcc", "qemu-system-arm"}) {
            if (QStandardPaths::findExecutable(program).isEmpty()) {
                test::markSkipped();
                QSKIP("arm-none-eabi-gcc or qemu-system-arm is missing; run packaging/install-packages test");
            }
        }
        const test::Workbench bench("nets/sandwich_simple");
        for (const QString target : {"--accelerator-config ethos-u55-128", "--board alif-e8-u85"}) {
            QCOMPARE(bench.weirc("board-test m.tflite --output-dir t " + target).status, 0);
            const test::Outcome run = bench.shell(
                QString(
                    "arm-none-eabi-gcc -mcpu=cortex-m55 -mthumb -mfloat-abi=soft -std=c99 -pedantic -O2 -Wall -Wextra "
                    "-Wconversion -Wshadow -Wcast-align -Wmissing-prototypes -Wundef -Werror -ffreestanding -nostdlib "
                    "-I t -I '%1/cortex_m55' -I '%1/stand_in/c' -T '%1/cortex_m55/firmware.ld' t/weir_board_test.c "
                    "'%1/cortex_m55/firmware.c' -lgcc -o test.elf && "
                    "timeout 60 qemu-system-arm -M mps3-an547 -nic none -display none -monitor none -serial none "
                    "-chardev file,id=log,path=log.txt -semihosting-config enable=on,chardev=log -kernel test.elf")
                    .arg(QString::fromStdString((test::sourceDirectory() / "tests/board").string())));
            QVERIFY2(run.status == 0, qPrintable(run.err));
            const QString log = bench.read("log.txt");
            for (const char* line : {"setup cache-invalidate ok", "setup constants ok", "probe basics hang",
                                     "probe wrapped-nhwc fault", "probe untested-dma ok", "WEIR end"}) {
                WEIR_VERIFY_HAS(log, line);
            }
            const QJsonValue measured =
                bench.weirc("inspect m.tflite --json --measured log.txt " + target).json()["measured"];
            QCOMPARE(measured["headline"], "The NPU fails the simplest kernels");
            QCOMPARE(measured["refuted"], QJsonArray());
            QVERIFY(measured["measured_seconds"].isNull());
        }
    }
};

WEIR_TEST(TestCommandLine)
#include "test_command_line.moc"
