"""Every parameter of a model under brms's name and in brms's order, with its prior."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import inf

import numpy as np

from sdtlang.design import defaults
from sdtlang.design.centring import Shifts, shifts
from sdtlang.design.defaults import Guide, Scales
from sdtlang.design.layout import SPACING, Layout
from sdtlang.design.matrices import INTERCEPT, Column, Matrix, brms_name
from sdtlang.design.priors import PriorBook, Target, resolve
from sdtlang.design.rows import Inputs, Thresholds
from sdtlang.errors import Error, Span, quote_all
from sdtlang.families.priors import Prior
from sdtlang.ir.types import Coefficient, Predictor, Simplex, Unknown
from sdtlang.model.spec import MEAN, Detection, ForcedChoice, LinearFormula, PriorStatement
from sdtlang.syntax.tree import Node


def prefixed(parameter: str, label: str) -> str:
    return f"{parameter}_{label}" if parameter else label


@dataclass(frozen=True)
class Setting:
    """What priors are chosen from."""

    layout: Layout
    book: PriorBook
    guides: Mapping[str, Guide]
    signal: Collection[Node] | None  # the variables that carry it
    brms_intercept: Prior
    brms_sd: Prior

    @property
    def is_brms(self) -> bool:
        return self.layout.model.brms_defaults

    def scales(self, parameter: str, matrix: Matrix) -> Scales | None:
        guide = None if self.is_brms else self.guides.get(parameter)
        return Scales(matrix, guide, self.signal) if guide else None

    def aliases(self, parameter: str) -> tuple[str, ...]:
        return (parameter, SPACING) if parameter in self.layout.gaps else (parameter,)

    def is_built_in(self, parameter: str) -> bool:
        family = isinstance(self.layout.model.family, Detection | ForcedChoice)
        return family and parameter in (*self.layout.roots, *self.layout.gaps)


@dataclass
class Unknowns:
    """All names are placed first, so that an unknown can refer to one that comes after it."""

    positions: dict[str, int] = field(default_factory=dict)
    records: dict[int, Unknown] = field(default_factory=dict)

    def place(self, name: str, span: Span) -> None:
        if name in self.positions:
            hint = "rename a column, level or parameter, or take out the repeated effect"
            raise Error(f"two parameters would be called `{name}`", span, hint)
        self.positions[name] = len(self.positions)

    def add(self, unknown: Unknown) -> int:
        self.records[self.positions[unknown.name]] = unknown
        return self.positions[unknown.name]

    def __getitem__(self, name: str) -> Unknown:
        return self.records[self.positions[name]]

    def in_order(self) -> tuple[Unknown, ...]:
        return tuple(self.records[at] for at in range(len(self.positions)))


def coefficient_name(parameter: str, column: Column) -> str:
    return f"{'bsp' if column.steps else 'b'}_{prefixed(parameter, column.name)}"


def _threshold_name(group: str | None, number: int) -> str:
    return f"b_{INTERCEPT}[{'' if group is None else brms_name(group) + ','}{number}]"


def _share_names(parameter: str, column: Column) -> list[str]:
    return [f"simo_{prefixed(parameter, column.name)}1[{k + 1}]" for k in range(column.steps)]


def _is_centred(formula: LinearFormula) -> bool:
    return formula.center and formula.population.intercept


def place_coefficients(unknowns: Unknowns, setting: Setting, inputs: Inputs) -> None:
    """Intercepts with a class of their own come first, and monotonic coefficients last."""
    if thresholds := inputs.thresholds:
        for group in thresholds.groups:
            for number in range(1, len(thresholds.names) + 1):
                unknowns.place(_threshold_name(group, number), setting.layout.model.span)

    def rank(entry: tuple[LinearFormula, Column]) -> tuple[bool, bool, bool]:
        formula, column = entry
        if setting.is_built_in(formula.name):
            return bool(column.steps), True, False
        is_first = not column.parts and _is_centred(formula)
        return bool(column.steps), not is_first, formula.role != "nlpar"

    formulas = sorted(setting.layout.formulas, key=lambda formula: formula.name != MEAN)
    entries = [(f, column) for f in formulas for column in inputs.population[f.name].columns]
    for formula, column in sorted(entries, key=rank):
        unknowns.place(coefficient_name(formula.name, column), formula.span)


def population(
    unknowns: Unknowns, setting: Setting, inputs: Inputs
) -> tuple[list[Predictor], list[Simplex]]:
    predictors, simplexes = [], []
    for formula in setting.layout.formulas:
        matrix = inputs.population[formula.name]
        has_thresholds = formula.name == MEAN and inputs.thresholds is not None
        _add_coefficients(unknowns, setting, formula, matrix, has_thresholds)
        coefficients = []
        for column in matrix.columns:
            at = unknowns.positions[coefficient_name(formula.name, column)]
            if column.steps:
                simplexes.append(_simplex(unknowns, setting, formula, column))
                coefficients += [Coefficient(column.name, at, k) for k in simplexes[-1].shares]
            else:
                coefficients.append(Coefficient(column.name, at))
        predictors.append(Predictor(formula.name, tuple(coefficients)))
    if inputs.thresholds is not None:
        predictors += _thresholds(unknowns, setting, inputs, inputs.thresholds)
    return predictors, simplexes


def _at_means(
    unknowns: Unknowns, parameter: str, matrix: Matrix, sign: float = 1
) -> tuple[tuple[int, float], ...]:
    means = matrix.where_read(matrix.values).mean(axis=0)
    return tuple(
        (unknowns.positions[coefficient_name(parameter, column)], sign * float(mean))
        for column, mean in zip(matrix.plain, means, strict=False)
        if column.parts and mean != 0
    )


def _add_coefficients(
    unknowns: Unknowns, setting: Setting, formula: LinearFormula, matrix: Matrix, thresholds: bool
) -> None:
    scales = setting.scales(formula.name, matrix)
    has_intercept = thresholds or formula.population.intercept
    moved = shifts(matrix, has_intercept) if scales else Shifts()
    names = [coefficient_name(formula.name, column) for column in matrix.columns]
    for at, (name, column) in enumerate(zip(names, matrix.columns, strict=True)):
        found = setting.book.find(_targets(setting, formula, column))
        prior = (
            scales.coefficient(column, has_intercept, moved.reach.get(at, 0)) if scales else None
        )
        centring: tuple[tuple[int, float], ...] = ()
        if column.parts and not found:
            weights = moved.weights.get(at, {})
            centring = tuple((unknowns.positions[names[k]], w) for k, w in weights.items())
        elif not column.parts and _prior_is_at_means(setting, formula, found):
            centring = _at_means(unknowns, formula.name, matrix)
            if setting.is_brms:
                by_role = {"mean": setting.brms_intercept, "dpar": defaults.BRMS_DISC}
                prior = by_role.get(formula.role)
        unknowns.add(resolve(Unknown(name, "b", prior, centring=centring), found))


def _targets(setting: Setting, formula: LinearFormula, column: Column) -> list[Target]:
    aliases = setting.aliases(formula.name)
    as_b = [Target("b", name, None, coef) for coef in (column.name, None) for name in aliases]
    as_intercept = [Target(INTERCEPT, name) for name in aliases]
    if column.parts:
        return as_b
    if setting.is_built_in(formula.name):
        return as_intercept + as_b
    return as_intercept if _is_centred(formula) else as_b


def _prior_is_at_means(
    setting: Setting, formula: LinearFormula, found: Sequence[PriorStatement]
) -> bool:
    if found:
        return found[0].class_ == INTERCEPT
    return not setting.is_brms or (_is_centred(formula) and not setting.is_built_in(formula.name))


def _simplex(
    unknowns: Unknowns, setting: Setting, formula: LinearFormula, column: Column
) -> Simplex:
    targets = [
        Target("simo", name, None, f"{column.name}1") for name in setting.aliases(formula.name)
    ]
    found = setting.book.find(targets)
    concentration = (found[0].arguments if found else ()) or (1.0,)
    if len(concentration) not in (1, column.steps):
        message = f"`{column.name}` has {column.steps} steps, so this needs as many numbers, or one"
        raise Error(message, found[0].span)
    shares = []
    for name in _share_names(formula.name, column):
        unknowns.place(name, formula.span)
        shares.append(unknowns.add(Unknown(name, "simplex", None, 0, 1, chosen=bool(found))))
    return Simplex(tuple(shares), tuple(np.broadcast_to(concentration, column.steps).tolist()))


def _thresholds(
    unknowns: Unknowns, setting: Setting, inputs: Inputs, thresholds: Thresholds
) -> list[Predictor]:
    numbers = range(1, len(thresholds.names) + 1)
    prior = defaults.THRESHOLD if len(numbers) > 1 else defaults.CRITERION
    prior = setting.brms_intercept if setting.is_brms else prior
    chains = []
    for group in thresholds.groups:
        chain = []
        for number in numbers:
            narrow = Target(INTERCEPT, MEAN, group, str(number))
            found = setting.book.find([narrow, narrow._replace(coef=None), Target(INTERCEPT)])
            chain.append(
                resolve(Unknown(_threshold_name(group, number), "threshold", prior), found)
            )
        chains.append(_ordered(unknowns, setting, chain, inputs))
    return [
        Predictor(
            name, tuple(Coefficient(unknown.name[2:], unknowns.add(unknown)) for unknown in row)
        )
        for name, *row in zip(thresholds.names, *chains, strict=True)
    ]


def _ordered(
    unknowns: Unknowns, setting: Setting, chain: list[Unknown], inputs: Inputs
) -> list[Unknown]:
    """Thresholds are ordered as they are centred, so all of a chain are centred or none."""
    mean = next((f for f in setting.layout.formulas if f.name == MEAN), None)
    centring: tuple[tuple[int, float], ...] = ()
    if mean is not None and all(each.constant is None for each in chain):
        as_brms = _is_centred(mean) and setting.layout.threshold_groups is None
        if as_brms or not (setting.is_brms or any(each.chosen for each in chain)):
            centring = _at_means(unknowns, MEAN, inputs.population[MEAN], sign=-1)
    ceiling, ordered = inf, []
    for at, each in reversed(list(enumerate(chain))):
        if (each.lower if each.constant is None else each.constant) >= ceiling:
            names = quote_all(unknown.name for unknown in chain[at : at + 2])
            raise Error(
                f"the priors of {names} do not let the thresholds increase",
                setting.layout.model.span,
            )
        ceiling = min(ceiling, each.upper) if each.constant is None else each.constant
        above = unknowns.positions[chain[at - 1].name] if at else None
        upper = ceiling if each.constant is None else inf
        ordered.append(replace(each, upper=upper, above=above, centring=centring))
    return ordered[::-1]
