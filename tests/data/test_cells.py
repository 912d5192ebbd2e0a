import numpy as np
import pandas as pd
import pytest

from sdtlang.data import why_not_numbers
from sdtlang.data.cells import typed


def column(cells, beside=None):
    text = pd.DataFrame({"x": cells, "other": beside or "a"}, dtype="str")
    return typed(text)[0]["x"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "-2", "+3", "−4"], [1, -2, 3, -4]),
        (["01", "02", "10"], [1, 2, 10]),
        (["1", "1.0", "-0", "0"], [1, 1, 0, 0]),
        ([".5", "5.", "1e-05", "1E+20", "-Inf"], [0.5, 5, 1e-5, 1e20, -np.inf]),
        (["0,5", "1,234"], [0.5, 1.234]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["1", "", "NA", "NaN"], [1, np.nan, np.nan, np.nan]),
        (["TRUE", "false", "True"], [True, False, True]),
        (["TRUE", "", "FALSE"], [1, np.nan, 0]),
        (["None", "null", "N/A", "nan", "NA"], ["None", "null", "N/A", "nan", None]),
        (["a ", " a", "A"], ["a", "a", "A"]),
        (["007", "7"], ["007", "7"]),
        (["1.1", "1.10"], ["1.1", "1.10"]),
        (["1E2", "100"], ["1E2", "100"]),
        (["9007199254740993", "1"], ["9007199254740993", "1"]),
    ],
)
def test_what_cells_hold(cells, expected):
    pd.testing.assert_series_equal(column(cells), pd.Series(expected, name="x"), check_exact=True)


@pytest.mark.parametrize(
    ("cell", "beside", "expected"),
    [("1,234", "0,5", 1.234), ("1,234", "0.5", "1,234"), ("1.234", "0,5", "1.234")],
)
def test_other_columns_show_what_a_mark_means(cell, beside, expected):
    assert column([cell], beside)[0] == expected


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "NA", "2", "n/a"], "mostly numbers, but data row 4 has `n/a`"),
        (["0.5", "(0.3)", "(0.2)"], "data row 2 has `(0.3)`"),
        (["987", "1,234"], "thousands separators or decimal marks: data row 2 has `1,234`"),
        (["987", "1.234"], "thousands separators or decimal marks: data row 2 has `1.234`"),
        (["0.5", "1 234.5"], "thousands separators or decimal marks: data row 2 has `1 234.5`"),
        (["007", "8", "7"], "data row 3 has `7`, and an earlier row `007`"),
    ],
)
def test_an_odd_column_gives_its_cause_when_asked(cells, message):
    error = why_not_numbers(column(cells))
    assert "`x`" in error.message and message in error.message


@pytest.mark.parametrize("values", [["a", "b", "1"], ["1", "2"], [1, 2], ["25%", "50%"]])
def test_labels_and_numbers_are_not_odd(values):
    assert why_not_numbers(pd.Series(values)) is None


def test_rows_keep_their_numbers_after_a_filter():
    assert "data row 5" in why_not_numbers(column(["?", "1", "2", "3", "."])[1:]).message


def test_levels_merged_by_trimming_are_pointed_out():
    (note,) = typed(pd.DataFrame({"g": ["a", "a ", "b "]}))[1]
    assert "`a` in `g`" in note.message
