"""The function that ExecuTorch calls for each partition, which here runs weirc (docs/pytorch.md)."""

from __future__ import annotations

import hashlib
import logging
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterable

from .arguments import Call, parse

LOG = logging.getLogger("weir")
WARNING_PREFIX = "weirc: warning: "


class WeirError(RuntimeError):
    """The partition was not compiled."""


def find_weirc() -> str:
    own = Path(__file__).with_name("weirc")
    program = os.environ.get("WEIRC") or (str(own) if own.exists() else shutil.which("weirc"))
    if not program:
        raise WeirError("weirc is not on PATH; install Weir, or set WEIRC to the program")
    return program


def run_weirc(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    program = find_weirc()
    try:
        return subprocess.run(
            [program, *arguments], stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace"
        )
    except OSError as error:
        raise WeirError(f"{program} cannot be run: {error.strerror}") from error


def results_of(call: Call) -> list[Path]:
    """The compiled model in either format, and then what else a reader might take for this partition's."""
    folder = Path(call.value_of("--output-dir", "output"))
    endings = ("vela.npz", "vela.tflite", "sg0_vela.npz", "debug.xml")
    return [folder / f"{call.model.stem}_{ending}" for ending in endings]


def keep(call: Call, folder: Path) -> Path:
    """Copies the graph there, beside a project. One that exists may have been tuned, so it is left alone."""
    graph = call.model.read_bytes()
    target = call.value_of("--accelerator-config") + call.value_of("--memory-mode")
    kept = folder.absolute() / f"partition_{hashlib.sha256(graph + target.encode()).hexdigest()[:8]}{call.model.suffix}"
    folder.mkdir(parents=True, exist_ok=True)
    kept.write_bytes(graph)
    project = kept.with_suffix(".weir")
    if not project.exists():
        # A graph that does not fit needs its project most. Any other failure is the real compile's to report.
        with tempfile.TemporaryDirectory() as unwanted:
            run_weirc(kept, *call.flags, "--allow-overflow", "--output-dir", unwanted, "--save-project", project)
    LOG.info("kept this partition as %s", kept)
    return kept


def compile_partition(call: Call) -> None:
    # All partitions may share one folder, and ExecuTorch would pack the last one's stream in place of a missing one.
    results = results_of(call)
    for result in results:
        result.unlink(missing_ok=True)

    if projects := os.environ.get("WEIR_PROJECTS"):
        call = Call(call.model, (*call.flags, f"--tuned-projects={os.path.expanduser(projects)}"))
    run = run_weirc(call.model, *call.flags)
    # Only now, or a partition that is new would find its own untuned project, and nobody be told.
    where_kept = ""
    if (folder := os.environ.get("WEIR_KEEP")) and call.model.is_file():
        where_kept = f"\nThe graph is kept as {keep(call, Path(folder).expanduser())}, which weir opens."

    if run.returncode != 0:
        raise WeirError(f"{run.stderr.strip() or f'{run.args[0]} ended with status {run.returncode}'}{where_kept}")
    if not any(result.exists() for result in results[:2]):
        raise WeirError(f"{run.args[0]} did not write {results[0]}")
    for line in run.stderr.splitlines():
        # Whoever has tuned must hear if that was not honoured. Any other export stays quiet.
        LOG.log(logging.WARNING if projects and line.startswith(WARNING_PREFIX) else logging.INFO, "%s", line)
    LOG.info("%s", run.stdout.rstrip())


def main(args: Iterable[str | Path] | None = None) -> int:
    """Compiles the graph that `args` name, or raises. Without `args` it is Vela's `vela` command, and runs weirc."""
    if args is None:
        return subprocess.run([find_weirc(), *sys.argv[1:]]).returncode
    compile_partition(parse(args))
    return 0
