import numpy as np
import pytest
from scipy import stats

from sdtlang import Error
from sdtlang.posterior import reliability, spread, variance
from tests.posterior.made import crossed, made, means, some

FRAME = crossed(old=[0, 1], id="pq", word="uv")
# People's d′ has SD 0.6, their c has SD 0.4, and the two correlate at 0.25.
SD_K = (0.16 + 0.09 + 0.06) ** 0.5
COR_K = (0.06 + 0.18) / (0.6 * SD_K)
SD_SIGNAL = (0.16 + 0.09 - 0.06) ** 0.5
CODINGS = {
    "y ~ x + (x | id) + (1 | word)\nx = old - 0.5\nsignal(old)": {
        "sd_id__Intercept": 0.4,
        "sd_id__x": 0.6,
        "cor_id__Intercept__x": -0.25,
        "sd_word__Intercept": 0.5,
    },
    "y ~ old + (old | id) + (1 | word)\nsignal(old)": {
        "sd_id__Intercept": SD_K,
        "sd_id__old": 0.6,
        "cor_id__Intercept__old": -COR_K,
        "sd_word__Intercept": 0.5,
    },
    "y ~ f + (0 + f | id) + (1 | word)\nf = factor(old)\nsignal(old)": {
        "sd_id__f0": SD_K,
        "sd_id__f1": SD_SIGNAL,
        "cor_id__f0__f1": (0.16 - 0.09) / (SD_K * SD_SIGNAL),
        "sd_word__Intercept": 0.5,
    },
    "y ~ sdt(old)\ndprime ~ (1 |s| id)\ncriterion ~ (1 |s| id) + (1 | word)": {
        "sd_id__dprime_Intercept": 0.6,
        "sd_id__criterion_Intercept": 0.4,
        "cor_id__dprime_Intercept__criterion_Intercept": 0.25,
        "sd_word__criterion_Intercept": 0.5,
    },
}


@pytest.mark.parametrize(("model", "values"), CODINGS.items())
def test_spread_does_not_depend_on_the_coding(model, values):
    expected = {"sd(dprime) id": 0.6, "sd(c) id": 0.4, "sd(k) id": SD_K}
    expected |= {"cor(dprime, c) id": 0.25, "cor(dprime, k) id": COR_K}
    expected |= {"sd(dprime) word": 0, "sd(c) word": 0.5, "sd(k) word": 0.5}
    assert means(spread(made(model, FRAME, values))) == pytest.approx(expected)


@pytest.mark.parametrize(("model", "values"), CODINGS.items())
def test_variance_shares_do_not_depend_on_the_coding(model, values):
    expected = {"share id": 1 / 6, "share word": 1 / 6, "share residual": 2 / 3}
    expected |= {"variance id": 0.25, "variance word": 0.25, "variance residual": 1}
    assert means(variance(made(model, FRAME, values))) == pytest.approx(expected)


def test_the_logit_residual_and_a_slope_over_many_values():
    frame = crossed(x=np.linspace(-1, 1, 1001), id="pq")
    fit = made("y ~ x + (0 + x | id)\nfamily(bernoulli)", frame, {"sd_id__x": 3})
    expected = {"variance id": 9 * (frame.x**2).mean(), "variance residual": np.pi**2 / 3}
    assert some(variance(fit), expected) == pytest.approx(expected, rel=0.005)


def test_spread_on_the_natural_scale_of_a_log_link():
    model = "y ~ sdt(old, link_dprime = log)\ndprime ~ (1 | id)"
    table = spread(made(model, FRAME, {"sd_id__dprime_Intercept": 0.3}), quantities="dprime")
    assert table["mean"][0] == pytest.approx(stats.lognorm(0.3).std(), rel=0.005)


def test_reliability_sets_error_against_true_variance():
    swing = np.tile([-1, 1], 200) * np.sqrt(399 / 400)
    values = {
        "old": 5 * swing,
        "sd_id__old": 0.5,
        "r_id[p,old]": 0.25 * swing,
        "r_id[q,old]": 0.4 * swing,
    }
    fit = made("y ~ old + (old | id)\nsignal(old)", FRAME, values)
    table = reliability(fit)
    assert list(table.quantity) == ["dprime", "dprime", "c", "c"]
    assert list(table.reliability) == pytest.approx([0.75, 0.36, 0.75, 0.36])


@pytest.mark.parametrize(
    ("answer", "options", "message"),
    [
        (spread, {"group": "ids"}, "did you mean `id`"),
        (spread, {"by": "id"}, "belongs in `group`"),
        (reliability, {}, "needs a `group`"),
        (reliability, {"group": "word", "quantities": "dprime"}, "does not let `dprime` vary"),
    ],
)
def test_mistakes(answer, options, message):
    model, values = next(iter(CODINGS.items()))
    with pytest.raises(Error, match=message):
        answer(made(model, FRAME, values), **options)


@pytest.mark.parametrize("answer", [spread, variance, reliability])
def test_a_model_needs_group_effects(answer):
    with pytest.raises(Error, match="no group effects"):
        answer(made("y ~ old\nsignal(old)", FRAME, {}))


@pytest.mark.parametrize(
    ("term", "names"),
    [
        ("(1 | gr(id, by = g))", ["sd_id__dprime_Intercept:ga", "sd_id__dprime_Intercept:gb"]),
        ("(0 + g || id)", ["sd_id__dprime_ga", "sd_id__dprime_gb"]),
    ],
)
def test_sets_of_people_with_their_own_sds_are_not_averaged(term, names):
    frame = crossed(old=[0, 1], id=range(4))
    frame["g"] = np.where(frame.id < 2, "a", "b")
    fit = made(f"y ~ sdt(old)\ndprime ~ {term}", frame, dict(zip(names, [0.3, 0.5], strict=True)))
    expected = {"sd(dprime) id a": 0.3, "sd(dprime) id b": 0.5}
    assert means(spread(fit, quantities="dprime")) == pytest.approx(expected)


def test_unpooled_thresholds_have_no_population():
    model = "y | thres(gr = id) ~ old + (0 + old | id)\nfamily(cumulative(probit))\nsignal(old)"
    fit = made(model, crossed(old=[0, 1], id="pq", y=[1, 2, 3]), {"sd_id__old": 0.6})
    assert means(spread(fit)) == pytest.approx({"sd(dprime) id": 0.6})
    assert np.isnan(means(spread(fit, quantities=["dprime", "c"]))["sd(c) id"])
    assert all("unpooled" in str(table.notes) for table in (spread(fit), variance(fit)))
    with pytest.raises(Error, match="no population of `c`"):
        spread(fit, quantities="c")
