"""Means of point measures over participants, with t-tests against chance."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from sdtlang.arrays import Floats
from sdtlang.classical.trials import joined
from sdtlang.errors import Note

# What each measure is for someone who guesses without bias. The rates have no one such value.
YES_NO_CHANCE = {
    "accuracy": 0.5,
    "balanced_accuracy": 0.5,
    "hit_rate": np.nan,
    "false_alarm_rate": np.nan,
    "dprime": 0.0,
    "c": 0.0,
    "log_beta": 0.0,
    "a_prime": 0.5,
    "b_double_prime": 0.0,
}


def summarised(
    keys: pd.DataFrame,
    measures: pd.DataFrame,
    chance: Mapping[str, float],
    level: float,
    notes: Sequence[Note],
) -> pd.DataFrame:
    """One row for each measure in each distinct row of `keys`, which are in order."""
    starts = np.flatnonzero(~keys.duplicated()) if keys.shape[1] else np.array([0])
    groups = np.split(measures[list(chance)].to_numpy(float), starts[1:])
    rows = [
        {"measure": name, **_t_test(values, null, level)}
        for group in groups
        for (name, null), values in zip(chance.items(), group.T, strict=True)
    ]
    unusable = (~np.isfinite(measures[list(chance)])).sum()
    left_out = [
        Note(f"`{name}` is not finite in {count:,} rows, which its mean leaves out")
        for name, count in unusable[unusable > 0].items()
    ]
    return joined(keys.iloc[starts.repeat(len(chance))], pd.DataFrame(rows), [*notes, *left_out])


@np.errstate(all="ignore")
def _t_test(values: Floats, chance: float, level: float) -> dict[str, float]:
    values = values[np.isfinite(values)]
    n = len(values)
    mean = values.sum() / n
    sd = np.nan if n < 2 else values.std(ddof=1) if np.ptp(values) > 1e-12 else 0.0
    standard_error = sd / np.sqrt(n)
    margin = stdtrit(n - 1, (1 + level) / 2) * standard_error
    t = (mean - chance) / standard_error if sd > 0 else np.nan
    return {
        "n": n,
        "mean": mean,
        "sd": sd,
        "lower": mean - margin,
        "upper": mean + margin,
        "chance": chance,
        "t": t,
        "df": max(n - 1, 0),
        "p": 2 * stdtr(n - 1, -abs(t)),
    }
