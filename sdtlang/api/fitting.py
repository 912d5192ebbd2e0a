"""`fit`: the whole pipeline, top to bottom."""

import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd

from sdtlang import runtime
from sdtlang.api.program import checked_design, compile
from sdtlang.api.record import Fit
from sdtlang.api.reuse import reusable
from sdtlang.api.sampling import Request, draw
from sdtlang.data import Data
from sdtlang.errors import Note, warn
from sdtlang.files import check_writable
from sdtlang.model import ModelSource
from sdtlang.optimize import Passes


def fit(
    model: ModelSource,
    data: Data,
    *,
    seed: int | None = None,
    chains: int | None = None,
    draws: int | None = None,
    warmup: int | None = None,
    adapt_delta: float | None = None,
    max_treedepth: int | None = None,
    file: str | Path | None = None,
    refit: bool = False,
    approximate: bool = False,
    passes: Passes = Passes(),
    progress: bool = True,
) -> Fit:
    """Fit a model, given as a path, text or `Model`, to a DataFrame or data file.

    Sampler settings override the model's `sampler(...)`. With none but `seed`, a run that cannot
    be trusted is made longer, or repeated once with more care. `file` saves the fit, or reuses the
    one saved there if nothing has changed and `refit` is off. `approximate` skips the sampler, for
    a first look.
    """
    design, notes = checked_design(model, data)
    chosen = {
        "seed": seed,
        "chains": chains,
        "draws": draws,
        "warmup": warmup,
        "adapt_delta": adapt_delta,
        "max_treedepth": max_treedepth,
    }
    given = {name: value for name, value in chosen.items() if value is not None}
    request = Request(replace(design.model.sampler, **given), passes, approximate)  # type: ignore[arg-type]

    path = None if file is None else Path(file).expanduser()
    if path is not None:
        from sdtlang.api.store import check_destination

        check_destination(path)
        if path.is_file() and path.stat().st_size and not refit:
            saved = reusable(path, design, request)
            if isinstance(saved, Fit):
                _tell(Note(f"nothing has changed, so the fit in `{path}` is reused"), progress)
                same = Fit.of(design, notes, saved.parameters, saved.chains, saved.sampling)
                return _announced(same, progress)
            _tell(Note(f"fitting `{path}` again, because {saved}"), progress)
        check_writable(path)

    result = Fit.of(design, notes, *draw(design, request, progress))
    if path is not None:
        result.save(path)
    return _announced(result, progress)


def prepare() -> None:
    """Build the program that every probit GLMM runs on."""
    trials = pd.DataFrame({"y": [0, 1]})
    runtime.binary(compile("y ~ 1", trials).fast().stan_code)


def _announced(result: Fit, progress: bool) -> Fit:
    for note in result.remarks:
        _tell(note, progress)
    warn(result.cautions, stacklevel=3)
    return result


def _tell(note: Note, progress: bool) -> None:
    if progress:
        print(f"note: {note}", file=sys.stderr)
