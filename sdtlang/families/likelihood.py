"""What every family gives: the probability of each response, and the latent process behind it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from sdtlang.expr import ZERO, Expr, Ref, logarithm, substitute

# The thresholds on either side of the category in hand.
LOWER, UPPER = Ref("local", "lower"), Ref("local", "upper")

# A log probability above this is more than rounding error, and rejects the draw.
LARGEST_LOG_P = 1e-12


@dataclass(frozen=True)
class Latent:
    """Evidence is `location + exp(log_scale) · noise`; the response counts the thresholds below it.

    `extras` are a built-in model's other parameters on their link scales, or the `floor` and
    `ceiling` between which a nonlinear formula moves its CDF.
    """

    noise: str
    location: Expr
    thresholds: tuple[Expr, ...]
    log_scale: Expr = ZERO
    extras: Mapping[str, Expr] = field(default_factory=dict)
    alternatives: Expr | None = None  # forced choice has these, and no thresholds
    from_probability: bool = False  # the formula has no latent value of its own, so this is z(p)


@dataclass(frozen=True)
class Case:
    """Neighbouring categories that share a formula, since a vectorised one cannot branch."""

    categories: range
    probability: Expr


@dataclass(frozen=True)
class Likelihood:
    description: str
    cases: tuple[Case, ...]
    latent: Latent
    thresholds: tuple[Expr, ...] = ()  # what `LOWER` and `UPPER` stand for
    gaps: tuple[str, ...] = ()  # predictors that enter only as exp(predictor), within thresholds
    can_exceed_one: bool = False

    @cached_property
    def probabilities(self) -> tuple[Expr, ...]:
        """One for each category."""
        return tuple(
            substitute(case.probability, self._around(category))
            for case in self.cases
            for category in case.categories
        )

    @cached_property
    def log_probabilities(self) -> tuple[Expr, ...]:
        return tuple(map(logarithm, self.probabilities))

    def _around(self, category: int) -> dict[Expr, Expr]:
        sides = {LOWER: category - 1, UPPER: category}
        count = len(self.thresholds)
        return {side: self.thresholds[at] for side, at in sides.items() if 0 <= at < count}


def ordered_cases(
    categories: range, probability: Callable[[Expr | None, Expr | None], Expr]
) -> tuple[Case, ...]:
    """Lowest, middle and highest. `probability` takes two thresholds, with None for infinity."""
    cases = (
        Case(categories[:1], probability(None, UPPER)),
        Case(categories[1:-1], probability(LOWER, UPPER)),
        Case(categories[-1:], probability(LOWER, None)),
    )
    return tuple(case for case in cases if case.categories)
