from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

import sdtlang
from sdtlang.api import diagnosis
from sdtlang.api.chains import lengthened
from sdtlang.optimize import Passes
from tests.shared import EXAMPLES

DATA = EXAMPLES / "recognition.csv"
COUNTS = pd.DataFrame({"x": [0, 1], "yes": [3, 9], "n": [12, 12]})


def fit(model, data=DATA, **options):
    return sdtlang.fit(model, data, **{"seed": 1, "progress": False} | options)


def test_the_same_seed_gives_the_same_draws():
    model = "say_old ~ old + (1 | person)"
    first, again, other = (fit(model, seed=seed).parameters for seed in (5, 5, 6))
    np.testing.assert_array_equal(first.effects[0], again.effects[0])
    assert not np.array_equal(first.unknowns, other.unknowns)


@pytest.mark.parametrize("off", [None, *(f.name for f in fields(Passes) if f.name != "linearise")])
def test_a_posterior_equals_numerical_integration(off):
    model = "yes | trials(n) ~ 0 + x\nprior(gamma(2, 1), class = b, lb = 0)"
    found = fit(model, COUNTS, passes=Passes(**{off: False} if off else {})).summary().iloc[0]

    def density(b, power):
        return b**power * stats.gamma.pdf(b, 2) * stats.binom.pmf(9, 12, stats.norm.cdf(b))

    mass, first, second = (integrate.quad(density, 0, 10, (power,))[0] for power in range(3))
    sd = np.sqrt(second / mass - (first / mass) ** 2)
    assert found["mean"] == pytest.approx(first / mass, abs=4 * sd / np.sqrt(found["ess_bulk"]))
    assert found["sd"] == pytest.approx(sd, rel=0.1)


def test_sampling_the_prior_alone_ignores_the_data():
    model = """
        say_old ~ 0 + old + (old | person)
        prior(normal(3, 0.5), class = b)
        prior(exponential(4), class = sd)
        prior(lkj(1), class = cor)
        sampler(sample_prior = "only")
    """
    with pytest.warns(sdtlang.SdtWarning, match="prior only"):
        found = fit(model).summary()
    assert list(found["mean"]) == pytest.approx([3, 0.25, 0.25, 0], abs=0.03)
    assert list(found["sd"]) == pytest.approx([0.5, 0.25, 0.25, 3**-0.5], rel=0.1)


def test_chains_start_where_the_data_are_possible():
    result = fit("yes | trials(n) ~ 0 + I(1000 * x)", COUNTS, passes=Passes(whiten=False))
    assert result.summary()["mean"][0] == pytest.approx(0.00067, abs=0.0001)


def test_a_constant_intercept_is_the_one_that_the_user_sees():
    found = fit("yes | trials(n) ~ x\nprior(constant(-0.7), class = Intercept)", COUNTS)
    assert set(found.parameters.unknowns[:, 0]) == {-0.7}
    assert not found.cautions


@pytest.mark.filterwarnings("ignore:.*diverged")
def test_a_dprime_of_six_with_empty_categories_is_fitted():
    cuts = np.array([-np.inf, -1, 0, 1, 3, 5, 6, 7, np.inf])
    counts = [np.round(2000 * np.diff(stats.norm.cdf(cuts - 6 * old))) for old in (0, 1)]
    data = pd.DataFrame(
        {"old": np.repeat([0, 1], 8), "rating": [*range(8)] * 2, "n": np.ravel(counts)}
    )
    found = fit("rating | weights(n) ~ sdt(old)\nsigma ~ 1", data).sdt().set_index("quantity")
    assert found.loc["dprime", "lower"] < 6 < found.loc["dprime", "upper"]
    assert found["rhat"].max() <= 1.01


def test_a_poor_run_is_repeated_once_and_says_so(monkeypatch, capsys):
    monkeypatch.setattr(diagnosis, "SMALLEST_ESS", 10**6)
    with pytest.warns(sdtlang.SdtWarning, match="effective draws"):
        result = fit("yes | trials(n) ~ x\nsignal(x)", COUNTS, progress=True)
    assert "repeated with more care" in capsys.readouterr().err
    assert result.sampling.settings.adapt_delta > 0.8
    assert "CANNOT be trusted" in result.verdict
    for table in (result.summary, result.sdt):
        with pytest.warns(sdtlang.SdtWarning, match="effective draws"):
            assert "run longer chains" in repr(table())


def test_a_run_that_is_only_a_little_short_goes_on(monkeypatch):
    model = "say_old ~ old + (old | person)"
    short = fit(model)
    monkeypatch.setattr(diagnosis, "SMALLEST_ESS", short.sampling.diagnosis.ess[0] + 1)
    longer = fit(model)
    assert (longer.sampling.settings.draws, longer.sampling.repeated) == (2000, None)
    early, late = np.split(longer.parameters.unknowns.reshape(4, 2000, -1), 2, axis=1)
    np.testing.assert_allclose(early.reshape(4000, -1), short.parameters.unknowns)
    assert abs(np.corrcoef(early[..., 0].ravel(), late[..., 0].ravel())[0, 1]) < 0.1


@pytest.mark.filterwarnings("ignore::sdtlang.SdtWarning")
def test_a_skewed_posterior_at_ceiling_equals_numerical_integration(monkeypatch):
    monkeypatch.setattr(diagnosis, "SMALLEST_ESS", 10**6)
    model = "yes | trials(n) ~ 0 + x\nprior(student_t(3, 0, 2), class = b)"
    result = fit(model, COUNTS.assign(yes=[6, 12]))
    assert result.sampling.repeated

    grid = np.linspace(-2, 500, 200_000)
    mass = (stats.t.pdf(grid, 3, 0, 2) * stats.norm.cdf(grid) ** 12).cumsum()
    shares = np.array([0.025, 0.25, 0.5, 0.75, 0.975])
    below = result.parameters.unknowns < np.interp(shares, mass / mass[-1], grid)
    error = np.sqrt(shares * (1 - shares) / result.sampling.diagnosis.ess[0])
    assert (np.abs(below.mean(axis=0) - shares) < 4 * error).all()


@pytest.mark.filterwarnings("ignore::sdtlang.SdtWarning")
def test_one_trial_a_level_gives_the_posterior_of_sampling_its_effects():
    trials = pd.read_csv(DATA).head(150).reset_index(names="trial")
    model = "say_old ~ old + (1 | trial)\nprior(gamma(20, 20), class = sd)"
    quick, plain = (fit(model, trials, passes=Passes(marginalise=on)) for on in (True, False))
    found, expected = quick.summary(effects=True), plain.summary(effects=True)
    error = expected["sd"] * np.sqrt(1 / found["ess_bulk"] + 1 / expected["ess_bulk"])
    assert ((found["mean"] - expected["mean"]).abs() < 4 * error).all()
    np.testing.assert_allclose(found["sd"], expected["sd"], rtol=0.1)


@pytest.mark.parametrize(
    ("step", "expected"), [(0.6, 0.6), (0.4, 3.55 / 7), (0.3, 0.3), (0.2, 3.55 / 15)]
)
def test_the_step_is_lengthened_only_where_a_little_halves_the_work(step, expected):
    assert lengthened(step) == expected


def test_the_chains_share_the_step_size_that_is_reported(lies_fit):
    sampling = lies_fit.sampling
    np.testing.assert_allclose(sampling.stats["step_size"], sampling.settings.step_size, rtol=1e-5)
    assert sampling.stats["tree_depth"].max() < sampling.settings.max_treedepth


def test_the_users_own_settings_are_kept_however_poor():
    with pytest.warns(sdtlang.SdtWarning) as caught:
        result = fit("say_old ~ old\nsampler(chains = 3)", draws=20, warmup=30)
    assert any("effective draws" in str(warning.message) for warning in caught)
    assert (result.chains, len(result.parameters), result.sampling.repeated) == (3, 60, None)


def test_divergences_are_counted_and_explained():
    with pytest.warns(sdtlang.SdtWarning) as caught:
        result = fit("say_old ~ old", warmup=0, draws=50, passes=Passes(whiten=False))
    count = result.sampling.stats["diverging"].sum()
    assert any(f"{count} of 200 draws diverged" in str(warning.message) for warning in caught)


def test_the_approximation_is_near_the_posterior_and_always_labelled(lies_fit):
    with pytest.warns(sdtlang.SdtWarning, match="approximate"):
        rough = fit(EXAMPLES / "lies.sdt", EXAMPLES / "lies.csv", approximate=True)
        found = rough.sdt(by="Training")
    exact = lies_fit.sdt(by="Training")
    assert ((found["mean"] - exact["mean"]).abs() < 0.3 * exact["sd"]).all()
    assert list(found["sd"]) == pytest.approx(list(exact["sd"]), rel=0.15)
    assert "approximate" in repr(found)


@pytest.mark.parametrize(
    ("model", "draws"), [("say_old ~ old", 10**9), ("say_old ~ (0 + word + person | old)", 10)]
)
def test_a_fit_past_the_limits_is_refused(model, draws):
    with pytest.raises(sdtlang.Error, match="limit"):
        fit(model, draws=draws)


def test_a_second_glmm_needs_no_build(lies_fit):
    assert not fit(
        "say_old ~ old + (0 + old | word)\nprior(cauchy(0, 2), class = b)"
    ).sampling.built


def test_arviz_gets_named_dimensions(lies_fit):
    import arviz

    data = lies_fit.to_arviz()
    effects = data.posterior["r_Participant__dprime"]
    assert effects.dims[:3] == ("chain", "draw", "Participant")
    np.testing.assert_array_equal(
        effects.sel(Participant="p02").values.ravel(), lies_fit.parameters.effects[0][:, 1, 0]
    )
    ours = lies_fit.summary().set_index("parameter").loc["b_dprime_Intercept", "ess_bulk"]
    theirs = arviz.ess(data, var_names=["b_dprime_Intercept"])["b_dprime_Intercept"]
    assert float(theirs) == pytest.approx(ours, rel=0.01)
