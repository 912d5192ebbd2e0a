"""Integrate out a group effect that has one trial a level.

Under a probit link such an effect is only more normal noise. The data cannot tell its SD, and all
else scales with that SD: a funnel, if the effects are sampled. They are drawn afterwards instead.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar
from zlib import crc32

import numpy as np
from scipy.special import log_ndtr, ndtri_exp

from sdtlang.arrays import Floats
from sdtlang.expr import ZERO, Apply, affine, covariate, evaluate, nodes, predictor
from sdtlang.ir import IR, Parameters, predict
from sdtlang.optimize.coordinates import Folded

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Marginal:
    whole: IR  # with only the rows that have a trial
    block: int
    loadings: Floats  # of the effect on each row's evidence; they differ only in sign

    @cached_property
    def ir(self) -> IR:
        """Without the block. Its SD stays among the unknowns."""
        rows = replace(self.whole.rows, blocks=self._without(self.whole.rows.blocks))
        return replace(self.whole, blocks=self._without(self.whole.blocks), rows=rows)

    @property
    def folded(self) -> Folded:
        return Folded(self.whole.blocks[self.block].effects[0].sd, abs(float(self.loadings[0])))

    def restore(self, parameters: Parameters) -> Parameters:
        """With the block's effects, drawn given the rest. Equal draws get equal effects."""
        random = np.random.default_rng(crc32(parameters.unknowns.tobytes()))
        sd = parameters.unknowns[:, [self.folded.sd]]
        noise = self.folded.noise(parameters.unknowns)
        low, high = self._bounds(parameters)
        total = noise * _truncated_normal(low / noise, high / noise, random)

        levels = self.whole.rows.blocks[self.block].level
        size = len(parameters), len(self.whole.blocks[self.block].levels)
        effects = sd * random.standard_normal(size)
        effects[:, levels] = effects[:, levels] / noise + self.loadings * (sd / noise) ** 2 * total
        return Parameters(
            parameters.unknowns,
            self._with(parameters.correlations, np.ones((len(parameters), 1, 1))),
            self._with(parameters.effects, effects[:, :, None]),
        )

    def _bounds(self, parameters: Parameters) -> tuple[Floats, Floats]:
        """Draw × row: between which the effect and the noise must add up, to give the response."""
        latent, rows = self.ir.likelihood.latent, self.ir.rows
        low, high = np.full((2, len(parameters), len(rows)), [[[-np.inf]], [[np.inf]]])
        response = rows.counts.argmax(axis=1)
        for place, threshold in enumerate(latent.thresholds):
            (distance,) = predict(self.ir, rows, parameters, [threshold - latent.location])
            np.copyto(high, distance, where=response == place)
            np.copyto(low, distance, where=response == place + 1)
        return low, high

    def _without(self, blocks: tuple[T, ...]) -> tuple[T, ...]:
        return blocks[: self.block] + blocks[self.block + 1 :]

    def _with(self, others: tuple[T, ...], own: T) -> tuple[T, ...]:
        return (*others[: self.block], own, *others[self.block :])


def has_normal_noise(ir: IR) -> bool:
    """Whether normal noise of one size, and nothing else, stands between evidence and response."""
    latent = ir.likelihood.latent
    is_plain = not (latent.extras or latent.from_probability) and latent.log_scale == ZERO
    # `Phi_approx` is reported as normal, but is not quite.
    calls = {n.function for n in nodes(*ir.likelihood.probabilities) if isinstance(n, Apply)}
    is_normal = latent.noise == "normal" and "inv_logit" not in calls
    return is_plain and is_normal and bool(latent.thresholds)


def marginalise(ir: IR) -> Marginal | None:
    """The first block that can be integrated out exactly, if any can."""
    trials = ir.rows.counts.sum(axis=1)
    if not has_normal_noise(ir) or not trials.any() or not np.isin(ir.rows.counts, (0, 1)).all():
        return None
    for number, (block, rows) in enumerate(zip(ir.blocks, ir.rows.blocks, strict=True)):
        if len(block.effects) == 1 and np.bincount(rows.level, trials).max() == 1:
            whole = replace(ir, rows=ir.rows.take(np.flatnonzero(trials)))
            loadings = _loadings(whole, number)
            if loadings is not None and np.ptp(np.abs(loadings)) == 0:
                return Marginal(whole, number, loadings)
    return None


def _loadings(ir: IR, block: int) -> Floats | None:
    """None unless the evidence is linear in all predictors, and this one moves it as a whole."""
    latent, own = ir.likelihood.latent, predictor(ir.blocks[block].effects[0].predictor)
    predictors = [predictor(each.name) for each in ir.predictors]
    lines = [affine(latent.location - threshold, predictors) for threshold in latent.thresholds]
    slopes = {line.slopes.get(own) if line else None for line in lines}
    if len(slopes) > 1 or (slope := slopes.pop()) is None:
        return None
    columns = {covariate(name): values for name, values in ir.rows.covariates.items()}
    return evaluate(slope, columns) * ir.rows.blocks[block].matrix[:, 0]


def _truncated_normal(low: Floats, high: Floats, random: np.random.Generator) -> Floats:
    """Through the nearer tail's log CDF, which keeps its digits far out."""
    sign = np.where(low + high > 0, -1.0, 1.0)
    far, near = log_ndtr(np.sort([sign * low, sign * high], axis=0))
    log_cdf = near + np.log1p(random.random(low.shape) * np.expm1(far - near))
    return np.asarray(sign * ndtri_exp(log_cdf))
