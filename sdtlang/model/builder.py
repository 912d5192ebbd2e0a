"""Build a model from Python objects, with no text to quote.

A saved fit stores its model's text, so `build` writes the statements out and parses them.
"""

import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from sdtlang.errors import Error, Source, Span
from sdtlang.model.spec import Model
from sdtlang.model.statements import parse
from sdtlang.syntax import deparse
from sdtlang.syntax.tree import (
    Binary,
    Name,
    Node,
    Number,
    Parenthesised,
    String,
    Sum,
    Unary,
    make_call,
)

Value: TypeAlias = "Code | str | float | bool | Sequence[Value]"

_NOWHERE = Span(Source("<built>", ""), 0, 0)
_OPERATORS = ("*", "/", "^", ":", "%in%", "==", "!=", "<", ">", "<=", ">=", "&", "|", "||")


@dataclass(frozen=True)
class Code:
    """An expression. Python's `+ - * / **` combine these; `infix` gives R's other operators."""

    node: Node

    def __str__(self) -> str:
        return deparse(self.node)

    def __add__(self, other: Value) -> "Code":
        return _sum(self, "+", other)

    def __radd__(self, other: float) -> "Code":
        return _sum(other, "+", self)

    def __sub__(self, other: Value) -> "Code":
        return _sum(self, "-", other)

    def __rsub__(self, other: float) -> "Code":
        return _sum(other, "-", self)

    def __mul__(self, other: Value) -> "Code":
        return infix(self, "*", other)

    def __rmul__(self, other: float) -> "Code":
        return infix(other, "*", self)

    def __truediv__(self, other: Value) -> "Code":
        return infix(self, "/", other)

    def __rtruediv__(self, other: float) -> "Code":
        return infix(other, "/", self)

    def __pow__(self, other: Value) -> "Code":
        return infix(self, "^", other)

    def __neg__(self) -> "Code":
        return Code(Unary("-", self.node, span=_NOWHERE))


def name(text: str) -> Code:
    """A column or parameter. A plain `str` is always text, never a name or code."""
    return Code(Name(text, span=_NOWHERE))


def call(function: str, /, *unnamed: Value, **named: Value) -> Code:
    """`function(...)`. A trailing underscore is dropped from a keyword, as in `class_`."""
    keywords = {key.removesuffix("_"): _node(value) for key, value in named.items()}
    return Code(make_call(function, _NOWHERE, *map(_node, unnamed), **keywords))


def infix(left: Value, operator: str, right: Value) -> Code:
    if operator not in _OPERATORS:
        raise Error(f"there is no operator `{operator}`", hint=f"use {' '.join(_OPERATORS)}")
    return _binary(left, operator, right)


def formula(left: Value, right: Value) -> Code:
    return _binary(left, "~", right)


def assign(target: Code, value: Value) -> Code:
    """A column statement, or a coding if `target` is `call("contrasts", ...)`."""
    return _binary(target, "=", value)


def group(effects: Value, factor: Code, label: str | None = None) -> Code:
    """`(effects | factor)`, or `(effects |label| factor)`."""
    left = effects if label is None else infix(effects, "|", name(label))
    return Code(Parenthesised(infix(left, "|", factor).node, span=_NOWHERE))


def build(*statements: Code) -> Model:
    return parse("".join(f"{deparse(_node(each))}\n" for each in statements), "<built>")


def _binary(left: Value, operator: str, right: Value) -> Code:
    return Code(Binary(operator, _node(left), _node(right), span=_NOWHERE))


def _sum(left: Value, sign: str, right: Value) -> Code:
    first = _node(left)
    operands, signs = (
        (first.operands, first.operators) if isinstance(first, Sum) else ((first,), ())
    )
    return Code(Sum((*operands, _node(right)), (*signs, sign), span=_NOWHERE))


def _node(value: object) -> Node:
    match value:
        case Code(node):
            return node
        case bool():
            return Name(str(value).upper(), span=_NOWHERE)
        case str():
            return String(value, span=_NOWHERE)
        case numbers.Real():
            return Number(float(value), span=_NOWHERE)
        case Sequence():
            return make_call("c", _NOWHERE, *map(_node, value))
    hint = "use text, a number, a list of them, or `name()` and `call()`"
    raise Error(f"a {type(value).__name__} cannot be part of a model", hint=hint)
