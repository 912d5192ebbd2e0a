import numpy as np
import pandas as pd
import pytest
from scipy import stats

from sdtlang.ir.parameters import Parameters, predict
from tests.design.cases import TRIALS, design, unknowns

DRAWS = 4000


def prior_draws(ir):
    shares = np.random.default_rng(1).uniform(size=(len(ir.unknowns), DRAWS))
    values = np.array([each.prior.quantile(u) for each, u in zip(ir.unknowns, shares, strict=True)])
    for at in ir.centred:
        values[at] -= sum(weight * values[other] for other, weight in ir.unknowns[at].centring)
    return Parameters(values.T, (), ())


@pytest.mark.parametrize(
    "text",
    [
        "y ~ sdt(old)",
        "y ~ sdt(old); dprime + criterion ~ year",
        "y ~ old",
        "y ~ s; s = 2 * old - 1",
        "y ~ s; s = old + 1",
        "y ~ s; s = 100 * old",
        "y ~ 0 + factor(old)",
        "y ~ 0 + Intercept + old",
        "y ~ old; contrasts(old) = contr.sum",
        "y ~ old; contrasts(old) = c(-0.5, 0.5)",
        "y ~ old * year",
        "y ~ 0 + factor(old) + year",
        "y ~ 0 + factor(old) / year",
        "y ~ Phi(d * old - kk); d + kk ~ 1",
        "y ~ Phi(d * s - c); d + c ~ year; s = 20 * old - 10",
        "y ~ 1 - Phi(kk / 5 - d * old); d + kk ~ 1",
        "y ~ Phi(a * old + b * (1 - old)); a + b ~ 1",
    ],
)
def test_defaults_amount_to_the_same_under_any_coding(text):
    year = 2000 + TRIALS.z
    built = design(text + "; signal(old)" * ("sdt" not in text), year=year)
    rows = built.rows(pd.DataFrame({"old": [0, 1], "year": year.mean()}))
    latent = built.ir.likelihood.latent
    evidence = [latent.location - latent.thresholds[0]]
    noise, signal = predict(built.ir, rows, prior_draws(built.ir), evidence)[0].T
    criterion = noise if "kk" in text else (signal + noise) / 2
    for draws, target in (
        (signal - noise, stats.t(3, 0, 2)),
        (criterion, stats.norm(0, 1.5)),
    ):
        assert np.median(np.abs(draws)) == pytest.approx(target.ppf(0.75), rel=0.35)


def test_a_slope_and_its_sd_follow_the_units_of_the_predictor():
    small, large = (unknowns(design("y ~ z + (0 + z | id)", z=TRIALS.z * k)) for k in (1, 1000))
    for name in ("b_z", "sd_id__z"):
        assert small[name].prior.arguments[-1] == pytest.approx(
            1000 * large[name].prior.arguments[-1]
        )


@pytest.mark.parametrize(
    "text",
    [
        "r ~ sdt(old); sigma + lapse + recollection + attention + mratio + spacing ~ g + (1 | id)",
        "r ~ old * z + mo(m); disc ~ 0 + old; family(cumulative(probit))",
        "y ~ mafc(4, link_dprime = log); dprime ~ log(z); lapse ~ 1",
        "y ~ sdt(old); nlf(dprime ~ a + b * z); a + b ~ 1",
        "y ~ l0 + (1 - l0) * Phi(d * old - c); l0 + d + c ~ 1; prior(beta(1, 9), nlpar = l0)",
    ],
)
def test_every_default_is_proper(text):
    found = [each for each in design(text).ir.unknowns if each.kind != "simplex"]
    assert all(each.prior for each in found)
    assert [each.name for each in found if each.chosen] == ["b_l0_Intercept"] * ("l0" in text)
