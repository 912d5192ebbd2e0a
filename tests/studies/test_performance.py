import numpy as np
import pandas as pd
import pytest

from sdtlang.studies.performance import performance


def test_each_figure_by_hand():
    fits = pd.DataFrame(
        [
            (0.3, 0.5, 0.2, 0.8, 900, False, None),
            (0.3, 0.2, 0.05, 0.35, 500.7, True, None),
            (0.3, 0.0, -0.05, 0.05, 800, False, None),
            (0.3, -0.3, -0.4, -0.2, 700, False, None),
            (*[np.nan] * 5, False, "chain 1 failed"),
        ],
        columns=["truth", "mean", "lower", "upper", "ess", "doubtful", "failure"],
    )
    expected = {
        "truth": 0.3,
        "power": 3 / 5,
        "power_mcse": np.sqrt(5 / 9 * 4 / 9 / 9),
        "outside_rope": 2 / 5,
        "inside_rope": 1 / 5,
        "wrong_sign": 1 / 5,
        "width": 0.3,
        "bias": -0.2,
        "bias_mcse": np.std([0.5, 0.2, 0, -0.3], ddof=1) / 2,
        "coverage": 2 / 4,
        "replicates": 5,
        "failed": 1,
        "doubtful": 1,
        "least_ess": 500,
    }
    found = performance(fits, 0.1)
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert performance(fits, [-0.5, 0.1])["inside_rope"] == 2 / 5
