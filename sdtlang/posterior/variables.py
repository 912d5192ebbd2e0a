"""The columns that a model reads, sorted into factors and covariates."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from sdtlang.arrays import Indices
from sdtlang.columns import as_factor, evaluate
from sdtlang.columns.operands import spelling
from sdtlang.design import Design
from sdtlang.design.variables import column_of, is_monotonic
from sdtlang.errors import Error, suggest
from sdtlang.expr import Const, Expr, covariate, refs, substitute
from sdtlang.model.spec import Column, ForcedChoice
from sdtlang.optimize.collapse import distinct
from sdtlang.syntax import names_in
from sdtlang.syntax.tree import Name, Node

Values: TypeAlias = "pd.Series[Any]"


@dataclass(frozen=True, eq=False)
class Axis:
    """A factor of the grid. Each data row has a code; a missing value has the last."""

    name: str
    sources: frozenset[str]
    codes: Indices
    labels: tuple[Any, ...]
    is_numeric: bool

    @classmethod
    def of(cls, name: str, sources: frozenset[str], values: Values) -> "Axis":
        if is_numeric(values):
            places, numbers = pd.factorize(values, sort=True)
            codes = places.astype(np.intp)
            labels: list[Any] = [plain_number(number) for number in numbers]
        else:
            factor = as_factor(values)
            codes, labels = np.array(factor.cat.codes, np.intp), list(factor.cat.categories)
        if (codes < 0).any():
            codes, labels = np.where(codes < 0, len(labels), codes), [*labels, None]
        return cls(name, sources, codes, tuple(labels), is_numeric(values))


def is_numeric(values: Values) -> bool:
    return pd.api.types.is_any_real_numeric_dtype(values)


def plain_number(number: float) -> float:
    return int(number) if float(number).is_integer() else float(number)


def combinations(axes: Sequence[Axis], rows: int) -> tuple[Indices, Indices]:
    """A data row for each combination of levels that occurs, and each row's combination."""
    return distinct([axis.codes for axis in axes], rows)


def determine(axes: Sequence[Axis], codes: Indices) -> bool:
    first, kind = combinations(axes, len(codes))
    return bool((codes[first][kind] == codes).all())


def determiners(axes: Sequence[Axis], codes: Indices) -> list[Axis] | None:
    """Axes that fix these codes between them, with none to spare."""
    if not determine(axes, codes):
        return None
    needed = list(axes)
    for axis in reversed(axes):
        if determine(rest := [other for other in needed if other is not axis], codes):
            needed = rest
    return needed


@dataclass(frozen=True, eq=False)
class Variables:
    design: Design

    def sources(self, *read: str) -> frozenset[str]:
        """The data's columns that these are made from, through any column statements."""
        return frozenset(name for name in self._ancestors(read)[-1] if name in self.design.data)

    def _ancestors(self, read: Iterable[str]) -> list[set[str]]:
        """What is still needed before each column statement, from the last to the first."""
        stages = [set(read)]
        for step in reversed(self.design.model.steps):
            if isinstance(step, Column) and step.name in stages[-1]:
                stages.append(stages[-1] - {step.name} | set(names_in(step.value)))
        return stages

    def is_source(self, name: str) -> bool:
        """Whether a name means the data's own numbers, even if a statement rescales them."""
        data, columns = self.design.data, self.design.columns
        numeric = name in data and is_numeric(data[name]) and is_numeric(columns[name])
        return numeric and name in self.sources(name)

    def values(self, name: str) -> Values:
        return (self.design.data if self.is_source(name) else self.design.columns)[name]

    def axis(self, name: str) -> Axis:
        sources = frozenset([name]) if self.is_source(name) else self.sources(name)
        return Axis.of(name, sources, self.values(name))

    def check_known(self, name: str) -> None:
        design = self.design
        read = set(design.predictor_sources).union(*design.group_sources.values())
        known = [
            each for each in map(str, design.columns) if frozenset() < self.sources(each) <= read
        ]
        if name not in known:
            message = f"the model has no predictor or grouping factor named `{name}`"
            hint = suggest(name, known)
            if not hint.startswith("did you"):
                hint += ", or add it to a formula and fit again"
            raise Error(message, hint=hint)

    def is_grouping(self, name: str) -> bool:
        is_predictor = self.sources(name) <= set(self.design.predictor_sources)
        return name in self.design.group_sources or not is_predictor

    def on_signal_trials_only(self, groups: Collection[str]) -> bool:
        """Whether these grouping factors have no effect on noise trials."""
        if self.signal is None:
            return False
        ir, on_noise = self.design.ir, self.signal.codes == 0
        reaches = [
            effect.predictor in self._read_on_noise and rows.matrix[on_noise, column].any()
            for block, rows in zip(ir.blocks, ir.rows.blocks, strict=True)
            if block.group in groups
            for column, effect in enumerate(block.effects)
        ]
        return bool(reaches) and not any(reaches)

    @cached_property
    def _read_on_noise(self) -> set[str]:
        """The linear predictors that matter on noise trials. In `d * old - k`, d does not."""
        assert self.signal is not None
        layout, ir = self.design.layout, self.design.ir
        fixed: dict[Expr, Expr] = {}
        for name in layout.covariates.keys() & ir.rows.covariates.keys():
            if len(values := np.unique(ir.rows.covariates[name][self.signal.codes == 0])) == 1:
                fixed[covariate(name)] = Const(float(values[0]))
        roots = (substitute(layout.expressions[n], fixed) for n in layout.roots)
        return {*layout.gaps, *(ref.name for ref in refs(*roots))} - layout.signal_only

    def between_factors(self, group: str) -> list[str]:
        """Columns that sort a grouping factor's levels into sets with effects of their own."""
        layout, codes = self.design.layout, self.group_codes(group)
        read = Counter(layout.reads([group])) - Counter(layout.reads([]))
        axes = filter(None, (self.factors.get(spelling(node)) for _, node in read))
        signal = self.signal
        return [
            source
            for axis in axes
            if determine([replace(axis, codes=codes)], axis.codes)
            and not (signal and determine([axis], signal.codes))
            for source in (
                [axis.name] if axis.name in self.design.columns else sorted(axis.sources)
            )
        ]

    def has_own_thresholds(self, group: str) -> bool:
        """Whether `thres(gr =)` gives each level of a grouping factor unpooled thresholds."""
        node = self.design.layout.threshold_groups
        return node is not None and determine(
            [self.factors[spelling(node)]], self.group_codes(group)
        )

    def has_criterion_only(self, group: str) -> bool:
        """Whether each level is always signal or always noise, and so has no d′ of its own."""
        if self.signal is None or self.on_signal_trials_only([group]):
            return False
        levels = replace(self.signal, codes=self.group_codes(group))
        return determine([levels], self.signal.codes)

    def group_codes(self, group: str) -> Indices:
        data, sources = self.design.data, self.design.group_sources[group]
        return distinct([pd.factorize(data[source])[0] for source in sources], len(data))[1]

    def is_read_as_number(self, name: str) -> bool:
        numbers = [node for node, values in self._reads.items() if self._is_number(node, values)]
        read = self._ancestors(each for node in numbers for each in names_in(node))
        return is_numeric(self.values(name)) and any(name in stage for stage in read)

    @cached_property
    def signal(self) -> Axis | None:
        if (signal := self.design.signal) is None:
            return None
        codes, labels = signal.is_signal.astype(np.intp), (signal.noise_label, signal.signal_label)
        return Axis(signal.name, frozenset(signal.sources), codes, labels, is_numeric=False)

    @cached_property
    def factors(self) -> dict[str, Axis]:
        """What the formulas read as factors or as two-valued numbers, and the like behind them."""
        axes = {
            spelling(node): Axis.of(spelling(node), self.sources(*names_in(node)), values)
            for node, values in self._reads.items()
            if values is not None and self._is_factor(node, values)
        }
        read = list(axes.values())
        for name in self.design.predictor_sources:
            if name not in axes and _has_levels(self.design.data[name]):
                axis = Axis.of(name, frozenset([name]), self.design.data[name])
                readers = [each for each in read if name in each.sources]
                if name in self._behind_numbers or determine(readers, axis.codes):
                    axes[name] = axis
        return axes

    @cached_property
    def covariates(self) -> list[str]:
        data, sources = self.design.data, self.design.predictor_sources
        return [n for n in sources if n in self._behind_numbers and not _has_levels(data[n])]

    @cached_property
    def on_signal_only(self) -> frozenset[str]:
        """The data's columns that the model does not read on noise trials."""
        layout = self.design.layout
        always = [node for reader, node in layout.reads() if reader not in layout.signal_only]
        read = self.sources(*(name for node in always for name in names_in(node)))
        return frozenset(self.design.predictor_sources) - read

    def varying_sides(self, name: str) -> tuple[bool, bool]:
        """Whether a number varies on noise trials, and on signal trials. Study lag does not vary
        on the first."""
        if self.signal is None:
            return True, True
        values = self.values(name)
        noise, signal = (values[self.signal.codes == side].nunique() > 1 for side in (0, 1))
        return noise or not signal, signal or not noise

    def separates(self, name: str) -> bool:
        """Whether a number varies, in one range on noise trials and another on signal trials, as
        a signed contrast does."""
        if self.signal is None or not all(self.varying_sides(name)):
            return False
        noise, signal = (self.values(name)[self.signal.codes == side] for side in (0, 1))
        return bool(noise.max() < signal.min() or signal.max() < noise.min())

    @cached_property
    def _behind_numbers(self) -> frozenset[str]:
        numbers = [n for n, values in self._reads.items() if not self._is_factor(n, values)]
        return self.sources(*(name for node in numbers for name in names_in(node)))

    @cached_property
    def _reads(self) -> "dict[Node, Values | None]":
        nodes = dict.fromkeys(node for _, node in self.design.layout.reads())
        return {node: self._evaluate(node) for node in nodes}

    def _evaluate(self, node: Node) -> "Values | None":
        try:
            return evaluate(node, self.design.columns)
        except Error:
            return None  # a matrix of numbers, as from `poly()`

    def _is_number(self, node: Node, values: "Values | None") -> bool:
        return values is None or (is_numeric(values) and node not in self._whole_numbers)

    def _is_factor(self, node: Node, values: "Values | None") -> bool:
        return values is not None and (_has_levels(values) or node in self._whole_numbers)

    @cached_property
    def _whole_numbers(self) -> set[Node | None]:
        """Numbers that the model reads only at the values that it was fitted to."""
        layout, family = self.design.layout, self.design.model.family
        terms = (term for formula in layout.formulas for term in formula.population.terms)
        return {
            *(column_of(node) for term in terms for node in term.variables if is_monotonic(node)),
            *(grouping.by for grouping in layout.groupings),
            layout.threshold_groups,
            family.alternatives if isinstance(family, ForcedChoice) else None,
        }


def _has_levels(values: Values) -> bool:
    return not is_numeric(values) or values.nunique() <= 2


def pinned(design: Design, name: str) -> tuple[Design, str]:
    """A design that copies a derived column from new data, and the column that it copies."""
    steps, stand_in = list(design.model.steps), f"{name} as given"
    last = max(at for at, s in enumerate(steps) if isinstance(s, Column) and s.name == name)
    steps[last] = Column(name, Name(stand_in, span=steps[last].span), span=steps[last].span)
    return replace(design, model=replace(design.model, steps=tuple(steps))), stand_in
