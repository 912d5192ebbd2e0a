"""The published models give the published answers, within the stated Monte Carlo tolerance."""

import warnings

import pandas as pd
import pytest

import sdtlang
from tests.shared import SHARED, needs_shared

pytestmark = needs_shared
REFERENCE, DATA = SHARED / "reference", SHARED / "data"


def quiet_fit(model, data):
    with warnings.catch_warnings():
        warnings.simplefilter("error", sdtlang.SdtWarning)
        return sdtlang.fit(model, data, seed=1, progress=False)


def estimates(fit):
    """Every raw parameter and quantity, under the names that the reference table uses."""
    tables = [fit.summary().set_index("parameter"), fit.sdt().set_index("quantity")]
    if "Training" in fit.design.predictor_sources:
        for table, column in (
            (fit.sdt(by="Training"), "Training"),
            (fit.contrast("Training"), "contrast"),
        ):
            tables.append(table.set_index(table["quantity"] + " @ " + table[column].astype(str)))
    return pd.concat(tables)


@pytest.mark.parametrize("name", sorted(path.stem for path in REFERENCE.glob("*.sdt")))
def test_published_results(name):
    expected = pd.read_csv(REFERENCE / "expected.csv").query("model == @name").set_index("name")
    found = estimates(quiet_fit(REFERENCE / f"{name}.sdt", DATA / expected["data"].iloc[0]))
    centre = "median" if name == "lies_factorial_nested" else "mean"
    for row in expected.itertuples():
        sd, ours = (row.upper - row.lower) / 3.92, found.loc[row.Index]
        assert ours[centre] == pytest.approx(row.mean, abs=0.2 * sd + 0.005), row.Index
        assert ours["lower"] == pytest.approx(row.lower, abs=0.5 * sd + 0.005), row.Index
        assert ours["upper"] == pytest.approx(row.upper, abs=0.5 * sd + 0.005), row.Index


GLMM = "sayold ~ isold + (isold | subno)\nsignal(isold)\n"
NONLINEAR = "sayold ~ Phi(d * isold - crit)\nd + crit ~ 1 + (1 |s| subno)\n"


@pytest.mark.parametrize(
    "model",
    [
        GLMM,
        GLMM + "contrasts(isold) = c(-0.5, 0.5)",
        "sayold ~ x + (x | subno)\nx = isold - 0.5\nsignal(isold)",
        "sayold ~ 0 + factor(isold) + (0 + factor(isold) | subno)\nsignal(isold)",
        NONLINEAR,
        NONLINEAR + "contrasts(isold) = c(-1, 1)",
        "sayold ~ sdt(isold)\ndprime + criterion ~ 1 + (1 |s| subno)",
    ],
)
def test_every_coding_reports_the_same_quantities(model):
    means = quiet_fit(model, DATA / "confcontr.csv").sdt().set_index("quantity")["mean"]
    assert list(means[["dprime", "k", "c"]]) == pytest.approx([1.06, 0.66, 0.13], abs=0.015)


def test_our_spelling_of_unequal_variance_agrees_with_brms_spelling():
    study = 'filter(exp == "Koen-2013_full")\n'
    ours = "rating | weights(n) ~ sdt(isold)\nsigma ~ 1\n"
    theirs = (
        "rating | weights(n) ~ isold\ndisc ~ 0 + isold\nfamily(cumulative(probit))\nsignal(isold)\n"
    )
    one, other = (
        quiet_fit(model + study, DATA / "roc6_counts.csv").sdt() for model in (ours, theirs)
    )
    assert list(one["quantity"]) == list(other["quantity"])
    assert ((one["mean"] - other["mean"]).abs() < 0.2 * one["sd"]).all()


def test_a_psychopy_export_fits_from_a_formula_file_alone():
    model = """
        say_right ~ sdt(direction == "right")
        criterion ~ cue
        filter(!is.na(main_blocks_loop.thisN) & dots_keyboard_response.keys != "None")
        say_right = dots_keyboard_response.keys == "j"
    """
    path = DATA / "raw/psychopy_dots.csv"
    fit = quiet_fit(model, path)
    raw = pd.read_csv(path, encoding="utf-8-sig").dropna(subset="main_blocks_loop.thisN")
    keys = raw["dots_keyboard_response.keys"]
    assert list(fit.ir.rows.counts.sum(axis=0)) == [(keys == "f").sum(), (keys == "j").sum()]
