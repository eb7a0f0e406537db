# mypy: allow-untyped-defs
"""What the installed package writes is right under ExecuTorch's rules."""

import csv
import json
import subprocess
import unittest
from xml.etree import ElementTree

import numpy as np
from export import CASES, FOR_LINUX, U55, U65, U85, WEIRC, ExportTest, data_of

FAST_BYTES = 384 * 1024


class TestRawFile(ExportTest):
    def test_every_case_is_exact(self):
        # Networks take every way, and single operators one in turn.
        ways = [(U55, False), (U65, False), (U85, False), (U85, True), (U65, True)]
        for turn, case in enumerate(sorted(folder.name for folder in CASES.iterdir())):
            for target, for_linux in ways if case.startswith("et_") else [ways[turn % len(ways)]]:
                with self.subTest(case=case, target=target, for_linux=for_linux):
                    arrays = self.export(case, target, FOR_LINUX if for_linux else [])
                    self.assert_exact(case, arrays, fast_bytes=FAST_BYTES if target == U65 else 0, for_linux=for_linux)

    def test_the_runtime_notices_too_little_memory(self):
        inputs, _ = data_of("et_mobilenet_v2")
        with self.assertRaisesRegex(AssertionError, "at word"):
            self.run_delegate(self.export("et_mobilenet_v2", U65), inputs, fast_bytes=0)
        arrays = self.export("et_mobilenet_v2")
        arrays["scratch_shape"] -= 16
        with self.assertRaises(AssertionError):
            self.run_delegate(arrays, inputs)


class TestDebugDatabase(ExportTest):
    def tables_of(self, case, target, extra=()):
        arrays = self.export(case, target, ["--enable-debug-db", "--export=json", *extra])
        root = ElementTree.parse(self.scratch / "export/output/out_debug.xml").getroot()
        self.assertEqual(root.tag, "debug")
        rows = {table.get("name"): csv.DictReader(table.text.strip().splitlines()) for table in root}
        return arrays, {name: [{key: int(row[key]) for key in row} for row in rows[name]] for name in rows}

    def test_the_tables_lead_from_the_stream_to_the_graph(self):
        for target in (U55, U85):
            arrays, tables = self.tables_of("et_mobilenet_v2", target, ["--optimise=Size"])
            self.assertEqual(set(tables), {"source", "perf", "queue", "group"})
            operations = {row["id"] for row in tables["perf"]}
            self.assertEqual(len(operations), len(tables["perf"]))
            self.assertLessEqual({row["source_id"] for row in tables["perf"]}, {row["id"] for row in tables["source"]})
            queued = {row["scheduled_id"] for row in tables["queue"]}
            self.assertLessEqual({row["group_id"] for row in tables["group"]}, queued)
            self.assertLessEqual(queued | {row["id"] for row in tables["group"]}, operations)
            self.assertLessEqual({row["id"] for row in tables["perf"] if row["npu_cycles"] > 0}, queued)

            # The payload's header is eight words. CONV, DEPTHWISE, POOL, ELEMENTWISE, RESIZE and DMA_START:
            words = np.frombuffer(arrays["cmd_data"].tobytes(), "<u4")[8:]
            offsets = [row["offset"] for row in tables["queue"]]
            self.assertEqual(offsets, sorted(set(offsets)))
            self.assertLessEqual({words[offset // 4] & 0xFFFF for offset in offsets}, {2, 3, 5, 6, 7, 16})
            self.assertGreater(len(offsets), len(queued))

            report = json.loads((self.scratch / "export/output/out_report.json").read_text())
            total = sum(row["npu_cycles"] for row in tables["perf"])
            self.assertAlmostEqual(total, report["totals"]["cycles"], delta=len(operations) + total / 100)

    def test_a_key_counts_the_constants(self):
        _, tables = self.tables_of("et_mlp", U55)
        keys = {row["id"]: row["ext_key"] for row in tables["source"]}
        # Where the file has its two CONV2Ds, as another reader of the format counts.
        self.assertLessEqual({9, 18}, {keys[row["source_id"]] for row in tables["perf"] if row["npu_cycles"] > 0})

    def test_a_tflite_model_has_one_too(self):
        model = CASES.parent / "nets/cascade_conv_chain/model.tflite"
        subprocess.run([WEIRC, model, "--quiet", "--enable-debug-db", "--output-dir", self.scratch], check=True)
        source = ElementTree.parse(self.scratch / "model_debug.xml").find("table[@name='source']").text
        self.assertEqual([row["ext_key"] for row in csv.DictReader(source.split())], ["0", "1", "2", "3"])


if __name__ == "__main__":
    unittest.main()
