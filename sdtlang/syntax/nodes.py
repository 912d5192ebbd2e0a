"""What each grammar rule builds. A token's `value` is its span, so no state is shared."""

import re
import sys
from typing import NamedTuple

from lark import Token, Transformer, v_args

from sdtlang.errors import Error, Span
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
    make_call,
)

# Later stages recurse over the tree, and must stay well inside Python's stack.
MAX_NESTING = 100
TILDES = "~∼˜～⁓∽"

_LOOK_ALIKES = str.maketrans(
    dict.fromkeys("−–—‐‑", "-")
    | dict.fromkeys(TILDES, "~")
    | {"∗": "*", "×": "*", "ˆ": "^", "∣": "|", "≤": "<=", "≥": ">=", "≠": "!=", "←": "<-"}
    | {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
)
_ESCAPE = re.compile(
    r"\\(?:[uU]\{([0-9a-fA-F]{1,8})\}|x([0-9a-fA-F]{1,2})|u([0-9a-fA-F]{1,4})|U([0-9a-fA-F]{1,8})"
    r"|([0-7]{1,3})|(.))",
    re.DOTALL,
)
_ESCAPED = dict(zip("abfnrtv\\'\"` \n", "\a\b\f\n\r\t\v\\'\"` \n", strict=True))


class Built(NamedTuple):
    node: Node
    depth: int = 0


class _BuiltArgument(NamedTuple):
    argument: Argument
    depth: int


def too_deep(span: Span) -> Error:
    return Error(
        f"this expression is nested more than {MAX_NESTING} levels deep",
        span,
        "define parts of it in statements of their own",
    )


def _above(node: Node, *parts: Built | _BuiltArgument) -> Built:
    depth = 1 + max((part.depth for part in parts), default=0)
    if depth > MAX_NESTING:
        raise too_deep(node.span)
    return Built(node, depth)


def _plain(token: Token) -> str:
    return token.translate(_LOOK_ALIKES)


def _unquote(token: Token) -> str:
    def character(escape: re.Match[str]) -> str:
        *hexadecimal, octal, letter = escape.groups()
        if letter in _ESCAPED:
            return _ESCAPED[letter]
        code = int(octal, 8) if octal else int(next(filter(None, hexadecimal), "0"), 16)
        if not 0 < code <= sys.maxunicode or 0xD800 <= code <= 0xDFFF:
            raise Error(
                f"`{escape[0]}` is not a character", token.value, r"a backslash is written `\\`"
            )
        return chr(code)

    if token[0] in "rR":
        fence = token[2:].lstrip("-")
        return fence[1 : len(fence) - len(token)]
    return _ESCAPE.sub(character, token[1:-1])


def _arguments(parts: tuple[_BuiltArgument | Token, ...]) -> list[_BuiltArgument]:
    """What stands between brackets. An argument left empty, as in `x[, 1]`, is the empty name."""
    arguments = []
    filled = False
    for part in parts:
        if isinstance(part, _BuiltArgument):
            arguments.append(part)
        elif not filled and part.type != "CLOSE":
            empty = Name("", span=part.value)
            arguments.append(_BuiltArgument(Argument(None, empty, span=empty.span), 0))
        filled = isinstance(part, _BuiltArgument)
    return arguments


def _word(node: Node) -> str | None:
    match node:
        case Name(text) | String(text):
            return text
    return None


def _apply(function: str, span: Span, arguments: list[_BuiltArgument]) -> Built:
    return _above(Call(function, tuple(each.argument for each in arguments), span=span), *arguments)


@v_args(inline=True)
class Nodes(Transformer[Token, Built]):
    def name(self, token: Token) -> Built:
        return Built(Name(_plain(token), span=token.value))

    def quoted_name(self, token: Token) -> Built:
        return Built(Name(_unquote(token), span=token.value))

    def string(self, token: Token) -> Built:
        return Built(String(_unquote(token), span=token.value))

    def number(self, token: Token) -> Built:
        digits = _plain(token).removesuffix("L").lower()
        value = float.fromhex(digits) if digits.startswith("0x") else float(digits)
        return Built(Number(value, span=token.value))

    def qualified(self, package: Built, _: Token, word: Built) -> Built:
        return Built(Name(_word(word.node) or "", span=package.node.span.through(word.node.span)))

    def parenthesised(self, opening: Token, inner: Built, closing: Token) -> Built:
        return _above(Parenthesised(inner.node, span=opening.value.through(closing.value)), inner)

    def unary(self, operator: Token, operand: Built) -> Built:
        span = operator.value.through(operand.node.span)
        return _above(Unary(_plain(operator), operand.node, span=span), operand)

    def binary(self, left: Built, operator: Token, right: Built) -> Built:
        span = left.node.span.through(right.node.span)
        symbol = "^" if operator.type == "POWER" else _plain(operator)
        if operator.type == "RIGHT_ARROW":
            symbol, left, right = "<-", right, left
        return _above(Binary(symbol, left.node, right.node, span=span), left, right)

    def sum(self, *parts: Built | Token) -> Built:
        built = [part for part in parts if isinstance(part, Built)]
        signs = tuple(_plain(part) for part in parts if isinstance(part, Token))
        span = built[0].node.span.through(built[-1].node.span)
        return _above(Sum(tuple(each.node for each in built), signs, span=span), *built)

    def argument(
        self, first: Built, equals: Token | None = None, value: Built | None = None
    ) -> _BuiltArgument:
        if equals is None:
            return _BuiltArgument(Argument(None, first.node, span=first.node.span), first.depth)
        node, depth = value or Built(Name("", span=equals.value))
        span = first.node.span.through(node.span)
        return _BuiltArgument(Argument(_word(first.node), node, span=span), depth)

    def call(self, callee: Built, opening: Token, *parts: _BuiltArgument | Token) -> Built:
        if (function := _word(callee.node)) is None:
            return self.index(callee, opening, *parts)
        return _apply(function, callee.node.span.through(_span(parts[-1])), _arguments(parts))

    def index(self, target: Built, opening: Token, *parts: _BuiltArgument | Token) -> Built:
        """As in R, `x[i]` is a call of `[` on x and i. `f(x)(y)` is likewise a call of `(`."""
        span = target.node.span.through(_span(parts[-1]))
        inside = _arguments(parts[:-1] if opening == "[[" else parts)
        return _apply(str(opening), span, [self.argument(target), *inside])

    def construct(self, *parts: Built | _BuiltArgument | Token) -> Built:
        """A block, function, condition or loop: a call of its keyword on its expressions."""
        keyword = next(part for part in parts if isinstance(part, Token))
        built = [part for part in parts if isinstance(part, Built)]
        span = _span(parts[0]).through(_span(parts[-1]))
        function = "function" if keyword.type == "LAMBDA" else str(keyword)
        return _above(make_call(function, span, *(each.node for each in built)), *built)


def _span(part: Built | _BuiltArgument | Token) -> Span:
    span: Span = part.value if isinstance(part, Token) else part[0].span
    return span
