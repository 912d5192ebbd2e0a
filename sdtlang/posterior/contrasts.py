"""Differences in the SDT quantities between conditions."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, pairwise, product
from math import comb, isfinite, prod
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from sdtlang.arrays import Floats
from sdtlang.errors import Error, Note, quote_all
from sdtlang.options import check_choice
from sdtlang.posterior.quantities import ON_THE_EVIDENCE_AXIS
from sdtlang.posterior.reading import Average, Rope, check_rows, difference, read, share_in_rope
from sdtlang.posterior.record import Posterior
from sdtlang.posterior.request import At, By, level_of, listed
from sdtlang.posterior.tables import Interval, Table, estimates, interval_notes, make_table, stacked
from sdtlang.posterior.variables import Variables

Kind: TypeAlias = Literal["pairwise", "consecutive", "reference"]
Weights: TypeAlias = Mapping[Any, Any] | Sequence[float] | None
# A contrast's name, and the weight of each level or combination of levels.
_Contrast: TypeAlias = tuple[str, dict[Any, float]]


def contrast(
    posterior: Posterior,
    factor: str | Sequence[str],
    by: By = None,
    *,
    kind: Kind = "pairwise",
    reference: object = None,
    weights: Weights = None,
    at: At = None,
    quantities: By = None,
    slope: str | None = None,
    average: Average = "typical",
    partial: float | None = None,
    false_alarm_rate: float | None = None,
    base_rate: float | None = None,
    rope: Rope = None,
    level: float = 0.95,
    interval: Interval = "eti",
) -> Table:
    """Each SDT quantity at a later level of `factor` minus that at an earlier one.

    `kind` compares all pairs, `"consecutive"` levels, or each with a `"reference"`, which is the
    first level unless `reference` names one. `weights` gives contrasts of your own: a number for
    each level in order, `{level: number}`, or `{name: either of those}` for several. Two or more
    factors give differences of differences. The other options are those of `sdt`.
    """
    check_choice("kind", kind, ("pairwise", "consecutive", "reference"))
    factors, by = list(dict.fromkeys(map(str, listed(factor)))), listed(by)
    _check_request(factors, by, kind, reference, weights)
    settings = {"partial": partial, "false_alarm_rate": false_alarm_rate, "base_rate": base_rate}
    reading = read(posterior, [*by, *factors], at, quantities, slope, average, settings)
    if not set(factors) <= set(reading.labels):
        raise Error(f"{quote_all(factors)} is more than one column", hint="name each of them")

    options = []
    for name in factors:
        levels = _levels(posterior, name, reading.labels[name], at)
        if kind == "pairwise" and reference is None and weights is None:
            check_rows(comb(len(levels), 2), len(posterior.parameters))
        options.append(
            _differences(name, levels, kind, reference)
            if weights is None
            else _custom(name, levels, weights)
        )
    check_rows(prod(map(len, options)), len(posterior.parameters))
    contrasts = [_product(parts) for parts in product(*options)]
    labels, terms, skipped = _lay_out(reading.labels, factors, contrasts)
    check_rows(len(labels), len(posterior.parameters))
    differences = {name: _combine(values, terms) for name, values in reading.draws.items()}

    labels = stacked("quantity", list(differences), labels)
    draws = np.concatenate(list(differences.values()))
    in_rope, rope_notes = share_in_rope(list(labels.iloc[:, 0]), draws, rope)
    numbers = estimates(draws, posterior.chains, level, interval) | {"in_rope": in_rope}
    notes = [*reading.notes, *_notes(differences, contrasts, skipped), *rope_notes]
    notes += [*interval_notes(level, interval), *posterior.cautions]
    return make_table(labels, numbers, notes, draws)


def _check_request(
    factors: list[str], by: list[str], kind: Kind, reference: object, weights: Weights
) -> None:
    if not factors:
        raise Error("a contrast needs a factor whose levels it compares")
    if both := [name for name in factors if name in by]:
        raise Error(f"{quote_all(both)} cannot be both compared and in `by`")
    if len(factors) > 1 and (weights is not None or reference is not None):
        raise Error("`weights` and `reference` are for one factor", hint="put the others in `by`")
    if weights is not None and (reference is not None or kind != "pairwise"):
        raise Error("`weights` cannot be given with `kind` or `reference`")
    if reference is not None and kind == "consecutive":
        raise Error("consecutive contrasts have no `reference`")


def _levels(posterior: Posterior, name: str, column: "pd.Series[Any]", at: At) -> list[Any]:
    """In the factor's order, or for a covariate in the order given."""
    present = dict.fromkeys(column.tolist())
    axis = Variables(posterior.design).axis(name)
    given = axis.is_numeric and name in (at or {})
    levels = list(present) if given else [label for label in axis.labels if label in present]
    if len(levels) < 2:
        raise Error(f"`{name}` has only the level {quote_all(levels)} here, so nothing to compare")
    return levels


def _differences(name: str, levels: list[Any], kind: Kind, reference: object) -> list[_Contrast]:
    pairs = list(pairwise(levels) if kind == "consecutive" else combinations(levels, 2))
    if kind == "reference" or reference is not None:
        base = levels[0 if reference is None else level_of(name, levels, reference)]
        pairs = [(base, level) for level in levels if level != base]
    return [(f"{later} - {earlier}", {later: 1.0, earlier: -1.0}) for earlier, later in pairs]


def _custom(name: str, levels: list[Any], weights: Weights) -> list[_Contrast]:
    if isinstance(weights, Mapping) and all(np.iterable(each) for each in weights.values()):
        several = [(str(key), _by_level(name, levels, each)) for key, each in weights.items()]
        return several or [("", _by_level(name, levels, {}))]
    by_level = _by_level(name, levels, weights)
    terms = (
        f"{'-' if weight < 0 else '+'} {f'{abs(weight):g} ' * (abs(weight) != 1)}{level}"
        for level, weight in sorted(by_level.items(), key=lambda term: term[1] < 0)
    )
    return [(" ".join(terms).removeprefix("+ "), by_level)]


def _by_level(name: str, levels: list[Any], weights: Any) -> dict[Any, float]:
    if isinstance(weights, Mapping):
        by_level = {levels[level_of(name, levels, key)]: value for key, value in weights.items()}
    elif len(listed(weights)) == len(levels):
        by_level = dict(zip(levels, listed(weights), strict=True))
    else:
        message = f"`weights` needs {len(levels)} numbers, one for each level of `{name}`"
        raise Error(message, hint=f"the levels are {quote_all(levels)}")
    values = by_level.values()
    are_numbers = all(isinstance(x, int | float | np.number) and isfinite(x) for x in values)
    if not (are_numbers and any(values)):
        raise Error("`weights` must be numbers, and not all zero")
    return {level: float(weight) for level, weight in by_level.items() if weight}


def _product(parts: Sequence[_Contrast]) -> _Contrast:
    name = parts[0][0] if len(parts) == 1 else " × ".join(f"({name})" for name, _ in parts)
    cells = product(*(weights.items() for _, weights in parts))
    return name, {tuple(level for level, _ in c): prod(weight for _, weight in c) for c in cells}


def _lay_out(
    labels: pd.DataFrame, factors: list[str], contrasts: Sequence[_Contrast]
) -> tuple[pd.DataFrame, list[dict[int, float]], int]:
    """Each contrast in each condition that has its levels, and how many lack some."""
    others = labels.drop(columns=factors)
    conditions: dict[tuple[str, ...], dict[tuple[Any, ...], int]] = {}
    levels = labels[factors].itertuples(index=False, name=None)
    for row, (key, cell) in enumerate(zip(others.astype(str).to_numpy(), levels, strict=True)):
        conditions.setdefault(tuple(key), {})[cell] = row
    found = [
        (name, {rows[cell]: weight for cell, weight in weights.items()})
        for rows in conditions.values()
        for name, weights in contrasts
        if weights.keys() <= rows.keys()
    ]
    if not found:
        where = f" within one level of {quote_all(others)}" * bool(len(others.columns))
        message = f"the levels of {quote_all(factors)} do not all occur together{where}"
        raise Error(message, hint="a factor can be compared only where it varies")
    result = others.iloc[[next(iter(terms)) for _, terms in found]]
    result.insert(0, "contrast", [name for name, _ in found], allow_duplicates=True)
    return result, [terms for _, terms in found], len(conditions) * len(contrasts) - len(found)


def _combine(draws: Floats, terms: Sequence[Mapping[int, float]]) -> Floats:
    added, taken = (
        np.array([np.maximum(sign * np.array([*t.values()]), 0) @ draws[list(t)] for t in terms])
        for sign in (1, -1)
    )
    return difference(added, taken)


def _notes(
    differences: Mapping[str, Floats], contrasts: Sequence[_Contrast], skipped: int
) -> Iterator[Note]:
    for name in ON_THE_EVIDENCE_AXIS:
        if name in differences and not differences[name].any(axis=1).all():
            yield Note(f"where a difference in `{name}` is exactly 0, the formula fixes it there")
    for name, weights in contrasts:
        if abs(sum(weights.values())) > 1e-9:
            yield Note(f"the weights of `{name}` do not add up to 0, so it is not a difference")
    if skipped:
        yield Note(f"{skipped:,} comparisons are left out, as their levels never occur together")
