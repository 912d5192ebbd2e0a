"""Dropping the rows that lack something the model reads, and saying why."""

from collections.abc import Iterable

import numpy as np

from sdtlang.arrays import Bools
from sdtlang.columns.operands import Operand, spelling
from sdtlang.columns.table import Table
from sdtlang.errors import Error, Note, quote_all
from sdtlang.syntax.tree import Node

# An expression, and the rows on which the model reads it. None is all of them.
Need = tuple[Node, Bools | None]


def drop_missing(table: Table, needs: Iterable[Need]) -> None:
    dropped = np.zeros(len(table), dtype=bool)
    reasons: dict[str, int] = {}
    for column, missing in _gaps(table, needs):
        made = missing & ~dropped & ~_lacks_source(table, column)
        if made.any():
            _check_defined(table, made)
            rows = f"{made.sum():,} of the rows"
            message = f"`{column.name}` has no value in {rows}, {_given(table, column, made)}"
            table.notes.append(Note(message, column.node.span, warning=True))
        dropped |= missing
        reasons.setdefault(column.name, int(missing.sum()))
    why = ", ".join(f"`{name}` is missing in {count:,}" for name, count in reasons.items())
    if dropped.all():
        raise Error(f"no rows are left: {why}", hint="the model needs rows that have every value")
    if dropped.any():
        table.notes.append(Note(f"dropped {dropped.sum():,} of {len(table):,} rows: {why}"))
        table.keep(np.flatnonzero(~dropped))


def refuse_missing(table: Table, needs: Iterable[Need]) -> None:
    """New data get a prediction for every row, so none can be dropped."""
    for column, missing in _gaps(table, needs):
        first = np.arange(len(table)) == missing.argmax()
        place = f"data row {table.rows[first][0] + 1}"
        raise column.error(f"has no value in {place}, {_given(table, column, first)}")


def _gaps(table: Table, needs: Iterable[Need]) -> list[tuple[Operand, Bools]]:
    columns = [(table.column(node), active) for node, active in needs]
    gaps = [(c, c.vector.missing & (True if active is None else active)) for c, active in columns]
    return [(column, missing) for column, missing in gaps if missing.any()]


def _lacks_source(table: Table, column: Operand) -> Bools:
    lacking = np.zeros(len(table), dtype=bool)
    for name in table.sources(column.node):
        lacking |= table.source[name].missing
    return lacking


def _given(table: Table, column: Operand, rows: Bools) -> str:
    values = {
        name: table.source[name].take(np.flatnonzero(rows)) for name in table.sources(column.node)
    }
    shown = (f"`{n}` is {quote_all(v.sorted_levels(), 4) or 'missing'}" for n, v in values.items())
    return "where " + (" and ".join(shown) or "it is NA")


def _check_defined(table: Table, rows: Bools) -> None:
    for node, positions in table.undefined:
        undefined = rows & np.isin(table.positions, positions)
        if undefined.any():
            place = f"data row {table.rows[undefined][0] + 1}"
            hint = "mend the data, or `filter()` such rows out"
            raise Error(f"`{spelling(node)}` is not a number in {place}", node.span, hint)
