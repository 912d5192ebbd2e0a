"""R's `model.matrix`, with brms's names for the columns.

In `~ a + a:b`, the term `a` is coded by contrasts, since without `a` it is empty. In `a:b`, `b`
gets contrasts, since `a` came earlier; `a` gets a column for each level, since `b` did not.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod

import numpy as np

from sdtlang.arrays import Bools, Floats
from sdtlang.columns.limits import check_columns
from sdtlang.columns.table import Table
from sdtlang.design.variables import Factor, Part, Variable, is_monotonic, variable
from sdtlang.errors import Error, Span
from sdtlang.model.spec import Term, Terms
from sdtlang.syntax.tree import Node

INTERCEPT = "Intercept"

_BRMS_SPELLING = str.maketrans(
    dict.fromkeys(" ()[],\"'?", "")
    | {"+": "P", "-": "M", "*": "MU", "/": "D", "^": "E", "=": "EQ", "$": "USD"}
)


def brms_name(name: str) -> str:
    return name.translate(_BRMS_SPELLING)


@dataclass(frozen=True, eq=False)
class Column:
    """A product of parts. The intercept has none."""

    parts: tuple[Part, ...]

    @cached_property
    def name(self) -> str:
        return brms_name(":".join(part.name for part in self.parts)) or INTERCEPT

    @property
    def steps(self) -> int:
        """`mo()` takes a column of the matrix for each of its steps."""
        return sum(part.steps for part in self.parts)


@dataclass(frozen=True, eq=False)
class Matrix:
    """Monotonic columns come last, so the others' positions are those in `values`."""

    columns: tuple[Column, ...]
    rows: int
    active: Bools | None

    @property
    def width(self) -> int:
        return sum(column.steps or 1 for column in self.columns)

    @property
    def plain(self) -> list[Column]:
        return [column for column in self.columns if not column.steps]

    @cached_property
    def values(self) -> Floats:
        values = np.ones((self.rows, self.width), order="F")
        start = 0
        for column in self.columns:
            target = values[:, start : start + (column.steps or 1)]
            for part in column.parts:
                entries = part.values[:, None]
                target *= part.steps * (entries > np.arange(part.steps)) if part.steps else entries
            start += target.shape[1]
        return values

    def where_read(self, values: Floats) -> Floats:
        return values if self.active is None else values[self.active]


def model_matrix(
    table: Table, terms: Terms, span: Span, *, cmc: bool = True, active: Bools | None = None
) -> Matrix:
    """With `cmc` off, a formula without an intercept is coded as if it had one."""
    check_columns(len(terms.terms), span)
    nodes = dict.fromkeys(node for term in terms.terms for node in term.variables)
    variables = {node: variable(table, node, active) for node in nodes}
    monotonic = [term for term in terms.terms if any(map(is_monotonic, term.variables))]
    plain = [term for term in terms.terms if not any(map(is_monotonic, term.variables))]
    for term in monotonic:
        if sum(map(is_monotonic, term.variables)) > 1:
            raise Error("a term can hold only one `mo()`", term.variables[-1].span)
    coded = _coded(plain, variables, terms.intercept or not cmc)
    coded += _coded(monotonic, variables, True)
    widths = (prod(each.width(full) for each, full in term) for term in coded)
    check_columns(terms.intercept + sum(widths), span)
    columns = [Column(())] * terms.intercept
    for chosen in coded:
        slowest_first = (each.parts(full) for each, full in reversed(chosen))
        columns += [Column(parts[::-1]) for parts in product(*slowest_first)]
    matrix = Matrix(tuple(columns), len(table), active)
    check_columns(matrix.width, span)
    _check_names(columns, span)
    return matrix


def _coded(
    terms: Sequence[Term], variables: Mapping[Node, Variable], intercept: bool
) -> list[list[tuple[Variable, bool]]]:
    """Each term's variables, and whether each gets a column for every level."""
    earlier: list[set[Variable]] = [set()]
    coded = []
    for term in terms:
        members = [variables[node] for node in term.variables]
        chosen = []
        for each in members:
            rest = set(members) - {each}
            chosen.append((each, not intercept or not any(rest <= other for other in earlier)))
            # Only the first factor stands in for a missing intercept.
            intercept = intercept or isinstance(each, Factor)
        earlier.append(set(members))
        coded.append(chosen)
    return coded


def _check_names(columns: Sequence[Column], span: Span) -> None:
    named: dict[str, Column] = {}
    for column in columns:
        if (other := named.setdefault(column.name, column)) is not column:
            raise Error(
                f"{_origin(other)} and {_origin(column)} would both be called `{column.name}`",
                column.parts[-1].node.span if column.parts else span,
                "rename one of the columns or levels",
            )


def _origin(column: Column) -> str:
    described = (
        f"`{part.name}`"
        if part.codes is None
        else f"`{part.name}` (from the factor `{part.node.span.text}`)"
        for part in column.parts
    )
    return " times ".join(described) or "the intercept"
