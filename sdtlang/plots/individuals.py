"""Caterpillar plots: every participant's or stimulus's own estimates, in order."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sdtlang import posterior as answers
from sdtlang.arrays import Floats, Indices
from sdtlang.design import Design
from sdtlang.errors import Error, Note, suggest
from sdtlang.plots import style
from sdtlang.plots.lettering import (
    MOST_PANELS,
    axis_name,
    check_size,
    conditions_of,
    finished,
    interval_words,
    line_count,
    name_rows,
    numbered,
)
from sdtlang.posterior import Posterior
from sdtlang.posterior.reference import reference_grid
from sdtlang.posterior.request import At, By, listed
from sdtlang.posterior.tables import Interval, describe, evenly_spaced
from sdtlang.posterior.variables import Variables

_MOST_NAMED = 60
_TALLEST = 100  # inches
_OWN = ("sigma", "lapse", "recollection", "attention", "mratio")


@dataclass(frozen=True, eq=False)
class _Estimates:
    """Each panel has a mean and an interval for every row of `levels` and `series`."""

    levels: pd.DataFrame
    series: pd.DataFrame
    panels: Mapping[str, Floats]
    notes: tuple[Note, ...] = ()


def caterpillar(
    posterior: Posterior,
    group: str | None = None,
    by: By = None,
    *,
    at: At = None,
    quantities: By = None,
    labels: bool | None = None,
    level: float = 0.95,
    interval: Interval = "eti",
) -> style.Figure:
    """Each level of a grouping factor, by default the first, with a series for each level of `by`.

    The usual `quantities` are those that vary between the levels; a model with no signal shows its
    raw effects. Up to 60 levels are named, unless `labels` says otherwise.
    """
    design, group = posterior.design, chosen_group(posterior.design, group)
    if has_quantities(design) or by or at or quantities:
        found = _quantities(posterior, group, by, at, quantities, level, interval)
    else:
        found = _effects(posterior, group, level, interval)
    row, names = numbered(found.levels, bare=True)
    series, legend = _series(design, found.series)
    check_size(len(legend), MOST_PANELS, "leave `by` out")
    is_named = len(names) <= _MOST_NAMED if labels is None else labels
    abreast = np.bincount(row).max()
    height = 1 + len(names) * max(0.135 * line_count(names) + 0.02, 0.09 * abreast)
    if is_named and height > _TALLEST:
        raise Error(f"{len(names):,} names do not fit on one figure", hint="pick some with `at`")
    count = len(found.panels)
    size = (4.2 if count == 1 else 3.0, max(height, 2.2) if is_named else 6.0)
    page, axes = style.panels(count, columns=count if count <= 4 else 3, size=size)
    ranks = [_ranks(values[:, 0], row) for values in found.panels.values()]
    for panel, (name, values), own in zip(axes, found.panels.items(), ranks, strict=True):
        rank = ranks[0] if is_named else own
        shift = (series - (len(legend) - 1) / 2) * 0.8 / len(legend) * (abreast > 1)
        _draw(panel, -rank[row] - shift, values, series, legend, len(names) if not is_named else 0)
        panel.set(xlabel=style.label(name, 36), yticks=[])
        panel.margins(y=0.7 / len(names) if is_named else 0.02)
    if is_named:
        name_rows(page, axes, [names[at] for at in np.argsort(ranks[0])], size=8)
    axes[0].set_ylabel(style.label(group, 50) + f" ({len(names):,}, ranked)" * (not is_named))
    style.legend(page, axes[:1], ", ".join(found.series.columns))
    order = "the first panel" if is_named else "each panel"
    caption = (
        f"Means and {interval_words(level, interval)} for each level of {group}, in the order of "
        f"the means{f' in {order}' * (count > 1)}."
    )
    return finished(page, caption, found.notes, posterior)


def has_quantities(design: Design) -> bool:
    return design.signal is not None or not design.ir.likelihood.latent.thresholds


def chosen_group(design: Design, group: str | None) -> str:
    if not design.group_sources:
        hint = "add a term such as (1 | id)"
        raise Error("the model has no group effects, so no participant's own estimates", hint=hint)
    if group is not None and group not in design.group_sources:
        hint = suggest(str(group), design.group_sources)
        raise Error(f"`{group}` is not one of the model's grouping factors", hint=hint)
    return group or next(iter(design.group_sources))


def thinned(posterior: Posterior, draws: int) -> Posterior:
    parameters = posterior.parameters.take(evenly_spaced(len(posterior.parameters), draws))
    return Posterior(posterior.design, parameters, 1, ())


def _varying(posterior: Posterior, group: str) -> list[str]:
    few = thinned(posterior, 2)
    if reference_grid(posterior.design, group).criterion_only:
        return ["c"]
    known = set(answers.sdt(few)["quantity"])
    names = [name for name in ("dprime", "c", *_OWN) if name in known]
    sds = answers.spread(few, group, quantities=names).groupby("quantity")["mean"].max()
    return [name for name in names if sds[f"sd({name})"] > 0] or names[:1]


def _quantities(
    posterior: Posterior, group: str, by: By, at: At, names: By, level: float, interval: Interval
) -> _Estimates:
    names = names or _varying(posterior, group)
    table = answers.sdt(
        posterior, [group, *listed(by)], at=at, quantities=names, level=level, interval=interval
    )
    noise = posterior.ir.likelihood.latent.noise
    panels = {
        axis_name(str(name), noise): rows[["mean", "lower", "upper"]].to_numpy()
        for name, rows in table.groupby("quantity", sort=False)
    }
    conditions = conditions_of(table).iloc[: len(table) // len(panels)]
    own = next(len(g.factors) for g in posterior.design.layout.groupings if g.name == group)
    return _Estimates(conditions.iloc[:, :own], conditions.iloc[:, own:], panels, table.notes)


def _effects(posterior: Posterior, group: str, level: float, interval: Interval) -> _Estimates:
    blocks = zip(posterior.ir.blocks, posterior.parameters.effects, strict=True)
    panels: dict[str, dict[str, Floats]] = {}
    for block, effects in (each for each in blocks if each[0].group == group):
        for effect, draws in zip(block.effects, effects.T, strict=True):
            numbers = describe(draws, level, interval)
            rows = np.column_stack([numbers[name] for name in ("mean", "lower", "upper")])
            name = f"{effect.predictor} {effect.label} (deviation)".strip()
            panels.setdefault(name, {}).update(zip(block.levels, rows, strict=True))
    levels = list(dict.fromkeys(each for panel in panels.values() for each in panel))
    gap = np.full(3, np.nan)
    return _Estimates(
        pd.DataFrame({group: levels}),
        pd.DataFrame(index=range(len(levels))),
        {name: np.array([own.get(x, gap) for x in levels]) for name, own in panels.items()},
    )


def _series(design: Design, conditions: pd.DataFrame) -> tuple[Indices, list[str]]:
    """In the factors' own order, so that a level has the same look in every figure."""
    places = conditions.reset_index(drop=True)
    for name in set(places.columns) & set(design.columns):
        if not (axis := Variables(design).axis(name)).is_numeric:
            places[name] = places[name].map(axis.labels.index)
    order = places.sort_values(list(places.columns)).index.to_numpy()
    series, names = numbered(conditions.iloc[order])
    return series[np.argsort(order)], names


def _ranks(means: Floats, row: Indices) -> Indices:
    """From 0 for the highest."""
    return np.argsort(np.argsort(-np.bincount(row, means) / np.bincount(row), kind="stable"))


def _draw(
    panel: Axes, y: Floats, values: Floats, series: Indices, legend: list[str], crowd: int
) -> None:
    thinness = float(np.clip(110 / max(crowd, 1), 0.35, 1))
    for place, name in enumerate(legend):
        look, (mean, lower, upper) = style.look(place), values[series == place].T
        rows = y[series == place]
        panel.hlines(rows, lower, upper, color=look.colour, linewidth=thinness, alpha=0.6)
        (points,) = panel.plot(mean, rows, **look.points)
        points.set_markersize((3.5 if crowd else 4) * thinness)
        panel.plot([], [], **look.points, label=name or None)
    if np.nanmin(values[:, 1], initial=0) < 0:
        style.guide(panel, x=0)
