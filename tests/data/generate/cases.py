"""What a case is, how its goldens are checked, and how it is written to disk."""

from __future__ import annotations

import shutil
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from data_sets import DataSets, write_data_sets
from flat import Tensor, run_reference
from graph import Graph

Build = Callable[[Graph], Tensor | Sequence[Tensor]]

SUFFIXES = {"int8": "", "uint8": "_u8", "int16": "_i16", "int32": "_i32", "float32": ""}
MAX_DRAWS = 8


@dataclass(frozen=True)
class Case:
    name: str
    purpose: str
    make: Callable[[np.random.Generator], tuple[bytes, DataSets]]  # the model and its inputs


class Suite:
    """A list of cases that share their number of data sets and their style of calibration (see Graph)."""

    def __init__(self, probing: bool, data_sets: int = 2) -> None:
        self.probing = probing
        self.data_sets = data_sets
        self.cases: list[Case] = []

    def add(self, name: str, purpose: str, build: Build, dtypes: str = "int8") -> None:
        """Add one case for each of the space-separated `dtypes`."""
        for dtype in dtypes.split():

            def make(rng: np.random.Generator, dtype: str = dtype) -> tuple[bytes, DataSets]:
                graph = Graph(rng, dtype, self.data_sets, self.probing)
                outputs = build(graph)
                return graph.finish([outputs] if isinstance(outputs, Tensor) else outputs)

            self.cases.append(Case(name + SUFFIXES[dtype], purpose, make))

    def case(self, dtypes: str = "int8") -> Callable[[Build], Build]:
        """Decorator form of `add`: the function gives the name and its docstring the purpose."""

        def register(build: Build) -> Build:
            self.add(build.__name__, build.__doc__ or "", build, dtypes)
            return build

        return register


def spread_fault(results: Sequence[np.ndarray]) -> str | None:
    """Why one output, taken over all data sets, would make a weak test; None if it would not."""
    values = np.ravel(results)
    distinct, counts = np.unique(values, return_counts=True)
    if len(results) > 1 and np.array_equal(results[0], results[1]):
        return "the same for both data sets"
    if values.dtype == bool:
        return None if 0.15 < values.mean() < 0.85 else "nearly all true or all false"
    if not np.isfinite(values).all():
        return "not finite"
    if len(distinct) < min(12, values.size // 4):
        return f"only {len(distinct)} distinct values"
    if counts.max() > 0.7 * values.size:
        return f"{counts.max() / values.size:.0%} of it is one value"
    if values.itemsize <= 2 and values.size >= 16:
        limits = np.iinfo(values.dtype)
        if np.mean(values == limits.max) > 0.15:
            return "saturated"
        if int(distinct[-1]) - int(distinct[0]) < (limits.max - limits.min) / 16:
            return "confined to a sixteenth of the range of its type"
    return None


def draw(case: Case) -> tuple[bytes, DataSets, DataSets]:
    """Model, inputs and goldens from the first seed, derived from the name, that spreads every output well."""
    for attempt in range(MAX_DRAWS):
        model, inputs = case.make(np.random.default_rng([zlib.crc32(case.name.encode()), attempt]))
        outputs = run_reference(model, inputs)
        faults = [f"output {i}: {fault}" for i, results in enumerate(zip(*outputs)) if (fault := spread_fault(results))]
        if not faults:
            return model, inputs, outputs
    raise ValueError(f"{case.name}: {'; '.join(faults)}")


def write_case(case: Case, folder: Path) -> None:
    """Write the model and its data. A changed model clears the folder first, since Vela's files would be stale."""
    model, inputs, outputs = draw(case)
    path = folder / "model.tflite"
    if path.exists() and path.read_bytes() != model:
        shutil.rmtree(folder)
    folder.mkdir(parents=True, exist_ok=True)
    write_data_sets(folder / "data.npz", inputs, outputs)
    path.write_bytes(model)
