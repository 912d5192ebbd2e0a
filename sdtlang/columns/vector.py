"""The values of column expressions: R's numbers, logicals, text and factors, all held as floats."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sdtlang.arrays import LARGEST_EXACT_INTEGER, Bools, Floats, Indices
from sdtlang.columns.coding import Contrast
from sdtlang.columns.collation import number_label, sort_key
from sdtlang.syntax.tree import Binary, Node

Kind = Literal["number", "logical", "text", "factor", "matrix"]

_LOGICAL_LEVELS = ("FALSE", "TRUE")


@dataclass(frozen=True, eq=False)
class Vector:
    """Text and factors hold positions in `levels`. NaN is missing, whatever the kind."""

    kind: Kind
    values: Floats
    levels: tuple[str, ...] = ()
    per_row: bool = True  # otherwise a literal such as `2` or `c("a", "b")`
    ordered: bool = False
    numbers: tuple[float, ...] = ()  # what the levels were, in a factor made from numbers
    # What `contrasts()` says, or what the data carry: a matrix, or a function's name.
    contrasts: Node | Contrast | str | None = None
    compared: "tuple[Binary, Vector] | None" = None  # `key == "j"` and `key`, if made from that

    def __len__(self) -> int:
        return len(self.values)

    @property
    def has_levels(self) -> bool:
        return self.kind in ("text", "factor")

    @property
    def missing(self) -> Bools:
        absent = np.isnan(self.values)
        return np.asarray(absent.any(axis=1)) if self.kind == "matrix" else absent

    @property
    def codes(self) -> Indices:
        """Positions in `levels`, with -1 for missing."""
        return np.where(self.missing, -1, self.values).astype(np.intp)

    @property
    def counts(self) -> Indices:
        return np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]

    @property
    def seen(self) -> tuple[str, ...]:
        return tuple(self.levels[at] for at in np.flatnonzero(self.counts))

    def label(self, row: int) -> str:
        value = float(self.values[row])
        if np.isnan(value):
            return "NA"
        if self.kind == "number":
            return number_label(value)
        return (self.levels if self.has_levels else _LOGICAL_LEVELS)[int(value)]

    def labels(self) -> list[str]:
        return [self.label(row) for row in range(len(self))]

    def take(self, rows: Indices) -> "Vector":
        compared = self.compared and (self.compared[0], self.compared[1].take(rows))
        return replace(self, values=self.values[rows], compared=compared)

    def spread(self, size: int) -> "Vector":
        """A single value, on every row."""
        if self.per_row:
            return self
        return replace(self, values=np.repeat(self.values, size), per_row=True)

    def lookup(self, by_level: Sequence[float] | Floats) -> Floats:
        """One number for each level, spread over the rows."""
        return np.append(np.asarray(by_level, dtype=float), np.nan)[self.codes]

    def labelled(self) -> "Vector":
        """The same values, with levels. Numbers get theirs in numeric order."""
        if self.has_levels:
            return self
        if self.kind == "logical":
            return replace(self, kind="factor", levels=_LOGICAL_LEVELS, numbers=(0.0, 1.0))
        codes, distinct = pd.factorize(self.values, sort=True)
        numbers = tuple(distinct.tolist())
        factor = replace(self, kind="factor", values=_positions(codes), numbers=numbers)
        return factor.relabelled([number_label(number) for number in numbers])

    def relabelled(self, labels: Sequence[str]) -> "Vector":
        """Levels that get the same label are merged."""
        levels = tuple(dict.fromkeys(labels))
        renamed = replace(self, levels=tuple(labels))
        return renamed if len(levels) == len(labels) else renamed.with_levels(levels)

    def with_levels(self, levels: Sequence[str]) -> "Vector":
        """A factor with these levels. Any other value becomes missing."""
        old = self.labelled()
        if old.levels == tuple(levels):
            return replace(old, kind="factor")
        position = {level: at for at, level in enumerate(levels)}
        number = dict(zip(old.levels, old.numbers, strict=False))
        return replace(
            old,
            kind="factor",
            values=old.lookup([position.get(level, np.nan) for level in old.levels]),
            levels=tuple(levels),
            numbers=tuple(number.get(level, np.nan) for level in levels) if number else (),
        )

    def extending(self, levels: Sequence[str]) -> "Vector":
        """A factor with these levels first, and after them any others that occur."""
        return self.with_levels(tuple(dict.fromkeys((*levels, *self.labelled().seen))))

    def sorted_levels(self) -> tuple[str, ...]:
        """The levels that R's `factor()` would give."""
        seen = self.labelled().seen
        return tuple(sorted(seen, key=sort_key)) if self.kind == "text" else seen

    def to_series(self, index: "pd.Index[Any]") -> "pd.Series[Any]":
        if self.has_levels:
            levels = pd.CategoricalDtype(pd.Index(self.levels, dtype="str"), self.ordered)
            factor = pd.Series(pd.Categorical.from_codes(self.codes, dtype=levels), index)
            return factor.astype("str") if self.kind == "text" else factor
        numbers = pd.Series(self.values, index)
        if self.kind == "logical":
            return numbers.astype("boolean") if self.missing.any() else numbers.astype(bool)
        return numbers


def literal(kind: Kind, *values: float) -> Vector:
    return Vector(kind, np.array(values, dtype=float), per_row=False)


def literal_text(*labels: str) -> Vector:
    return literal("text", *range(len(labels))).relabelled(labels)


def from_series(series: "pd.Series[Any]") -> Vector:
    if isinstance(series.dtype, pd.CategoricalDtype):
        names = from_series(pd.Series(series.cat.categories))
        factor = Vector(
            "factor",
            _positions(series.cat.codes.to_numpy()),
            ordered=bool(series.cat.ordered),
            numbers=() if names.has_levels else tuple(names.values.tolist()),
        )
        return factor.relabelled(names.labels())
    if series.dtype == object:
        series = series.convert_dtypes()
    if pd.api.types.is_bool_dtype(series):
        return Vector("logical", series.to_numpy(dtype=float, na_value=np.nan))
    if pd.api.types.is_any_real_numeric_dtype(series):
        values = series.to_numpy(dtype=float, na_value=np.nan)
        # Long identifiers would merge as floats, so they stay text.
        if (
            pd.api.types.is_float_dtype(series)
            or not (np.abs(values) >= LARGEST_EXACT_INTEGER).any()
        ):
            return Vector("number", values)
    codes, distinct = pd.factorize(series)
    return Vector("text", _positions(codes)).relabelled([str(value) for value in distinct.tolist()])


def _positions(codes: NDArray[np.integer[Any]]) -> Floats:
    return np.where(codes < 0, np.nan, codes)
