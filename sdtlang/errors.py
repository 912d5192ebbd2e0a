"""Source positions, the one exception that users see, and how both are printed."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches

_EXCERPT_WIDTH = 120


@dataclass(frozen=True)
class Source:
    name: str
    text: str = field(repr=False)


@dataclass(frozen=True)
class Span:
    """The characters from `start` up to `end` of a source."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    def through(self, last: "Span") -> "Span":
        return Span(self.source, self.start, last.end)


class Error(Exception):
    """A mistake in a model, its data or a request, with its place and how to mend it."""

    def __init__(self, message: str, span: Span | None = None, hint: str | None = None) -> None:
        super().__init__(message, span, hint)
        self.message = message
        self.span = span
        self.hint = hint

    def __str__(self) -> str:
        return _render(self.message, self.span, self.hint)


@dataclass(frozen=True)
class Note:
    """Something to know about a result. A `warning` bears on whether it can be trusted."""

    message: str
    span: Span | None = None
    hint: str | None = None
    warning: bool = False

    def __str__(self) -> str:
        return _render(self.message, self.span, self.hint)


class SdtWarning(UserWarning):
    """How a `Note` that is a warning reaches Python callers."""


def warn(notes: Iterable[Note], stacklevel: int = 1) -> None:
    """Issue those that are warnings. `stacklevel` counts from the caller, as in `warnings.warn`."""
    for note in notes:
        if note.warning:
            warnings.warn(str(note), SdtWarning, stacklevel=stacklevel + 1)


def suggest(word: str, choices: Iterable[str]) -> str:
    """A hint for a name that is not among `choices`."""
    by_folded_name = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(word.casefold(), by_folded_name, n=1)
    if close:
        return f"did you mean `{by_folded_name[close[0]]}`?"
    if not by_folded_name:
        return "there are none to choose from"
    return f"choose from {quote_all(by_folded_name.values())}"


def quote_all(names: Iterable[object], limit: int = 12) -> str:
    quoted = [f"`{name}`" for name in names]
    rest = f" and {len(quoted) - limit} more" if len(quoted) > limit else ""
    return ", ".join(quoted[:limit]) + rest


def printable(text: str) -> str:
    """Users' text with control characters made visible, so that it cannot drive a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else " " if c.isspace() else "�" for c in text)


def _render(message: str, span: Span | None, hint: str | None) -> str:
    if span is None:
        return printable(f"{message}\n  {hint}" if hint else message)
    line = span.source.text[span.start - span.column + 1 :].partition("\n")[0]
    skipped = max(0, span.column - _EXCERPT_WIDTH * 3 // 4)
    excerpt = line[skipped : skipped + _EXCERPT_WIDTH].rstrip()
    indent = span.column - 1 - skipped
    carets = "^" * max(1, min(span.end - span.start, len(excerpt) - indent))
    margin = " " * len(str(span.line))
    underline = f"{' ' * indent}{carets} {hint or ''}".rstrip()
    return printable(
        f"{span.source.name}:{span.line}:{span.column}: {message}\n"
        f"  {span.line} | {excerpt}\n"
        f"  {margin} | {underline}"
    )
