"""Figures of empirical ROC curves and of point measures."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.special import ndtr, ndtri

from sdtlang.arrays import Floats
from sdtlang.classical import Curves
from sdtlang.classical.curve import Curve, hit_rates_at, rates
from sdtlang.classical.trials import Names, listed
from sdtlang.errors import Error, suggest
from sdtlang.options import check_choice, check_given_shares
from sdtlang.plots import style

PANELS = ("dprime-c", "dprime-accuracy", "c-accuracy", "accuracy")

_MOST_NAMED = 12
_MOST_BANDED = 4
_MOST_MARKED_POINTS = 25
_AXIS_NAMES = {"dprime": "Sensitivity d′", "c": "Criterion c", "accuracy": "Accuracy"}
_HATCHES = ("///", "\\\\\\", "...", "---")
_CROWD: dict[str, Any] = {"color": style.COLOURS[0], "alpha": 0.35, "linewidth": 0.7}


def roc_figure(
    curves: Curves,
    *,
    band: bool | None = None,
    partial: float | None = None,
    fit: str | None = None,
) -> style.Figure:
    """ROC curves, with their bands and the area up to the false-alarm rate `partial` shaded.

    Bands are drawn for up to 4 curves unless `band` says otherwise, and over 12 curves are thin
    lines alone. `fit` ("ml" or "proc") draws the binormal curves through the points.
    """
    check_given_shares(partial=partial)
    page, (panel,) = style.panels(size=(4.6, 4.5))
    panel.plot([0, 1], [0, 1], color=style.GUIDE, linewidth=0.8, zorder=0)
    panel.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel="False-alarm rate", ylabel="Hit rate")
    named = len(curves.curves) <= _MOST_NAMED
    lines = curves.lines(fit) if fit else None
    for at, curve in _defined(curves):
        points = rates(curve.noise), rates(curve.signal)
        if not named:
            panel.plot(*points, **_CROWD)
            continue
        look = style.look(at)
        name = _entry(curves.keys, at, f"AUC {curve.auc:.3f}")
        if lines is None or np.isnan(lines[at].slope):
            _draw(panel, points, None, look, name)
        else:
            z = np.linspace(-6, 6, 241)
            _draw(
                panel,
                points,
                (ndtr(z), ndtr(lines[at].intercept + lines[at].slope * z)),
                look,
                name,
            )
        if band or (band is None and len(curves.curves) <= _MOST_BANDED):
            ends = curves.band_of(curve, np.arange(201) / 200)
            panel.fill_between(ends["false_alarm_rate"], ends["lower"], ends["upper"], **look.band)
        if partial:
            _shade(panel, curve, partial, at)
    if partial:
        style.guide(panel, x=partial)
    style.legend(page, [panel], ", ".join(curves.keys.columns))
    return page


def zroc_figure(curves: Curves, *, fit: str = "ml") -> style.Figure:
    """The points as z scores, with each curve's binormal line. Rates of 0 and 1 have no z score."""
    page, (panel,) = style.panels(size=(4.6, 4.5))
    lines = curves.lines(fit)
    reach = 1.0
    for at, curve in _defined(curves):
        z = ndtri([rates(curve.noise), rates(curve.signal)])
        x, y = z = z[:, np.isfinite(z).all(axis=0)]
        reach = np.abs(z).max(initial=reach)
        if len(curves.curves) > _MOST_NAMED:
            panel.plot(x, y, **_CROWD)
            continue
        line = lines[at]
        ends = np.array([x.min() - 0.3, x.max() + 0.3] if len(x) else [])
        slope = "no fit" if np.isnan(line.slope) else f"slope {line.slope:.2f}"
        name = _entry(curves.keys, at, slope)
        _draw(panel, (x, y), (ends, line.intercept + line.slope * ends), style.look(at), name)
    limits = (-reach - 0.4, reach + 0.4)
    panel.plot(limits, limits, color=style.GUIDE, linewidth=0.8, zorder=0)
    panel.set(xlim=limits, ylim=limits, xlabel="z(false-alarm rate)", ylabel="z(hit rate)")
    style.legend(page, [panel], ", ".join(curves.keys.columns))
    return page


def _defined(curves: Curves) -> list[tuple[int, Curve]]:
    return [(at, curve) for at, curve in enumerate(curves.curves) if curve.is_defined]


def _name(keys: pd.DataFrame, row: int) -> str:
    return ", ".join(str(keys[column].iloc[row]) for column in keys.columns)


def _entry(keys: pd.DataFrame, row: int, figure: str) -> str:
    return f"{style.label(_name(keys, row))} ({figure})" if keys.size else figure


def _draw(
    panel: Axes,
    points: tuple[Floats, Floats],
    fitted: tuple[Floats, Floats] | None,
    look: style.Look,
    name: str,
) -> None:
    marked = len(points[0]) <= _MOST_MARKED_POINTS
    if marked:
        panel.plot(*points, **look.points)
    elif fitted is not None:
        panel.plot(*points, color=look.colour, linewidth=0.7)
    panel.plot(*(fitted or points), **look.line)
    marker: dict[str, Any] = {"marker": look.marker, "markersize": 5} if marked else {}
    panel.plot([], [], **look.line, **marker, label=name)


def _shade(panel: Axes, curve: Curve, limit: float, series: int) -> None:
    """Hatched, to tell it from the band and from another curve's area, in grey too."""
    false_alarms, hits = rates(curve.noise), rates(curve.signal)
    inside = false_alarms <= limit
    edge = hit_rates_at(curve.noise[None], curve.signal[None], np.array([limit]))
    panel.fill_between(
        np.append(false_alarms[inside], limit),
        np.append(hits[inside], edge),
        facecolor=(style.look(series).colour, 0.15),
        edgecolor=style.look(series).colour,
        hatch=_HATCHES[series % 4],
        linewidth=0,
    )


def measures_figure(
    table: pd.DataFrame, *, panels: Names = None, colour: Names = None
) -> style.Figure:
    """The rows of a `measures` table: d′ against c, each against accuracy, and a histogram.

    `panels` chooses among `PANELS`. `colour` names the columns that tell series apart.
    """
    possible = [name for name in PANELS if set(name.split("-")) <= set(table.columns)]
    if not possible:
        raise Error("this figure needs the table that `measures` gives without `across`")
    chosen = listed(panels) or possible
    for name in chosen:
        check_choice("panels", name, possible)
    columns = listed(colour, table.columns)
    series = _series(table, columns)
    page, axes = style.panels(len(chosen), columns=2, size=(4.0, 3.4))
    for name, panel in zip(chosen, axes, strict=True):
        if name == "accuracy":
            _histogram(panel, table, series)
        else:
            _scatter(panel, series, *name.split("-"))
    style.legend(page, axes[:1], ", ".join(columns))
    return page


def _series(table: pd.DataFrame, columns: list[str]) -> list[tuple[str | None, pd.DataFrame]]:
    for name in columns:
        if name not in table.columns:
            raise Error(f"the table has no column `{name}`", hint=suggest(name, table.columns))
    if not columns:
        return [(None, table)]
    groups = table.groupby(columns, sort=False, observed=True)
    if groups.ngroups > _MOST_NAMED:
        raise Error(
            f"`colour` has {groups.ngroups} levels, and at most {_MOST_NAMED} can be told apart"
        )
    return [(style.label(_name(rows[columns], 0)), rows) for _, rows in groups]


def _scatter(
    panel: Axes, series: Sequence[tuple[str | None, pd.DataFrame]], y: str, x: str
) -> None:
    for at, (name, rows) in enumerate(series):
        # Hollow, because people with the same counts share a spot.
        panel.plot(rows[x], rows[y], **style.look(at).points, fillstyle="none", label=name)
    style.guide(panel, x=0 if x == "c" else None, y=0)
    panel.set(xlabel=_AXIS_NAMES[x], ylabel=_AXIS_NAMES[y])


def _histogram(
    panel: Axes, table: pd.DataFrame, series: Sequence[tuple[str | None, pd.DataFrame]]
) -> None:
    edges = _edges(table["accuracy"].dropna().to_numpy())
    stack = np.zeros(len(edges) - 1)
    for at, (name, rows) in enumerate(series):
        heights = np.histogram(rows["accuracy"].dropna(), edges)[0]
        fill: dict[str, Any] = {
            "color": style.look(at).colour,
            "edgecolor": "white",
            "hatch": ("", *_HATCHES)[at % 5],
        }
        panel.bar(edges[:-1], heights, np.diff(edges), stack, align="edge", label=name, **fill)
        stack = stack + heights
    panel.set_ylim(0, 1.05 * max(stack.max(), 1))
    panel.locator_params(axis="y", integer=True)
    panel.set(xlabel="Accuracy", ylabel="Count")


def _edges(accuracy: Floats) -> Floats:
    """Bins that each cover as many possible values, which a fixed number of trials makes few."""
    distinct = np.unique(accuracy.round(12))
    if len(distinct) < 2:
        return np.linspace(0, 1, 21)
    grain, span = np.diff(distinct).min(), distinct[-1] - distinct[0]
    grain = min(grain, 0.05)
    width = grain * np.ceil(span / min(30, 2 * np.sqrt(len(accuracy)) + 2) / grain)
    return np.asarray(distinct[0] - grain / 2 + width * np.arange((span + grain / 2) // width + 2))
