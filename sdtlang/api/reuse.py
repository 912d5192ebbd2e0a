"""Whether a saved fit is the one that a call asks for."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from sdtlang.api.record import Fit
from sdtlang.api.sampling import Request
from sdtlang.design import Design
from sdtlang.errors import Error
from sdtlang.model.spec import Sampler


def reusable(path: Path, design: Design, request: Request) -> Fit | str:
    """The fit saved at `path`, or why it will not do."""
    from sdtlang.api.store import load

    try:
        saved = load(path)
    except Error:
        return "it is damaged"
    found = _model_changes(saved.design, design) + _request_changes(saved.sampling.request, request)
    return f"{', '.join(found)} changed" if found else saved


def _model_changes(old: Design, new: Design) -> list[str]:
    # Comments and layout are not part of a model, and its priors are compared once resolved.
    same = {"source": new.model.source, "priors": (), "brms_defaults": False, "sampler": Sampler()}
    if replace(old.model, **same) != replace(new.model, **same):  # type: ignore[arg-type]
        return ["the model"]
    if _labels(old) != _labels(new):
        return ["the level names"]
    if not _same_data(old, new):
        return ["the data"]
    if old.coding.contrasts != new.coding.contrasts:
        return ["the coding"]
    priors = [(d.ir.unknowns, d.ir.simplexes, d.ir.blocks) for d in (old, new)]
    return ["the priors"] * (priors[0] != priors[1])


def _labels(design: Design) -> object:
    contrasts = {name: contrast.levels for name, contrast in design.coding.contrasts.items()}
    return design.coding.levels, design.coding.groups, contrasts


def _same_data(old: Design, new: Design) -> bool:
    return (
        old.data.shape == new.data.shape
        and all(
            name in old.data
            and np.array_equal(old.data[name].isna(), column.isna())
            and np.array_equal(old.data[name].dropna(), column.dropna())
            for name, column in new.data.items()
        )
        and old.coding.constants == new.coding.constants
    )


def _request_changes(old: Request | None, new: Request) -> list[str]:
    if old is None:
        return ["the sampler"]
    before, after = (
        asdict(r.sampler) | asdict(r.passes) | {"approximate": r.approximate} for r in (old, new)
    )
    return [f"`{name}`" for name in after if before[name] != after[name]]
