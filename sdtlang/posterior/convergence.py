"""Rank-normalised split R-hat, and bulk and tail effective sample sizes (Vehtari et al., 2021)."""

from typing import NamedTuple

import numpy as np
import scipy

from sdtlang.arrays import Floats, Indices

_VALUES_AT_ONCE = 100_000  # small enough to stay in the processor's cache
_FEWEST_DRAWS = 6


class Convergence(NamedTuple):
    """One value for each parameter; NaN if it is constant or not finite, or has too few draws."""

    rhat: Floats
    ess_bulk: Floats
    ess_tail: Floats


def convergence(draws: Floats) -> Convergence:
    """`draws` is parameter × chain × draw."""
    count, chains, length = draws.shape
    result = np.full((3, count), np.nan)
    if length < _FEWEST_DRAWS:
        return Convergence(*result)
    size = 2 * chains * (length // 2)
    # The normal score of each rank and half rank, so that ties can share theirs.
    scores = scipy.special.ndtri((np.arange(2 * size - 1) / 2 + 5 / 8) / (size + 1 / 4))
    step = max(1, _VALUES_AT_ONCE // size)
    with np.errstate(all="ignore"):
        for start in range(0, count, step):
            part = np.ascontiguousarray(draws[start : start + step])
            spread = np.ptp(part, axis=(1, 2))
            usable = np.flatnonzero(np.isfinite(spread) & (spread > 0))
            if len(usable):
                result[:, start + usable] = _diagnose(part[usable], scores)
    return Convergence(*result)


def sorted_quantile(ordered: Floats, share: float) -> Floats:
    """R's default quantile of each row, which must be in increasing order."""
    position = share * (ordered.shape[1] - 1)
    below, above = ordered[:, int(position)], ordered[:, int(np.ceil(position))]
    with np.errstate(invalid="ignore"):
        return np.where(below == above, below, below + position % 1 * (above - below))


def _diagnose(draws: Floats, scores: Floats) -> tuple[Floats, Floats, Floats]:
    count, chains, length = draws.shape
    split = np.concatenate([draws[:, :, : length // 2], draws[:, :, -(length // 2) :]], axis=1)
    starts = split[0].size * np.arange(count)[:, None]
    order = np.argsort(split.reshape(count, -1)) + starts
    ordered = split.take(order)
    every = np.sort(draws.reshape(count, chains * length)) if length % 2 else ordered
    low, median, high = (sorted_quantile(every, p)[:, None] for p in (0.05, 0.5, 0.95))
    # These fall and then rise, so the stable sort need only merge two runs.
    distances = np.abs(ordered - median)
    outwards = np.argsort(distances, kind="stable") + starts

    bulk, folded = np.empty_like(split), np.empty_like(split)
    bulk.put(order, scores[_doubled_ranks(ordered.ravel(), split[0].size)])
    ranks = _doubled_ranks(distances.take(outwards).ravel(), split[0].size)
    folded.put(order.take(outwards), scores[ranks])
    tails = [_effective_size((split <= end[:, None]).astype(float)) for end in (low, high)]
    return np.fmax(_rhat(bulk), _rhat(folded)), _effective_size(bulk), np.minimum(*tails)


def _doubled_ranks(ordered: Floats, size: int) -> Indices:
    """For sorted runs of `size` values: the first position of each value plus its last."""
    is_first = np.append(True, ordered[1:] != ordered[:-1])
    is_first[::size] = True
    first = np.flatnonzero(is_first)
    ties = np.diff(first, append=len(ordered))
    return np.repeat(2 * (first % size) + ties - 1, ties)


def _rhat(draws: Floats) -> Floats:
    length = draws.shape[2]
    between = draws.mean(axis=2).var(axis=1, ddof=1)
    within = draws.var(axis=2, ddof=1).mean(axis=1)
    return np.asarray(np.sqrt(between / within + (length - 1) / length))


def _effective_size(draws: Floats) -> Floats:
    """Geyer's initial monotone sequence: sums of neighbouring autocorrelations, until one is not
    positive."""
    _, chains, length = draws.shape
    means = draws.mean(axis=2, keepdims=True)
    padded = 1 << (2 * length - 1).bit_length()
    spectrum = np.fft.rfft(draws - means, padded)
    power = (spectrum.real**2 + spectrum.imag**2).mean(axis=1)
    covariance = np.fft.irfft(power, padded)[:, :length] / length
    within = covariance[:, :1] * length / (length - 1)
    rho = 1 - (within - covariance) / (covariance[:, :1] + means.var(axis=1, ddof=1))
    rho[:, 0] = 1

    last = max(0, (length - 4) // 2)
    even = rho[:, : 2 * last + 1 : 2]
    pairs = even + rho[:, 1 : 2 * last + 2 : 2]
    stop = np.argmax(~(pairs > 0) | (np.arange(last + 1) == last), axis=1)
    total = np.minimum.accumulate(pairs, axis=1).sum(
        axis=1, where=np.arange(last + 1) < stop[:, None]
    )
    at_stop = np.arange(len(draws)), stop
    remainder = np.where(pairs[at_stop] >= 0, even[at_stop], np.maximum(even[at_stop], 0))
    size = chains * length
    time = np.maximum(2 * total - 1 + remainder, 1 / np.log10(size))
    return np.where(np.isnan(pairs[:, 0]), np.nan, size / time)
