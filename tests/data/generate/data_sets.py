"""A case's inputs and outputs as one NumPy archive."""

from __future__ import annotations

import zipfile
from pathlib import Path

import numpy as np

DataSets = list[list[np.ndarray]]  # [data set][model input or output]


def write_data_sets(path: Path, inputs: DataSets, outputs: DataSets) -> None:
    """Like numpy.savez(), but always little-endian and in C order, and the same bytes on any day."""
    with zipfile.ZipFile(path, "w") as archive:
        for prefix, data_sets in (("in", inputs), ("out", outputs)):
            for k, values in enumerate(data_sets):
                for i, value in enumerate(values):
                    with archive.open(zipfile.ZipInfo(f"{prefix}{k}_{i}.npy"), "w") as entry:
                        np.save(entry, value.astype(value.dtype.newbyteorder("<"), order="C"))
