"""Mends ExecuTorch's arguments, which it joins with blanks and splits again, paths and all."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable

FLAG = re.compile(r"--[a-z][a-z0-9-]*(=.*)?|-[a-z]", re.DOTALL)


@dataclass(frozen=True)
class Call:
    model: Path
    flags: tuple[str, ...]

    def value_of(self, flag: str, default: str = "") -> str:
        """The last one given counts, as in weirc."""
        value = default
        for previous, argument in zip(("", *self.flags), self.flags):
            if previous == flag:
                value = argument
            elif argument.startswith(f"{flag}="):
                value = argument.partition("=")[2]
        return value


def find_model(pieces: list[str]) -> slice:
    """The pieces of the model's path: the longest run that names a file or, if none does, the likeliest."""
    ends = [index + 1 for index, piece in enumerate(pieces) if piece.endswith((".tosa", ".tflite"))]
    if not ends:
        raise ValueError(f"no .tosa file is among the arguments: {' '.join(pieces)}")
    runs = [slice(start, ends[-1]) for start in range(ends[-1])]
    files = [run for run in runs if os.path.isfile(" ".join(pieces[run]))]
    absolute = [run for run in runs if os.path.isabs(pieces[run.start])]
    return files[0] if files else (absolute or runs)[-1]


def join_flags(pieces: list[str]) -> list[str]:
    """Whatever lies between two flags is the value of the first."""
    groups: list[list[str]] = []
    for piece in pieces:
        if FLAG.fullmatch(piece) or not groups:
            groups.append([])
        groups[-1].append(piece)
    arguments = []
    for first, *rest in groups:
        words = [" ".join([first, *rest])] if "=" in first else [first, " ".join(rest)]
        arguments += [word.strip(" ") for word in words]
    return [argument for argument in arguments if argument]


def parse(arguments: Iterable[str | Path]) -> Call:
    pieces = " ".join(map(str, arguments)).split(" ")
    model = find_model(pieces)
    flags = join_flags(pieces[: model.start]) + join_flags(pieces[model.stop :])
    return Call(Path(" ".join(pieces[model])).absolute(), tuple(flags))
