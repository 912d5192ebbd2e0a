"""A better whitening, from the draws of a run that went badly.

At ceiling the likelihood is a wall, and the posterior lies far from the pilot's mode, with a long
tail. Even a poor run shows where it lies, how skewed it is, and how much the data say there.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import scipy
from scipy import sparse

from sdtlang.arrays import Floats
from sdtlang.optimize import Plan
from sdtlang.optimize.covariances import Covariances
from sdtlang.optimize.effects import EffectSystem
from sdtlang.optimize.pilot import PilotFailed, rough_arithmetic
from sdtlang.optimize.scoring import Scoring, differences, stencil
from sdtlang.optimize.whitening import STRIDE, Bin, Whitening, make_bins, stretched

_DRAWS, _SCORED_DRAWS = 1000, 25
# The mean information at a wall overstates how far it confines the effects, so fractions are tried.
_TRUST = (1.0, 0.5, 0.25, 0.1, 0.0)
# Straightening a tail fully makes the steps there so long that they diverge at the wall.
_SKEW_REMOVED = 0.6
_SCORES = np.linspace(-2.3, 2.3, 25)
_FEWEST_DRAWS_EACH = 10  # for each coordinate, to learn their correlations from


def rewhiten(plan: Plan, x: Floats, z: Floats) -> Plan | None:
    """None if the draws are too few, or never moved."""
    if (
        len(x) < _FEWEST_DRAWS_EACH * x.shape[1]
        or not np.ptp(np.quantile(x, [0.1, 0.9], axis=0), axis=0).all()
    ):
        return None
    old, some = plan.whitening, slice(None, None, max(1, len(x) // _DRAWS))
    points = old.points(x)
    try:
        with rough_arithmetic():
            new = _without_bins(old, points)
            return replace(
                plan, whitening=_with_bins(new, plan.scoring, old, points[some], z[some])
            )
    except PilotFailed:
        return None


def _without_bins(old: Whitening, points: Floats) -> Whitening:
    """A Gaussian copula: correlations of normal scores, and then each coordinate's own shape."""
    scores = scipy.special.ndtri((points.argsort(axis=0).argsort(axis=0) + 0.5) / len(points))
    correlations = scores.T @ scores / len(points)
    centre = np.median(points, axis=0)
    quantiles = np.quantile(points - centre, scipy.special.ndtr(_SCORES), axis=0)
    # SDs and correlations need only a scale, as their own maps already suit their tails.
    count, scales = len(old.coordinates.population), _SCORES @ quantiles / (_SCORES @ _SCORES)
    tails = np.array([_tail_weights(each) for each in quantiles.T[:count]]).reshape(-1, 3)
    scales[:count] = 1
    factor = STRIDE * scales[:, None] * np.linalg.cholesky(correlations)
    return Whitening(old.coordinates, centre, factor, old.units, (), tails)


def _tail_weights(quantiles: Floats) -> Floats:
    curves = stretched(_SCORES)
    weights = scipy.optimize.nnls(curves, quantiles)[0]
    skew = _SKEW_REMOVED * (weights[1:] - weights[1:].min())
    line = _SCORES @ (quantiles - curves[:, 1:] @ skew) / (_SCORES @ _SCORES)
    return np.array([max(line, weights.sum() / 5), *skew])


def _with_bins(
    new: Whitening, scoring: Scoring, old: Whitening, points: Floats, z: Floats
) -> Whitening:
    """For each block, the bins under which its draws are nearest to independent normal values."""
    sizes = [(len(points), len(block.levels), len(block.effects)) for block in scoring.ir.blocks]
    standard, effects = ([np.empty(size) for size in sizes] for _ in range(2))
    for frame, u in old.standardised(points, z):
        standard[frame.bin.block][:, frame.bin.levels] = u
        effects[frame.bin.block][:, frame.bin.levels] = u @ frame.root.mT
    flat = np.hstack([points[:, :0], *(each.reshape(len(points), -1) for each in effects)])

    best: list[tuple[float, list[Bin]]] = [(np.inf, []) for _ in sizes]
    for bins in _candidates(new, scoring, points, flat):
        misfits, measured = np.zeros(len(sizes)), []
        for frame in replace(new, bins=bins).frames(points):
            b = frame.bin
            residuals = standard[b.block][:, b.levels] @ np.linalg.inv(frame.unmix) - frame.mean
            spread = residuals.std(axis=0)
            misfits[b.block] += np.log(spread).sum()
            misfits[b.block] += len(b.levels) * np.linalg.slogdet(frame.unmix)[1].mean()
            measured.append(replace(b, spread=spread))
        for block, misfit in enumerate(misfits):
            if -np.inf < misfit < best[block][0]:
                best[block] = misfit, [b for b in measured if b.block == block]
    if not all(bins for _, bins in best):
        raise PilotFailed
    return replace(new, bins=tuple(b for _, bins in best for b in bins))


def _candidates(
    new: Whitening, scoring: Scoring, points: Floats, effects: Floats
) -> Iterator[tuple[Bin, ...]]:
    """The pilot's bins, had it used the draws' mean information, or some fraction of it."""
    count = len(new.coordinates.population)
    population, centre = points[:, :count], new.centre[:count]
    some = slice(None, None, max(1, len(points) // _SCORED_DRAWS))
    terms = np.hstack([scoring.population(population[some])[0], effects[some]])
    first, rest = scoring.information(terms[0])[1], (scoring.information(t)[1] for t in terms[1:])
    information: sparse.csr_array = sum(rest, first) * (1 / len(terms))

    steps = 1e-4 * scoring.scales
    chain = differences(scoring.population(stencil(centre, steps))[0], steps)[0]
    split = chain.shape[1]
    across = (chain @ information[:split, split:].toarray()).T
    typical = replace(
        Covariances.initial(new.coordinates, new.units), population=centre, mode=new.centre[count:]
    )
    for trust in _TRUST:
        system = EffectSystem(scoring.ir, typical.precisions, information[split:, split:] * trust)
        response = -system.solve(trust * across)
        middle = np.median(effects - (population - centre) @ response.T, axis=0)
        yield make_bins(system.evidence(middle, response))
