import numpy as np
import pytest

from tests.design.cases import TRIALS, design, labels, mistake

KINDS = ["new", "weak", "new", "strong"]


@pytest.mark.parametrize(
    ("text", "sources"),
    [
        ("y ~ old; signal(old)", ("old",)),
        ("y ~ sdt(kind != 'new')", ("kind",)),
        ("y ~ Phi(d * s - c + b * x); d + c + b ~ 1; s = old - 0.5", ("old",)),
    ],
)
def test_the_signal_is_stated_or_implied(text, sources):
    signal = design(text, kind=KINDS).signal
    assert (signal.is_signal.tolist(), signal.sources) == (TRIALS.old.tolist(), sources)


@pytest.mark.parametrize("text", ["y ~ old", "y ~ Phi(a * old + b * l); a + b ~ 1", "y ~ mafc(4)"])
def test_otherwise_there_is_none(text):
    assert design(text).signal is None


@pytest.mark.parametrize("on_noise", [np.nan, 0.0])
@pytest.mark.parametrize("term", ["lag", "log(lag)", "(lag | id)", "(1 | lag)"])
def test_a_predictor_of_signal_trials_needs_the_noise_origin(on_noise, term):
    lag = TRIALS.k.where(TRIALS.old == 1, on_noise)
    assert "sdt(old, origin = noise)" in mistake(f"y ~ sdt(old); dprime ~ {term}", lag=lag)
    rows = design(f"y ~ sdt(old, origin = noise); dprime ~ {term}", lag=lag).ir.rows
    assert len(rows) == len(TRIALS)
    assert all(
        np.isfinite(m).all() for m in (*rows.matrices.values(), *(b.matrix for b in rows.blocks))
    )


def test_a_nonlinear_dprime_stays_finite_on_noise_trials():
    text = "y ~ sdt(old, origin = noise); nlf(dprime ~ a + b * log(lag)); a + b ~ 1"
    lag = design(text, lag=TRIALS.z * TRIALS.old).ir.rows.covariates["lag"]
    assert lag.min() > 0 and lag[1::2].tolist() == TRIALS.z[1::2].tolist()


def test_a_gap_on_a_signal_trial_still_drops_its_row():
    built = design("y ~ sdt(old, origin = noise); dprime ~ z", z=TRIALS.z.where(TRIALS.index > 1))
    assert built.data.index[:2].tolist() == [0, 2]


def test_levels_of_noise_trials_have_no_dprime():
    built = design("y ~ sdt(kind != 'new', origin = noise); dprime ~ 0 + kind", kind=KINDS)
    assert labels(built, "dprime") == ["kindstrong", "kindweak"]
    assert built.rows(built.data[:2]).matrices["dprime"].tolist() == [[0, 0], [0, 1]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("y ~ sdt(s)", 'signal(s == "lie") or signal(s == "truth")'),
        ("y ~ Phi(d * s - c); d + c ~ 1", 'signal(s == "lie")'),
        ("y ~ sdt(kind)", 'signal(kind != "new")'),
        ("y ~ sdt(s == 'Lie')", "no signal trials"),
        ("y ~ sdt(old); filter(old == 1)", "no noise trials"),
        ("y ~ sdt(kind != 'new'); dprime ~ kind", "origin = noise"),
    ],
)
def test_mistakes(text, expected):
    assert expected in mistake(text, s=["lie", "truth"], kind=KINDS)


@pytest.mark.parametrize(
    "text", ["y ~ old + lag; signal(old)", "y ~ Phi(d * old - c); d ~ lag; c ~ 1"]
)
def test_a_predictor_that_would_drop_all_noise_trials_is_named(text):
    assert "sdt(old, origin = noise)" in mistake(text, lag=TRIALS.k.where(TRIALS.old == 1))
