import numpy as np
import pytest
from scipy import special, stats

from sdtlang.expr import covariate, evaluate
from sdtlang.model.arithmetic import to_expr
from sdtlang.syntax import parse_expression

x = np.array([0.1, 0.5, 0.8])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1/2 + 1e-05 - x - x", 0.50001 - 2 * x),
        ("-x^2 * 3", -3 * x**2),
        ("pnorm(x, sd = 2, 1)", stats.norm.cdf(x, 1, 2)),
        ("normal_cdf(x | 1, 2)", stats.norm.cdf(x, 1, 2)),
        ("std_normal_cdf(x)", stats.norm.cdf(x)),
        ("qnorm(x, 1, 2)", stats.norm.ppf(x, 1, 2)),
        ("plogis(x, 1, 2)", stats.logistic.cdf(x, 1, 2)),
        ("qlogis(x)", special.logit(x)),
        ("weibull_cdf(x, 2, 3)", stats.weibull_min.cdf(x, 2, scale=3)),
        ("inv_logit_scaled(x, 0.25)", 0.25 + 0.75 * special.expit(x)),
        ("logit_scaled(x, -1, 2)", special.logit((x + 1) / 3)),
        ("erf(x / sqrt2())", special.erf(x / np.sqrt(2))),
        ("log(x) + log(x, 2)", np.log(x) + np.log2(x)),
        ("cloglog(x)", np.log(-np.log(1 - x))),
        ("pmax(x, 0.5) * pi()", np.maximum(x, 0.5) * np.pi),
        ("(x > 0.5) + 2 * (x >= 0.5) + 4 * (x == 0.5)", [0, 6, 3]),
        ("(x < 0.5) + 2 * (x <= 0.5) + 4 * (x != 0.5)", [7, 2, 4]),
        (" + ".join(["x"] * 2000), 2000 * x),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_values(text, expected):
    expression = to_expr(parse_expression(text), lambda name: covariate(name.text))
    np.testing.assert_allclose(evaluate(expression, {covariate("x"): x}), expected, rtol=1e-12)
