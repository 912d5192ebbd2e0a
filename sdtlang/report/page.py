"""The report: one HTML page that needs no other file, no network and no script."""

import warnings
from importlib.metadata import version
from pathlib import Path

from sdtlang import posterior as answers
from sdtlang.errors import Error, SdtWarning
from sdtlang.files import check_writable, replacing, writing
from sdtlang.plots.individuals import has_quantities
from sdtlang.posterior import Posterior
from sdtlang.posterior.reading import Rope
from sdtlang.posterior.request import By, listed
from sdtlang.report.contents import sections, usual_factors
from sdtlang.report.description import coding_table, overview, prior_table
from sdtlang.report.markup import grid, render
from sdtlang.report.mathematics import equations
from sdtlang.report.methods import History, methods

_MARK = b"<!doctype html>\n<!-- sdtlang report -->"


def write(
    posterior: Posterior, history: History, path: Path, by: By, rope: Rope, title: str | None
) -> None:
    _check_destination(path)
    # The page itself shows every warning.
    with warnings.catch_warnings(action="ignore", category=SdtWarning):
        text = _page(posterior, history, by, rope, title)
    with replacing(path) as draft:
        draft.write_bytes(text.encode())


def _check_destination(path: Path) -> None:
    check_writable(path)
    with writing(path):
        if not path.exists():
            return
        with path.open("rb") as file:
            start = file.read(len(_MARK))
    if start not in (b"", _MARK):
        hint = "it is left as it is: choose another name, or delete it yourself"
        raise Error(f"`{path}` exists, and is not an earlier report", hint=hint)


def _page(posterior: Posterior, history: History, by: By, rope: Rope, title: str | None) -> str:
    design = posterior.design
    factors = usual_factors(design) if by is None else listed(by)
    # A mistake in the request is an error, where a table that this model lacks is only a gap.
    if has_quantities(design) and (by or rope is not None):
        answers.sdt(posterior, by, rope=rope)
    elif by:
        answers.check_rates(posterior, by, draws=2)
    try:
        estimates, missing = answers.sdt(posterior).notes, None
    except Error as error:
        estimates, missing = None, error
    return render(
        "page.html",
        title=title or "Signal detection analysis",
        version=version("sdtlang"),
        cautions=posterior.cautions,
        history=history,
        overview=overview(design),
        source=design.model.source.text.strip(),
        equations=equations(design),
        meanings=answers.criterion_meaning(posterior),
        missing=missing,
        coding=grid("Coding", coding_table(design)),
        priors=grid("Priors", prior_table(design)),
        sections=list(sections(posterior, factors, rope, traces=not history.approximate)),
        methods=methods(posterior, history, estimates),
    )
