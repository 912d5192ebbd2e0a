"""Power curves, and the rank plots of a calibration."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from sdtlang.arrays import Floats, Indices
from sdtlang.plots.style import BAND_ALPHA, GUIDE, Figure, guide, label, legend, look, panels

_TITLES = {
    "power": "Interval excludes 0",
    "outside_rope": "Interval outside the ROPE",
    "inside_rope": "Interval inside the ROPE",
    "width": "Width of the interval",
}
_USUAL_POWER = 0.8


def power_curves(table: pd.DataFrame, sizes: Sequence[str]) -> Figure:
    """Against the size that takes most values. Bars reach two Monte Carlo errors each way."""
    rows = pd.DataFrame(table)
    along = max(sizes, key=lambda size: rows[size].nunique(), default=None)
    names = [str(name) for name in rows.columns[: list(rows.columns).index("truth")]]
    names = [n for n in names if n != along and (n not in sizes or rows[n].nunique() > 1)]
    measures = [measure for measure in _TITLES if measure in rows]
    page, axes = panels(len(measures), columns=2, share_x=True)
    for series, (key, part) in enumerate(rows.groupby(names, sort=False, dropna=False)):
        words = (f"{x} {n}" if n in sizes else str(x) for n, x in zip(names, key, strict=True))
        name, part = label(", ".join(words)), part.sort_values(along) if along else part
        x, style = part[along] if along else np.array([series]), look(series)
        for panel, measure in zip(axes, measures, strict=True):
            y, error = part[measure], 2 * part[f"{measure}_mcse"]
            panel.plot(x, y, marker=style.marker, markersize=5, label=name, **style.line)
            panel.vlines(x, y - error, y + error, color=style.colour, linewidth=1)
    for panel, measure in zip(axes, measures, strict=True):
        panel.set_title(_TITLES[measure], fontsize=10)
        panel.set_xlabel((along or "").capitalize())
        panel.xaxis.set_major_locator(MaxNLocator(6 if along else 1, integer=True))
        panel.tick_params(bottom=bool(along), labelbottom=bool(along))
        if measure == "width":
            panel.set_ylim(bottom=0)
        else:
            panel.set(ylim=(-0.02, 1.02), ylabel="Share of studies")
            guide(panel, y=_USUAL_POWER)
    legend(page, axes)
    return page


def rank_plots(
    counts: Mapping[str, Indices], band: tuple[Indices, Indices], replicates: int
) -> Figure:
    """`counts` and `band` are cumulative. A line that leaves the band is not uniform."""
    uniform = np.linspace(0, 1, len(band[0]) + 2)

    def excess(cumulative: Indices) -> Floats:
        return np.asarray(np.concatenate([[0], cumulative / replicates, [1]]) - uniform)

    page, axes = panels(len(counts), columns=4, size=(2.7, 2.1), share_x=True, share_y=True)
    for panel, (name, cumulative) in zip(axes, counts.items(), strict=True):
        low, high = map(excess, band)
        panel.fill_between(uniform, low, high, color=GUIDE, alpha=BAND_ALPHA, linewidth=0)
        panel.plot(uniform, excess(cumulative), **look(0).line)
        guide(panel, y=0)
        panel.set_title(label(name, 32), fontsize=8)
    page.supxlabel("Rank of the true value, as a share of the draws", fontsize=10)
    page.supylabel("ECDF − uniform", fontsize=10)
    return page
