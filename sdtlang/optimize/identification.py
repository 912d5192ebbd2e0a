"""Whether the design can tell the population parameters apart, however many trials it had.

It can if the Jacobian of the cell probabilities has full rank at some parameter values, and then
it has at almost all of them.
"""

from dataclasses import dataclass, replace

import numpy as np

from sdtlang.expr import Floats
from sdtlang.ir import IR
from sdtlang.optimize.scoring import Scoring, differences, stencil

_TRIES = 6
_SAMPLE = 2_000
_TOLERANCE = 1e-7


@dataclass(frozen=True)
class TradeOff:
    """Unknowns that can change together, in `directions` ways, with no change in predictions."""

    unknowns: tuple[int, ...]
    directions: int
    held_by_priors: bool  # the user's own proper priors bound every such change


def find_trade_off(ir: IR) -> TradeOff | None:
    """`ir` has no group effects: the typical participant's data must identify the model."""
    observed = np.flatnonzero(ir.rows.counts.any(axis=1))
    random = np.random.default_rng(0)
    # A sample of the rows nearly always shows full rank, at a cost that does not grow with them.
    samples = (
        [random.choice(observed, _SAMPLE), observed] if len(observed) > _SAMPLE else [observed]
    )
    for rows in samples:
        scoring = Scoring(replace(ir, rows=ir.rows.take(rows)))
        free = _free_directions(scoring, random)
        if free is None or not len(free):
            return None
    assert free is not None
    population = scoring.coordinates.population
    unknowns = [ir.unknowns[i] for i in population]
    chosen = np.array([unknown.chosen and unknown.prior is not None for unknown in unknowns])
    held = chosen.any() and np.linalg.matrix_rank(free[:, chosen], tol=1e-5) == len(free)
    involved = np.flatnonzero(np.linalg.norm(free, axis=0) > 1e-5)
    return TradeOff(tuple(population[at] for at in involved), len(free), bool(held))


def _free_directions(scoring: Scoring, random: np.random.Generator) -> Floats | None:
    """The smallest null space over a few random points; None if the model is nowhere defined."""
    best = None
    for attempt in range(_TRIES if scoring.start.size else 0):
        point = random.normal(scoring.start, scoring.scales * 0.5 / (1 + attempt))
        root = _jacobian_root(scoring, point)
        if root is None:
            continue
        norms = np.linalg.norm(root, axis=0)
        _, sizes, directions = np.linalg.svd(root / np.where(norms > 0, norms, 1))
        free = directions[np.count_nonzero(sizes > _TOLERANCE) :]
        if not len(free):
            return free
        if best is None or len(free) < len(best):
            best = free
    return best


def _jacobian_root(scoring: Scoring, point: Floats) -> Floats | None:
    """R of the Jacobian's QR, gathered chunk by chunk."""
    steps = 1e-5 * scoring.scales
    terms, _ = scoring.population(stencil(point, steps))
    chain = differences(terms, steps)[0].T
    size = len(scoring.ir.predictors)
    root = np.zeros((0, len(point)))
    for chunk, log_p, slopes in scoring.slopes(terms[0]):
        if np.isnan(log_p).any():
            return None
        design = scoring.design[chunk.start * size : chunk.stop * size] @ chain
        for category in slopes:
            jacobian = np.einsum("pn,npk->nk", category, design.reshape(-1, size, len(point)))
            root = np.linalg.qr(np.vstack([root, jacobian]), mode="r")
    return root if len(root) else None
