"""An empirical ROC curve, and what its counts alone determine.

Functions of counts take the scores along the last axis, lowest first, so that one call serves a
curve or all its bootstrap replicates.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sdtlang.arrays import Bools, Floats, Indices


@dataclass(frozen=True, eq=False)
class Curve:
    """Rows of data, each standing for `counts` trials with the score `scores[bins]`."""

    scores: Floats
    bins: Indices
    is_signal: Bools
    counts: Floats
    participants: Indices | None = None
    pairs: Indices | None = None  # the same number in two curves marks the same trial

    @cached_property
    def _tally(self) -> Floats:
        cells = self.bins + len(self.scores) * self.is_signal
        return np.bincount(cells, self.counts, 2 * len(self.scores)).astype(float).reshape(2, -1)

    @property
    def noise(self) -> Floats:
        return np.asarray(self._tally[0])

    @property
    def signal(self) -> Floats:
        return np.asarray(self._tally[1])

    @property
    def is_defined(self) -> bool:
        return bool(self.noise.any() and self.signal.any())

    @cached_property
    def auc(self) -> float:
        return float(area(self.noise, self.signal))

    def placements(self) -> Floats:
        """For each row, the share of the other class that it is rightly ordered against."""
        for_signal, for_noise = _share_below(self.noise), 1 - _share_below(self.signal)
        return np.where(self.is_signal, for_signal[self.bins], for_noise[self.bins])

    def delong_variance(self) -> float:
        of_signal = _variance_of_mean(_share_below(self.noise), self.signal)
        return of_signal + _variance_of_mean(_share_below(self.signal), self.noise)


def paired_variance(first: Curve, second: Curve) -> float:
    """DeLong's variance of the difference in AUC, for curves whose rows are the same trials."""
    difference = second.placements() - first.placements()
    classes = (first.is_signal, ~first.is_signal)
    return sum(_variance_of_mean(difference[rows], first.counts[rows]) for rows in classes)


def _variance_of_mean(values: Floats, counts: Floats) -> float:
    trials = counts.sum()
    if trials < 2:
        return np.nan
    deviations = values - (values * counts).sum() / trials
    return float((deviations**2 * counts).sum() / (trials - 1) / trials)


def _share_below(counts: Floats) -> Floats:
    """Ties count a half."""
    return np.asarray((counts.cumsum(-1) - counts / 2) / counts.sum(-1, keepdims=True))


def area(noise: Floats, signal: Floats) -> Floats:
    return np.asarray((_share_below(noise) * signal).sum(-1) / signal.sum(-1))


def at_or_above(counts: Floats) -> Floats:
    """Trials called "yes" as the threshold falls from above the highest score to the lowest."""
    return np.concatenate(
        [np.zeros((*counts.shape[:-1], 1)), counts[..., ::-1].cumsum(-1)], axis=-1
    )


def rates(counts: Floats) -> Floats:
    """One coordinate of the curve's points, from 0 to 1."""
    called = at_or_above(counts)
    return called / called[..., -1:]


def partial_area(noise: Floats, signal: Floats, limit: float) -> Floats:
    """The area over false-alarm rates from 0 to `limit`."""
    false_alarms, hits = rates(noise), rates(signal)
    widths = np.diff(false_alarms)
    inside = np.diff(np.minimum(false_alarms, limit))
    share = np.divide(inside, widths, out=np.zeros_like(widths), where=widths > 0)
    return np.asarray((inside * (hits[..., :-1] + np.diff(hits) * share / 2)).sum(-1))


def standardised(partial: float, limit: float) -> float:
    """McClish's scale for a partial area: 0.5 at chance and 1 at best, whatever the limit."""
    chance = limit**2 / 2
    return (1 + (partial - chance) / (limit - chance)) / 2


def hit_rates_at(noise: Floats, signal: Floats, false_alarm_rates: Floats) -> Floats:
    """The height of each row's curve, which is the top where the curve is vertical."""
    points = zip(rates(noise), rates(signal), strict=True)
    return np.array([np.interp(false_alarm_rates, *curve) for curve in points])


def runs(noise: Floats, signal: Floats) -> Indices:
    """Bins numbered so that neighbours that hold only the same class are one.

    They lie on one straight piece of the curve, in the data and in any resample of them.
    """
    kind = (noise > 0) + 2 * (signal > 0)
    starts = (kind[1:] != kind[:-1]) | (kind[1:] == 3)
    return np.concatenate([[0], starts.cumsum()])
