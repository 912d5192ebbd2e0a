"""Draws from the pilot's Gaussian, for a quick and approximate look at large data."""

import numpy as np

from sdtlang.ir import Parameters
from sdtlang.optimize.pilot import Pilot
from sdtlang.optimize.whitening import STRIDE, whiten


def laplace_draws(pilot: Pilot, count: int, random: np.random.Generator) -> Parameters:
    """The whitening's map, applied to standard normal draws with no correction by the sampler."""
    coordinates, whitening = pilot.covariances.coordinates, whiten(pilot)
    x = random.standard_normal((count, coordinates.size)) / STRIDE
    points = whitening.centre + x @ whitening.factor.T
    unknowns, _ = coordinates.unknowns(points, whitening.units)
    roots, _ = coordinates.correlation_factors(points)
    blocks = coordinates.ir.blocks
    effects = [np.empty((count, len(block.levels), len(block.effects))) for block in blocks]
    population = np.column_stack([np.ones(count), x[:, : len(coordinates.population)]])
    for b in whitening.bins:
        scaled = unknowns[:, [e.sd for e in blocks[b.block].effects], None] * roots[b.block]
        precision = np.eye(len(b.information)) + scaled.mT @ b.information @ scaled
        spread = scaled @ np.linalg.inv(np.linalg.cholesky(precision)).mT
        noise = b.spread * random.standard_normal((count, *b.spread.shape))
        pulls = np.tensordot(population, b.pulls, axes=(1, 2))
        effects[b.block][:, b.levels] = (pulls @ spread + noise) @ spread.mT
    return Parameters(unknowns, tuple(root @ root.mT for root in roots), tuple(effects))
