import numpy as np
import pandas as pd
import pytest

from sdtlang.columns import as_factor, evaluate
from sdtlang.errors import Error
from sdtlang.syntax import parse_expression
from tests.design.cases import TRIALS, fixture


def column(text, frame=TRIALS):
    return evaluate(parse_expression(text), frame)


@pytest.mark.parametrize("case", fixture("columns"), ids=lambda case: case["expression"])
def test_expressions_equal_r(case):
    result = column(case["expression"])
    first = [None if pd.isna(value) else value for value in result.head(12).tolist()]
    assert first == [
        pytest.approx(x, rel=1e-8) if isinstance(x, float) else x for x in case["first"]
    ]
    assert (list(result.cat.categories) if result.dtype == "category" else []) == case["levels"]


def test_text_is_sorted_as_r_sorts_it():
    in_r = ["_a", "-1", "10", "2", "a", "A", "a b", "a_c", "a-d", "a.e", "a1", "ab", "B", "é", "Z"]
    assert list(as_factor(pd.Series(sorted(in_r))).cat.categories) == in_r


@pytest.mark.parametrize(
    "values",
    [
        pd.array([1, None, 0], dtype="Int64"),
        pd.array([1, None, 0], dtype="float32[pyarrow]"),
        pd.array([True, None, False], dtype="boolean"),
        np.array([1, None, 0], dtype=object),
        pd.Categorical([1, None, 0]),
    ],
)
def test_any_dtype_is_read(values):
    result = column("v == 1", pd.DataFrame({"v": values}, index=[7, 8, 9]))
    assert result.to_dict() == {7: True, 8: None, 9: False}


def test_the_first_case_that_holds_gives_the_value():
    frame = pd.DataFrame({"v": [1, 5, 9, None]})
    cases = "v < 3 ~ 'low', v < 7 ~ 'mid'"
    assert column(f"case_when({cases}, .default = 'x')", frame).tolist() == ["low", "mid", "x", "x"]
    assert column(f"case_when({cases})", frame).isna().tolist() == [False, False, True, True]


def test_long_identifiers_stay_apart():
    assert as_factor(pd.Series([2**60, 2**60 + 1])).nunique() == 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("f + 1", "`f` must be a number, but is `"),
        ("f > 1", "in data row 1"),
        ("factor(k) * 2", "as.numeric(as.character(factor(k)))"),
        ("f == c('A', 'b')", "`%in%`"),
        ("c(1, 2)", "not one for each row"),
        ("f %in% g", "must be a list of values"),
        ("!f", "must be TRUE or FALSE"),
        ("lgo(x)", "did you mean `log`?"),
        ("system('ls')", "not a function that can be used on a column"),
        ("factor(g, levels = c('No', 'yes'))", "did you mean `Yes`?"),
        ("factor(g, levels = c('No', 'No'))", "names a level twice"),
        ("factor(g, labels = 'a')", "1 labels for 2 levels"),
        ("relevel(g, 'Maybe')", "has no level `Maybe`"),
        ("ordered(g) > 'Maybe'", "must be a level of the ordered factor"),
        ("scale(total)", "does not vary"),
        ("poly(old, 2)", "more than 2 distinct values"),
        ("poly(x, 2) + 1", "makes several columns"),
        ("paste(" + "site, " * 200 + "f)", "more than 1,000 characters"),
        ("case_when(x > 0)", "condition ~ value"),
        ("max(x, z)", "pmax()"),
        ("x %in% 1:1e12", "10,000 values"),
    ],
)
def test_mistakes(text, expected):
    with pytest.raises(Error) as caught:
        column(text)
    assert expected in str(caught.value)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("id != '03'", [True, False, True]),
        ("'03' == factor(id)", [False, True, False]),
        ("id %in% c('03', '12', 'x')", [False, True, True]),
        ("as.numeric(factor(id, levels = c('12', '03', '01')))", [3, 2, 1]),
        ("as.numeric(relevel(factor(id), '03'))", [2, 1, 3]),
        ("factor(id, labels = c('01', '1', '2')) == '01'", [True, False, False]),
    ],
)
def test_text_finds_the_number_that_it_spells(text, expected):
    assert column(text, pd.DataFrame({"id": [1, 3, 12]})).tolist() == expected


def test_accents_match_however_they_are_encoded():
    frame = pd.DataFrame({"\u00e9": ["\u00e9", "e"]})
    assert column("e\u0301 == 'e\u0301'", frame).tolist() == [True, False]
