"""Each likelihood, written once as expressions over predictors and covariates."""

from sdtlang.families.cumulative import cumulative
from sdtlang.families.detection import detection
from sdtlang.families.forced_choice import MAX_ALTERNATIVES, forced_choice
from sdtlang.families.likelihood import LOWER, UPPER, Case, Latent, Likelihood
from sdtlang.families.noise import NOISES
from sdtlang.families.observer import Observer
from sdtlang.families.yes_no import LINKS, yes_no

__all__ = [
    "LINKS",
    "LOWER",
    "MAX_ALTERNATIVES",
    "NOISES",
    "UPPER",
    "Case",
    "Latent",
    "Likelihood",
    "Observer",
    "cumulative",
    "detection",
    "forced_choice",
    "yes_no",
]
