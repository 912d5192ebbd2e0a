"""The options and the printing that all commands share."""

import argparse
import csv
import json
import math
import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from sdtlang.errors import Note, printable

if TYPE_CHECKING:
    import pandas as pd

# A spreadsheet takes these for a number or for text, though they start as a formula can.
_SIGNED_NUMBER = re.compile(r"[-+](?:(?:[0-9]+[.,]?[0-9]*|[.][0-9]+)(?:[eE][-+]?[0-9]+)?%?)? *")
_WHOLE_NUMBER_COLUMNS = ("ess_bulk", "ess_tail")


def add_format(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format",
        choices=("table", "csv", "json"),
        default="table",
        help="a rounded table to read (the default), or csv or json at full precision",
    )


def add_data(parser: argparse.ArgumentParser, *, required: bool = True) -> None:
    """Adds DATA, a list of paths that `sdtlang.data.read` takes as it is."""
    parser.add_argument(
        "data",
        metavar="DATA",
        nargs="+" if required else "*",
        help="a .csv, .tsv, .xlsx, .sav, .rds, .rda or .parquet file, or several to stack",
    )


def comma_separated(text: str) -> list[str]:
    """The `type` of an option such as `--by A,B`. Backticks quote a name that has a comma."""
    names = (name.strip() for name in re.findall(r"(?:`[^`]*`|[^,])+", text))
    return [name.strip("`") for name in names if name]


def add_by(parser: argparse.ArgumentParser, help: str = "columns to split the table by") -> None:
    parser.add_argument(
        "--by", metavar="A,B", type=comma_separated, action="extend", default=[], help=help
    )


def print_notes(notes: Iterable[Note]) -> None:
    for note in notes:
        print(f"{'warning' if note.warning else 'note'}: {note}", file=sys.stderr)


def print_table(frame: "pd.DataFrame", format: str = "table") -> None:
    """Prints the table to standard output, and its notes to standard error."""
    names = [str(name) for name in frame.columns]
    columns = [_values(frame.iloc[:, place]) for place in range(len(names))]
    rows = zip(*columns, strict=True)
    if format == "csv":
        _write_csv([names, *rows] if len(frame) else [names])
    elif format == "json":
        records = [dict(zip(names, map(_json_value, row), strict=True)) for row in rows]
        print(json.dumps(records, indent=2, allow_nan=False, default=str))
    else:
        print(format_table(frame))
    sys.stdout.flush()
    print_notes(frame.attrs.get("notes", ()))


def format_table(frame: "pd.DataFrame") -> str:
    """The table rounded and aligned for reading."""
    columns = [_aligned(str(name), _values(column)) for name, column in frame.items()]
    return "\n".join("  ".join(cells).rstrip() for cells in zip(*columns, strict=True))


def _values(column: "pd.Series") -> list[object]:
    return [None if gap else x for x, gap in zip(column.tolist(), column.isna(), strict=True)]


def _write_csv(rows: Iterable[Sequence[object]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerows([_inert(x) if isinstance(x, str) else x for x in row] for row in rows)


def _inert(text: str) -> str:
    """Text that no spreadsheet runs, even one that splits cells at semicolons, tabs or lines."""

    def quoted(piece: re.Match[str]) -> str:
        start = piece[0].lstrip(' "')
        runs = start.startswith(("=", "@", "+", "-")) and not _SIGNED_NUMBER.fullmatch(start)
        return f"'{piece[0]}" if runs else piece[0]

    return re.sub(r"[^;\t\n]+", quoted, re.sub(r"\r\n?", "\n", text))


def _json_value(value: object) -> object:
    if isinstance(value, float) and math.isinf(value):
        # JSON has no infinity, and null would say that the value is unknown.
        return "Infinity" if value > 0 else "-Infinity"
    return value


def _aligned(name: str, values: list[object]) -> list[str]:
    numbers = [x for x in values if isinstance(x, int | float) and not isinstance(x, bool)]
    decimals = 0 if name in _WHOLE_NUMBER_COLUMNS else _decimals(numbers)
    texts = (name, *(_cell(value, decimals) for value in values))
    cells = [printable(text).replace("\n", " ") for text in texts]
    widths = [_width(cell) for cell in cells]
    widest = max(widths)
    gaps = [" " * (widest - width) for width in widths]
    return [gap + cell if numbers else cell + gap for cell, gap in zip(cells, gaps, strict=True)]


def _decimals(numbers: list[float]) -> int:
    sizes = [abs(x) for x in numbers if math.isfinite(x)]
    if all(size % 1 == 0 for size in sizes):
        return 0
    return 4 if max(sizes) < 0.1 else 3


def _cell(value: object, decimals: int) -> str:
    if value is None:
        return "NA"
    if not isinstance(value, float):
        return str(value)
    if 0 < abs(value) < 10**-decimals or abs(value) >= 1e9:
        return f"{value:.1e}"
    return f"{value + 0.0:.{decimals}f}"


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    visible = (c for c in text if not unicodedata.combining(c))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in visible)
