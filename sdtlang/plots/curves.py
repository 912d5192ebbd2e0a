"""The model's ROC and zROC, with the observed points."""

import numpy as np
import scipy
from matplotlib.axes import Axes

from sdtlang import posterior as answers
from sdtlang.arrays import Floats
from sdtlang.errors import Error, Note
from sdtlang.plots import style
from sdtlang.plots.individuals import thinned
from sdtlang.plots.lettering import (
    MOST_PANELS,
    condition_names,
    finished,
    number,
    title_panels,
)
from sdtlang.plots.observed import observed_counts
from sdtlang.posterior import Posterior
from sdtlang.posterior.request import At, By
from sdtlang.posterior.tables import Interval

_Z = np.linspace(-4, 4, 81)
_SIZE = (4.5, 4.4)
_MOST_OVERLAID = 4
_DRAWS_FOR_A_CROWD = 200


def roc(
    posterior: Posterior,
    by: By = None,
    *,
    at: At = None,
    level: float = 0.95,
    interval: Interval = "eti",
) -> style.Figure:
    """The model's ROC with its band, and the observed points. `by` and `at` are as in `sdt`.

    Up to 4 conditions share a panel, up to 12 have one each, and more are thin lines.
    """
    return _figure(posterior, by, at, level, interval, z=False)


def zroc(
    posterior: Posterior,
    by: By = None,
    *,
    at: At = None,
    level: float = 0.95,
    interval: Interval = "eti",
) -> style.Figure:
    """The ROC in z scores, as in `roc`. An observed rate of 0 or 1 has no z score, so no point."""
    return _figure(posterior, by, at, level, interval, z=True)


def _figure(
    posterior: Posterior, by: By, at: At, level: float, interval: Interval, *, z: bool
) -> style.Figure:
    if not posterior.ir.likelihood.latent.thresholds:
        raise Error(
            "a forced-choice model has no ROC", hint="the `check` figure shows its accuracy"
        )
    conditions, counts = observed_counts(posterior.design, by, at)
    is_crowd = len(conditions) > MOST_PANELS
    source = thinned(posterior, _DRAWS_FOR_A_CROWD) if is_crowd else posterior
    rates = scipy.special.ndtr(_Z).tolist()
    table = answers.curve(
        source, by, at=at, false_alarm_rates=rates, z=z, level=level, interval=interval
    )
    x, points = (_Z if z else np.array(rates)), _points(counts, z)
    lines = table[["mean", "lower", "upper"]].to_numpy().reshape(len(conditions), len(x), 3)
    title = ", ".join(conditions.columns)
    if is_crowd:
        page = _crowd(x, lines, points)
    else:
        areas = answers.sdt(posterior, by, at=at, quantities="auc")["mean"]
        names, figures = condition_names(conditions), [f"AUC {number(area)}" for area in areas]
        if np.allclose(lines, lines[0]):
            page = _one_curve(x, lines[0], points, names, figures[0], title)
        else:
            page = _several(x, lines, points, names, figures, title)
    _frame(page, np.nanmax(np.abs(points), initial=2.2) + 0.3 if z else None)
    band = "" if is_crowd else f", with its {100 * level:g}% band"
    caption = f"The model's {'z' * z}ROC{band}. Points are the observed rates, from pooled trials."
    notes = [note for note in table.notes if not note.message.startswith("the estimates are")]
    if posterior.design.group_sources.keys() - set(conditions.columns):
        notes.append(Note("rates pooled over people who differ tend to lie below a typical curve"))
    if "mratio" in posterior.ir.likelihood.latent.extras:
        notes.append(Note("the curve is that of d′: points lie off it where meta-d′ differs"))
    return finished(page, caption, notes, posterior)


def _points(counts: Floats, z: bool) -> Floats:
    """Condition × side × threshold: the share of the responses above it."""
    with np.errstate(invalid="ignore"):
        totals = counts.cumsum(axis=2)
        rates = 1 - totals[:, :, :-1] / totals[:, :, -1:]
    points = scipy.special.ndtri(rates) if z else rates
    return np.where(np.isfinite(points), points, np.nan)


def _one_curve(
    x: Floats, line: Floats, points: Floats, names: list[str], area: str, title: str
) -> style.Figure:
    """Conditions that differ only in the criterion are points along the same curve."""
    page, (panel,) = style.panels(size=_SIZE)
    _curve(panel, x, line, style.look(0), f"Model ({area})")
    for place, name in enumerate(names):
        look = style.look(place if len(names) > 1 else 2)
        _observed(panel, points[place], look, name or "Observed")
    style.legend(page, [panel], title)
    return page


def _several(
    x: Floats, lines: Floats, points: Floats, names: list[str], areas: list[str], title: str
) -> style.Figure:
    is_shared = len(names) <= _MOST_OVERLAID
    if is_shared:
        page, axes = style.panels(size=_SIZE)
    else:
        page, axes = style.panels(len(names), columns=3 if len(names) < 10 else 4, size=(3, 2.9))
        title_panels(page, axes, [f"{n}\n{area}" for n, area in zip(names, areas, strict=True)])
    for place, (name, area) in enumerate(zip(names, areas, strict=True)):
        panel, look = axes[0 if is_shared else place], style.look(place * is_shared)
        _curve(panel, x, lines[place], look)
        _observed(panel, points[place], look if is_shared else style.look(2))
        if is_shared:
            panel.plot([], [], **look.line, marker=look.marker, label=f"{name} ({area})")
    style.legend(page, axes, title)
    return page


def _curve(panel: Axes, x: Floats, line: Floats, look: style.Look, name: str | None = None) -> None:
    mean, lower, upper = line.T
    panel.fill_between(x, lower, upper, **look.band)
    panel.plot(x, mean, **look.line, label=name)


def _observed(panel: Axes, points: Floats, look: style.Look, name: str | None = None) -> None:
    (marks,) = panel.plot(*points, **look.points, zorder=3, label=name)
    marks.set(markersize=7, markeredgecolor="white", markeredgewidth=0.6)


def _crowd(x: Floats, lines: Floats, points: Floats) -> style.Figure:
    page, (panel,) = style.panels(size=_SIZE)
    panel.plot(x, lines[:, :, 0].T, color=style.COLOURS[0], alpha=0.35, linewidth=0.7)
    panel.plot(points[:, 0].ravel(), points[:, 1].ravel(), ".", color=style.INK, markersize=3)
    return page


def _frame(page: style.Figure, reach: float | None) -> None:
    """`reach` is that of the z axes."""
    limits = (-reach, reach) if reach else (-0.02, 1.02)
    names = ("z(false-alarm rate)", "z(hit rate)") if reach else ("False-alarm rate", "Hit rate")
    for panel in page.axes:
        panel.plot(limits, limits, color=style.GUIDE, linewidth=0.8, zorder=0)
        panel.set(xlim=limits, ylim=limits, xlabel=names[0], ylabel=names[1])
