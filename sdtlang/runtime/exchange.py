"""The files that CmdStan reads and writes: JSON in, CSV out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from stanio.json import dump_stan_json

from sdtlang.arrays import Floats

Values: TypeAlias = Mapping[str, Any]


def write_values(path: Path, values: Values) -> str:
    # Stan would take a Python tuple for one of its own tuples, which no program here has.
    arrays = {name: np.asarray(value) for name, value in values.items()}
    path.write_text(dump_stan_json(arrays), encoding="utf-8")
    return str(path)


@dataclass(frozen=True)
class Output:
    """A CSV file of CmdStan's, not yet turned into numbers."""

    header: list[str]
    rows: list[bytes]
    warmup: int = 0

    @classmethod
    def read(cls, path: Path) -> "Output":
        lines: list[bytes] = []
        warmup = 0
        # What follows the last line break was cut short.
        for line in map(bytes.strip, path.read_bytes().split(b"\n")[:-1]):
            if line.startswith(b"# Adaptation terminated"):
                warmup = max(0, len(lines) - 1)
            elif line and not line.startswith(b"#"):
                lines.append(line)
        return cls(lines[0].decode().split(",") if lines else [], lines[1:], warmup)

    def after_warmup(self) -> "Output":
        """Without the rows that `save_warmup` adds."""
        return Output(self.header, self.rows[self.warmup :])

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(column.partition(".")[0] for column in self.header))

    def numbers(self, names: Sequence[str]) -> dict[str, Floats]:
        """Each variable as (row, element), in Stan's order: the first index varies fastest.

        A variable of size zero has no column in the file, so an unknown name has size zero.
        """
        columns: dict[str, list[int]] = {name: [] for name in names}
        for index, column in enumerate(self.header):
            columns.get(column.partition(".")[0], []).append(index)
        used = [index for indices in columns.values() for index in indices]
        table = np.loadtxt(self.rows, delimiter=",", comments=None, usecols=used, ndmin=2)
        ends = np.cumsum([len(indices) for indices in columns.values()])
        return dict(zip(columns, np.split(table, ends[:-1], axis=1), strict=True))
