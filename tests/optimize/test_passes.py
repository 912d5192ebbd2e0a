import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import sdtlang
from sdtlang.optimize import Passes, plan
from sdtlang.optimize.collapse import collapse, distinct
from tests.shared import EXAMPLES

DATA = pd.read_csv(EXAMPLES / "recognition.csv")


def ir(model, data=DATA):
    return sdtlang.compile(model, data).ir


def test_collapsing_gives_one_row_for_each_cell_with_its_counts():
    rows = collapse(ir("say_old ~ old + (old | person)")).rows
    expected = pd.crosstab([DATA.person, DATA.old], DATA.say_old)
    order = np.lexsort([rows.matrices[""][:, 1], rows.blocks[0].level])
    np.testing.assert_array_equal(rows.counts[order], expected)


def test_rows_are_told_apart_when_their_combinations_outnumber_an_integer():
    columns = np.random.default_rng(1).integers(1000, size=(30, 2000)).astype(float)
    first, kind = distinct(np.hstack([columns, columns]), 4000)
    np.testing.assert_array_equal(first, np.arange(2000))
    np.testing.assert_array_equal(kind, np.tile(first, 2))


def test_crossed_rows_share_a_few_sums():
    crossed = ir("say_old ~ old + (old | person) + (1 | word)")
    assert plan(crossed, Passes()).sums.matrix.shape[0] < 300
    assert plan(crossed, Passes(share_sums=False)).sums.matrix.shape[0] > len(DATA)


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_the_pilot_finds_the_maximum_likelihood_in_any_units(unit):
    def loss(b):
        return -stats.norm.logcdf((2 * DATA.say_old - 1) * (b[0] + b[1] * DATA.old)).sum()

    model = f"say_old ~ 0 + Intercept + I(old * {unit})\ndefaults(brms)"
    found = plan(ir(model), Passes()).whitening.centre * [1, unit]
    assert found == pytest.approx(optimize.minimize(loss, [0, 0]).x, abs=1e-3)


def test_a_failed_pilot_is_the_identity():
    model = "say_old ~ Phi(sqrt(a - 1e6) * old)\na ~ 1\nprior(normal(0, 1), nlpar = a)"
    planned = plan(ir(model), Passes())
    assert not planned.warm
    assert (planned.whitening.centre, planned.whitening.factor) == (0, 1)
