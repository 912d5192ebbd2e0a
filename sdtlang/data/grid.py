"""Where the table is in a grid of text cells, whether from a text file or a spreadsheet."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from sdtlang.data.cells import MISSING, NUMBER
from sdtlang.errors import Note

SAMPLE_ROWS = 200
_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)


def filled(row: Sequence[str]) -> set[int]:
    return {place for place, cell in enumerate(row) if cell.strip()}


def header_row(rows: Sequence[Sequence[str]]) -> int:
    """The first row that spans the columns in common use, which a title above it does not."""
    cells = [filled(row) for row in rows[:SAMPLE_ROWS]]
    wide = [row for row in cells if len(row) > 1] or [row for row in cells if row]
    uses = Counter(place for row in wide for place in row)
    common = {place for place, count in uses.items() if 2 * count >= len(wide)}
    # The first column may be row names, which have no heading.
    broad = [at for at, row in enumerate(cells) if row and 2 * len(row & common) >= len(common)]
    spanning = next((at for at in broad if max(cells[at]) >= max(common, default=0)), None)
    if spanning is None:
        return next((at for at, row in enumerate(cells) if row), 0)
    above = spanning - 1
    lacks_a_heading = above in broad and len(cells[above]) > 1 and not _has_number(rows[above])
    return above if lacks_a_heading and _has_number(rows[spanning]) else spanning


def _has_number(row: Sequence[str]) -> bool:
    return any(re.fullmatch(NUMBER, cell.strip()) for cell in row)


def table(
    header: Sequence[str], body: pd.DataFrame, origin: str
) -> tuple[pd.DataFrame, list[Note]]:
    """The named columns of `body`, without blank rows, repeated headers, units or a footer."""
    headings = [cell.strip() for cell in header] + [""] * (body.shape[1] - len(header))
    skipped = _rows_equal_to(body, [""] * len(headings)) | _rows_equal_to(body, headings)
    body = body[~skipped] if skipped.any() else body
    end = len(body)
    while end > max(1, len(body) - SAMPLE_ROWS) and _is_footer(list(body.iloc[end - 1]), headings):
        end -= 1
    notes = [
        Note(f"left out `{' '.join(row).strip()}` below the table in {origin}")
        for row in body.iloc[end:].to_numpy()
    ]
    start = _subheadings(body.iloc[: min(end, SAMPLE_ROWS)])
    notes += [
        Note(f"left out `{' '.join(row).strip()[:60]}` below the header in {origin}")
        for row in body.iloc[:start].to_numpy()
    ]
    body = body.iloc[start:end].reset_index(drop=True)
    kept = [at for at, name in enumerate(headings) if name or body[at].str.strip().ne("").any()]
    frame, renamings = named(body[kept], [headings[at] for at in kept])
    return frame, notes + renamings


def _rows_equal_to(body: pd.DataFrame, cells: Sequence[str]) -> np.ndarray:
    rows = np.arange(len(body))
    for place, cell in enumerate(cells):
        column = body[place] if len(rows) == len(body) else body[place].iloc[rows]
        rows = rows[(column.str.strip().str.lstrip("\ufeff") == cell).to_numpy()]
    equal = np.zeros(len(body), dtype=bool)
    equal[rows] = True
    return equal


def _subheadings(sample: pd.DataFrame) -> int:
    """How many rows hold units or questions: words that never recur, some above numbers."""
    for count in (2, 1):
        top = sample.iloc[:count].to_numpy().tolist()
        if len(sample) <= 2 * count or any(map(_has_number, top)):
            continue
        below = [{cell.strip() for cell in sample[at].iloc[count:]} for at in sample]
        if all(_is_subheading(row, below) for row in top):
            return count
    return 0


def _is_subheading(row: Sequence[str], columns: Sequence[set[str]]) -> bool:
    words = {at: row[at].strip() for at in filled(row) if row[at].strip() not in MISSING}
    if any(word in columns[at] for at, word in words.items()):
        return False
    values = (columns[at].difference(MISSING) for at in words)
    return any(cells and all(re.fullmatch(NUMBER, cell) for cell in cells) for cells in values)


def is_remark(row: Sequence[str], headings: Sequence[str]) -> bool:
    """Whether the row is one cell, at the left of a table too wide for that to be a trial."""
    named_places = filled(headings)
    return len(named_places) > 2 and filled(row) <= {min(named_places)}


def _is_footer(row: Sequence[str], headings: Sequence[str]) -> bool:
    label, *rest = (row[place].strip() for place in sorted(filled(row)))
    sums = _TOTAL.fullmatch(label) and all(re.fullmatch(NUMBER, cell) for cell in rest)
    return is_remark(row, headings) or bool(sums)


def named(frame: pd.DataFrame, headings: Sequence[str]) -> tuple[pd.DataFrame, list[Note]]:
    """One name for each column. Namesakes that differ all lose the name, so none is picked."""
    places: dict[str, list[int]] = {}
    for place, heading in enumerate(headings):
        places.setdefault(unicodedata.normalize("NFC", heading), []).append(place)
    columns, notes = {}, []
    for name, shared in places.items():
        first = frame.iloc[:, shared[0]]
        if name and all(first.equals(frame.iloc[:, place]) for place in shared[1:]):
            columns[name] = first
            continue
        columns |= {f"{name}...{place + 1}": frame.iloc[:, place] for place in shared}
        if name:
            new = " and ".join(f"`{name}...{place + 1}`" for place in shared)
            notes.append(Note(f"{len(shared)} columns are named `{name}`; they are now {new}"))
    return pd.DataFrame(columns, copy=False), notes
