"""The centre and spread of the SDs and correlations, from a short run of many cheap chains.

Curvature at the mode can understate their spread by half, most of all for an SD near zero, and they
are the parameters that mix slowest. Under the pilot's Gaussian evidence their density costs one
small matrix for each bin of levels, so it can be sampled outright.
"""

from dataclasses import replace

import numpy as np

from sdtlang.arrays import Floats
from sdtlang.optimize.coordinates import Map, sd_growth
from sdtlang.optimize.covariances import Covariances, Evidence

_PARTICLES = 128
_GRID = np.linspace(-9, 30, 400)


def refine(covariances: Covariances, evidence: tuple[Evidence, ...]) -> Covariances:
    if not covariances.mode.size:
        return covariances
    sample = _sample(covariances, evidence)
    coordinates, units = covariances.coordinates, covariances.units.copy()
    for at, i in enumerate(coordinates.sds):
        if coordinates.maps[i] == Map.SD:  # its coordinate is most symmetric about the median
            log_growth = np.log(sd_growth(sample[:, at])[0])
            median = np.median(log_growth)
            units[i] *= np.exp(median)
            sample[:, at] = np.interp(log_growth - median, np.log(sd_growth(_GRID)[0]), _GRID)
    return replace(covariances, units=units, mode=sample.mean(axis=0), factor=_root(sample))


def _sample(covariances: Covariances, evidence: tuple[Evidence, ...]) -> Floats:
    """Metropolis steps that leave the particles' own Gaussian fit invariant."""
    totals = []
    for block, levels in enumerate(evidence):
        for members, information in levels.bins:
            pulls = levels.pulls(information)[members]
            totals.append((block, len(members), information, (pulls @ pulls.mT).sum(axis=0)))

    def log_density(points: Floats) -> Floats:
        stacks, density = covariances.at(points)
        for block, count, information, outer in totals:
            system = np.eye(len(outer)) + stacks[block] @ information
            explained = (np.linalg.solve(system, stacks[block]) * outer).sum(axis=(1, 2))
            density = density + (explained - count * np.linalg.slogdet(system)[1]) / 2
        return np.nan_to_num(density, nan=-np.inf)

    random, size = np.random.default_rng(0), len(covariances.mode)
    centre, root = covariances.mode, 1.2 * covariances.factor
    points = centre + random.standard_normal((_PARTICLES, size)) @ root.T
    density, stride, history = log_density(points), 0.9, [points]
    for _ in range(min(8 + 4 * size, 100)):
        standard = (points - centre) @ np.linalg.inv(root).T
        moved = np.sqrt(1 - stride**2) * standard + stride * random.standard_normal(points.shape)
        proposals = centre + moved @ root.T
        proposed = log_density(proposals)
        gain = proposed - density + (moved**2 - standard**2).sum(axis=1) / 2
        accepted = np.log(random.random(_PARTICLES)) < gain
        points = np.where(accepted[:, None], proposals, points)
        density = np.where(accepted, proposed, density)
        stride = min(0.95, stride * np.exp(accepted.mean() - 0.35))
        history.append(points)
        recent = np.vstack(history[-5:])
        centre, root = recent.mean(axis=0), 1.1 * _root(recent)
    return np.vstack(history[len(history) // 2 :])


def _root(sample: Floats) -> Floats:
    """A factor of the covariance, with correlations shrunk since the particles are few."""
    covariance = np.atleast_2d(np.cov(sample, rowvar=False))
    kept = _PARTICLES / (_PARTICLES + 3 * len(covariance))
    shrunk = kept * covariance + (1 - kept) * np.diag(np.diag(covariance))
    return np.asarray(np.linalg.cholesky(shrunk), float)
