import arviz
import numpy as np
import pandas as pd
import pytest

from sdtlang.posterior import convergence
from tests.posterior.made import FIXTURES, FROM_R

CHAINS = pd.read_csv(FIXTURES / "chains.csv").to_numpy().T.reshape(-1, 4, 101)


@pytest.mark.parametrize("name", ["rhat", "ess_bulk", "ess_tail"])
def test_agrees_with_the_posterior_package(name):
    assert getattr(convergence(CHAINS), name) == pytest.approx(FROM_R["chains"][name], rel=1e-8)


@pytest.mark.parametrize("chains", [2, 4])
def test_agrees_with_arviz_across_batches(chains):
    noise = np.random.default_rng(1).normal(size=(60, chains, 1001))
    draws = noise[:, :, 1:] + np.linspace(0, 1, 60)[:, None, None] * noise[:, :, :-1]
    found = np.array(convergence(draws))
    for at in (0, 30, 59):
        tail = arviz.ess(draws[at], method="tail", prob=(0.05, 0.95))
        expected = [arviz.rhat(draws[at]), arviz.ess(draws[at], method="bulk"), tail]
        assert found[:, at] == pytest.approx(np.array(expected, dtype=float), rel=1e-6)


def test_constant_and_broken_parameters_have_no_diagnostics():
    draws = CHAINS[:4].copy()
    draws[0], draws[1, 0, 0], draws[2, 0, 0] = 1.0, np.nan, np.inf
    assert np.isnan(convergence(draws)).tolist() == [[True, True, True, False]] * 3
    assert np.isnan(convergence(CHAINS[:, :, :3])).all()


def test_chains_stuck_apart_have_a_large_rhat():
    assert convergence(np.arange(4.0).repeat(50).reshape(1, 4, 50)).rhat[0] > 10
