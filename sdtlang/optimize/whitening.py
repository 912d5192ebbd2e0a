"""A change of variables that makes the posterior close to standard normal.

The sampler moves x and z. With L the Cholesky factor of a block's covariance, Λ the information
in one of its levels, and R·Rᵀ = I + Lᵀ·Λ·L:

    shift = factor · x,   coordinates = centre + shift
    u = R⁻ᵀ · (R⁻¹ · Lᵀ · pull · [1, shift] + spread · z),   effects = L · u

That is centred where the data say much and non-centred where they say little. A poor pilot can
slow the sampler, but cannot change the posterior.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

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
class Frame:
    """A bin's map at each draw."""

    bin: Bin
    root: Floats  # L
    unmix: Floats  # R⁻¹
    mean: Floats  # R⁻¹ · Lᵀ · pull, as draw × level × effect


@dataclass(frozen=True, eq=False)
class Whitening:
    """z runs bin by bin, and within a bin level by level."""

    coordinates: Coordinates
    centre: Floats
    factor: Floats
    units: Floats
    bins: tuple[Bin, ...]
    # If known, each population coordinate's weights on the curves of `stretched`.
    tails: Floats = field(default_factory=lambda: np.empty((0, 3)))

    @property
    def sizes(self) -> tuple[int, int]:
        """Of x and of z."""
        return self.coordinates.size, sum(b.spread.size for b in self.bins)

    def points(self, x: Floats) -> Floats:
        """The coordinates, draw by draw."""
        shifts, count = x @ self.factor.T, len(self.tails)
        shifts[:, :count] = (stretched(shifts[:, :count]) * self.tails).sum(axis=2)
        return self.centre + shifts

    def frames(self, points: Floats) -> Iterator[Frame]:
        """One for each bin, at these coordinates."""
        unknowns, _ = self.coordinates.unknowns(points, self.units)
        factors, _ = self.coordinates.correlation_factors(points)
        sds = unknowns / self.coordinates.noise(unknowns)
        shifts = (points - self.centre)[:, : len(self.coordinates.population)]
        population = np.column_stack([np.ones(len(points)), shifts])
        for b in self.bins:
            effects = self.coordinates.ir.blocks[b.block].effects
            root = sds[:, [effect.sd for effect in effects], None] * factors[b.block]
            precision = np.eye(len(effects)) + root.mT @ b.information @ root
            unmix = np.linalg.inv(np.linalg.cholesky(precision))
            pulls = np.tensordot(population, b.pulls, axes=(1, 2))
            yield Frame(b, root, unmix, pulls @ (root @ unmix.mT))

    def standardised(self, points: Floats, z: Floats) -> Iterator[tuple[Frame, Floats]]:
        """Each bin's frame, and u as draw × level × effect."""
        for frame in self.frames(points):
            own, z = np.split(z, [frame.bin.spread.size], axis=1)
            yield (
                frame,
                (frame.mean + frame.bin.spread * own.reshape(frame.mean.shape)) @ frame.unmix,
            )

    def apply(self, x: Floats, z: Floats) -> Parameters:
        points, blocks = self.points(x), self.coordinates.ir.blocks
        unknowns, _ = self.coordinates.unknowns(points, self.units)
        factors, _ = self.coordinates.correlation_factors(points)
        noise = self.coordinates.noise(unknowns)[:, :, None]
        effects = [np.empty((len(x), len(block.levels), len(block.effects))) for block in blocks]
        for frame, u in self.standardised(points, z):
            effects[frame.bin.block][:, frame.bin.levels] = u @ (noise * frame.root.mT)
        return Parameters(unknowns, tuple(each @ each.mT for each in factors), tuple(effects))


def stretched(y: Floats) -> Floats:
    """Three rising curves, on a new last axis: a line, a long upper tail and a long lower one."""
    return np.stack([y, np.expm1(y), -np.expm1(-y)], axis=-1)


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
    covariances, unwhiten = pilot.covariances, np.linalg.inv(pilot.factor)
    evidence = [replace(each, response=each.response @ unwhiten) for each in pilot.evidence]
    return Whitening(
        covariances.coordinates,
        np.concatenate([pilot.mode, covariances.mode]),
        STRIDE * block_diag(pilot.factor, covariances.factor),
        covariances.units,
        make_bins(evidence),
    )


def make_bins(evidence: Sequence[Evidence]) -> tuple[Bin, ...]:
    """The effects' responses are to the coordinates themselves."""
    return tuple(b for number, levels in enumerate(evidence) for b in _bins(number, levels))


def _bins(block: int, evidence: Evidence) -> list[Bin]:
    size = len(evidence.precision)
    root = np.linalg.cholesky(np.linalg.inv(evidence.precision))
    bins = []
    for levels, information in evidence.bins:
        # What is left of each level's own precision once the bin's is taken out.
        unmix = np.linalg.inv(np.linalg.cholesky(np.eye(size) + root.T @ information @ root))
        own = unmix @ (np.eye(size) + root.T @ evidence.information[levels] @ root) @ unmix.T
        spread = np.einsum("jmm->jm", own) ** -0.5
        bins.append(Bin(block, levels, information, evidence.pulls(information)[levels], spread))
    return bins
