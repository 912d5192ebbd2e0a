"""Which of the user's priors applies to a parameter, by brms's rules of precedence."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import inf
from typing import NamedTuple

from sdtlang.design.matrices import INTERCEPT, brms_name
from sdtlang.errors import Error, suggest
from sdtlang.families.priors import Prior
from sdtlang.ir.types import Unknown
from sdtlang.model.spec import MEAN, PriorStatement


class Target(NamedTuple):
    class_: str
    parameter: str = MEAN
    group: str | None = None
    coef: str | None = None


class PriorBook:
    """Remembers what was asked for, to explain a prior that matches nothing."""

    def __init__(self, statements: Iterable[PriorStatement]) -> None:
        self._statements: dict[Target, PriorStatement] = {}
        self._asked: dict[Target, None] = {}
        for each in statements:
            target = _plain(Target(each.class_, each.parameter, each.group, each.coef))
            if self._statements.setdefault(target, each) is not each:
                raise Error("an earlier prior is for the same parameters", each.span, "keep one")

    def find(self, targets: Iterable[Target]) -> list[PriorStatement]:
        """The statements for these targets, which go from the narrowest to the widest."""
        plain = dict.fromkeys(map(_plain, targets))
        self._asked |= plain
        return [self._statements[target] for target in plain if target in self._statements]

    def check_all_match(self) -> None:
        for target, statement in self._statements.items():
            if target not in self._asked:
                raise Error("this prior matches no parameter", statement.span, self._hint(target))

    def _hint(self, target: Target) -> str:
        uncentred = target._replace(class_="b", coef=INTERCEPT)
        if target.class_ == INTERCEPT and uncentred in self._asked:
            return "this intercept is an ordinary coefficient: write class = b, coef = Intercept"
        if target == uncentred and target._replace(class_=INTERCEPT, coef=None) in self._asked:
            return "the intercept has a class of its own: write class = Intercept"
        candidates = list(self._asked)
        for at, argument in enumerate(("class", "nlpar` or `dpar", "group", "coef")):
            choices = dict.fromkeys(each[at] for each in candidates)
            candidates = [each for each in candidates if each[at] == target[at]]
            if candidates:
                continue
            named = [choice for choice in choices if choice]
            if not target[at]:
                return f"it needs `{argument}`: {suggest('', named)}"
            if not named and target.coef and not target.group and target.class_ != "b":
                return "a `coef` of this class goes with its `group`"
            if not named:
                return f"here it takes no `{argument}`"
            return f"nothing has the `{argument}` `{target[at]}`: {suggest(str(target[at]), named)}"
        raise AssertionError(target)


def _plain(target: Target) -> Target:
    group, coef = (brms_name(name) if name else None for name in (target.group, target.coef))
    return target._replace(group=group, coef=coef)


def resolve(default: Unknown, found: Sequence[PriorStatement]) -> Unknown:
    """`default` with the narrowest of the user's priors, and the narrowest bounds they gave."""
    if not found:
        return default
    first = found[0]
    if first.distribution == "constant":
        return replace(default, prior=None, constant=first.arguments[0], centring=(), chosen=True)
    prior = None if first.distribution == "flat" else Prior(first.distribution, first.arguments)
    lower, upper = prior.support if prior else (-inf, inf)
    bounded = next((each for each in found if (each.lower, each.upper) != (None, None)), first)
    lower = max(lower, default.lower, -inf if bounded.lower is None else bounded.lower)
    upper = min(upper, default.upper, inf if bounded.upper is None else bounded.upper)
    if not lower < upper:
        message = f"this prior and its bounds leave `{default.name}` no possible value"
        raise Error(message, first.span, f"it must be above {lower:g} and below {upper:g}")
    return replace(default, prior=prior, lower=lower, upper=upper, chosen=True)
