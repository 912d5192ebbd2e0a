"""Values on the SDT scale become the raw parameters that algebra by hand gives."""

import numpy as np
import pytest
from scipy.special import logit, ndtri

import sdtlang
from tests.studies.cases import BUILT_IN, GROUPS, VALUES


def truth(model, values, **design):
    design = {"participants": 4, "trials": 24} | design
    return sdtlang.simulate(model, values=values, seed=1, **design).attrs["truth"]


# With x coded 0/1 the intercept is −k = −c − d′/2.
SD_K = np.sqrt(0.25**2 + 0.4**2 / 4 + 0.5 * 0.25 * 0.4)
COR_K = (0.5 * 0.25 + 0.4 / 2) / SD_K
PHI = "y ~ Phi(dprime * x - c)\ndprime + c ~ group + (1 |p| id)\n"
RATINGS = {"ratings": 4}
LAPSE = "y ~ l / 2 + (1 - l) * Phi(d * x - c)\nd + c + l ~ 1\n"
LAPSE += "prior(beta(2, 10), nlpar = l, lb = 0, ub = 1)"
WITH_X = {"within": {"x": [0, 1]}}
DOSES = {"within": {"dose": [1, 2, 4]}}


@pytest.mark.parametrize(
    ("model", "values", "design", "expected"),
    [
        (BUILT_IN, VALUES, GROUPS, [1, 0.6, 0.2, 0, 0.4, 0.25, 0.5]),
        (
            "y ~ x * group + (x | id)\nsignal(x)",
            VALUES,
            GROUPS,
            [-0.7, 1, -0.3, 0.6, SD_K, 0.4, -COR_K],
        ),
        (
            "y ~ x * group + (x | id)\nsignal(x)\ncontrasts(x) = c(-1, 1)\n"
            "contrasts(group) = contr.sum",
            VALUES,
            GROUPS,
            [-0.2, 0.65, 0, -0.15, 0.25, 0.2, -0.5],
        ),
        # The formula's `c` is k here, but the value given is still c.
        (PHI, VALUES, GROUPS | WITH_X, [1, 0.6, 0.7, 0.3, 0.4, SD_K, COR_K]),
        (
            BUILT_IN,
            "dprime = 1; dprime(group = a) = 1.6 # a comment\nk = 1/2; sd(dprime) = 0; sd(c) = 0",
            GROUPS,
            [1, 0.6, 0, -0.3, 0, 0, 0],
        ),
        (
            "y ~ x\nsignal(x)",
            {"hit_rate": 0.8, "false_alarm_rate": 0.3},
            {},
            [ndtri(0.3), ndtri(0.8) - ndtri(0.3)],
        ),
        (
            "y ~ x + (x | id)",
            "b_Intercept = -1; b_x = 2; sd_id__Intercept = 0.3; sd_id__x = 0.2; "
            "cor_id__Intercept__x = -0.4",
            WITH_X,
            [-1, 2, 0.3, 0.2, -0.4],
        ),
        (
            "y ~ x\ndisc ~ 0 + x\nfamily(cumulative(probit))\nsignal(x)",
            {"dprime": 1.5, "sigma": 1.25, "threshold": [-0.2, 0.6, 1.1]},
            RATINGS,
            [-0.2, 0.6, 1.1, 1.5, -np.log(1.25)],
        ),
        (
            "y ~ sdt(x)\nsigma ~ 1",
            "dprime = 1.5; sigma = 1.25; threshold = c(-0.2, 0.6, 1.1)",
            RATINGS,
            [1.5, -0.15, np.log(1.25), np.log(0.8), np.log(0.5)],
        ),
        (
            "y ~ sdt(x)\nrecollection ~ (1 | id)",
            "dprime = 1; c = 0; spacing = 0.5; recollection = 0.3; sd(logit(recollection)) = 0.6",
            RATINGS,
            [1, 0, logit(0.3), np.log(0.5), np.log(0.5), 0.6],
        ),
        (
            "y ~ mafc(3, link_dprime = log)\ndprime ~ log(dose)",
            {"dprime": {1: 0.5, 4: 2}},
            DOSES,
            [np.log(0.5), 1],
        ),
        ("y ~ sdt(x)\ndprime ~ dose", {"dprime": 1, "c": 0.1}, DOSES, [1, 0, 0.1]),
        (LAPSE, {"dprime": 2, "k": 0.8, "l": 0.05}, WITH_X, [2, 0.8, 0.05]),
        (
            "y ~ sdt(x)\ndprime ~ task + (task | id)",
            "dprime = 1; c = 0; sd(dprime) = 0.4; sd(dprime(b) - dprime(a)) = 0.6",
            {"within": {"task": ["a", "b"]}},
            [1, 0, 0, 0.5, 0.6, -0.6],
        ),
        (
            "y ~ sdt(x)\ndprime ~ (1 | gr(id, by = group))",
            {"dprime": 1, "c": 0, "sd(dprime)": {"a": 0.3, "b": 0.5}},
            GROUPS,
            [1, 0, 0.3, 0.5],
        ),
    ],
)
def test_values_become_raw_parameters(model, values, design, expected):
    found = truth(model, values, **design)
    assert sorted(found.values()) == pytest.approx(sorted(expected), abs=1e-6), found


def test_each_value_reaches_the_parameter_of_its_name():
    assert truth(BUILT_IN, VALUES, **GROUPS) == pytest.approx(
        {
            "b_dprime_Intercept": 1,
            "b_dprime_groupa": 0.6,
            "b_criterion_Intercept": 0.2,
            "b_criterion_groupa": 0,
            "sd_id__dprime_Intercept": 0.4,
            "sd_id__criterion_Intercept": 0.25,
            "cor_id__dprime_Intercept__criterion_Intercept": 0.5,
        },
        abs=1e-6,
    )


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"c": None}, "leave .*`b_criterion_Intercept`.* open"),
        ({"dprime": {"a": 1}}, "leave .* open"),
        ({"sd(c)": None, "cor(dprime, c)": None}, "leave `sd_id__criterion_Intercept` open"),
        ({"k": 0}, "cannot have all these values"),
        ({"sigma": 1.3}, "at best `sigma.*` is 1, not 1.3"),
        ({"dprim": 1}, "did you mean `dprime`"),
        ({"dprime(z)": 1}, "has the level `z`"),
        ({"dprime(a)": 3}, "both give"),
        ({"dprime(id = i01)": 3}, "grouping factor"),
        ({"c(a)": 0, "c(b)": 1}, "applies to no condition"),
        ({"c": float("nan")}, "finite number"),
        ({"c": "high"}, "finite number"),
        ({"lapse": 0}, "between 0 and 1"),
        ({"sd(c)": -1}, "cannot be negative"),
        ({"sd(k)": 1}, "given 3 SDs"),
        ({"sd(hit_rate)": 0.1}, "not on a scale"),
        ({"sd(c, di)": 1}, "no grouping factor is named"),
        ({"sd()": 1}, "wrong number of arguments"),
        ({"cor(dprime, c)": 1.5}, "no population has"),
        ({"cor(dprime, k)": 0.1}, "each given an SD"),
    ],
)
def test_mistakes(change, words):
    values = {name: value for name, value in (VALUES | change).items() if value is not None}
    with pytest.raises(sdtlang.Error, match=words):
        truth(BUILT_IN, values, **GROUPS)


@pytest.mark.parametrize(
    ("model", "values", "design", "words"),
    [
        (BUILT_IN.replace("|p|", "|"), VALUES, GROUPS, "keeps apart"),
        ("y ~ sdt(x)", "dprime = 1; c = 0; sd(c) = 1", {}, "no such group effect"),
        ("y ~ sdt(x)", "dprime = 1, c = 0", {}, "put `;` between"),
        ("y ~ sdt(x)", "dprime", {}, "gives no value"),
        ("y ~ sdt(x)", None, {}, "no values"),
        ("y ~ sdt(x)", "dprime = 1; c = 0", RATINGS, "need `spacing`"),
        (LAPSE, "dprime = 1; c = 0; l = 1.5", WITH_X, "keeps it from 0 to 1"),
        (
            "y ~ x\nfamily(cumulative(probit))\nsignal(x)",
            "dprime = 1; threshold = c(0, 1, 0.5)",
            RATINGS,
            "must rise",
        ),
    ],
)
def test_values_that_the_model_cannot_have(model, values, design, words):
    with pytest.raises(sdtlang.Error, match=words):
        truth(model, values, **design)
