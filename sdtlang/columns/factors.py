"""R's functions on factors and text."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from sdtlang.arrays import Indices
from sdtlang.columns.collation import label_number
from sdtlang.columns.limits import MAX_PASTED_LENGTH
from sdtlang.columns.operands import Arguments, Function, Operand, as_text, check_lengths
from sdtlang.columns.vector import Vector, literal_text
from sdtlang.errors import Error, Span, quote_all, suggest


def _combinations(factors: Sequence[Vector]) -> tuple[Indices, Indices]:
    """Each row's combination of levels, with the first factor varying fastest, and a row that
    shows each combination."""
    codes = np.zeros(len(factors[0]), dtype=np.intp)
    for factor in reversed(factors):
        codes = pd.factorize(codes * (len(factor.levels) + 1) + factor.codes + 1, sort=True)[0]
    examples = np.zeros(codes.max(initial=-1) + 1, dtype=np.intp)
    examples[codes] = np.arange(len(codes))
    return codes, examples


def joined(factors: Sequence[Vector], separator: str, span: Span) -> tuple[Vector, int]:
    """Labels pasted together, and how many combinations of them occur."""
    longest = sum(len(separator) + max(map(len, each.levels), default=0) for each in factors)
    if longest > MAX_PASTED_LENGTH:
        raise Error(f"this makes labels of more than {MAX_PASTED_LENGTH:,} characters", span)
    codes, examples = _combinations(factors)
    labels = [separator.join(factor.label(row) for factor in factors) for row in examples]
    values = np.where(np.any([factor.missing for factor in factors], axis=0), np.nan, codes)
    return Vector("text", values).relabelled(labels), len(labels)


def _factor(arguments: Arguments, ordered: bool = False) -> Vector:
    x = arguments["x"].categories()
    if "levels" in arguments:
        levels = _stated_levels(arguments)
        factor = x.with_levels(levels)
    else:
        levels = arguments.levels(x.sorted_levels)
        factor = x.extending(levels)
    if "labels" in arguments:
        labels = arguments["labels"].listed()
        if len(labels) != len(levels):
            complaint = f"has {len(labels)} labels for {len(levels)} levels"
            raise arguments["labels"].error(complaint, f"the levels are {quote_all(levels)}")
        factor = factor.relabelled([*labels, *factor.levels[len(labels) :]])
    ordered = arguments.flag("ordered", ordered or x.ordered)
    return replace(factor, ordered=ordered, contrasts=None)


def _stated_levels(arguments: Arguments) -> tuple[str, ...]:
    x, stated = arguments["x"], arguments["levels"]
    levels = tuple(stated.spelt_like(x).listed())
    if len(set(levels)) < len(levels):
        raise stated.error("names a level twice")
    seen = x.categories().seen
    absent, unlisted = set(levels) - set(seen), sorted(set(seen) - set(levels))
    if arguments.learning and absent and unlisted:
        first = next(level for level in levels if level in absent)
        raise Error(
            f"`{x.name}` is never `{first}`, and these levels leave out {quote_all(unlisted)}",
            stated.node.span,
            f"{suggest(first, unlisted)} (rows are dropped with `filter()`)",
        )
    return levels


def _as_factor(arguments: Arguments, ordered: bool = False) -> Vector:
    x = arguments["x"].vector
    if x.kind == "factor" and (x.ordered or not ordered):
        return x
    return _factor(arguments, ordered)


def _levels_first(arguments: Arguments, first: Sequence[Operand]) -> Vector:
    factor = _as_factor(arguments)
    levels = []
    for operand in first:
        for label in operand.spelt_like(arguments["x"]).listed():
            position = label_number(label) if operand.vector.kind == "number" else 0
            if position in range(1, len(factor.levels) + 1):
                label = factor.levels[int(position) - 1]
            if label not in factor.levels:
                message = f"`{arguments['x'].name}` has no level `{label}`"
                raise Error(message, operand.node.span, suggest(label, factor.levels))
            levels.append(label)
    reordered = factor.with_levels(tuple(dict.fromkeys((*levels, *factor.levels))))
    return replace(reordered, contrasts=None)


def _reversed_levels(arguments: Arguments) -> Vector:
    factor = _as_factor(arguments)
    return replace(factor.with_levels(factor.levels[::-1]), contrasts=None)


def _parts(arguments: Arguments) -> list[Vector]:
    if not arguments.rest:
        raise Error(f"`{arguments.call.function}()` needs columns to join", arguments.call.span)
    check_lengths(arguments.rest)
    size = max((len(each.vector) for each in arguments.rest if each.vector.per_row), default=0)
    if any(each.vector.per_row for each in arguments.rest):
        return [each.categories().spread(size) for each in arguments.rest]
    size = max(len(each.vector) for each in arguments.rest)
    parts = [each.categories() for each in arguments.rest]
    return [replace(part, values=np.resize(part.values, size)) for part in parts]


def _interaction(arguments: Arguments) -> Vector:
    parts = [part.with_levels(part.sorted_levels()) for part in _parts(arguments)]
    text = _pasted(arguments, parts, ".")
    return text.extending(arguments.levels(lambda: text.seen))


def _pasted(arguments: Arguments, parts: Sequence[Vector], separator: str) -> Vector:
    text, _ = joined(parts, arguments.text("sep", separator), arguments.call.span)
    return replace(text, per_row=any(each.vector.per_row for each in arguments.rest))


def _edit(change: Callable[[str], str]) -> Function:
    def run(arguments: Arguments) -> Vector:
        text = replace(as_text(arguments["x"].categories()), numbers=())
        return text.relabelled([change(level) for level in text.levels])

    return Function("x", run)


def _substring(arguments: Arguments) -> Vector:
    start, stop = (int(np.clip(arguments[end].number(), 0, 1e9)) for end in ("start", "stop"))
    return _edit(lambda text: text[max(start - 1, 0) : stop]).run(arguments)


def _distinct(arguments: Arguments) -> Vector:
    x = arguments["x"].categories()
    order = pd.unique(x.codes[~x.missing])
    return literal_text(*arguments.levels(lambda: (x.levels[at] for at in order)))


def _levels(arguments: Arguments) -> Vector:
    return literal_text(*arguments.levels(lambda: _as_factor(arguments).levels))


FACTOR_FUNCTIONS = {
    "factor": Function("x levels labels ordered", _factor),
    "ordered": Function("x levels labels", lambda a: _factor(a, ordered=True)),
    "as.factor": Function("x", _as_factor),
    "as.ordered": Function("x", lambda a: _as_factor(a, ordered=True)),
    "droplevels": Function("x", _factor),
    "relevel": Function("x ref", lambda a: _levels_first(a, [a["ref"]]), required=2),
    "fct_relevel": Function("x ...", lambda a: _levels_first(a, a.rest)),
    "fct_rev": Function("x", _reversed_levels),
    "interaction": Function("... drop sep", _interaction, required=0),
    "paste": Function("... sep", lambda a: _pasted(a, _parts(a), " "), required=0),
    "paste0": Function("...", lambda a: _pasted(a, _parts(a), ""), required=0),
    "as.character": Function("x", lambda a: as_text(a["x"].categories())),
    "tolower": _edit(str.lower),
    "toupper": _edit(str.upper),
    "trimws": _edit(str.strip),
    "substr": Function("x start stop", _substring, required=3),
    "unique": Function("x", _distinct),
    "levels": Function("x", _levels),
}
