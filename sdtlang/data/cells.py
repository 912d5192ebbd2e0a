"""What columns of text cells hold: numbers, logicals or labels.

A column becomes numbers only when that loses and guesses nothing. Any other stays text, so that an
odd column is harmless until something needs its numbers and asks `why_not_numbers`.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sdtlang.arrays import LARGEST_EXACT_INTEGER, Floats, Indices
from sdtlang.errors import Error, Note

MISSING = ("", "NA", "NaN")
NUMBER = r"[-+−]?(?:(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?|[iI]nf)|nan"
_MAYBE_THOUSANDS = r"[-+−]?[1-9][0-9]{0,2}[.,][0-9]{3}"
_THOUSANDS = r"[-+−]?[1-9][0-9]{0,2}(?:[.,'’ \x{a0}\x{202f}][0-9]{3})+(?:[.,][0-9]+)?"
_ACCOUNTANTS = r"\([0-9.,]+\)|[0-9.,]+-"
# Stacked files may spell one column both ways.
_LOGICAL = "TRUE|True|true|FALSE|False|false|1|0"
_TRUTH = {"true": 1.0, "1": 1.0, "false": 0.0, "0": 0.0}


@dataclass(frozen=True)
class _Cells:
    """A column as its distinct spellings, which are few in most, and each row's place in them."""

    spellings: pd.Series
    codes: Indices
    padded_twin: str | None

    @staticmethod
    def of(column: pd.Series) -> "_Cells":
        codes, distinct = column.fillna("").factorize()
        trimmed = pd.Series(distinct, dtype="str").str.strip()
        spellings = composed(trimmed.mask(trimmed.isin(MISSING)))
        twin = None
        if (trimmed != distinct).any():
            twin = next(iter(spellings[spellings.duplicated()].dropna()), None)
        return _Cells(spellings, codes, twin)

    @cached_property
    def present(self) -> pd.Series:
        return self.spellings.dropna()

    @cached_property
    def is_numeric(self) -> bool:
        return bool(self.present.str.fullmatch(NUMBER).all())

    @cached_property
    def marks(self) -> set[str]:
        return {mark for mark in ".," if self.present.str.contains(mark, regex=False).any()}

    @cached_property
    def decimal_marks(self) -> set[str]:
        """The marks that some cell shows not to be thousands separators."""
        clear = self.present[~self.present.str.fullmatch(_MAYBE_THOUSANDS)]
        return {mark for mark in self.marks if clear.str.contains(mark, regex=False).any()}

    def doubtful_marks(self, file_marks: set[str]) -> set[str]:
        """Marks that may separate thousands, given those that the file uses for decimals."""
        unproven = self.marks - self.decimal_marks
        if not unproven:
            return unproven
        # Beside 987, 1.234 looks like a thousand and more.
        hundreds = self.present.str.fullmatch("-?[1-9][0-9]{2}").any()
        if file_marks == {","}:
            return unproven - {","}
        return unproven if hundreds and "." not in file_marks else unproven - {"."}

    @property
    def has_long_ids(self) -> bool:
        """Whether there are integers that would merge as floats."""
        large = self.spellings[np.abs(self.numbers) >= LARGEST_EXACT_INTEGER]
        return bool(large.str.fullmatch("-?[0-9]+").any())

    @cached_property
    def numbers(self) -> Floats:
        plain = self.spellings.str.replace(",", ".").str.replace("−", "-")
        return np.asarray(plain.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan))

    @cached_property
    def twins(self) -> list[str]:
        """Two spellings of one number that may be different labels: 007 and 7, 1.10 and 1.1."""
        if not (np.diff(np.sort(self.numbers[np.isfinite(self.numbers)])) == 0).any():
            return []
        bare = self.present.str.replace(r"^\+|[.,]0*$", "", regex=True)
        bare = bare.str.replace(",", ".").str.replace("−", "-").replace("-0", "0")
        kept = bare.drop_duplicates().index
        values = pd.Series(self.numbers[kept], index=kept).dropna()
        repeated = values[values.duplicated()]
        if repeated.empty:
            return []
        return list(self.spellings[values.index[values == repeated.iloc[0]][:2]])

    def values(self, file_marks: set[str]) -> pd.Series:
        if self.is_numeric and not (
            self.doubtful_marks(file_marks) or self.twins or self.has_long_ids
        ):
            return pd.Series(narrowed(self.numbers[self.codes]))
        if not self.is_numeric and self.present.str.fullmatch(_LOGICAL).all():
            truth = self.spellings.str.lower().map(_TRUTH).to_numpy(float)
            return pd.Series(truth[self.codes], dtype=float if np.isnan(truth).any() else bool)
        return pd.Series(self.spellings.array.take(self.codes))


def composed(text: pd.Series) -> pd.Series:
    """Accents joined to their letters. macOS stores them apart, which looks the same."""
    accented = text[text.str.contains(r"[^\x00-\x7f]", na=False)].unique()
    joined = {each: unicodedata.normalize("NFC", each) for each in accented}
    changes = {old: new for old, new in joined.items() if old != new}
    return text.mask(text.isin(changes), text.map(changes)) if changes else text


def narrowed(numbers: Floats) -> Floats | NDArray[np.int64]:
    """Whole numbers as integers, since a file may spell the label 1 as `1.0`."""
    whole = (np.abs(numbers) < LARGEST_EXACT_INTEGER).all() and (numbers == numbers.round()).all()
    return numbers.astype(np.int64) if whole else numbers


def typed(text: pd.DataFrame) -> tuple[pd.DataFrame, list[Note]]:
    """A table of text cells, with each column as what it holds."""
    columns = {name: _Cells.of(text[name]) for name in text.columns}
    marks = {m for cells in columns.values() if cells.is_numeric for m in cells.decimal_marks}
    notes = [
        Note(f"`{cells.padded_twin}` in `{name}` is read as one level, with or without spaces")
        for name, cells in columns.items()
        if cells.padded_twin and not cells.is_numeric
    ]
    return pd.DataFrame({name: cells.values(marks) for name, cells in columns.items()}), notes


def why_not_numbers(column: pd.Series) -> Error | None:
    """What kept a text column that is mostly numbers from being read as numbers, if anything.

    Rows are named by the index that `read` gave them, so the column may have been filtered.
    """
    if not isinstance(column.dtype, pd.StringDtype):
        return None
    column = column.dropna()
    cells = _Cells.of(column)
    plain = cells.spellings.str.fullmatch(NUMBER)
    grouped = cells.spellings.str.fullmatch(_THOUSANDS)
    bracketed = cells.spellings.str.fullmatch(_ACCOUNTANTS)
    if column.empty or (plain | grouped | bracketed).to_numpy()[cells.codes].mean() <= 0.5:
        return None

    def first(offending: pd.Series) -> str:
        place = int(offending.to_numpy()[cells.codes].argmax())
        return f"data row {column.index[place] + 1} has `{column.iloc[place]}`"

    name = f"`{column.name}`"
    if not (plain | grouped).all():
        return Error(
            f"column {name} is mostly numbers, but {first(~(plain | grouped))}",
            hint="only empty cells, NA and NaN are missing: mend such cells, or filter their "
            "rows out and use `as.numeric()`, or make the column a factor if these are labels",
        )
    if plain.all() and cells.twins:
        return Error(
            f"column {name} spells one number in two ways, which may be different labels: "
            f"{first(cells.spellings == cells.twins[1])}, and an earlier row `{cells.twins[0]}`",
            hint="spell each number one way, or make the column a factor if these are labels",
        )
    doubtful = "".join(map(re.escape, cells.marks - cells.decimal_marks))
    if plain.all() and not doubtful:
        return None
    offending = cells.spellings.str.contains(f"[{doubtful}]") if plain.all() else ~plain
    return Error(
        f"column {name} may have thousands separators or decimal marks: {first(offending)}",
        hint="save the file with decimal points, and without thousands separators",
    )
