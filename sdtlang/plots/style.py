"""The look that all figures share. Nothing here touches pyplot or matplotlib's global settings."""

import io
import math
import os
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matplotlib import figure
from matplotlib.axes import Axes

from sdtlang.errors import Error, printable
from sdtlang.files import replacing

INK = "#222222"
GUIDE = "#999999"
BAND_ALPHA = 0.2

# Okabe and Ito's hues, ordered so that neighbours differ in lightness too.
COLOURS = ("#0072B2", "#E69F00", "#000000", "#56B4E9", "#D55E00", "#009E73", "#CC79A7")
LINESTYLES = ("solid", (0, (5, 2)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5)), (0, (9, 2)))
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
FORMATS = ("png", "pdf", "svg", "eps", "jpg", "jpeg", "tif", "tiff")


class Figure(figure.Figure):
    """A figure that Jupyter shows although pyplot does not know of it."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=110)
        return image.getvalue()


@dataclass(frozen=True)
class Look:
    """How one series is drawn: it differs from the others in colour, dashes and marker."""

    colour: str
    linestyle: Any
    marker: str

    @property
    def line(self) -> dict[str, Any]:
        return {"color": self.colour, "linestyle": self.linestyle, "linewidth": 1.6}

    @property
    def points(self) -> dict[str, Any]:
        return {"color": self.colour, "marker": self.marker, "markersize": 5, "linestyle": "none"}

    @property
    def band(self) -> dict[str, Any]:
        return {"color": self.colour, "alpha": BAND_ALPHA, "linewidth": 0}


def look(series: int) -> Look:
    return Look(
        COLOURS[series % len(COLOURS)],
        LINESTYLES[series % len(LINESTYLES)],
        MARKERS[series % len(MARKERS)],
    )


def label(text: object, width: int = 28) -> str:
    """Users' text, wrapped, and with dollars escaped so that it is never read as mathtext."""
    wrapped = textwrap.fill(printable(str(text)), width, max_lines=4, placeholder="…")
    escaped = wrapped.replace("$", r"\$")
    # A legend leaves out any label that starts with an underscore.
    return f" {escaped}" if escaped.startswith("_") else escaped


def panels(
    count: int = 1,
    *,
    columns: int = 3,
    size: tuple[float, float] = (4.4, 3.8),
    share_x: bool = False,
    share_y: bool = False,
) -> tuple[Figure, list[Axes]]:
    """A figure of `count` panels in rows of at most `columns`, each `size` inches."""
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    page = Figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    axes: list[Axes] = []
    for place in range(count):
        first = axes[0] if axes else None
        shared = {"sharex": first if share_x else None, "sharey": first if share_y else None}
        panel = page.add_subplot(rows, columns, place + 1, **shared)
        panel.spines[["top", "right"]].set_visible(False)
        panel.tick_params(labelsize=9, color=INK)
        axes.append(panel)
    return page, axes


def guide(panel: Axes, *, x: float | None = None, y: float | None = None) -> None:
    """A faint reference line, such as chance or no bias."""
    if x is not None:
        panel.axvline(x, color=GUIDE, linewidth=0.8, zorder=0)
    if y is not None:
        panel.axhline(y, color=GUIDE, linewidth=0.8, zorder=0)


def legend(page: figure.Figure, axes: Sequence[Axes], title: str | None = None) -> None:
    """One legend for all panels, beside them, where it hides no data. The figure widens for it."""
    entries = {
        name: handle
        for panel in axes
        for handle, name in zip(*panel.get_legend_handles_labels(), strict=True)
    }
    if not entries:
        return
    lines = sum(name.count("\n") + 1 for name in entries)
    box = page.legend(
        list(entries.values()),
        list(entries),
        title=label(title) if title else None,
        loc="outside right center",
        ncols=math.ceil(lines / max(1, 4 * page.get_figheight() - 2)),
        frameon=False,
        fontsize=9,
        handlelength=3,
    )
    page.set_figwidth(page.get_figwidth() + box.get_window_extent().width / page.dpi)


def save(page: figure.Figure, path: str | os.PathLike[str]) -> None:
    """Writes the figure in the format that the path's suffix names."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in FORMATS:
        raise Error(
            f"cannot tell a figure's format from the name `{path}`",
            hint="end it with .png, .pdf, .svg, .eps, .jpg or .tif",
        )
    with replacing(path) as draft:
        page.savefig(draft, format=suffix, dpi=200)
