import numpy as np
import pandas as pd
import pytest

import sdtlang
from tests.stan.structures import trials

TRIALS = trials().assign(f=lambda d: d.x.map({0: "new", 1: "old"}), row=lambda d: range(len(d)))
RATINGS = "rating ~ x\nfamily(cumulative(probit))\nsignal(x)\n"


@pytest.mark.parametrize(
    ("model", "named", "remedy"),
    [
        ("y ~ sdt(x)\nsigma ~ 1", "b_sigma_Intercept", "drop `sigma`"),
        ("y ~ sdt(x)\nsigma ~ 1\ndprime + criterion ~ (1 | id)", "b_dprime_Intercept", "ratings"),
        ("y ~ sdt(x)\nlapse ~ 1", "b_lapse_Intercept", "drop `lapse`"),
        ("rating ~ sdt(x)\nsigma + attention + recollection ~ 1", "b_attention_Intercept", "drop"),
        (RATINGS + "disc ~ 1", "b_disc_Intercept", "cmc = FALSE"),
        (RATINGS + "disc ~ 0 + f", "b_disc_fnew", "cmc = FALSE"),
        ("y ~ Phi(d * x - c)\nd ~ 1\nc ~ x", "`b_d_Intercept`, `b_c_x`", "constant"),
        ("y ~ mafc(4)\nlapse ~ 1", "b_lapse_Intercept", "constant"),
    ],
)
def test_a_trade_off_is_refused_with_its_parameters_and_a_remedy(model, named, remedy):
    with pytest.raises(sdtlang.Error) as caught:
        sdtlang.compile(model, TRIALS)
    assert named in caught.value.message
    assert remedy in caught.value.hint
    assert caught.value.span is not None


@pytest.mark.parametrize(
    "model",
    [
        "y ~ sdt(x)\nsigma ~ 1\ncriterion ~ site",
        "y ~ sdt(x)\nsigma ~ 1\nprior(constant(0.2), dpar = sigma)",
        "rating ~ sdt(x)\nsigma + recollection ~ 1",
        RATINGS + "lf(disc ~ 0 + f, cmc = FALSE)",
        "y ~ x + I(1e6 * age) + I(dose / 1e6)",
        "y ~ x + I(age + 2000) + I((age + 2000)^2)",
    ],
)
def test_identified_models_pass_in_silence(model):
    assert not [note for note in sdtlang.compile(model, TRIALS).notes if note.warning]


@pytest.mark.parametrize(
    ("model", "data", "words"),
    [
        (
            "y ~ sdt(x)\nsigma ~ 1\nprior(normal(0.2, 0.1), dpar = sigma)",
            TRIALS,
            "only your priors",
        ),
        ("y ~ x + (1 | row)", TRIALS, "more than one trial"),
        ("y | trials(n) ~ x", pd.DataFrame({"x": [0, 1], "y": [0, 20], "n": 20}), "one side only"),
        ("y | trials(n) ~ x", pd.DataFrame({"x": [0, 1], "y": [4, 20], "n": 20}), "`b_x`"),
    ],
)
def test_what_only_the_priors_decide_is_a_warning(model, data, words):
    (warning,) = (note for note in sdtlang.compile(model, data).notes if note.warning)
    assert words in warning.message


def test_a_curve_that_is_flat_at_the_priors_modes_is_still_identified():
    contrast = np.outer([1, 0.5, 3, 1.5], [0.06, 0.1, 0.15, 0.2, 0.4]).ravel()
    cells = {"a": np.repeat([0, 1], 10), "b": np.tile(np.repeat([0, 1], 5), 2)}
    data = pd.DataFrame({"x": contrast, "y": [31, 46, 76, 96, 100] * 4, **cells})
    model = """
        y | trials(100) ~ 0.25 + 0.74 * (1 - exp(-(x / exp(threshold))^slope))
        threshold ~ a * b
        slope ~ 1
        prior(normal(-2, 2), nlpar = threshold)
        prior(gamma(3, 1), nlpar = slope, lb = 0)
    """
    assert not [note for note in sdtlang.compile(model, data).notes if note.warning]
