"""The pilot's linear algebra over all group effects at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from sdtlang.arrays import Floats, Indices
from sdtlang.ir import IR
from sdtlang.optimize.covariances import Evidence
from sdtlang.optimize.terms import block_starts


@dataclass(frozen=True, eq=False)
class EffectSystem:
    """The effects' posterior precision: the data's `information`, plus each block's prior."""

    ir: IR
    precisions: Sequence[Floats]
    information: sparse.csr_array

    @cached_property
    def prior(self) -> sparse.csr_array:
        pairs = zip(self.ir.blocks, self.precisions, strict=True)
        return _block_diagonal([np.tile(p, (len(block.levels), 1, 1)) for block, p in pairs])

    def solve(self, sides: Floats) -> Floats:
        """Conjugate gradients: a factorisation would fill in where factors are crossed."""
        pairs = zip(self._by_level, self.precisions, strict=True)
        inverse = _block_diagonal(
            [np.asarray(np.linalg.inv(blocks + precision), float) for blocks, precision in pairs]
        )
        if len(self.precisions) < 2:
            return np.asarray(inverse @ sides)
        norms = np.sqrt((sides * (inverse @ sides)).sum(axis=0)) + 1e-100

        def on_each_side(matrix: sparse.csr_array) -> LinearOperator:
            return LinearOperator(
                (sides.size, sides.size),
                lambda x: (matrix @ x.reshape(sides.shape)).ravel(),
                dtype=float,
            )

        system, guide = on_each_side(self.information + self.prior), on_each_side(inverse)
        solution, _ = cg(system, (sides / norms).ravel(), rtol=1e-7, maxiter=500, M=guide)
        return np.asarray(solution.reshape(sides.shape) * norms)

    def evidence(self, effects: Floats, response: Floats) -> tuple[Evidence, ...]:
        """Block by block. `response` is effect × population coordinate."""
        return tuple(
            Evidence(
                blocks,
                precision,
                effects[span].reshape(blocks.shape[:2]),
                response[span].reshape(*blocks.shape[:2], response.shape[1]),
            )
            for blocks, precision, span in zip(
                self._by_level, self.precisions, self._spans, strict=True
            )
        )

    @cached_property
    def _spans(self) -> list[slice]:
        starts = block_starts(self.ir)
        return [slice(start - starts[0], stop - starts[0]) for start, stop in pairwise(starts)]

    @cached_property
    def _by_level(self) -> list[Floats]:
        """Level × effect × effect, for each block."""
        blocks = []
        for span, precision in zip(self._spans, self.precisions, strict=True):
            rows, columns = _block_indices(span, len(precision))
            blocks.append(self.information[rows.ravel(), columns.ravel()].reshape(rows.shape))
        return blocks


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
