import pickle

import numpy as np
import pandas as pd
import pytest

from sdtlang import Error, SdtWarning, posterior
from sdtlang.errors import Note
from sdtlang.posterior.tables import estimates
from tests.posterior.made import FIXTURES, FROM_R, as_in_r, crossed, made

ESTIMATES = ["mean", "sd", "median", "lower", "upper", "pd", "rhat", "ess_bulk", "ess_tail"]


@pytest.fixture(scope="module")
def fit():
    return as_in_r("full")


def test_columns(fit):
    assert list(posterior.summary(fit)) == ["parameter", *ESTIMATES]
    assert list(posterior.sdt(fit, "task")) == ["quantity", "task", *ESTIMATES]
    columns = ["quantity", "contrast", "task", *ESTIMATES, "in_rope"]
    assert list(posterior.contrast(fit, "group", "task")) == columns


@pytest.mark.parametrize("name", ["lower", "upper", "pd"])
def test_hdi_and_direction_agree_with_bayestestr(name):
    chains = pd.read_csv(FIXTURES / "chains.csv")
    found = pd.Series(estimates(chains.to_numpy().T, 4, 0.9, "hdi")[name], chains.columns)
    expected = pd.Series(FROM_R["chains"][name], chains.columns)
    # Whole numbers have several narrowest intervals.
    assert list(found.drop("tied")) == pytest.approx(list(expected.drop("tied")))


def test_draws_follow_their_rows(fit):
    table = posterior.sdt(fit, ["group", "task"])
    moved = table[table.group != "a"].sort_values("mean").reset_index(drop=True)
    for each in (moved, pickle.loads(pickle.dumps(moved))):
        assert each.draws.mean(axis=1) == pytest.approx(each["mean"].to_numpy())
    assert moved.attrs["draws"] is table.attrs["draws"]


def test_joined_tables_say_that_they_have_no_draws(fit):
    joined = pd.concat([posterior.sdt(fit), posterior.sdt(fit, "task")])
    assert len(joined) == 18
    with pytest.raises(Error, match="has no draws"):
        _ = joined.draws


def test_a_table_can_be_saved_as_parquet(fit, tmp_path):
    posterior.sdt(fit).to_parquet(tmp_path / "table.parquet")
    assert pd.read_parquet(tmp_path / "table.parquet").shape == (6, 10)


@pytest.mark.parametrize(
    "answer",
    [
        *("summary", "sdt", "curve", "variance", "spread", "reliability"),
        *("predict", "predictive", "check_rates", "loo"),
    ],
)
def test_cautions_are_on_every_table(answer):
    caution = Note("<b>divergences</b>", warning=True)
    values = {"x": np.linspace(0, 1, 400), "sd_id__Intercept": 1}
    fit = made(
        "y ~ x + (1 | id)\nsignal(x)", crossed(x=[0, 1], id="pq"), values, cautions=[caution]
    )
    with pytest.warns(SdtWarning, match="divergences"):
        table = getattr(posterior, answer)(fit)
    assert caution in table.attrs["notes"]
    assert "warning: <b>divergences</b>" in repr(table.head(2))
    assert "&lt;b&gt;divergences" in table._repr_html_()


def test_a_factor_named_like_a_column_keeps_both():
    fit = made("y ~ x * mean\nsignal(x)", crossed(x=[0, 1], mean="ab"), {"x": 1, "x:meanb": 1})
    table = posterior.sdt(fit, "mean", quantities="dprime")
    assert table[["mean_", "mean"]].to_numpy().tolist() == [["a", 1], ["b", 2]]
