"""Unconstrained coordinates for the population unknowns, SDs and correlations.

`stan_templates/fast.stan` uses the same maps. A correlation's and an SD's are chosen so that a
posterior that piles up at ±1 or at 0 still has a Gaussian tail, where `tanh` and `exp` would leave
a long exponential one for the sampler to wander.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from math import inf, log, sqrt, tau

import numpy as np
from scipy.special import erf, expit, log_expit, log_ndtr

from sdtlang.arrays import Floats
from sdtlang.errors import Error
from sdtlang.families.priors import Prior
from sdtlang.ir import IR, Unknown

MAX_COORDINATES = 2_500  # the whitening is a dense matrix of this side


class Map(IntEnum):
    """How an unknown follows from its coordinate."""

    CONSTANT = 0
    UNBOUNDED = 1
    ABOVE = 2
    BELOW = 3
    BETWEEN = 4
    SD = 5
    SHARE = 6
    LAST_SHARE = 7


_SCALED = (Map.UNBOUNDED, Map.ABOVE, Map.BELOW, Map.SD)


@dataclass(frozen=True)
class Partial:
    """A partial correlation p. Under LKJ these are independent, with density (1 − p²)^power."""

    block: int
    row: int
    column: int
    power: float


@dataclass(frozen=True)
class Folded:
    """An SD whose effects are integrated out, so that the noise SD is √(1 + (loading · SD)²).

    The data fix the other unknowns in units of that noise, so their coordinates are in those units.
    """

    sd: int
    loading: float

    def noise(self, unknowns: Floats) -> Floats:
        """The noise SD at each point, as a column."""
        return np.hypot(1, self.loading * unknowns[:, [self.sd]])


@dataclass(frozen=True, eq=False)
class Coordinates:
    """The coordinates run over population unknowns, then SDs, then partial correlations."""

    ir: IR
    folded: Folded | None = None

    def __post_init__(self) -> None:
        pairs = sum(len(c.names) for block in self.ir.blocks for c in block.correlations)
        if (size := len(self.ir.unknowns) + pairs) > MAX_COORDINATES:
            raise Error(
                f"this model has {size:,} coefficients, SDs and correlations, and the limit is "
                f"{MAX_COORDINATES:,}",
                hint="move a factor with many levels into a group term, or use `||` in one",
            )

    @cached_property
    def maps(self) -> list[Map]:
        last_shares = {simplex.shares[-1] for simplex in self.ir.simplexes}
        return [_map(unknown, i in last_shares) for i, unknown in enumerate(self.ir.unknowns)]

    @cached_property
    def priors(self) -> list[Prior | None]:
        priors = [None if u.constant is not None else u.prior for u in self.ir.unknowns]
        for simplex in self.ir.simplexes:
            for share, concentration in zip(simplex.shares, simplex.concentration, strict=True):
                priors[share] = Prior("gamma", (concentration, 1.0))  # Dirichlet, at a fixed sum
        return priors

    @cached_property
    def population(self) -> list[int]:
        return [i for i in self._moving if self.ir.unknowns[i].kind != "sd"]

    @cached_property
    def sds(self) -> list[int]:
        return [i for i in self._moving if self.ir.unknowns[i].kind == "sd"]

    @cached_property
    def position(self) -> dict[int, int]:
        """Each moving unknown's coordinate."""
        return {unknown: at for at, unknown in enumerate(self.population + self.sds)}

    @cached_property
    def partials(self) -> list[Partial]:
        return [
            Partial(number, row, column, c.eta - 1 + (c.effects[-1] - column - 1) / 2)
            for number, block in enumerate(self.ir.blocks)
            for c in block.correlations
            for column, row in c.pairs
        ]

    @property
    def size(self) -> int:
        return len(self.position) + len(self.partials)

    @cached_property
    def _moving(self) -> list[int]:
        return [i for i, kind in enumerate(self.maps) if kind not in (Map.CONSTANT, Map.LAST_SHARE)]

    @cached_property
    def order(self) -> list[int]:
        """In which to work out the unknowns."""
        return sorted(range(len(self.maps)), key=lambda i: not self.folded or i != self.folded.sd)

    def noise(self, unknowns: Floats) -> Floats:
        return self.folded.noise(unknowns) if self.folded else np.ones((len(unknowns), 1))

    def unknowns(self, points: Floats, units: Floats) -> tuple[Floats, Floats]:
        """Public values, and each one's log prior with its Jacobian, both point × unknown.

        `units` holds, for each SD among the unknowns, its value at coordinate zero.
        """
        values = np.empty((len(self.maps), len(points)))
        density = np.zeros_like(values)
        rest, noise = np.ones((2, len(points)))
        for i in self.order:
            unknown, kind = self.ir.unknowns[i], self.maps[i]
            x = points[:, self.position[i]] if i in self.position else rest
            lower = np.fmax(unknown.lower, -inf if unknown.above is None else values[unknown.above])
            match kind:
                case Map.CONSTANT:
                    values[i] = unknown.constant
                case Map.UNBOUNDED:
                    values[i] = noise * x
                case Map.ABOVE:
                    values[i], density[i] = lower + noise * np.exp(x), x
                case Map.BELOW:
                    values[i], density[i] = unknown.upper - noise * np.exp(x), x
                case Map.BETWEEN:
                    values[i], density[i] = _between(x, lower, unknown.upper)
                case Map.SD:
                    growth, density[i] = sd_growth(x)
                    values[i] = lower + noise * units[i] * growth
                case Map.SHARE:
                    values[i], density[i] = _between(x, 0.0, rest)
                    rest = rest - values[i]
                case Map.LAST_SHARE:
                    values[i], rest = rest, np.ones(len(points))
            if self.folded and i == self.folded.sd:
                noise = self.noise(values.T)[:, 0]
            elif self.folded and kind in _SCALED:
                density[i] += np.log(noise)
            if (prior := self.priors[i]) is not None:
                density[i] += prior.log_kernel(values[i])
        for i in self.ir.centred:
            for other, weight in self.ir.unknowns[i].centring:
                values[i] -= weight * values[other]
        return values.T, density.T

    def correlation_factors(self, points: Floats) -> tuple[list[Floats], Floats]:
        """Each block's Cholesky factors, and each point's log prior with its Jacobian."""
        factors = [np.tile(np.eye(len(b.effects)), (len(points), 1, 1)) for b in self.ir.blocks]
        x = points[:, len(self.position) :]
        partial, log_rest = erf(x / sqrt(2)), log_ndtr(x) + log_ndtr(-x) + log(4)
        shrink = np.exp(log_rest / 2)
        for at, p in enumerate(self.partials):
            row = factors[p.block][:, p.row]
            row[:, p.column] = partial[:, at] * row[:, p.row]
            row[:, p.row] *= shrink[:, at]
        return factors, log_rest @ [p.power for p in self.partials] - (x**2).sum(axis=1) / 2


def _map(unknown: Unknown, last_share: bool) -> Map:
    if unknown.constant is not None:
        return Map.CONSTANT
    if unknown.kind == "simplex":
        return Map.LAST_SHARE if last_share else Map.SHARE
    has_lower = unknown.lower > -inf or unknown.above is not None
    if unknown.upper < inf:
        return Map.BETWEEN if has_lower else Map.BELOW
    return Map.SD if unknown.kind == "sd" else Map.ABOVE if has_lower else Map.UNBOUNDED


def _between(x: Floats, lower: Floats | float, upper: Floats | float) -> tuple[Floats, Floats]:
    width = upper - lower
    return lower + width * expit(x), np.log(width) + log_expit(x) + log_expit(-x)


def sd_growth(x: Floats) -> tuple[Floats, Floats]:
    """2·Φ(x)·exp(x/2), and the log of its slope."""
    log_cdf = log_ndtr(x)
    log_growth = log(2) + log_cdf + x / 2
    hazard = np.exp(-(x**2) / 2 - log_cdf) / sqrt(tau)
    return np.exp(log_growth), log_growth + np.log(0.5 + hazard)
