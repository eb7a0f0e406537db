# mypy: allow-untyped-defs
"""The package copes with ExecuTorch's arguments, is quiet, and raises whenever there is no result."""

import os
import subprocess
import sys
import unittest
from pathlib import Path

from export import CASES, FOR_LINUX, INSTALLED, U55, U85, ExportTest, arguments_for


class TestCalling(ExportTest):
    def program(self, name, script):
        path = self.scratch / name
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return str(path)

    def test_a_path_may_arrive_in_pieces(self):
        for folder in ("my models", "two  blanks/run - 1 (é)", " a=b/$x;'y' ", "old.tosa files"):
            with self.subTest(folder):
                self.assert_exact("et_mlp", self.export("et_mlp", folder=folder, last=["--verbose-all"]))

    def test_so_may_a_relative_one_and_a_flags_value(self):
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.scratch)
        Path("my board.ini").write_text("[Memory_Mode.Tiny]\ninherit=Memory_Mode.Shared_Sram\narena_cache_size=64\n")
        self.export("et_mlp", folder="a b")
        for flag in ("--config=my board.ini", "--config my board.ini"):
            with self.assertRaisesRegex(self.vela.WeirError, "64"):
                self.vela.main(arguments_for("a b", (*U55[:2], "Tiny"), [flag]))
            self.assertFalse(Path("a b/output/out_vela.npz").exists())

    def test_flags_may_repeat_or_be_empty(self):
        fastest = self.export("et_mobilenet_v2")
        extra = ["", "--output-format=raw --debug-force-regor", "", "--output-format=raw --debug-force-regor"]
        extra += ["--accelerator-config=ethos-u85-512", "--optimise Performance", "--optimise  Size", "-q", ""]
        extra += ["--verbose-operators --verbose-cycle-estimate"]
        smallest = self.export("et_mobilenet_v2", extra=extra, last=[""])
        self.assertLess(smallest["scratch_shape"][0], fastest["scratch_shape"][0])
        self.assertEqual(smallest["cmd_data"][:16].tobytes(), fastest["cmd_data"][:16].tobytes())
        self.assert_exact("et_mobilenet_v2", smallest)

    def test_it_prints_nothing(self):
        self.export("et_mlp")
        arguments = arguments_for(self.scratch / "export", U85, ["--debug-force-regor", *FOR_LINUX], ["--verbose-all"])
        script = "import sys\nfrom ethosu.vela import vela\nvela.main(sys.argv[1:])"
        run = subprocess.run([sys.executable, "-c", script, *arguments], cwd=INSTALLED.name, capture_output=True)
        self.assertEqual((run.returncode, run.stdout, run.stderr), (0, b"", b""))

    def test_a_failure_raises_and_leaves_no_old_result(self):
        graph = (CASES / "et_mlp/model.tosa").read_bytes()
        failures = [
            ("out.tosa", graph[:100], [], ""),
            ("does not fit", graph, ["--arena-cache-size=64"], ""),
            ("unknown option", graph, ["--no-such-flag"], ""),
            ("cannot be run", graph, [], str(self.scratch / "absent")),
            ("did not write", graph, [], self.program("idle", "exit 0")),
            ("status -9", graph, [], self.program("killed", "kill -9 $$")),
        ]
        for message, content, extra, weirc in failures:
            with self.subTest(message):
                os.environ["WEIRC"] = ""
                self.export("et_mlp", extra=["--enable-debug-db"], folder="a b")
                os.environ["WEIRC"] = weirc
                with self.assertRaisesRegex(self.vela.WeirError, message):
                    self.export(content, extra=extra, folder="a b")
                self.assertEqual([file.suffix for file in (self.scratch / "a b/output").iterdir()], [".csv"])

    def test_so_does_a_missing_graph(self):
        self.export("et_mlp", folder="a b")
        (self.scratch / "a b/out.tosa").unlink()
        with self.assertRaisesRegex(self.vela.WeirError, "a b/out.tosa"):
            self.vela.main(arguments_for(self.scratch / "a b"))
        self.assertFalse((self.scratch / "a b/output/out_vela.npz").exists())
        with self.assertRaisesRegex(ValueError, "no .tosa file"):
            self.vela.main([])

    def test_its_own_weirc_comes_before_the_one_on_the_path(self):
        self.program("weirc", "exit 1")
        os.environ["PATH"] = str(self.scratch)
        self.assert_exact("et_mlp", self.export("et_mlp"))


if __name__ == "__main__":
    unittest.main()
