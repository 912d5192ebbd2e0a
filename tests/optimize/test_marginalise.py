from dataclasses import replace

import numpy as np
import pytest

import sdtlang
from sdtlang.ir import Parameters, predict
from sdtlang.optimize.marginalise import marginalise
from tests.stan.structures import trials

FRAME = trials().iloc[380:].assign(trial=lambda frame: frame.index, kept=lambda f: f.item > 0)
NONLINEAR = "\nd ~ 1\nc ~ 1 + (1 | trial)\nprior(normal(0, 1), nlpar = d)"


def ir(model):
    return sdtlang.compile(model, FRAME).ir


@pytest.mark.parametrize(
    "model",
    [
        "y ~ x + (1 | id)",
        "y ~ x + (x | trial)",
        "y ~ x + (0 + age | trial)",
        "y | weights(w) ~ x + (1 | trial)",
        "y ~ x + (1 | gr(trial, by = site))",
        "y ~ x + (1 | trial)\nfamily(bernoulli(logit))",
        "y ~ Phi_approx(d * x - c)" + NONLINEAR,
        "y ~ 0.05 + 0.9 * Phi(d * x - c)" + NONLINEAR,
        "y ~ Phi(exp(d) * x - c)\nprior(normal(0, 1), nlpar = c)" + NONLINEAR,
        "rating ~ x + (1 | trial)\ndisc ~ 0 + x\nfamily(cumulative(probit))",
        "rating ~ sdt(x)\ncriterion ~ (1 | trial)",
    ],
)
def test_what_is_not_exactly_more_noise_is_sampled(model):
    assert marginalise(ir(model)) is None


@pytest.mark.parametrize(
    ("model", "unknowns"),
    [
        ("y | weights(as.numeric(kept)) ~ x + (1 | trial)", [-0.5, 9, 2]),
        ("y ~ sdt(x)\ndprime ~ (1 | trial)", [1, 0.2, 3]),
        ("rating ~ x + (1 | trial)\nfamily(cumulative(probit))", [-1, 0, 1.5, 1, 0.8]),
    ],
)
def test_the_effects_are_drawn_from_their_conditional_posterior(model, unknowns):
    whole, draws = ir(model), 20_000
    marginal = marginalise(whole)
    (found,) = marginal.restore(Parameters(np.tile(unknowns, (draws, 1)) * 1.0, (), ())).effects

    grid = np.linspace(-8, 8, 801)[:, None] * unknowns[-1]
    at_grid = Parameters.typical(whole, np.tile(unknowns, (len(grid), 1)) * 1.0)
    at_grid = replace(at_grid, effects=(np.tile(grid[:, :, None], (1, len(FRAME), 1)),))
    chances = predict(whole, whole.rows, at_grid, whole.likelihood.probabilities)
    mass = np.prod(chances ** whole.rows.counts.T[:, None], axis=0)
    mass *= np.exp(-((grid / unknowns[-1]) ** 2) / 2)
    mean = (mass * grid).sum(axis=0) / mass.sum(axis=0)
    sd = np.sqrt((mass * (grid - mean) ** 2).sum(axis=0) / mass.sum(axis=0))

    by_row = found[:, whole.rows.blocks[0].level, 0]
    assert np.abs((by_row.mean(axis=0) - mean) / sd).max() < 4 / np.sqrt(draws)
    np.testing.assert_allclose(by_row.std(axis=0), sd, rtol=0.03)
