"""The words on and about a figure: axis names, row names, warnings and the caption."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sdtlang.arrays import Indices
from sdtlang.errors import Error, Note
from sdtlang.plots import style
from sdtlang.posterior import Posterior
from sdtlang.posterior.quantities import ON_THE_EVIDENCE_AXIS

MOST_PANELS = 12

_WARNING_COLOUR = "#A32A00"
_LINE = 0.16  # inches, for a line of small text
_QUANTITIES = {
    "dprime": "Sensitivity d′",
    "c": "Criterion c",
    "k": "Criterion k",
    "hit_rate": "Hit rate",
    "false_alarm_rate": "False-alarm rate",
    "auc": "AUC",
    "partial_auc": "Partial AUC",
    "hit_rate_at": "Hit rate at the given false-alarm rate",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
    "sigma": "Signal SD σ",
    "d_a": "Sensitivity dₐ",
    "zroc_slope": "zROC slope",
    "log_beta": "ln β",
    "lapse": "Lapse rate",
    "meta_dprime": "meta-d′",
    "mratio": "M-ratio",
}
_UNITS = {"normal": "", "logistic": " (logit scale)"}


def axis_name(quantity: str, noise: str = "normal") -> str:
    unit = _UNITS.get(noise, " (Gumbel scale)") if quantity in ON_THE_EVIDENCE_AXIS else ""
    plain = quantity.replace("dprime", "d′").replace("sd(", "SD(")
    return _QUANTITIES.get(quantity, plain[:1].upper() + plain[1:]) + unit


def number(value: float) -> str:
    return f"{round(value, 2) + 0.0:.2f}".replace("-", "−")


def interval_words(level: float, interval: str = "eti") -> str:
    return f"{100 * level:g}% {'highest-density' if interval == 'hdi' else 'credible'} intervals"


def conditions_of(table: pd.DataFrame) -> pd.DataFrame:
    """The columns of a table of estimates that say which condition each row is about."""
    names = list(table.columns)
    return pd.DataFrame(table.iloc[:, int(names[0] == "quantity") : names.index("mean")])


def condition_names(conditions: pd.DataFrame, width: int = 36, *, bare: bool = False) -> list[str]:
    """Each row's levels, ready to draw. Unless `bare`, a number comes with its column's name."""
    names = []
    for row in conditions.to_numpy(dtype=object):
        levels = zip(conditions.columns, row, strict=True)
        parts = [str(value) if bare else _level(name, value) for name, value in levels]
        if len(joined := ", ".join(parts)) <= width:
            parts = [joined]
        names.append(",\n".join(wrapped(part, width) for part in parts))
    return names


def numbered(conditions: pd.DataFrame, *, bare: bool = False) -> tuple[Indices, list[str]]:
    """Each row's place among the distinct rows, and the names of those."""
    keys = [tuple(map(str, row)) for row in conditions.to_numpy(dtype=object)]
    names = dict(zip(keys, condition_names(conditions, 44, bare=bare), strict=True))
    places = {key: place for place, key in enumerate(names)}
    return np.array([places[key] for key in keys]), list(names.values())


def wrapped(text: str, width: int) -> str:
    """Broken first where the parts of a contrast or of a parameter's name meet."""
    lines = [""]
    for part in re.split(r"(?<=:)|(?<=__)|(?= [−×] )", text):
        if lines[-1] and len(lines[-1] + part) > width:
            lines.append("")
        lines[-1] += part
    # Wider lines for a long label, which would lose its end to the limit of four.
    return "\n".join(style.label(x.strip(), min(max(width, len(x) // 3), 60)) for x in lines[:8])


def _level(column: Any, value: object) -> str:
    text = f"{value:.10g}" if isinstance(value, float) else str(value)
    if column == "contrast" and text.count(" - ") == text.count(" × ") + 1:
        return text.replace(" - ", " − ")
    is_bare = text.lstrip("-").replace(".", "", 1).isdigit() or text in ("TRUE", "FALSE")
    return f"{column} = {text}" if is_bare else text


def line_count(names: Iterable[str]) -> int:
    return max((name.count("\n") + 1 for name in names), default=1)


def name_rows(
    page: style.Figure, axes: Sequence[Axes], names: Sequence[str], size: int = 9
) -> None:
    """Names the rows 0, −1, −2... left of the first column of panels, and widens the figure."""
    for panel in axes:
        place = panel.get_subplotspec()
        is_first = place is None or place.is_first_col()
        panel.set_yticks(range(0, -len(names), -1) if is_first else [], names if is_first else [])
        panel.tick_params(axis="y", length=0, labelsize=size)
        panel.spines["left"].set_visible(False)
    widest = max(text.get_window_extent().width for text in axes[0].get_yticklabels())
    page.set_figwidth(page.get_figwidth() + widest / page.dpi)


def title_panels(page: style.Figure, axes: Sequence[Axes], titles: Sequence[str]) -> None:
    """The figure grows for the titles, so that long ones do not squeeze the panels."""
    for panel, title in zip(axes, titles, strict=True):
        panel.set_title(title, fontsize=10)
    place = axes[0].get_subplotspec()
    rows = place.get_geometry()[0] if place else 1
    page.set_figheight(page.get_figheight() + rows * _LINE * line_count(titles) * any(titles))


def check_size(count: int, limit: int, instead: str) -> None:
    if count > limit:
        message = f"this figure would show {count:,} conditions, and has room for {limit}"
        raise Error(
            message, hint=f"name fewer columns in `by`, pick levels with `at`, or {instead}"
        )


def finished(
    page: style.Figure, caption: str, notes: Iterable[Note], posterior: Posterior | None
) -> style.Figure:
    """Writes every warning above the figure. The other notes join its caption."""
    page.set_layout_engine("constrained", w_pad=0.08, h_pad=0.06)
    notes = [*notes, *(posterior.cautions if posterior else ())]
    messages = {note.message.replace("`", ""): note.warning for note in notes}
    remarks = "; ".join(text for text, is_warning in messages.items() if not is_warning)
    page.set_label(f"{caption} Notes: {remarks}." if remarks else caption)
    width = int(12.5 * page.get_figwidth())
    warnings = [style.label(f"Warning: {t}", width) for t, warning in messages.items() if warning]
    if text := "\n".join(warnings):
        page.suptitle(text, x=0.01, ha="left", fontsize=8.5, weight="bold", color=_WARNING_COLOUR)
        page.set_figheight(page.get_figheight() + _LINE * line_count([text]))
    return page
