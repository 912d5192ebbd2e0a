import pytest
from hypothesis import given, settings, strategies as st

from sdtlang.syntax import deparse, parse_expression, quote_name, quote_string
from sdtlang.syntax.printer import exact_number

# Each right side is what `deparse` gives in R 4.
AS_IN_R = [
    ("I( x^2/3 )", "I(x^2/3)"),
    ("log(x+1,base=2)", "log(x + 1, base = 2)"),
    ("a*b-c:d", "a * b - c:d"),
    ("(a%in%b)&!c", "(a %in% b) & !c"),
    ("x=='a'", 'x == "a"'),
    ("`a b`+`c`", "`a b` + c"),
    ("c(.50,100000,123456,.0001,.001,1e15)", "c(0.5, 1e+05, 123456, 1e-04, 0.001, 1e+15)"),
    ("0.1234567890123456789", "0.123456789012346"),
    ("x[,1]$y", "x[, 1]$y"),
    ("x^-2", "x^-2"),
]


@pytest.mark.parametrize(("text", "expected"), AS_IN_R)
def test_spells_as_r_does(text, expected):
    assert deparse(parse_expression(text)) == expected


@settings(max_examples=150, derandomize=True, database=None, deadline=None)
@given(st.text(st.characters(min_codepoint=1, codec="utf-8"), min_size=1), st.floats(0, 1e300))
def test_any_name_text_or_number_reads_back(text, number):
    assert parse_expression(quote_name(text)).text == text
    assert parse_expression(quote_string(text)).value == text
    assert parse_expression(exact_number(number)).value == number
