import numpy as np
import pytest
from scipy import stats

import sdtlang
from sdtlang.design import build
from sdtlang.ir import population_draws
from sdtlang.posterior import prior_parameters
from tests.posterior.made import crossed

RATINGS = "y ~ x\nfamily(cumulative(probit))\nprior(normal(0, 1), class = Intercept)\n"


def draw(model, frame):
    ir = build(sdtlang.parse(model), frame).ir
    parameters = prior_parameters(ir, 5000, np.random.default_rng(1))
    return population_draws(ir, parameters), parameters


def follows(draws, cdf):
    return stats.kstest(draws, cdf).pvalue > 0.001


def test_bounds_and_centring():
    priors = "prior(normal(1, 2), class = b, lb = 0)\nprior(normal(0, 0.1), class = Intercept)"
    named, _ = draw(f"y ~ x\n{priors}", crossed(x=[2, 4]))
    assert follows(named["b_x"], stats.truncnorm(-0.5, np.inf, 1, 2).cdf)
    assert follows(named["b_Intercept"] + 3 * named["b_x"], stats.norm(0, 0.1).cdf)


def test_thresholds_with_one_prior_are_order_statistics():
    named, _ = draw(RATINGS, crossed(x=[-1, 1], y=range(1, 12)))
    for j in (1, 4, 10):
        assert follows(stats.norm.cdf(named[f"b_Intercept[{j}]"]), stats.beta(j, 11 - j).cdf)


def test_thresholds_with_different_priors_are_their_product_in_order():
    named, _ = draw(
        RATINGS + "prior(normal(1, 2), class = Intercept, coef = 2)",
        crossed(x=[-1, 1], y=[1, 2, 3]),
    )
    gap = stats.truncnorm(-(5**-0.5), np.inf, 1, 5**0.5)
    assert follows(named["b_Intercept[2]"] - named["b_Intercept[1]"], gap.cdf)


def test_thresholds_keep_to_either_side_of_a_constant():
    named, _ = draw(
        RATINGS + "prior(constant(0), class = Intercept, coef = 2)",
        crossed(x=[-1, 1], y=[1, 2, 3, 4]),
    )
    assert follows(-named["b_Intercept[1]"], stats.halfnorm.cdf)
    assert follows(named["b_Intercept[3]"], stats.halfnorm.cdf)


def test_simplexes():
    named, _ = draw(
        "y ~ mo(x)\nprior(dirichlet(1, 2, 3), class = simo, coef = mox1)", crossed(x=range(4))
    )
    assert follows(named["simo_mox1[2]"], stats.beta(2, 4).cdf)


@pytest.mark.parametrize("eta", [1, 3])
def test_lkj_correlations_and_their_effects(eta):
    model = f"y ~ (a * b | id)\nprior(lkj({eta}), class = cor)"
    named, parameters = draw(model, crossed(a=[0, 1], b=[0, 1], id="pq"))
    for name in (name for name in named if name.startswith("cor_")):
        assert follows(named[name], stats.beta(eta + 1, eta + 1, -1, 2).cdf)
    sd = np.column_stack([value for name, value in named.items() if name.startswith("sd_")])
    scores = parameters.effects[0][:, 1] / sd
    whitened = np.linalg.solve(parameters.correlations[0], scores[:, :, None])[:, :, 0]
    assert follows((scores * whitened).sum(axis=1), stats.chi2(4).cdf)


def test_a_flat_prior_cannot_be_drawn_from():
    with pytest.raises(sdtlang.Error, match="`b_x` has a flat prior"):
        draw("y ~ x\ndefaults(brms)", crossed(x=[0, 1]))
