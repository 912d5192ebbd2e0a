"""The fast program's log density is the readable one's, plus the log Jacobian and a constant.

The Jacobian comes from finite differences of the map that reads the draws, so this also shows that
Stan and NumPy agree on that map.
"""

from dataclasses import fields

import numpy as np
import pandas as pd
import pytest

import sdtlang
from sdtlang.optimize import Passes, plan
from sdtlang.stan import render_fast
from sdtlang.stan.readable import Names
from tests.runtime import density
from tests.stan.structures import program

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


def differences(name, passes):
    readable = program(name)
    ir, planned = readable.ir, plan(readable.ir, passes)
    fast = render_fast(planned)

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
        steps = 1e-5 * np.eye(len(point))
        jacobian = [(convert(point + h)[1] - convert(point - h)[1]) / 2e-5 for h in steps]
        expected = density.log_density_at(
            readable.stan_code, readable.stan_data, convert(point)[0], False, optimise=False
        )
        found.append(fast_density - expected - np.linalg.slogdet(jacobian)[1])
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
