"""How R writes and sorts levels, which decides a factor's reference level and its names."""

import unicodedata
from collections.abc import Iterable

from sdtlang.arrays import LARGEST_EXACT_INTEGER

# The Unicode collation order, which R follows in all but the C locale.
_SYMBOLS = "\t\n\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"


def number_label(value: float) -> str:
    if value.is_integer() and abs(value) <= LARGEST_EXACT_INTEGER:
        return str(int(value))
    return f"{value:.15g}".replace("inf", "Inf")


def label_number(label: str) -> float:
    """NaN unless R would read the text as a number."""
    try:
        return float("nan") if "_" in label else float(label)
    except ValueError:
        return float("nan")


def sort_key(text: str) -> tuple[list[tuple[int, int]], str, list[bool]]:
    """Letters decide first, then accents, then case: a, A, á, b, B."""
    folded = unicodedata.normalize("NFD", text.casefold())
    letters = [_rank(character) for character in folded if not unicodedata.combining(character)]
    return letters, folded, [character.isupper() for character in text]


def _rank(character: str) -> tuple[int, int]:
    if character in _SYMBOLS:
        return 0, _SYMBOLS.index(character)
    return 2 if character.isalnum() else 1, ord(character)


def lookalikes(levels: Iterable[str]) -> list[list[str]]:
    """Sets of levels that differ only in case, spacing or how an accent is encoded."""
    spellings: dict[str, list[str]] = {}
    for level in levels:
        plain = "".join(unicodedata.normalize("NFC", level).casefold().split())
        spellings.setdefault(plain, []).append(level)
    return [alike for alike in spellings.values() if len(alike) > 1]
