"""Predictors as sparse rows over one vector of terms: 1, the coefficients, then group effects."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from sdtlang.arrays import Floats, Indices
from sdtlang.ir import IR, Rows


@dataclass(frozen=True, eq=False)
class Part:
    """Row n stands for Σ weights[n, k] · terms[columns[n, k]]."""

    columns: Indices
    weights: Floats

    def take(self, rows: Indices) -> "Part":
        return Part(self.columns[rows], self.weights[rows])

    def to_sparse(self, width: int) -> sparse.csr_array:
        kept = self.weights != 0
        ends = np.concatenate([[0], kept.sum(axis=1).cumsum()])
        return sparse.csr_array((self.weights[kept], self.columns[kept], ends), (len(kept), width))


def join(parts: Sequence[Part]) -> Part:
    return Part(np.hstack([p.columns for p in parts]), np.hstack([p.weights for p in parts]))


def block_starts(ir: IR) -> list[int]:
    """Where each block's effects start among the terms, level by level, and where the terms end."""
    population = 1 + sum(len(predictor.coefficients) for predictor in ir.predictors)
    sizes = [len(block.levels) * len(block.effects) for block in ir.blocks]
    return [int(start) for start in np.cumsum([population, *sizes])]


def combination(
    ir: IR, rows: Rows, slopes: Mapping[str, Floats], constant: Floats | float = 0.0
) -> list[Part]:
    """constant + Σ slope · predictor, as the population's part and then each block's."""
    offset = constant + sum(slopes[name] * o for name, o in rows.offsets.items() if name in slopes)
    columns, weights = [0], [np.broadcast_to(offset, len(rows))[:, None]]
    start = 1
    for predictor in ir.predictors:
        stop = start + len(predictor.coefficients)
        if predictor.name in slopes:
            columns += range(start, stop)
            weights.append(rows.matrices[predictor.name] * slopes[predictor.name][:, None])
        start = stop
    parts = [Part(np.broadcast_to(columns, (len(rows), len(columns))), np.hstack(weights))]
    for block, design, start in zip(ir.blocks, rows.blocks, block_starts(ir), strict=False):
        used = [at for at, effect in enumerate(block.effects) if effect.predictor in slopes]
        scale = np.array([slopes[block.effects[at].predictor] for at in used])
        first = start + design.level * len(block.effects)
        parts.append(
            Part(
                first[:, None] + np.array(used, np.intp),
                design.matrix[:, used] * scale.reshape(len(used), len(rows)).T,
            )
        )
    return parts


def predictor_part(ir: IR, rows: Rows, name: str) -> Part:
    return join(combination(ir, rows, {name: np.ones(len(rows))}))
