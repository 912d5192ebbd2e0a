import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import optimize, stats

from sdtlang.classical import roc_curves
from sdtlang.classical.binormal import maximum_likelihood


@pytest.mark.parametrize(
    "counts",
    [
        [[30, 19, 8, 2, 1], [5, 6, 5, 12, 22]],
        [[2, 9, 20, 40], [25, 10, 0, 3]],
        [[40, 7, 0, 5, 3, 0, 0], [4, 0, 0, 6, 9, 7, 30]],
    ],
)
def test_the_fit_is_the_maximum_that_scipy_finds(counts):
    counts = np.array(counts, dtype=float)
    used = counts[:, counts.any(axis=0)]

    def deviance(x):
        cuts = np.concatenate([[-np.inf], np.cumsum([x[2], *np.exp(x[3:])]), [np.inf]])
        shares = np.diff([stats.norm.cdf(cuts), stats.norm.cdf(cuts, x[0], np.exp(x[1]))])
        return -(used * np.log(np.maximum(shares, 1e-300))).sum()

    best = optimize.minimize(deviance, np.zeros(used.shape[1] + 1)).x
    line = maximum_likelihood(*counts)
    assert [line.intercept / line.slope, -np.log(line.slope)] == approx(best[:2], abs=1e-4)


@pytest.mark.parametrize(
    "counts",
    [
        [[9, 1], [2, 8]],
        [[50, 0, 5], [9, 3, 40]],
        [[20, 5, 0], [0, 6, 20]],
        [[9, 5, 3, 0], [0, 0, 4, 20]],
    ],
)
def test_points_that_fix_no_line_give_none(counts):
    assert np.isnan(maximum_likelihood(*np.array(counts, dtype=float)).slope)


def simulated(trials, coarsen):
    old = np.arange(trials) % 2
    return pd.DataFrame(
        {"old": old, "x": coarsen(np.random.default_rng(1).normal(1.5 * old, 1 + old / 4))}
    )


def test_continuous_scores_on_any_scale_recover_the_truth():
    row = roc_curves(simulated(40_000, np.exp), score="x", signal="old").binormal().iloc[0]
    assert row[["dprime", "sigma", "d_a"]].tolist() == approx([1.5, 1.25, 1.325], abs=0.04)
    assert row["slope_lower"] < 0.8 < row["slope_upper"]


def test_wald_intervals_agree_with_the_bootstrap():
    frame = simulated(2000, lambda x: np.digitize(x, [-0.5, 0.3, 1, 1.6]))
    wald, resampled = (
        roc_curves(frame, score="x", signal="old", interval=interval, replicates=400)
        .binormal()
        .iloc[0]
        for interval in ("delong", "bootstrap")
    )
    for ends in (["lower", "upper"], ["slope_lower", "slope_upper"]):
        width = np.ptp(wald[ends].to_numpy())
        assert resampled[ends].tolist() == approx(wald[ends].tolist(), abs=0.12 * width)
