# mypy: allow-untyped-defs
"""WEIR_KEEP leaves a project for each partition, and WEIR_PROJECTS brings its settings back."""

import json
import os
import shutil
import subprocess
import unittest

import numpy as np
from export import CASES, FOR_LINUX, U55, U65, U85, WEIRC, ExportTest

NETWORK = "et_mobilenet_v2"


def retrained(case):
    """The same graph with another weight. The test that uses it checks that the constants differ."""
    graph = bytearray((CASES / case / "model.tosa").read_bytes())
    windows = range(0, len(graph) - 256, 256)
    graph[max(windows, key=lambda start: len(set(graph[start : start + 256]))) + 128] ^= 1
    return bytes(graph)


class TestTuning(ExportTest):
    def setUp(self):
        super().setUp()
        self.kept = self.scratch / "my projects"
        os.environ["WEIR_KEEP"] = str(self.kept)

    def tune(self, **settings):
        (path,) = self.kept.glob("*.weir")
        path.write_text(json.dumps(json.loads(path.read_text()) | settings))
        os.environ["WEIR_PROJECTS"] = str(self.kept)
        return path

    def assert_as_compiled_alone(self, project, arrays):
        result = self.scratch / "alone.npz"
        subprocess.run([WEIRC, project, "--quiet", "--output-format=raw", "-o", result], check=True)
        with np.load(result) as alone:
            for key, array in arrays.items():
                self.assertEqual(array.tobytes(), alone[key].tobytes(), key)

    def test_each_partition_is_kept_with_the_project_that_gives_its_bytes(self):
        calls = [("et_mlp", U55, []), ("et_mlp", U85, FOR_LINUX), (NETWORK, U65, ["--arena-cache-size=20000"])]
        for case, target, extra in calls:
            before = set(self.kept.glob("*.weir"))
            arrays = self.export(case, target, extra)
            (project,) = set(self.kept.glob("*.weir")) - before
            self.assertEqual(project.with_suffix(".tosa").read_bytes(), (CASES / case / "model.tosa").read_bytes())
            self.assert_as_compiled_alone(project, arrays)
        self.assertEqual(len(list(self.kept.iterdir())), 2 * len(calls))

    def test_one_that_does_not_fit_is_kept_too(self):
        with self.assertRaisesRegex(self.vela.WeirError, "(?s)does not fit.*kept as .*partition_"):
            self.export("et_mlp", extra=["--arena-cache-size=64"])
        self.assertEqual(sorted(file.suffix for file in self.kept.iterdir()), [".tosa", ".weir"])

    def test_a_tuned_project_beats_the_flags_and_is_never_overwritten(self):
        untuned = self.export(NETWORK, extra=["--optimise=Performance"])
        project = self.tune(optimise="Size")
        text = project.read_text()
        tuned = self.export(NETWORK, extra=["--optimise=Performance"])
        self.assertLess(tuned["scratch_shape"][0], untuned["scratch_shape"][0])
        self.assert_exact(NETWORK, tuned)
        self.assert_as_compiled_alone(project, tuned)
        self.assertEqual(project.read_text(), text)
        self.assert_exact(NETWORK, self.export(NETWORK, extra=FOR_LINUX), for_linux=True)

    def test_it_outlives_new_weights_a_new_name_and_a_windows_editor(self):
        self.export(NETWORK)
        project = self.tune(optimise="Size")
        project.with_name("mine.weir").write_text(project.read_text() + "\r\n// tuned\r\n", encoding="utf-16")
        project.unlink()
        os.environ["WEIR_KEEP"] = ""
        tuned, again = self.export(NETWORK), self.export(retrained(NETWORK))
        self.assertNotEqual(tuned["weight_data"].tobytes(), again["weight_data"].tobytes())
        self.assertEqual(tuned["scratch_shape"], again["scratch_shape"])
        os.environ["WEIR_PROJECTS"] = ""
        self.assertLess(tuned["scratch_shape"][0], self.export(NETWORK)["scratch_shape"][0])

    def test_a_partition_without_a_project_is_a_warning(self):
        self.export(NETWORK)
        self.tune(arena_cache_size=64)
        with self.assertLogs("weir", "WARNING") as logs:
            self.assert_exact("et_mlp", self.export("et_mlp"))
        self.assertIn("is not tuned", logs.output[0])

    def test_a_project_cannot_change_what_the_runtime_was_told(self):
        self.export(NETWORK, U65)
        for message, settings in [
            ("393216 bytes of fast memory", {"arena_cache_size": "385K"}),
            ("tuned for ethos-u65-256 in Shared_Sram", {"memory_mode": "Shared_Sram"}),
            ("tuned for ethos-u65-512", {"accelerator_config": "ethos-u65-512"}),
        ]:
            self.tune(**settings)
            with self.assertRaisesRegex(self.vela.WeirError, message):
                self.export(NETWORK, U65)

    def test_doubt_is_an_error(self):
        self.export("et_mlp")
        project = self.tune()
        shutil.copy(project, self.kept / "copy.weir")
        self.export("et_mlp")
        (self.kept / "copy.weir").write_text(project.read_text().replace("Performance", "Size"))
        with self.assertRaisesRegex(self.vela.WeirError, "copy.weir and .* differ"):
            self.export("et_mlp")
        (self.kept / "copy.weir").write_text("{")
        with self.assertRaisesRegex(self.vela.WeirError, "copy.weir"):
            self.export("et_mlp")
        os.environ["WEIR_PROJECTS"] = str(self.scratch / "misspelt")
        with self.assertRaisesRegex(self.vela.WeirError, "misspelt"):
            self.export("et_mlp")


if __name__ == "__main__":
    unittest.main()
