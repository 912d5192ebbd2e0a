import runpy

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import sdtlang
from tests.shared import EXAMPLES
from tests.studies.cases import GROUPS, VALUES

PLAIN = {"dprime": 1.5, "c": 0.25}
HIT, FALSE_ALARM = stats.norm.cdf([0.5, -1])
OUTCOMES = "counts(hits = h, misses = m, false_alarms = f, correct_rejections = r) ~ sdt()"
SCRIPT = runpy.run_path(str(EXAMPLES / "simulate.py"))


@pytest.mark.parametrize(
    "model",
    [
        "y | trials(n) ~ x * group + (x | id)\nsignal(x)",
        "y | trials(n) ~ sdt(x)\ndprime + criterion ~ group + (1 |p| id)",
    ],
)
def test_people_have_the_means_sds_and_correlation_that_were_asked_for(model):
    data = sdtlang.simulate(model, values=VALUES, participants=1600, trials=3000, seed=1, **GROUPS)
    z = data.assign(z=stats.norm.ppf(data.y / data.n)).pivot(index=["group", "id"], columns="x").z
    people = pd.DataFrame({"dprime": z[1] - z[0], "c": -(z[1] + z[0]) / 2})
    for group, dprime in VALUES["dprime"].items():
        own = people.loc[group]
        assert list(own.mean()) == pytest.approx([dprime, 0.2], abs=0.045)
        assert list(own.std()) == pytest.approx([0.4, 0.25], rel=0.09)
        assert own.dprime.corr(own.c) == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize(
    ("model", "design"),
    [
        ("y ~ sdt(x)", {}),
        ("y ~ sdt(x)", {"answers": ["new", "old"]}),
        ("y | trials(n) ~ sdt(x)", {}),
        ("y | weights(n) ~ sdt(x)", {}),
        (OUTCOMES, {}),
        ('y = key == "j"\ny ~ sdt(x)', {"answers": ["f", "j"]}),
        ('y ~ sdt(kind != "new")', {"within": {"kind": ["old", "new"]}}),
    ],
)
def test_the_model_reads_back_the_rates_of_the_values(model, design):
    data = sdtlang.simulate(model, values=PLAIN, trials=40_000, seed=1, **design)
    read = sdtlang.compile(model, data).design
    counts, is_signal = read.ir.rows.counts, read.signal.is_signal
    assert counts[is_signal].sum() == counts[~is_signal].sum() == 20_000
    rates = [counts[side, 1].sum() / 20_000 for side in (is_signal, ~is_signal)]
    assert rates == pytest.approx([HIT, FALSE_ALARM], abs=0.01)


def test_ratings_follow_the_unequal_variance_model():
    cuts, scale = [-0.2, 0.6, 1.1], [-1, 0, 1, 2]
    values = {"dprime": 1.5, "sigma": 1.4, "threshold": cuts}
    model = "y | weights(n) ~ sdt(x)\nsigma ~ 1"
    data = sdtlang.simulate(model, values=values, trials=200_000, ratings=scale, seed=1)
    for x, evidence in enumerate([stats.norm(), stats.norm(1.5, 1.4)]):
        rows = data[data.x == x]
        expected = 100_000 * np.diff([0, *evidence.cdf(cuts), 1])
        assert list(rows.y) == scale
        assert stats.chisquare(rows.n, expected).pvalue > 0.001


def test_confidence_rises_away_from_the_criterion():
    values = {"dprime": 1, "k": 0.5, "mratio": 1, "spacing": [0.4, 0.9]}
    model = "y | confidence(sure) + weights(n) ~ sdt(x)\nmratio ~ 1"
    data = sdtlang.simulate(model, values=values, trials=200_000, ratings=2, seed=1)
    noise = data[data.x == 0].set_index(["y", "sure"]).n[[(0, 2), (0, 1), (1, 1), (1, 2)]]
    expected = 100_000 * np.diff([0, *stats.norm.cdf([0.1, 0.5, 1.4]), 1])
    assert stats.chisquare(noise, expected).pvalue > 0.001


def test_own_data_keep_their_rows_and_other_columns():
    frame = pd.DataFrame({"x": [0, 1, 1] * 20, "note": range(60)}, index=[7] * 60)
    data = sdtlang.simulate("filter(note >= 6)\ny ~ sdt(x)", frame, values=PLAIN, seed=1)
    assert list(data.columns) == ["x", "note", "y"]
    assert list(data.note) == list(range(6, 60))
    assert "y" not in frame


def test_data_with_responses_give_the_scale_and_the_numbers_of_trials():
    old = pd.read_csv(EXAMPLES / "ratings.csv")
    new = sdtlang.simulate(EXAMPLES / "cumulative.sdt", old, values="prior", seed=1)
    totals = [frame.groupby(["person", "old"]).n.sum() for frame in (old, new)]
    pd.testing.assert_series_equal(*totals)
    assert list(new.rating) == list(old.rating)


def test_the_seed_decides_the_data():
    first, again, other = (
        sdtlang.simulate("y ~ sdt(x)", values="prior", trials=50, seed=seed) for seed in (1, 1, 2)
    )
    assert first.equals(again)
    assert first.attrs == again.attrs != other.attrs


def test_an_earlier_fit_gives_one_of_its_draws_and_new_people(lies_fit):
    options = SCRIPT["STUDIES"]["lies"][1] | {"values": None, "participants": {"Participant": 90}}
    data = sdtlang.simulate(lies_fit, **options)
    assert data.Participant.nunique() == 90
    draws = lies_fit.summary()
    values = [data.attrs["truth"][name] for name in draws.parameter]
    assert (values == draws.draws.T).all(axis=1).any()
    assert len(sdtlang.simulate(lies_fit, seed=1)) == len(lies_fit.design.data)


@pytest.mark.parametrize(
    ("model", "options", "words"),
    [
        ("y ~ sdt(x)", {"answers": ["yes", "no"]}, 'running from "no" to "yes"'),
        ('y = key == "j"\ny ~ sdt(x)', {}, "`key`"),
        ("y ~ sdt(x)", {"answers": [1]}, "two values"),
        ("y ~ x\nsignal(x)", {"ratings": 4}, "takes no `ratings`"),
        ("y ~ sdt(x)", {"ratings": 10**9}, "all different"),
        ("y ~ sdt(x)\nspacing ~ 1", {}, "the design has none"),
        ("y | trials(a + b) ~ sdt(x)", {}, "cannot be written"),
        ("y ~ sdt(x)", {"data": pd.DataFrame({"x": [0, 1]})}, "either data or a design"),
        ("y ~ sdt(x)", {"seed": -1}, "whole number"),
    ],
)
def test_mistakes(model, options, words):
    with pytest.raises(sdtlang.Error, match=words):
        sdtlang.simulate(model, values=PLAIN, trials=20, **options)


@pytest.mark.parametrize("name", SCRIPT["STUDIES"])
def test_the_script_reproduces_the_examples(name):
    text = SCRIPT["simulated"](name).to_csv(index=False, lineterminator="\n")
    assert text.splitlines() == (EXAMPLES / f"{name}.csv").read_text().splitlines()
    assert len(text) < 80_000


def test_every_example_has_simulated_data():
    assert {path.stem for path in EXAMPLES.glob("*.csv")} == SCRIPT["STUDIES"].keys()
    models = {model for model, _ in SCRIPT["STUDIES"].values()}
    assert {path.stem for path in EXAMPLES.glob("*.sdt")} == {*models, "cumulative"}
