import pandas as pd
import pytest

import sdtlang
from sdtlang.studies.experiment import Experiment, lay_out

CROSSED = "y ~ x * task + group + kind + (1 | id) + (1 | item)\nsignal(x)"
DESIGN = {
    "participants": {"id": 8},
    "stimuli": 16,
    "between": {"group": ["z", "a"]},
    "within": {"task": ["easy", "hard"]},
    "between_stimuli": {"kind": ["noun", "verb"]},
}


def trials(model, **options):
    return lay_out(sdtlang.parse(model), Experiment.of(options), [0, 1])


def test_a_crossed_design_is_balanced_and_counterbalanced():
    frame = trials(CROSSED, **DESIGN)
    assert len(frame) == 8 * 16
    assert not frame.duplicated(["id", "item"]).any()
    assert (frame.groupby("id").group.nunique() == 1).all()
    assert (frame.groupby("item").kind.nunique() == 1).all()
    assert list(frame.value_counts(["id", "kind", "task", "x"])) == [2] * 64
    assert list(frame.value_counts(["item", "group", "task", "x"])) == [1] * 128
    assert list(frame.group.cat.categories) == ["z", "a"]


def test_repeats_take_each_stimulus_through_every_condition():
    frame = trials(CROSSED, **DESIGN, trials=64)
    assert list(frame.value_counts(["id", "item", "task", "x"])) == [1] * 8 * 64


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("y | trials(n) ~ sdt(x)", {"x": [0, 1], "n": [5, 5]}),
        ("y | weights(w) ~ sdt(x)", {"x": [0, 1], "w": [5, 5]}),
        ("y | trials(n) ~ mafc(2)", {"n": [10]}),
        (
            "counts(hits = h, misses = m, false_alarms = f, correct_rejections = r) ~ sdt()",
            {"h": [5], "f": [5], "m": [0], "r": [0]},
        ),
    ],
)
def test_a_model_of_counts_gets_a_row_for_each_condition(model, expected):
    pd.testing.assert_frame_equal(trials(model, trials=10), pd.DataFrame(expected))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"participants": 8}, "does not say which column"),
        ({"participants": {"id": 1}}, "needs that many `participants`"),
        ({"participants": {"id": 2.5}}, "whole number"),
        ({"participants": {"id": 10**9}}, "the limit is"),
        ({"trials": 20}, "such as 32"),
        ({"within": None}, "reads `task`"),
        ({"within": {"task": ["a", "a"]}}, "all different"),
        ({"within": ["task"]}, "must map columns"),
        ({"within": {"task": [1, 2], "group": [1, 2]}}, "`group` twice"),
        ({"stimuli": None}, "reads `item`"),
        ({"trails": 3}, "did you mean `trials`"),
    ],
)
def test_mistakes(change, words):
    with pytest.raises(sdtlang.Error, match=words):
        trials(CROSSED, **DESIGN | change)
