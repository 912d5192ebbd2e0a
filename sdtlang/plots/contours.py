"""The joint posterior of d′ and the criterion."""

import numpy as np
import scipy
from matplotlib.axes import Axes

from sdtlang import posterior as answers
from sdtlang.arrays import Floats
from sdtlang.errors import Error
from sdtlang.options import check_choice, check_share
from sdtlang.plots import style
from sdtlang.plots.lettering import (
    MOST_PANELS,
    axis_name,
    check_size,
    condition_names,
    conditions_of,
    finished,
)
from sdtlang.posterior import Posterior
from sdtlang.posterior.request import At, By
from sdtlang.posterior.tables import describe

_EDGES = np.linspace(-6, 6, 121)  # in SDs
_STEP = _EDGES[1] - _EDGES[0]
_CENTRES = (_EDGES[1:] + _EDGES[:-1]) / 2


def joint(
    posterior: Posterior, by: By = None, *, at: At = None, criterion: str = "c", level: float = 0.95
) -> style.Figure:
    """The regions that hold 50% and `level` of the draws of d′ and the criterion, `"c"` or `"k"`.

    `by` and `at` are as in `sdt`.
    """
    check_choice("criterion", criterion, ("c", "k"))
    check_share("level", level)
    latent = posterior.ir.likelihood.latent
    if not latent.thresholds:
        raise Error("a forced-choice model has no criterion", hint="the `sdt` figure shows its d′")
    table = answers.sdt(posterior, by, at=at, quantities=[criterion, "dprime"])
    pairs = table.draws.reshape(2, len(table) // 2, -1).swapaxes(0, 1)
    check_size(len(pairs), MOST_PANELS, "use `shrinkage`")
    conditions = conditions_of(table).iloc[: len(pairs)]
    page, (panel,) = style.panels(size=(4.6, 4.2))
    for place, (name, draws) in enumerate(zip(condition_names(conditions), pairs, strict=True)):
        look = style.look(place)
        if np.isfinite(draws).all():
            _regions(panel, draws, level, look)
        panel.plot(*draws.mean(axis=1), **look.points, zorder=3)
        panel.plot([], [], **look.line, marker=look.marker, markersize=5, label=name or None)
    style.guide(panel, x=0, y=0)
    panel.use_sticky_edges = False
    panel.set(xlabel=axis_name(criterion, latent.noise), ylabel=axis_name("dprime", latent.noise))
    style.legend(page, [panel], ", ".join(conditions.columns))
    caption = (
        f"The joint posterior of d′ and {criterion}. Points are means; the shaded regions hold "
        f"50% of the draws, and the outlines {100 * level:g}%."
    )
    return finished(page, caption, table.notes, posterior)


def _regions(panel: Axes, draws: Floats, level: float, look: style.Look) -> None:
    centre = draws.mean(axis=1, keepdims=True)
    variances, directions = np.linalg.eigh(np.cov(draws, bias=True))
    along = directions.T @ (draws - centre)
    if variances[0] <= 1e-10 * variances[1]:
        # The formula ties the two together, so the region is a line.
        ends = describe(along[1:], level)
        line = centre + directions[:, 1:] * np.append(ends["lower"], ends["upper"])
        panel.plot(*line, **look.line)
        return
    # Smoothed where the draws are uncorrelated, so that a narrow ridge stays narrow.
    scores = along / np.sqrt(variances)[:, None]
    counts = np.histogram2d(scores[0], scores[1], _EDGES)[0]
    bandwidth = 1.6 * draws.shape[1] ** (-1 / 6)
    density = scipy.ndimage.gaussian_filter(counts, bandwidth / _STEP)
    at_draws = scipy.ndimage.map_coordinates(density, (scores - _CENTRES[0]) / _STEP, order=1)
    inner, outer = np.quantile(at_draws, [0.5, 1 - level])
    mesh = np.array(np.meshgrid(_CENTRES, _CENTRES, indexing="ij"))
    x, y = np.tensordot(directions * np.sqrt(variances), mesh, 1) + centre[:, :, None]
    limits = panel.dataLim.frozen(), panel.ignore_existing_data_limits
    panel.contourf(x, y, density, [inner, np.inf], colors=look.colour, alpha=style.BAND_ALPHA)
    outline = panel.contour(x, y, density, [outer], colors=look.colour, linewidths=1.4)
    outline.set_linestyle(look.linestyle)
    # Contours claim the whole mesh for the axes, and only the outline should count.
    panel.dataLim.set(limits[0])
    panel.ignore_existing_data_limits = limits[1]
    panel.update_datalim(outline.get_paths()[0].vertices)
