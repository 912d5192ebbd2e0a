"""Reading a quantity that the user named off a set of parameters, as the SDT table would."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from sdtlang.arrays import Floats
from sdtlang.design import Design
from sdtlang.design.layout import SPACING
from sdtlang.errors import Error, quote_all, suggest
from sdtlang.ir import Parameters, predict
from sdtlang.posterior.grid import Grid
from sdtlang.posterior.observers import observe
from sdtlang.posterior.quantities import Selection
from sdtlang.posterior.request import level_of
from sdtlang.posterior.variables import Variables, determine
from sdtlang.studies.values import Quantity

_COVARIATE_POINTS = 5
# These keep their meaning in the SDT table, even if a formula has a parameter of the same name.
_RESERVED = ("dprime", "c", "k", "sigma")


@dataclass(frozen=True, eq=False)
class Gauges:
    design: Design

    @cached_property
    def variables(self) -> Variables:
        return Variables(self.design)

    @cached_property
    def columns(self) -> list[str]:
        """Those that tell conditions apart, which the signal does not."""
        signal = [self.variables.signal] if self.variables.signal else []
        sources = self.design.predictor_sources
        return [name for name in sources if not determine(signal, self.variables.axis(name).codes)]

    def is_covariate(self, column: str) -> bool:
        variables = self.variables
        return variables.is_read_as_number(column) and len(variables.axis(column).labels) > 2

    def spanning(self, column: str) -> list[float]:
        """A few of a covariate's values, from its lowest on signal trials to its highest."""
        values, signal = self.variables.values(column), self.design.signal
        seen = np.unique((values[signal.is_signal] if signal else values).dropna())
        return list(seen[np.unique(np.linspace(0, len(seen) - 1, _COVARIATE_POINTS).astype(int))])

    def conditions(self, quantity: Quantity) -> dict[str, str]:
        """Each level under its column."""
        found: dict[str, str] = {}
        for named, level in quantity.conditions:
            column = named or self._column_with(level)
            self.variables.check_known(column)
            if self.variables.is_grouping(column):
                hint = f"its levels are drawn afresh: give sd({quantity.name}, {column})"
                raise Error(f"`{column}` is a grouping factor, not a condition", hint=hint)
            if found.setdefault(column, level) != level:
                raise Error(f"`{quantity.name}` is given two levels of `{column}` at once")
        return found

    def each(self, quantity: Quantity) -> list[str]:
        """`threshold` and `spacing` stand for all the thresholds, or all the gaps between them."""
        count = len(self.design.ir.likelihood.latent.thresholds)
        count = {SPACING: count - 1, "threshold": count * (count > 1)}.get(quantity.name, 0)
        return [f"{quantity.name}[{place + 1}]" for place in range(count)] or [quantity.name]

    def read(
        self, quantity: Quantity, grid: Grid, parameters: Parameters, anyone: Collection[str] = ()
    ) -> Floats:
        """Row × draw. The grouping factors in `anyone` have the effects of their first level."""
        values = self._plain(quantity.name, grid, parameters, anyone)
        if quantity.link is None:
            return values
        with np.errstate(all="ignore"):
            return np.log(values) if quantity.link == "log" else scipy.special.logit(values)

    def _plain(
        self, name: str, grid: Grid, parameters: Parameters, anyone: Collection[str]
    ) -> Floats:
        if name in self._own:
            expression = self.design.layout.expressions[name]
            cells = predict(self.design.ir, grid.rows(anyone)[-1], parameters, [expression])
            return grid.average(cells[0]).T
        observers = observe(grid, parameters, anyone)
        gaps = self.each(Quantity(SPACING))
        if name in gaps and name != SPACING:
            place = gaps.index(name)
            return (observers.thresholds[place + 1] - observers.thresholds[place]).T
        try:
            return Selection([name], {}).of(observers)[name]
        except Error as error:
            usual = [each.partition("[")[0] for each in Selection([], {}).of(observers)]
            raw = [unknown.name for unknown in self.design.ir.unknowns]
            known = [*usual, *[SPACING] * (gaps != [SPACING]), *self._own, *raw]
            raise Error(error.message, hint=suggest(name, known)) from None

    @cached_property
    def _own(self) -> list[str]:
        """The parameters that are as the user's formulas define them, with no link."""
        layout = self.design.layout
        own = [n for n in layout.parameters if n == "criterion" or n not in layout.roots]
        return [name for name in own if name not in (*_RESERVED, SPACING)]

    def _column_with(self, level: str) -> str:
        derived = [name for name in self.variables.factors if name in self.design.columns]
        derived = [name for name in derived if self.variables.sources(name) <= set(self.columns)]
        labels = {n: self.variables.axis(n).labels for n in dict.fromkeys(derived + self.columns)}
        found = {self.variables.sources(n): n for n in labels if has_level(labels[n], level)}
        if len(found) > 1:
            names = list(found.values())
            hint = f"name the column, as in dprime({names[0]} = {level})"
            raise Error(f"`{level}` is a level of {quote_all(names)}", hint=hint)
        if not found:
            hint = suggest(level, [str(x) for each in labels.values() for x in each[:100]])
            raise Error(f"no condition that the model reads has the level `{level}`", hint=hint)
        return next(iter(found.values()))


def has_level(labels: Iterable[Any], level: str) -> bool:
    try:
        level_of("", list(labels), level)
    except Error:
        return False
    return True


def described(labels: Mapping[Any, Any]) -> str:
    where = ", ".join(f"{name} = {level}" for name, level in labels.items())
    return f"({where})" if where else ""
