"""Notes as they are kept in a frame's `attrs`."""

from collections.abc import Iterable
from typing import Self

from sdtlang.errors import Note, Span


class _Attached(Note, str):
    """Also its own text, because Parquet and Feather files store `attrs` as JSON."""

    def __new__(
        cls, message: str, span: Span | None = None, hint: str | None = None, warning: bool = False
    ) -> Self:
        return str.__new__(cls, Note(message, span, hint, warning))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Note) and vars(self) == vars(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = Note.__hash__


def attached(notes: Iterable[Note]) -> list[Note]:
    """Each note once, in a form that lets the frame be saved."""
    return [_Attached(**vars(note)) for note in dict.fromkeys(notes)]
