"""The likelihood's slopes and Fisher information, by central differences."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from sdtlang.arrays import Floats
from sdtlang.expr import covariate, evaluate, predictor
from sdtlang.families.likelihood import LARGEST_LOG_P
from sdtlang.ir import IR, coefficient_values
from sdtlang.optimize.coordinates import Coordinates, Folded, Map
from sdtlang.optimize.terms import block_starts, predictor_part

_CHUNK = 20_000
_STEP = 1e-5


def stencil(point: Floats, steps: Floats) -> Floats:
    """The point, then a step up in each coordinate, then a step down in each."""
    return np.vstack([point, point + np.diag(steps), point - np.diag(steps)])


def differences(values: Floats, steps: Floats) -> tuple[Floats, Floats]:
    """First and second derivatives along each coordinate, from values on a stencil."""
    up, down = np.split(values[1:], 2)
    steps = steps.reshape(-1, *[1] * (values.ndim - 1))
    return (up - down) / (2 * steps), (up + down - 2 * values[0]) / steps**2


@dataclass(frozen=True, eq=False)
class Scoring:
    ir: IR
    folded: Folded | None = None

    @cached_property
    def coordinates(self) -> Coordinates:
        return Coordinates(self.ir, self.folded)

    @cached_property
    def design(self) -> sparse.csr_array:
        """From the terms to the predictors, with one row's predictors side by side."""
        ir, width = self.ir, block_starts(self.ir)[-1]
        parts = [predictor_part(ir, ir.rows, p.name).to_sparse(width) for p in ir.predictors]
        order = np.arange(len(parts) * len(ir.rows)).reshape(len(parts), -1).T.ravel()
        return sparse.vstack(parts, format="csr")[order]

    @cached_property
    def units(self) -> Floats:
        """For each unknown, a change that moves its predictor by about one."""
        units = np.ones(len(self.ir.unknowns))
        for term in self.ir.predictors:
            for coefficient, column in zip(
                term.coefficients, self.ir.rows.matrices[term.name].T, strict=True
            ):
                units[coefficient.unknown] = 1 / _typical(column)
        for block, rows in zip(self.ir.blocks, self.ir.rows.blocks, strict=True):
            for effect, column in zip(block.effects, rows.matrix.T, strict=True):
                units[effect.sd] = 0.5 / _typical(column)
        return units

    @cached_property
    def scales(self) -> Floats:
        """The same for each population coordinate."""
        maps = self.coordinates.maps
        return np.array(
            [
                self.units[i] if maps[i] == Map.UNBOUNDED else 1.0
                for i in self.coordinates.population
            ]
        )

    @cached_property
    def start(self) -> Floats:
        """Each population coordinate at its prior's mode, with thresholds evenly spread."""
        grid = np.sinh(np.linspace(-12, 12, 1201))
        grid = grid[np.argsort(np.abs(grid), kind="stable")]
        _, density = self.population(grid[:, None] * self.scales)
        unknowns = self.coordinates.population
        start: Floats = (
            grid[np.nan_to_num(density, nan=-np.inf).argmax(axis=0)][unknowns] * self.scales
        )
        gap = 4 / len(self.ir.categories)
        for at, i in enumerate(unknowns):
            unknown, kind = self.ir.unknowns[i], self.coordinates.maps[i]
            if unknown.kind == "threshold" and kind == Map.UNBOUNDED:
                start[at] += gap - 2
            elif unknown.above is not None:
                start[at] = np.log(gap)
            elif unknown.prior is None:
                start[at] = 0.0
        return start

    def unknowns(self, points: Floats) -> tuple[Floats, Floats]:
        """As `Coordinates.unknowns`, from the population coordinates alone."""
        rest = np.zeros((len(points), self.coordinates.size - points.shape[1]))
        return self.coordinates.unknowns(np.hstack([points, rest]), self.units)

    def population(self, points: Floats) -> tuple[Floats, Floats]:
        """From population coordinates to the terms before the group effects, and log priors."""
        with np.errstate(all="ignore"):
            values, density = self.unknowns(points)
            coefficients = [coefficient_values(term, values) for term in self.ir.predictors]
        terms = np.hstack([np.ones((len(points), 1)), *coefficients])
        return terms / self.coordinates.noise(values), density

    def log_probabilities(self, terms: Floats) -> Floats:
        """Row × category."""
        return self._evaluate(self._predictors(terms), slice(None)).T

    def log_likelihood(self, terms: Floats) -> float:
        counts = self.ir.rows.counts
        observed = self.log_probabilities(terms)[counts > 0]
        return float(counts[counts > 0] @ observed) if (observed < LARGEST_LOG_P).all() else -np.inf

    def slopes(self, terms: Floats) -> Iterator[tuple[slice, Floats, Floats]]:
        """For each chunk of rows: log probabilities, category × row, and their slopes in the
        predictors, category × predictor × row. A slope that is not finite is given as zero."""
        values = self._predictors(terms)
        size = np.abs(values).mean(axis=1) if len(self.ir.rows) else np.ones(len(values))
        steps = _STEP * np.clip(size, 1e-2, None)
        shifts = stencil(np.zeros(len(values)), steps).T[:, :, None]
        for start in range(0, len(self.ir.rows), _CHUNK):
            chunk = slice(start, start + _CHUNK)
            log_p = self._evaluate(values[:, None, chunk] + shifts, chunk)
            with np.errstate(invalid="ignore"):
                slopes = differences(log_p.swapaxes(0, 1), steps)[0].swapaxes(0, 1)
            yield chunk, log_p[:, 0], np.where(np.isfinite(slopes), slopes, 0.0)

    def information(self, terms: Floats) -> tuple[Floats, sparse.csr_array]:
        """The gradient of the log likelihood in the terms, and its Fisher information."""
        rows, size = len(self.ir.rows), len(self.ir.predictors)
        gradient, information = np.empty((rows, size)), np.empty((rows, size, size))
        for chunk, log_p, slopes in self.slopes(terms):
            counts = self.ir.rows.counts[chunk].T
            expected = np.nan_to_num(np.exp(log_p)) * counts.sum(axis=0)
            gradient[chunk] = np.einsum("cn,cpn->np", counts, slopes)
            information[chunk] = np.einsum("cpn,cqn->npq", slopes * expected[:, None], slopes)
        blocks = sparse.bsr_array(
            (information, np.arange(rows), np.arange(rows + 1)), (rows * size, rows * size)
        )
        return self._transposed @ gradient.ravel(), self._transposed @ (
            blocks.tocsr() @ self.design
        )

    @cached_property
    def _transposed(self) -> sparse.csr_array:
        return self.design.T.tocsr()

    def _predictors(self, terms: Floats) -> Floats:
        return np.asarray(self.design @ terms).reshape(len(self.ir.rows), len(self.ir.predictors)).T

    def _evaluate(self, predictors: Floats, chunk: slice) -> Floats:
        values = {predictor(p.name): v for p, v in zip(self.ir.predictors, predictors, strict=True)}
        values |= {covariate(name): x[chunk] for name, x in self.ir.rows.covariates.items()}
        return np.array(
            [
                np.broadcast_to(evaluate(log_probability, values), predictors.shape[1:])
                for log_probability in self.ir.likelihood.log_probabilities
            ]
        )


def _typical(column: Floats) -> float:
    used = column[column != 0]
    return float(np.sqrt(np.mean(used**2))) if used.size else 1.0
