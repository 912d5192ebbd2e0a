"""Which curves to compare, and the tests on their differences."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from sdtlang.classical.curve import Curve
from sdtlang.classical.inference import Estimate
from sdtlang.classical.power import critical_value
from sdtlang.errors import Error, quote_all, suggest

MOST_COMPARISONS = 10_000


def compared_column(keys: pd.DataFrame, between: str | None) -> str:
    if between is not None and between not in keys.columns:
        raise Error(f"the curves are not split by `{between}`", hint=suggest(between, keys.columns))
    varying = [
        name for name in keys.columns if keys[name].nunique() > 1 and between in (None, name)
    ]
    if not varying:
        raise Error("there is only one curve to compare", hint="give `by`, or several scores")
    if len(varying) > 1:
        raise Error(f"the curves differ in {quote_all(varying)}", hint="name one as `between`")
    return varying[0]


def pairs_of_curves(keys: pd.DataFrame, between: str) -> list[tuple[int, int]]:
    """Earlier and later rows of `keys` that differ in `between` alone."""
    others = keys.drop(columns=between).itertuples()
    families: dict[tuple[object, ...], list[int]] = {}
    for row, *shared in others:
        families.setdefault(tuple(shared), []).append(row)
    count = sum(len(rows) * (len(rows) - 1) // 2 for rows in families.values())
    if not count:
        raise Error(f"no two curves differ in `{between}` alone", hint="name fewer columns in `by`")
    if count > MOST_COMPARISONS:
        raise Error(f"that is {count:,} comparisons, and the limit is {MOST_COMPARISONS:,}")
    return [pair for rows in families.values() for pair in combinations(rows, 2)]


def aligned(first: Curve, second: Curve, contrast: str) -> Iterator[Curve]:
    """The curves with their rows in the same order of trials."""
    layouts = []
    for curve in (first, second):
        assert curve.pairs is not None
        order = np.argsort(curve.pairs)
        if (np.diff(curve.pairs[order]) == 0).any():
            raise Error(
                f"`pair` has the same value on two rows of one curve in `{contrast}`",
                hint="name enough columns to tell the trials apart, such as person and item",
            )
        layouts.append([curve.pairs[order], curve.is_signal[order], curve.counts[order]])
        if not np.array_equal(layouts[0], layouts[-1]):
            raise Error(
                f"the curves of `{contrast}` do not have the same signal and noise trials",
                hint="each value of `pair` must be in both; `filter` out any that is not",
            )
        people = None if curve.participants is None else curve.participants[order]
        yield replace(
            curve,
            bins=curve.bins[order],
            is_signal=curve.is_signal[order],
            counts=curve.counts[order],
            participants=people,
            pairs=curve.pairs[order],
        )


def tests(
    difference: Estimate, smallest: float | None, power: float | None, alpha: float
) -> dict[str, float]:
    row = {
        "difference": difference.value,
        "lower": difference.lower,
        "upper": difference.upper,
        "se": difference.se,
        "statistic": difference.z(),
        "df": difference.df if np.isfinite(difference.df) else np.nan,
        "p": 2 * np.minimum(difference.p_above(0), difference.p_below(0)),
    }
    if smallest is not None:
        outside = np.minimum(difference.p_above(smallest), difference.p_below(-smallest))
        # Either direction would count, so the smaller one-sided p-value is doubled.
        row["p_beyond"] = np.minimum(2 * outside, 1)
        row["p_equivalent"] = np.maximum(
            difference.p_below(smallest), difference.p_above(-smallest)
        )
    if power is not None:
        critical = critical_value(alpha, one_sided=False)
        row["power"] = difference.power(0, critical)
        row["sample_multiple"] = difference.growth_needed(0, critical, power)
    return row
