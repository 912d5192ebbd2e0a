"""Draws of one of our programs that were sampled by another Stan interface."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from sdtlang.api.diagnosis import diagnose
from sdtlang.api.record import Fit
from sdtlang.api.sampling import Sampling
from sdtlang.arrays import Floats
from sdtlang.design import Design
from sdtlang.errors import Error, Note
from sdtlang.runtime.exchange import Output
from sdtlang.stan import Rendering

if TYPE_CHECKING:
    from cmdstanpy import CmdStanMCMC

    Draws: TypeAlias = CmdStanMCMC | Mapping[str, ArrayLike] | Iterable[str | Path] | str | Path

_DIVERGENT = "divergent__"


def adopt(design: Design, notes: tuple[Note, ...], rendering: Rendering, draws: "Draws") -> Fit:
    try:
        variables = _variables(draws, [*rendering.sizes, _DIVERGENT])
    except (OSError, ValueError) as error:
        raise Error(f"cannot read the draws: {error}") from error
    chains, length, _ = max((x.shape for x in variables.values()), default=(0, 0, 0))
    flat = {}
    for name, size in rendering.sizes.items():
        values = variables.get(name, np.empty((chains, length, 0)))
        if values.shape != (chains, length, size) or not length:
            raise Error(
                f"the draws do not hold `{name}` as chain × draw × {size} values",
                hint="they must come from this program's code and data",
            )
        flat[name] = values.reshape(chains * length, size)
    parameters = rendering.read(flat)
    diverging = variables.get(_DIVERGENT, np.empty(0))
    stats = {"diverging": diverging[:, :, 0] > 0} if diverging.size else {}
    diagnosis = diagnose(design.ir, parameters, chains, int(diverging.sum()))
    return Fit.of(design, notes, parameters, chains, Sampling(None, None, stats, diagnosis))


def _variables(draws: "Draws", names: list[str]) -> dict[str, Floats]:
    """Each as chain × draw × element, with the first index varying fastest, as in Stan's files."""
    if isinstance(draws, Mapping):
        arrays = {
            name: np.atleast_2d(np.asarray(draws[name], float)) for name in names if name in draws
        }
        return {name: x.reshape(*x.shape[:2], -1, order="F") for name, x in arrays.items()}
    if isinstance(draws, str | os.PathLike):
        draws = [draws]
    paths: Iterable[str | Path] = getattr(draws, "csv_files", draws)  # type: ignore[arg-type]
    chains = [Output.read(Path(path)).after_warmup().numbers(names) for path in paths]
    return {name: np.stack([chain[name] for chain in chains]) for name in names}
