"""Compute each distinct partial sum once, and let the rows gather it.

With 100 people crossed with 40 stimuli, the 4,000 rows need about 400 sums for the people and 80
for the stimuli. Each row adds two of them.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import sparse

from sdtlang.arrays import Floats, Indices
from sdtlang.expr import Apply, Const, Expr, Ref, covariate, evaluate
from sdtlang.ir import IR, Rows
from sdtlang.optimize.collapse import distinct
from sdtlang.optimize.linearise import Reading
from sdtlang.optimize.terms import Part, block_starts, combination, join, predictor_part

# What a gradient pays for one sum, and for one row's gather, relative to one term of a sum.
_SUM_COST, _GATHER_COST = 6.0, 1.5


@dataclass(frozen=True, eq=False)
class Batch:
    """The observed (row, category) pairs that share a shape."""

    shape: Expr
    weights: Floats
    gathers: tuple[Indices, ...]  # for each input: part × pair, pointing into the sums
    data: tuple[Floats | float, ...]


@dataclass(frozen=True, eq=False)
class Sums:
    """sums = matrix · [terms, exp(gap_matrix · terms)]"""

    matrix: sparse.csr_array
    gap_matrix: sparse.csr_array
    batches: tuple[Batch, ...]


@dataclass(frozen=True, eq=False)
class _Shared:
    """A part, with its first row of each kind and each row's kind."""

    part: Part
    first: Indices
    kind: Indices

    @property
    def cost(self) -> float:
        terms = np.count_nonzero(self.part.weights[self.first])
        return _SUM_COST * len(self.first) + terms + _GATHER_COST * len(self.kind)


def share_sums(
    ir: IR, shapes: dict[Expr, list[Reading]], fitted: Floats | None, share: bool = True
) -> Sums:
    """`fitted` holds rough log probabilities, row × category, by which to order the pairs."""
    term_count = block_starts(ir)[-1]
    gap_matrix, gap_columns = _gaps(ir, term_count)
    width = term_count + gap_matrix.shape[0]
    sums = [sparse.csr_array(([0.0], [0], [0, 1]), (1, width))]  # Stan refuses an empty matrix

    def gather(parts: list[Part]) -> Indices:
        indices = []
        for shared in _merge(parts) if share else [_unshared(join(parts))]:
            indices.append(shared.kind + sum(matrix.shape[0] for matrix in sums))
            sums.append(shared.part.take(shared.first).to_sparse(width))
        return np.array(indices)

    batches = []
    for shape, readings in shapes.items():
        categories = [reading.category for reading in readings]
        row, which = np.nonzero(ir.rows.counts[:, categories])
        if fitted is not None:
            # erfc branches on the size of its argument, and the CPU predicts sorted branches.
            order = np.argsort(fitted[:, categories][row, which], kind="stable")
            row, which = row[order], which[order]
        pairs = _Pairs(ir, ir.rows.take(row), readings, which, gap_columns[row])
        batches.append(
            Batch(
                shape,
                ir.rows.counts[:, categories][row, which],
                tuple(gather(pairs.input(slot)) for slot in range(len(readings[0].inputs))),
                tuple(pairs.data(slot) for slot in range(len(readings[0].data))),
            )
        )
    return Sums(sparse.vstack(sums, format="csr"), gap_matrix, tuple(batches))


@dataclass(frozen=True, eq=False)
class _Pairs:
    ir: IR
    rows: Rows
    readings: list[Reading]
    which: Indices  # each pair's reading
    gap_columns: Indices

    def data(self, slot: int) -> Floats | float:
        values = [reading.data[slot] for reading in self.readings]
        if isinstance(values[0], Const) and len(set(values)) == 1:
            return values[0].value
        return self._by_reading(values)

    def input(self, slot: int) -> list[Part]:
        inputs = [reading.inputs[slot] for reading in self.readings]
        slopes, gap_slopes = {}, np.zeros(self.gap_columns.shape)
        for variable in {variable for linear in inputs for variable in linear.slopes}:
            slope = self._by_reading([linear.slopes.get(variable, Const(0)) for linear in inputs])
            match variable:
                case Ref(_, name):
                    slopes[name] = slope
                case Apply("exp", (Ref(_, name),)):
                    gap_slopes[:, self.ir.likelihood.gaps.index(name)] = slope
        constant = self._by_reading([linear.intercept for linear in inputs])
        gaps = Part(self.gap_columns, gap_slopes)
        return [*combination(self.ir, self.rows, slopes, constant), gaps]

    def _by_reading(self, expressions: list[Expr]) -> Floats:
        covariates = {covariate(name): values for name, values in self.rows.covariates.items()}
        result = np.empty(len(self.which))
        for number, expression in enumerate(expressions):
            np.copyto(result, evaluate(expression, covariates), where=self.which == number)
        return result


def _gaps(ir: IR, term_count: int) -> tuple[sparse.csr_array, Indices]:
    """The distinct log gaps, and the column that each row's gaps take after the terms."""
    matrix = sparse.csr_array((0, term_count))
    columns = np.empty((len(ir.rows), len(ir.likelihood.gaps)), np.intp)
    for number, name in enumerate(ir.likelihood.gaps):
        shared = _share(predictor_part(ir, ir.rows, name))
        columns[:, number] = term_count + matrix.shape[0] + shared.kind
        gaps = shared.part.take(shared.first).to_sparse(term_count)
        matrix = sparse.vstack([matrix, gaps], format="csr")
    return matrix, columns


def _share(part: Part) -> _Shared:
    columns = np.where(part.weights == 0, 0, part.columns)
    return _Shared(part, *distinct([*columns.T, *part.weights.T], len(columns)))


def _unshared(part: Part) -> _Shared:
    rows = np.arange(len(part.weights))
    return _Shared(part, rows, rows)


def _merge(parts: list[Part]) -> list[_Shared]:
    """Join two parts for as long as that saves work, as for people and their condition's mean."""
    shared = [_share(part) for part in [p for p in parts if p.weights.any()] or parts[:1]]
    while True:
        for one, other in combinations(shared, 2):
            kinds = distinct([one.kind, other.kind], len(one.kind))
            both = _Shared(join([one.part, other.part]), *kinds)
            if both.cost < one.cost + other.cost:
                shared = [both, *(s for s in shared if s not in (one, other))]
                break
        else:
            return shared
