"""Excel and OpenDocument spreadsheets."""

from pathlib import Path

import pandas as pd
from python_calamine import CalamineWorkbook

from sdtlang.data import grid
from sdtlang.data.frames import spelling
from sdtlang.errors import Error, Note, quote_all, suggest


def read_workbook(path: Path, sheet: str | None) -> tuple[pd.DataFrame, list[Note]]:
    """One sheet's table, with every cell as text, because numbers are often stored so."""
    with CalamineWorkbook.from_path(path) as workbook:
        sheets = {name: _cells(workbook, name, path) for name in workbook.sheet_names}
    if sheet is not None and sheet not in sheets:
        raise Error(f"{path} has no sheet named `{sheet}`", hint=suggest(sheet, sheets))
    tables = {
        name: _table(rows, path) for name, rows in sheets.items() if rows and sheet in (None, name)
    }
    if not tables:
        raise Error(f"{path} is empty")
    chosen = max(tables, key=lambda name: tables[name][0].size)
    frame, notes = tables.pop(chosen)
    if any(_is_rival(other, frame) for other, _ in tables.values()):
        raise Error(
            f"{path} has data on several sheets: {quote_all([chosen, *tables])}",
            hint=f"name one, as in `{path}#{chosen}`",
        )
    if tables:
        notes.append(Note(f"read sheet `{chosen}` of {path}, and not {quote_all(tables)}"))
    return frame, notes


def _cells(workbook: CalamineWorkbook, name: str, path: Path) -> list[list[str]]:
    has_merges = path.suffix.lower() != ".ods"
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=has_merges)
    rows = [[spelling(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    # A cell merged downwards, such as a participant's id, holds its value in its top row alone.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if has_merges else ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _table(rows: list[list[str]], path: Path) -> tuple[pd.DataFrame, list[Note]]:
    at = grid.header_row(rows)
    body = pd.DataFrame(rows[at + 1 :], columns=range(len(rows[at])), dtype="str")
    return grid.table(rows[at], body, str(path))


def _is_rival(other: pd.DataFrame, chosen: pd.DataFrame) -> bool:
    """Whether another sheet may be the data too, and is not just notes or a codebook."""
    alike = 2 * len(other.columns.intersection(chosen.columns)) > chosen.shape[1]
    return not other.empty and (alike or (other.shape[1] > 2 and 2 * len(other) > len(chosen)))
