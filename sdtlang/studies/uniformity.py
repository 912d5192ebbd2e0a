"""Whether ranks are uniform, judged by their whole empirical CDF (Säilynoja et al., 2022).

Under uniformity the count of ranks below each point is binomial. The statistic is the smallest
two-sided tail probability over all the points, and its p-value is exact.
"""

import numpy as np
import scipy

from sdtlang.arrays import Bools, Floats, Indices

_ROUNDING = 1e-12


def cumulative_counts(ranks: Indices, bins: int) -> Indices:
    """How many ranks, which run from 0 to `bins` − 1, are below 1, 2, ..., `bins` − 1."""
    return np.bincount(ranks, minlength=bins).cumsum()[:-1]


def p_value(ranks: Indices, bins: int) -> float:
    tails = _tails(len(ranks), bins)
    least = float(tails[np.arange(bins - 1), cumulative_counts(ranks, bins)].min())
    # Where 1 − P is lost in rounding, the union bound over the points takes its place.
    return min(max(_chance_of_leaving(tails > least * (1 + 1e-9)), _ROUNDING), least * bins)


def band(count: int, bins: int, alpha: float) -> tuple[Indices, Indices]:
    """The least and most cumulative counts that uniform ranks leave with a chance of `alpha`."""
    tails = _tails(count, bins)
    low, high = alpha / bins, 1.0
    for _ in range(30):
        middle = (low * high) ** 0.5
        low, high = (middle, high) if _chance_of_leaving(tails > middle) <= alpha else (low, middle)
    inside = tails > low
    return inside.argmax(axis=1), count - inside[:, ::-1].argmax(axis=1)


def _tails(count: int, bins: int) -> Floats:
    """Point × cumulative count."""
    below, shares = np.arange(count + 1), np.arange(1, bins)[:, None] / bins
    at_most = scipy.special.bdtr(below, count, shares)
    at_least = scipy.special.bdtr(count - below, count, 1 - shares)
    return np.asarray(np.minimum(1, 2 * np.minimum(at_most, at_least)))


def _chance_of_leaving(inside: Bools) -> float:
    """Multinomial counts are independent Poisson ones, given their total."""
    count, bins = inside.shape[1] - 1, len(inside) + 1
    step = np.trim_zeros(_poisson(np.arange(count + 1), count / bins), "b")
    reach = np.ones(1)
    for allowed in inside:
        reach = np.convolve(np.pad(reach, (0, count)), step)[: count + 1] * allowed
    return float(1 - np.convolve(reach, step)[count] / _poisson(np.array([count]), count)[0])


def _poisson(counts: Indices, mean: float) -> Floats:
    return np.asarray(np.exp(counts * np.log(mean) - mean - scipy.special.gammaln(counts + 1)))
