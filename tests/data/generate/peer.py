"""Compile cases with an installed Vela, the compiler that Weir is compared with."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

TIMEOUT_SECONDS = 300


def _flags(npu: str, system: str, memory: str, goal: str, *extra: str) -> list[str]:
    return [
        *("--config", "Arm/vela.ini", "--accelerator-config", f"ethos-{npu}", "--system-config", system),
        *("--memory-mode", memory, "--optimise", goal, *extra),
    ]


_HIGH_END, _DEEP, _U65 = "Ethos_U55_High_End_Embedded", "Ethos_U55_Deep_Embedded", "Ethos_U65_High_End"
_FLASH, _DRAM, _CACHE = "Ethos_U85_SYS_Flash_", "Ethos_U85_SYS_DRAM_", ("--arena-cache-size", "393216")
PROFILES = {
    "u55-128-perf": _flags("u55-128", _HIGH_END, "Shared_Sram", "Performance"),
    "u55-128-size": _flags("u55-128", _HIGH_END, "Shared_Sram", "Size"),
    "u55-32-size": _flags("u55-32", _DEEP, "Shared_Sram", "Size"),
    "u55-64-perf": _flags("u55-64", _DEEP, "Shared_Sram", "Performance"),
    "u55-256-sram": _flags("u55-256", _HIGH_END, "Sram_Only", "Performance"),
    "u65-256-ded": _flags("u65-256", _U65, "Dedicated_Sram", "Performance", "--arena-cache-size", "98304"),
    "u65-512-ded": _flags("u65-512", _U65, "Dedicated_Sram", "Performance", "--arena-cache-size", "393216"),
    "u55-128-size-legacy": _flags("u55-128", _HIGH_END, "Shared_Sram", "Size", "--debug-force-legacy-core"),
    "u85-256-perf": _flags("u85-256", _FLASH + "High", "Shared_Sram", "Performance"),
    "u85-256-size": _flags("u85-256", _FLASH + "High", "Shared_Sram", "Size"),
    "u85-128-size": _flags("u85-128", _FLASH + "Low", "Shared_Sram", "Size"),
    "u85-512-sram": _flags("u85-512", _FLASH + "High", "Sram_Only", "Performance"),
    "u85-1024-ded": _flags("u85-1024", _DRAM + "Mid", "Dedicated_Sram", "Performance", *_CACHE),
    "u85-2048-ded": _flags("u85-2048", _DRAM + "High", "Dedicated_Sram", "Performance", *_CACHE),
}


def compile_case(folder: Path, profile: str) -> None:
    """Make vela/<profile>.tflite, or the same in vela-u85, unless it is there."""
    target = folder / ("vela-u85" if profile.startswith("u85") else "vela") / f"{profile}.tflite"
    if target.exists():
        return
    with tempfile.TemporaryDirectory() as work:
        vela = shlex.split(os.environ.get("VELA", "vela"))
        command = [*vela, str((folder / "model.tflite").resolve()), "--output-dir", work, *PROFILES[profile]]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, timeout=TIMEOUT_SECONDS)
        target.parent.mkdir(exist_ok=True)
        shutil.copy(Path(work, "model_vela.tflite"), target)
