"""The reference grid: made-up trials, in pairs of noise and signal, that quantities are read on."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from sdtlang.arrays import Floats, Indices
from sdtlang.design import Design
from sdtlang.errors import Error, Note
from sdtlang.ir import BlockRows, Rows
from sdtlang.posterior.crossing import followers
from sdtlang.posterior.variables import Variables, pinned

MAX_CELLS = 50_000


def check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise Error(
            f"the reference grid would have {cells:,} cells, and the limit is {MAX_CELLS:,}",
            hint="name fewer columns in `by`, or fewer values in `at`",
        )


@dataclass(frozen=True, eq=False)
class Grid:
    """Cells are sorted by the row of `labels` that they are averaged into."""

    variables: Variables
    design: Design  # it differs from the fitted one where a derived column is given a value
    sides: tuple[pd.DataFrame, ...]  # as noise and as signal trials; forced choice has one
    labels: pd.DataFrame
    row: Indices
    weights: Floats
    groups: frozenset[str]  # the grouping factors whose levels have their own effects
    criterion_only: bool
    notes: tuple[Note, ...]
    _rows: dict[frozenset[str], list[Rows]] = field(default_factory=dict, init=False)

    def average(self, values: Floats) -> Floats:
        """From cells to rows, on the last axis."""
        starts = np.flatnonzero(np.diff(self.row, prepend=-1))
        if len(starts) == len(self.row):
            return values
        return np.add.reduceat(values * self.weights, starts, axis=-1)

    def rows(self, anyone: Collection[str] = ()) -> list[Rows]:
        """What the model reads of each side. The grouping factors in `anyone` are at level 0."""
        key = frozenset(anyone)
        if key not in self._rows:
            self._rows[key] = [self._read(frame, key) for frame in self.sides]
        return self._rows[key]

    def _read(self, frame: pd.DataFrame, anyone: frozenset[str]) -> Rows:
        rows, _ = self.design.rows_with_new_levels(frame, self.groups | anyone)
        blocks = []
        for block, read in zip(self.design.ir.blocks, rows.blocks, strict=True):
            level = read.level * (block.group not in anyone)
            known = level < len(block.levels)
            blocks.append(BlockRows(level * known, read.matrix * known[:, None]))
        return replace(rows, blocks=tuple(blocks))

    def with_levels(self, name: str, rows: Indices) -> "Grid":
        """Give a derived column, on both sides, the values that it has in these data rows."""
        design, column = pinned(self.design, name)
        values = self.variables.design.columns[name].array[rows]
        sides = tuple(frame.assign(**{column: values}) for frame in self.sides)
        return replace(self, design=design, sides=sides)

    def with_values(self, name: str, values: Floats | float, *, add: bool = False) -> "Grid":
        """Set a covariate in each cell, or add to it, on the trials where it varies."""
        variables, is_source = self.variables, self.variables.is_source(name)
        if variables.separates(name):
            raise Error(
                f"`{name}` cannot have one value on both sides, as it is tied to the signal",
                hint=f"name it in `by`, or compute `{name}` from its size and the signal in a "
                "column statement, and give the size",
            )
        if left := [other for other in followers(variables, name) if other not in self.labels]:
            raise Error(
                f"in the data `{left[0]}` follows from `{name}`, so it cannot stay at its mean",
                hint=f"compute it in the formula, as in x:{name} or I({name}^2), or in a column "
                "statement; or give both in `at`",
            )
        design, column = (self.design, name) if is_source else pinned(self.design, name)
        sides = []
        for frame, varies in zip(self.sides, variables.varying_sides(name), strict=False):
            old = (frame if is_source else self.design.replay(frame))[name]
            new = (old + values if add else values) if varies else old
            sides.append(frame.assign(**{column: new}))
        if (signal := design.signal) and variables.sources(name) & set(signal.sources):
            noise, signals = map(design.is_signal, sides)
            if noise.any() or not signals.all() or not is_source:
                message = f"`{name}` cannot be set in this way, as it is tied to the signal"
                raise Error(message, hint="give values that its signal trials could have")
        return replace(self, design=design, sides=tuple(sides))
