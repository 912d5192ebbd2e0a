"""The variables of a linear formula, each as the columns that it can give a design matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from sdtlang.arrays import Bools, Floats, Indices
from sdtlang.columns.coding import Levels, recall
from sdtlang.columns.limits import MAX_MAGNITUDE, check_columns
from sdtlang.columns.operands import Operand, spelling
from sdtlang.columns.table import Table
from sdtlang.columns.vector import Vector
from sdtlang.design.contrasts import contrast_of
from sdtlang.errors import Error, quote_all, suggest
from sdtlang.syntax import deparse, match_arguments
from sdtlang.syntax.tree import Call, Node

PartKind = Literal["number", "contrast", "indicator", "monotonic"]


@dataclass(frozen=True, eq=False)
class Part:
    """One column of one variable. A factor's is held by level, with a last zero for code -1."""

    node: Node
    name: str
    kind: PartKind
    entries: Floats
    codes: Indices | None = None
    steps: int = 0  # of `mo()`, whose entries count the steps taken

    @property
    def values(self) -> Floats:
        return self.entries if self.codes is None else self.entries[self.codes]


@dataclass(frozen=True, eq=False)
class Factor:
    """A code of -1 marks a row on which the formula is not read."""

    column: Operand
    key: str
    levels: tuple[str, ...]
    codes: Indices
    table: Table

    def width(self, full: bool) -> int:
        return len(self.levels) - (not full)

    def parts(self, full: bool) -> list[Part]:
        return self._indicators if full else self._contrasts

    @cached_property
    def _indicators(self) -> list[Part]:
        return self._parts("indicator", self.levels, np.eye(len(self.levels)))

    @cached_property
    def _contrasts(self) -> list[Part]:
        memory = self.table.coding.contrasts
        coding = recall(memory, self.key, lambda: contrast_of(self.column, self.levels, self.table))
        return self._parts("contrast", coding.names, coding.matrix)

    def _parts(self, kind: PartKind, names: Sequence[str], matrix: Floats) -> list[Part]:
        return [
            Part(self.column.node, self.column.name + name, kind, np.append(entries, 0), self.codes)
            for name, entries in zip(names, matrix.T, strict=True)
        ]


@dataclass(frozen=True, eq=False)
class Numbers:
    """A variable whose columns are the same in any term."""

    columns: list[Part]

    def width(self, full: bool) -> int:
        return len(self.columns)

    def parts(self, full: bool) -> list[Part]:
        return self.columns


Variable = Factor | Numbers


def is_monotonic(node: Node) -> bool:
    return isinstance(node, Call) and node.function == "mo"


def column_of(node: Node) -> Node:
    """The expression to evaluate for a variable."""
    if isinstance(node, Call) and is_monotonic(node):
        return match_arguments(node, ["x"], required=1)["x"]
    return node


def variable(table: Table, node: Node, active: Bools | None) -> Variable:
    """`active` marks the rows on which the formula is read, if it is not read on all."""
    column = table.column(column_of(node))
    if is_monotonic(node):
        return Numbers([_monotonic(table, node, column, active)])
    if _is_factor(table, column, column.vector.kind not in ("number", "matrix")):
        return factor(table, column, active)
    if column.vector.kind != "matrix":
        return Numbers([Part(node, column.name, "number", finite(column, active))])
    parts = []
    for degree, values in enumerate(column.vector.values.T, start=1):
        name = column.name + str(degree) * (column.vector.values.shape[1] > 1)
        entries = finite(replace(column, vector=Vector("number", values)), active)
        parts.append(Part(node, name, "number", entries))
    return Numbers(parts)


def _is_factor(table: Table, column: Operand, seems_so: bool, role: str = "predictor") -> bool:
    """New data are read as the fitted data were, whatever their own type."""
    kind = "factor" if seems_so else "number"
    return table.coding.kinds.setdefault(f"{role} {column.name}", kind) == "factor"


def finite(column: Operand, active: Bools | None) -> Floats:
    values = column.numbers()
    wrong = ~np.isfinite(values)
    hint = "mend the data, or `filter()` such rows out"
    column.refuse(wrong if active is None else wrong & active, "be finite", hint)
    values = np.where(wrong, 0.0, values)
    column.refuse(
        np.abs(values) > MAX_MAGNITUDE, f"be smaller than {MAX_MAGNITUDE:g}", "rescale it"
    )
    return values


def factor(table: Table, column: Operand, active: Bools | None) -> Factor:
    key, levels = _levels(table, column, active)
    if len(levels) < 2:
        hint = "take it out of the formula, or keep rows with another value"
        raise column.error(f"is always {quote_all(levels)}, so it can have no effect", hint)
    return Factor(column, key, levels, level_codes(column, levels, active), table)


def _levels(table: Table, column: Operand, active: Bools | None) -> tuple[str, tuple[str, ...]]:
    """A parameter of signal trials does without the levels that only noise trials have."""
    memory, narrow = table.coding.levels, f"{column.name} on signal trials"

    def learn() -> Levels:
        column.check_not_numbers(f"; if they are labels, write factor({deparse(column.node)})")
        column.check_meant_as_labels()
        check_columns(len(column.categories().seen) - 1, column.node.span)
        return Levels(column.vector.sorted_levels(), column.vector.ordered)

    levels = recall(memory, f"predictor {column.name}", learn)
    if active is not None and table.learning:
        seen = set(column.categories().take(np.flatnonzero(active)).seen)
        if len(seen) < len(levels.labels):
            kept = tuple(level for level in levels.labels if level in seen)
            memory[f"predictor {narrow}"] = Levels(kept, levels.ordered)
    if active is not None and f"predictor {narrow}" in memory:
        return narrow, memory[f"predictor {narrow}"].labels
    return column.name, levels.labels


def level_codes(column: Operand, levels: tuple[str, ...], active: Bools | None) -> Indices:
    codes = column.categories().with_levels(levels).codes
    unseen = codes < 0 if active is None else (codes < 0) & active
    if unseen.any():
        label = column.vector.label(int(unseen.argmax()))
        message = f"`{column.name}` has the level `{label}`, which the fitted data did not have"
        raise Error(message, column.node.span, suggest(label, levels[:1000]))
    return codes


def _monotonic(table: Table, node: Node, column: Operand, active: Bools | None) -> Part:
    if column.vector.ordered:
        ranked = factor(table, column, active)
        taken, steps = np.maximum(ranked.codes, 0).astype(float), len(ranked.levels) - 1
        return Part(node, spelling(node), "monotonic", taken, steps=steps)
    if column.vector.has_levels:
        raise column.error("must be integers or an ordered factor", "use ordered(x, levels = ...)")
    values = finite(column, active)
    read = np.ones(len(values), dtype=bool) if active is None else active
    column.refuse(read & (values != np.round(values)), "be integers or an ordered factor")
    key = spelling(node) + " on signal trials" * (active is not None)
    low, high = recall(
        table.coding.constants, key, lambda: (float(values[read].min()), float(values[read].max()))
    )
    if low == high:
        raise column.error(f"is always {low:g}, so it can have no effect")
    column.refuse(read & ((values < low) | (values > high)), f"lie from {low:g} to {high:g}")
    return Part(node, spelling(node), "monotonic", values - low, steps=int(high - low))


def covariate(table: Table, node: Node, active: Bools | None) -> Floats:
    """A column as a nonlinear formula reads it: a two-level factor by its contrast."""
    column = table.column(node)
    values = _as_number(table, column, active)
    if active is None:
        return values
    # The formula is still worked out on the other rows, where 0 · log(0) would spoil it.
    key = f"{column.name} on noise trials"
    (stand_in,) = recall(table.coding.constants, key, lambda: (float(values[active][0]),))
    return np.where(active, values, stand_in)


def _as_number(table: Table, column: Operand, active: Bools | None) -> Floats:
    if not _is_factor(table, column, column.vector.has_levels, "covariate"):
        return finite(column, active)
    coded = factor(table, column, active)
    if len(coded.levels) > 2:
        raise column.error(
            f"has {len(coded.levels)} levels, but a nonlinear formula needs a number",
            "compare it with a level in a column statement, or move it to a parameter's formula",
        )
    return coded.parts(full=False)[0].values
