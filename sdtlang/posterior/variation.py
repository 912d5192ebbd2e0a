"""How much participants and stimuli differ."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from sdtlang.arrays import Floats
from sdtlang.design import Design
from sdtlang.errors import Error, Note, quote_all, suggest
from sdtlang.expr import ZERO, exp
from sdtlang.families import NOISES
from sdtlang.ir import IR, BlockRows, Parameters, Rows, predict
from sdtlang.model.spec import Detection
from sdtlang.optimize.collapse import merge_rows
from sdtlang.posterior.grid import Grid
from sdtlang.posterior.observers import middle, observe
from sdtlang.posterior.population import Population
from sdtlang.posterior.quantities import Selection
from sdtlang.posterior.reading import check_rows, context_notes
from sdtlang.posterior.record import Posterior
from sdtlang.posterior.reference import reference_grid
from sdtlang.posterior.request import At, By, listed
from sdtlang.posterior.tables import (
    Interval,
    Table,
    estimates,
    evenly_spaced,
    interval_notes,
    make_table,
    stacked,
)
from sdtlang.posterior.variables import Variables

_MAX_KINDS_OF_TRIAL = 500
_DRAWS_FOR_TRUE_VARIANCE = 250
_LINEAR = {"dprime", "c", "k"}
_FREE_OF_THRESHOLDS = {"dprime", "sigma", "d_a", "zroc_slope", "auc"}


def variance(posterior: Posterior, *, level: float = 0.95, interval: Interval = "eti") -> Table:
    """The latent evidence's variance from each grouping factor and from the residual, and each
    one's share of their sum.

    A grouping factor's variance is averaged over the trials, so slopes count and the coding does
    not. The residual is the noise distribution's: 1 in a probit model.
    """
    ir, parameters = posterior.ir, posterior.parameters
    latent, groups = ir.likelihood.latent, _grouping_factors(posterior.design)
    if not latent.thresholds:
        raise Error("a forced-choice model has no latent residual", hint="use `spread` for d′'s SD")
    rows, weights, notes = _kinds_of_trial(ir)
    evidence = latent.location - middle(latent.thresholds)
    parts = []
    for group in groups:
        population = Population(ir, parameters, [group])
        others = Population(ir, parameters, set(groups) - {group}).typical()
        members = replace(population, parameters=others).members(
            linear=population.is_linear([evidence])
        )
        values = (predict(ir, rows, member, [evidence]) for member in members)
        parts.append(_covariance(values)[0, 0] @ weights)
    typical = Population(ir, parameters, groups).typical()
    scale = predict(ir, rows, typical, [exp(2 * latent.log_scale)])[0] @ weights
    variances = np.array([*parts, NOISES[latent.noise].variance * scale])
    draws = np.concatenate([variances / variances.sum(axis=0), variances])
    labels = stacked(
        "quantity", ["share", "variance"], pd.DataFrame({"source": [*groups, "residual"]})
    )
    notes += [Note("variances are of the latent evidence, averaged over the fitted trials")]
    notes += _unpooled_notes(posterior.design, groups)
    notes += [*interval_notes(level, interval), *posterior.cautions]
    return make_table(labels, estimates(draws, posterior.chains, level, interval), notes, draws)


def _unpooled_notes(design: Design, groups: Sequence[str]) -> list[Note]:
    return [
        Note(f"each level of `{group}` has unpooled thresholds, whose differences are left out")
        for group in filter(Variables(design).has_own_thresholds, groups)
    ]


def _grouping_factors(design: Design) -> list[str]:
    if not design.group_sources:
        hint = "add a term such as (1 | id)"
        raise Error("the model has no group effects, so no variation between them", hint=hint)
    return list(design.group_sources)


def _kinds_of_trial(ir: IR) -> tuple[Rows, Floats, list[Note]]:
    """The distinct rows once who and what are left out, with each one's share of the trials."""
    anyone = tuple(BlockRows(0 * block.level, block.matrix) for block in ir.rows.blocks)
    rows, _ = merge_rows(replace(ir.rows, blocks=anyone))
    shares = rows.counts.sum(axis=1) / rows.counts.sum()
    if len(rows) <= _MAX_KINDS_OF_TRIAL:
        return rows, shares, []
    # Evenly through the trials in order of their group terms' values, to cover their range.
    order = np.lexsort(np.hstack([block.matrix for block in rows.blocks]).T[::-1])
    points = (np.arange(_MAX_KINDS_OF_TRIAL) + 0.5) / _MAX_KINDS_OF_TRIAL
    chosen = order[np.searchsorted(np.cumsum(shares[order]), points)]
    note = Note(f"{_MAX_KINDS_OF_TRIAL} evenly spread trials stand for the rest")
    return rows.take(chosen), np.full(len(chosen), 1 / len(chosen)), [note]


def _covariance(members: Iterator[Floats]) -> Floats:
    """Across members, between the entries of the first axis."""
    origin = next(members)  # measured from one of them, what does not vary is exactly zero
    total, products, count = np.zeros_like(origin), np.zeros((len(origin), *origin.shape)), 1
    for member in members:
        change = member - origin
        total, products, count = total + change, products + change[:, None] * change, count + 1
    mean = total / count
    return np.asarray(products / count - mean[:, None] * mean)


def spread(
    posterior: Posterior,
    group: str | None = None,
    by: By = None,
    *,
    at: At = None,
    quantities: By = None,
    level: float = 0.95,
    interval: Interval = "eti",
) -> Table:
    """The SDs and correlations of d′, c and k between participants or stimuli, under any coding.

    They describe the population, not the fitted levels. `group` names the grouping factor, by
    default each in turn. `by`, `at` and `quantities` are as in `sdt`.
    """
    design = posterior.design
    groups = _grouping_factors(design) if group is None else [_known_group(design, group)]
    # Averaged over sets of people with their own SDs, an SD would be that of nobody's population.
    sets = [name for each in groups for name in Variables(design).between_factors(each)]
    grid = reference_grid(design, [*listed(by), *sets], at)
    if grid.groups:
        raise Error(f"{quote_all(sorted(grid.groups))} belongs in `group`, not in `by` or `at`")
    check_rows(len(grid.labels) * 10, len(posterior.parameters))
    labels = []
    parts: list[Floats] = []
    for each in groups:
        names = _wanted(grid.variables, each, quantities, grid.variables.has_criterion_only(each))
        undefined = [name for name in listed(quantities) if name not in names]
        names, covariance = _between(grid, posterior.parameters, each, names)
        found = dict(_sds_and_correlations(names, covariance))
        found |= {f"sd({name})": np.full_like(covariance[0, 0], np.nan) for name in undefined}
        within = stacked("group", [each], grid.labels)
        labels.append(stacked("quantity", list(found), within))
        parts += found.values()
    draws = np.concatenate(parts)
    notes = [*context_notes(grid, None), *_unpooled_notes(design, groups)]
    notes += [*interval_notes(level, interval), *posterior.cautions]
    numbers = estimates(draws, posterior.chains, level, interval)
    return make_table(pd.concat(labels), numbers, notes, draws)


def _known_group(design: Design, group: str) -> str:
    if group not in _grouping_factors(design):
        hint = suggest(str(group), design.group_sources)
        raise Error(f"no grouping factor is named `{group}`", hint=hint)
    return group


def _wanted(variables: Variables, group: str, quantities: By, criterion_only: bool) -> list[str]:
    names, unpooled = listed(quantities), variables.has_own_thresholds(group)
    if unpooled and names and _FREE_OF_THRESHOLDS.isdisjoint(names):
        raise Error(
            f"`thres(gr =)` does not pool thresholds over `{group}`, so the model has no "
            f"population of {quote_all(names)}",
            hint=f"list each level's with `sdt`, or fit sdt() with criterion ~ (1 | {group})",
        )
    if unpooled:
        return [name for name in names if name in _FREE_OF_THRESHOLDS] or ["dprime"]
    if not variables.design.ir.likelihood.latent.thresholds:
        return names or ["dprime"]
    return names or (["c", "k"] if criterion_only else ["dprime", "c", "k"])


def _between(
    grid: Grid, parameters: Parameters, group: str, names: Sequence[str]
) -> tuple[list[str], Floats]:
    """The quantities' names, and their covariances as quantity × quantity × row × draw."""
    ir, selection = grid.design.ir, Selection(names, {})
    latent, population = ir.likelihood.latent, Population(ir, parameters, [group])
    has_unit_noise = isinstance(grid.design.model.family, Detection)
    linear = (
        set(names) <= _LINEAR
        and population.is_linear([latent.location, middle(latent.thresholds or [ZERO])])
        and (has_unit_noise or population.leaves_alone([latent.log_scale]))
    )
    found = list(selection.of(observe(grid, parameters.take(slice(2)))))
    values = (
        np.array(list(selection.of(observe(grid, member, [group])).values()))
        for member in population.members(linear=linear)
    )
    return found, _covariance(values)


def _sds_and_correlations(names: Sequence[str], covariance: Floats) -> Iterator[tuple[str, Floats]]:
    sds = [np.sqrt(np.maximum(covariance[at, at], 0)) for at in range(len(names))]
    sds = [sd * (sd.max(axis=1, keepdims=True) > 1e-10) for sd in sds]
    yield from ((f"sd({name})", sd) for name, sd in zip(names, sds, strict=True))
    for first, second in combinations(range(len(names)), 2):
        both_vary = sds[first].any() and sds[second].any()
        if both_vary and {names[first], names[second]} != {"c", "k"}:
            with np.errstate(all="ignore"):
                correlation = covariance[first, second] / (sds[first] * sds[second])
            yield f"cor({names[first]}, {names[second]})", correlation.clip(-1, 1)


def reliability(
    posterior: Posterior, group: str | None = None, by: By = None, *, quantities: By = None
) -> Table:
    """How well each participant's or stimulus's own d′, c and k are known.

    Reliability is 1 − `error_sd`² / `between_sd`². The first is the posterior SD of the level's
    distance from a typical one in the same conditions, and the second is the population's SD there.
    `group` may be left out if the model has one grouping factor. `by` and `quantities` are as in
    `sdt`.
    """
    design, parameters = posterior.design, posterior.parameters
    if group is None and len(groups := _grouping_factors(design)) > 1:
        raise Error("reliability needs a `group`", hint=f"choose from {quote_all(groups)}")
    group = _known_group(design, group or next(iter(design.group_sources)))
    grid = reference_grid(design, [group, *listed(by)])
    check_rows(len(grid.labels), len(parameters))
    names = _wanted(grid.variables, group, quantities, grid.criterion_only)
    selection = Selection(names, {}, criterion_only=grid.criterion_only)
    own = selection.of(observe(grid, parameters))
    typical = Population(design.ir, parameters, [group]).typical()
    usual = selection.of(observe(grid, typical, [group]))
    some = parameters.take(evenly_spaced(len(parameters), _DRAWS_FOR_TRUE_VARIANCE))
    true = np.einsum("iird->ir", _between(grid, some, group, names)[1]) / len(some)

    varying = {
        name: between for name, between in zip(own, true, strict=True) if between.max() > 1e-20
    }
    if not varying:
        raise Error(f"the model does not let {quote_all(own)} vary by `{group}`")
    error = np.concatenate([(own[name] - usual[name]).var(axis=1, ddof=1) for name in varying])
    between = np.concatenate(list(varying.values()))
    draws = np.concatenate([own[name] for name in varying])
    with np.errstate(all="ignore"):
        shares = np.maximum(1 - error / between, 0)
    numbers = {
        "mean": draws.mean(axis=1),
        "error_sd": np.sqrt(error),
        "between_sd": np.sqrt(between),
        "reliability": shares,
    }
    means = zip(varying, np.nanmean(shares.reshape(len(varying), -1), axis=1), strict=True)
    average = Note("mean reliability: " + ", ".join(f"`{name}` {mean:.2f}" for name, mean in means))
    notes = [*context_notes(grid), average, *posterior.cautions]
    return make_table(stacked("quantity", list(varying), grid.labels), numbers, notes, draws)
