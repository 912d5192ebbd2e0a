"""What operators and functions are given: values, with the source text that they came from."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sdtlang.arrays import Bools, Floats, Indices
from sdtlang.columns.coding import Coding, Levels, recall
from sdtlang.columns.collation import label_number, number_label
from sdtlang.columns.limits import MAX_COUNT
from sdtlang.columns.vector import Kind, Vector
from sdtlang.data import why_not_numbers
from sdtlang.errors import Error, quote_all
from sdtlang.syntax import deparse
from sdtlang.syntax.tree import Call, Name, Node


def spelling(node: Node) -> str:
    """An expression as messages and coefficient names give it."""
    return node.text if isinstance(node, Name) else deparse(node)


@dataclass(frozen=True, eq=False)
class Operand:
    node: Node
    vector: Vector
    rows: Indices  # each value's row in the user's data, from zero

    @property
    def name(self) -> str:
        return spelling(self.node)

    def error(self, complaint: str, hint: str | None = None) -> Error:
        return Error(f"`{self.name}` {complaint}", self.node.span, hint)

    def refuse(self, wrong: Bools, need: str, hint: str | None = None) -> None:
        """Raise an error that names the first wrong row, if there is one."""
        if wrong.any():
            first = int(wrong.argmax())
            place = f" in data row {self.rows[first] + 1}" if self.vector.per_row else ""
            raise self.error(f"must {need}, but is `{self.vector.label(first)}`{place}", hint)

    def numbers(self) -> Floats:
        vector = self.vector
        if vector.kind == "matrix":
            raise self.error("makes several columns, so it can only be a term of a linear formula")
        if not vector.has_levels:
            return vector.values
        if vector.per_row:
            self.check_not_numbers()
        parsed = vector.lookup([label_number(level) for level in vector.levels])
        hint = "mend the data, `filter()` those rows out, or compare the column with a value"
        self.refuse(np.isnan(parsed) & ~vector.missing, "be a number", hint)
        kind = "a factor" if vector.kind == "factor" else "text"
        hint = f"as.numeric(as.character({deparse(self.node)})) reads its values as numbers"
        raise self.error(f"must be a number, but is {kind}", hint)

    def truth(self) -> Floats:
        """1, 0 or NaN."""
        if self.vector.has_levels:
            hint = f"compare it with one of {quote_all(self.vector.seen, 6)}, using `==`"
            raise self.error("must be TRUE or FALSE, but is text", hint)
        return np.abs(np.sign(self.numbers()))

    def whole_numbers(self, least: int = 0) -> Floats:
        values = self.numbers()
        wrong = ~np.isfinite(values) | (values < least) | (values != np.round(values))
        self.refuse(wrong, f"be a whole number, {least} or more")
        self.refuse(values > MAX_COUNT, f"be at most {MAX_COUNT:g}")
        return values

    def single(self) -> Vector:
        if self.vector.per_row or len(self.vector) != 1 or self.vector.missing.any():
            raise self.error("must be a single value")
        return self.vector

    def number(self) -> float:
        self.single()
        return float(self.numbers()[0])

    def text(self) -> str:
        return self.single().label(0)

    def listed(self) -> list[str]:
        if self.vector.per_row:
            raise self.error("must be a list of values", 'such as c("a", "b")')
        return self.vector.labels()

    def categories(self) -> Vector:
        if self.vector.kind == "matrix":
            self.numbers()
        return self.vector.labelled()

    def spelt_like(self, column: "Operand") -> "Operand":
        """A file's `03` is read as the number 3, so the text "03" must still find it."""
        text, other = self.vector, column.vector
        if text.kind != "text" or text.per_row or not (other.kind == "number" or other.numbers):
            return self
        numbers = {label: label_number(label) for label in text.levels if label not in other.levels}
        labels = {label: number_label(x) for label, x in numbers.items() if not np.isnan(x)}
        return replace(self, vector=text.relabelled([labels.get(x, x) for x in text.levels]))

    def check_meant_as_labels(self) -> None:
        """Numbers stay text after the rows with a stray word have gone."""
        vector, name = self.vector, deparse(self.node)
        if vector.kind != "text" or len(vector.seen) < 3:
            return
        words = [level for level in vector.levels if np.isnan(label_number(level))]
        if words and set(words).isdisjoint(vector.seen):
            raise self.error(
                f"holds only numbers, but is text because dropped rows had {quote_all(words, 3)}",
                f"write as.numeric({name}) for numbers, or factor({name}) for labels",
            )

    def check_not_numbers(self, other_way: str = "") -> None:
        """A stray cell turns a column of numbers into text, which must not become a factor."""
        vector = self.vector
        if vector.kind == "text" and any(char.isdigit() for char in "".join(vector.levels)):
            series = vector.to_series(pd.Index(self.rows)).rename(self.name)
            if problem := why_not_numbers(series):
                raise Error(problem.message, self.node.span, f"{problem.hint}{other_way}")


def elementwise(kind: Kind, values: Floats, operands: Sequence[Operand]) -> Vector:
    """The result of an operation on each row."""
    by_row = [operand.vector for operand in operands if operand.vector.per_row]
    compared = by_row[0].compared if len(by_row) == 1 else None
    return Vector(kind, np.asarray(values, dtype=float), per_row=bool(by_row), compared=compared)


def check_lengths(operands: Sequence[Operand]) -> None:
    """R would recycle the shorter operand, which is almost never what was meant."""
    lists = [each for each in operands if not each.vector.per_row and len(each.vector) != 1]
    for operand in lists:
        if any(o.vector.per_row for o in operands) or len(operand.vector) != len(lists[0].vector):
            hint = "to test for any of several values, use `%in%`"
            raise operand.error(f"has {len(operand.vector)} values where one is needed", hint)


@dataclass(frozen=True)
class Arguments:
    """One call of a function. `rest` holds what `...` matched."""

    call: Call
    named: Mapping[str, Operand]
    rest: tuple[Operand, ...]
    coding: Coding
    key: str
    learning: bool  # false when an earlier design's coding is being replayed

    def __getitem__(self, name: str) -> Operand:
        return self.named[name]

    def __contains__(self, name: str) -> bool:
        return name in self.named

    def flag(self, name: str, default: bool) -> bool:
        return bool(self[name].number()) if name in self else default

    def text(self, name: str, default: str) -> str:
        return self[name].text() if name in self else default

    def constants(self, learn: Callable[[], Iterable[float]]) -> tuple[float, ...]:
        return recall(self.coding.constants, self.key, lambda: tuple(map(float, learn())))

    def levels(self, learn: Callable[[], Iterable[str]]) -> tuple[str, ...]:
        return recall(self.coding.levels, self.key, lambda: Levels(tuple(learn()))).labels

    def observed(self, name: str) -> Floats:
        """The values that a summary such as the mean is taken over."""
        values = self[name].numbers()
        self[name].refuse(np.isinf(values), "be finite")
        if np.isnan(values).all():
            raise self[name].error("has no values")
        return values[~np.isnan(values)]


@dataclass(frozen=True)
class Function:
    parameters: str  # R's, with spaces between
    run: Callable[[Arguments], Vector]
    required: int = 1
    converts: bool = False  # a value that it cannot read becomes missing, rather than a mistake


def as_text(vector: Vector) -> Vector:
    return replace(vector.labelled(), kind="text", ordered=False, contrasts=None)
