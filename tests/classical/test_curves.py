"""Against pROC: its results in fixtures/proc.json, and its published ones for Tim and John."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from sdtlang import Error, SdtWarning
from sdtlang.classical import roc_curves, roc_power
from tests.shared import SHARED, needs_shared

PROC = json.loads((Path(__file__).parent / "fixtures/proc.json").read_text())
TIED = PROC["sets"]["tied"]


@pytest.fixture(params=PROC["sets"])
def proc(request):
    return PROC["sets"][request.param]


def curves(proc, score="a", **options):
    return roc_curves(pd.DataFrame(proc["data"]), score=score, signal="old", **options)


def long_form(proc):
    return (
        pd.DataFrame(proc["data"])
        .reset_index()
        .melt(["index", "old"])
        .sample(frac=1, random_state=1)
    )


def close(expected):
    return approx(expected, abs=1e-6)


def first(table, *columns):
    return table[list(columns)].iloc[0].tolist()


def test_points(proc):
    points = curves(proc).points()
    assert points["hit_rate"].tolist() == close(proc["hit_rates"])
    assert points["false_alarm_rate"].tolist() == close(proc["false_alarm_rates"])


def test_delong(proc):
    table = curves(proc).auc()
    assert first(table, "lower", "auc", "upper") == close(proc["delong"])
    assert table["se"][0] ** 2 == approx(proc["variance"])
    assert first(curves(proc, level=0.9).auc(), "lower", "auc", "upper") == close(proc["delong_90"])


def test_partial_areas(proc):
    table = pd.concat(curves(proc, replicates=100).auc(partial=limit) for limit in PROC["limits"])
    assert table["partial_auc"].tolist() == close(proc["partial"])
    assert table["mcclish"].tolist() == close(proc["mcclish"])


def test_logistic_probabilities(proc):
    assert sorted(curves(proc).thresholds()["probability"]) == close(proc["probabilities"])


def test_least_squares_binormal(proc):
    (line,) = curves(proc).lines("proc")
    assert [stats.norm.cdf(line.z_auc), line.slope] == close(
        [proc["binormal_auc"], proc["binormal_slope"]]
    )


def test_paired_comparison(proc):
    by_item = roc_curves(long_form(proc), score="value", signal="old", by="variable", pair="index")
    expected = proc["paired"]
    for table in (curves(proc, ["a", "b"]).compare(), by_item.compare()):
        assert first(table, "contrast", "paired") == ["b - a", True]
        assert first(table, "statistic", "p") == close([expected["statistic"], expected["p"]])
        assert first(table, "lower", "upper") == close(expected["interval"])


def test_unpaired_comparison(proc):
    table = roc_curves(long_form(proc), score="value", signal="old", by="variable").compare()
    assert first(table, "statistic", "p") == close(list(proc["unpaired"].values()))


def test_bootstraps_agree_within_their_monte_carlo_error(proc):
    # With 10,000 replicates each, a 2.5% quantile differs with an SD of 1% of the interval's width.
    options = {"interval": "bootstrap", "replicates": 10_000}
    table = curves(proc, **options).auc(partial=0.25)
    for prefix, name in {"": "bootstrap", "partial_": "partial_bootstrap"}.items():
        lower, _, upper = proc[name]
        ends = first(table, f"{prefix}lower", f"{prefix}upper")
        assert ends == approx([lower, upper], abs=0.04 * (upper - lower))
    statistic = curves(proc, ["a", "b"], **options).compare()["statistic"][0]
    assert statistic == approx(proc["paired_bootstrap"]["statistic"], rel=0.04)


def test_bands_agree_within_one_signal_trial(proc):
    band = curves(proc, replicates=10_000).band(at=[0.23, 0.57])[["lower", "upper"]].to_numpy()
    assert band == approx(np.array(proc["band"]), abs=1.001 / sum(proc["data"]["old"]))


def test_power(proc):
    assert curves(proc).power()["power"][0] == close(proc["power"])


def test_plans():
    plans = PROC["plans"]
    assert roc_power(auc=0.7, power=0.9, ratio=2)["signal_trials"][0] == close(plans["needed"])
    one_sided = roc_power(auc=0.65, signal_trials=30, ratio=1.5, alpha=0.01, one_sided=True)
    assert one_sided["power"][0] == close(plans["one_sided"])
    # pROC's root finder stops at four digits.
    assert roc_power(signal_trials=40, power=0.8)["auc"][0] == approx(plans["detectable"], abs=2e-4)


@pytest.mark.parametrize(
    "options", [{"auc": 0.7}, {"auc": 0.5, "power": 0.8}, {"auc": 0.7, "signal_trials": -1}]
)
def test_impossible_plans(options):
    with pytest.raises(Error, match=r"`auc`|`signal_trials`"):
        roc_power(**options)


def test_the_smallest_auc_of_interest_agrees_with_the_interval():
    lower, _, upper = TIED["delong_90"]
    assert curves(TIED).auc(smallest=lower)["p_above"][0] == close(0.05)
    assert curves(TIED).auc(smallest=upper)["p_below"][0] == close(0.05)


def test_the_smallest_difference_of_interest_agrees_with_the_interval():
    both = curves(TIED, ["a", "b"], level=0.5)
    near, far = sorted(np.abs(first(both.compare(), "lower", "upper")))
    assert both.compare(smallest=near)["p_beyond"][0] == close(0.5)
    assert both.compare(smallest=far)["p_equivalent"][0] == close(0.25)


def test_a_difference_that_is_just_significant_has_half_the_power():
    table = curves(TIED, ["a", "b"], level=1 - TIED["paired"]["p"]).compare(power=0.5)
    assert first(table, "power", "sample_multiple") == close([0.5, 1])


@pytest.mark.parametrize(
    ("change", "message"),
    [(lambda f: f[1:], "do not have the same"), (lambda f: f.assign(index=1), "same value on two")],
)
def test_pairs_must_match(change, message):
    frame = change(long_form(TIED))
    with pytest.raises(Error, match=message):
        roc_curves(frame, score="value", signal="old", by="variable", pair="index").compare()


def test_comparisons_stay_within_the_other_keys():
    frame = pd.DataFrame(TIED["data"]).assign(half=lambda f: f.index % 2)
    split = roc_curves(frame, score=["a", "b"], signal="old", by="half")
    with pytest.raises(Error, match="name one as `between`"):
        split.compare()
    areas = split.auc().pivot(index="half", columns="score", values="auc")
    assert split.compare("score")["difference"].tolist() == approx(
        (areas["b"] - areas["a"]).tolist()
    )
    across_halves = split.compare("half")
    assert across_halves["difference"].tolist() == approx(areas.diff().iloc[1].tolist())
    assert not across_halves["paired"].any()


def test_scores_that_do_not_overlap():
    apart = roc_curves(
        pd.DataFrame({"x": range(6), "old": [0, 0, 0, 1, 1, 1]}), score="x", signal="old"
    )
    with pytest.warns(SdtWarning, match="uncertainty cannot be estimated"):
        table = apart.auc(smallest=0.9)
    assert table["auc"][0] == 1 and np.isnan(table["p_above"][0])
    assert apart.thresholds()["probability"].isna().all()
    with pytest.warns(SdtWarning, match="binormal fit is undefined"):
        assert apart.binormal().isna().all(axis=None)


@pytest.mark.parametrize(
    "table", ["auc", "points", "thresholds", "band", "compare", "binormal", "power"]
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_group_without_a_curve_spoils_no_other(table):
    frame = pd.DataFrame(TIED["data"]).assign(g="whole", n=1)
    frame = pd.concat([frame, frame[:5].assign(g="noise"), frame.assign(g="empty", n=0)])
    split = roc_curves(frame, score="a", signal="old", by="g", count="n", replicates=100)
    with pytest.warns(SdtWarning, match="no curve for `empty`, `noise`"):
        result = getattr(split, table)()
    if table == "compare":
        assert result["difference"].isna().all()
    else:
        alone = getattr(curves(TIED, replicates=100), table)()
        whole = result[result["g"] == "whole"].drop(columns="g").reset_index(drop=True)
        pd.testing.assert_frame_equal(whole, alone, check_dtype=False)


@needs_shared
def test_tim_and_john():
    both = roc_curves(
        SHARED / "reference/tim_john.csv",
        score="confidence",
        signal="old",
        count="n",
        by="person",
        replicates=200,
    )
    areas = both.auc(partial=0.1).set_index("person")[
        ["auc", "lower", "upper", "partial_auc", "mcclish"]
    ]
    assert areas.loc["Tim"].round(6).tolist() == [0.8775, 0.860857, 0.894143, 0.0525, 0.75]
    assert areas.loc["John"].round(6).tolist() == [0.76, 0.737581, 0.782419, 0.007083, 0.510965]
    assert round(areas.loc["John", "partial_auc"], 8) == 0.00708333
    assert both.binormal(method="proc")["auc"].round(6).tolist() == [0.707364, 0.866989]
    assert both.binormal()["auc"].round(3).tolist() == [0.745, 0.886]
    assert first(both.compare().round(5), "contrast", "statistic") == ["Tim - John", 8.24803]
    assert both.power()["power"].round(2).tolist() == [1, 1]
    tim = both.thresholds().query("person == 'Tim'")
    assert tim["hit_rate"].tolist() == [0.95, 0.90, 0.85, 0.70, 0.20]
    assert tim["false_alarm_rate"].tolist() == [0.75, 0.50, 0.10, 0.05, 0.025]
    assert tim["misses_per_false_alarm"].round(2).tolist() == [0.07, 0.20, 1.5, 6, 32]
    assert tim["probability"].round(2).tolist() == [0.09, 0.24, 0.49, 0.75, 0.90]
