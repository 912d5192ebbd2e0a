"""The latent detection process in each row of a grid, and the response rates that it implies."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
import scipy

from sdtlang.arrays import Floats
from sdtlang.expr import ONE, ZERO, Const, Expr, Ref, evaluate, exp
from sdtlang.families import NOISES, Latent, Observer, forced_choice
from sdtlang.ir import Parameters, predict
from sdtlang.posterior.batches import slices
from sdtlang.posterior.grid import Grid
from sdtlang.posterior.population import Population

_DPRIME, _LOG_SIGMA, _THRESHOLD = (Ref("local", name) for name in ("d", "s", "t"))
_NARROW = 1e-5
_HERMITE_NODES = 80

Position = TypeVar("Position", Expr, Floats)


def middle(thresholds: Sequence[Position]) -> Position:
    low, high = thresholds[(len(thresholds) - 1) // 2], thresholds[len(thresholds) // 2]
    return low if low is high else (low + high) / 2


@dataclass(frozen=True, eq=False)
class Observers:
    """Each array is draw × row. Distances are in noise SDs, from the noise mean."""

    noise: str
    dprime: Floats
    thresholds: Sequence[Floats]
    log_sigma: Floats
    extras: Sequence[Mapping[str, Floats]]  # on noise and on signal trials, as in `Latent`
    alternatives: Mapping[int, Floats] = field(default_factory=dict)  # each size's share of a row
    pooled: Sequence[Floats] = ()  # the population's rates, which no one observer need have

    @property
    def k(self) -> Floats:
        return middle(self.thresholds)

    def rate(self, side: int, threshold: Floats | float | None = None) -> Floats:
        """F on side 0 and H on side 1, at k unless another threshold is given."""
        if threshold is None:
            return self.pooled[side] if self.pooled else self.rate(side, self.k)
        extras = {name: Ref("local", name) for name in self.extras[side]}
        observer = Observer(self.noise, _DPRIME, _LOG_SIGMA, extras)
        rate = observer.yes_rate(_THRESHOLD, (ZERO, ONE)[side])
        return self._evaluate(rate, side, threshold)

    def log_beta(self) -> Floats:
        """The ratio of the two densities at k is that of their masses in a narrow band there."""
        observer = Observer(self.noise, _DPRIME, _LOG_SIGMA)
        band = _THRESHOLD - _NARROW, _THRESHOLD + _NARROW
        ratio = observer.mass(*band, ONE) / observer.mass(*band, ZERO)
        return np.log(self._evaluate(ratio, 1, self.k))

    def accuracy(self) -> Floats:
        if self.pooled:
            return self.pooled[-1]
        parameters = {"dprime": _DPRIME, **{name: Ref("local", name) for name in self.extras[-1]}}
        total = np.zeros_like(self.dprime)
        for size, share in self.alternatives.items():
            correct = forced_choice(parameters, Const(size), [size]).probabilities[1]
            total += share * self._evaluate(correct, -1, 0.0)
        return total

    def _evaluate(self, expression: Expr, side: int, threshold: Floats | float) -> Floats:
        values = {Ref("local", name): value for name, value in self.extras[side].items()}
        values |= {_DPRIME: self.dprime, _LOG_SIGMA: self.log_sigma}
        result = evaluate(expression, values | {_THRESHOLD: np.asarray(threshold)})
        return np.broadcast_to(result, self.dprime.shape)


def threshold_for(noise: str, rate: Floats) -> Floats:
    """The point of the noise distribution that has `rate` above it."""
    mirrored = {"gumbel_min": "gumbel_max", "gumbel_max": "gumbel_min"}.get(noise, noise)
    return -evaluate(NOISES[mirrored].quantile(_THRESHOLD), {_THRESHOLD: rate})


def observe(grid: Grid, parameters: Parameters, anyone: Collection[str] = ()) -> Observers:
    """Each cell's d′, thresholds, log σ and other parameters, averaged into the grid's rows."""
    ir, sides = grid.design.ir, grid.rows(anyone)
    latent = ir.likelihood.latent
    count, names = len(latent.thresholds), list(latent.extras)
    distances = [threshold - latent.location for threshold in latent.thresholds]
    expressions = [latent.log_scale, *(distances or [-latent.location]), *latent.extras.values()]

    def in_rows(draws: slice) -> Floats:
        values = [predict(ir, rows, parameters.take(draws), expressions) for rows in sides]
        noise, signal = values[0], values[-1]
        scale, at = np.exp(noise[0]), slice(1, 1 + count)
        dprime = (middle(list(noise[at])) - middle(list(signal[at]))) if count else -signal[1]
        extras = [each for side in values for each in side[len(side) - len(names) :]]
        cells = [dprime / scale, signal[0] - noise[0], *(noise[at] / scale), *extras]
        return grid.average(np.array(cells))

    parts = slices(len(parameters), len(grid.row) * len(expressions))
    dprime, log_sigma, *rest = np.concatenate([in_rows(part) for part in parts], axis=1)
    extras = [
        dict(zip(names, rest[count + s * len(names) :], strict=False)) for s in range(len(sides))
    ]
    shares = {}
    if latent.alternatives is not None:
        sizes = predict(ir, sides[0], parameters.take(slice(1)), [latent.alternatives])[0, 0]
        shares = {int(size): grid.average(1.0 * (sizes == size)) for size in np.unique(sizes)}
    return Observers(latent.noise, dprime, rest[:count], log_sigma, extras, shares)


def observe_population(grid: Grid, parameters: Parameters) -> Observers:
    """The observer whose rates are those of the whole population, in each cell."""
    ir = grid.design.ir
    latent, groups = ir.likelihood.latent, grid.design.group_sources.keys() - grid.groups
    positions, rates = [], []
    for part in slices(len(parameters), len(grid.row) * (len(latent.thresholds) + 1)):
        population = Population(ir, parameters.take(part), groups)
        if latent.thresholds:
            positions.append(grid.average(_pooled_positions(grid, population)))
        if latent.extras or not latent.thresholds:
            scores = scipy.special.ndtri(_pooled_rates(grid, population))
            rates.append(scipy.special.ndtr(grid.average(scores)))
    typical = observe(grid, parameters)
    pooled = list(np.concatenate(rates, axis=1)) if rates else []
    if not positions:
        return Observers(latent.noise, typical.dprime, (), typical.log_sigma, [{}], pooled=pooled)
    noise, signal = map(list, np.concatenate(positions, axis=2))
    dprime = middle(noise) - np.exp(typical.log_sigma) * middle(signal)
    return Observers(latent.noise, dprime, noise, typical.log_sigma, [{}, {}], pooled=pooled)


def _pooled_positions(grid: Grid, population: Population) -> Floats:
    """Side × threshold × draw × cell: the z score, or its like, of the share below a threshold."""
    latent = population.ir.likelihood.latent
    scores = [(t - latent.location) * exp(-latent.log_scale) for t in latent.thresholds]
    above = NOISES[latent.noise].above
    if not population.is_linear(scores):
        rates = _mean(grid, population, [above(score) for score in scores], linear=False)
        return threshold_for(latent.noise, rates)
    mean = _mean(grid, population, scores, linear=True)
    square = _mean(grid, population, [score**2 for score in scores], linear=True)
    spread = np.sqrt(np.maximum(square - mean**2, 0))
    if latent.noise == "normal":
        return np.asarray(mean / np.hypot(1, spread))  # E Φ(η + u) = Φ(η / √(1 + Var u))
    nodes, weights = np.polynomial.hermite_e.hermegauss(_HERMITE_NODES)
    at_nodes = (evaluate(above(_THRESHOLD), {_THRESHOLD: mean + x * spread}) for x in nodes)
    total = sum(weight * rate for weight, rate in zip(weights, at_nodes, strict=True))
    return threshold_for(latent.noise, total / weights.sum())


def _pooled_rates(grid: Grid, population: Population) -> Floats:
    """Side × draw × cell."""
    likelihood = population.ir.likelihood
    if not likelihood.latent.thresholds:
        return _mean(grid, population, [likelihood.probabilities[1]], linear=False)[:, 0]
    both = _mean(grid, population, _rates_of(likelihood.latent), linear=False)
    return np.array([both[0, 0], both[1, 1]])


def _rates_of(latent: Latent) -> list[Expr]:
    """What P(yes) is on a noise trial, and on a signal trial."""
    signal = Observer(latent.noise, latent.location, latent.log_scale, latent.extras)
    k = middle(latent.thresholds)
    return [signal.yes_rate(k - latent.location, ZERO), signal.yes_rate(k, ONE)]


def _mean(grid: Grid, population: Population, expressions: list[Expr], *, linear: bool) -> Floats:
    sides, total, count = grid.rows(population.groups), np.zeros(1), 0
    for member in population.members(linear=linear):
        values = np.array([predict(population.ir, rows, member, expressions) for rows in sides])
        total, count = total + values, count + 1
    return total / count
