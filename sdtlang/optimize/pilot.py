"""A rough, quick fit: Fisher scoring on the effects, in turn with scoring on their covariances."""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from threadpoolctl import ThreadpoolController

from sdtlang.arrays import Floats, Indices
from sdtlang.optimize.coordinates import Map
from sdtlang.optimize.covariances import Covariances, Evidence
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
    # Threads only slow matrices this small, and would make the rounding depend on their number.
    with np.errstate(all="ignore"), _thread_pools().limit(limits=1):
        try:
            return _iterate(scoring)
        except np.linalg.LinAlgError as error:
            raise PilotFailed from error


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _iterate(scoring: Scoring) -> Pilot:
    covariances = Covariances.initial(scoring.coordinates, scoring.units)
    starts = block_starts(scoring.ir)
    effects = np.zeros(starts[-1] - starts[0])
    mode = _feasible_start(scoring)
    for _ in range(_ROUNDS):
        posterior = _Posterior(scoring, covariances.precisions)
        mode, effects, factor, evidence, distance = posterior.step(mode, effects)
        covariances, moved = covariances.step(evidence)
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

    def log_density(self, point: Floats, effects: Floats) -> float:
        terms, density = self.scoring.population(point[None])
        value = self.scoring.log_likelihood(np.concatenate([terms[0], effects]))
        value += self._log_prior(point[None], density)[0] - effects @ (self._prior @ effects) / 2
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
        own = information[split:, split:]
        by_level = self._diagonal_blocks(own)
        effect_slope = gradient[split:] - self._prior @ effects
        solved = self._solve(own, by_level, np.column_stack([across, effect_slope]))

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

        before, length = self.log_density(point, effects), 1.0
        while length > 1e-6 and not (
            self.log_density(point + length * point_step, effects + length * effect_step) >= before
        ):
            length /= 2
        length *= length > 1e-6
        point, effects = point + length * point_step, effects + length * effect_step
        evidence = tuple(
            Evidence(
                blocks,
                precision,
                effects[span].reshape(blocks.shape[:2]),
                response[span].reshape(*blocks.shape[:2], len(point)),
            )
            for blocks, precision, span in zip(by_level, self.precisions, self._spans, strict=True)
        )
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

    @cached_property
    def _spans(self) -> list[slice]:
        starts = block_starts(self.scoring.ir)
        return [slice(start - starts[0], stop - starts[0]) for start, stop in pairwise(starts)]

    @cached_property
    def _prior(self) -> sparse.csr_array:
        pairs = zip(self.scoring.ir.blocks, self.precisions, strict=True)
        return _block_diagonal([np.tile(p, (len(block.levels), 1, 1)) for block, p in pairs])

    def _diagonal_blocks(self, information: sparse.csr_array) -> list[Floats]:
        """Level × effect × effect, for each block."""
        blocks = []
        for span, precision in zip(self._spans, self.precisions, strict=True):
            rows, columns = _block_indices(span, len(precision))
            blocks.append(information[rows.ravel(), columns.ravel()].reshape(rows.shape))
        return blocks

    def _solve(
        self, information: sparse.csr_array, by_level: list[Floats], sides: Floats
    ) -> Floats:
        """Conjugate gradients: a factorisation would fill in where factors are crossed."""
        pairs = zip(by_level, self.precisions, strict=True)
        inverse = _block_diagonal(
            [np.asarray(np.linalg.inv(blocks + precision), float) for blocks, precision in pairs]
        )
        if len(by_level) < 2:
            return np.asarray(inverse @ sides)
        norms = np.sqrt((sides * (inverse @ sides)).sum(axis=0)) + 1e-100

        def on_each_side(matrix: sparse.csr_array) -> LinearOperator:
            return LinearOperator(
                (sides.size, sides.size),
                lambda x: (matrix @ x.reshape(sides.shape)).ravel(),
                dtype=float,
            )

        system, guide = on_each_side(information + self._prior), on_each_side(inverse)
        solution, _ = cg(system, (sides / norms).ravel(), rtol=1e-7, maxiter=500, M=guide)
        return np.asarray(solution.reshape(sides.shape) * norms)


def _block_indices(span: slice, size: int) -> list[Indices]:
    index = np.arange(span.start, span.stop).reshape(-1, size)
    return list(np.broadcast_arrays(index[:, :, None], index[:, None, :]))


def _block_diagonal(stacks: list[Floats]) -> sparse.csr_array:
    values, columns, widths, start = [np.empty(0)], [np.empty(0, np.intp)], [[0]], 0
    for stack in stacks:
        count, size, _ = stack.shape
        values.append(stack.ravel())
        columns.append(_block_indices(slice(start, start + count * size), size)[1].ravel())
        widths.append([size] * (count * size))
        start += count * size
    layout = np.concatenate(values), np.concatenate(columns), np.concatenate(widths).cumsum()
    return sparse.csr_array(layout, (start, start))
