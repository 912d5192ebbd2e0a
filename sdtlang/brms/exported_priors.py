"""A design's priors as statements that give brms the same ones.

Some priors are on a sum of coefficients, as when an intercept's applies at the predictors' means.
Where brms's own centring gives that sum it is used; otherwise the other coefficients move the
prior's location, as in `normal(0 - 0.5 * b[2], 1)`.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf

import numpy as np

from sdtlang.design import Design
from sdtlang.errors import Error
from sdtlang.families.priors import DISTRIBUTIONS
from sdtlang.ir.types import Coefficient, Unknown
from sdtlang.model.spec import MEAN, Cumulative, LinearFormula, PriorStatement
from sdtlang.model.writer import prior_text
from sdtlang.syntax import names
from sdtlang.syntax.printer import exact_number

_Key = tuple[str | None, str | None]  # a prior's `group` and `coef`
_LOCATED = ("normal", "student_t", "cauchy", "logistic", "double_exponential")


@dataclass(frozen=True)
class FormulaPriors:
    """`name` is the formula's in brms, and `role` says whether that is an `nlpar` or a `dpar`."""

    design: Design
    formula: LinearFormula
    name: str
    role: str

    @cached_property
    def _coefficients(self) -> tuple[Coefficient, ...]:
        return next(
            p for p in self.design.ir.predictors if p.name == self.formula.name
        ).coefficients

    @cached_property
    def _has_thresholds(self) -> bool:
        return self.formula.name == MEAN and isinstance(self.design.model.family, Cumulative)

    @cached_property
    def _intercepts(self) -> list[Unknown]:
        unknowns = self.design.ir.unknowns
        if self._has_thresholds:
            return [each for each in unknowns if each.kind == "threshold"]
        return [unknowns[each.unknown] for each in self._coefficients if each.label == "Intercept"]

    @cached_property
    def is_centred(self) -> bool:
        """Whether brms's centring puts the intercept's prior where we have it."""
        if not self._intercepts or not self.formula.population.intercept or self.is_explicit:
            return False
        if self._has_thresholds and self.design.layout.threshold_groups is not None:
            return False
        means = self.design.ir.rows.matrices[self.formula.name].mean(axis=0)
        sign = -1 if self._has_thresholds else 1
        weights = dict(self._intercepts[0].centring)
        slopes = [
            (sign * mean, weights.get(each.unknown, 0))
            for mean, each in zip(means, self._coefficients, strict=True)
            if each.label != "Intercept" and each.share is None
        ]
        if not weights and not self.formula.center:
            return False
        return all(np.isclose(*pair, rtol=1e-12, atol=1e-14) for pair in slopes)

    @property
    def is_explicit(self) -> bool:
        """Whether the formula has `0 + Intercept`."""
        written = self.formula.written
        return written is not None and any(x.text.lower() == "intercept" for x in names(written))

    @cached_property
    def _vector(self) -> dict[int, str]:
        """How brms's program refers to each ordinary coefficient."""
        plain = [
            each.unknown
            for each in self._coefficients
            if each.share is None and not (self.is_centred and each.label == "Intercept")
        ]
        vector = f"b_{self.name}" if self.name else "b"
        return {unknown: f"{vector}[{at + 1}]" for at, unknown in enumerate(plain)}

    def lines(self) -> Iterator[str]:
        unknowns = self.design.ir.unknowns
        by_label = {each.label: unknowns[each.unknown] for each in self._coefficients}
        if self._has_thresholds:
            yield from self._class("Intercept", dict(map(_threshold, self._intercepts)))
        elif self.is_centred:
            yield from self._class("Intercept", {(None, None): by_label.pop("Intercept")})
        yield from self._class("b", {(None, label): each for label, each in by_label.items()})
        effects: dict[_Key, Unknown] = {
            (block.group, effect.label): unknowns[effect.sd]
            for block in self.design.ir.blocks
            for effect in block.effects
            if effect.predictor == self.formula.name
        }
        yield from self._class("sd", effects)
        for simplex in self.design.ir.simplexes:
            for each in self._coefficients:
                if each.share == simplex.shares[0] and set(simplex.concentration) != {1}:
                    prior = self._statement("dirichlet", simplex.concentration, "simo")
                    yield prior_text(replace(prior, coef=f"{each.label}1"), self.role)

    def _statement(self, name: str, arguments: tuple[float, ...], class_: str) -> PriorStatement:
        return PriorStatement(name, arguments, class_, parameter=self.name, span=self.formula.span)

    def _class(self, class_: str, members: Mapping[_Key, Unknown]) -> Iterator[str]:
        """One statement if all of a class are alike, and otherwise one each."""
        free = [each for each in members.values() if each.constant is None]
        bounds = {_stated_bounds(each) for each in free}
        if len(bounds) > 1:
            # Outside a prior's support the density is zero, whether or not a bound says so.
            bounds = {(None, None) if _fills_support(x) else _stated_bounds(x) for x in free}
        if len(bounds) > 1:
            message = f"brms cannot give `{free[0].name}` and its like different bounds"
            raise Error(message, self.formula.span, "move the bounded one to a formula of its own")
        lower, upper = bounds.pop() if bounds else (None, None)
        is_bounded = (lower, upper) != (None, None)
        priors = {key: self._prior(class_, each) for key, each in members.items()}
        stated = [key for key, each in members.items() if self._differs(class_, each)]
        if len(stated) == len(members) and len(set(priors.values())) == 1:
            prior, arguments = priors[stated[0]]
            yield prior_text(replace(prior, lower=lower, upper=upper), self.role, arguments)
            return
        if is_bounded:
            flat = self._statement("flat", (), class_)
            yield prior_text(replace(flat, lower=lower, upper=upper), self.role)
        for group, coef in stated:
            prior, arguments = priors[group, coef]
            yield prior_text(replace(prior, group=group, coef=coef), self.role, arguments)

    def _differs(self, class_: str, unknown: Unknown) -> bool:
        """Whether brms needs to be told."""
        is_flat = unknown.prior is None and unknown.constant is None
        if class_ == "b":
            return not is_flat
        is_default = self.design.model.brms_defaults and not unknown.chosen
        return not is_default or self.role == "nlpar"

    def _prior(self, class_: str, unknown: Unknown) -> tuple[PriorStatement, tuple[str, ...]]:
        if unknown.constant is not None:
            return self._statement("constant", (unknown.constant,), class_), ()
        if unknown.prior is None:
            return self._statement("flat", (), class_), ()
        statement = self._statement(unknown.prior.distribution, unknown.prior.arguments, class_)
        if not unknown.centring or (class_ == "Intercept" and self.is_centred):
            return statement, ()
        return statement, self._moved(statement, unknown)

    def _moved(self, prior: PriorStatement, unknown: Unknown) -> tuple[str, ...]:
        is_bounded = _stated_bounds(unknown) != (None, None)
        is_known = all(other in self._vector for other, _ in unknown.centring)
        if prior.distribution not in _LOCATED or is_bounded or not is_known:
            message = f"brms cannot centre the prior of `{unknown.name}` as it is centred here"
            raise Error(message, self.formula.span, "give it a prior of class `b`")
        arguments = [exact_number(x) for x in prior.arguments]
        arguments[DISTRIBUTIONS[prior.distribution].arguments.index("mu")] += "".join(
            f" {'-' if weight > 0 else '+'} {exact_number(abs(weight))} * {self._vector[other]}"
            for other, weight in unknown.centring
        )
        return tuple(arguments)


def _threshold(unknown: Unknown) -> tuple[_Key, Unknown]:
    group, _, number = unknown.name.removeprefix("b_Intercept[")[:-1].rpartition(",")
    return (group or None, number), unknown


def _fills_support(unknown: Unknown) -> bool:
    return unknown.prior is not None and unknown.prior.support == (unknown.lower, unknown.upper)


def _stated_bounds(unknown: Unknown) -> tuple[float | None, float | None]:
    least = 0 if unknown.kind == "sd" else -inf
    return (
        unknown.lower if unknown.lower > least else None,
        unknown.upper if unknown.upper < inf else None,
    )


def correlation_priors(design: Design) -> Iterator[str]:
    etas = {(b.group, c.eta): None for b in design.ir.blocks for c in b.correlations}
    for group, eta in etas:
        if eta != 1:
            yield prior_text(
                PriorStatement("lkj", (eta,), "cor", None, group, span=design.model.span), ""
            )
