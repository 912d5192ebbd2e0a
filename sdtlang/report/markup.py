"""Filling the HTML templates. Whatever they are not told is safe, they escape."""

import math
import warnings
from dataclasses import dataclass
from functools import cache
from typing import Any

import jinja2
import pandas as pd

from sdtlang.errors import Error, Note, SdtWarning, printable
from sdtlang.posterior import Posterior, sdt
from sdtlang.report.description import overview

_DECIMALS = {"rhat": 3, "pd": 3, "in_rope": 3, "ess_bulk": 0, "ess_tail": 0}
_HEADINGS = {
    "rhat": "R-hat",
    "ess_bulk": "bulk ESS",
    "ess_tail": "tail ESS",
    "in_rope": "in ROPE",
    "lower": "2.5%",
    "upper": "97.5%",
}


@dataclass(frozen=True)
class Grid:
    """A table as text. The columns from `first_number` on are numbers."""

    title: str
    headings: list[str]
    rows: list[list[str]]
    first_number: int
    notes: list[Note]


def grid(title: str, table: pd.DataFrame) -> Grid:
    names = [str(name) for name in table.columns]
    first = names.index("mean") if "mean" in names else len(names)
    names = [n for at, n in enumerate(names) if at < first or table[n].notna().any()]
    columns = [
        [str(x) if at < first else _number(x, name) for x in table[name]]
        for at, name in enumerate(names)
    ]
    return Grid(
        title,
        [name if at < first else _HEADINGS.get(name, name) for at, name in enumerate(names)],
        [list(row) for row in zip(*columns, strict=True)],
        first,
        list(table.attrs.get("notes", ())),
    )


def _number(value: float, column: str) -> str:
    if math.isnan(value):
        return ""
    if column not in _DECIMALS and 0 < abs(value) < 0.005:
        return f"{value:.1g}"
    return f"{value + 0.0:,.{_DECIMALS.get(column, 2)}f}"


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("sdtlang.report", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def card(posterior: Posterior, verdict: str) -> str:
    """What a notebook shows of a fit."""
    try:
        with warnings.catch_warnings(action="ignore", category=SdtWarning):
            table, reason = grid("", sdt(posterior)), None
    except Error as error:
        table, reason = None, error
    cautions = [*posterior.cautions, *(n for n in (table.notes if table else ()) if n.warning)]
    values = {"overview": overview(posterior.design), "cautions": dict.fromkeys(cautions)}
    return render("card.html", table=table, reason=reason, verdict=verdict, **values)
