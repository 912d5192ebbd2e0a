"""The distributions of evidence. Each probability is worked out in its nearer tail."""

from collections.abc import Callable
from dataclasses import dataclass
from math import pi

from sdtlang.expr import ONE, Expr, apply, exp, inv_logit


@dataclass(frozen=True)
class Noise:
    below: Callable[[Expr], Expr]
    above: Callable[[Expr], Expr]
    between: Callable[[Expr, Expr, Expr], Expr]  # two bounds, and a factor that scales both
    quantile: Callable[[Expr], Expr]
    variance: float


def _symmetric(cdf: Callable[[Expr], Expr], quantile: str, variance: float) -> Noise:
    def between(lower: Expr, upper: Expr, scale: Expr = ONE) -> Expr:
        distance, half = apply("abs", (lower + upper) / 2), (upper - lower) / 2
        return cdf(scale * (half - distance)) - cdf(-(scale * (half + distance)))

    return Noise(cdf, lambda x: cdf(-x), between, lambda p: apply(quantile, p), variance)


def _minimum_below(x: Expr) -> Expr:
    return apply("inv_cloglog", x)


def _minimum_above(x: Expr) -> Expr:
    return exp(-exp(x))


def _minimum_between(lower: Expr, upper: Expr, scale: Expr) -> Expr:
    return _minimum_above(scale * lower) * -apply("expm1", exp(scale * lower) - exp(scale * upper))


NOISES = {
    "normal": _symmetric(lambda x: apply("Phi", x), "inv_Phi", 1.0),
    "logistic": _symmetric(inv_logit, "logit", pi**2 / 3),
    "gumbel_min": Noise(
        _minimum_below,
        _minimum_above,
        _minimum_between,
        lambda p: apply("log", -apply("log1p", -p)),
        pi**2 / 6,
    ),
    "gumbel_max": Noise(
        lambda x: _minimum_above(-x),
        lambda x: _minimum_below(-x),
        lambda lower, upper, scale: _minimum_between(-upper, -lower, scale),
        lambda p: -apply("log", -apply("log", p)),
        pi**2 / 6,
    ),
}
