import numpy as np
import pandas as pd
import pytest

from sdtlang import Error, SdtWarning
from sdtlang.posterior import compare, loo
from tests.posterior.made import FIXTURES, FROM_R, as_in_r, crossed, made

pytestmark = pytest.mark.filterwarnings("ignore::sdtlang.SdtWarning")
EXPECTED = FROM_R["loo"]


def test_agrees_with_the_loo_package():
    fit = as_in_r("full")
    each, row = loo(fit, pointwise=True), loo(fit).iloc[0]
    assert list(each.elpd_loo) == pytest.approx(EXPECTED["elpd"], abs=1e-8)
    assert list(each.pareto_k) == pytest.approx(EXPECTED["k"], abs=1e-7)
    (elpd, se), (penalty, _), (looic, _) = EXPECTED["estimates"]
    assert [row.elpd_loo, row.se, row.p_loo, row.looic] == pytest.approx([elpd, se, penalty, looic])


def test_comparison_agrees_with_the_loo_package():
    table = compare({name: as_in_r(name) for name in ("full", "plain")})
    assert list(table.model) == EXPECTED["order"]
    assert table[["elpd_diff", "se_diff"]].to_numpy() == pytest.approx(
        np.array(EXPECTED["differences"])
    )


def test_counts_leave_out_one_trial_at_a_time():
    counts = (
        pd.read_csv(FIXTURES / "trials.csv").groupby("old").yes.agg(["sum", "size"]).reset_index()
    )
    draws = {k: v.to_numpy() for k, v in pd.read_csv(FIXTURES / "draws_plain.csv").items()}
    counted = made("sum | trials(size) ~ old", counts, draws)
    assert loo(counted).to_numpy() == pytest.approx(loo(as_in_r("plain")).to_numpy())


def test_influential_trials_are_counted():
    draws = np.random.default_rng(1).normal(0, 2, 400)
    with pytest.warns(SdtWarning, match="2 of 2 trials have a Pareto k above 0.62"):
        assert loo(made("y ~ 1", crossed(), {"Intercept": draws})).high_k[0] == 2


def test_a_probability_that_never_varies_is_exact():
    row = loo(made("y ~ 0 + x", crossed(x=[0, 1]), {}, draws=400)).iloc[0]
    assert [row.elpd_loo, row.p_loo, row.high_k] == pytest.approx([4 * np.log(0.5), 0, 0])


def test_only_fits_of_the_same_trials_are_compared():
    fit = as_in_r("plain")
    assert list(compare(fit, as_in_r("full")).model) == ["model 1", "model 2"]
    with pytest.raises(Error, match="not fitted to the same responses"):
        compare(fit, made("y ~ 1", crossed(), {}))
    with pytest.raises(Error, match="two or more"):
        compare(fit)
