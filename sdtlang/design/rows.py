"""A table as the numbers that a model reads. Fitted data and new data both come this way."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sdtlang.arrays import Bools, Floats
from sdtlang.columns.limits import MAX_COLUMNS_IN_ALL, check_cells, check_columns
from sdtlang.columns.table import Table
from sdtlang.design.groups import Placement, place
from sdtlang.design.layout import Grouping, Layout
from sdtlang.design.matrices import Matrix, model_matrix
from sdtlang.design.variables import covariate, factor, finite, is_monotonic
from sdtlang.errors import Error, Span
from sdtlang.expr import refs
from sdtlang.families import Likelihood
from sdtlang.ir.types import BlockRows, Rows
from sdtlang.model.spec import MEAN, Cumulative, Detection, LinearFormula, Terms


@dataclass(frozen=True, eq=False)
class GroupMatrices:
    grouping: Grouping
    matrices: Sequence[Matrix]  # one for each member
    placements: Sequence[Placement]  # one for each block

    @property
    def width(self) -> int:
        return sum(matrix.width for matrix in self.matrices)

    def block_rows(self) -> list[BlockRows]:
        whole = np.hstack([matrix.values for matrix in self.matrices])
        return [
            BlockRows(np.maximum(each.codes, 0), np.where(each.codes[:, None] < 0, 0.0, whole))
            for each in self.placements
        ]


@dataclass(frozen=True, eq=False)
class Thresholds:
    """`cumulative()`'s: a predictor for each, with a column for each level of `thres(gr =)`."""

    names: tuple[str, ...]
    groups: tuple[str | None, ...]
    indicators: Floats


@dataclass(frozen=True, eq=False)
class Inputs:
    population: Mapping[str, Matrix]
    groups: Sequence[GroupMatrices]
    thresholds: Thresholds | None
    offsets: Mapping[str, Floats]
    covariates: Mapping[str, Floats]

    def rows(self, blocks: Sequence[BlockRows], counts: Floats, likelihood: Likelihood) -> Rows:
        matrices = {name: matrix.values for name, matrix in self.population.items()}
        if self.thresholds is not None:
            matrices |= dict.fromkeys(self.thresholds.names, self.thresholds.indicators)
        read = refs(*(case.probability for case in likelihood.cases), *likelihood.thresholds)
        covariates = {
            ref.name: self.covariates[ref.name] for ref in read if ref.kind == "covariate"
        }
        return Rows(matrices, self.offsets, tuple(blocks), covariates, counts)


def read_inputs(
    table: Table, layout: Layout, is_signal: Bools | None, groups: Collection[str] | None = None
) -> Inputs:
    """`is_signal` is for `sdt()`. `groups` names the grouping factors to read, by default all."""
    reader = _Reader(table, layout, is_signal)
    return Inputs(
        {formula.name: reader.population(formula) for formula in layout.formulas},
        [reader.group(each) for each in layout.groupings if groups is None or each.name in groups],
        reader.thresholds(),
        {f.name: reader.offset(f) for f in layout.formulas if f.population.offsets},
        reader.covariates(),
    )


class _Reader:
    def __init__(self, table: Table, layout: Layout, is_signal: Bools | None) -> None:
        self.table, self.layout, self.is_signal = table, layout, is_signal
        self._matrices: dict[tuple[Terms, bool, bool], Matrix] = {}
        self._width = 0

    def _count(self, columns: int, span: Span) -> None:
        self._width += columns
        check_columns(self._width, span, MAX_COLUMNS_IN_ALL)
        check_cells(len(self.table), self._width, span)

    def _active(self, *readers: str) -> Bools | None:
        return self.layout.active(readers, self.is_signal)

    def _matrix(self, formula: LinearFormula, terms: Terms, cmc: bool) -> Matrix:
        active = self._active(formula.name)
        key = terms, cmc, active is None
        if key not in self._matrices:
            self._matrices[key] = model_matrix(
                self.table, terms, formula.span, cmc=cmc, active=active
            )
        self._count(self._matrices[key].width, formula.span)
        return self._matrices[key]

    def population(self, formula: LinearFormula) -> Matrix:
        terms = formula.population
        if formula.name == MEAN and isinstance(self.layout.model.family, Cumulative):
            # The thresholds take the intercept's place.
            return self._matrix(
                formula, Terms(False, terms.terms), formula.cmc and not terms.intercept
            )
        return self._matrix(formula, terms, formula.cmc)

    def offset(self, formula: LinearFormula) -> Floats:
        columns = map(self.table.column, formula.population.offsets)
        active = self._active(formula.name)
        return sum((finite(column, active) for column in columns), np.zeros(len(self.table)))

    def group(self, grouping: Grouping) -> GroupMatrices:
        for member in grouping.members:
            for node in (node for term in member.term.terms.terms for node in term.variables):
                if is_monotonic(node):
                    raise Error(
                        "`mo()` cannot vary by group", node.span, "keep it outside the bars"
                    )
        alike = (each for each in self.layout.groupings if each.name == grouping.name)
        readers = [member.formula.name for each in alike for member in each.members]
        group = GroupMatrices(
            grouping,
            [self._matrix(m.formula, m.term.terms, m.formula.cmc) for m in grouping.members],
            place(self.table, grouping, self._active(*readers)),
        )
        span = grouping.members[0].term.span
        check_columns(group.width * len(group.placements), span)
        self._count(group.width * (len(group.placements) - 1), span)
        return group

    def thresholds(self) -> Thresholds | None:
        if not isinstance(self.layout.model.family, Cumulative):
            return None
        names = tuple(f"Intercept[{at}]" for at in range(1, self.layout.categories))
        if (node := self.layout.threshold_groups) is None:
            return Thresholds(names, (None,), np.ones((len(self.table), 1)))
        groups = factor(self.table, self.table.column(node), None)
        self._count(len(groups.levels) * len(names), node.span)
        return Thresholds(names, groups.levels, np.eye(len(groups.levels))[groups.codes])

    def covariates(self) -> dict[str, Floats]:
        values = {
            name: covariate(self.table, node, self._active(name))
            for name, node in self.layout.covariates.items()
        }
        if isinstance(self.layout.model.family, Detection):
            assert self.is_signal is not None
            values[self.layout.signal_covariate] = self.is_signal.astype(float)
        return values
