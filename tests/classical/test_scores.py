import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import sdtlang
from sdtlang import Error
from sdtlang.classical import roc_curves

NOISE, SIGNAL = [9, 0, 5, 2], [1, 3, 4, 12]
LABELS = ["sure new", "new", "old", "sure old"]
LONG = pd.DataFrame({"old": np.repeat([0, 1], 4), "r": [1, 2, 3, 4] * 2, "n": NOISE + SIGNAL})
TRIALS = LONG.loc[LONG.index.repeat(LONG["n"])]
WORDS = TRIALS.assign(r=[LABELS[r - 1] for r in TRIALS["r"]])
RATED = {"score": "r", "signal": "old"}

LAYOUTS = {
    "trials": (TRIALS, RATED),
    "long counts": (LONG, {**RATED, "count": "n"}),
    "expressions": (TRIALS.assign(r=-TRIALS["r"]), {"score": "-r", "signal": "old != 0"}),
    "labels": (WORDS, {**RATED, "levels": LABELS}),
    "ordered factor": (WORDS.astype({"r": pd.CategoricalDtype(LABELS, True)}), RATED),
    "factor in a chosen order": (WORDS.astype({"r": pd.CategoricalDtype(LABELS)}), RATED),
    "numbers as text": (TRIALS.assign(r=(TRIALS["r"] * 4 - 6).astype(str)), RATED),
    "a row a class": (
        pd.DataFrame([[1, *SIGNAL], [0, *NOISE]], columns=["old", *"abcd"]),
        {"counts": "a,b,c,d", "signal": "old"},
    ),
    "one row": (
        pd.DataFrame([SIGNAL + NOISE], columns=list("abcdwxyz")),
        {"signal_counts": list("abcd"), "noise_counts": list("wxyz")},
    ),
    "a row a rating": (
        pd.DataFrame({"r": [1, 2, 3, 4], "old": SIGNAL, "new": NOISE})[::-1],
        {"score": "r", "signal_counts": "old", "noise_counts": "new"},
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_curve(layout):
    frame, options = LAYOUTS[layout]
    table = sdtlang.roc(frame, **options, partial=0.2)
    wins = stats.mannwhitneyu(np.repeat(range(4), SIGNAL), np.repeat(range(4), NOISE)).statistic
    assert table["auc"][0] == approx(wins / sum(NOISE) / sum(SIGNAL))
    pd.testing.assert_frame_equal(table, sdtlang.roc(TRIALS, **RATED, partial=0.2))


def test_thresholds_are_named_by_their_labels():
    table = roc_curves(WORDS, **RATED, levels=LABELS).thresholds()
    assert table["threshold"].tolist() == LABELS[1:]
    assert table["hits"].tolist() == [19, 16, 12] and table["false_alarms"].tolist() == [7, 7, 2]


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (WORDS, {}, "no known order"),
        (WORDS.astype({"r": "category"}), {}, "no known order"),
        (WORDS, {"levels": LABELS[:3]}, "must be one of.*`sure old`"),
        (LONG.assign(r=[*"1234123", "?"]), {}, r"data row 8 has `\?`"),
        (LONG.assign(r=np.inf), {}, "must be finite"),
        (LONG, {"signal": None}, "needs `score` and `signal`"),
        (LONG, {"score": None, "counts": "n"}, "a column of counts for each rating"),
        (LONG, {"by": "old"}, "no curve"),
        (LONG, {"partial": 10}, "between 0 and 1"),
        (LONG, {"replicates": 5}, "from 100"),
        (LONG, {"participant": "n", "interval": "delong"}, "cannot go with"),
        (LONG.assign(id=1), {"participant": "id"}, "only one participant"),
    ],
)
def test_mistakes(frame, options, message):
    with pytest.raises(Error, match=message):
        sdtlang.roc(frame, **{**RATED, **options})
