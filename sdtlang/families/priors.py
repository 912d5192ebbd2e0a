"""The prior distributions, under Stan's names and with Stan's arguments."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np
import scipy

from sdtlang.arrays import Floats


@dataclass(frozen=True)
class Distribution:
    """`log_kernel` is the density up to a constant: a fit needs no more, and `scipy.stats`, which
    `in_scipy` calls on, takes longer to import than a small fit takes to run."""

    arguments: tuple[str, ...]
    positive: tuple[str, ...]  # the arguments that must exceed zero
    log_kernel: Callable[..., Floats]
    in_scipy: Callable[..., Any]
    support: Callable[..., tuple[float, float]] = lambda *_: (-inf, inf)


def _above_zero(*_: float) -> tuple[float, float]:
    return 0.0, inf


DISTRIBUTIONS = {
    "normal": Distribution(
        ("mu", "sigma"),
        ("sigma",),
        lambda x, mu, sigma: -0.5 * ((x - mu) / sigma) ** 2,
        lambda mu, sigma: scipy.stats.norm(mu, sigma),
    ),
    "student_t": Distribution(
        ("nu", "mu", "sigma"),
        ("nu", "sigma"),
        lambda x, nu, mu, sigma: -(nu + 1) / 2 * np.log1p(((x - mu) / sigma) ** 2 / nu),
        lambda nu, mu, sigma: scipy.stats.t(nu, mu, sigma),
    ),
    "cauchy": Distribution(
        ("mu", "sigma"),
        ("sigma",),
        lambda x, mu, sigma: -np.log1p(((x - mu) / sigma) ** 2),
        lambda mu, sigma: scipy.stats.cauchy(mu, sigma),
    ),
    "logistic": Distribution(
        ("mu", "sigma"),
        ("sigma",),
        lambda x, mu, sigma: (mu - x) / sigma - 2 * np.logaddexp(0, (mu - x) / sigma),
        lambda mu, sigma: scipy.stats.logistic(mu, sigma),
    ),
    "double_exponential": Distribution(
        ("mu", "sigma"),
        ("sigma",),
        lambda x, mu, sigma: -np.abs(x - mu) / sigma,
        lambda mu, sigma: scipy.stats.laplace(mu, sigma),
    ),
    "exponential": Distribution(
        ("beta",),
        ("beta",),
        lambda x, beta: -beta * x,
        lambda beta: scipy.stats.expon(scale=1 / beta),
        _above_zero,
    ),
    "gamma": Distribution(
        ("alpha", "beta"),
        ("alpha", "beta"),
        lambda x, alpha, beta: (alpha - 1) * np.log(x) - beta * x,
        lambda alpha, beta: scipy.stats.gamma(alpha, scale=1 / beta),
        _above_zero,
    ),
    "inv_gamma": Distribution(
        ("alpha", "beta"),
        ("alpha", "beta"),
        lambda x, alpha, beta: -(alpha + 1) * np.log(x) - beta / x,
        lambda alpha, beta: scipy.stats.invgamma(alpha, scale=beta),
        _above_zero,
    ),
    "lognormal": Distribution(
        ("mu", "sigma"),
        ("sigma",),
        lambda x, mu, sigma: -np.log(x) - 0.5 * ((np.log(x) - mu) / sigma) ** 2,
        lambda mu, sigma: scipy.stats.lognorm(sigma, scale=np.exp(mu)),
        _above_zero,
    ),
    "weibull": Distribution(
        ("alpha", "sigma"),
        ("alpha", "sigma"),
        lambda x, alpha, sigma: (alpha - 1) * np.log(x) - (x / sigma) ** alpha,
        lambda alpha, sigma: scipy.stats.weibull_min(alpha, scale=sigma),
        _above_zero,
    ),
    "beta": Distribution(
        ("alpha", "beta"),
        ("alpha", "beta"),
        lambda x, alpha, beta: (alpha - 1) * np.log(x) + (beta - 1) * np.log1p(-x),
        lambda alpha, beta: scipy.stats.beta(alpha, beta),
        lambda *_: (0.0, 1.0),
    ),
    "uniform": Distribution(
        ("alpha", "beta"),
        (),
        lambda x, *_: np.zeros_like(x),
        lambda alpha, beta: scipy.stats.uniform(alpha, beta - alpha),
        lambda alpha, beta: (alpha, beta),
    ),
}


@dataclass(frozen=True)
class Prior:
    distribution: str
    arguments: tuple[float, ...]

    def __str__(self) -> str:
        return f"{self.distribution}({', '.join(f'{a:.12g}' for a in self.arguments)})"

    @property
    def support(self) -> tuple[float, float]:
        return DISTRIBUTIONS[self.distribution].support(*self.arguments)

    def log_kernel(self, x: Floats) -> Floats:
        return DISTRIBUTIONS[self.distribution].log_kernel(x, *self.arguments)

    def density(self, x: float, lower: float = -inf, upper: float = inf) -> float:
        """The density of the prior cut to its bounds."""
        exact = DISTRIBUTIONS[self.distribution].in_scipy(*self.arguments)
        return float((lower <= x <= upper) * exact.pdf(x) / (exact.cdf(upper) - exact.cdf(lower)))

    def quantile(self, share: Floats, lower: float = -inf, upper: float = inf) -> Floats:
        """Quantiles of the prior cut to its bounds. Uniform shares give draws from it."""
        exact = DISTRIBUTIONS[self.distribution].in_scipy(*self.arguments)
        below, above = exact.cdf(lower), exact.cdf(upper)
        return np.asarray(exact.ppf(below + share * (above - below)))
