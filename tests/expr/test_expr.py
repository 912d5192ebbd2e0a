import pickle

import numpy as np
import pytest
from scipy import special

from sdtlang.expr import (
    FUNCTIONS,
    Const,
    affine,
    apply,
    covariate,
    evaluate,
    exp,
    logarithm,
    predictor,
    total,
    weighted_sum,
)

a, b, x = predictor("a"), predictor("b"), covariate("x")


def test_constants_fold_as_reals():
    assert Const(1) / 2 == Const(0.5)
    assert 0 * a + 1 * b - 0 == b


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("erf", special.erf),
        ("erfc", special.erfc),
        ("log2", np.log2),
        ("log10", np.log10),
        ("exp2", np.exp2),
        ("log1m", lambda v: np.log(1 - v)),
        ("log1p_exp", lambda v: np.logaddexp(0, v)),
        ("inv_sqrt", lambda v: v**-0.5),
        ("inv_cloglog", lambda v: 1 - np.exp(-np.exp(v))),
    ],
)
def test_functions_that_are_spelled_through_others(name, expected):
    values = np.array([0.01, 0.3, 0.9])
    np.testing.assert_allclose(evaluate(FUNCTIONS[name].build(a), {a: values}), expected(values))


def test_a_weighted_sum_keeps_nonlinear_parts_whole():
    result = weighted_sum(x * (2 * a + exp(b)) - 1, {a, b})
    assert result.slopes == {a: x * 2, exp(b): x}
    assert result.intercept == Const(-1)


@pytest.mark.parametrize("expression", [a * b, x / a, exp(a), a**2])
def test_products_of_variables_are_not_affine(expression):
    assert affine(expression, {a, b}) is None


def test_the_log_of_a_tiny_product_is_finite():
    assert evaluate(logarithm(exp(a) * b), {a: -2000.0, b: 1.0}) == -2000


def test_shared_parts_are_visited_once():
    expression = a
    for _ in range(200):
        expression = apply("tanh", expression) + expression * 0.5
    assert np.isfinite(evaluate(expression, {a: 1.0}))


def test_a_long_sum_pickles_and_keeps_its_hash():
    expression = total(predictor(f"p{i}") for i in range(5000))
    assert pickle.loads(pickle.dumps(expression)) in {expression}
