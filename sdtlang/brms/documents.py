"""The R code in a script, or in an R Markdown or Quarto document."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sdtlang.errors import Source, Span

_FENCE = re.compile(r"^[ \t]*(`{3,})(.*)$", re.MULTILINE)
_R_HEADER = re.compile(r"[ \t]*\{[rR][ ,}]")
_NOT_RUN_HEADER = re.compile(r"\beval *= *F(ALSE)?\b")
_NOT_RUN_OPTION = re.compile(r"^[ \t]*#\| *eval *[:=] *(false|F)", re.MULTILINE | re.IGNORECASE)


@dataclass(frozen=True)
class Chunk:
    code: Span
    is_run: bool = True


def chunks(source: Source) -> list[Chunk]:
    found = list(_fenced(source))
    name = source.name.lower()
    if name.endswith((".rmd", ".qmd")) or (found and not name.endswith(".r")):
        return found
    return [Chunk(Span(source, 0, len(source.text)))]


def _fenced(source: Source) -> Iterator[Chunk]:
    opening = None
    for fence in _FENCE.finditer(source.text):
        if opening is None:
            opening = fence if _R_HEADER.match(fence[2]) else None
        elif len(fence[1]) >= len(opening[1]) and not fence[2].strip():
            code = Span(source, opening.end(), fence.start())
            skipped = _NOT_RUN_HEADER.search(opening[2]) or _NOT_RUN_OPTION.search(code.text)
            yield Chunk(code, is_run=not skipped)
            opening = None
    if opening:
        yield Chunk(Span(source, opening.end(), len(source.text)))
