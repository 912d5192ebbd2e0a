from math import inf

import pytest

from sdtlang.ir.parameters import effect_names
from tests.design.cases import FACTORS, TRIALS, design, fixture, mistake, notes, unknowns


def described(ir):
    """As fixtures/make.R lists them: name, prior, bounds, and whether it is centred."""
    rows = []
    for each in ir.unknowns:
        prior = str(each.prior or "") if each.constant is None else f"constant({each.constant:g})"
        bounds = [None if abs(bound) == inf else bound for bound in (each.lower, each.upper)]
        rows.append([each.name, prior, *bounds, bool(each.centring)])
    correlations = [c for block in ir.blocks for c in block.correlations]
    return rows, {name: f"lkj({c.eta:g})" for c in correlations for name in c.names}


@pytest.mark.parametrize("case", fixture("parameters"), ids=lambda case: case["formula"])
def test_names_order_and_priors_equal_brms(case):
    lines = [case["formula"], f"family({case['family']})", "defaults(brms)", *case["priors"]]
    ir = design("\n".join([*lines, FACTORS])).ir
    ours, correlations = described(ir)
    theirs = [row for row in case["parameters"] if not row[0].startswith("cor_")]
    assert [row[0] for row in ours] == [row[0] for row in theirs]
    for row, expected in zip(ours, theirs, strict=True):
        if row[1].startswith("constant"):
            assert row[:2] == expected[:2]
        elif not row[0].startswith("simo_"):
            assert row == expected
    assert correlations == {r[0]: r[1] for r in case["parameters"] if r[0].startswith("cor_")}
    assert {name for block in ir.blocks for name in effect_names(block)} == set(case["effects"])


def test_intercepts_and_thresholds_are_centred_with_opposite_signs():
    mean = pytest.approx(TRIALS.z.mean())
    assert unknowns(design("y ~ z; defaults(brms)"))["b_Intercept"].centring == ((1, mean),)
    thresholds = design("r ~ z; family(cumulative(probit)); defaults(brms)").ir.unknowns[:3]
    assert [(at, -weight) for each in thresholds for at, weight in each.centring] == [(3, mean)] * 3
    assert [each.above for each in thresholds] == [None, 0, 1]


def test_a_constant_fixes_the_intercept_that_the_user_sees():
    intercept = unknowns(design("y ~ z; prior(constant(-1), class = Intercept)"))["b_Intercept"]
    assert (intercept.constant, intercept.centring, intercept.prior) == (-1, (), None)


def test_a_constant_threshold_bounds_those_below_it():
    text = "r ~ z; family(cumulative(probit)); prior(constant(0.5), class = Intercept, coef = 2)"
    first, second, third = design(text).ir.unknowns[:3]
    assert (first.upper, second.constant, third.above) == (0.5, 0.5, 1)
    assert not (first.centring or second.centring or third.centring)


@pytest.mark.parametrize(
    ("prior", "bounds"),
    [
        ("prior(beta(2, 2))", (0, 1)),
        ("prior(uniform(-1, 3), ub = 2)", (-1, 2)),
        ("prior(normal(0, 1), lb = -1); prior(lognormal(0, 1), coef = x)", (0, inf)),
    ],
)
def test_the_support_of_a_prior_bounds_its_unknown(prior, bounds):
    slope = unknowns(design(f"y ~ x; {prior}"))["b_x"]
    assert (slope.lower, slope.upper, slope.chosen) == (*bounds, True)


@pytest.mark.parametrize("keyword", ["nlpar", "dpar"])
def test_built_in_parameters_take_either_kind_of_prior(keyword):
    as_b = unknowns(design(f"y ~ sdt(old); dprime ~ z; prior(normal(1, 2), {keyword} = dprime)"))
    assert {str(as_b[f"b_dprime_{x}"].prior) for x in ("Intercept", "z")} == {"normal(1, 2)"}
    assert not as_b["b_dprime_Intercept"].centring
    text = f"y ~ sdt(old); dprime ~ z; prior(normal(1, 2), class = Intercept, {keyword} = dprime)"
    as_intercept = unknowns(design(text))
    assert as_intercept["b_dprime_Intercept"].centring and not as_intercept["b_dprime_z"].chosen


def test_a_prior_on_spacing_reaches_every_gap():
    text = "r ~ sdt(old); prior(normal(0, 3), dpar = spacing); prior(normal(0, 4), dpar = spacing2)"
    found = unknowns(design(text))
    priors = [str(found[f"b_spacing{gap}_Intercept"].prior) for gap in (1, 2)]
    assert priors == ["normal(0, 3)", "normal(0, 4)"]


def test_a_dirichlet_prior_goes_to_its_simplex():
    built = design("y ~ mo(m) + mo(r); prior(dirichlet(c(1, 2, 3)), class = simo, coef = mor1)")
    assert [each.concentration for each in built.ir.simplexes] == [(1, 1, 1), (1, 2, 3)]


@pytest.mark.parametrize("name", ["mu", "d_prime", "target", "c", "sigma", "signal"])
def test_a_parameter_may_have_any_name(name):
    assert f"b_{name}_Intercept" in unknowns(design(f"y ~ Phi({name} * old - a); {name} + a ~ 1"))


def test_an_unread_column_may_share_a_built_in_name():
    assert "b_dprime_Intercept" in unknowns(design("y ~ sdt(old)", dprime=1.0))


def test_a_flat_prior_on_a_lapse_rate_is_a_warning():
    assert "flat prior" in notes(design("r ~ sdt(old); lapse ~ 1; defaults(brms)"), warning=True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("y ~ Phi(x * old - c); x + c ~ 1", "`x` is both a column and a parameter"),
        ("y ~ Phi(a * old - c); a + c ~ 1; a = x", "`a` is both a column and a parameter"),
        ("y ~ Phi(a * old - a_f); a ~ f_x; a_f ~ x; f_x = z", "two parameters would be called"),
        ("y ~ Phi(a * f); a ~ 1", "`f` has 3 levels"),
        ("y ~ Phi((z / a)^b); a + b ~ 1", "`b_a_Intercept`, `b_b_Intercept` can have no default"),
        ("y ~ Phi(a * log(m)); a ~ 1", "there `m` is 0"),
        ("y ~ 1; prior(normal(0, 1))", "matches no parameter"),
        ("y ~ g; prior(normal(0, 1), coef = gyes)", "did you mean `gYes`?"),
        ("y ~ g; prior(normal(0, 1), coef = Intercept)", "write class = Intercept"),
        ("y ~ 0 + Intercept; prior(normal(0, 1), class = Intercept)", "coef = Intercept"),
        ("y ~ (1 | id); prior(lkj(2), class = cor)", "matches no parameter"),
        ("y ~ (1 | id); prior(normal(0, 1), class = sd, group = ID)", "did you mean `id`?"),
        ("y ~ (1 | id); prior(normal(0, 1), class = sd, coef = Intercept)", "`group`"),
        ("y ~ sdt(old); prior(normal(0, 1))", "choose from `dprime`, `criterion`"),
        ("y ~ x; prior(normal(0, 1), ub = 0); prior(gamma(1, 1), coef = x)", "no possible value"),
        ("y ~ mo(m); prior(dirichlet(1, 2), class = simo, coef = mom1)", "has 3 steps"),
        ("r ~ x; family(cumulative); prior(constant(1), class = Intercept)", "increase"),
    ],
)
def test_mistakes(text, expected):
    assert expected in mistake(text)
