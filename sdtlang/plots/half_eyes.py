"""Half-eye plots: a posterior density above each estimate and its interval."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import scipy
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from sdtlang import posterior as answers
from sdtlang.arrays import Floats
from sdtlang.errors import Error, suggest
from sdtlang.plots import style
from sdtlang.plots.lettering import (
    axis_name,
    check_size,
    conditions_of,
    finished,
    interval_words,
    line_count,
    name_rows,
    numbered,
)
from sdtlang.posterior import Posterior, Table
from sdtlang.posterior.quantities import ON_THE_EVIDENCE_AXIS, SETTING_OF
from sdtlang.posterior.reading import Rope, rope_ends, share_in_rope
from sdtlang.posterior.request import By, listed
from sdtlang.posterior.tables import Interval

MOST_ROWS = 60
_BINS = 200
_SLAB_HEIGHT = 0.72


def sdt(posterior: Posterior, by: By = None, **options: Any) -> style.Figure:
    """d′ and c, or other `quantities`, in each condition. The options are those of `Fit.sdt`."""
    table = answers.sdt(posterior, by, **_with_quantities(posterior, options))
    return _of_quantities(posterior, table, options, "")


def contrast(
    posterior: Posterior, factor: str | Sequence[str], by: By = None, **options: Any
) -> style.Figure:
    """Differences between a factor's levels, with any `rope` shaded. The options are those of
    `Fit.contrast`."""
    table = answers.contrast(posterior, factor, by, **_with_quantities(posterior, options))
    return _of_quantities(posterior, table, options, "difference")


def _with_quantities(posterior: Posterior, options: dict[str, Any]) -> dict[str, Any]:
    usual = ["dprime", "c"] if posterior.ir.likelihood.latent.thresholds else ["dprime", "accuracy"]
    usual += [name for name, option in SETTING_OF.items() if options.get(option) is not None]
    return options | {"quantities": options.get("quantities") or usual}


def _of_quantities(
    posterior: Posterior, table: Table, options: dict[str, Any], kind: str
) -> style.Figure:
    slope = options.get("slope") and f"slope over {options['slope']}"
    qualifier = " in ".join(filter(None, [kind, slope]))
    noise = posterior.ir.likelihood.latent.noise

    def name(quantity: str) -> str:
        return ", ".join(filter(None, [axis_name(quantity, noise), qualifier]))

    page = _figure(table, options.get("rope"), name, zero=bool(qualifier))
    words = interval_words(options.get("level", 0.95), options.get("interval", "eti"))
    caption = f"Posterior densities{' of the differences' * bool(kind)}, with means and {words}."
    return finished(page, caption, table.notes, posterior)


def parameters(
    posterior: Posterior, names: By = None, *, level: float = 0.95, interval: Interval = "eti"
) -> style.Figure:
    """The raw parameters, or those whose names start with any of `names`."""
    table = chosen_parameters(posterior, names, level=level, interval=interval)
    if len(table) > MOST_ROWS:
        message = f"there are {len(table):,} parameters, and this figure has room for {MOST_ROWS}"
        raise Error(message, hint="pick some with `names`, such as `b_` or `sd_`")
    page = _figure(table, None, lambda _: "Value", zero=True)
    caption = (
        f"Posterior densities of parameters, with means and {interval_words(level, interval)}."
    )
    return finished(page, caption, table.notes, posterior)


def chosen_parameters(posterior: Posterior, names: By, **options: Any) -> Table:
    """A whole name picks that parameter alone; any other picks all that start with it."""
    names = [str(name) for name in listed(names)]
    effects = any(name.startswith("r_") for name in names)
    table = answers.summary(posterior, effects=effects, **options)
    known = table["parameter"]
    wanted = np.full(len(table), not names)
    for name in names:
        found = known == name if (known == name).any() else known.str.startswith(name)
        if not found.any():
            raise Error(f"no parameter's name starts with `{name}`", hint=suggest(name, known))
        wanted |= found.to_numpy()
    return table[wanted]


def variance(
    posterior: Posterior, *, level: float = 0.95, interval: Interval = "eti"
) -> style.Figure:
    """The shares of the latent evidence's variance: each grouping factor's, and the residual's."""
    table = answers.variance(posterior, level=level, interval=interval)
    shares = table[table["quantity"] == "share"]
    page = _figure(shares, None, lambda _: "Share of the variance", zero=False)
    (panel,) = page.axes
    panel.set_xlim(0, 1)
    panel.xaxis.set_major_formatter(PercentFormatter(1))
    for row, (mean, lower, upper) in enumerate(shares[["mean", "lower", "upper"]].to_numpy()):
        _in_margin(panel, row, f"{mean:.1%} [{100 * lower:.1f}, {100 * upper:.1f}]")
    caption = f"Variance shares, with means and {interval_words(level, interval)}."
    return finished(page, caption, table.notes, posterior)


def half_eye(table: Table, *, rope: Rope = None) -> style.Figure:
    """Any table of estimates that has its draws, such as some rows of `sdt` or `spread`."""
    if not isinstance(table, Table) or not {"mean", "lower", "upper"} <= set(table.columns):
        raise Error("this figure needs a table of estimates, with `mean`, `lower` and `upper`")
    if table.empty:
        raise Error("the table has no rows")
    page = _figure(table, rope, axis_name, zero="contrast" in table)
    return finished(page, "Posterior densities, with means and intervals.", table.notes, None)


def _figure(table: Table, rope: Rope, name: Callable[[str], str], *, zero: bool) -> style.Figure:
    quantities = (
        list(table["quantity"]) if table.columns[0] == "quantity" else ["value"] * len(table)
    )
    rows, names = numbered(conditions_of(table))
    check_size(len(names), MOST_ROWS, "use `caterpillar`")
    panels = list(dict.fromkeys(quantities))
    pitch = max(0.55 if len(names) <= 12 else 0.3, 0.19 * line_count(names) + 0.1)
    width = (4.6 if len(panels) == 1 else 3.2) + 0.4 * (rope is not None)
    size = (width, max(0.8 + pitch * len(names), 1.9))
    page, axes = style.panels(len(panels), columns=2 if len(panels) == 4 else 3, size=size)
    draws, ends = table.draws, table[["mean", "lower", "upper"]].to_numpy()
    in_rope = share_in_rope(quantities, draws, rope)[0]
    for at, (quantity, row) in enumerate(zip(quantities, rows, strict=True)):
        panel = axes[panels.index(quantity)]
        _draw(panel, -row, draws[at], *ends[at])
        if not np.isnan(in_rope[at]):
            _in_margin(panel, row, _percent(in_rope[at]))
    for panel, quantity in zip(axes, panels, strict=True):
        if rope is not None and quantity in ON_THE_EVIDENCE_AXIS:
            _shade(panel, *rope_ends(rope))
        if zero or quantity in ON_THE_EVIDENCE_AXIS:
            style.guide(panel, x=0)
        panel.set(xlabel=style.label(name(quantity), 40), ylim=(0.75 - len(names), 0.9))
        panel.locator_params(axis="x", nbins=6)
    name_rows(page, axes, names)
    return page


def _percent(share: float) -> str:
    """Rounding must not turn some into none, or most into all."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def _in_margin(panel: Axes, row: int, text: str) -> None:
    panel.text(1.03, -row, text, transform=panel.get_yaxis_transform(), va="center", fontsize=9)


def _shade(panel: Axes, low: float, high: float) -> None:
    panel.axvspan(low, high, facecolor="#EDEDED", edgecolor=style.GUIDE, ls=":", zorder=0)
    panel.set_title(f"ROPE {low:g} to {high:g}".replace("-", "−"), fontsize=9)
    panel.text(1.03, 1.01, "Inside", transform=panel.transAxes, fontsize=9, va="bottom")


def _draw(panel: Axes, y: int, draws: Floats, mean: float, lower: float, upper: float) -> None:
    if np.isfinite(draws).all() and np.ptp(draws) > 1e-9 * np.abs(draws).max():
        x, height = _density(draws)
        top, colour = y + _SLAB_HEIGHT * height, style.COLOURS[0]
        panel.fill_between(x, y, top, color=colour, alpha=0.18, linewidth=0)
        inside = np.linspace(max(lower, x[0]), min(upper, x[-1]), _BINS)
        panel.fill_between(inside, y, np.interp(inside, x, top), color=colour, alpha=0.35, lw=0)
    panel.plot([lower, upper], [y, y], color=style.INK, linewidth=1.6, solid_capstyle="butt")
    panel.plot(mean, y, "o", color=style.INK, markersize=5)


def _density(draws: Floats) -> tuple[Floats, Floats]:
    """Scaled to a height of 1, and mirrored at the extreme draws so that it respects a bound."""
    low, first, third, high = np.quantile(draws, [0.0005, 0.25, 0.75, 0.9995])
    counts, edges = np.histogram(draws, _BINS, (low, high))
    bandwidth = 1.3 * (min(draws.std(), (third - first) / 1.34) or draws.std()) / len(draws) ** 0.2
    smooth = scipy.ndimage.gaussian_filter1d(counts.astype(float), bandwidth / np.diff(edges)[0])
    return (edges[1:] + edges[:-1]) / 2, smooth / max(smooth.max(), 1e-300)
