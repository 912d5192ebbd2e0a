"""A tree as text, spelt as R's `deparse` spells it: coefficients take their names from this."""

import math
import re

from sdtlang.syntax.tree import (
    Argument,
    Binary,
    Call,
    Name,
    Node,
    Number,
    Parenthesised,
    String,
    Sum,
    Unary,
)

_LOOSEST_FIRST = (
    "=, <- <<- :=, ~, | ||, & &&, !, == != < > <= >=, + -, * /, %, :, sign, ^, $ @, atom"
)
_RANK = {
    symbol: rank for rank, peers in enumerate(_LOOSEST_FIRST.split(",")) for symbol in peers.split()
}
_RIGHT_TO_LEFT = {"=", "<-", "<<-", ":=", "^"}
_UNSPACED = {"/", "^", ":", "$", "@", "%%", "%/%"}
_BRACKETS = {"[": "]", "[[": "]]"}
_RESERVED = {"if", "else", "for", "in", "while", "repeat", "function", "next", "break"}
_BARE = re.compile(r"(?:[^\W\d_]|\.(?!\d))[\w.]*")
_REWRITTEN_WHEN_BARE = re.compile("[ˆﬀ-ﬄ]")
_ESCAPES = {"\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t"}


def deparse(node: Node) -> str:
    match node:
        case Name(text):
            return text and quote_name(text)
        case Number(value):
            return format_number(value)
        case String(value):
            return quote_string(value)
        case Parenthesised(inner):
            return f"({deparse(inner)})"
        case Call(bracket, [Argument(None, target), *rest]) if bracket in _BRACKETS:
            inside = ", ".join(map(_argument, rest))
            return f"{_operand(target, _RANK['$'])}{bracket}{inside}{_BRACKETS[bracket]}"
        case Call(function, arguments):
            return f"{quote_name(function)}({', '.join(map(_argument, arguments))})"
        case Unary(operator, operand):
            return operator + _operand(operand, _rank(node), last=True)
        case Sum([first, *rest], operators):
            rank = _rank(node)
            signed = zip(operators, rest, strict=True)
            tail = (f" {sign} {_operand(each, rank + 1)}" for sign, each in signed)
            return _operand(first, rank) + "".join(tail)
    assert isinstance(node, Binary)
    rank, backwards = _rank(node), node.operator in _RIGHT_TO_LEFT
    symbol = node.operator if node.operator in _UNSPACED else f" {node.operator} "
    left = _operand(node.left, rank + (backwards or rank == _RANK["=="]))
    return left + symbol + _operand(node.right, rank + (not backwards), last=True)


def quote_name(name: str) -> str:
    """The name as it must be written, in backticks unless R would read it bare."""
    if _BARE.fullmatch(name) and name not in _RESERVED and not _REWRITTEN_WHEN_BARE.search(name):
        return name
    return _quote(name, "`")


def quote_string(text: str) -> str:
    return _quote(text, '"')


def format_number(value: float) -> str:
    """Up to 15 significant digits, in scientific notation only where that is shorter."""
    if not math.isfinite(value):
        return str(value).replace("inf", "Inf").replace("nan", "NaN")
    mantissa, exponent = f"{value:.14e}".split("e")
    mantissa = mantissa.rstrip("0").rstrip(".")
    decimals = len(mantissa.partition(".")[2]) - int(exponent)
    return min(f"{value:.{max(decimals, 0)}f}", f"{mantissa}e{exponent}", key=len)


def exact_number(value: float) -> str:
    """With the one or two more digits that it may take to read back as the same number."""
    text = format_number(value)
    return text if float(text) == value else repr(float(value))


def _quote(text: str, mark: str) -> str:
    def escape(character: str) -> str:
        if character == mark:
            return "\\" + mark
        if character in _ESCAPES or character.isprintable():
            return _ESCAPES.get(character, character)
        return f"\\U{{{ord(character):x}}}"

    return mark + "".join(map(escape, text)) + mark


def _argument(argument: Argument) -> str:
    value = _operand(argument.value, _RANK["<-"])
    return value if argument.name is None else f"{quote_name(argument.name)} = {value}"


def _rank(node: Node) -> int:
    match node:
        case Binary(operator):
            return _RANK.get(operator, _RANK["|" if operator.endswith("|") else "%"])
        case Sum():
            return _RANK["+"]
        case Unary(operator):
            return _RANK["sign" if operator in "+-" else operator]
        case Number(value) if value < 0:
            return _RANK["sign"]
    return _RANK["atom"]


def _operand(node: Node, rank: int, last: bool = False) -> str:
    """Parsed trees keep their parentheses; one that was put together may need more."""
    signed_and_last = last and _rank(node) == _RANK["sign"]
    return deparse(node) if _rank(node) >= rank or signed_and_last else f"({deparse(node)})"
