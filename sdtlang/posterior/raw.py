"""The model's own parameters, under brms's names."""

import numpy as np
import pandas as pd

from sdtlang.ir import group_draws, population_draws
from sdtlang.posterior.record import Posterior
from sdtlang.posterior.tables import Interval, Table, estimates, interval_notes, make_table


def summary(
    posterior: Posterior, *, effects: bool = False, level: float = 0.95, interval: Interval = "eti"
) -> Table:
    """The raw parameters: coefficients, thresholds, SDs and correlations.

    `effects` adds those of each participant and stimulus (`r_...`). The interval holds `level` of
    the posterior, and is equal-tailed (`"eti"`) or highest-density (`"hdi"`).
    """
    named = population_draws(posterior.ir, posterior.parameters)
    if effects:
        named |= group_draws(posterior.ir, posterior.parameters)
    draws = np.array(list(named.values()))
    numbers = estimates(draws, posterior.chains, level, interval)
    notes = [*interval_notes(level, interval), *posterior.cautions]
    return make_table(pd.DataFrame({"parameter": list(named)}), numbers, notes, draws)
