"""How an observer's evidence falls on noise and signal trials."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sdtlang.expr import ONE, ZERO, Expr, exp, inv_logit
from sdtlang.families.noise import NOISES


def mass(noise: str, lower: Expr | None, upper: Expr | None, mean: Expr, precision: Expr) -> Expr:
    """The probability of evidence between two thresholds, with None for infinity."""
    distribution = NOISES[noise]
    if lower is None:
        assert upper is not None
        return distribution.below(precision * (upper - mean))
    if upper is None:
        return distribution.above(precision * (lower - mean))
    return distribution.between(lower - mean, upper - mean, precision)


def with_lapses(probability: Expr, extras: Mapping[str, Expr], guess: Expr | float) -> Expr:
    if "lapse" not in extras:
        return probability
    return probability + inv_logit(extras["lapse"]) * (guess - probability)


@dataclass(frozen=True)
class Observer:
    """Thresholds are measured from the noise mean. `extras` are as in `Latent`."""

    noise: str
    dprime: Expr
    log_sigma: Expr = ZERO
    extras: Mapping[str, Expr] = field(default_factory=dict)

    def mass(self, lower: Expr | None, upper: Expr | None, signal: Expr) -> Expr:
        """The probability of a response between two thresholds, lapses aside."""
        p = mass(self.noise, lower, upper, signal * self.dprime, exp(-(signal * self.log_sigma)))
        if "attention" in self.extras:
            attention = self.extras["attention"]
            unattended = mass(self.noise, lower, upper, ZERO, ONE)
            p = inv_logit(attention) * p + inv_logit(-attention) * unattended
        if "recollection" in self.extras:
            recollected = signal * inv_logit(self.extras["recollection"])
            p = (1 - recollected) * p + (recollected if upper is None else ZERO)
        return p

    def yes_rate(self, threshold: Expr, signal: Expr, guess: Expr | float = 0.5) -> Expr:
        """H or F at a threshold. `guess` is the share of the responses that lie above it."""
        p = with_lapses(self.mass(threshold, None, signal), self.extras, guess)
        floor, ceiling = self.extras.get("floor", ZERO), self.extras.get("ceiling", ONE)
        return floor + (ceiling - floor) * p
