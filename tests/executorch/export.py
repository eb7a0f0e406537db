# mypy: allow-untyped-defs
"""Plays ExecuTorch's part: calls the compiler as its exporter does, and runs the result as its runtime does."""

import functools
import importlib
import itertools
import math
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
CASES = ROOT / "tests/data/tosa"
WEIRC = os.environ["BUILT_WEIRC"]
INSTALLED = tempfile.TemporaryDirectory()

U55 = ("ethos-u55-128", "Ethos_U55_High_End_Embedded", "Shared_Sram")
U65 = ("ethos-u65-256", "Ethos_U65_High_End", "Dedicated_Sram_384KB")
U85 = ("ethos-u85-256", "Ethos_U85_SYS_DRAM_Mid", "Sram_Only")
FOR_LINUX = ["--separate-io-regions", "--cop-format=COP2"]


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", "--isolated", *arguments], check=True)


def build_wheel(folder):
    pip("wheel", "--no-index", "--wheel-dir", folder, "--config-settings", f"weirc={WEIRC}", ROOT / "packaging/python")
    return next(Path(folder).glob("*.whl"))


@functools.cache
def installed_vela():
    pip("install", "--no-index", "--root-user-action=ignore", "--target", INSTALLED.name, build_wheel(INSTALLED.name))
    sys.path.insert(0, INSTALLED.name)
    return importlib.import_module("ethosu.vela.vela")


def arguments_for(folder, target=U55, extra=(), last=()):
    accelerator, system, mode = target
    flags = [*extra, f"--accelerator-config={accelerator}", "--config=Arm/vela.ini", "--output-format=raw"]
    flags += [f"--system-config={system}", f"--memory-mode={mode}", f"--output-dir={folder}/output"]
    return " ".join([*flags, f"{folder}/out.tosa", *last]).split(" ")


def data_of(case):
    """The first set of inputs and of outputs, as bytes."""
    with np.load(CASES / case / "data.npz") as data:
        counts = {role: sum(name.startswith(f"{role}0_") for name in data) for role in ("in", "out")}
        return [[data[f"{role}0_{i}"].tobytes() for i in range(count)] for role, count in counts.items()]


class ExportTest(unittest.TestCase):
    def setUp(self):
        self.vela = installed_vela()
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(mock.patch.dict(os.environ, WEIRC="", WEIR_KEEP="", WEIR_PROJECTS=""))

    def export(self, case, target=U55, extra=(), last=(), folder="export"):
        """`case` is a name, or a graph's bytes. Returns the arrays that ExecuTorch reads."""
        folder = self.scratch / folder
        folder.mkdir(parents=True, exist_ok=True)
        graph = case if isinstance(case, bytes) else (CASES / case / "model.tosa").read_bytes()
        (folder / "out.tosa").write_bytes(graph)
        self.vela.main(arguments_for(folder, target, extra, last))
        keys = itertools.product(("input", "output"), ("shape", "elem_size", "offset", "region"))
        with np.load(folder / "output/out_vela.npz", allow_pickle=False) as archive:
            return {key: archive[key] for key in ("cmd_data", "weight_data", "scratch_shape", *map("_".join, keys))}

    def places_of(self, arrays, role, region):
        """The offset and size of each input or output."""
        columns = [arrays[f"{role}_{key}"] for key in ("shape", "elem_size", "offset", "region")]
        places = []
        for shape, element_bytes, offset, its_region in zip(*columns, strict=True):
            self.assertEqual((len(shape), its_region), (6, region))
            self.assertIn(element_bytes, (1, 2, 4))
            places.append((int(offset), int(math.prod(shape) * element_bytes)))
        # Only an output may be listed twice.
        in_order = sorted(places if role == "input" else set(places))
        for (offset, size), (next_offset, _) in itertools.pairwise(in_order):
            self.assertLessEqual(offset + size, next_offset)
        if region == 1 and places:
            self.assertLessEqual(sum(in_order[-1]), arrays["scratch_shape"][0])
        return places

    def run_delegate(self, arrays, inputs, fast_bytes=0, for_linux=False):
        self.assertEqual(arrays["scratch_shape"].dtype, np.int64)
        command = [os.environ["RUN_DELEGATE"]]
        for key in ("cmd_data", "weight_data"):
            command.append(self.scratch / key)
            command[-1].write_bytes(arrays[key].tobytes())
        command += [arrays["scratch_shape"][0], fast_bytes]
        input_region, output_region = (3, 4) if for_linux else (1, 1)
        for i, (place, value) in enumerate(zip(self.places_of(arrays, "input", input_region), inputs, strict=True)):
            self.assertEqual(place[1], len(value))
            command += ["in", input_region, *place, self.scratch / f"in{i}"]
            command[-1].write_bytes(value)
        outputs = []
        for i, place in enumerate(self.places_of(arrays, "output", output_region)):
            outputs.append(self.scratch / f"out{i}")
            command += ["out", output_region, *place, outputs[-1]]
        run = subprocess.run(list(map(str, command)), capture_output=True, text=True)
        self.assertEqual(run.returncode, 0, run.stderr)
        return [file.read_bytes() for file in outputs]

    def assert_exact(self, case, arrays, **memories):
        inputs, outputs = data_of(case)
        self.assertTrue(self.run_delegate(arrays, inputs, **memories) == outputs, "the outputs differ")
