"""The Bayes factor for a point hypothesis: posterior density over prior density, at the point."""

from collections.abc import Iterator
from dataclasses import replace
from math import inf

import numpy as np

from sdtlang.arrays import Floats
from sdtlang.errors import Note, quote_all
from sdtlang.expr import Const, affine
from sdtlang.ir import IR, Correlation, Parameters, Unknown
from sdtlang.posterior.claims import Claim
from sdtlang.posterior.priors import prior_parameters
from sdtlang.posterior.record import Posterior

_PRIOR_BATCHES, _PRIOR_DRAWS = 20, 4000
_NUDGE = 1e-3
_FEW_DRAWS = 25


def bayes_factor(
    posterior: Posterior, claim: Claim, text: str, rng: np.random.Generator
) -> tuple[float, list[Note]]:
    """In favour of the point. It is NaN, with the reason, unless the user chose proper priors."""
    ir, draws = posterior.ir, claim.draws(posterior.parameters)
    if not np.ptp(draws) > 1e-12:
        return np.nan, [Note(f"the model fixes `{text}`, so it has no Bayes factor", warning=True)]
    unknowns, correlations = _involved(ir, claim, posterior.parameters)
    lacking = [ir.unknowns[at].name for at in sorted(unknowns) if not _is_usable(ir.unknowns[at])]
    lacking += [each.names[0] for each in correlations if not each.chosen]
    if lacking:
        message = f"`{text}` has no Bayes factor: it needs proper priors of your own for "
        hint = "a Bayes factor depends on the prior; add `prior()` lines and fit again"
        return np.nan, [Note(message + quote_all(lacking), hint=hint, warning=True)]

    prior, at_edge = _exact(ir, claim) or _sampled(ir, claim, unknowns, posterior.parameters, rng)
    if not 0 < prior < inf:
        message = f"`{text}` has no Bayes factor: the prior has no density there to compare with"
        return np.nan, [Note(message, warning=True)]
    notes = [Note("for `=`, the evidence ratio is the Savage-Dickey Bayes factor for equality")]
    if (np.abs(draws) < 2 * _bandwidth(draws)).sum() < _FEW_DRAWS:
        notes.append(Note(f"few draws come near `{text}`, so its Bayes factor is only rough"))
    return _density_at_zero(draws, at_edge) / prior, notes


def _is_usable(unknown: Unknown) -> bool:
    proper = unknown.prior is not None or unknown.upper - unknown.lower < inf
    return unknown.constant is not None or (unknown.chosen and proper)


def _involved(ir: IR, claim: Claim, parameters: Parameters) -> tuple[set[int], list[Correlation]]:
    """What the claim's prior is made from: all that moves it, and all that those are tied to."""
    count = len(ir.unknowns)
    nudged = parameters.take(np.zeros(count + 1, np.intp))
    nudged.unknowns[np.arange(count), np.arange(count)] += _NUDGE
    unknowns = set(np.flatnonzero(_moves(claim, nudged)).tolist())
    correlations = []
    for at, block in enumerate(ir.blocks):
        size = len(block.effects)
        nudged = parameters.take(np.zeros(size + 1, np.intp))
        by_level = np.sqrt(np.arange(len(block.levels)) + 2.0)  # so that differences move too
        nudged.effects[at][np.arange(size), :, np.arange(size)] += _NUDGE * by_level
        effects = np.flatnonzero(_moves(claim, nudged)).tolist()
        unknowns |= {block.effects[effect].sd for effect in effects}
        for correlation in block.correlations:
            nudged = parameters.take(np.zeros(2, np.intp))
            for first, second in correlation.pairs:
                nudged.correlations[at][0, [first, second], [second, first]] *= 1 - _NUDGE
            if len(set(effects) & set(correlation.effects)) > 1 or _moves(claim, nudged).any():
                correlations.append(correlation)
    while more := {other for at in unknowns for other in _tied_to(ir, at)} - unknowns:
        unknowns |= more
    return unknowns, correlations


def _moves(claim: Claim, nudged: Parameters) -> Floats:
    """Whether each draw differs from the last."""
    values = claim.draws(nudged)
    return np.asarray(np.abs(values[:-1] - values[-1]) > 1e-12 * max(1, abs(values[-1])))


def _tied_to(ir: IR, at: int) -> Iterator[int]:
    yield from (other for other, _ in ir.unknowns[at].centring)
    yield from (i for i, u in enumerate(ir.unknowns) if u.above == at or ir.unknowns[at].above == i)


def _exact(ir: IR, claim: Claim) -> tuple[float, bool] | None:
    """The prior's own density, where the claim is that one parameter has a value."""
    line = affine(claim.difference, claim.leaves)
    if line is None or len(line.slopes) != 1:
        return None
    ((leaf, slope),) = line.slopes.items()
    assert isinstance(slope, Const) and isinstance(line.intercept, Const)
    names = {ref.name for ref in claim.leaves if ref == leaf}
    for at, unknown in enumerate(ir.unknowns):
        if unknown.name in names and unknown.prior and not any(True for _ in _tied_to(ir, at)):
            point = -line.intercept.value / slope.value
            density = unknown.prior.density(point, unknown.lower, unknown.upper)
            return density / abs(slope.value), point in (unknown.lower, unknown.upper)
    return None


def _sampled(
    ir: IR, claim: Claim, involved: set[int], fitted: Parameters, rng: np.random.Generator
) -> tuple[float, bool]:
    # The others may have flat priors, and any value will do for them.
    unknowns = tuple(
        unknown if at in involved else replace(unknown, constant=float(fitted.unknowns[0, at]))
        for at, unknown in enumerate(ir.unknowns)
    )
    needed = replace(ir, unknowns=unknowns)
    batches = (prior_parameters(needed, _PRIOR_DRAWS, rng) for _ in range(_PRIOR_BATCHES))
    draws = np.concatenate([claim.draws(batch) for batch in batches])
    if np.abs(draws).min() > _bandwidth(draws):
        return 0.0, False
    at_edge = bool((draws >= 0).all() or (draws <= 0).all())
    return _density_at_zero(draws, at_edge), at_edge


def _bandwidth(draws: Floats) -> float:
    """Silverman's rule, as in R's `density`."""
    low, high = np.quantile(draws, [0.25, 0.75])
    spread = draws.std(ddof=1)
    return float(0.9 * (min(spread, (high - low) / 1.34) or spread) * len(draws) ** -0.2)


def _density_at_zero(draws: Floats, at_edge: bool) -> float:
    """At the edge of the support, the half of each kernel that falls outside is folded back."""
    width = _bandwidth(draws)
    kernels = np.exp(-((draws / width) ** 2) / 2) / (width * np.sqrt(2 * np.pi))
    return float((1 + at_edge) * kernels.mean())
