"""Which of two values means "yes". It is never guessed from the alphabet."""

import numpy as np

from sdtlang.columns.collation import label_number, lookalikes
from sdtlang.columns.vector import Vector
from sdtlang.errors import Error, Span, quote_all
from sdtlang.syntax import deparse, quote_string
from sdtlang.syntax.tree import Binary

_NO_AND_YES = (
    ("no", "yes"),
    ("false", "true"),
    ("new", "old"),
    ("absent", "present"),
    ("noise", "signal"),
    ("0", "1"),
)


def no_and_yes(vector: Vector, what: str, text: str, span: Span | None) -> tuple[str, str]:
    """The two labels. `what` is "response" or "signal", and `text` is how the user wrote it."""
    factor = vector.labelled()
    seen = vector.sorted_levels()
    if len(seen) > 2:
        message = f"the {what} `{text}` must have two values, but has {quote_all(seen, 8)}"
        raise Error(message, span, _choose_two(vector, what, text))
    pair = factor.levels if len(factor.levels) == 2 else seen
    if len(pair) == 2 and (order := _known_order(factor, pair)):
        return order
    if len(seen) == 2:
        message = f'which value of the {what} `{text}` means "yes": `{seen[0]}` or `{seen[1]}`?'
        raise Error(message, span, _line_to_add(what, text, seen))
    for words in _NO_AND_YES:
        if seen and seen[0].casefold() in words:
            no, yes = (seen[0] if word == seen[0].casefold() else word for word in words)
            return no, yes
    has = f"is always `{seen[0]}`" if seen else "has no values"
    hint = f"it needs two values; {_line_to_add(what, text, seen)}" if seen else None
    raise Error(f'the {what} `{text}` {has}, which could mean "yes" or "no"', span, hint)


def _known_order(factor: Vector, pair: tuple[str, ...]) -> tuple[str, str] | None:
    first, second = pair
    folded = first.casefold(), second.casefold()
    if folded in _NO_AND_YES or folded[::-1] in _NO_AND_YES:
        return (first, second) if folded in _NO_AND_YES else (second, first)
    low, high = level_numbers(factor, pair)
    return (first, second) if low < high else (second, first) if high < low else None


def level_numbers(factor: Vector, levels: tuple[str, ...]) -> list[float]:
    """The numbers that levels stand for, or NaN."""
    made_from = dict(zip(factor.levels, factor.numbers, strict=False))
    numbers = (made_from.get(level, np.nan) for level in levels)
    return [label_number(x) if np.isnan(n) else n for x, n in zip(levels, numbers, strict=True)]


def _written(label: str) -> str:
    return quote_string(label) if np.isnan(label_number(label)) else label


def _line_to_add(what: str, text: str, values: tuple[str, ...]) -> str:
    tests = [f"{text} == {_written(value)}" for value in values]
    if what == "signal":
        return "write " + " or ".join(f"signal({test})" for test in tests)
    name = text if text.isidentifier() else "yes"
    return "add " + " or ".join(f"`{name} = {test}`" for test in tests)


def _choose_two(vector: Vector, what: str, text: str) -> str:
    if alike := lookalikes(vector.labelled().seen):
        return f"{quote_all(alike[0])} differ only in case or spacing: use tolower(trimws({text}))"
    first = _written(vector.sorted_levels()[0])
    if what == "signal":
        return f"say which trials are noise, as in signal({text} != {first})"
    return (
        "`filter()` out the other values; for counts write `y | trials(n)`, "
        "and for ratings `sdt()` or `family(cumulative(probit))`"
    )


def time_outs(response: Vector) -> Error | None:
    """`key == "j"` would score a time-out as an answer."""
    if response.compared is None or len(response.compared[1].seen) <= 2:
        return None
    test, key = response.compared
    column, value = _sides(test)
    counts = {
        key.levels[at]: int(key.counts[at]) for at in np.argsort(-key.counts, kind="stable")[:9]
    }
    others = [level for level, count in counts.items() if count and quote_string(level) != value]
    listed = ", ".join(f"`{level}` ({counts[level]:,} rows)" for level in others)
    listed += " and more" * (len(key.seen) > len(counts))
    scored, kept = ("no", "") if test.operator == "==" else ("yes", "!")
    return Error(
        f'`{deparse(test)}` would score all other values as "{scored}", time-outs too: {listed}',
        test.span,
        f"keep the real answers with filter({column} %in% c({value}, {quote_string(others[0])})), "
        f"or write {kept}{column} %in% {value} if that is what you mean",
    )


def _sides(test: Binary) -> tuple[str, str]:
    left, right = deparse(test.left), deparse(test.right)
    return (right, left) if left.startswith('"') else (left, right)
