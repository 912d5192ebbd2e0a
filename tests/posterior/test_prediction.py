import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, norm

from sdtlang import Error
from sdtlang.posterior import check_rates, predict, predictive
from tests.posterior.made import crossed, made


@pytest.fixture(scope="module")
def fit():
    frame = crossed(old=[0, 1], g="ab", id="pq", y=[10]).assign(y=range(10, 90, 10), n=100)
    values = {"Intercept": -0.5, "old": 1.5, "sd_id__Intercept": 1, "r_id[q,Intercept]": 0.5}
    return made("y | trials(n) ~ old + g + (1 | id)\nsignal(old)", frame, values, draws=4000)


def test_new_data_with_and_without_the_person(fit):
    new = pd.DataFrame({"old": [1, 0, 1], "g": "b", "id": ["q", "p", "q"]})
    assert list(predict(fit, new)["mean"]) == pytest.approx(norm.cdf([1.5, -0.5, 1.5]))
    for table in (predict(fit, new, groups=[]), predict(fit, new.drop(columns="id"))):
        assert list(table["mean"]) == pytest.approx(norm.cdf([1, -0.5, 1]))


def test_a_new_person_is_one_person_from_the_population(fit):
    new = pd.DataFrame({"old": [0, 1, 1], "g": "a", "id": ["r", "r", "s"]})
    first, second, other = norm.ppf(predict(fit, new, new_levels=True).draws)
    assert second - first == pytest.approx(1.5)
    assert (first.mean(), first.std()) == pytest.approx((-0.5, 1), abs=0.05)
    assert abs(np.corrcoef(first, other)[0, 1]) < 0.05


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ({"old": [1], "g": "a", "id": "r"}, "did not have `r` of `id`"),
        ({"old": [1], "g": "z"}, "the level `z`"),
        ({"old": [1]}, "`g`"),
        ({"old": [np.nan], "g": "a"}, "has no value"),
    ],
)
def test_mistakes_in_new_data(fit, new, message):
    with pytest.raises(Error, match=message):
        predict(fit, pd.DataFrame(new))


def test_each_rating_has_a_row():
    values = {"old": 1, "Intercept[2]": 1}
    fit = made("y ~ old\nfamily(cumulative(probit))", crossed(old=[0, 1], y=[1, 2, 3]), values)
    table = predict(fit, pd.DataFrame({"old": [1, 0]}))
    assert list(table.response) == ["1", "2", "3"] * 2
    cuts = np.array([-np.inf, 0, 1, np.inf])
    assert list(table["mean"]) == pytest.approx(
        [*np.diff(norm.cdf(cuts - 1)), *np.diff(norm.cdf(cuts))]
    )


def test_outcome_counts_give_both_rates_for_a_new_row():
    model = (
        "counts(hits = h, misses = h, false_alarms = h, correct_rejections = h) ~ sdt()\ndprime ~ x"
    )
    fit = made(model, pd.DataFrame({"h": 5, "x": [0, 1]}), {"dprime_x": 1})
    assert list(predict(fit, pd.DataFrame({"x": [2]}))["mean"]) == pytest.approx(norm.cdf([-1, 1]))


def test_simulated_counts_are_binomial_and_seeded(fit):
    new = pd.DataFrame({"old": [1], "g": "a", "n": 20})
    table = predictive(fit, new, draws=4000)
    expected = binom(20, norm.cdf(1))
    assert (table["count"].mean(), table["count"].std()) == pytest.approx(
        (expected.mean(), expected.std()), rel=0.04
    )
    assert table.equals(predictive(fit, new, draws=4000))
    assert set(predictive(fit, new, trials=7).trials) == {7}


def test_the_prior_needs_no_fit(fit):
    table = predictive(fit.design, prior=True, draws=500)
    assert len(table) == 500 * 8
    assert table["count"].std() > 25


def test_observed_rates_beside_predicted_ones(fit):
    table = check_rates(fit, "id")
    assert table[["id", "old", "trials"]].to_numpy().tolist() == [
        [i, o, 200] for i in "pq" for o in "01"
    ]
    assert list(table.observed) == pytest.approx([0.2, 0.6, 0.3, 0.7])
    rates = norm.cdf([-0.5, 1, 0, 1.5])
    assert list(table["mean"]) == pytest.approx(rates, abs=0.004)
    assert list(table.sd) == pytest.approx(np.sqrt(rates * (1 - rates) / 200), rel=0.08)
