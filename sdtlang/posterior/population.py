"""Points that stand for the population of participants or stimuli, to integrate over."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from sdtlang.arrays import Floats
from sdtlang.expr import Expr, affine, predictor, refs
from sdtlang.ir import IR, Parameters

_SOBOL_POINTS = 256


@dataclass(frozen=True, eq=False)
class Population:
    """The levels that these grouping factors could have. Each member is held at level 0."""

    ir: IR
    parameters: Parameters
    groups: Collection[str]

    def leaves_alone(self, expressions: Iterable[Expr]) -> bool:
        return not self._varying.intersection(refs(*expressions))

    def is_linear(self, expressions: Iterable[Expr]) -> bool:
        return all(affine(each, self._varying) is not None for each in expressions)

    def typical(self) -> Parameters:
        return self._member(np.zeros(self._size))

    def members(self, *, linear: bool) -> Iterator[Parameters]:
        """Equally weighted, with exactly the population's mean and covariance, which is all that
        the variance of a `linear` quantity needs. Otherwise they also follow its shape."""
        if not self._size:
            return iter([self.typical()])
        if linear:
            points: Floats = np.eye(self._size)
        else:
            count = _SOBOL_POINTS << (self._size // 64).bit_length()
            shares = scipy.stats.qmc.Sobol(self._size, seed=0).random(count)
            points = scipy.special.ndtri(shares)
        points = points @ np.linalg.inv(_root(points.T @ points / len(points)))
        return map(self._member, np.vstack([points, -points]))

    @cached_property
    def _blocks(self) -> list[int]:
        return [at for at, block in enumerate(self.ir.blocks) if block.group in self.groups]

    @cached_property
    def _varying(self) -> set[Expr]:
        return {predictor(e.predictor) for at in self._blocks for e in self.ir.blocks[at].effects}

    @cached_property
    def _size(self) -> int:
        return sum(len(self.ir.blocks[at].effects) for at in self._blocks)

    @cached_property
    def _factors(self) -> list[Floats]:
        return [effect_factor(self.ir, self.parameters, at) for at in self._blocks]

    def _member(self, point: Floats) -> Parameters:
        effects = list(self.parameters.effects)
        for at, factor in zip(self._blocks, self._factors, strict=True):
            own, point = np.split(point, [factor.shape[1]])
            effects[at] = (factor @ own)[:, None, :]
        return replace(self.parameters, effects=tuple(effects))


def _root(matrices: Floats) -> Floats:
    """Unlike Cholesky's factor, this exists when rounding has made a correlation exactly one."""
    values, vectors = np.linalg.eigh(matrices)
    return np.asarray(vectors * np.sqrt(np.maximum(values, 0))[..., None, :] @ vectors.mT)


def effect_factor(ir: IR, parameters: Parameters, block: int) -> Floats:
    """Draw × effect × effect: what turns standard normal values into a level's effects."""
    sd = parameters.unknowns[:, [effect.sd for effect in ir.blocks[block].effects]]
    return sd[:, :, None] * _root(parameters.correlations[block])


def with_new_levels(
    ir: IR, parameters: Parameters, counts: Iterable[int], rng: np.random.Generator
) -> Parameters:
    """Each block gains this many levels, whose effects are drawn afresh for every draw."""
    effects = list(parameters.effects)
    for at, count in enumerate(counts):
        if count:
            scores = rng.standard_normal((len(parameters), count, effects[at].shape[2]))
            new = scores @ effect_factor(ir, parameters, at).mT
            effects[at] = np.concatenate([effects[at], new], axis=1)
    return replace(parameters, effects=tuple(effects))
