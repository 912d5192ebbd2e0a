"""How large a design may be. Each limit is checked before the memory is taken."""

from sdtlang.errors import Error, Span

MAX_COLUMNS = 1000
MAX_COLUMNS_IN_ALL = 5000
MAX_CELLS = 200_000_000
MAX_CATEGORIES = 101
MAX_COUNT = 1e15
MAX_MAGNITUDE = 1e30
MAX_SEQUENCE = 10_000
MAX_DEGREE = 20
MAX_PASTED_LENGTH = 1000


def check_columns(columns: int, span: Span, limit: int = MAX_COLUMNS) -> None:
    if columns > limit:
        raise Error(
            f"this makes {columns:,} columns, and the limit is {limit:,}",
            span,
            "a factor with many levels belongs in a group term, as in (1 | id)",
        )


def check_cells(rows: int, columns: int, span: Span) -> None:
    if rows * columns > MAX_CELLS:
        raise Error(
            f"this design has {rows:,} rows by {columns:,} columns, "
            f"and the limit is {MAX_CELLS:,} cells",
            span,
            "count identical trials, and give the counts with `trials()` or `weights()`",
        )
