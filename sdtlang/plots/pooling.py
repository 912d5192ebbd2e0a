"""Shrinkage: how far the model moves each participant from their own point estimate."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sdtlang import posterior as answers
from sdtlang.arrays import Floats
from sdtlang.classical.formulas import yes_no_measures
from sdtlang.errors import Note
from sdtlang.expr import ZERO
from sdtlang.plots import style
from sdtlang.plots.individuals import chosen_group
from sdtlang.plots.lettering import axis_name, finished
from sdtlang.plots.observed import observed_counts, share_of_yes
from sdtlang.posterior import Posterior
from sdtlang.posterior.reference import reference_grid


def shrinkage(posterior: Posterior, group: str | None = None) -> style.Figure:
    """A line from each level's point estimates of d′ and c to the model's estimates.

    `group` is by default the first grouping factor. Where a level has no d′ of its own, as in
    forced choice or for a stimulus that is always signal, the figure shows response rates.
    """
    design, group = posterior.design, chosen_group(posterior.design, group)
    if design.signal is None or reference_grid(design, group).criterion_only:
        return _of_rates(posterior, group)
    latent = design.ir.likelihood.latent
    # Otherwise z(H) − z(F) is not the model's d′, and the difference would pass for shrinkage.
    is_plain = (latent.noise, latent.log_scale) == ("normal", ZERO)
    is_plain &= latent.extras.keys() <= {"mratio"}
    wanted = ["c", "dprime"] if is_plain else ["false_alarm_rate", "hit_rate"]
    table = answers.sdt(posterior, group, quantities=wanted)
    model = table["mean"].to_numpy().reshape(2, -1).T
    counts = observed_counts(design, group, None)[1]
    yes = counts @ share_of_yes(counts.shape[2])
    own = _measures(yes, counts.sum(axis=2), "extreme")
    notes = [*table.notes, *_point_notes(own, counts.shape[2])]
    names = {"xlabel": axis_name("c"), "ylabel": axis_name("dprime")}
    if not is_plain:
        model = _measures(model, np.ones_like(model), "none")[["c", "dprime"]].to_numpy()
        names = {"xlabel": "Bias, −(z(H) + z(F))/2", "ylabel": "Sensitivity, z(H) − z(F)"}
        notes.append(Note("both ends use the equal-variance formulas, on observed or model rates"))
    page, (panel,) = style.panels(size=(4.6, 4.3))
    _draw(panel, own[["c", "dprime"]].to_numpy(), model)
    style.guide(panel, x=0, y=0)
    panel.set(**names)
    style.legend(page, [panel], group)
    caption = f"Each line joins the point estimates of one level of {group} to its posterior means."
    return finished(page, caption, notes, posterior)


def _measures(yes: Floats, trials: Floats, correction: str) -> pd.DataFrame:
    """From arrays of condition × side."""
    no = trials - yes
    return yes_no_measures([yes[:, 1], no[:, 1], yes[:, 0], no[:, 0]], correction, None)  # type: ignore[list-item]


def _point_notes(own: pd.DataFrame, categories: int) -> list[Note]:
    notes = [Note("point estimates pool each level's trials over conditions")]
    if categories > 2:
        notes.append(Note("ratings are split at the middle of the scale"))
    if corrected := own["corrected"].sum():
        notes.append(Note(f"in {corrected:,} of them a rate of 0 or 1 is moved by half a trial"))
    if missing := own["dprime"].isna().sum():
        notes.append(Note(f"{missing:,} have no signal or no noise trials, so no point estimate"))
    return notes


def _of_rates(posterior: Posterior, group: str) -> style.Figure:
    design = posterior.design
    table = answers.check_rates(posterior, design.group_sources[group])
    count = len(design.ir.categories)
    weights = share_of_yes(count)[int(count == 2) :]
    own, model = (
        table[name].to_numpy().reshape(-1, len(weights)) @ weights for name in ("observed", "mean")
    )
    page, (panel,) = style.panels(size=(3.8, 4.3))
    _draw(panel, np.column_stack([0 * own, own]), np.column_stack([0 * own + 1, model]))
    panel.set_xticks([0, 1], ["Observed", "Model"])
    panel.set(xlim=(-0.25, 1.25), ylabel=rate_name(posterior, "Rate of the upper ratings"))
    panel.set_title(style.label(group, 40), fontsize=10)
    caption = (
        f"Each line joins the observed rate for one level of {group} to the model's mean for the "
        "same trials."
    )
    return finished(page, caption, table.notes, posterior)


def rate_name(posterior: Posterior, for_ratings: str) -> str:
    if not posterior.ir.likelihood.latent.thresholds:
        return "Proportion correct"
    return "Rate of “yes”" if len(posterior.ir.categories) == 2 else for_ratings


def _draw(panel: Axes, own: Floats, model: Floats) -> None:
    size = float(np.clip(45 / np.sqrt(len(own)), 2, 5))
    x, y = np.stack([own, model]).transpose(2, 0, 1)
    panel.plot(x, y, color=style.GUIDE, linewidth=size / 7, zorder=1)
    hollow: dict[str, Any] = {"markerfacecolor": "white", "markeredgewidth": size / 6}
    panel.plot(*own.T, "o", color=style.INK, markersize=size, label="Point estimate", **hollow)
    panel.plot(*model.T, "o", color=style.COLOURS[0], markersize=size, label="Model estimate")
