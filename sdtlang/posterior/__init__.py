"""Every number that is read off a fit. Each function takes a `Posterior` first."""

from sdtlang.posterior.contrasts import contrast
from sdtlang.posterior.convergence import Convergence, convergence
from sdtlang.posterior.detection import curve, sdt
from sdtlang.posterior.hypotheses import hypothesis
from sdtlang.posterior.meaning import criterion_meaning
from sdtlang.posterior.prediction import check_rates, predict, predictive, simulate_counts
from sdtlang.posterior.priors import prior_parameters
from sdtlang.posterior.raw import summary
from sdtlang.posterior.record import Posterior
from sdtlang.posterior.tables import Table
from sdtlang.posterior.validation import compare, loo
from sdtlang.posterior.variation import reliability, spread, variance

__all__ = [
    "Convergence",
    "Posterior",
    "Table",
    "check_rates",
    "compare",
    "contrast",
    "convergence",
    "criterion_meaning",
    "curve",
    "hypothesis",
    "loo",
    "predict",
    "predictive",
    "prior_parameters",
    "reliability",
    "sdt",
    "simulate_counts",
    "spread",
    "summary",
    "variance",
]
