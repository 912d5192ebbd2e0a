"""Draws of the SDT quantities on a grid, with notes on what they mean."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from sdtlang.arrays import Floats
from sdtlang.design import SIGNAL_COLUMN
from sdtlang.errors import Error, Note, quote_all
from sdtlang.ir import Parameters
from sdtlang.model.spec import Detection
from sdtlang.options import check_choice
from sdtlang.posterior.grid import Grid
from sdtlang.posterior.observers import observe, observe_population
from sdtlang.posterior.quantities import ON_THE_EVIDENCE_AXIS, Selection
from sdtlang.posterior.record import Posterior
from sdtlang.posterior.reference import reference_grid
from sdtlang.posterior.request import At, By, listed

Average: TypeAlias = Literal["typical", "population"]
Rope: TypeAlias = float | Sequence[float] | None

MAX_VALUES = 20_000_000  # rows times draws, for one quantity
_SLOPE_STEP = 1e-4  # in SDs of the covariate
_SCALES = {
    "logistic": "d′, c, k and thresholds are on the logit scale; divide by about 1.7 to set them "
    "beside a probit model's",
    "gumbel_min": "d′, c, k and thresholds are on the scale of Gumbel noise, not in normal SDs",
    "gumbel_max": "d′, c, k and thresholds are on the scale of Gumbel noise, not in normal SDs",
}
_SETTINGS = {
    "partial": "`partial_auc` is the raw area over false-alarm rates from 0 to {:g}",
    "false_alarm_rate": "`hit_rate_at` is the ROC's hit rate at a false-alarm rate of {:g}",
    "base_rate": "`ppv` and `npv` are for a base rate of {:g}",
}


@dataclass(frozen=True, eq=False)
class Reading:
    labels: pd.DataFrame
    draws: dict[str, Floats]  # each quantity as row × draw
    notes: list[Note]


def read(
    posterior: Posterior,
    by: By,
    at: At,
    quantities: By,
    slope: str | None,
    average: Average,
    settings: Mapping[str, float | None],
) -> Reading:
    check_choice("average", average, ("typical", "population"))
    grid = reference_grid(posterior.design, by, at)
    check_rows(len(grid.labels), len(posterior.parameters))
    selection = Selection(
        listed(quantities), settings, average == "population", grid.criterion_only
    )
    notes = list(context_notes(grid, average))
    notes += [Note(_SETTINGS[k].format(value)) for k, value in settings.items() if _is_set(value)]
    if slope is None:
        draws = quantity_draws(grid, posterior.parameters, selection)
    else:
        draws = _slopes(grid, posterior.parameters, selection, str(slope))
        notes.append(Note(f"each value is a slope: the change for one unit of `{slope}`"))
    for name, values in draws.items():
        if np.isnan(values).any():
            message = f"`{name}` is undefined in some draws: the formula has no value on this grid"
            notes.append(
                Note(message, hint="choose other covariate values with `at`", warning=True)
            )
    return Reading(grid.labels, draws, notes)


def _is_set(value: object) -> bool:
    return isinstance(value, int | float)


def check_rows(
    rows: int, draws: int, hint: str = "name fewer columns in `by`, or pick some levels with `at`"
) -> None:
    if rows * draws > MAX_VALUES:
        size = f"{rows:,} rows of {draws:,} draws each"
        raise Error(f"this needs {size}, and the limit is {MAX_VALUES:,} values", hint=hint)


def quantity_draws(grid: Grid, parameters: Parameters, selection: Selection) -> dict[str, Floats]:
    return selection.of((observe_population if selection.population else observe)(grid, parameters))


def _slopes(
    grid: Grid, parameters: Parameters, selection: Selection, name: str
) -> dict[str, Floats]:
    variables = grid.variables
    variables.check_known(name)
    if not variables.is_read_as_number(name):
        message = f"the model does not read `{name}` as a number, so there is no slope over it"
        raise Error(message, hint="compare its levels with `contrast`")
    step = _SLOPE_STEP * float(variables.values(name).std()) or _SLOPE_STEP
    low, high = (
        quantity_draws(grid.with_values(name, change, add=True), parameters, selection)
        for change in (-step, step)
    )
    return {each: difference(high[each], low[each]) / (2 * step) for each in low if each in high}


def difference(later: Floats, earlier: Floats) -> Floats:
    """Row × draw, where a row that differs only by rounding error is exactly zero."""
    result = later - earlier
    rounding = 1e-12 * np.maximum(np.abs(later), np.abs(earlier)).max()
    result[(np.abs(result) <= rounding).all(axis=1)] = 0
    return result


def context_notes(grid: Grid, average: Average | None = "typical") -> Iterator[Note]:
    design = grid.design
    latent, family = design.ir.likelihood.latent, design.model.family
    if design.signal and design.signal.name != SIGNAL_COLUMN:
        yield design.signal.note
    yield from (note for note in design.notes if note.message.startswith('the response is "'))
    if latent.noise in _SCALES:
        yield Note(_SCALES[latent.noise])
    if latent.from_probability:
        yield Note("the formula has no one CDF to read, so quantities come from z(p)")
    if latent.thresholds and latent.extras.keys() - {"mratio"}:
        yield Note(
            "d′, c and k are those of the detection process; rates and areas also count "
            + quote_all(name for name in latent.extras if name != "mratio")
        )
    if (count := len(latent.thresholds)) > 1:
        categories = design.ir.categories
        place = f"between `{categories[count // 2]}` and `{categories[count // 2 + 1]}`"
        place = place if count % 2 else f"halfway through `{categories[count // 2]}`"
        yield Note(f"k, c and the rates are for the middle of the scale, {place}")
    if isinstance(family, Detection) and "mratio" in latent.extras:
        relative = family.meta_criterion == "relative"
        yield Note(
            f"meta-d′ takes {'c* = M·c (Maniscalco and Lau)' if relative else 'c* = c (HMeta-d)'}"
        )
    if others := [group for group in design.group_sources if group not in grid.groups]:
        if average == "typical":
            yield Note(f"for a typical level of {quote_all(others)}, whose effects are zero")
        elif average == "population":
            yield Note(f"from the response rates of the whole population of {quote_all(others)}")
    yield from grid.notes


def rope_ends(rope: Rope) -> tuple[float, float]:
    ends = listed(rope)
    if all(map(_is_set, ends)) and len(ends) == 1:
        ends = [-ends[0], ends[0]]
    if len(ends) != 2 or not all(map(_is_set, ends)) or not ends[0] < ends[1]:
        raise Error(f"`rope` must be a half-width above zero, or two ends in order, not {rope!r}")
    return ends[0], ends[1]


def share_in_rope(names: Sequence[str], draws: Floats, rope: Rope) -> tuple[Floats, list[Note]]:
    """The share of each row's draws inside the region. `names` are the rows' quantities."""
    if rope is None:
        return np.full(len(draws), np.nan), []
    low, high = rope_ends(rope)
    share = ((low <= draws) & (draws <= high)).mean(axis=1)
    note = Note(f"`in_rope` is the share of all draws of d′, c or k from {low:g} to {high:g}")
    return np.where(np.isin(names, ON_THE_EVIDENCE_AXIS), share, np.nan), [note]
