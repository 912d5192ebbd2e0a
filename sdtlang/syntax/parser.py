"""Text to statements: where each one ends, and what to say when one cannot be read."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from lark import Lark, Token, UnexpectedCharacters, UnexpectedToken

from sdtlang.errors import Error, Source, Span
from sdtlang.syntax.nodes import MAX_NESTING, Nodes, too_deep
from sdtlang.syntax.tree import Node

MAX_MODEL_CHARACTERS = 100_000
MAX_SCRIPT_CHARACTERS = 1_000_000

# A level of nesting holds a few entries of the parser's stack.
_MAX_STACK = 8 * MAX_NESTING
_OPENING = {"OPEN", "OPEN_INDEX", "OPEN_ELEMENT", "OPEN_BLOCK"}
_CLOSING = {"CLOSE", "CLOSE_INDEX", "CLOSE_BLOCK"}
_OPERANDS = {"NAME", "QUOTED_NAME", "NUMBER", "IMAGINARY", "STRING"}
_HEADED = {"FUNCTION", "LAMBDA", "IF", "FOR", "WHILE"}
_SEPARATORS = {"NEWLINE", "SEMICOLON"}
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_UNINDENTED_LINE = re.compile(r"\n(?=[A-Za-z`])")


def make_source(text: str, name: str, limit: int = MAX_MODEL_CHARACTERS) -> Source:
    """The text with Unix line ends, no byte-order mark, and accents composed as in data."""
    if len(text) > limit:
        raise Error(f"{name} is longer than the limit of {limit:,} characters")
    text = unicodedata.normalize("NFC", text.removeprefix("\ufeff"))
    source = Source(name, text.replace("\r\n", "\n").replace("\r", "\n"))
    if found := _NOT_TEXT.search(source.text):
        raise Error("this is not text", Span(source, *found.span()), "save the file as UTF-8")
    return source


def parse_statements(text: str, name: str = "<model>") -> tuple[Node, ...]:
    source = make_source(text, name)
    return tuple(_statements(_grammar("model"), Span(source, 0, len(source.text))))


def parse_expression(text: str, name: str = "<expression>") -> Node:
    match parse_statements(text, name):
        case [expression]:
            return expression
        case [_, second, *_]:
            raise Error("only one expression may stand here", second.span)
    raise Error(f"{name} is empty, where an expression is needed")


def parse_script(region: Span) -> Iterator[Node | tuple[Span, Error]]:
    """The statements of some R code. One that cannot be read gives its extent and the reason."""
    source, start = region.source, region.start
    while start < region.end:
        try:
            for statement in _statements(_grammar("script"), Span(source, start, region.end)):
                start = statement.span.end
                yield statement
            return
        except Error as error:
            blamed = error.span.start if error.span else start
            resumed = _UNINDENTED_LINE.search(source.text, max(blamed, start + 1), region.end)
            end = resumed.end() if resumed else region.end
            yield Span(source, start, end), error
            start = end


@cache
def _grammar(name: str) -> Lark:
    folder = files("sdtlang_grammars")
    rules = [(folder / f"{part}.lark").read_text("utf-8") for part in ("expressions", name)]
    # No rule of a formula file holds a separator, and Lark discards terminals that none does.
    grammar = Lark(
        "\n".join([*rules, "separator: NEWLINE | SEMICOLON"]),
        start=["start", "separator"],
        parser="lalr",
        lexer="basic",
        transformer=Nodes(),
    )
    # Lark finishes its lexer on first use, which must not happen in two threads at once.
    grammar.parse("0", start="start")
    return grammar


def _statements(grammar: Lark, region: Span) -> Iterator[Node]:
    brackets: list[Token] = []
    parser, last = None, None
    for token in _ending_lines(_tokens(grammar, region), brackets):
        if token.type in _SEPARATORS and not brackets:
            if parser and last:
                try:
                    yield parser.feed_token(Token("$END", "")).node
                except UnexpectedToken:
                    raise Error(f"something must follow `{last}`", last.value) from None
            parser = None
            continue
        parser = parser or grammar.parse_interactive(start="start")
        try:
            parser.feed_token(token)
        except UnexpectedToken:
            raise _misplaced(token, last, brackets) from None
        if len(parser.parser_state.state_stack) > _MAX_STACK:
            raise too_deep(token.value)
        last = token


def _tokens(grammar: Lark, region: Span) -> Iterator[Token]:
    """Tokens whose `value` is their span."""
    reader = grammar.parse_interactive(region.text, start="start")
    try:
        for token in reader.lexer_thread.lex(reader.parser_state):  # type: ignore[no-untyped-call]
            start = region.start + (token.start_pos or 0)
            token.value = Span(region.source, start, start + len(token))
            yield token
    except UnexpectedCharacters as error:
        start = region.start + (error.pos_in_stream or 0)
        span = Span(region.source, start, start + 1)
        if span.text in "\"'`“”‘’„%":
            raise Error(f"this {span.text} is never closed", span) from None
        raise Error(f"`{span.text}` has no meaning here", span) from None


def _ending_lines(tokens: Iterator[Token], brackets: list[Token]) -> Iterator[Token]:
    """Drop line ends that do not end a statement, and keep the open `brackets` up to date."""
    heads: list[bool] = []  # whether each bracket belongs to `if`, `function` or the like
    previous, complete, pending = "", False, None
    for token in tokens:
        if token.type == "NEWLINE":
            if complete and not brackets:
                yield token
            elif complete and brackets[-1].type == "OPEN_BLOCK":
                pending = token
            continue
        if pending and token.type != "ELSE":
            yield pending
        yield token
        complete, pending = token.type in _OPERANDS, None
        if token.type in _OPENING:
            brackets += [token] * len(token)
            heads += [previous in _HEADED] * len(token)
        elif token.type in _CLOSING:
            brackets.pop()
            complete = not heads.pop()
        previous = token.type
    if brackets:
        raise Error(f"this `{brackets[-1]}` is never closed", brackets[-1].value)
    yield Token("NEWLINE", "")


def _misplaced(token: Token, last: Token | None, brackets: list[Token]) -> Error:
    span: Span = token.value
    hint = None
    if last and token.type in _OPERANDS:
        hint = "an operator or a comma is missing before it; a name with spaces needs backticks"
        if brackets and last.value.line < span.line:
            opening = brackets[-1]
            hint = f"a comma is missing, or the `{opening}` on line {opening.value.line} is open"
    elif token.type in _CLOSING and not brackets:
        hint = "it closes nothing"
    elif token.type == "COMMA" and not brackets:
        hint = "write one statement a line, with no comma"
    elif token.type == "EQUALS":
        hint = "a comparison is written `==`"
    shown = token if len(token) < 40 else f"{token[:40]}..."
    return Error(f"`{shown}` is not expected here", span, hint)
