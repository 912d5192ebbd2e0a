"""R's operators on columns."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sdtlang.arrays import Floats
from sdtlang.columns.collation import label_number
from sdtlang.columns.limits import MAX_SEQUENCE
from sdtlang.columns.operands import Operand, check_lengths, elementwise
from sdtlang.columns.vector import Vector, literal
from sdtlang.errors import Error, Note, suggest
from sdtlang.syntax.tree import Binary, Node, Unary

_ARITHMETIC: dict[str, Callable[[Floats, Floats], Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "%%": np.mod,
    "%/%": np.floor_divide,
}
_COMPARISONS: dict[str, np.ufunc] = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}


def unary(node: Unary, operand: Operand) -> Vector:
    match node.operator:
        case "!":
            return elementwise("logical", 1 - operand.truth(), [operand])
        case "-":
            return elementwise("number", 0 - operand.numbers(), [operand])
        case "+":
            return elementwise("number", operand.numbers(), [operand])
    raise Error(f"`{node.operator}` cannot be used on a column", node.span)


def arithmetic(operator: str, left: Operand, right: Operand) -> Vector:
    check_lengths([left, right])
    values = _ARITHMETIC[operator](left.numbers(), right.numbers())
    return elementwise("number", values, [left, right])


def binary(node: Binary, left: Operand, right: Operand) -> Vector:
    if node.operator in _ARITHMETIC:
        return arithmetic(node.operator, left, right)
    if node.operator == "%in%":
        return _membership(left, right)
    if node.operator == ":":
        start, stop = left.number(), right.number()
        return sequence(start, stop, 1.0 if stop >= start else -1.0, node)
    check_lengths([left, right])
    if node.operator in _COMPARISONS:
        return _comparison(node, left, right)
    if node.operator in ("&", "&&", "|", "||"):
        # FALSE & NA is FALSE, and TRUE | NA is TRUE.
        first, second, decisive = left.truth(), right.truth(), float("|" in node.operator)
        values = np.where((first == decisive) | (second == decisive), decisive, first * second)
        return elementwise("logical", values, [left, right])
    hint = "write `==` to compare" if node.operator == "=" else None
    raise Error(f"`{node.operator}` cannot be used on columns", node.span, hint)


def sequence(start: float, stop: float, step: float, node: Node) -> Vector:
    if step == 0 or not 0 <= (stop - start) / step < MAX_SEQUENCE:
        raise Error(f"a sequence must have from 1 to {MAX_SEQUENCE:,} values", node.span)
    return literal("number", *(start + step * np.arange(int((stop - start) / step + 1e-10) + 1)))


def _comparison(node: Binary, left: Operand, right: Operand) -> Vector:
    equality = node.operator in ("==", "!=")
    first, second = _comparable(left, right) if equality else _rankable(left, right)
    values = np.where(np.isnan(first) | np.isnan(second), np.nan, 0.0)
    values += _COMPARISONS[node.operator](first, second)
    result = elementwise("logical", values, [left, right])
    for column, value in ((left.vector, right.vector), (right.vector, left.vector)):
        is_text = column.per_row and column.has_levels and not column.numbers
        if equality and is_text and not value.per_row:
            return replace(result, compared=(node, column))
    return result


def _comparable(left: Operand, right: Operand) -> tuple[Floats, Floats]:
    """Numbers that are equal where the values are. As in R, a number can equal its text."""
    if not (left.vector.has_levels or right.vector.has_levels):
        return left.numbers(), right.numbers()
    left, right = left.spelt_like(right), right.spelt_like(left)
    first = left.categories()
    return first.values, right.categories().extending(first.levels).values


def _rankable(left: Operand, right: Operand) -> tuple[Floats, Floats]:
    scale = next((each.vector.levels for each in (left, right) if each.vector.ordered), None)
    if scale is None:
        return left.numbers(), right.numbers()
    ranks = []
    for operand in (left, right):
        ranked = operand.categories().with_levels(scale)
        operand.refuse(ranked.missing & ~operand.vector.missing, "be a level of the ordered factor")
        ranks.append(ranked.values)
    return ranks[0], ranks[1]


def _membership(left: Operand, right: Operand) -> Vector:
    right.listed()
    values, choices = _comparable(left, right)
    found = np.isin(values, choices) | (np.isnan(values) & np.isnan(choices).any())
    return elementwise("logical", found.astype(float), [left])


def misspellings(node: Binary, left: Operand, right: Operand) -> list[Note]:
    """Warn of a test for a value that never occurs, where a very similar one does."""
    if node.operator not in ("==", "!=", "%in%") or right.vector.per_row:
        return []
    if not left.vector.per_row or left.vector.kind == "number" or right.vector.kind != "text":
        return []
    seen = left.categories().seen
    absent = [label for label in right.vector.seen if label not in seen][:20]
    hints = {
        label: suggest(label, seen[:1000]) for label in absent if np.isnan(label_number(label))
    }
    return [
        Note(f"`{left.name}` is never `{label}`", right.node.span, hint, warning=True)
        for label, hint in hints.items()
        if hint.startswith("did you mean")
    ]
