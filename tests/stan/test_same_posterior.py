"""The fast program's log density is the readable one's, plus the log Jacobian and a constant.

The Jacobian comes from finite differences of the map that reads the draws, so this also shows that
Stan and NumPy agree on that map.
"""

from dataclasses import fields, replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import sdtlang
from sdtlang.ir import predict
from sdtlang.optimize import Passes, plan
from sdtlang.optimize.rewhiten import rewhiten
from sdtlang.stan import render_fast
from sdtlang.stan.readable import Names
from tests.runtime import density
from tests.stan.structures import program, trials

full = pytest.mark.full


def readable_values(ir, parameters):
    """The readable program's parameters, and the coordinates that its density is over."""
    names, public = Names.of(ir), parameters.unknowns[0]
    values, free = {}, []
    for i, unknown in enumerate(ir.unknowns):
        if unknown.constant is None and unknown.kind != "simplex":
            values[names.sampled[i]] = public[i] + sum(w * public[j] for j, w in unknown.centring)
            free.append([values[names.sampled[i]]])
    for simplex, name in zip(ir.simplexes, names.simplexes, strict=True):
        values[name] = public[list(simplex.shares)]
        free.append(values[name][:-1])
    for at, (block, own) in enumerate(zip(ir.blocks, names.blocks, strict=True)):
        root = np.linalg.cholesky(parameters.correlations[at][0])
        for correlation, name in zip(block.correlations, own.roots, strict=True):
            values[name] = root[np.ix_(correlation.effects, correlation.effects)]
            free.append(values[name][np.tril_indices(len(correlation.effects), -1)])
        scaled = public[[effect.sd for effect in block.effects], None] * root
        values[own.standard] = np.linalg.solve(scaled, parameters.effects[at][0].T).T
        free.append(values[own.standard].ravel())
    return values, np.concatenate(free)


def log_jacobian(function, point):
    steps = 1e-5 * np.eye(len(point))
    return np.linalg.slogdet([(function(point + h) - function(point - h)) / 2e-5 for h in steps])[1]


def differences(name, passes, change=lambda planned: planned):
    readable = program(name)
    ir, fast = readable.ir, render_fast(change(plan(readable.ir, passes)))

    def convert(point):
        x, z = np.split(point[None], [fast.sizes["x"]], axis=1)
        return readable_values(ir, fast.read({"x": x, "z": z}))

    # Without whitening a unit step in the slope of age would leave the data impossible.
    spread = 0.7 if passes.whiten else 0.02
    points = np.random.default_rng(1).normal(0, spread, (4, sum(fast.sizes.values())))
    found = []
    for point, fast_density in zip(
        points, density.log_density(fast.code, fast.data, points), strict=True
    ):
        expected = density.log_density_at(
            readable.stan_code, readable.stan_data, convert(point)[0], False, optimise=False
        )
        found.append(fast_density - expected - log_jacobian(lambda p: convert(p)[1], point))
    assert np.isfinite(found).all()
    return np.array(found)


@pytest.mark.parametrize(
    "name",
    ["glmm", *(pytest.param(name, marks=full) for name in ("cumulative", "ratings", "lapses"))],
)
def test_the_renderings_define_one_posterior(name):
    assert np.ptp(differences(name, Passes())) < 1e-7


@pytest.mark.parametrize(
    "off", [pytest.param(f.name, marks=[full] * (f.name == "linearise")) for f in fields(Passes)]
)
def test_switching_off_a_pass_leaves_the_posterior(off):
    assert np.ptp(differences("glmm", Passes(**{off: False}))) < 1e-7


def test_whitening_again_from_draws_leaves_the_posterior():
    def again(planned):
        random = np.random.default_rng(1)
        x, z = (random.normal(size=(500, size)) for size in planned.whitening.sizes)
        better = rewhiten(planned, np.expm1(x / 2) * np.resize([1, -1], x.shape[1]), z)
        assert better.whitening.tails[:, 1:].any(axis=0).all()
        return better

    assert np.ptp(differences("glmm", Passes(), again)) < 1e-7


@pytest.mark.parametrize(
    "model",
    [
        """
        y ~ x + age + mo(dose) + site + offset(age / 100) + (x | id) + (1 | trial)
        prior(normal(0, 2), coef = x, lb = 0)
        prior(logistic(0, 1), coef = siteb, ub = 3)
        prior(constant(0.01), coef = age)
        prior(uniform(0, 3), class = sd, group = id, coef = x)
        """,
        """
        y ~ 1 - Phi(c - dprime * x + 0.3)
        c ~ 1 + (1 | id)
        dprime ~ 1 + (1 | trial)
        x = 1.5 * x - 0.75
        prior(uniform(0.5, 2), class = sd, nlpar = dprime)
        """,
        pytest.param("rating ~ x + (1 | trial) + (1 | id)\nfamily(cumulative(probit))", marks=full),
    ],
)
def test_integrating_out_one_trial_a_level_agrees_with_quadrature(model):
    frame = trials().iloc[350:]
    ir = sdtlang.compile(model, frame.assign(trial=frame.index)).ir
    planned = plan(ir, Passes())
    fast, lone = render_fast(planned), planned.marginal.block
    nodes, weights = np.polynomial.hermite_e.hermegauss(200)

    def rest(point):
        x, z = np.split(point[None], [fast.sizes["x"]], axis=1)
        return planned.whitening.apply(x, z)

    def expected(point):
        parameters = rest(point).take(np.zeros(len(nodes), int))
        sd = parameters.unknowns[0, ir.blocks[lone].effects[0].sd]
        effects = list(parameters.effects)
        effects.insert(lone, np.tile(sd * nodes[:, None, None], (1, len(frame), 1)))
        chances = predict(
            ir, ir.rows, replace(parameters, effects=effects), ir.likelihood.probabilities
        )
        total = np.log((ir.rows.counts.T * (weights @ chances)).sum(axis=0)).sum()
        values, names = readable_values(planned.ir, rest(point))[0], Names.of(planned.ir)
        for unknown, name in zip(ir.unknowns, names.sampled, strict=True):
            total += np.log(unknown.prior.density(values[name])) if unknown.prior else 0
        for own in names.blocks:
            total += stats.norm.logpdf(values[own.standard]).sum()
            total += sum(2 * np.log(values[root][1, 1]) for root in own.roots)  # LKJ(2), of two
        return total + log_jacobian(lambda p: readable_values(planned.ir, rest(p))[1], point)

    points = np.random.default_rng(1).normal(0, 0.5, (4, sum(fast.sizes.values())))
    found = density.log_density(fast.code, fast.data, points)
    assert np.ptp(found - [expected(point) for point in points]) < 1e-6


def test_the_structures_need_several_bins():
    planned = plan(program("glmm").ir, Passes())
    assert planned.warm
    assert len(planned.whitening.bins) > len(planned.ir.blocks)


def test_both_renderings_give_back_the_same_parameters():
    readable = program("glmm")
    fast = readable.fast().rendering
    random = np.random.default_rng(2)
    parameters = fast.read(
        {name: random.normal(size=(1, size)) for name, size in fast.sizes.items()}
    )
    values = readable_values(readable.ir, parameters)[0]
    output = density.evaluate(readable.stan_code, readable.stan_data, values, optimise=False)
    again = readable.rendering.read({name: x[None] for name, x in output.items()})
    for field in ("unknowns", "correlations", "effects"):
        for found, expected in zip(getattr(again, field), getattr(parameters, field), strict=True):
            np.testing.assert_allclose(found, expected, atol=1e-10)


@full
def test_a_probability_above_one_rejects_the_draw():
    model = """
        y ~ lapse / 2 + (1 - lapse) * Phi(dprime * x - c)
        dprime + c + lapse ~ 1
        prior(normal(0, 1), nlpar = lapse)
        prior(normal(0, 1), nlpar = c)
        prior(constant(3), nlpar = dprime)
    """
    frame = pd.DataFrame({"x": [0, 1], "y": [1, 1]})
    fast = sdtlang.compile(model, frame).fast(Passes(whiten=False))
    names = [u.name for u in fast.ir.unknowns if u.constant is None]
    points = [
        [{"b_c_Intercept": -1, "b_lapse_Intercept": v}[n] for n in names] for v in (0.1, -0.1)
    ]
    within, above = density.log_density(fast.stan_code, fast.stan_data, points)
    assert np.isfinite(within)
    assert np.isnan(above)
