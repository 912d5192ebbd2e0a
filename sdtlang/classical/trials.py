"""The columns that an analysis names, read by the same rules as a model's."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from sdtlang.arrays import Bools, Floats, Indices
from sdtlang.columns import steps
from sdtlang.columns.coding import Coding
from sdtlang.columns.collation import label_number, lookalikes
from sdtlang.columns.missing import drop_missing
from sdtlang.columns.operands import Operand
from sdtlang.columns.table import Table
from sdtlang.columns.two_values import no_and_yes, time_outs
from sdtlang.data import Data, read
from sdtlang.data.cells import narrowed
from sdtlang.data.notes import attached
from sdtlang.errors import Error, Note, Source, Span, quote_all, warn
from sdtlang.model.spec import Filter
from sdtlang.syntax import deparse, parse_expression, quote_string
from sdtlang.syntax.tree import Name, Node

Names: TypeAlias = str | Iterable[str] | None


def listed(names: Names, columns: Collection[str] = ()) -> list[str]:
    """Names given as a list, or in one string with commas between them."""
    if isinstance(names, str):
        return [names] if names in columns else [name.strip() for name in names.split(",")]
    return [] if names is None else [str(name) for name in names]


@dataclass(frozen=True)
class Groups:
    """The combinations of some columns that occur, in the order of their levels."""

    keys: pd.DataFrame
    of_row: Indices

    def __len__(self) -> int:
        return len(self.keys)

    def total(self, values: Floats) -> Indices:
        return np.bincount(self.of_row, values, len(self)).astype(np.intp)

    def rows(self) -> list[Indices]:
        order = np.argsort(self.of_row, kind="stable")
        return np.split(order, np.bincount(self.of_row).cumsum()[:-1])


class Trials:
    """Call `need` for each option, then `drop_incomplete`, and then read the columns."""

    def __init__(self, data: Data, filter: str | None) -> None:
        self.frame = read(data)
        self._table = Table(self.frame, Coding(), learning=True)
        self._table.notes += self.frame.attrs["notes"]
        self._needed: list[Node] = []
        if filter is not None:
            condition = self._parsed(filter, "filter")
            steps.run(self._table, [Filter(condition, span=condition.span)], needed={0})

    def __len__(self) -> int:
        return len(self._table)

    @property
    def notes(self) -> list[Note]:
        return self._table.notes

    @property
    def kept(self) -> Indices:
        return self._table.positions

    def need(self, text: object, option: str) -> Node:
        """A column or an expression."""
        self._needed.append(self._parsed(text, option))
        return self._needed[-1]

    def need_columns(self, names: Names, option: str) -> list[Node]:
        texts = listed(names, self.frame.columns)
        if len(set(texts)) < len(texts):
            raise Error(f"`{option}` names a column twice")
        nodes = [_name(text, option) for text in texts]
        self._needed += nodes
        return nodes

    def _parsed(self, text: object, option: str) -> Node:
        if not isinstance(text, str):
            raise Error(f"`{option}` must be text: a column's name, or an expression of columns")
        return _name(text, option) if text in self._table else parse_expression(text, option)

    def drop_incomplete(self) -> None:
        drop_missing(self._table, [(node, None) for node in self._needed])

    def column(self, node: Node) -> Operand:
        return self._table.column(node)

    def counts(self, node: Node | None) -> Floats:
        if node is None:
            return np.ones(len(self))
        counts = self.column(node).whole_numbers()
        self.column(node).refuse(counts > 1e12, "be a count of at most 1e12")
        return counts

    def yes(self, node: Node, option: str, meaning: str) -> Bools:
        """Which rows have the "yes" value of a two-valued column. A note states the choice."""
        column = self.column(node)
        column.check_not_numbers()
        if option != "signal" and (problem := time_outs(column.vector)):
            hint = "keep the real answers with `filter`, or write `%in%` for `==` if you mean it"
            raise Error(problem.message, problem.span, hint)
        try:
            labels = no_and_yes(column.vector, option, deparse(node), node.span)
        except Error as error:
            raise Error(error.message, error.span, _comparisons(column, option)) from None
        is_yes: Bools = column.categories().with_levels(labels).values == 1
        self.notes.append(Note(f"{meaning} where `{column.name}` is `{labels[1]}`"))
        return is_yes

    def signal(self, node: Node) -> Bools:
        is_signal = self.yes(node, "signal", "signal trials are those")
        if is_signal.all() or not is_signal.any():
            lacking = "noise" if is_signal.all() else "signal"
            raise self.column(node).error(f"leaves no {lacking} trials", "both kinds are needed")
        return is_signal

    def groups(self, nodes: Sequence[Node]) -> Groups:
        of_row = np.zeros(len(self), dtype=np.intp)
        columns = [self.column(node) for node in nodes]
        for column in columns:
            levels = column.vector.sorted_levels()
            codes = column.categories().with_levels(levels).codes
            of_row = pd.factorize(of_row * len(levels) + codes, sort=True)[0]
            self.notes.extend(_alike(column.name, alike) for alike in lookalikes(levels))
        examples = np.zeros(of_row.max() + 1, dtype=np.intp)
        examples[of_row] = self.kept
        keys = {c.name: _labels(self.frame[c.name].iloc[examples]) for c in columns}
        return Groups(pd.DataFrame(keys, index=pd.RangeIndex(len(examples))), of_row)


def _name(text: str, option: str) -> Node:
    return Name(text, span=Span(Source(option, text), 0, len(text)))


def _comparisons(column: Operand, option: str) -> str:
    seen = column.vector.sorted_levels()
    if alike := lookalikes(seen):
        return f"{quote_all(alike[0])} differ only in case or spacing: mend the data"
    if len(seen) > 2 and not np.isnan([label_number(x) for x in seen]).any():
        cut = f"'{deparse(column.node)} >= {seen[len(seen) // 2]}'"
        return f"give `{option}` a comparison, such as {cut}, or `filter` the other values out"
    values = [quote_string(x) if np.isnan(label_number(x)) else x for x in seen[:2]]
    tests = " or ".join(f"'{deparse(column.node)} == {value}'" for value in values)
    return f"give `{option}` a comparison, such as {tests}"


def _alike(name: str, levels: list[str]) -> Note:
    message = f"{quote_all(levels)} in `{name}` differ only in case or spacing, and are kept apart"
    return Note(message, hint="if they are one level, spell it one way", warning=True)


def _labels(values: pd.Series) -> pd.Series:
    values = values.reset_index(drop=True)
    return pd.Series(narrowed(values.to_numpy())) if values.dtype == float else values


def describe(keys: pd.DataFrame, rows: Iterable[int]) -> str:
    """Rows of a table by their keys, for a message."""
    labels = (", ".join(map(str, keys.iloc[row : row + 1].astype(object).iloc[0])) for row in rows)
    return quote_all(labels, 5) if keys.shape[1] else "the data"


def joined(keys: pd.DataFrame, values: pd.DataFrame, notes: Iterable[Note]) -> pd.DataFrame:
    """A result: keys and then values, with notes attached and warnings issued."""
    renamed = {name: f"by_{name}" for name in keys.columns if name in values.columns}
    table = pd.concat([keys.rename(columns=renamed).reset_index(drop=True), values], axis=1)
    clashes = [
        Note(f"your column `{old}` is `{new}` in this table") for old, new in renamed.items()
    ]
    table.attrs = {"notes": attached([*notes, *clashes])}
    warn(table.attrs["notes"], stacklevel=3)
    return table
