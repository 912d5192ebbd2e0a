"""Bootstraps that resample counts, so that their cost does not grow with the number of trials.

Each scheme is a set of units, drawn with replacement within strata. A sparse matrix for each curve
says how many noise and signal trials one draw of each unit adds to each bin.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from sdtlang.arrays import Floats, Indices
from sdtlang.classical.curve import Curve, rates, runs

Statistic = Callable[[Floats, Floats], Floats]

_CELLS_AT_ONCE = 1 << 19


@dataclass(frozen=True)
class Units:
    sizes: Floats
    strata: Indices
    tallies: Sequence[sparse.csr_array]


def trials(curves: Sequence[Curve], bins: Sequence[Indices]) -> Units:
    """Signal and noise trials, drawn apart. Several curves must have the same trials as rows."""
    first = curves[0]
    pattern = first.is_signal.astype(np.intp)
    for curve, merged in zip(curves, bins, strict=True):
        pattern = pattern * len(merged) + merged[curve.bins]
    _, examples, units = np.unique(pattern, return_index=True, return_inverse=True)
    once = np.zeros(len(units))
    once[examples] = 1
    tallies = [_tally(c, b, units, len(examples), once) for c, b in zip(curves, bins, strict=True)]
    sizes = np.bincount(units, first.counts).astype(float)
    return Units(sizes, first.is_signal[examples].astype(np.intp), tallies)


def participants(curves: Sequence[Curve], bins: Sequence[Indices]) -> Units:
    """Whole participants, drawn among those who have the same curves and classes of trial.

    So groups keep their sizes, and someone who is in two curves is drawn for both at once.
    """
    people = [curve.participants for curve in curves if curve.participants is not None]
    everyone = np.unique(np.concatenate(people))
    strata = np.zeros(len(everyone), dtype=np.intp)
    tallies = []
    for curve, merged, own in zip(curves, bins, people, strict=True):
        units = np.searchsorted(everyone, own)
        tallies.append(_tally(curve, merged, units, len(everyone), curve.counts))
        for rows in (curve.is_signal, ~curve.is_signal):
            strata = 2 * strata + (np.bincount(units[rows], minlength=len(everyone)) > 0)
    return Units(np.ones(len(everyone)), strata, tallies)


def _tally(
    curve: Curve, bins: Indices, units: Indices, size: int, counts: Floats
) -> sparse.csr_array:
    width = int(bins[-1]) + 1
    cells = bins[curve.bins] + width * curve.is_signal
    return sparse.csr_array((counts, (cells, units)), shape=(2 * width, size))


def merged_bins(curve: Curve, limit: float = 1.0) -> Indices:
    """The fewest bins that leave each resampled curve as it is, up to a false-alarm rate."""
    merged = runs(curve.noise, curve.signal)
    if curve.participants is not None:
        return merged
    # By Chernoff's bound, fewer than one resample in 1e13 brings a bin so far out inside the limit.
    noise = curve.noise.sum()
    reach = limit + (8 * np.sqrt(limit * noise) + 64) / noise
    beyond = int((rates(curve.noise)[:-1] > reach).sum())
    return np.maximum(merged - int(merged[max(beyond - 1, 0)]), 0)


def replicate(
    units: Units, statistic: Statistic, replicates: int, random: np.random.Generator
) -> list[Floats]:
    """For each curve, the statistic of its noise and signal counts, with a row a replicate."""
    strata = [np.flatnonzero(units.strata == stratum) for stratum in np.unique(units.strata)]
    widest = max(max(tally.shape) for tally in units.tallies)
    step = max(1, _CELLS_AT_ONCE // widest)
    results: list[list[Floats]] = [[] for _ in units.tallies]
    for done in range(0, replicates, step):
        draws = np.empty((len(units.sizes), min(step, replicates - done)))
        for members in strata:
            total = units.sizes[members].sum()
            shares = units.sizes[members] / total
            draws[members] = random.multinomial(int(total), shares, draws.shape[1]).T
        for tally, result in zip(units.tallies, results, strict=True):
            noise, signal = np.split(np.ascontiguousarray((tally @ draws).T), 2, axis=1)
            result.append(statistic(noise, signal))
    return [np.concatenate(result) for result in results]
