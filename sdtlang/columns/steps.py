"""Column, `contrasts()` and `filter()` statements, run in file order."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from sdtlang.columns.coding import Levels, recall
from sdtlang.columns.table import CONSTANTS, Table
from sdtlang.errors import Error, Note, quote_all
from sdtlang.model.spec import Column, Contrasts, Filter, Step
from sdtlang.syntax import names, names_in
from sdtlang.syntax.tree import Name, Node


def needed_for(steps: Sequence[Step], nodes: Iterable[Node]) -> set[int]:
    """The positions of the statements, filters aside, that these expressions rest on."""
    wanted, needed = set(names_in(*nodes)), set()
    for position, step in reversed(list(enumerate(steps))):
        if _target(step) in wanted:
            wanted = (wanted - {_target(step)}) | set(names_in(_input(step)))
            needed.add(position)
    return needed


def run(
    table: Table, steps: Sequence[Step], needed: Collection[int], optional: Collection[int] = ()
) -> None:
    """An `optional` statement is run only if the data have all that it reads."""
    skipped: set[str | None] = set()
    for position, step in enumerate(steps):
        present = all(
            name not in skipped and (name in table or name in CONSTANTS)
            for name in names_in(_input(step))
        )
        if position in needed or (position in optional and present):
            table.enter(f"statement {position + 1}: ")
            _run(table, step)
            skipped.discard(_target(step))
        else:
            skipped.add(_target(step))
    table.enter("")


def _target(step: Step) -> str | None:
    match step:
        case Column(name) | Contrasts(name):
            return name
    return None


def _input(step: Step) -> Node:
    match step:
        case Column(_, node) | Filter(node):
            return node
    return Name(step.column, span=step.span)


def _run(table: Table, step: Step) -> None:
    match step:
        case Filter():
            _filter(table, step)
        case Column():
            _define(table, step)
        case Contrasts(name, value):
            column = table.column(_input(step))
            factor = column.categories()
            if column.vector.kind != "factor":
                key = f"contrasts({name})"
                known = recall(table.coding.levels, key, lambda: Levels(factor.sorted_levels()))
                factor = factor.extending(known.labels)
            table.define(name, replace(factor, contrasts=value), column.node)


def _define(table: Table, step: Column) -> None:
    column = table.column(step.value)
    if column.vector.kind == "matrix":
        column.numbers()
    before = table.defined.get(step.name) or table.source.get(step.name)
    if before is not None and before.contrasts is not None and column.vector.contrasts is None:
        message = f"`{step.name}` loses its contrasts here, as it would in R"
        hint = "to code it, put `contrasts()` after this line"
        table.notes.append(Note(message, step.span, hint, warning=step.name in table.defined))
    table.define(step.name, column.vector, step.value)


def _filter(table: Table, step: Filter) -> None:
    condition = table.column(step.condition)
    if condition.vector.kind == "number":
        neither = ~np.isin(condition.vector.values, (0, 1)) & ~condition.vector.missing
        condition.refuse(neither, "be TRUE or FALSE", "compare it with a value")
    truth = condition.truth()
    kept, unknown = np.flatnonzero(truth == 1), int(np.isnan(truth).sum())
    if not len(kept):
        raise Error("this filter leaves no rows", step.span, _values_read(table, step.condition))
    if len(kept) < len(table):
        reason = f"; it could not be decided for {unknown:,}, which were dropped" * bool(unknown)
        message = (
            f"the filter `{condition.name}` keeps {len(kept):,} of {len(table):,} rows{reason}"
        )
        table.notes.append(Note(message))
        table.keep(kept)


def _values_read(table: Table, condition: Node) -> str | None:
    columns = (table.column(name) for name in names(condition) if name.text in table)
    return next((f"`{c.name}` has {quote_all(c.vector.sorted_levels())}" for c in columns), None)
