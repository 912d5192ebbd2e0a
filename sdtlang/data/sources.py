"""From whatever a user calls data to a DataFrame."""

import glob
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol, TypeAlias, runtime_checkable

import pandas as pd

from sdtlang.data.cells import composed, typed
from sdtlang.data.frames import plain, spelling
from sdtlang.data.notes import attached
from sdtlang.errors import Error, Note, quote_all, suggest

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_R_FILES = (".rds", ".rda", ".rdata")
_TYPED_FILES = (*_R_FILES, ".sav", ".zsav", ".parquet")


@runtime_checkable
class ForeignFrame(Protocol):
    """A polars frame or an Arrow table."""

    def to_pandas(self, *, integer_object_nulls: bool) -> pd.DataFrame: ...


Data: TypeAlias = (
    str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | pd.DataFrame | ForeignFrame
)


def read(source: Data) -> pd.DataFrame:
    """Data from a path, a glob, a list of paths, or a pandas or polars frame.

    Columns are float, int, bool, `str` or Categorical; logicals with gaps are floats. Several files
    are stacked, with their stems in a column `file`. `attrs["contrasts"]` holds the codings that R
    factors carry, and `attrs["notes"]` what a user should know about the reading.
    """
    if isinstance(source, pd.DataFrame):
        frame = plain(source)
    elif isinstance(source, str | os.PathLike):
        frame = _read_files([source])
    elif isinstance(source, list | tuple) and all(isinstance(s, str | os.PathLike) for s in source):
        frame = _read_files(source)
    elif isinstance(source, ForeignFrame):
        frame = _from_foreign(source)
    else:
        raise Error(
            f"data cannot be a `{type(source).__name__}`",
            hint="give a path, a list of paths, or a pandas or polars DataFrame",
        )
    if frame.empty:
        raise Error("the data have no rows")
    frame.attrs["notes"] = attached(frame.attrs["notes"])
    return frame


def _from_foreign(source: ForeignFrame) -> pd.DataFrame:
    frame = plain(source.to_pandas(integer_object_nulls=True))
    # Unlike an Enum's, the levels of a polars Categorical are in no order that anyone chose.
    factors = frame.select_dtypes("category")
    return frame.astype({name: "str" for name in factors if not factors[name].cat.ordered})


def _read_files(patterns: Sequence[str | os.PathLike[str]]) -> pd.DataFrame:
    names = [os.path.expanduser(pattern) for pattern in patterns]
    files = [file for name in names for file in _matches(name)]
    # Excel keeps a lock file beside each open workbook, which `*.xlsx` also matches.
    files = [(path, part) for path, part in files if not path.name.startswith("~$")]
    if not files:
        raise Error("no data file was given")
    seen = set()
    for path, part in files:
        if (path.resolve(), part) in seen:
            raise Error(f"{path} is given twice, which would count its trials twice")
        seen.add((path.resolve(), part))
    frames = [_read_file(path, part) for path, part in files]
    stacked = _stacked(frames, [path for path, _ in files])
    if len(files) > 1 or (not os.path.exists(names[0]) and files[0][1] is None):
        column = "file"
        while column in stacked:
            column = f"source_{column}"
        labels = composed(pd.Series(_labels(files), dtype="str"))
        stacked[column] = labels.repeat([len(frame) for frame in frames]).array
    return stacked


def _stacked(frames: list[pd.DataFrame], paths: list[Path]) -> pd.DataFrame:
    notes = [note for frame in frames for note in frame.attrs["notes"]]
    notes += _absent_columns(frames, paths) + _respelled_columns(frames, paths)
    contrasts = _shared_contrasts(frames)
    as_text = [path.suffix.lower() not in _TYPED_FILES for path in paths]
    if any(as_text):
        # Typed together, so that 007 in one file and 7 in another are seen to differ.
        cells = [f if text else _cells(f) for f, text in zip(frames, as_text, strict=True)]
        stacked, trimmings = typed(pd.concat(cells, ignore_index=True))
        notes += trimmings
        if factors := {name: None for frame in frames for name in frame.select_dtypes("category")}:
            notes.append(
                Note(f"only some files order the levels of {quote_all(factors)}, so none does")
            )
    else:
        stacked = plain(pd.concat(_with_shared_levels(frames), ignore_index=True))
    stacked.attrs = {"contrasts": contrasts, "notes": notes}
    return stacked


def _matches(name: str) -> list[tuple[Path, str | None]]:
    """The files that a name stands for, each with the sheet or object named after `#`."""
    if os.path.isdir(name):
        raise Error(f"{name} is a folder", hint=f"name its files, as in `{Path(name, '*.csv')}`")
    if os.path.exists(name):
        return [(Path(name), None)]
    suffixes = "|".join(map(re.escape, _WORKBOOKS + _R_FILES))
    inside = re.fullmatch(f"(.*(?:{suffixes}))#(.+)", name, re.IGNORECASE)
    pattern, part = inside.groups() if inside else (name, None)
    found = [pattern] if os.path.exists(pattern) else sorted(glob.glob(pattern, recursive=True))
    if not found:
        neighbours = glob.glob(os.path.join(glob.escape(os.path.dirname(pattern)), "*.*"))
        hint = suggest(pattern, neighbours) if neighbours else None
        raise Error(f"no data file matches `{pattern}`", hint=hint)
    return [(Path(file), part) for file in found]


def _read_file(path: Path, part: str | None) -> pd.DataFrame:
    try:
        return _read_format(path, part)
    except (Error, MemoryError, ImportError):
        raise
    except OSError as error:
        raise Error(f"cannot read {path}: {error.strerror or error}") from error
    except Exception as error:
        # Each library has exceptions of its own for a damaged file.
        raise Error(
            f"cannot read {path}: {error or type(error).__name__}",
            hint=f"the file may be damaged, or not in the format that `{path.suffix}` stands for",
        ) from error


def _read_format(path: Path, part: str | None) -> pd.DataFrame:
    suffix = path.suffix.lower()
    if suffix in _R_FILES:
        from sdtlang.data.rfiles import read_r

        return plain(read_r(path, part))
    if suffix == ".parquet":
        return plain(
            pd.read_parquet(path, "pyarrow", to_pandas_kwargs={"integer_object_nulls": True})
        )
    if suffix in _TYPED_FILES:
        from sdtlang.data.spss import read_spss

        return plain(read_spss(path))
    if suffix in _WORKBOOKS:
        from sdtlang.data.workbooks import read_workbook

        frame, notes = read_workbook(path, part)
    else:
        from sdtlang.data.delimited import read_delimited

        frame, notes = read_delimited(path)
    frame.attrs = {"contrasts": {}, "notes": notes}
    return frame


def _cells(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.astype(object).map(spelling, na_action="ignore").astype("str")


def _absent_columns(frames: list[pd.DataFrame], paths: list[Path]) -> list[Note]:
    everywhere = list(dict.fromkeys(name for frame in frames for name in frame.columns))
    notes = []
    lacking: dict[tuple[str, ...], list[Path]] = {}
    for frame, path in zip(frames, paths, strict=True):
        if frame.columns.intersection(frames[0].columns).empty and path != paths[0]:
            raise Error(f"{path} has no column in common with {paths[0]}")
        if frame.empty:
            notes.append(Note(f"{path} has no rows"))
        elif absent := tuple(name for name in everywhere if name not in frame):
            lacking.setdefault(absent, []).append(path)
    return notes + [
        Note(
            f"there is no {quote_all(names, 5)} in {quote_all(files, 5)}: those values are missing"
        )
        for names, files in lacking.items()
    ]


def _respelled_columns(frames: list[pd.DataFrame], paths: list[Path]) -> list[Note]:
    """A heading retyped in one file would cost that whole participant."""
    first: dict[str, tuple[str, Path]] = {}
    notes = {}
    for frame, path in zip(frames, paths, strict=True):
        for name in frame.columns:
            other, origin = first.setdefault("".join(name.casefold().split()), (name, path))
            if other not in frame:
                message = f"`{name}` in {path} and `{other}` in {origin} are separate columns"
                hint = "if they are one, give it the same heading in every file"
                notes[name] = Note(message, hint=hint, warning=True)
    return list(notes.values())


def _with_shared_levels(frames: list[pd.DataFrame]) -> list[pd.DataFrame]:
    """Frames whose factors stay factors when stacked, though each may have levels of its own."""
    for name in frames[0].select_dtypes("category"):
        dtypes = [frame[name].dtype for frame in frames if name in frame]
        factors = [dtype for dtype in dtypes if isinstance(dtype, pd.CategoricalDtype)]
        if len(factors) < len(dtypes):
            continue
        fullest = max(factors, key=lambda dtype: len(dtype.categories))
        levels = list(dict.fromkeys(x for dtype in (fullest, *factors) for x in dtype.categories))
        ordered = fullest.ordered and len(levels) == len(fullest.categories)
        for frame in frames:
            values = frame[name].astype(object) if name in frame else [None] * len(frame)
            frame[name] = pd.Categorical(values, levels, ordered=ordered)
    return frames


def _shared_contrasts(frames: list[pd.DataFrame]) -> dict[str, object]:
    contrasts: dict[str, object] = frames[0].attrs["contrasts"]
    for frame in frames[1:]:
        theirs = frame.attrs["contrasts"]
        for name in contrasts.keys() | theirs.keys():
            if (
                contrasts.get(name) != theirs.get(name)
                or frame[name].dtype != frames[0][name].dtype
            ):
                raise Error(
                    f"the files code the factor `{name}` in different ways",
                    hint="save them with the same levels and contrasts, or with no contrasts",
                )
    return contrasts


def _labels(files: list[tuple[Path, str | None]]) -> list[str]:
    """Stems, or as much more of the paths as tells the files apart."""
    whole = [Path(os.path.abspath(path)) for path, _ in files]
    folder = os.path.commonpath([path.parent for path in whole])
    relative = [path.relative_to(folder) for path in whole]
    choices = (
        [path.stem for path in relative],
        [path.with_suffix("").as_posix() for path in relative],
        [
            path.as_posix() + (f"#{part}" if part else "")
            for path, (_, part) in zip(relative, files, strict=True)
        ],
    )
    return next(labels for labels in choices if len(set(labels)) == len(labels))
