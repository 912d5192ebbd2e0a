"""Whether the design can tell the population parameters apart, however many trials it had.

It can if the Jacobian of the cell probabilities has full rank at some parameter values, and then
it has at almost all of them.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from sdtlang.arrays import Bools, Floats
from sdtlang.ir import IR
from sdtlang.optimize.pilot import PilotFailed, run_pilot
from sdtlang.optimize.scoring import Scoring, differences, stencil

_TRIES = 6
_SAMPLE = 2_000
_TOLERANCE = 1e-7
_INERT = 1e-5  # a smaller effect on the log probabilities would drown in rounding error


@dataclass(frozen=True)
class TradeOff:
    """Unknowns that can change together, in `directions` ways, with no change in predictions."""

    unknowns: tuple[int, ...]
    directions: int
    held_by_priors: bool  # the user's own proper priors bound every such change


def find_trade_off(ir: IR, among: Bools | bool = True) -> TradeOff | None:
    """In the rows that `among` marks. `ir` has no group effects: it is a typical person's."""
    observed = np.flatnonzero(ir.rows.counts.any(axis=1) & among)
    random = np.random.default_rng(0)
    # A sample of the rows nearly always shows full rank, at a cost that does not grow with them.
    samples = (
        [random.choice(observed, _SAMPLE), observed] if len(observed) > _SAMPLE else [observed]
    )
    for rows in samples:
        found = _least_trade_off(
            Scoring(replace(ir, rows=ir.rows.take(rows))), _points(Scoring(ir), random)
        )
        if found is None:
            break
    return found


def _least_trade_off(scoring: Scoring, points: Iterator[Floats]) -> TradeOff | None:
    """The smallest null space over a few random points; none if the model is nowhere defined."""
    found = []
    for point in points if scoring.scales.size else ():
        root = _jacobian_root(scoring, point)
        if root is None:
            continue
        norms = np.linalg.norm(root, axis=0)
        inert = norms * scoring.scales < _INERT
        root[:, inert], norms[inert] = 0, 1 / scoring.scales[inert]
        _, sizes, directions = np.linalg.svd(root / norms)
        free = directions[np.count_nonzero(sizes > _TOLERANCE) :]
        if not len(free):
            return None
        found.append(_in_public_terms(scoring, point, free, norms))
    return min(found, key=lambda trade_off: trade_off.directions, default=None)


def _points(scoring: Scoring, random: np.random.Generator) -> Iterator[Floats]:
    """Near the priors' modes; then near the data's, in case a steep curve is flat at those."""
    for attempt in range(_TRIES):
        yield random.normal(scoring.start, scoring.scales * 0.5 / (1 + attempt))
    with suppress(PilotFailed):
        yield random.normal(run_pilot(scoring).mode, scoring.scales * 0.02)


def _in_public_terms(scoring: Scoring, point: Floats, free: Floats, norms: Floats) -> TradeOff:
    """`free` holds unit directions over the coordinates, each times its column's norm."""
    steps = 1e-5 * scoring.scales
    change = differences(scoring.unknowns(stencil(point, steps))[0], steps)[0] / norms[:, None]
    moved = np.linalg.norm(free @ change, axis=0) > 1e-5 * np.linalg.norm(change, axis=0)
    unknowns = (scoring.ir.unknowns[i] for i in scoring.coordinates.population)
    chosen = np.array([unknown.chosen and unknown.prior is not None for unknown in unknowns])
    held = chosen.any() and np.linalg.matrix_rank(free[:, chosen], tol=1e-5) == len(free)
    return TradeOff(tuple(np.flatnonzero(moved).tolist()), len(free), bool(held))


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
            root = np.asarray(np.linalg.qr(np.vstack([root, jacobian]), mode="r"))
    return root if len(root) else None
