"""R's .rds and .rda files, with the contrasts that their factors carry."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import rdata

from sdtlang.errors import Error, Note, quote_all, suggest


@dataclass(frozen=True)
class _Factor:
    values: pd.Categorical
    contrasts: Any


def read_r(path: Path, name: str | None) -> pd.DataFrame:
    constructors: dict[str | bytes, Any] = {
        "factor": _factor,
        "ordered": _factor,
        "data.frame": _data_frame,
    }
    with warnings.catch_warnings():
        # rdata warns of each class that it reads as its parent, such as a tibble.
        warnings.simplefilter("ignore")
        content = rdata.read_rds(path, constructor_dict=constructors, default_encoding="utf_8")
    objects = content if isinstance(content, dict) else {path.stem: content}
    frames = {str(key): value for key, value in objects.items() if isinstance(value, pd.DataFrame)}
    if not frames:
        raise Error(f"{path} holds no data frame")
    if name is None and len(frames) > 1:
        raise Error(
            f"{path} holds several data frames: {quote_all(frames)}",
            hint=f"name one, as in `{path}#{next(iter(frames))}`",
        )
    if name is not None and name not in frames:
        raise Error(f"{path} has no data frame named `{name}`", hint=suggest(name, frames))
    return frames[name or next(iter(frames))]


def _factor(codes: Any, attributes: Mapping[str, Any]) -> _Factor:
    # `addNA` makes a missing level, which pandas cannot hold.
    levels = [None if level is None else str(level) for level in attributes["levels"]]
    labels = np.array([None, *levels], dtype=object)[np.ma.filled(codes, 0)]
    known = [level for level in levels if level is not None]
    values = pd.Categorical(labels, known, ordered="ordered" in attributes["class"])
    return _Factor(values, attributes.get("contrasts"))


def _data_frame(columns: Mapping[str, Any], attributes: Mapping[str, Any]) -> pd.DataFrame:
    values, contrasts, notes = {}, {}, []
    for key, column in columns.items():
        name = str(key)
        if isinstance(column, _Factor):
            values[name] = pd.Series(column.values)
            if column.contrasts is not None:
                contrasts[name] = _coding(column.contrasts)
        elif hasattr(column, "dtype") and column.shape[1:] in ((), (1,)):
            # `scale` leaves a matrix of one column.
            values[name] = pd.Series(np.ma.ravel(column))
        else:
            notes.append(Note(f"left out `{name}`, which has several values in each row"))
    frame = pd.DataFrame(values)
    frame.attrs = {"contrasts": contrasts, "notes": notes}
    return frame


def _coding(contrasts: Any) -> dict[str, Any]:
    matrix = np.asarray(contrasts)
    if matrix.dtype.kind == "U":
        return {"function": str(matrix[0])}
    names = contrasts.indexes.get(contrasts.dims[-1]) if hasattr(contrasts, "dims") else None
    return {
        "matrix": matrix.astype(float).tolist(),
        "names": None if names is None else [str(name) for name in names.values],
    }
