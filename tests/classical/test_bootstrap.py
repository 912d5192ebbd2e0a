import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import sdtlang
from sdtlang.classical import roc_curves
from sdtlang.classical.bootstrap import merged_bins
from sdtlang.classical.curve import partial_area

RATED = {"score": "rating", "signal": "old"}


@pytest.fixture(scope="module")
def nested():
    """People who differ a lot, each in two conditions that differ little."""
    random = np.random.default_rng(1)
    cells = pd.MultiIndex.from_product(
        [range(20), ["a", "b"], [0, 1], range(30)], names=["id", "task", "old", "trial"]
    )
    frame = cells.to_frame(index=False)
    dprime = random.normal(1, 1, 20)[frame["id"]] + 0.3 * (frame["task"] == "b")
    return frame.assign(
        rating=np.digitize(random.normal(dprime * frame["old"]), [-0.5, 0.3, 1, 1.6])
    )


def test_participants_are_drawn_as_a_plain_loop_would_draw_them(nested):
    ratings = nested["rating"].to_numpy().reshape(20, 2, 2, 30)
    drawn = ratings[np.random.default_rng(2).integers(20, size=(1000, 20))]
    noise, signal = drawn.transpose(3, 2, 0, 1, 4).reshape(2, 2, 1000, 600)
    areas = stats.mannwhitneyu(signal, noise, axis=-1).statistic / 600**2
    curves = roc_curves(nested, **RATED, by="task", participant="id")
    assert curves.auc()["se"].tolist() == approx(areas.std(axis=1), rel=0.1)
    difference = curves.compare().iloc[0]
    assert difference["paired"] and difference["se"] == approx((areas[1] - areas[0]).std(), rel=0.1)
    assert (curves.auc()["se"] > sdtlang.roc(nested, **RATED, by="task")["se"]).all()


def test_separate_groups_of_participants_are_independent(nested):
    curves = roc_curves(
        nested.assign(group=nested["id"] % 2), **RATED, by="group", participant="id"
    )
    difference = curves.compare().iloc[0]
    assert not difference["paired"]
    assert difference["se"] == approx(np.hypot(*curves.auc()["se"]), rel=0.07)


def test_participants_with_one_kind_of_trial_are_drawn_as_trials_are(nested):
    frame = nested[::10].reset_index()
    by_person = sdtlang.roc(frame, **RATED, participant="index")["se"][0]
    assert by_person == approx(sdtlang.roc(frame, **RATED)["se"][0], rel=0.07)


def test_participants_needed_grow_as_the_effect_shrinks(nested):
    curves = roc_curves(nested, **RATED, participant="id")
    auc, se = curves.auc().loc[0, ["auc", "se"]]
    needed = curves.power(smallest=auc - se, power=0.8)["participants_needed"][0]
    assert needed == np.ceil(20 * (1.959964 + 0.841621) ** 2)


def test_few_participants_bring_a_warning(nested):
    with pytest.warns(sdtlang.SdtWarning, match="fewer than 10 participants"):
        sdtlang.roc(nested, **RATED, participant="id", filter="id < 4")


def test_the_seed_decides_the_interval(nested):
    lower = [sdtlang.roc(nested, **RATED, participant="id", seed=s)["lower"][0] for s in (1, 1, 2)]
    assert lower[0] == lower[1] != lower[2]


def test_merged_bins_leave_resampled_areas_as_they_are():
    random = np.random.default_rng(3)
    old = np.arange(6000) % 2
    frame = pd.DataFrame({"old": old, "rating": random.normal(old).round(3)})
    (curve,) = roc_curves(frame, **RATED).curves
    bins = merged_bins(curve, 0.1)
    assert bins.max() < len(bins) / 3
    counts = [
        random.multinomial(3000, row / 3000).astype(float) for row in (curve.noise, curve.signal)
    ]
    merged = [np.bincount(bins, row) for row in counts]
    assert partial_area(*merged, 0.1) == approx(partial_area(*counts, 0.1), rel=1e-12)
