import pytest

from sdtlang.syntax import deparse, match_arguments, parse_expression
from tests.syntax.marked import assert_refused


def matched(text):
    arguments = match_arguments(parse_expression(text), ["x", "levels", "labels", "...", "sep"], 1)
    return {name: deparse(value) for name, value in arguments.items()}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("f(1, 2)", {"x": "1", "levels": "2"}),
        ("f(2, x = 1)", {"x": "1", "levels": "2"}),
        ("f(lab = 3, 1, 2)", {"x": "1", "levels": "2", "labels": "3"}),
        ("f(1, l = 3, levels = 2)", {"x": "1", "levels": "2", "labels": "3"}),
        ("f(1, sep = 4)", {"x": "1", "sep": "4"}),
    ],
)
def test_exact_then_partial_then_by_position(text, expected):
    assert matched(text) == expected


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ("f(1, «l = 2»)", "more than one"),
        ("f(1, «levles = 2»)", "did you mean `levels`"),
        ("f(1, «se = 2»)", "no argument"),
        ("f(x = 1, «x = 2»)", "twice"),
        ("f(1, 2, 3, «4»)", "too many"),
        ("«f(levels = 2)»", "needs its argument `x`"),
    ],
)
def test_mistakes_are_located(marked, words):
    assert_refused(matched, marked, words)
