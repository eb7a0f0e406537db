# mypy: allow-untyped-defs
"""pip installs the package offline, from a wheel or a git URL, and Vela's files come to no harm."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
import venv
from pathlib import Path

from export import CASES, ROOT, WEIRC, arguments_for, build_wheel, pip

CALL = "import sys\nfrom ethosu.vela import vela\nprint(vela.main(sys.argv[1:]))"


class TestInstalling(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        venv.create(self.scratch / "env", symlinks=True)
        self.python = self.scratch / "env/bin/python"
        shutil.copy(CASES / "et_mlp/model.tosa", self.scratch / "out.tosa")

    def run_python(self, script, *arguments, path=""):
        command = [self.python, "-c", script, *arguments]
        return subprocess.run(command, env={"PATH": path}, capture_output=True, text=True)

    def test_from_a_git_url_it_uses_the_weirc_on_the_path(self):
        clone = self.scratch / "weir"
        shutil.copytree(ROOT / "packaging/python", clone / "packaging/python")
        for command in (["init"], ["add", "."], ["commit", "--message=Copy"]):
            git = ["git", "-c", "user.name=Weir", "-c", "user.email=weir@example.org", "-c", "commit.gpgsign=false"]
            subprocess.run(git + command, cwd=clone, check=True, capture_output=True)
        pip("--python", self.python, "install", "--no-index", f"git+{clone.as_uri()}#subdirectory=packaging/python")

        self.assertIn("weirc is not on PATH", self.run_python(CALL, *arguments_for(self.scratch)).stderr)
        run = self.run_python(CALL, *arguments_for(self.scratch), path=os.path.dirname(WEIRC))
        self.assertEqual((run.stdout, run.stderr), ("0\n", ""))
        self.assertTrue((self.scratch / "output/out_vela.npz").exists())

    def test_a_wheel_stands_in_for_vela_until_it_is_uninstalled(self):
        other = self.scratch / "env/lib/python{}.{}/site-packages/ethosu/vela".format(*sys.version_info)
        other.mkdir(parents=True)
        (other / "__init__.py").touch()
        (other / "vela.py").write_text("def main(args):\n    return 'the other compiler'\n")

        pip("--python", self.python, "install", "--no-index", build_wheel(self.scratch))
        self.assertEqual(self.run_python(CALL, *arguments_for(self.scratch)).stdout, "0\n")
        version = self.run_python("import importlib.metadata as m; print(m.version('weir-executorch'))").stdout
        as_command = self.run_python("from ethosu.vela.vela import main; main()", "--version").stdout
        self.assertEqual((version, as_command), (subprocess.check_output([WEIRC, "--version"], text=True),) * 2)

        pip("--python", self.python, "uninstall", "--yes", "weir-executorch")
        self.assertEqual(self.run_python(CALL).stdout, "the other compiler\n")


if __name__ == "__main__":
    unittest.main()
