"""Pareto-smoothed importance sampling (Vehtari et al., 2024), for many observations at once."""

import numpy as np

from sdtlang.arrays import Floats

_SHORTEST_TAIL = 5
_LEAST_LOG = -690.0  # a probability that has underflowed; its inverse must stay finite


def leave_one_out(log_likelihood: Floats) -> tuple[Floats, Floats, Floats]:
    """For observation × draw: the log predictive density with each left out and with none left
    out, and the Pareto k. An observation's importance ratios are its likelihoods' inverses."""
    count = log_likelihood.shape[1]
    length = int(np.ceil(min(0.2 * count, 3 * np.sqrt(count))))
    log_likelihood = np.maximum(log_likelihood, _LEAST_LOG)
    least = log_likelihood.min(axis=1, keepdims=True)
    with np.errstate(all="ignore"):
        ratios = np.exp(least - log_likelihood)
        fitted = np.log(np.reciprocal(ratios).mean(axis=1)) + least[:, 0]
        ratios.partition(count - length - 1)
        tail, cutoff = np.sort(ratios[:, -length:]), ratios[:, -length - 1, None]
        k, smoothed = _smooth(tail - cutoff)
        smoothed = np.where(np.isfinite(k)[:, None], np.minimum(smoothed + cutoff, 1), tail)
        # Outside the tail, each weight times its likelihood is the same: the least likelihood.
        weighted = count - length + (smoothed / tail).sum(axis=1)
        total = ratios[:, :-length].sum(axis=1) + smoothed.sum(axis=1)
        left_out = np.log(weighted / total) + least[:, 0]
    # Where the largest ratios are all equal, as for a near-certain response, there is no tail.
    return left_out, fitted, np.where(tail[:, 0] == 1, -np.inf, k)


def _smooth(excess: Floats) -> tuple[Floats, Floats]:
    """The shape of a generalised Pareto fit to each sorted row, and the fit's quantiles.

    The fit is Zhang and Stephens's (2009), with the shape drawn slightly towards 0.5.
    """
    length = excess.shape[1]
    if length < _SHORTEST_TAIL:
        return np.full(len(excess), np.inf), excess
    points = 30 + int(np.sqrt(length))
    quartile = excess[:, int(length / 4 + 0.5) - 1]
    steps = 1 - np.sqrt(points / (np.arange(points) + 0.5))
    grid = 1 / excess[:, -1] + steps[:, None] / (3 * quartile)
    shapes = np.array([np.log1p(-theta[:, None] * excess).mean(axis=1) for theta in grid])
    profile = length * (np.log(-grid / shapes) - shapes - 1)
    weights = np.exp(profile - profile.max(axis=0))
    theta = (weights * grid).sum(axis=0) / weights.sum(axis=0)
    shape = np.log1p(-theta[:, None] * excess).mean(axis=1)
    scale, k = -shape / theta, (length * shape + 5) / (length + 10)
    shares = (np.arange(length) + 0.5) / length
    quantiles = (scale / k)[:, None] * np.expm1(-k[:, None] * np.log1p(-shares))
    return np.where(np.isnan(k), np.inf, k), quantiles
