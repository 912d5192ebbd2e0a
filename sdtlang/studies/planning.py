"""`power`: how often a study of each size would find an effect, and how precisely."""

import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from sdtlang import posterior
from sdtlang.api.diagnosis import LARGEST_RHAT, SMALLEST_ESS
from sdtlang.api.identification import check_identification
from sdtlang.data import Data
from sdtlang.design import Design
from sdtlang.errors import Error
from sdtlang.ir import Parameters
from sdtlang.posterior import Posterior, Table
from sdtlang.posterior.contrasts import Weights
from sdtlang.posterior.reading import Rope
from sdtlang.posterior.request import At, By, listed
from sdtlang.posterior.tables import make_table
from sdtlang.studies.experiment import SIZES, Experiment
from sdtlang.studies.generator import Generator, Origin, Setup
from sdtlang.studies.journal import FAILURE, Journal, Result
from sdtlang.studies.performance import ESTIMATES, performance, performance_notes
from sdtlang.studies.replicates import Replicate, check_options, failure_notes, one_chain, run
from sdtlang.studies.values import Values
from sdtlang.studies.workers import Workers

if TYPE_CHECKING:
    from sdtlang.plots.style import Figure

_DRAWS = 1500
_LONGER = 3


@dataclass(frozen=True, eq=False, repr=False)
class Power:
    """`table` has a row for each size and contrast, and `replicates` has each fit's estimates."""

    table: Table
    replicates: pd.DataFrame

    def plot(self) -> "Figure":
        """Power and the interval's width against the size of the study."""
        from sdtlang.plots.studies import power_curves

        return power_curves(self.table, [name for name in SIZES if name in self.table])

    def __repr__(self) -> str:
        return repr(self.table)


@dataclass(frozen=True)
class _Question:
    factors: list[str]
    weights: Weights
    options: Mapping[str, Any]

    def ask(self, fit: Posterior) -> Table:
        if self.factors:
            return posterior.contrast(fit, self.factors, weights=self.weights, **self.options)
        return posterior.sdt(fit, **self.options)

    def truth(self, design: Design, parameters: Parameters) -> Table:
        return self.ask(Posterior(design, parameters, 1, ()))


def power(
    model: Origin,
    data: Data | None = None,
    *,
    values: Values | None = None,
    contrast: By = None,
    by: By = None,
    quantities: By = "dprime",
    at: At = None,
    slope: str | None = None,
    weights: Weights = None,
    rope: Rope = None,
    level: float = 0.95,
    replicates: int = 200,
    seed: int = 1,
    draws: int | None = None,
    file: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: bool = True,
    **design: Any,
) -> Power:
    """Simulate and fit many studies of each size, and say how often the interval excludes zero.

    The model, `values` and design are as in `simulate`, but `participants`, `stimuli` and `trials`
    may be lists. `contrast` names a factor; with none, the `quantities` themselves are tested.
    `by`, `at`, `slope`, `weights`, `rope` and `level` are as in `Fit.contrast`.

    Fits run on `workers` local processes, on an `executor`, or through a Dask `scheduler`, and
    give the same results on each. `file` keeps them as they arrive, and a later call resumes.
    """
    check_options(replicates, seed, draws)
    if weights is not None and contrast is None:
        raise Error("`weights` needs a `contrast`, whose levels they are for")
    pool, experiment = Workers(workers, executor, scheduler), Experiment.of(design)
    options = {"by": listed(by), "quantities": listed(quantities), "at": at, "slope": slope}
    question = _Question(listed(contrast), weights, options | {"rope": rope, "level": level})
    setup = Setup.of(model, data, values)
    draws = draws or _DRAWS

    tasks, labels, notes = [], [], setup.cautions
    for sized in _each_size(experiment):
        generator, sizes = setup.arrange(sized)[0], sized.sizes
        labels.append(_labels(generator, question, sizes))
        work = partial(_replicate, generator, question, draws)
        tasks += [Replicate(work, (seed, *sizes.values(), n)) for n in range(replicates)]
    # Sizes and replicates may be added to a saved study.
    unsized = replace(experiment, **{n: _shape(getattr(experiment, n)) for n in SIZES})
    journal = Journal(file, setup.fingerprint("power", unsized, question, seed, draws))
    results = run(tasks, journal, pool, progress)

    fits = [
        _fits(rows, results[place * replicates : (place + 1) * replicates])
        for place, rows in enumerate(labels)
    ]
    summaries = pd.DataFrame(
        performance(each, rope) for frame in fits for _, each in frame.groupby(level=0)
    )
    notes += failure_notes(results, "and count as finding nothing")
    notes += performance_notes(summaries, level, rope)
    table = make_table(pd.concat(labels), {str(n): x.array for n, x in summaries.items()}, notes)
    joined = [
        pd.concat([rows.loc[frame.index], frame], axis=1)
        for rows, frame in zip(labels, fits, strict=True)
    ]
    return Power(table, pd.concat(joined, ignore_index=True))


def _each_size(experiment: Experiment) -> Iterator[Experiment]:
    choices = {name: _choices(name, getattr(experiment, name)) for name in SIZES}
    for sizes in product(*choices.values()):
        yield replace(experiment, **dict(zip(choices, sizes, strict=True)))


def _choices(name: str, given: Any) -> list[Any]:
    if isinstance(given, Mapping) and len(given) == 1:
        return [dict.fromkeys(given, n) for n in _choices(name, next(iter(given.values())))]
    if given is None or isinstance(given, Mapping):
        return [given]
    if not (sizes := listed(given)):
        raise Error(f"`{name}` needs at least one number")
    return [size for at, size in enumerate(sizes) if size not in sizes[:at]]


def _shape(size: Any) -> Any:
    return list(size) if isinstance(size, Mapping) else size is not None


def _labels(generator: Generator, question: _Question, sizes: Mapping[str, int]) -> pd.DataFrame:
    """From a dry run, so that a mistake shows before any fit."""
    truth, design = generator.draw(np.random.default_rng(0))
    check_identification(design)
    table = question.truth(design, truth)
    names = pd.DataFrame(table).iloc[:, : list(table.columns).index("mean")]
    return pd.concat([pd.DataFrame(dict(sizes), index=names.index), names], axis=1)


def _replicate(
    generator: Generator, question: _Question, draws: int, rng: np.random.Generator
) -> Result:
    truth, design = generator.draw(rng)
    divergences = 0
    for length in (draws, draws * _LONGER):
        fit, divergences = one_chain(design, rng, length, careful=divergences > 0)
        table = question.ask(fit)
        ess = np.minimum(table["ess_bulk"], table["ess_tail"])
        unsettled = (ess < SMALLEST_ESS) | (table["rhat"] > LARGEST_RHAT)
        if not (doubtful := bool(divergences or unsettled.any())):
            break
    found = {name: table[name].tolist() for name in ("mean", "lower", "upper")}
    true = question.truth(design, truth)["mean"].tolist()
    return {"truth": true, **found, "ess": ess.tolist(), "doubtful": doubtful}


def _fits(labels: pd.DataFrame, results: Sequence[Result]) -> pd.DataFrame:
    """Each replicate's rows, indexed as their labels are. A failed fit has no numbers."""
    count, blank = len(labels), [np.nan] * len(labels)
    columns = {
        "replicate": np.repeat(np.arange(len(results)) + 1, count),
        **{name: np.ravel([each.get(name, blank) for each in results]) for name in ESTIMATES},
        "doubtful": np.repeat([each.get("doubtful", False) for each in results], count),
        FAILURE: [each.get(FAILURE) for each in results for _ in range(count)],
    }
    return pd.DataFrame(columns, index=np.tile(np.arange(count), len(results)))
