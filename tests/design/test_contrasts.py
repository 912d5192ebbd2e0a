import numpy as np
import pandas as pd
import pytest

from sdtlang.design import build
from sdtlang.model import parse
from tests.design.cases import TRIALS, design, labels, mistake, notes


def carrying(contrasts, text="y ~ f"):
    frame = TRIALS.assign(f=pd.Categorical(TRIALS.f, ["b", "A", "a b"]))
    frame.attrs["contrasts"] = {"f": contrasts}
    return build(parse(text), frame)


def test_successive_differences_estimate_each_step():
    built = design("y ~ factor_k; factor_k = k; contrasts(factor_k) = 'contr.sdif'")
    coding = np.column_stack([np.ones(3), built.coding.contrasts["factor_k"].matrix])
    expected = [[1 / 3, 1 / 3, 1 / 3], [-1, 1, 0], [0, -1, 1]]
    np.testing.assert_allclose(np.linalg.inv(coding), expected, atol=1e-12)
    assert labels(built) == ["Intercept", "factor_k2M1", "factor_k10M2"]


def test_default_contrasts_reach_factors_without_their_own():
    options = "options(contrasts = c('contr.sum', 'contr.poly'))"
    built = design(f"y ~ g + l + old + f; {options}; contrasts(f) = contr.treatment")
    assert labels(built) == ["Intercept", "g1", "l1", "old", "fab", "fb"]


def test_contrasts_carried_by_the_data_are_honoured():
    matrix = [[-1, 0], [1, -1], [0, 1]]
    built = carrying({"matrix": matrix, "names": ["u", "v"]})
    assert labels(built) == ["Intercept", "fu", "fv"]
    assert built.coding.contrasts["f"].matrix.tolist() == matrix
    assert labels(carrying({"function": "contr.sum"})) == ["Intercept", "f1", "f2"]


def test_carried_contrasts_that_no_longer_fit_give_way_with_a_warning():
    built = carrying(
        {"matrix": np.eye(3)[:, 1:].tolist(), "names": None}, "y ~ f\nfilter(f != 'b')"
    )
    assert labels(built) == ["Intercept", "fab"]
    assert "do not fit the levels in use" in notes(built, warning=True)


@pytest.mark.parametrize(
    ("coding", "values"),
    [("", (0, 1)), ("contrasts(g) = c(-0.5, 0.5)", (-0.5, 0.5)), ("g = g == 'Yes'", (0, 1))],
)
def test_a_nonlinear_formula_reads_a_factor_by_its_contrast(coding, values):
    covariates = design(f"y ~ Phi(d * g - c); d + c ~ 1; {coding}").ir.rows.covariates
    assert covariates["g"].tolist() == [values[g == "Yes"] for g in TRIALS.g]


def test_a_coding_that_reverses_the_signal_is_a_warning():
    built = design("y ~ Phi(d * g - c); d + c ~ 1; contrasts(g) = contr.sum")
    assert "coded lower on signal trials" in notes(built, warning=True)


def test_redefining_a_column_loses_its_contrasts_with_a_warning():
    built = design("y ~ f; contrasts(f) = contr.sum; f = relevel(f, 'b')")
    assert "loses its contrasts" in notes(built, warning=True)


@pytest.mark.parametrize(
    ("coding", "expected"),
    [
        ("c(-0.5, 0.5)", "for 2 levels, but `f` has 3"),
        ("contr.sum(4)", "for 4 levels, but `f` has 3"),
        ("c(1, 1, 1)", "do not tell the levels apart"),
        ("c(1, NA, 0)", "do not tell the levels apart"),
        ("contr.summ", "did you mean `contr.sum`?"),
        ("cbind(1:3, 1:2)", "same length"),
        ("matrix(1:4, 3)", "do not fill"),
        ("contr.treatment(3, base = 4)", "from 1 to 3"),
        ("x", "must be a list of values"),
    ],
)
def test_mistakes(coding, expected):
    assert expected in mistake(f"y ~ f; contrasts(f) = {coding}")
