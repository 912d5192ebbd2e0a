"""Predicted response probabilities, simulated responses, and how they compare with the data."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd

from sdtlang.arrays import Floats, Indices
from sdtlang.data import Data
from sdtlang.design import Design
from sdtlang.errors import Error, Note, suggest
from sdtlang.ir import IR, Parameters, Rows
from sdtlang.optimize.collapse import merge_rows
from sdtlang.options import check_count
from sdtlang.posterior.batches import by_rows
from sdtlang.posterior.new_data import targets
from sdtlang.posterior.priors import prior_parameters
from sdtlang.posterior.reading import MAX_VALUES, check_rows
from sdtlang.posterior.record import Posterior
from sdtlang.posterior.request import By, listed
from sdtlang.posterior.tables import (
    Interval,
    Table,
    describe,
    evenly_spaced,
    interval_notes,
    make_table,
    stacked,
)
from sdtlang.posterior.variables import Axis, Variables

T = TypeVar("T")

_FEWER_DRAWS = "ask for fewer `draws`"


def predict(
    posterior: Posterior,
    data: Data | None = None,
    *,
    groups: By = None,
    new_levels: bool = False,
    seed: int = 0,
    level: float = 0.95,
    interval: Interval = "eti",
) -> Table:
    """The probability of "yes", or of each rating, in each row of `data` or of the fitted data.

    Only the grouping factors in `groups` have effects; by default, those that `data` has columns
    for. With `new_levels`, a participant or stimulus that was not fitted is drawn from the
    population, by `seed`; without it, one is an error.
    """
    ir, wanted = posterior.ir, targets(posterior.design, data, groups, new_levels)
    parameters = wanted.extended(posterior.parameters, _generator(seed))
    rows, kind = merge_rows(wanted.rows)
    shown = _shown(ir)
    expressions = ir.likelihood.probabilities[shown]
    keep = len(kind) * len(expressions) * len(parameters) <= MAX_VALUES
    kept = np.empty((len(rows) * keep, len(expressions), len(parameters)))

    def summarise(part: slice, values: Floats) -> dict[str, Floats]:
        if keep:
            kept[part] = values
        return describe(values.reshape(-1, len(parameters)), level, interval)

    summaries = list(by_rows(ir, rows, parameters, expressions, summarise))
    places = (kind[:, None] * len(expressions) + np.arange(len(expressions))).ravel()
    numbers = {name: np.concatenate([s[name] for s in summaries])[places] for name in summaries[0]}
    notes = [*wanted.notes, *interval_notes(level, interval), *posterior.cautions]
    if not ((numbers["lower"] >= 0) & (numbers["upper"] <= 1 + 1e-12)).all():
        notes.append(Note("in some rows the formula does not give a probability", warning=True))
    labels = _with_responses(wanted.labels, ir)
    if keep and len(rows) < len(kind):
        kept = kept[kind]
    return make_table(labels, numbers, notes, kept.reshape(-1, len(parameters)) if keep else None)


def _generator(seed: int) -> np.random.Generator:
    check_count("seed", seed, least=0)
    return np.random.default_rng(seed)


def _shown(ir: IR) -> slice:
    """The categories to report: "no" says nothing that "yes" does not."""
    return slice(1 if len(ir.categories) == 2 else 0, None)


def _with_responses(labels: pd.DataFrame, ir: IR) -> pd.DataFrame:
    shown = ir.categories[_shown(ir)]
    result = labels.iloc[np.repeat(np.arange(len(labels)), len(shown))]
    result.insert(result.shape[1], "response", list(shown) * len(labels), allow_duplicates=True)
    return result


def simulate_counts(
    ir: IR, rows: Rows, parameters: Parameters, trials: Floats, rng: np.random.Generator
) -> Indices:
    """Draw × row × category: how many of each row's trials get each response."""
    parts = _simulated(ir, rows, parameters, trials, rng, lambda _, counts: counts)
    return np.concatenate(list(parts)).transpose(1, 0, 2)


def _simulated(
    ir: IR,
    rows: Rows,
    parameters: Parameters,
    trials: Floats,
    rng: np.random.Generator,
    work: Callable[[slice, Indices], T],
) -> Iterator[T]:
    """What `work` makes of each part of the rows, given its counts as row × draw × category."""
    if (trials != np.round(trials)).any():
        raise Error("responses cannot be simulated for weights that are not whole numbers")
    # The parts run in any order, so each after the first has random numbers of its own.
    seed = int(rng.spawn(1)[0].integers(2**63))

    def simulate(part: slice, chances: Floats) -> T:
        if not (chances >= -1e-12).all():
            hint = "bound its parameters with priors, or wrap them in inv_logit()"
            raise Error("in some draws the formula does not give a probability", hint=hint)
        chances = np.maximum(chances, 0)
        chances /= chances.sum(axis=1, keepdims=True)
        own = np.random.default_rng([seed, part.start]) if part.start else rng
        return work(part, own.multinomial(trials[part, None].astype(np.intp), chances.mT))

    return by_rows(ir, rows, parameters, ir.likelihood.probabilities, simulate)


def _source(
    fitted: Posterior | Design, prior: bool, draws: int, rng: np.random.Generator
) -> tuple[Design, Parameters, list[Note]]:
    check_count("draws", draws)
    design = fitted.design if isinstance(fitted, Posterior) else fitted
    if prior:
        effects = sum(len(block.levels) * len(block.effects) for block in design.ir.blocks)
        check_rows(len(design.ir.unknowns) + effects, draws, _FEWER_DRAWS)
        return design, prior_parameters(design.ir, draws, rng), [Note("drawn from the prior")]
    if not isinstance(fitted, Posterior):
        raise Error("a model that has not been fitted has only a prior", hint="give prior=True")
    chosen = fitted.parameters.take(evenly_spaced(len(fitted.parameters), draws))
    return design, chosen, list(fitted.cautions)


def predictive(
    posterior: Posterior | Design,
    data: Data | None = None,
    *,
    prior: bool = False,
    draws: int = 100,
    trials: int | None = None,
    groups: By = None,
    new_levels: bool = False,
    seed: int = 0,
) -> Table:
    """Simulated data sets from the posterior, or with `prior` from the prior.

    For each of `draws` and each row, `count` says how many of its `trials` got the `response`:
    "yes", or each rating. A row of new data has as many trials as its `trials()` or `weights()`
    column says, or one, unless `trials` gives a number. The other options are those of `predict`.
    """
    rng = _generator(seed)
    design, parameters, notes = _source(posterior, prior, draws, rng)
    ir, wanted = design.ir, targets(design, data, groups, new_levels)
    check_rows(len(wanted.rows) * len(ir.categories[_shown(ir)]), len(parameters), _FEWER_DRAWS)
    sizes = wanted.trials(trials)
    counts = simulate_counts(ir, wanted.rows, wanted.extended(parameters, rng), sizes, rng)
    counts = counts[:, :, _shown(ir)]
    labels = stacked("draw", range(1, len(parameters) + 1), _with_responses(wanted.labels, ir))
    totals = np.broadcast_to(sizes.astype(np.intp)[:, None], counts.shape)
    numbers = {"count": counts.ravel(), "trials": totals.ravel()}
    return make_table(labels, numbers, [*wanted.notes, *notes])


def check_rates(
    posterior: Posterior | Design,
    by: By = None,
    *,
    prior: bool = False,
    draws: int = 1000,
    seed: int = 0,
    level: float = 0.95,
    interval: Interval = "eti",
) -> Table:
    """The observed rate of "yes", or of each rating, beside its rate in simulated data sets.

    Rates are for noise and signal trials within the levels of `by`. The data sets have the fitted
    trials, participants and stimuli, and come from the posterior, or with `prior` from the prior.
    """
    rng = _generator(seed)
    design, parameters, notes = _source(posterior, prior, draws, rng)
    ir, (labels, cell) = design.ir, _conditions(design, by)
    check_rows(len(labels) * len(ir.categories), len(parameters), _FEWER_DRAWS)
    observed, simulated = _tallies(design, cell, parameters, rng)
    filled, shown = observed[:, -1] > 0, _shown(ir)
    totals = observed[filled, -1:]
    rates = (observed[filled, :-1] / totals)[:, shown]
    values = (simulated[filled] / totals[:, None])[:, :, shown].transpose(0, 2, 1)
    values = values.reshape(-1, len(parameters))
    numbers = {"trials": np.repeat(totals, rates.shape[1]), "observed": rates.ravel()}
    numbers |= describe(values, level, interval)
    notes = [*interval_notes(level, interval), *notes]
    return make_table(_with_responses(labels[filled], ir), numbers, notes, values)


def _tallies(
    design: Design, cell: Indices, parameters: Parameters, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Each cell's observed counts and then its trials; and its counts as draw × category."""
    ir = design.ir
    counts = np.column_stack([ir.rows.counts, design.trials])
    tagged = replace(
        ir.rows, covariates={**ir.rows.covariates, "": cell.astype(float)}, counts=counts
    )
    rows = merge_rows(tagged)[0]
    rows = rows.take(np.argsort(rows.covariates[""], kind="stable"))
    cell, trials = rows.covariates[""].astype(np.intp), rows.counts[:, -1]
    observed = np.add.reduceat(rows.counts, np.unique(cell, return_index=True)[1])
    simulated = np.zeros((len(observed), len(parameters), len(ir.categories)))
    # Weights need not be whole: simulate the next whole number of trials, and scale them back.
    whole = np.ceil(trials - 1e-9)
    scales = (trials / np.maximum(whole, 1))[:, None, None]

    def tally(part: slice, values: Indices) -> tuple[Indices, Floats]:
        cells, starts = np.unique(cell[part], return_index=True)
        return cells, np.add.reduceat(values * scales[part], starts)

    for cells, totals in _simulated(ir, rows, parameters, whole, rng, tally):
        simulated[cells] += totals
    return observed, simulated


def _conditions(design: Design, by: By) -> tuple[pd.DataFrame, Indices]:
    """The combinations of `by` and the signal that occur, and each data row's place among them."""
    variables = Variables(design)
    axes: dict[str, Axis] = {}
    for name in listed(by):
        if name not in design.columns:
            hint = suggest(str(name), map(str, design.columns))
            raise Error(f"the model reads no column named `{name}`", hint=hint)
        axes[name] = variables.axis(name)
    if variables.signal is not None:
        axes.setdefault(variables.signal.name, variables.signal)
    codes = np.column_stack(
        [np.zeros(len(design.data), np.intp), *(a.codes for a in axes.values())]
    )
    found, cell = np.unique(codes, axis=0, return_inverse=True)
    columns = zip(axes.values(), found.T[1:], strict=True)
    labels = {axis.name: [axis.labels[code] for code in column] for axis, column in columns}
    return pd.DataFrame(labels, index=range(len(found))), cell
