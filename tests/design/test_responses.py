import numpy as np
import pandas as pd
import pytest

from sdtlang.design import SIGNAL_COLUMN, build
from sdtlang.model import parse
from tests.design.cases import TRIALS, design, mistake, notes

KEYS = ["j", "f", "f", "j", "None", "f"]
RATING_MODELS = ["r ~ sdt(old)", "r ~ old; family(cumulative(probit))"]


@pytest.mark.parametrize(
    ("no", "yes"),
    [
        (0, 1),
        (-1, 1),
        (2, 10),
        ("2", "10"),
        (False, True),
        ("No", "YES"),
        ("false", "True"),
        ("new", "Old"),
        ("Absent", "Present"),
        ("noise", "signal"),
    ],
)
@pytest.mark.parametrize("statement", ["", "y = factor(y, levels = unique(y))"])
def test_which_value_is_yes(no, yes, statement):
    built = design(f"y ~ sdt(s); {statement}", y=[yes, no, no], s=[yes, no])
    assert built.ir.rows.counts[:3].tolist() == [[0, 1], [1, 0], [1, 0]]
    assert built.signal.is_signal[:2].tolist() == [True, False]
    assert f'"yes" where `y` is `{built.ir.categories[1]}`' in notes(built)


def test_a_factor_made_from_numbers_keeps_their_order():
    built = design("y ~ 1; y = factor(y, levels = c(1, 0), labels = c('lie', 'truth'))")
    assert built.ir.categories == ("truth", "lie")


@pytest.mark.parametrize(
    "statements",
    [
        "y = key == 'j'; filter(key != 'None')",
        "filter(key %in% c('f', 'j')); y = key == 'j'",
        "y = key %in% 'j'",
    ],
)
def test_the_ways_past_time_outs(statements):
    assert design(f"y ~ 1; {statements}", key=KEYS).ir.rows.counts[:, 1].sum() == 24


@pytest.mark.parametrize("text", RATING_MODELS)
@pytest.mark.parametrize(
    ("ratings", "scale", "empty"),
    [
        ([4, 1, 2], [1, 2, 3, 4], "`3`"),
        ([0, 1, 2], [0, 1, 2], None),
        ([3, -1, -3, -2, 1, 2], [-3, -2, -1, 0, 1, 2, 3], "`0`"),
        ([2, 3, 4], [1, 2, 3, 4], "`1`"),
        (["9", "10", "11"], [9, 10, 11], None),
        ([50, 60, 80], [50, 60, 70, 80], "`70`"),
    ],
)
def test_the_rating_scale_is_kept(text, ratings, scale, empty):
    built = design(text, r=ratings)
    assert built.ir.categories == tuple(map(str, scale))
    assert built.ir.rows.counts.argmax(axis=1)[0] == scale.index(int(ratings[0]))
    warnings = notes(built, warning=True)
    assert f"is never {empty}" in warnings if empty else not warnings


@pytest.mark.parametrize("text", RATING_MODELS)
def test_an_ordered_factor_keeps_its_order_and_unused_levels(text):
    scale = ("sure new", "maybe new", "maybe old", "sure old")
    ratings = pd.Categorical(np.resize(scale[1:], len(TRIALS)), scale, ordered=True)
    assert design(text, r=ratings).ir.categories == scale


def test_one_person_who_always_answers_1_has_the_same_scale():
    built = design(
        "r | thres(gr = id) ~ old; family(cumulative)", r=TRIALS.r.where(TRIALS.id != "p3", 1)
    )
    names = [each.name for each in built.ir.unknowns if "p3" in each.name]
    assert names == [f"b_Intercept[p3,{number}]" for number in (1, 2, 3)]


def test_confidence_joins_the_answer_into_one_scale():
    built = design("y | confidence(r) ~ sdt(old); mratio ~ 1", y=[0, 0, 1, 1], r=[1, 0, 0, 1])
    assert built.ir.categories == ("0, 1", "0, 0", "1, 0", "1, 1")
    assert built.ir.rows.counts[:4].tolist() == np.eye(4).tolist()


def test_counts_are_trials_times_weights():
    built = design("hits | trials(total) + weights(m) ~ 1", hits=[10], m=[2, 0])
    assert built.ir.rows.counts[:2].tolist() == [[40, 20], [0, 0]]
    assert built.trials[:2].tolist() == [60, 0]


def test_outcome_counts_become_a_noise_row_and_a_signal_row():
    built = design("counts(a, b, c, d) ~ sdt()", a=1, b=2, c=3, d=4)
    assert built.ir.rows.counts[:2].tolist() == [[4, 3], [2, 1]]
    assert built.signal.sources == built.predictor_sources == (SIGNAL_COLUMN,)
    assert built.data[SIGNAL_COLUMN].tolist() == built.signal.is_signal.tolist() == [0, 1] * 72
    assert built.data.index[:4].tolist() == [0, 0, 1, 1]


def test_a_design_to_simulate_needs_no_response():
    model = parse("yes | weights(m) ~ sdt(s)\nyes = key == 'j'\nfilter(key != 'None')\ns = old > 0")
    built = build(model, TRIALS, categories=("1", "2", "3"))
    assert built.ir.rows.counts.tolist() == [[0, 0, 0]] * len(TRIALS)
    assert built.trials.tolist() == TRIALS.m.tolist()


@pytest.mark.parametrize("value", [1, 0, True, "Yes"])
def test_a_response_that_never_changes_is_a_warning_where_it_can_be_read(value):
    built = design("y ~ 1", y=value)
    assert built.ir.rows.counts[0].tolist() == ([0, 1] if value else [1, 0])
    assert "is never" in notes(built, warning=True)


@pytest.mark.parametrize(
    ("text", "columns", "expected"),
    [
        ("y ~ 1", {"y": ["lie", "truth"]}, 'add `y = y == "lie"` or `y = y == "truth"`'),
        ("y ~ sdt(old)", {"y": ["yes", "old"]}, 'means "yes"'),
        ("y ~ 1", {"y": ["yes", "no", "Yes"]}, "differ only in case or spacing"),
        ("y ~ 1", {"y": 2}, "is always `2`"),
        ("y ~ 1", {"y": ["0", "1", "."]}, "data row 3 has `.`"),
        ("r ~ 1", {}, "must have two values"),
        ("y ~ 1; y = key == 'j'", {"key": KEYS}, "`None` (12 rows)"),
        ("y ~ 1; y = key == 'j'", {"key": KEYS}, 'filter(key %in% c("j", "f"))'),
        ("y ~ 1; y = as.numeric(key == 'j')", {"key": KEYS}, 'write key %in% "j"'),
        ("y ~ sdt(old); y = ifelse(key != 'f', 1, 0)", {"key": KEYS}, "time-outs"),
        ("o ~ sdt(old)", {}, "ordered(o, levels ="),
        ("r ~ sdt(old)", {"r": [1, 2, 2.5]}, "must be an integer, but is `2.5` in data row 3"),
        ("r ~ sdt(old)", {"r": [1, 2, 3, 99]}, "runs from 1 to 99"),
        ("r ~ sdt(old)", {"r": np.arange(72) * 2}, "the limit is 101"),
        ("r | thres(500) ~ 1; family(cumulative)", {}, "the limit is 101"),
        ("r | thres(2) ~ 1; family(cumulative)", {}, "has 4 ratings"),
        ("r ~ 1; family(cumulative)", {"r": 1}, "needs two values or more"),
        ("r ~ sdt(old); mratio ~ 1", {"r": [1, 2, 3]}, "even scale"),
        ("y ~ sdt(old); spacing ~ 1", {}, "`spacing` is for ratings"),
        ("hits | trials(total) ~ 1", {"hits": [1, 31]}, "is `31` in data row 2"),
        ("hits | trials(total) ~ 1", {"hits": [1, 0.5]}, "must be a whole number"),
        ("hits | trials(total) ~ 1", {"total": [30, -1]}, "is `-1` in data row 2"),
        ("y | weights(x) ~ 1", {}, "zero or more"),
        ("y | weights(w) ~ 1", {"w": 0}, "no trials are left"),
        ("counts(m, m, m, x) ~ sdt()", {}, "`x` must be a whole number"),
        ("y ~ mafc(k)", {}, "must be a whole number, 2 or more"),
    ],
)
def test_mistakes(text, columns, expected):
    assert expected in mistake(text, **columns)
