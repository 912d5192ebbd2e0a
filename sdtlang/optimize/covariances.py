"""The pilot's estimate of the SDs and correlations, with the group effects integrated out."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from sdtlang.arrays import Floats, Indices
from sdtlang.optimize.coordinates import Coordinates, Map, sd_growth
from sdtlang.optimize.scoring import differences, stencil

_STEP = 1e-3
# Levels share a bin while their posterior precisions are within this ratio.
_BIN_RATIO = 3.0


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the data say about each level of a block, as a Gaussian."""

    information: Floats  # level × effect × effect
    precision: Floats  # of the prior under which the rest were found
    effects: Floats  # level × effect, at the mode
    response: Floats  # their change with each population coordinate, which the pilot has whitened

    @cached_property
    def bins(self) -> list[tuple[Indices, Floats]]:
        """Levels that hold about the same information, with its mean."""
        strength = np.linalg.slogdet(self.precision + self.information)[1] / len(self.precision)
        count = int(np.ptp(strength) / np.log(_BIN_RATIO)) + 1
        label = np.digitize(strength, np.linspace(strength.min(), strength.max(), count + 1)[1:-1])
        members = [np.flatnonzero(label == value) for value in np.unique(label)]
        return [(levels, self.information[levels].mean(axis=0)) for levels in members]

    def pulls(self, information: Floats) -> Floats:
        """Posterior precision times the effects, then times each column of their response."""
        means = np.concatenate([self.effects[:, :, None], self.response], axis=2)
        return (self.precision + information) @ means


@dataclass(frozen=True, eq=False)
class Covariances:
    """The coordinates of SDs and correlations are about `mode + factor · x`."""

    coordinates: Coordinates
    population: Floats  # where those coordinates are held
    units: Floats
    mode: Floats
    factor: Floats
    least_sd: Floats = field(repr=False)  # so that an SD fixed at zero still has a precision

    @classmethod
    def initial(cls, coordinates: Coordinates, units: Floats) -> "Covariances":
        population = np.zeros(len(coordinates.population))
        size = coordinates.size - len(population)
        return cls(coordinates, population, units, np.zeros(size), np.eye(size), 1e-4 * units)

    @cached_property
    def precisions(self) -> list[Floats]:
        return [np.linalg.inv(stack[0]) for stack in self.at(self.mode[None])[0]]

    def step(self, evidence: tuple[Evidence, ...]) -> tuple["Covariances", float]:
        """One scoring step, and its length in posterior SDs.

        With T = (I + ΛΣ)⁻¹ and W = TΛ, a level adds ½ (T·pull·pullᵀ·Tᵀ − W) to the slope in Σ.
        """
        if not self.mode.size:
            return self, 0.0
        steps = np.full(len(self.mode), _STEP)
        stacks, density = self.at(stencil(self.mode, steps))
        slope, bend = differences(density, steps)
        information = np.zeros((len(steps), len(steps)))
        for stack, levels in zip(stacks, evidence, strict=True):
            size = stack.shape[1]
            first, second = (d.reshape(len(steps), -1) for d in differences(stack, steps))
            shrink = np.linalg.inv(np.eye(size) + levels.information @ stack[0])
            weights = shrink @ levels.information
            residuals = shrink @ levels.pulls(levels.information)
            in_covariance = (residuals @ residuals.swapaxes(1, 2) - weights).sum(axis=0).ravel() / 2
            slope = slope + first @ in_covariance
            bend = bend + np.minimum(second @ in_covariance, 0)
            for members, _ in levels.bins:
                turned = weights[members].mean(axis=0) @ first.reshape(-1, size, size)
                information += len(members) / 2 * np.tensordot(turned, turned, ((1, 2), (2, 1)))
        information += np.diag(np.maximum(-bend, 0.25))
        factor = np.linalg.inv(np.linalg.cholesky(information)).T
        whitened = factor.T @ slope
        change = factor @ whitened
        change /= max(1.0, np.abs(change).max() / 0.7)
        return self._moved(self.mode + change, factor), float(np.abs(whitened).max())

    def _moved(self, mode: Floats, factor: Floats) -> "Covariances":
        """Each SD's unit follows its estimate, which keeps its coordinate at zero."""
        units, mode = self.units.copy(), mode.copy()
        for at, i in enumerate(self.coordinates.sds):
            if self.coordinates.maps[i] == Map.SD:
                units[i] = max(units[i] * sd_growth(mode[at])[0], self.least_sd[i])
                mode[at] = 0.0
        return replace(self, units=units, mode=mode, factor=factor)

    def at(self, points: Floats) -> tuple[list[Floats], Floats]:
        """Each block's covariance at each point, in noise SDs, and the log prior."""
        values, density = self.coordinates.unknowns(self._padded(points), self.units)
        factors, correlation_density = self.coordinates.correlation_factors(self._padded(points))
        values, stacks = values / self.coordinates.noise(values), []
        for block, factor in zip(self.coordinates.ir.blocks, factors, strict=True):
            sds = [effect.sd for effect in block.effects]
            scaled = np.maximum(values[:, sds], self.least_sd[sds])[:, :, None] * factor
            stacks.append(scaled @ scaled.swapaxes(1, 2))
        return stacks, density.sum(axis=1) + correlation_density

    def _padded(self, points: Floats) -> Floats:
        return np.hstack([np.tile(self.population, (len(points), 1)), points])
