"""Arguments whose values are fixed by the text: numbers, switches and words."""

import math
from collections.abc import Collection
from dataclasses import replace

from sdtlang.errors import Error, Span, suggest
from sdtlang.expr import Const, Expr
from sdtlang.model.arithmetic import to_expr
from sdtlang.syntax import deparse, parse_expression, unwrap
from sdtlang.syntax.tree import Call, Name, Node, Number, String, Unary, map_children


def number(node: Node) -> float:
    """The value of arithmetic on constants."""
    result = to_expr(node, _named_constant)
    assert isinstance(result, Const)
    return result.value


def _named_constant(name: Name) -> Expr:
    if name.text != "pi":
        raise Error(f"a number is needed here, not `{name.text}`", name.span)
    return Const(math.pi)


def whole_number(node: Node, least: int, most: int = 2**31 - 1) -> int:
    value = number(node)
    if not (value.is_integer() and least <= value <= most):
        raise Error(f"a whole number from {least} to {most:,} is needed here", node.span)
    return int(value)


def switch(node: Node) -> bool:
    match unwrap(node):
        case Name("TRUE" | "T") | Number(1):
            return True
        case Name("FALSE" | "F") | Number(0):
            return False
    raise Error("`TRUE` or `FALSE` is needed here", node.span)


def word(node: Node) -> str:
    """Text, whether quoted or not: `coef = a:b` and `coef = "a:b"` are the same."""
    match node:
        case Name(text) | String(text):
            return text
        case Unary("~", quoted):
            return word(quoted)
    return deparse(node)


def choice(node: Node, kind: str, choices: Collection[str]) -> str:
    if (chosen := word(node)) not in choices:
        raise Error(f"there is no {kind} `{chosen}`", node.span, suggest(chosen, choices))
    return chosen


def is_absent(node: Node) -> bool:
    """Whether an argument holds one of R's ways to say that it is not given."""
    match node:
        case Name("NULL" | "NA") | String(""):
            return True
    return False


def given(arguments: dict[str, Node]) -> dict[str, Node]:
    return {name: value for name, value in arguments.items() if not is_absent(value)}


def quoted_code(string: String) -> Node:
    """The expression that a string holds, located at the string."""
    try:
        return _located(parse_expression(string.value, "this text"), string.span)
    except Error as error:
        raise Error(error.message, string.span, error.hint) from None


def _located(node: Node, span: Span) -> Node:
    node = map_children(node, lambda child: _located(child, span))
    if isinstance(node, Call):
        node = replace(node, arguments=tuple(replace(each, span=span) for each in node.arguments))
    return replace(node, span=span)
