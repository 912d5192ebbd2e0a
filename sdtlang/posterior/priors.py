"""Draws from the prior, made without a sampler."""

from collections.abc import Iterator, Sequence
from math import inf

import numpy as np

from sdtlang.arrays import Floats
from sdtlang.errors import Error, quote_all
from sdtlang.families.priors import Prior
from sdtlang.ir import IR, Block, Parameters
from sdtlang.posterior.population import with_new_levels

_MAX_PROPOSALS = 5_000_000


def prior_parameters(ir: IR, draws: int, rng: np.random.Generator) -> Parameters:
    """Independent draws of every parameter, group effects included."""
    values = np.empty((draws, len(ir.unknowns)))
    for at, unknown in enumerate(ir.unknowns):
        if unknown.constant is not None:
            values[:, at] = unknown.constant
    for simplex in ir.simplexes:
        values[:, simplex.shares] = rng.dirichlet(simplex.concentration, draws)
    for chain in _chains(ir):
        values[:, chain] = _increasing(ir, chain, draws, rng)
    # So far these are the centred values, which the priors are about.
    for at in ir.centred:
        if ir.unknowns[at].constant is None:
            values[:, at] -= sum(w * values[:, other] for other, w in ir.unknowns[at].centring)
    parameters = Parameters(
        values,
        tuple(_correlations(block, draws, rng) for block in ir.blocks),
        tuple(np.empty((draws, 0, len(block.effects))) for block in ir.blocks),
    )
    return with_new_levels(ir, parameters, [len(block.levels) for block in ir.blocks], rng)


def _chains(ir: IR) -> Iterator[list[int]]:
    """Runs of free unknowns in which each must exceed the one before. Most have one member."""
    free = [i for i, u in enumerate(ir.unknowns) if u.constant is None and u.kind != "simplex"]
    following = {ir.unknowns[at].above: at for at in free}
    for at in free:
        if ir.unknowns[at].above not in free:
            chain = [at]
            while chain[-1] in following:
                chain.append(following[chain[-1]])
            yield chain


def _increasing(ir: IR, chain: Sequence[int], draws: int, rng: np.random.Generator) -> Floats:
    """Sorting is exact among members with the same prior; any other disorder is rejected."""
    below = ir.unknowns[chain[0]].above
    floor = None if below is None else ir.unknowns[below].constant
    alike: dict[tuple[Prior, float, float], list[int]] = {}
    for place, unknown in enumerate(ir.unknowns[at] for at in chain):
        lower = max(unknown.lower, -inf if floor is None else floor)
        if unknown.prior is None and unknown.upper - lower == inf:
            hint = "give it a proper prior, or take out `defaults(brms)`"
            raise Error(f"`{unknown.name}` has a flat prior, which cannot be drawn from", hint=hint)
        prior = unknown.prior or Prior("uniform", (lower, unknown.upper))
        alike.setdefault((prior, lower, unknown.upper), []).append(place)

    kept, size, tried = np.empty((0, len(chain))), draws, 0
    while len(kept) < draws:
        if tried > _MAX_PROPOSALS + 20 * draws:
            names = quote_all(ir.unknowns[at].name for at in chain)
            message = f"the priors of {names} so seldom put them in order that none can be drawn"
            raise Error(message, hint="give them one prior, or priors that increase")
        proposals = np.empty((size, len(chain)))
        for (prior, lower, upper), places in alike.items():
            shares = np.sort(rng.random((size, len(places))))
            proposals[:, places] = prior.quantile(shares, lower, upper)
        kept = np.vstack([kept, proposals[(np.diff(proposals) >= 0).all(axis=1)]])
        tried, size = tried + size, min(4 * size, 500_000)
    return kept[:draws]


def _correlations(block: Block, draws: int, rng: np.random.Generator) -> Floats:
    """LKJ matrices from their independent partial correlations (Lewandowski et al., 2009)."""
    factor = np.tile(np.eye(len(block.effects)), (draws, 1, 1))
    for correlation in block.correlations:
        effects = correlation.effects
        for place, row in enumerate(effects):
            left = np.ones(draws)
            for depth, column in enumerate(effects[:place]):
                shape = correlation.eta + (len(effects) - 2 - depth) / 2
                partial = 2 * rng.beta(shape, shape, draws) - 1
                factor[:, row, column] = partial * np.sqrt(left)
                left *= 1 - partial**2
            factor[:, row, row] = np.sqrt(left)
    return factor @ factor.mT
