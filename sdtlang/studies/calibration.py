"""Simulation-based calibration (Talts et al., 2018).

If data come from the prior and the posterior is right, the true value of any quantity is equally
likely to have any rank among its posterior draws.
"""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import scipy

from sdtlang.arrays import Floats
from sdtlang.data import Data
from sdtlang.errors import Error, Note
from sdtlang.ir import IR, Parameters, group_draws, population_draws, predict
from sdtlang.ir.parameters import effect_names
from sdtlang.optimize.collapse import collapse
from sdtlang.options import check_choice, check_share
from sdtlang.posterior import Table, convergence, prior_parameters
from sdtlang.posterior.batches import slices
from sdtlang.posterior.request import listed
from sdtlang.posterior.tables import make_table
from sdtlang.studies import uniformity
from sdtlang.studies.experiment import Experiment
from sdtlang.studies.generator import Generator, Origin, Setup
from sdtlang.studies.journal import FAILURE, Journal, Result
from sdtlang.studies.replicates import Replicate, check_options, failure_notes, one_chain, run
from sdtlang.studies.values import PRIOR
from sdtlang.studies.workers import Workers

if TYPE_CHECKING:
    from sdtlang.plots.style import Figure

KEPT = 19  # draws after thinning, so that there are 20 ranks
_DRAWS = 500
_LONGER = 4
_LOG_LIKELIHOOD = "log likelihood"
_WORST_SHOWN = 24


@dataclass(frozen=True, eq=False, repr=False)
class Calibration:
    """`table` has a row for each quantity, and `ranks` one for each replicate that was fitted."""

    table: Table
    ranks: pd.DataFrame
    alpha: float
    failed: int
    doubtful: int

    @property
    def passed(self) -> bool:
        """A failed fit may hide the very data that show a fault, so there must be none."""
        return not self.failed and bool((self.table["p_adjusted"] > self.alpha).all())

    @property
    def verdict(self) -> str:
        worst = self.table.iloc[int(np.argmin(self.table["p_value"]))]
        return (
            f"Calibration {'passed' if self.passed else 'FAILED'}: "
            f"{len(self.ranks) + self.failed:,} replicates, {self.failed} failed, {self.doubtful} "
            f"doubtful. The smallest adjusted p is {worst['p_adjusted']:.2g}, for "
            f"`{worst['parameter']}`; the limit is {self.alpha:g}."
        )

    def plot(self, parameters: Sequence[str] | None = None) -> "Figure":
        """Each rank ECDF less the uniform one; by default the 24 that are least uniform."""
        from sdtlang.plots.studies import rank_plots

        known = list(self.ranks.columns)
        worst = self.table.nsmallest(_WORST_SHOWN, "p_value").sort_index()["parameter"]
        names = listed(parameters) or list(worst)
        for name in names:
            check_choice("parameters", name, known)
        count, bins = len(self.ranks), KEPT + 1
        counts = {n: uniformity.cumulative_counts(self.ranks[n].to_numpy(), bins) for n in names}
        return rank_plots(counts, uniformity.band(count, bins, self.alpha / len(known)), count)

    def __repr__(self) -> str:
        return f"{self.table!r}\n{self.verdict}"


def calibrate(
    model: Origin,
    data: Data | None = None,
    *,
    replicates: int = 200,
    seed: int = 1,
    draws: int | None = None,
    alpha: float = 0.01,
    file: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: bool = True,
    **design: Any,
) -> Calibration:
    """Check that the sampler finds this model's posterior, on data simulated from its prior.

    The design is as in `simulate`, and the options for running are as in `power`. A sampler that
    is right fails the check with a chance of at most `alpha`.
    """
    check_options(replicates, seed, draws)
    check_share("alpha", alpha)
    pool, experiment = Workers(workers, executor, scheduler), Experiment.of(design)
    setup = Setup.of(model, data, PRIOR)
    generator = setup.arrange(experiment)[0]
    names = _varying(generator.design.ir)
    work = partial(_replicate, generator, names, draws or _DRAWS)
    journal = Journal(file, setup.fingerprint("calibrate", experiment, seed, draws))
    results = run(
        [Replicate(work, (seed, at)) for at in range(replicates)], journal, pool, progress
    )

    fitted = {at + 1: result for at, result in enumerate(results) if FAILURE not in result}
    ranks = pd.DataFrame([each["ranks"] for each in fitted.values()], list(fitted), names)
    doubtful = sum(each["doubtful"] for each in fitted.values())
    notes = [*failure_notes(results, "and have no ranks"), *_notes(doubtful, len(names))]
    table = make_table(pd.DataFrame({"parameter": names}), _tests(ranks), notes)
    return Calibration(table, ranks, alpha, replicates - len(fitted), doubtful)


def _varying(ir: IR) -> list[str]:
    """Each parameter, the effects of each group's first level, and the log likelihood. The last
    depends on the data, and so shows up a sampler that ignores them (Modrák et al., 2025)."""
    prior = prior_parameters(ir, 2, np.random.default_rng(0))
    named = population_draws(ir, prior) | group_draws(ir, prior)
    firsts = [name for block in ir.blocks for name in effect_names(block)[: len(block.effects)]]
    names = [name for name in (*population_draws(ir, prior), *firsts) if np.ptp(named[name])]
    if not names:
        raise Error("every parameter is a constant, so there is nothing to calibrate")
    return [*names, _LOG_LIKELIHOOD]


def _replicate(
    generator: Generator, names: list[str], draws: int, rng: np.random.Generator
) -> Result:
    truth, design = generator.draw(rng)
    cells = collapse(design.ir)
    divergences = 0
    for length in (draws, draws * _LONGER):
        fit, divergences = one_chain(design, rng, length, careful=divergences > 0)
        values = _quantities(cells, fit.parameters, names)
        # Thinned draws must be nearly independent, or true values crowd at the extreme ranks.
        effective = np.nan_to_num(convergence(values[:, None]).ess_bulk, nan=np.inf).min()
        if not (doubtful := bool(divergences or effective < KEPT)):
            break
    kept = values[:, np.linspace(0, values.shape[1] - 1, KEPT).astype(int)]
    true = _quantities(cells, truth, names)
    ranks = (kept < true).sum(axis=1) + rng.integers((kept == true).sum(axis=1) + 1)
    return {"ranks": ranks.tolist(), "doubtful": doubtful}


def _quantities(ir: IR, parameters: Parameters, names: list[str]) -> Floats:
    named = population_draws(ir, parameters) | group_draws(ir, parameters)
    expressions, counts = ir.likelihood.probabilities, ir.rows.counts.T[:, None]
    parts = [
        scipy.special.xlogy(counts, predict(ir, ir.rows, parameters.take(part), expressions)).sum(
            axis=(0, 2)
        )
        for part in slices(len(parameters), counts.size)
    ]
    named[_LOG_LIKELIHOOD] = np.concatenate(parts)
    return np.array([named[name] for name in names])


def _tests(ranks: pd.DataFrame) -> dict[str, Floats]:
    values = ranks.to_numpy()
    p = np.array([uniformity.p_value(column, KEPT + 1) for column in values.T])
    return {
        "mean_rank": values.mean(axis=0) / KEPT,
        "coverage_80": ((values >= 2) & (values <= KEPT - 2)).mean(axis=0),
        "p_value": p,
        "p_adjusted": np.minimum(1, p * len(p)),
    }


def _notes(doubtful: int, tests: int) -> Iterator[Note]:
    yield Note(f"`p_adjusted` allows for the {tests} tests, by Bonferroni's rule")
    if doubtful:
        yield Note(
            f"{doubtful} fits diverged or mixed slowly, even in a longer run; their "
            "ranks are included"
        )
