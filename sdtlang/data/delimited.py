"""CSV and TSV, as spreadsheets and experiment software save them."""

import csv
import io
import json
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from sdtlang.data import grid
from sdtlang.errors import Error, Note

if TYPE_CHECKING:
    from _csv import Reader

# A comma comes late because it may be a decimal mark, and a space because labels have them.
_SEPARATORS = "\t;|, "
_SAMPLE_CHARACTERS = 1 << 18


def read_delimited(path: Path) -> tuple[pd.DataFrame, list[Note]]:
    """The file's table, with every cell as text."""
    text = _decoded(path)
    opening = text[:_SAMPLE_CHARACTERS]
    samples = {mark: list(islice(_reader(opening, mark), grid.SAMPLE_ROWS)) for mark in _SEPARATORS}
    separator = max(_SEPARATORS, key=lambda mark: _longest_cut(samples[mark], mark))
    sample = samples[separator]
    if not any(map(grid.filled, sample)):
        raise Error(f"{path} is empty")
    at = grid.header_row(sample)
    header = sample[at]
    if _has_row_names(header, [row for row in sample[at + 1 :] if row], opening):
        header = ["", *header]
    body = _regular_body(text, separator, len(header)) if at == 0 else None
    if body is None:
        rows = islice(_numbered_rows(text, separator, path), at + 1, None)
        body = pd.DataFrame(
            list(_evened(rows, header, path)), columns=range(len(header)), dtype="str"
        )
    return grid.table(header, body, str(path))


def _decoded(path: Path) -> str:
    content = path.read_bytes()
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Error(
            f"line {line} of {path} is not in the UTF-8 encoding",
            hint="save the file again as UTF-8 (in Excel, as `CSV UTF-8` or as .xlsx)",
        ) from error


def _reader(text: str, separator: str) -> "Reader":
    # jsPsych stores whole pages and images in a cell.
    csv.field_size_limit(2**31 - 1)
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _longest_cut(rows: list[list[str]], separator: str) -> float:
    """The most successive rows that are cut in several cells. Only the right mark cuts a header."""
    widths = [len(row) for row in rows if row]
    if separator == " ":
        return 0.5 if len(set(widths)) <= 2 and min(widths, default=0) > 1 else 0
    runs = groupby(width > 1 for width in widths)
    return max((len(list(run)) for is_cut, run in runs if is_cut), default=0)


def _has_row_names(header: list[str], rows: list[list[str]], text: str) -> bool:
    """Whether R's `write.table` began each row with its number in quotes, under no heading."""
    return (
        bool(rows)
        and len(rows[0]) == len(header) + 1
        and all(row[0].isdigit() for row in rows)
        and len({row[0] for row in rows}) == len(rows)
        and f'\n"{rows[0][0]}"' in text
        and any(row[-1].strip() for row in rows)
    )


def _regular_body(text: str, separator: str, width: int) -> pd.DataFrame | None:
    """The rows below the first, through Arrow's far quicker parser, if nothing is irregular."""
    if separator == " " or text.count('"') % 2 or f'{separator} "' in text:
        return None
    names = [str(place) for place in range(width)]
    try:
        cells = pyarrow.csv.read_csv(
            pa.BufferReader(text.encode()),
            pyarrow.csv.ReadOptions(column_names=names),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    return pd.DataFrame({at: pd.Series(cells[at][1:], dtype="str") for at in range(width)})


def _numbered_rows(text: str, separator: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    # An open quote swallows the rest of the file, and so the blank line that is added here.
    reader = _reader(text + "\n\n", separator)
    line, previous = 1, None
    for row in reader:
        if previous:
            yield previous
        previous, line = (line, row), reader.line_num + 1
    if previous and previous[1]:
        raise Error(
            f"a quotation mark on line {previous[0]} of {path} is never closed",
            hint="close it or remove it",
        )


def _evened(
    rows: Iterator[tuple[int, list[str]]], header: list[str], path: Path
) -> Iterator[list[str]]:
    width, needed = len(header), max(grid.filled(header)) + 1
    for line, row in rows:
        short = len(row) < needed and not grid.is_remark(row, header) and grid.filled(row)
        if short or any(cell.strip() for cell in row[width:]):
            raise Error(
                f"line {line} of {path} has {len(row)} cells, but the header has {needed}",
                hint="give every row a cell for each column"
                if short
                else "name every column, and put quotes around a cell that holds the separator",
            )
        yield row[:width] + [""] * (width - len(row))
