"""Each model's quantities, against SciPy and against the model's own predictions."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, special, stats

from sdtlang import Error
from sdtlang.posterior import criterion_meaning, curve, predict, sdt
from tests.posterior.made import crossed, made, means, some

OLD = crossed(old=[0, 1])
RATINGS = crossed(old=[0, 1], y=[1, 2, 3, 4])
BASE = {"dprime_Intercept": 1.5, "criterion_Intercept": 0.2}
NL_PRIORS = "\n".join(f"prior(normal(0, 1), nlpar = {name})" for name in "dbl")

MODELS = {
    "logit": ("y ~ old\nsignal(old)\nfamily(bernoulli)", {"Intercept": -1, "old": 2}),
    "cloglog": ("y ~ old\nsignal(old)\nfamily(bernoulli(cloglog))", {"Intercept": -1, "old": 2}),
    "z(p)": ("y ~ old\nsignal(old)\nfamily(bernoulli(identity))", {"Intercept": 0.2, "old": 0.5}),
    "gumbel": ("y ~ sdt(old, noise = gumbel_min)", BASE),
    "lapse": ("y ~ sdt(old)\nlapse ~ old", BASE | {"lapse_Intercept": -2, "lapse_old": 1}),
    "mixture": ("y ~ sdt(old)\nattention ~ 1", BASE | {"attention_Intercept": 1}),
    "dual": ("y ~ sdt(old)\nrecollection + sigma ~ 1", BASE | {"sigma_Intercept": 0.3}),
    "floor": (
        f"y ~ l + (1 - 2 * l) * Phi(d * old - b)\nd + b + l ~ 1\n{NL_PRIORS}",
        {"d_Intercept": 1.5, "b_Intercept": 0.5, "l_Intercept": 0.1},
    ),
}


@pytest.mark.parametrize(("model", "values"), MODELS.values(), ids=MODELS)
@pytest.mark.parametrize("average", ["typical", "population"])
def test_rates_are_those_that_the_likelihood_predicts(model, values, average):
    fit = made(model, OLD, values)
    table = sdt(fit, quantities=["false_alarm_rate", "hit_rate"], average=average)
    assert list(table["mean"]) == pytest.approx(list(predict(fit, OLD[::2])["mean"]))


@pytest.mark.parametrize(("model", "values"), MODELS.values(), ids=MODELS)
def test_the_curve_passes_through_the_rates(model, values):
    fit = made(model, OLD, values)
    found = means(sdt(fit))
    on_curve = curve(fit, false_alarm_rates=[found["false_alarm_rate"]])["mean"]
    assert list(on_curve) == pytest.approx([found["hit_rate"]])


NORMAL, T = stats.norm, np.linspace(14, -14, 200_001)
SWEEPS = {
    "logit": (stats.logistic.sf(2 * T), stats.logistic.sf(2 * T - 2)),
    "z(p)": (NORMAL.sf(T), NORMAL.sf(T - NORMAL.ppf(0.7) + NORMAL.ppf(0.2))),
    "gumbel": (stats.gumbel_l.sf(T), stats.gumbel_l.sf(T - 1.5)),
    "lapse": tuple(
        special.expit(x) / 2 + special.expit(-x) * NORMAL.sf(T - d) for x, d in ((-2, 0), (-1, 1.5))
    ),
    "mixture": (
        NORMAL.sf(T),
        special.expit(1) * NORMAL.sf(T - 1.5) + special.expit(-1) * NORMAL.sf(T),
    ),
    "dual": (NORMAL.sf(T), 0.5 + 0.5 * NORMAL.sf(T, 1.5, np.exp(0.3))),
    "floor": (0.1 + 0.8 * NORMAL.sf(T), 0.1 + 0.8 * NORMAL.sf(T - 1.5)),
}


@pytest.mark.parametrize("name", SWEEPS)
@pytest.mark.parametrize("limit", [0.03, 0.3, 0.97])
def test_areas_agree_with_sweeping_the_criterion(name, limit):
    f, h = (np.concatenate([[0], rates, [1]]) for rates in SWEEPS[name])
    end = np.interp(limit, f, h)
    expected = {
        "auc": np.trapezoid(h, f),
        "partial_auc": np.trapezoid([*h[f < limit], end], [*f[f < limit], limit]),
        "hit_rate_at": end,
    }
    model, values = MODELS[name]
    table = sdt(made(model, OLD, values), partial=limit, false_alarm_rate=limit)
    assert some(table, expected) == pytest.approx(expected, abs=1e-7)


def test_brms_spelling_and_ours_agree_on_ratings():
    ours = {"dprime_Intercept": 1.5, "criterion_Intercept": -0.25, "sigma_Intercept": np.log(1.25)}
    ours |= {"spacing1_Intercept": np.log(0.5), "spacing2_Intercept": np.log(0.75)}
    theirs = {"old": 1.5, "disc_old": -np.log(1.25)}
    theirs |= {"Intercept[1]": 0, "Intercept[2]": 0.5, "Intercept[3]": 1.25}
    # With ±0.5 the noise has mean −0.75 s and SD s, where s is 1/√1.25.
    scale = 1.25**-0.5
    centred = {"x": 1.5 * scale, "disc_x": -np.log(1.25)}
    centred |= {f"Intercept[{j}]": (t - 0.75) * scale for j, t in enumerate([0, 0.5, 1.25], 1)}
    family = "\nfamily(cumulative(probit))\nsignal(old)"
    expected = {
        "dprime": 1.5,
        "c": -0.25,
        "k": 0.5,
        "hit_rate": NORMAL.sf(0.5, 1.5, 1.25),
        "false_alarm_rate": NORMAL.sf(0.5),
        "auc": integrate.quad(lambda t: NORMAL.pdf(t, 1.5, 1.25) * NORMAL.cdf(t), -12, 12)[0],
        "sigma": 1.25,
        "d_a": 1.5 / np.sqrt((1 + 1.25**2) / 2),
        "zroc_slope": 0.8,
        "threshold[1]": 0,
        "threshold[2]": 0.5,
        "threshold[3]": 1.25,
    }
    for fit in (
        made("y ~ sdt(old)\nsigma ~ 1", RATINGS, ours),
        made("y ~ old\ndisc ~ 0 + old" + family, RATINGS, theirs),
        made("y ~ x\ndisc ~ 0 + x\nx = old - 0.5" + family, RATINGS, centred),
    ):
        assert means(sdt(fit)) == pytest.approx(expected)
        log_beta = NORMAL.logpdf(0.5, 1.5, 1.25) - NORMAL.logpdf(0.5)
        assert sdt(fit, quantities="log_beta")["mean"][0] == pytest.approx(log_beta)
        line = curve(fit, z=True)
        assert list(line["mean"]) == pytest.approx(list((1.5 + line.z_false_alarm_rate) / 1.25))


def test_k_is_between_the_middle_thresholds_of_an_odd_scale():
    model = "y ~ old\nfamily(cumulative(probit))\nsignal(old)"
    fit = made(model, crossed(old=[0, 1], y=[1, 2, 3]), {"Intercept[1]": 0.2, "Intercept[2]": 1})
    assert means(sdt(fit))["k"] == pytest.approx(0.6)


def test_parameters_are_averaged_on_their_link_scales():
    values = BASE | {"sigma_gb": np.log(4), "lapse_Intercept": -4, "lapse_gb": 2}
    fit = made(
        "y ~ sdt(old)\nsigma + lapse ~ g", crossed(old=[0, 1], g="ab", y=[1, 2, 3, 4]), values
    )
    expected = {"sigma": 2, "lapse": special.expit(-3)}
    assert some(sdt(fit), expected) == pytest.approx(expected)


def test_meta_dprime_says_which_criterion_it_takes():
    model = "y ~ sdt(old, meta_criterion = relative)\nmratio ~ 1"
    table = sdt(made(model, RATINGS, BASE | {"mratio_Intercept": np.log(0.8)}))
    expected = {"dprime": 1.5, "c": 0.2, "mratio": 0.8, "meta_dprime": 1.2}
    assert some(table, expected) == pytest.approx(expected)
    assert any("c* = M·c" in note.message for note in table.notes)


def test_predictive_values():
    table = sdt(made(*MODELS["z(p)"][:1], OLD, MODELS["z(p)"][1]), base_rate=0.1)
    assert some(table, ["ppv", "npv"]) == pytest.approx({"ppv": 0.07 / 0.25, "npv": 0.72 / 0.75})
    assert any("z(p)" in note.message for note in table.notes)


def test_forced_choice():
    fit = made("y ~ mafc(m)\nlapse ~ 1", crossed(m=[2, 4]), {"dprime_Intercept": 1})
    expected = {"dprime 2": 1, "dprime 4": 1, "lapse 2": 0.5, "lapse 4": 0.5}
    expected |= {"accuracy 2": (0.76025 + 1 / 2) / 2, "accuracy 4": (0.55203 + 1 / 4) / 2}
    assert means(sdt(fit, "m")) == pytest.approx(expected, abs=1e-5)
    with pytest.raises(Error, match="no ROC"):
        curve(fit)
    plain = made("y ~ mafc(3)", crossed(), {"dprime_Intercept": 1})
    assert means(sdt(plain)) == pytest.approx({"dprime": 1, "accuracy": 0.63370}, abs=1e-5)


def test_a_psychometric_function():
    model = "y ~ mafc(2, link_dprime = log)\ndprime ~ log(x)"
    fit = made(model, crossed(x=[1, 2, 4]), {"dprime_logx": 2})
    assert list(sdt(fit, at={"x": [3, 0.5]}, quantities="dprime")["mean"]) == pytest.approx(
        [9, 0.25]
    )


@pytest.mark.parametrize("link", ["probit", "logit", "cloglog"])
def test_the_population_average_integrates_over_group_effects(link):
    values = {"Intercept": -0.8, "old": 1.5, "sd_id__Intercept": 0.6, "sd_id__old": 0.9}
    values |= {"cor_id__Intercept__old": -0.4, "sd_word__Intercept": 0.5}
    model = f"y ~ old + (old | id) + (1 | word)\nsignal(old)\nfamily(bernoulli({link}))"
    fit = made(model, crossed(old=[0, 1], id="pq", word="uv"), values)
    cdf = {"probit": NORMAL.cdf, "logit": special.expit, "cloglog": stats.gumbel_l.cdf}[link]
    variances = {-0.8: 0.36 + 0.25, 0.7: 0.36 + 0.81 - 0.8 * 0.54 + 0.25}
    expected = [NORMAL(mean, v**0.5).expect(cdf, lb=-15, ub=15) for mean, v in variances.items()]
    table = sdt(fit, average="population", quantities=["false_alarm_rate", "hit_rate"])
    assert list(table["mean"]) == pytest.approx(expected, abs=1e-6)


def test_the_population_average_of_a_model_that_is_not_linear():
    model = "y ~ sdt(old, origin = noise)\ndprime + criterion + sigma + lapse ~ (1 | id)"
    values = {f"sd_id__{name}_Intercept": 0.5 for name in ("dprime", "criterion", "sigma", "lapse")}
    fit = made(model, crossed(old=[0, 1], id="pq"), values | BASE | {"lapse_Intercept": -2})
    lapse = NORMAL(-2, 0.5).expect(special.expit)
    hits = NORMAL(0, 0.5).expect(
        lambda s: NORMAL.cdf(1.3 / np.sqrt(0.5 + np.exp(2 * s))), lb=-5, ub=5
    )
    expected = lapse / 2 + (1 - lapse) * np.array([NORMAL.sf(0.2 / 1.25**0.5), hits])
    table = sdt(fit, average="population", quantities=["false_alarm_rate", "hit_rate"])
    assert list(table["mean"]) == pytest.approx(expected, abs=1e-3)


def test_the_population_average_with_an_sd_for_each_group():
    frame = crossed(old=[0, 1], id=range(4)).assign(g=lambda f: np.where(f.id < 2, "a", "b"))
    values = {"old": 1, "sd_id__Intercept:ga": 1, "sd_id__Intercept:gb": 2}
    fit = made("y ~ old + (1 | gr(id, by = g))\nsignal(old)", frame, values)
    table = sdt(fit, "g", average="population", quantities="dprime")
    assert list(table["mean"]) == pytest.approx([2**-0.5, 5**-0.5])


@pytest.mark.parametrize(
    ("model", "x", "expected"),
    [
        ("y ~ Phi(a * x - b)\na + b ~ 1", [0, 1], ["`a` is d′", "`b` is k"]),
        ("y ~ Phi(c * x - k)\nc + k ~ 1", [-0.5, 0.5], ["`c` is d′", "`k` is c"]),
        ("y ~ Phi(a * x + b)\na + b ~ 1", [-1, 1], ["`a` is half of d′", "`b` is −c"]),
        ("y ~ Phi(a * x - b)\na + b ~ 1", [1, 2], ["`a` is d′", "`b` is neither c nor k"]),
        ("y ~ sdt(x)", [0, 1], ["`dprime` is d′", "`criterion` is c"]),
        ("y ~ sdt(x, origin = noise)", [0, 1], ["`dprime` is d′", "`criterion` is k"]),
        ("y ~ sdt(x, link_dprime = log)", [0, 1], ["`dprime` is log d′", "`criterion` is c"]),
        ("y ~ x\nsignal(x)", [0, 1], []),
    ],
)
def test_what_the_users_parameters_mean(model, x, expected):
    notes = criterion_meaning(made(model, pd.DataFrame(crossed(x=x)), {}))
    assert [n.message.removeprefix("the parameter ").split(",")[0] for n in notes] == expected
