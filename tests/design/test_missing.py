import numpy as np
import pytest

from tests.design.cases import TRIALS, design, labels, mistake, notes


def test_only_columns_that_the_model_reads_drop_rows():
    built = design("y ~ x", x=TRIALS.x.where(TRIALS.index >= 3), z=np.nan)
    assert list(built.data.columns) == ["y", "x"]
    assert built.data.index.tolist() == list(range(3, 72))
    assert "dropped 3 of 72 rows: `x` is missing in 3" in notes(built)


def test_a_level_called_none_is_a_level():
    built = design("y ~ t", t=["None", "Bogus", "null"])
    assert (labels(built), len(built.data)) == (["Intercept", "tNone", "tnull"], 72)


def test_a_missing_condition_drops_its_row():
    built = design("y ~ 1; filter(w > 0)", w=[1, -1, np.nan])
    assert "keeps 24 of 72 rows; it could not be decided for 24" in notes(built)


def test_statements_run_in_file_order():
    before = design("y ~ s; s = scale(z); filter(z > 4)").columns.s
    after = design("y ~ s; filter(z > 4); s = scale(z)").columns.s
    assert before.mean() > 0.3 and after.mean() == pytest.approx(0)


def test_values_that_a_statement_loses_are_a_warning():
    built = design("y ~ f; f = factor(f, levels = c('b', 'A'))")
    assert "where `f` is `a b`" in notes(built, warning=True)


def test_a_filter_on_a_misspelt_value_is_a_warning():
    assert "did you mean `Yes`?" in notes(design("y ~ 1; filter(g != 'yes')"), warning=True)


def test_undefined_arithmetic_matters_only_where_it_is_fitted():
    assert len(design("y ~ v; v = ifelse(x > 0, log(x), 0)").data) == 72
    assert len(design("y ~ v; v = sqrt(x); filter(x > 0)").data) == (TRIALS.x > 0).sum()


@pytest.mark.parametrize("text", ["y ~ t", "y ~ (1 | t)"])
def test_levels_that_differ_only_in_case_or_spacing_are_a_warning(text):
    built = design(text, t=["easy", "Easy ", "hard"])
    assert "`easy`, `Easy ` of `t` differ only" in notes(built, warning=True)


@pytest.mark.parametrize(
    ("text", "columns", "expected"),
    [
        ("y ~ v; v = 1 + sqrt(w)", {"w": [1, -1]}, "`sqrt(w)` is not a number in data row 2"),
        ("y ~ x", {"x": np.nan}, "no rows are left: `x` is missing in 72"),
        ("y ~ 1; filter(g == 'yes')", {}, "`g` has `No`, `Yes`"),
        ("y ~ 1; filter(k)", {}, "must be TRUE or FALSE"),
        ("y ~ x; filter(z < 100); filter(w > 0)", {"w": [0, 1], "x": [1, 1, 1, np.inf]}, "row 4"),
    ],
)
def test_mistakes(text, columns, expected):
    assert expected in mistake(text, **columns)
