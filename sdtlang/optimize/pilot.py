"""A rough, quick fit: Fisher scoring on the effects, in turn with scoring on their covariances."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sdtlang.arrays import Floats
from sdtlang.cores import one_thread_each
from sdtlang.optimize.coordinates import Map
from sdtlang.optimize.covariances import Covariances, Evidence
from sdtlang.optimize.effects import EffectSystem
from sdtlang.optimize.particles import refine
from sdtlang.optimize.scoring import Scoring, differences, stencil
from sdtlang.optimize.terms import block_starts

_ROUNDS = 40
_SETTLED = 0.2  # in posterior SDs
# A hundredth of one trial's information, which keeps a flat direction finite.
_LEAST_PRECISION = 0.01


class PilotFailed(ArithmeticError):
    pass


@dataclass(frozen=True, eq=False)
class Pilot:
    """Population coordinates are about `mode + factor · x`, with x standard normal."""

    mode: Floats
    factor: Floats
    evidence: tuple[Evidence, ...]
    covariances: Covariances
    log_probabilities: Floats


def run_pilot(scoring: Scoring) -> Pilot:
    with rough_arithmetic():
        return _iterate(scoring)


@contextmanager
def rough_arithmetic() -> Iterator[None]:
    """Overflow passes in silence, and a singular matrix raises `PilotFailed`."""
    with np.errstate(all="ignore"), one_thread_each():
        try:
            yield
        except np.linalg.LinAlgError as error:
            raise PilotFailed from error


def _iterate(scoring: Scoring) -> Pilot:
    covariances = Covariances.initial(scoring.coordinates, scoring.units)
    starts = block_starts(scoring.ir)
    effects = np.zeros(starts[-1] - starts[0])
    mode = _feasible_start(scoring)
    for _ in range(_ROUNDS):
        posterior = _Posterior(scoring, covariances.precisions)
        mode, effects, factor, evidence, distance = posterior.step(mode, effects)
        covariances, moved = replace(covariances, population=mode).step(evidence)
        if not all(np.isfinite(x).all() for x in (mode, effects, factor, covariances.factor)):
            raise PilotFailed
        if max(distance, moved) < _SETTLED:
            break
    covariances = refine(covariances, evidence)
    terms = np.concatenate([scoring.population(mode[None])[0][0], effects])
    return Pilot(mode, factor, evidence, covariances, scoring.log_probabilities(terms))


def _feasible_start(scoring: Scoring) -> Floats:
    """The priors' modes or, if the data are impossible there, the best point found near them."""
    effects = np.zeros(block_starts(scoring.ir)[-1] - block_starts(scoring.ir)[0])

    def log_likelihood(point: Floats) -> float:
        terms = scoring.population(point[None])[0][0]
        return scoring.log_likelihood(np.concatenate([terms, effects]))

    best = max(scoring.start, _without_differences(scoring), key=log_likelihood)
    if np.isfinite(log_likelihood(best)):
        return best
    random = np.random.default_rng(0)
    for spread in (0.1, 0.5, 2.0, 10.0):
        points = random.normal(scoring.start, spread * scoring.scales, (50, len(scoring.start)))
        best = max(points, key=log_likelihood)
        if np.isfinite(log_likelihood(best)):
            return np.asarray(best)
    raise PilotFailed


def _without_differences(scoring: Scoring) -> Floats:
    """One prior often covers an intercept and its differences, whose modes then add up to a value
    so far out that a nonlinear formula is flat there."""
    point, coordinates = scoring.start.copy(), scoring.coordinates
    for term in scoring.ir.predictors:
        if (scoring.ir.rows.matrices[term.name][:, :1] == 1).all():
            for coefficient in term.coefficients[1:]:
                if coordinates.maps[coefficient.unknown] == Map.UNBOUNDED:
                    point[coordinates.position[coefficient.unknown]] = 0
    return point


@dataclass(frozen=True, eq=False)
class _Posterior:
    """Of the population coordinates and the group effects, at fixed covariances."""

    scoring: Scoring
    precisions: list[Floats]

    def log_density(self, point: Floats, effects: Floats, system: EffectSystem) -> float:
        terms, density = self.scoring.population(point[None])
        value = self.scoring.log_likelihood(np.concatenate([terms[0], effects]))
        value += self._log_prior(point[None], density)[0] - effects @ (system.prior @ effects) / 2
        return value if np.isfinite(value) else -np.inf

    def step(
        self, point: Floats, effects: Floats
    ) -> tuple[Floats, Floats, Floats, tuple[Evidence, ...], float]:
        """One Newton step: the new mode, its spread, and how many SDs it moved."""
        steps = 1e-4 * self.scoring.scales
        points = stencil(point, steps)
        terms, density = self.scoring.population(points)
        chain = differences(terms, steps)[0]
        prior_slope, prior_bend = differences(self._log_prior(points, density), steps)
        gradient, information = self.scoring.information(np.concatenate([terms[0], effects]))

        split = terms.shape[1]
        edge = information[:split].toarray()
        across = (chain @ edge[:, split:]).T
        system = EffectSystem(self.scoring.ir, self.precisions, information[split:, split:])
        effect_slope = gradient[split:] - system.prior @ effects
        solved = system.solve(np.column_stack([across, effect_slope]))

        # A heavy-tailed prior bends the wrong way far out; its pull per unit distance does not.
        pull = -prior_slope * (point - self.scoring.start)
        pull /= (point - self.scoring.start) ** 2 + self.scoring.scales**2
        marginal = chain @ edge[:, :split] @ chain.T - across.T @ solved[:, :-1]
        marginal += np.diag(np.max([-prior_bend, pull, self._least_precision], axis=0))
        factor = np.linalg.inv(np.linalg.cholesky((marginal + marginal.T) / 2)).T
        slope = chain @ gradient[:split] + prior_slope
        whitened_step = factor.T @ (slope - across.T @ solved[:, -1])
        response = -solved[:, :-1] @ factor
        point_step, effect_step = factor @ whitened_step, solved[:, -1] + response @ whitened_step

        def height(length: float) -> float:
            moved = point + length * point_step, effects + length * effect_step
            return self.log_density(*moved, system)

        before, length = height(0), 1.0
        while length > 1e-6 and not height(length) >= before:
            length /= 2
        length *= length > 1e-6
        point, effects = point + length * point_step, effects + length * effect_step
        evidence = system.evidence(effects, response)
        return point, effects, factor, evidence, length * np.abs(whitened_step).max(initial=0)

    def _log_prior(self, points: Floats, density: Floats) -> Floats:
        ridge = (points - self.scoring.start) ** 2 @ (self._least_precision * self._is_flat)
        return np.asarray(density.sum(axis=1) - ridge / 2)

    @cached_property
    def _least_precision(self) -> Floats:
        return _LEAST_PRECISION / self.scoring.scales**2 * np.where(self._is_flat, 1, 1e-8)

    @cached_property
    def _is_flat(self) -> Floats:
        coordinates = self.scoring.coordinates
        return np.array([coordinates.priors[i] is None for i in coordinates.population], float)
