import numpy as np
import pytest
from scipy import integrate, stats

from sdtlang import families
from sdtlang.expr import FUNCTIONS, ONE, ZERO, Const, apply, covariate, evaluate, inv_logit
from tests.families.oracle import ETA, EXAMPLES, LAPSE, SIGNAL, VALUES, P

each_example = pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)


def at(expressions, values, signal):
    inputs = {P[name]: np.float64(value) for name, value in values.items()} | {SIGNAL: signal}
    return np.array([evaluate(expression, inputs) for expression in expressions])


@each_example
@pytest.mark.parametrize("signal", [0.0, 1.0])
def test_probabilities_equal_scipy(example, signal):
    found = np.exp(at(example.likelihood.log_probabilities, VALUES, signal))
    np.testing.assert_allclose(found, example.probabilities(VALUES, signal), rtol=1e-9)


@each_example
@pytest.mark.parametrize("signal", [0.0, 1.0])
def test_every_response_stays_possible_at_a_dprime_of_six(example, signal):
    dprime = np.log(6) if example.name.endswith("-log") else 6.0
    found = at(example.likelihood.log_probabilities, VALUES | {"dprime": dprime}, signal)
    assert np.isfinite(found).all()
    assert np.exp(found).sum() == pytest.approx(1)


def test_a_far_interval_keeps_its_digits():
    likelihood = families.cumulative(P["dprime"], ZERO, [Const(0), Const(1)], "probit")
    for mean, expected in [(-30, stats.norm.logsf(30)), (31, stats.norm.logcdf(-30))]:
        found = at(likelihood.log_probabilities, {"dprime": mean}, 0.0)[1]
        assert found == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(("m", "correct"), [(2, 0.76025), (3, 0.63370), (4, 0.55203), (8, 0.38548)])
def test_forced_choice_matches_published_values(m, correct):
    likelihood = families.forced_choice({"dprime": P["dprime"]}, covariate("signal"), [2, 3, 4, 8])
    assert at(likelihood.probabilities, {"dprime": 1}, m)[1] == pytest.approx(correct, abs=5e-6)


@pytest.mark.parametrize("m", [3, 8, 20])
def test_forced_choice_error_rate_at_a_dprime_of_six(m):
    def density(e):
        return stats.norm.pdf(e - 6) * -np.expm1((m - 1) * stats.norm.logcdf(e))

    likelihood = families.forced_choice({"dprime": P["dprime"]}, Const(m), [m])
    expected = integrate.quad(density, -8, 16, epsabs=1e-16)[0]
    assert at(likelihood.probabilities, {"dprime": 6}, 0.0)[0] == pytest.approx(expected, rel=3e-7)


@pytest.mark.parametrize(
    ("body", "sign", "floor"),
    [
        (apply("Phi", ETA), 1, 0),
        (1 - apply("Phi", ETA), -1, 0),
        (0.5 * (1 + FUNCTIONS["erf"].build(ETA / np.sqrt(2))), 1, 0),
        (0.25 + 0.75 * apply("Phi", ETA), 1, 0.25),
        (LAPSE + (1 - 2 * LAPSE) * inv_logit(ETA), 1, 1 / (1 + np.exp(2))),
        (1 - LAPSE - (1 - 2 * LAPSE) * apply("Phi", ETA), -1, 1 / (1 + np.exp(2))),
    ],
)
def test_the_latent_value_rises_with_yes(body, sign, floor):
    latent = families.yes_no(body, "identity").latent
    assert not latent.from_probability
    found = at([latent.location, latent.extras.get("floor", ZERO)], VALUES, 1.0)
    assert found == pytest.approx([sign * 1.05, floor])


def test_a_formula_with_two_decisions_has_no_latent_value_of_its_own():
    body = 0.5 * apply("Phi", ETA) + 0.5 * apply("Phi", ETA - ONE)
    assert families.yes_no(body, "identity").latent.from_probability
