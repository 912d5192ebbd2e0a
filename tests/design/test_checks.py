import pytest

from tests.design.cases import design, mistake, notes

PRIORS = "; ".join(f"prior(normal(0, 1), nlpar = {name})" for name in "abc")


def nonlinear(body, family=""):
    return f"y ~ {body}; a + b + c ~ 1; {PRIORS}; {family}"


@pytest.mark.parametrize("family", ["family(bernoulli)", "family(bernoulli(probit))"])
@pytest.mark.parametrize(
    "body", ["Phi(a * old - b + c * x)", "c / 2 + (1 - c) / (1 + exp(b - a * old))"]
)
def test_a_probability_takes_no_second_link(body, family):
    assert 'link = "identity"' in mistake(nonlinear(body, family))


@pytest.mark.parametrize("body", ["a * old - b + c * x", "a * inv_logit(b * x) - c"])
def test_a_latent_value_may_hold_a_cdf(body):
    assert design(nonlinear(body, "family(bernoulli)")).ir.likelihood.latent.noise == "logistic"


@pytest.mark.parametrize(
    ("body", "warns"),
    [
        ("Phi((a * old - b) / exp(c * old))", True),
        ("1 - Phi((b - a * old) / c^old)", True),
        ("Phi((a * old - b) / exp(c * x))", False),
    ],
)
def test_a_sigma_written_into_the_formula_is_pointed_out(body, warns):
    assert ("sigma ~ 1" in notes(design(nonlinear(body)), warning=True)) == warns


def test_a_factor_with_its_own_thresholds_has_no_main_effect():
    text = "k | thres(gr = f) ~ old * f; family(cumulative(probit))"
    assert "x + x:f" in mistake(text)


def test_phi_approx_has_the_latent_value_and_default_priors_of_phi():
    exact, near = (design(f"y ~ {f}(d * old - c); d + c ~ 1").ir for f in ("Phi", "Phi_approx"))
    assert (near.likelihood.latent, near.unknowns) == (exact.likelihood.latent, exact.unknowns)


@pytest.mark.parametrize(("term", "coefficients"), [("as.numeric(dur)", 2), ("factor(dur)", 3)])
def test_numbers_left_by_a_filter_do_not_become_a_factor_unasked(term, coefficients):
    model, dur = "y ~ {}; filter(dur != 'n/a')", ["5", "50", "100", "n/a"]
    assert "as.numeric(dur)" in mistake(model.format("dur"), dur=dur)
    assert len(design(model.format(term), dur=dur).ir.unknowns) == coefficients
