"""Frames of any dtypes, reduced to numbers, logicals, text and factors."""

from numbers import Real

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from sdtlang.arrays import LARGEST_EXACT_INTEGER
from sdtlang.data import grid
from sdtlang.data.cells import MISSING, composed, typed
from sdtlang.errors import Note


def plain(frame: pd.DataFrame) -> pd.DataFrame:
    """A copy with plain dtypes, text for names and rows numbered from 0."""
    index = [name for name in frame.index.names if name is not None and name not in frame.columns]
    flat = (frame.reset_index(index) if index else frame).reset_index(drop=True)
    flat.attrs = {}
    columns = pd.DataFrame(
        {at: _column(flat.iloc[:, at]) for at in range(flat.shape[1])}, copy=False
    )
    result, notes = grid.named(columns, [_heading(name) for name in flat.columns])
    contrasts = {}
    for name, coding in frame.attrs.get("contrasts", {}).items():
        levels = getattr(result[name].dtype, "categories", None) if name in result else None
        if levels is not None and len(coding.get("matrix", levels)) == len(levels):
            contrasts[name] = coding
        elif levels is not None:
            message = (
                f"the contrasts stored with `{name}` do not match its levels, and are not used"
            )
            notes.append(Note(message, warning=True))
    earlier = [note for note in frame.attrs.get("notes", ()) if isinstance(note, Note)]
    result.attrs = {"contrasts": contrasts, "notes": earlier + notes}
    return result


def spelling(value: object) -> str:
    """A value as a text file would hold it."""
    match value:
        case bool() | np.bool_():
            return "TRUE" if value else "FALSE"
        case bytes():
            return value.decode(errors="backslashreplace")
        case float() if value.is_integer() and abs(value) < LARGEST_EXACT_INTEGER:
            return str(int(value))
    return str(value)


def _heading(name: object) -> str:
    parts = name if isinstance(name, tuple) else (name,)
    return "_".join(filter(None, map(spelling, parts))).strip()


def _column(column: pd.Series) -> pd.Series:
    dtype = column.dtype
    if isinstance(dtype, pd.SparseDtype):
        return _column(pd.Series(np.asarray(column)))
    if isinstance(dtype, pd.ArrowDtype) and pa.types.is_dictionary(dtype.pyarrow_dtype):
        return _column(pa.array(column).to_pandas())
    if isinstance(dtype, pd.CategoricalDtype):
        return _factor(column)
    if types.is_bool_dtype(dtype):
        return column.astype("Float64").astype(float) if column.hasnans else column.astype(bool)
    if types.is_integer_dtype(dtype):
        if (column.astype(float).abs() >= LARGEST_EXACT_INTEGER).any():
            # As floats, which is how models see numbers, such ids would merge.
            return _text(column.astype(object))
        return column.astype(float if column.hasnans else np.int64)
    if types.is_float_dtype(dtype):
        return _floats(column)
    if dtype.kind == "m":
        return pd.Series(column.dt.total_seconds(), dtype=float)
    if types.infer_dtype(column) in ("string", "bytes") or dtype.kind == "M":
        return _text(column)
    return _objects(column)


def _floats(column: pd.Series) -> pd.Series:
    if getattr(column.dtype, "itemsize", 8) == 8:
        return column.astype(float)
    # Through the shortest decimal, so that a float32 0.1 still equals the 0.1 in a filter.
    codes, distinct = pd.factorize(
        column.to_numpy(np.float32, na_value=np.nan), use_na_sentinel=False
    )
    return pd.Series(distinct.astype(str).astype(float)[codes])


def _text(column: pd.Series) -> pd.Series:
    if not isinstance(column.dtype, pd.StringDtype):
        column = column.astype(object).map(spelling, na_action="ignore")
    text = column.astype("str")
    return composed(text.mask(text.isin(MISSING)))


def _objects(column: pd.Series) -> pd.Series:
    """Python objects, read as a file's cells would be."""
    return typed(_text(column).to_frame("cells"))[0]["cells"]


def _factor(column: pd.Series) -> pd.Series:
    levels = column.cat.categories
    if not all(isinstance(level, Real | np.bool_) for level in levels):
        labels = pd.Index(composed(pd.Series([spelling(level) for level in levels], dtype="str")))
        kept = labels[~labels.isin(MISSING)].unique()
        codes = np.append(kept.get_indexer(labels), -1)[column.cat.codes]
        return pd.Series(pd.Categorical.from_codes(codes, kept, ordered=column.cat.ordered))
    return column
