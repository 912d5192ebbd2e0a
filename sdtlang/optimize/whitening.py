"""A change of variables that makes the posterior close to standard normal.

The sampler moves x and z. With L the Cholesky factor of a block's covariance, Λ the information
in one of its levels, and R·Rᵀ = I + Lᵀ·Λ·L:

    coordinates = centre + factor · x
    u = R⁻ᵀ · (R⁻¹ · Lᵀ · pull · [1, x] + spread · z),   effects = L · u

That is centred where the data say much and non-centred where they say little. A poor pilot can
slow the sampler, but cannot change the posterior.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from sdtlang.arrays import Floats, Indices
from sdtlang.ir import Parameters
from sdtlang.optimize.coordinates import Coordinates
from sdtlang.optimize.covariances import Evidence
from sdtlang.optimize.pilot import Pilot
from sdtlang.optimize.scoring import Scoring

# The many group effects set the step size, so the few coordinates can take longer strides for free.
STRIDE = 1.15


@dataclass(frozen=True, eq=False)
class Bin:
    """Levels of one block that hold about the same information."""

    block: int
    levels: Indices
    information: Floats
    pulls: Floats  # level × effect × (1 + population coordinates)
    spread: Floats  # level × effect


@dataclass(frozen=True, eq=False)
class Whitening:
    """z runs bin by bin, and within a bin level by level."""

    coordinates: Coordinates
    centre: Floats
    factor: Floats
    units: Floats
    bins: tuple[Bin, ...]

    @property
    def sizes(self) -> tuple[int, int]:
        """Of x and of z."""
        return self.coordinates.size, sum(b.spread.size for b in self.bins)

    def apply(self, x: Floats, z: Floats) -> Parameters:
        count, blocks = len(x), self.coordinates.ir.blocks
        points = self.centre + x @ self.factor.T
        unknowns, _ = self.coordinates.unknowns(points, self.units)
        roots, _ = self.coordinates.correlation_factors(points)
        effects = [np.empty((count, len(block.levels), len(block.effects))) for block in blocks]
        population = np.column_stack([np.ones(count), x[:, : len(self.coordinates.population)]])
        for b in self.bins:
            scaled = unknowns[:, [e.sd for e in blocks[b.block].effects], None] * roots[b.block]
            precision = np.eye(len(b.information)) + scaled.mT @ b.information @ scaled
            mix = scaled @ np.linalg.inv(np.linalg.cholesky(precision)).mT
            own, z = np.split(z, [b.spread.size], axis=1)
            noise = b.spread * own.reshape(count, *b.spread.shape)
            pulls = np.tensordot(population, b.pulls, axes=(1, 2))
            effects[b.block][:, b.levels] = (pulls @ mix + noise) @ mix.mT
        return Parameters(unknowns, tuple(root @ root.mT for root in roots), tuple(effects))

    def approximate(self, count: int, random: np.random.Generator) -> Parameters:
        """Draws from the pilot's own Gaussian, with no correction by the sampler."""
        x, z = (random.standard_normal((count, size)) for size in self.sizes)
        return self.apply(x / STRIDE, z)


def identity(scoring: Scoring) -> Whitening:
    """The usual non-centred form."""
    size, population = scoring.coordinates.size, len(scoring.coordinates.population)
    bins = []
    for number, block in enumerate(scoring.ir.blocks):
        shape = len(block.levels), len(block.effects)
        information, pulls = np.zeros((shape[1], shape[1])), np.zeros((*shape, 1 + population))
        bins.append(Bin(number, np.arange(shape[0]), information, pulls, np.ones(shape)))
    return Whitening(scoring.coordinates, np.zeros(size), np.eye(size), scoring.units, tuple(bins))


def whiten(pilot: Pilot) -> Whitening:
    covariances = pilot.covariances
    return Whitening(
        covariances.coordinates,
        np.concatenate([pilot.mode, covariances.mode]),
        STRIDE * block_diag(pilot.factor, covariances.factor),
        covariances.units,
        tuple(b for number, levels in enumerate(pilot.evidence) for b in _bins(number, levels)),
    )


def _bins(block: int, evidence: Evidence) -> list[Bin]:
    size = len(evidence.precision)
    root = np.linalg.cholesky(np.linalg.inv(evidence.precision))
    bins = []
    for levels, information in evidence.bins:
        # What is left of each level's own precision once the bin's is taken out.
        unmix = np.linalg.inv(np.linalg.cholesky(np.eye(size) + root.T @ information @ root))
        own = unmix @ (np.eye(size) + root.T @ evidence.information[levels] @ root) @ unmix.T
        spread = np.einsum("jmm->jm", own) ** -0.5
        pulls = evidence.pulls(information)[levels]
        pulls[:, :, 1:] *= STRIDE
        bins.append(Bin(block, levels, information, pulls, spread))
    return bins
