"""brms's ordinal model: P(Y ≤ j) = F(disc · (threshold j − mean))."""

from collections.abc import Sequence

from sdtlang.expr import Expr, exp
from sdtlang.families.likelihood import Latent, Likelihood, ordered_cases
from sdtlang.families.observer import mass

_NOISE_OF_LINK = {"probit": "normal", "logit": "logistic", "cloglog": "gumbel_min"}


def cumulative(mean: Expr, log_disc: Expr, thresholds: Sequence[Expr], link: str) -> Likelihood:
    """`log_disc` is `ZERO` where the model has no formula for it."""
    noise = _NOISE_OF_LINK[link]
    cases = ordered_cases(
        range(len(thresholds) + 1),
        lambda lower, upper: mass(noise, lower, upper, mean, exp(log_disc)),
    )
    latent = Latent(noise, mean, tuple(thresholds), log_scale=-log_disc)
    return Likelihood(f"ratings, cumulative {link} link", cases, latent, tuple(thresholds))
