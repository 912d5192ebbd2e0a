import numpy as np
import pandas as pd
import pytest

from sdtlang.design import build
from sdtlang.errors import Error
from sdtlang.model import parse
from tests.design.cases import FACTORS, TRIALS, design, fixture, labels, mistake, notes


def fingerprint(matrix):
    return np.sin(np.arange(1, len(TRIALS) + 1)) @ matrix


@pytest.mark.parametrize("case", fixture("matrices"), ids=lambda case: case["formula"])
def test_matrices_and_names_equal_brms(case):
    formula = f"bf({case['formula']}, cmc = {str(case['cmc']).upper()})"
    # Many random formulas are redundant, which a prior of one's own makes a warning.
    built = design("\n".join([formula, FACTORS, *case["coding"], "prior(normal(0, 1))"]))
    assert labels(built) == case["names"]
    rows = built.ir.rows
    assert fingerprint(rows.matrices[""]) == pytest.approx(case["x"], rel=1e-8, abs=1e-8)
    z = [value for block in rows.blocks for value in fingerprint(block.matrix)]
    assert z == pytest.approx(case["z"], rel=1e-8, abs=1e-8)


def test_a_monotonic_predictor_has_a_column_for_each_step():
    built = design("y ~ mo(m)", m=[2, 3, 5])
    assert built.ir.rows.matrices[""][:3].tolist() == [[1, 0, 0, 0], [1, 3, 0, 0], [1, 3, 3, 3]]
    (simplex,) = built.ir.simplexes
    assert tuple(c.share for c in built.ir.predictors[0].coefficients[1:]) == simplex.shares


def test_offsets_add_up():
    offsets = design("y ~ offset(x) + offset(log(z))").ir.rows.offsets
    assert offsets[""] == pytest.approx(TRIALS.x + np.log(TRIALS.z))


def test_unused_levels_are_dropped():
    built = design("y ~ f; f = factor(f, levels = c('none', 'b', 'A', 'a b')); filter(f != 'A')")
    assert labels(built) == ["Intercept", "fab"]


@pytest.mark.parametrize(
    ("text", "columns", "expected"),
    [
        ("y ~ v2 + v21", {"v2": ["-", "1", "a"], "v21": TRIALS.x}, "both be called `v21`"),
        ("y ~ v", {"v": ["0", "a b", "ab", "x"]}, "both be called `vab`"),
        ("y ~ f:g", {}, "cannot tell `fb:gYes` from"),
        ("y ~ x + I(2 * x - 1) + z", {}, "cannot tell `I2MUxM1` from"),
        ("y ~ x + same", {"same": 0.1}, "cannot tell `same` from"),
        ("r | thres(gr = g) ~ g; family(cumulative(probit))", {}, "cannot tell `gYes` from"),
        ("y ~ g; filter(g == 'No')", {}, "`g` is always `No`"),
        ("y ~ x", {"x": [1, 2, np.inf]}, "`x` must be finite, but is `Inf` in data row 3"),
        ("y ~ log(m)", {"m": [1, 0]}, "`log(m)` must be finite, but is `-Inf` in data row 2"),
        ("y ~ rt", {"rt": ["0.4", "0.5", "n/a"]}, "data row 3 has `n/a`"),
        ("y ~ Trainig", {"Training": 1}, "did you mean `Training`?"),
        ("y ~ mo(x)", {}, "must be integers or an ordered factor"),
        ("y ~ mo(m):mo(k)", {}, "only one `mo()`"),
        ("y ~ (mo(m) | id)", {}, "`mo()`"),
        ("y ~ mo(m)", {"m": [0, 10**9]}, "the limit is 1,000"),
        ("y ~ factor(x) * factor(z)", {}, "the limit is 1,000"),
    ],
)
def test_mistakes(text, columns, expected):
    assert expected in mistake(text, **columns)


def test_redundant_columns_with_chosen_priors_are_a_warning():
    assert "`fb:gYes`" in notes(design("y ~ f:g; prior(normal(0, 1))"), warning=True)


def test_a_fixed_coefficient_is_not_redundant():
    assert not notes(design("y ~ f:g; prior(constant(0), coef = 'fb:gYes')"), warning=True)


def test_a_design_with_too_many_cells_is_refused():
    frame = pd.DataFrame({"y": np.arange(300_000) % 2, "f": np.arange(300_000) % 900})
    with pytest.raises(Error, match="200,000,000 cells"):
        build(parse("y ~ factor(f)"), frame)


def test_a_time_stamp_is_not_mistaken_for_the_intercept():
    assert labels(design("y ~ t", t=1.7e12 + TRIALS.z)) == ["Intercept", "t"]
