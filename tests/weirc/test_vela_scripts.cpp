#include "support/runner.h"
#include "workbench.h"

#include <QRegularExpression>
#include <QTest>

using namespace weir::test;

class TestVelaScripts : public QObject {
    Q_OBJECT

    static QMap<QString, QString> summaryOf(const QByteArray& csv)
    {
        const QStringList lines = QString(csv).split("\r\n");
        const QStringList names = lines.value(0).split(',');
        QMap<QString, QString> row;
        for (qsizetype i = 0; i < names.size(); ++i) {
            row[names[i]] = lines.value(1).split(',').value(i);
        }
        return row;
    }

private slots:
    void theSummaryAgreesWithTheReport()
    {
        const Workbench bench("nets/weight_heavy");
        const QJsonValue totals = bench.weirc("m.tflite --json --arena-cache-size 2M").json()["totals"];
        const auto row = summaryOf(bench.read("output/m_summary_Ethos_U55_High_End_Embedded.csv"));
        QCOMPARE(row.size(), 52);
        QCOMPARE(row["accelerator_configuration"], "Ethos_U55_256");
        QCOMPARE(row["arena_cache_size"], "2048");
        QCOMPARE(row["sram_memory_used"].toDouble() * 1024, totals["arena_bytes"].toDouble());
        QCOMPARE(row["off_chip_flash_memory_used"].toDouble() * 1024, totals["constant_bytes"].toDouble());
        QCOMPARE(row["cycles_total"].toDouble(), totals["cycles"].toDouble());
        QCOMPARE(row["inference_time"].toDouble(), totals["seconds"].toDouble());
        QCOMPARE(row["sram_total_bytes"].toDouble(), totals["port_bytes"][0].toDouble());
        QCOMPARE_GE(row["off_chip_flash_weight_read_bytes"].toDouble(), totals["constant_bytes"].toDouble());
    }

    void constantsInSramAreNotCountedAsArena()
    {
        const Workbench bench;
        const QJsonValue totals = bench.weirc("m.tflite --json --memory-mode Sram_Only").json()["totals"];
        const auto row = summaryOf(bench.read("output/m_summary_Ethos_U55_High_End_Embedded.csv"));
        QCOMPARE(row["sram_memory_used"].toDouble() * 1024, totals["arena_bytes"].toDouble());
        QCOMPARE(row["on_chip_flash_memory_used"].toDouble() * 1024, totals["constant_bytes"].toDouble());
    }

    void rarerFlagsAreAccepted()
    {
        const Workbench bench;
        const Outcome outcome = bench.weirc("m.tflite --verbose-all --show-cpu-operations --tensor-allocator=Greedy "
                                            "--cpu-tensor-alignment 16 --max-block-dependency 3");
        QCOMPARE(outcome.status, 0);
        QCOMPARE(outcome.err, "weirc: note: --tensor-allocator has no effect in Weir\n");
        WEIR_VERIFY_HAS(outcome.out, "\nCPU operators = 0 (0.0%)\n");
        WEIR_VERIFY_HAS(outcome.out, "\nTotal SRAM used ");
        WEIR_VERIFY_HAS(bench.read("output/m_per-layer.csv"), "\nDepthwiseConv2D,DepthwiseConv2D,NPU,");
        const QString uncascaded = bench.weirc("m.tflite --json --disable cascades").out;
        QVERIFY(bench.weirc("m.tflite --json --disable-cascading").out == uncascaded);
        QVERIFY(bench.weirc("m.tflite --json").out != uncascaded);
        WEIR_VERIFY_HAS(bench.weirc("--list-configs Arm/vela.ini").out, "  Dedicated_Sram_512KB\n");
        QCOMPARE(bench.weirc("--list-configs Arm/vela.ini --json").json()["memory_modes"][0], "Sram_Only");
        QCOMPARE(bench.weirc("--api-version").status, 0);
        WEIR_VERIFY_HAS(bench.shell("weirc --supported-ops-report && cat SUPPORTED_OPS.md").out, "CONV_2D");
    }

    void everyPrefixThatVelaTakesMeansTheSameFlag()
    {
        const QStringList flags =
            QString(
                "--accelerator-config --api-version --arena-cache-size --config --cop-format --cpu-tensor-alignment "
                "--debug-force-legacy-core --debug-force-regor --disable-buffering --disable-cascading "
                "--disable-chaining --disable-fwd --disable-ifm-reuse --enable-debug-db "
                "--experimental-softmax-int16-neg-exp-range "
                "--force-symmetric-int-weights --help --hillclimb-max-iterations --ignore-ops --list-config-files "
                "--list-configs --max-block-dependency --memory-mode --optimise --output-dir --output-format "
                "--recursion-limit --separate-io-regions --show-cpu-operations --show-subgraph-io-summary "
                "--supported-ops-report --system-config --tensor-allocator --timing --verbose-all "
                "--verbose-allocation --verbose-config --verbose-cycle-estimate --verbose-graph "
                "--verbose-high-level-command-stream --verbose-operators --verbose-packing --verbose-performance "
                "--verbose-progress --verbose-quantization --verbose-register-command-stream --verbose-schedule "
                "--verbose-tensor-format --verbose-tensor-purpose --verbose-weights --version ")
                .split(' ', Qt::SkipEmptyParts);
        QString script;
        QStringList wanted;
        for (const QString& flag : flags) {
            const auto isUnique = [&](const QString& prefix) {
                return flags.filter(QRegularExpression('^' + prefix)).size() == 1;
            };
            // The longer that a prefix is, the fewer flags it fits, so the shortest few will do.
            for (int length = 3, tried = 0; length <= flag.size() && tried < 2; ++length) {
                if (length == flag.size() || isUnique(flag.left(length))) {
                    // Whether it needs a value or takes none, the message names the flag in full.
                    script += QString("weirc %1= 2>&1 | cut -d' ' -f3,4;").arg(flag.left(length));
                    wanted.append(flag);
                    ++tried;
                }
            }
        }
        QString found = Workbench().shell(script).out;
        QCOMPARE(found.remove(QRegularExpression(" (needs|takes)")).split('\n', Qt::SkipEmptyParts), wanted);
    }

    void cop2FilesRunTheSame()
    {
        for (const char* name : {"nets/sandwich_simple", "nets/dynamic_batch_flatten"}) {
            const Workbench bench(name);
            QCOMPARE(bench
                         .weirc("m.tflite --cop-format COP2 --accelerator-config ethos-u65-256 --ignore-ops RESHAPE -o "
                                "c.tflite")
                         .status,
                     0);
            QVERIFY(bench.read("c.tflite").contains("COP2") && !bench.read("c.tflite").contains("COP1"));
            QCOMPARE(bench.weirc("verify c.tflite --model m.tflite --json").json()["verdict"], "exact");
        }
    }

    void separateRegionsAreKeptByProjectsAndCommandLines()
    {
        const Workbench bench("nets/multi_io");
        const Outcome first = bench.weirc("m.tflite --cop-format COP2 --separate-io-regions -o c.tflite --save-project "
                                          "p.weir --export command");
        WEIR_VERIFY_HAS(first.err, "TFLite Micro cannot run");
        QCOMPARE(bench.weirc("verify c.tflite --model m.tflite --json").json()["verdict"], "exact");
        QCOMPARE(bench
                     .shell("weirc p.weir -o p.tflite && sh m_command.sh && cmp c.tflite p.tflite && cmp c.tflite "
                            "output/m_vela.tflite")
                     .status,
                 0);
        QCOMPARE(bench.weirc("p.weir --cop-format COP1 --json").json()["settings"]["separate_io_regions"], false);
    }

    void numPyReadsTheRawArchive()
    {
        const Workbench bench;
        bench.write("check.py", R"(
import json, numpy
raw = numpy.load("output/m_vela.npz", allow_pickle=True)
report = json.load(open("output/m_report.json"))
compiled = open("c.tflite", "rb").read()
assert raw["cmd_data"].tobytes().startswith(b"COP1") and raw["cmd_data"].tobytes() in compiled
assert raw["weight_data"].size == report["totals"]["constant_bytes"] and raw["weight_data"].tobytes() in compiled
assert raw["scratch_size"].shape == () and raw["scratch_shape"].tolist() == [report["totals"]["arena_bytes"]]
for role in "input", "output":
    tensor = report[role + "s"][0]
    assert raw[role + "_shape"].dtype == numpy.int64 and raw[role + "_shape"].tolist() == [[1, 1] + tensor["shape"]]
    assert raw[role + "_offset"].tolist() == [tensor["arena_offset"]]
    assert raw[role + "_quantization"][0]["scale"].tolist() == [numpy.float32(tensor["scale"])]
    assert raw[role + "_quantization"][0]["zero_point"].tolist() == [tensor["zero_point"]]
assert raw["scratch_fast_size"] == raw["scratch_fast_region"] == report["totals"]["cache_bytes"] == 0
assert raw["variable_shape"].shape == (0,)
assert raw["input_region"].tolist() == raw["output_region"].tolist() == [1]
cached = numpy.load("cached.npz")
assert cached["scratch_fast_size"] > 16 and cached["scratch_fast_region"] == 2
apart = numpy.load("apart.npz")
assert apart["cmd_data"].tobytes()[:4] == b"COP2" and apart["cmd_data"][48] == 2
assert apart["input_region"].tolist() == [3] and apart["output_region"].tolist() == [4]
assert apart["input_offset"].tolist() == apart["output_offset"].tolist() == [0]
)");
        QCOMPARE(bench
                     .shell("weirc m.tflite --memory-mode Shared_Sram --output-format raw --export json && "
                            "weirc m.tflite --memory-mode Shared_Sram -o c.tflite && "
                            "weirc m.tflite --accelerator-config ethos-u65-256 --output-format raw -o cached.npz && "
                            "weirc m.tflite --output-format raw --cop-format COP2 --separate-io-regions -o apart.npz")
                     .status,
                 0);
        if (bench.shell("/usr/bin/python3 -c 'import numpy'").status != 0) {
            QSKIP("python3-numpy is not installed");
        }
        const Outcome checked = bench.shell("/usr/bin/python3 check.py");
        QCOMPARE(checked.err, "");
        QCOMPARE(checked.status, 0);
    }
};

WEIR_TEST(TestVelaScripts)
#include "test_vela_scripts.moc"
